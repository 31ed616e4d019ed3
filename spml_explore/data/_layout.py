"""Finding the table among a file's cells: past titles, comments and footers, to the header."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ._cells import SPACES, Cells
from ._errors import InputError
from ._report import Report, count_of, some_of
from ._values import is_blank, looks_like_date, looks_numeric

_MAX_TITLE_ROWS = 30
_SAMPLE_ROWS = 1000
_RULE = re.compile(r":?-{3,}:?")
_TOTAL = re.compile(r"((grand ?)?totals?|sum|average|mean)\W*(\(.*\))?", re.IGNORECASE)
ROW_NUMBER_NAME = re.compile(r"(column|unnamed)\d+|row(no|number)?|index|no|nr|x?")


def simplified(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name)).casefold()


def rows_named(numbers: Collection[int]) -> str:
    """``row 4`` or ``rows 4, 9``."""
    return f"row{'s' if len(numbers) > 1 else ''} {some_of(numbers)}"


@dataclass
class Grid:
    """The table proper, whose first row may be a header."""

    name: str
    texts: np.ndarray
    row_numbers: np.ndarray
    separator: str | None
    first_length: int | None  # how many cells the first row had, empty ones included
    report: Report

    def guess_header(self, known: Collection[str] = ()) -> bool | None:
        """Whether the first row names the columns; None if nothing tells."""
        first, body = self.texts[0], self.texts[1:_SAMPLE_ROWS]
        if len(set(first)) > 2 or _count_known(first, known):
            body = body[(body != first).any(axis=1)]  # joined files repeat their header
        if self._is_numbered_by_pandas():
            return True
        if _count_known(first, known) > any((body[:, :2] == cell).any() for cell in first[:2]):
            return True
        fits = False
        for cell, column in zip(first, body.T, strict=True):
            values = [text for text in set(column) if not is_blank(text)]
            if is_blank(cell) or not values:
                continue
            if all(map(is_quantity, values)):
                if not is_quantity(cell):
                    return True
                fits = True
            fits = fits or cell in values
        return False if fits or any(map(is_quantity, first)) else None

    def count_known(self, known: Collection[str]) -> int:
        return _count_known(self.texts[0], known)

    def _is_numbered_by_pandas(self) -> bool:
        """A header of 0, 1, 2…, above words or after the index's empty name."""
        first, below = list(self.texts[0]), self.texts[1:_SAMPLE_ROWS, 0]
        numbers = [str(i) for i in range(len(first))]
        if len(first) > 2 and first == ["", *numbers[:-1]]:
            return True
        return first == numbers and len(below) > 0 and not any(map(looks_numeric, below))


def is_quantity(text: str) -> bool:
    return looks_numeric(text) or looks_like_date(text)


def _count_known(row: np.ndarray, known: Collection[str]) -> int:
    words = {simplified(word) for word in known}
    return sum(simplified(cell) in words for cell in row if cell)


def find_grid(cells: Cells, known: Collection[str], report: Report) -> Grid | None:
    """The table in these cells, or None if they are all empty."""
    texts = cells.texts
    filled = (texts != "").sum(axis=1)
    rows = np.flatnonzero(filled)
    if not rows.size:
        return None
    comments = _comments(cells, rows, filled)
    rows = np.setdiff1d(rows, comments, assume_unique=True)
    if not rows.size:
        return None
    start = _count_titles(cells, rows, filled, known)
    end = len(rows) - _count_footers(texts, rows[start:], filled)
    titles, footers, rows = rows[:start], rows[end:], rows[start:end]

    table = texts[rows]
    first_length = cells.lengths[rows[0]] if rows[0] < len(cells.lengths) else None
    if (header := _commented_header(texts, comments, rows[0], filled, known)) is not None:
        table = np.vstack([header, table])
        rows, comments = np.r_[rows[0] - 1, rows], comments[comments != rows[0] - 1]
    for skipped, noun in ((comments, "comment"), (titles, "title"), (footers, "footer")):
        if skipped.size:
            first = " ".join(filter(None, texts[skipped[0]]))[:60]
            report.add(
                f"{cells.name}: skipped {count_of(len(skipped), noun)} "
                f"({rows_named(skipped + 1)}: {first!r})."
            )
    used = (table != "").any(axis=0)
    if first_length is not None:
        first_length = int(used[:first_length].sum())
    return Grid(cells.name, table[:, used], rows + 1, cells.separator, first_length, report)


