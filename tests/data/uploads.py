"""Small files made in memory, and a network's links in a form that is easy to compare."""

import io

import openpyxl


def upload(content, name="links.csv"):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    file = upload(b"", "book.xlsx")
    book.save(file)
    return file


def links_in(net):
    """{"a b": weight}. An undirected link appears once, its ends in alphabetical order."""
    arcs = net.adjacency.todok().items()
    named = [(net.ids[i], net.ids[j], weight) for (i, j), weight in arcs]
    return {f"{a} {b}": weight for a, b, weight in named if net.directed or a <= b}
