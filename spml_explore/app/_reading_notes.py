"""A reader's report, folded away above a table."""

from spml_explore.data import Report

from ._content import Html, Table, escape


def under_report(table: Table, report: Report | None) -> Html:
    items = "".join(f"<li>{escape(note)}</li>" for note in report or ())
    folded = (
        f"<details class=muted><summary>How the data was read</summary><ul>{items}</ul></details>"
    )
    return Html(folded * bool(items) + table.payload()["html"])