def _comments(cells: Cells, rows: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """Rows such as "# a note". A hashtag in a table's first column is no comment."""
    firsts = cells.texts[rows, 0]
    marked = rows[np.isin(firsts.astype("U1"), ["#", "%", "`"])]
    wide = np.median(filled[rows]) > 1

    def is_comment(row: int) -> bool:
        text = cells.texts[row, 0]
        if text in ("#", "%") and cells.separator != SPACES and filled[row] > 1:
            return False  # the header of a column of row numbers
        if text.startswith("# of "):
            return False
        return text[1:2] in ("", " ", "#", "%", "`") or bool(wide and filled[row] == 1)

    # Markdown and SQL shells draw a rule under the header.
    rules = [r for r in rows[:5] if all(map(_RULE.fullmatch, filter(None, cells.texts[r])))]
    return np.array(sorted([*filter(is_comment, marked), *rules]), dtype=np.intp)


def _commented_header(
    texts: np.ndarray, comments: np.ndarray, first: int, filled: np.ndarray, known: Collection[str]
) -> np.ndarray | None:
    """A header written as the last comment, such as "# source target"."""
    if first - 1 not in comments or _count_known(texts[first], known):
        return None
    names = [name for cell in texts[first - 1] if (name := cell.lstrip("#% "))]
    header = np.array(names + [""] * (texts.shape[1] - len(names)), dtype=object)
    return header if len(names) == filled[first] and _count_known(header, known) else None


def _count_titles(
    cells: Cells, rows: np.ndarray, filled: np.ndarray, known: Collection[str]
) -> int:
    top = rows[: min(_MAX_TITLE_ROWS, len(rows))]
    below = filled[rows[len(top) // 2 : _SAMPLE_ROWS]]
    usual, widest = int(np.median(below)), below.max()
    fitting = range(usual - 1, (widest if cells.separator == SPACES else cells.texts.shape[1]) + 1)
    known_words = [_count_known(cells.texts[row], known) * (filled[row] in fitting) for row in top]
    best = int(np.argmax(known_words))
    if known_words[best] > 1:
        return best

    def is_title(row: int) -> bool:
        if cells.separator == SPACES:
            words = [text for text in cells.texts[row] if text]
            ragged = filled[row] > widest or filled[row] < usual - 1 or filled[row] == 1 < usual
            return bool(ragged and not looks_numeric(words[-1])) or words[0].endswith(":")
        return bool(filled[row] == 1 < usual or 2 * filled[row] < usual)

    start = next((i for i, row in enumerate(top) if not is_title(row)), 0)
    # A few lines such as "Exported:, 3 May", set off by an empty row from a wider table.
    for gap in np.flatnonzero(np.diff(top[:10]) > 1) + 1:
        if gap > start and filled[top[:gap]].max() < min(usual, filled[top[gap]]):
            return int(gap)
    for position in range(start + 1, min(len(top) - 1, 10)):
        above, row, below = rows[:position], rows[position], rows[position + 1 : _SAMPLE_ROWS]
        is_set_off = row - above[-1] > 1 or filled[above].max() < filled[row]
        follows_prose = row == cells.prose_rows or (row - above[-1] > 1 == below[0] - row)
        if not any(known_words[:position]) and _heads_the_rest(
            cells.texts, above, row, below, known, is_set_off, follows_prose
        ):
            return position
    return start


def _heads_the_rest(
    texts: np.ndarray,
    above: np.ndarray,
    row: int,
    below: np.ndarray,
    known: Collection[str],
    is_set_off: bool,
    follows_prose: bool,
) -> bool:
    """Whether a row is the header, although the rows above it have several cells too."""
    if not (is_set_off or follows_prose or _count_known(texts[row, :1], known)):
        return False
    values = set(texts[below].ravel()) - {""}
    words_above = [text for text in texts[above].ravel() if not looks_numeric(text)]
    if not values.isdisjoint([*words_above, *texts[row]]) or any(map(is_quantity, texts[row])):
        return False
    if follows_prose and _new_rows_are_rare(texts[below]):
        return True
    return bool(_count_known(texts[row], known)) or any(
        name and all(map(is_quantity, column))
        for name, column in zip(texts[row], texts[below].T, strict=True)
    )


def _new_rows_are_rare(texts: np.ndarray) -> bool:
    """Whether nearly every row shares a value with another, so that one that does not is odd."""
    uses = Counter(texts.ravel())
    return bool(np.mean([all(uses[text] == 1 for text in row if text) for row in texts]) < 0.1)


def _is_sentence(texts: np.ndarray, row: int, table: np.ndarray) -> bool:
    """Such as "Exported by HR, 3 May": it starts wordier than any row, and repeats no value."""
    opening, sample = texts[row, 0], texts[table[:_SAMPLE_ROWS]]
    return (
        opening.count(" ") > max([1, *(text.count(" ") for text in sample[:, 0])])
        and not all(word[0].isupper() for word in opening.split())
        and set(sample.ravel()).isdisjoint(filter(None, texts[row]))
    )


def _count_footers(texts: np.ndarray, rows: np.ndarray, filled: np.ndarray) -> int:
    """Lone cells and sentences below an empty row at the end, and a last row of totals."""
    end = len(rows)
    if np.median(filled[rows]) > 1:
        lone = end
        while lone > 1 and (
            filled[rows[lone - 1]] == 1 or _is_sentence(texts, rows[lone - 1], rows[: lone - 1])
        ):
            lone -= 1
        gaps = np.flatnonzero(np.diff(rows[lone - 1 :]) > 1)
        if gaps.size:
            end = lone + int(gaps[0])
    label, *rest = [text for text in texts[rows[end - 1]] if text]
    if end > 2 and _TOTAL.fullmatch(label) and all(map(looks_numeric, rest)):
        end -= not (texts[rows[: end - 1], :2] == label).any()
    return len(rows) - end


def check_row_lengths(grid: Grid) -> None:
    """Refuse a row that is longer than the header: its cells may have shifted."""
    if grid.first_length is None:
        return
    too_long = np.flatnonzero((grid.texts[:, grid.first_length :] != "").any(axis=1))
    if too_long.size:
        raise InputError(
            f"{grid.name}, row {grid.row_numbers[too_long[0]]}: there are more cells than the "
            f"{grid.first_length} in the header. Name every column, and put quotes around any "
            f"value that holds {'a space' if grid.separator == SPACES else repr(grid.separator)}."
        )
