"""Reading a table that has a row for each link."""

import re

import numpy as np
import pandas as pd

from ._errors import InputError
from ._layout import ROW_NUMBER_NAME, Grid, rows_named, simplified
from ._link_ends import KNOWN_NAMES, WEIGHT_NAMES, end_columns, names_its_ends
from ._links import LinkOptions, Links
from ._report import count_of, some_of
from ._tables import Table, table_from_grid

_NO_WEIGHT = re.compile(r"id$|time(?!s$)|date|year|month|^day|^t$|^ts$|type|key|index|label")
_TIMES = ((1900, 2100), (6e8, 2.2e9), (6e11, 2.2e12))  # years, Unix seconds and milliseconds
_NO_END = ["", "#N/A", "#REF!", "#VALUE!"]  # or a formula that failed

_YES_OR_NO = ({"0", "1"}, {"no", "yes"}, {"n", "y"}, {"false", "true"})
_SAMPLE_ROWS = 20_000


def edge_table(grid: Grid, node_cells: set[str] | None, header: bool | None) -> Table:
    """The grid as a table. Whether it has a header shows in whether its first row holds nodes."""
    first, body = grid.texts[0], grid.texts[1:]
    if header is None and names_its_ends(grid):
        header = True
    if header is None:
        header = grid.guess_header(KNOWN_NAMES)
        recurs = any((body[:, :2] == cell).any() for cell in first[:2] if cell)
        if header is None and recurs:
            header = False
        elif header is None and node_cells is not None:
            header = node_cells.isdisjoint(filter(None, first[:2]))
        elif header is None and not len(body):
            header = len(first) > 2
        elif header is None:
            ends = body[:_SAMPLE_ROWS, :2]
            header = _lone_pairs_are_rare(ends) or _is_spelled_unlike(first[:2], ends)
        if header:
            grid.report.add(f"{grid.name}: read {some_of(filter(None, first))} as the header.")
    return table_from_grid(grid, header)


def _lone_pairs_are_rare(ends: np.ndarray) -> bool:
    """A first row of two names that never recur is a header, unless such rows are usual."""
    if len(ends) < 3:
        return False
    codes = pd.factorize(ends.ravel())[0]
    lone = (np.bincount(codes)[codes] == 1).reshape(ends.shape).all(axis=1)
    return bool(lone.mean() < 0.02)


def _is_spelled_unlike(first: np.ndarray, ends: np.ndarray) -> bool:
    """Every id below holds a digit, say, and neither name in the first row does."""
    return len(ends) > 1 and any(
        not re.search(mark, "".join(first)) and all(re.search(mark, end) for end in ends.flat)
        for mark in (r"\d", " ", "@")
    )


