"""Rows at either end of a table of nodes that describe the table, and are no node."""

import re
from collections.abc import Callable
from itertools import takewhile

import pandas as pd

from ._layout import is_quantity, rows_named
from ._links import Links
from ._tables import Table
from ._values import is_blank, loose_id

_MOST_NOTES = 3  # at each end
_SAMPLE_ROWS = 1000
_SURVEY_CELL = re.compile(r'^\{"ImportId"|\w\?$')  # Qualtrics's third row, or a question
_PUNCTUATION = re.compile(r": |^\(")


def skip_note_rows(table: Table, key: str, links: Links) -> None:
    """Drop a survey's questions from under the header, and a last line such as "(40 rows)".

    Only a row with no link and no value in common with the rows between is doubted.
    """
    frame = table.frame
    body = frame.iloc[_MOST_NOTES:-_MOST_NOTES].head(_SAMPLE_ROWS)
    if len(body) < _MOST_NOTES or not table.has_header:
        return
    values = {text for text in set(body.to_numpy().ravel()) if not is_blank(text)}

    def notes(rows: pd.DataFrame, reads_as_note: Callable[[pd.Series], bool]) -> list[int]:
        def is_note(number: int) -> bool:
            row = rows.loc[number]
            return (
                row[key] not in links.id_set
                and values.isdisjoint(row)
                and reads_as_note(row)
                and loose_id(row[key]) not in map(loose_id, links.ids)
            )

        return list(takewhile(is_note, rows.index[:_MOST_NOTES]))

    skipped = [
        *notes(frame, lambda row: _has_words_for_quantities(row, body)),
        *reversed(notes(frame[::-1], lambda row: _is_prose(row[key], body[key]))),
    ]
    if skipped:
        first = " ".join(filter(None, frame.loc[skipped[0]]))[:60]
        table.report.add(f"{table.name}: skipped notes ({rows_named(skipped)}: {first!r}).")
        table.frame = frame.drop(skipped)


def _has_words_for_quantities(row: pd.Series, body: pd.DataFrame) -> bool:
    """Every column of numbers or dates has words here or, if there is none, it asks a question."""
    filled = {
        name: [t for t in column.unique() if not is_blank(t)] for name, column in body.items()
    }
    cells = [row[name] for name, texts in filled.items() if texts and all(map(is_quantity, texts))]
    are_words = [not (is_blank(cell) or re.match(r"\W*\d", cell)) for cell in cells]
    is_survey = any(map(_SURVEY_CELL.search, row))
    return all(are_words) and (bool(are_words) or is_survey) and not any(map(is_quantity, row))


def _is_prose(text: str, ids: pd.Series) -> bool:
    if _PUNCTUATION.search(text) and not any(map(_PUNCTUATION.search, ids)):
        return True
    is_name = text.split()[-1].istitle() if text else True
    return not is_name and text.count(" ") > 1 + max(node.count(" ") for node in ids)
