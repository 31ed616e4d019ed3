"""Recognising and reading an adjacency matrix, with or without labels."""

import re

import numpy as np
import pandas as pd

from ._errors import InputError
from ._layout import Grid, simplified
from ._links import Links
from ._report import Report, some_of
from ._values import AmbiguousValues, cell_text, is_blank, looks_numeric, loose, parse_numbers

_TICKS = dict.fromkeys(["x", "✓", "✔", "true", "yes", "y"], "1")
_TICKS |= dict.fromkeys(["false", "no", "n"], "0")


def links_of_matrix(grid: Grid) -> Links | None:
    """The links, or None if the grid is no adjacency matrix."""
    found = _labels_and_body(grid)
    if found is None:
        return None
    labels, body = found
    weights = _weights(grid, body)
    may_be_totals = labels and simplified(labels[-1]) in ("all", "total", "sum")
    if may_be_totals and np.allclose(weights[:-1].sum(axis=0), weights[-1]):
        grid.report.add(f"{grid.name}: skipped the totals ({labels[-1]}).")
        labels, weights = labels[:-1], weights[:-1, :-1]
    symmetric = np.array_equal(weights, weights.T)
    triangular = not (np.triu(weights, 1).any() and np.tril(weights, -1).any())
    sources, targets = np.nonzero(np.triu(weights) if symmetric else weights)
    n = len(weights)
    numbered = "" if labels else f", its nodes numbered from 0 to {n - 1}"
    grid.report.add(f"{grid.name}: read as a {n:,} × {n:,} adjacency matrix{numbered}.")
    return Links(
        grid.name,
        labels or [str(i) for i in range(n)],
        sources,
        targets,
        weights[sources, targets],
        # One filled triangle is the usual shorthand for an undirected network.
        one_way=None if triangular and not symmetric else np.full(len(sources), not symmetric),
        unlabelled=not labels,
    )


def links_of_square_frame(frame: pd.DataFrame, report: Report) -> Links | None:
    """The links of a DataFrame whose index and columns name the same nodes."""
    if len(frame) != frame.shape[1] or set(frame.index) != set(frame.columns):
        return None
    # Numbered on both sides by default, a few rows may as well be a list of links.
    cells = frame.map(cell_text).to_numpy(object)
    if isinstance(frame.columns, pd.RangeIndex) and not _is_square_of_numbers(cells):
        return None
    top = ["", *map(cell_text, frame.columns)]
    texts = np.vstack([top, np.column_stack([list(map(cell_text, frame.index)), cells])])
    return links_of_matrix(
        Grid("The table of links", texts, np.arange(len(texts)), None, None, report)
    )


def _labels_and_body(grid: Grid) -> tuple[list[str], np.ndarray] | None:
    texts = grid.texts
    rows, columns = texts.shape
    if columns < 2 or rows > 2 * columns + 2:
        return None
    top, side, corner = list(texts[0]), list(texts[1:, 0]), texts[0, 0]
    if labelled := _labelled_on_both_sides(grid):
        return labelled
    if rows == columns and _is_square_of_numbers(texts):
        return [], texts
    if rows == columns + 1 and len(set(top)) == columns and _is_square_of_numbers(texts[1:], True):
        return top, texts[1:]
    names = list(texts[:, 0])
    if (
        columns == rows + 1
        and len(set(names)) == rows
        and _is_square_of_numbers(texts[:, 1:], True)
    ):
        return names, texts[:, 1:]
    unmatched = sorted(set(top[1:]) ^ set(side))
    has_labels = corner == "" and not any(map(looks_numeric, side))
    mostly_match = not looks_numeric(corner) and len(unmatched) < len(side)
    if columns > 3 and (has_labels or mostly_match) and _are_numbers(texts[1:, 1:]):
        cause = f"only one has {some_of(map(repr, unmatched))}" if unmatched else "a label repeats"
        raise InputError(
            f"{grid.name} looks like a matrix, but its rows and columns name different nodes "
            f"({cause}). Label both alike, or list the links in columns named source and target."
        )
    return None


def _labelled_on_both_sides(grid: Grid) -> tuple[list[str], np.ndarray] | None:
    """One column repeats the names in the header, in any order."""
    top, below = list(grid.texts[0]), grid.texts[1:]
    if top[-1] == "" and grid.first_length == len(top) - 1:
        top = ["", *top[:-1]]  # R leaves out the corner
    for spelling in (str, loose, _as_r_spells):
        place = {spelling(name): position for position, name in enumerate(top)}
        for position, column in enumerate(below.T if len(below) > 1 else []):
            if looks_numeric(top[position]) or spelling(column[0]) not in place:
                continue
            order = [place.get(spelling(label), position) for label in column]
            if position not in order and len(set(order)) == len(order):
                if others := [top[i] for i in sorted(set(range(len(top))) - {position, *order})]:
                    grid.report.add(f"{grid.name}: left out {some_of(others)}, with no such row.")
                return list(column), below[:, order]
    return None


def _as_r_spells(label: str) -> str:
    """R names a column X7 or V7 where the row is 7, and Ann.Lee where it is Ann Lee."""
    return simplified(re.sub(r"^[XV](?=\d)", "", label))


def _are_numbers(cells: np.ndarray) -> bool:
    return all(is_blank(text) or looks_numeric(text) for text in pd.unique(cells.ravel()))


def _is_square_of_numbers(cells: np.ndarray, doubt: bool = False) -> bool:
    """A few short rows of numbers might be a list of links, so they must also look the part."""
    if not _are_numbers(cells):
        return False
    if len(cells) > 4:
        return True
    empty_diagonal = all(is_blank(text) or not text.strip("0.,") for text in cells.diagonal())
    if len(cells) == 2:
        return empty_diagonal and not doubt and cells[0, 1] == cells[1, 0]
    return empty_diagonal or set(cells.ravel()) <= {"0", "1"}


def _weights(grid: Grid, body: np.ndarray) -> np.ndarray:
    codes, distinct = pd.factorize(body.ravel())
    texts = pd.Series(
        ["0" if is_blank(text) else _TICKS.get(text.lower(), text) for text in distinct]
    )
    try:
        values = parse_numbers(texts, doubtful=",." if grid.separator == ";" else ",").to_numpy()
    except AmbiguousValues as error:
        raise InputError(f"{grid.name}: {error}.") from None
    if (bad := np.flatnonzero(~(values >= 0))).size:
        row = grid.row_numbers[-len(body) :][np.argmax(codes == bad[0]) // len(body)]
        raise InputError(
            f"{grid.name}, row {row}: {distinct[bad[0]][:40]!r} is no weight. "
            "A matrix holds numbers of 0 or more, or empty cells."
        )
    return values[codes].reshape(body.shape)