def links_of_table(table: Table, options: LinkOptions) -> Links:
    if table.frame.shape[1] < 2:
        raise InputError(
            f"{table.name} has only one column, but a link needs two nodes. "
            "Separate them with a comma, semicolon, tab or space."
        )
    if not table.has_header:
        _refuse_ragged_rows(table)
    source, target = end_columns(table, options)
    if options.target is None:
        _stack_choices(table, source, target)
    _skip_incomplete_rows(table, source, target)
    _undo_floats(table, source, target)
    codes, ids = pd.factorize(table.frame[[source, target]].to_numpy().ravel())
    if broken := next((node for node in ids if "\n" in node), None):
        row = table.frame.index[np.argmax(codes == list(ids).index(broken)) // 2]
        raise InputError(
            f"{table.name}, row {row}: the id {broken[:40]!r} runs over several lines. "
            'Look for a stray quote (").'
        )
    others = [column for column in table.frame.columns if column not in (source, target)]
    one_way = None
    if kind := next((column for column in others if _tells_direction(table, column)), None):
        one_way = table.frame[kind].str.lower().eq("directed").to_numpy(bool)
        others.remove(kind)
    weights = link_weights(table, others, options)
    return Links(table.name, list(ids), codes[0::2], codes[1::2], weights, one_way)


def _tells_direction(table: Table, column: str) -> bool:
    """Gephi's Type column."""
    words = {"directed", "undirected", "mutual", ""}
    cells = table.frame[column]
    return cells.iloc[0].lower() in words - {""} and {c.lower() for c in cells.unique()} <= words


def _refuse_ragged_rows(table: Table) -> None:
    """With no header, a few long rows mean an unquoted separator or a list of neighbours."""
    extra = table.frame.iloc[:, 2:] != ""
    lengths = extra.sum(axis=1)
    if lengths.nunique() < 2:
        return
    last = extra.columns[-1]
    is_numeric = table.numbers(last, errors="coerce")[extra[last]].notna().all()
    if lengths.nunique() > 2 or (extra[last].mean() < 0.5 and not is_numeric):
        raise InputError(
            f"{table.name}, row {lengths.idxmax()}: there are more cells than in other rows. "
            "Give one link a row, and put quotes around any name that holds the separator."
        )


def _stack_choices(table: Table, source: str, target: str) -> None:
    """A survey's friend 1, friend 2 and friend 3 each give a link."""
    frame, stem = table.frame, simplified(target).removesuffix("1")
    more = [c for c in frame if c != target and re.fullmatch(rf"{stem}\d+", simplified(c))]
    if table.has_header and more and source not in more and stem != simplified(target):
        rows = [frame.assign(**{target: frame[c]})[frame[c] != ""] for c in more]
        table.frame = pd.concat([frame, *rows]).drop(columns=more).sort_index(kind="stable")
        table.report.add(f"{table.name}: also linked {source} to {some_of(more)}.")


def _undo_floats(table: Table, source: str, target: str) -> None:
    """pandas writes 7 as 7.0 in a column that has a blank."""
    frame = table.frame
    for end, other in ((source, target), (target, source)):
        differ = frame[end].iloc[0].endswith(".0") and frame[other].iloc[0].isdigit()
        if differ and frame[end].str.fullmatch(r"\d+\.0").all():
            table.frame = frame.assign(**{end: frame[end].str.removesuffix(".0")})
            table.report.add(f"{table.name}: dropped the .0 from the ids in {end}.")


def _skip_incomplete_rows(table: Table, source: str, target: str) -> None:
    frame = table.frame
    incomplete = frame[source].isin(_NO_END) | frame[target].isin(_NO_END)
    if incomplete.all():
        raise InputError(f"{table.name} has no row with both {source} and {target} filled in.")
    if incomplete.any():
        present = pd.unique(frame.loc[incomplete, [source, target]].to_numpy().ravel())
        named = some_of(repr(text[:40]) for text in present if text)
        table.report.add(
            f"{table.name}: skipped {count_of(int(incomplete.sum()), 'link')} with an empty end "
            f"({rows_named(frame.index[incomplete])}{named and ': ' + named})."
        )
        table.frame = frame[~incomplete]


def link_weights(table: Table, columns: list[str], options: LinkOptions) -> np.ndarray:
    """Each row's weight, from one of these columns. The report lists the others."""
    column = _weight_column(table, columns, options.weight)
    if unused := [other for other in columns if other != column]:
        table.report.add(f"{table.name}: left out the links' {some_of(unused, 12)}.")
    for other in unused:
        if set(map(str.lower, table.frame[other].head(200))) in _YES_OR_NO:
            table.report.add(f"{table.name}: a row counts as a link even where {other} says no.")
    if column is None:
        return np.ones(len(table.frame))
    weights = table.numbers(column)
    table.report.add(f"{table.name}: took the links' weights from {column}.")
    if (negative := weights.index[weights < 0]).size:
        if options.min_weight is None:
            raise InputError(
                f"{table.name}, row {negative[0]}: the weight {weights[weights < 0].iloc[0]:g} is "
                "negative. Correct it, or set a least link weight to leave such links out."
            )
        table.report.add(f"{table.name}: read negative weights as 0 ({rows_named(negative)}).")
    if (blank := weights.index[weights.isna()]).size:
        table.report.add(f"{table.name}: read blank weights as 1 ({rows_named(blank)}).")
    return weights.fillna(1).clip(lower=0).to_numpy()


def _weight_column(table: Table, columns: list[str], choice: str | int | bool | None) -> str | None:
    if choice is False:
        return None
    if choice is not None and choice is not True:
        return table.column(choice, "weight")
    by_name = {simplified(column): column for column in reversed(columns)}
    if named := next((column for name, column in by_name.items() if "weight" in name), None):
        return by_name.get("weight", named)

    def mostly_numbers(column: str) -> bool:
        filled = table.frame[column] != ""
        return bool(table.numbers(column, errors="coerce")[filled].notna().mean() > 0.5)

    usual = [by_name[name] for name in WEIGHT_NAMES if name in by_name]
    if found := next(filter(mostly_numbers, usual), None):
        return found

    def are_times(column: str) -> bool:
        numbers = table.numbers(column, errors="coerce").dropna()
        return any(numbers.between(*span).all() for span in _TIMES)

    if not table.has_header:
        third = [column for column in table.frame.columns[2:3] if column in columns]
        return next((c for c in third if mostly_numbers(c) and not are_times(c)), None)
    # Any other column must be positive throughout, so that guessing it loses no link.
    possible = [
        column
        for name, column in by_name.items()
        if not (_NO_WEIGHT.search(name) or ROW_NUMBER_NAME.fullmatch(name))
    ]
    if len(possible) == 1 and (table.numbers(possible[0], errors="coerce") > 0).all():
        return None if are_times(possible[0]) else possible[0]
    return None
