"""What every tab shows for "Your file…": the reading options, a sample, and the report."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from ._content import Html, Table, escape
from ._settings import Settings, choice, text
from ._sources import YOUR_FILE, SourceControl

_MAX_NOTES = 200


def is_your_file(settings: Settings) -> bool:
    return any(
        getattr(settings, name) == YOUR_FILE
        for name, control in settings.controls().items()
        if isinstance(control, SourceControl) and control.applies_to(settings)
    )


def column(label: str) -> Any:
    """The name of a column, which the reader guesses unless it is given."""
    return text(label, hint="guessed", folded=True, when=is_your_file)


def day_first() -> Any:
    orders = {None: "Whichever the file implies", True: "February", False: "January"}
    return choice("01/02/2024 is in", orders, folded=True, when=is_your_file)


def given(**options: Any) -> dict[str, Any]:
    """The options for a reader, without those that the user left open."""
    stripped = {k: v.strip() if isinstance(v, str) else v for k, v in options.items()}
    return {name: value for name, value in stripped.items() if value not in (None, "")}


def sample(card: str, title: str, note: str, columns: dict[str, list[str]]) -> dict[str, Any]:
    """A card that shows what kind of file to bring."""
    return {card: Table(pd.DataFrame(columns)), f"{card}.title": title, f"{card}.note": note}


def report_list(report: Iterable[str]) -> Html | str:
    notes = list(report)
    items = "".join(f"<li>{escape(note)}</li>" for note in notes[:_MAX_NOTES])
    rest = f"<p class=muted>and {len(notes) - _MAX_NOTES:,} more</p>" * (len(notes) > _MAX_NOTES)
    return Html(f"<ul>{items}</ul>{rest}") if notes else "Nothing was skipped or merged."


def under_report(table: Table, report: Iterable[str] | None) -> Html:
    """The table, with a reader's report folded away above it."""
    listed = report_list(report or ())
    folded = ""
    if isinstance(listed, Html):
        summary = "<summary>How the data was read</summary>"
        folded = f"<details class=muted>{summary}{listed.markup}</details>"
    return Html(folded + table.payload()["html"])
