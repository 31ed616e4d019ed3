import csv
import gzip
import io
import zipfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spml_explore.data import InputError, _cells, _files
from spml_explore.data._tables import read_table
from tests.data.uploads import upload, workbook

CLEAN = "who,city,score\nZoë,Köln,1.5\n007,New York,20\nNA,,3\n"
ROWS = [["Zoë", "Köln", "1.5"], ["007", "New York", "20"], ["NA", "", "3"]]

VARIATIONS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "aligned columns": 'who   city  score\nZoë   Köln  1.5\n007 "New York" 20\n  NA  ""  3',
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "title": "Our people in 2024\n" + CLEAN,
    "padded titles": "Our people,,\nExported:,3 May,\n,,\n" + CLEAN,
    "comments": "# made by hand, in a hurry\n" + CLEAN + "# the end\n",
    "footer": CLEAN + "\nSource: the staff list\n",
    "totals": CLEAN + "Total,,24.5\n",
    "two files joined": CLEAN.replace("NA,", "who,city,score\nNA,"),
}


@pytest.mark.parametrize("variation", VARIATIONS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(variation):
    table = read_table(upload(VARIATIONS[variation]))
    assert list(table.frame) == ["who", "city", "score"]
    assert table.frame.to_numpy().tolist() == ROWS


def test_a_workbook_reads_like_the_clean_file():
    rows = [["Our people"], [], ["who", "city", "score"], ["Zoë", "Köln", 1.5]]
    rows += [["007", " New York ", 20.0], ["NA", None, 3]]
    table = read_table(workbook(Notes=[["Read me"]], People=rows))
    assert table.frame.to_numpy().tolist() == ROWS
    assert list(table.frame.index) == [4, 5, 6]
    assert "not book.xlsx [Notes]" in str(table.report)


def test_rows_keep_their_numbers_and_skipped_ones_are_reported():
    table = read_table(upload("A title\n\na,b\nx,1\n\n# note\ny,oops\n"), header=True)
    assert list(table.frame.index) == [4, 7]
    assert "1 title (row 1: 'A title')" in str(table.report)
    assert "1 comment (row 6" in str(table.report)
    with pytest.raises(InputError, match=r"links\.csv, row 7, b: 'oops' is not a number"):
        table.numbers("b")


def test_without_a_header_the_first_row_is_data():
    table = read_table(upload("CCO,1\nCCN,0"))
    assert not table.has_header
    assert table.frame.to_dict("list") == {"column 1": ["CCO", "CCN"], "column 2": ["1", "0"]}


def test_hashtags_and_a_number_sign_header_are_not_comments():
    assert len(read_table(upload("tag,n\n#a,1\n#b,2\n")).frame) == 2
    assert list(read_table(upload("#,name\n1,a\n2,b\n")).frame) == ["#", "name"]


def test_columns_are_found_in_any_case_or_by_position():
    table = read_table(upload("Node_ID,Size,size\na,1,2\n"))
    assert table.find("name", "node id") == "Node_ID"
    assert table.column("size") == "size"
    assert table.column(1) == "Size"
    with pytest.raises(InputError, match=r"no column 'age' for weight.*Node_ID, Size"):
        table.column("age", "weight")


def test_another_column_settles_the_decimal_mark():
    assert read_table(upload("a;b\n1.200;0,5\n3;1\n")).numbers("a").tolist() == [1200, 3]
    with pytest.raises(InputError, match=r"row 2, a: '1\.200' could have"):
        read_table(upload("a;b\n1.200;5\n3;1\n")).numbers("a")


def test_a_frame_reads_as_its_file_would():
    frame = pd.DataFrame({"year": [2008, None]}, index=pd.Index(["a", "b"], name="id"))
    assert read_table(frame).frame.to_dict("list") == {"id": ["a", "b"], "year": ["2008", ""]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n,,\n", "is empty"),
        ("who,city\n", "header but no rows"),
        ("who,n\na,1\nb, Jr,2\n", "row 3: there are more cells"),
        ("who,n\n" + "a,1\n" * 500 + "b, Jr,2,3\n", "row 502: there are more cells"),
        ('who,n\na,1\n"b,2\nc,3\n', "row 3: a quote"),
        (b"\x89PNG\0\0\0", "not a text file"),
        (b"\xd0\xcf\x11\xe0\xa1", "old or password-protected Excel"),
        (b"PK\x03\x04 cut short", "damaged workbook"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged gzip"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "binary",
)
def test_a_bad_file_gets_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_table(upload(content))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match=f"Cannot open .*{path.name}"):
            read_table(path)


def test_the_size_limit_counts_unpacked_bytes(monkeypatch):
    monkeypatch.setattr(_files, "MAX_BYTES", 10_000)
    large = b"a,b\n" * 5000
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", large)
    for content in (large, gzip.compress(large), packed.getvalue()):
        with pytest.raises(InputError, match=r"over the limit of 0\.01 MB"):
            read_table(upload(content))


def test_one_wide_row_cannot_make_a_long_file_huge():
    with pytest.raises(InputError, match=f"{_cells.MAX_CELLS:,} cells"):
        read_table(upload("a," * 10_000 + "\n" + "a,b\n" * 10_000))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.text('ab ,;\t"\né', max_size=5), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_quotes_comes_back(rows, separator):
    rows = [[str(i), *row] for i, row in enumerate(rows)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows([["id", "x", "y"], *rows])
    table = read_table(upload(text.getvalue()))
    assert table.frame.to_numpy().tolist() == [[cell.strip() for cell in row] for row in rows]
