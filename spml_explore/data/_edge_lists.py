"""Reading a table that has a row for each link."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from ._errors import InputError
from ._layout import Grid, rows_named, simplified
from ._links import LinkOptions, Links
from ._report import count_of, some_of
from ._tables import Table, table_from_grid

_SUBJECTS = ("node", "vertex", "id", "user", "person", "name", "actor", "author", "character")
_END_NAMES = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("source", "destination"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("ego", "alter"),
    ("follower", "followee"),
    ("follower", "followed"),
    ("citing", "cited"),
    ("v1", "v2"),
    *((f"{subject}{a}", f"{subject}{b}") for subject in _SUBJECTS for a, b in ("12", "ab")),
]
_END_PAIRS = [
    (a + tail, b + tail) for tail in ("", "id", "nodeid", "node", "name") for a, b in _END_NAMES
]
_WEIGHT_NAMES = ("weight", "weights", "strength", "value", "duration", "count", "frequency")
_NO_WEIGHT = re.compile(r"id$|time|date|year|month|^day|^t$|^ts$|type|key|index|^column|label")
KNOWN_NAMES = {*(name for pair in _END_PAIRS for name in pair), *_WEIGHT_NAMES}

_SAMPLE_ROWS = 20_000


def names_its_ends(header: list[str]) -> bool:
    names = {simplified(name) for name in header}
    return any(source in names and target in names for source, target in _END_PAIRS)


def edge_table(grid: Grid, node_cells: set[str] | None, header: bool | None) -> Table:
    """The grid as a table. Whether it has a header shows in whether its first row holds nodes."""
    first, body = grid.texts[0], grid.texts[1:]
    if header is None and names_its_ends(list(first)):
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
            header = _lone_pairs_are_rare(body[:_SAMPLE_ROWS, :2])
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


def links_of_table(table: Table, options: LinkOptions) -> Links:
    if table.frame.shape[1] < 2:
        raise InputError(
            f"{table.name} has only one column, but a link needs two nodes. "
            "Separate them with a comma, semicolon, tab or space."
        )
    if not table.has_header:
        _refuse_ragged_rows(table)
    source, target = _end_columns(table, options)
    _skip_incomplete_rows(table, source, target)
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


def _end_columns(table: Table, options: LinkOptions) -> tuple[str, str]:
    source = None if options.source is None else table.column(options.source, "source")
    target = None if options.target is None else table.column(options.target, "target")
    if source and target:
        if source == target:
            raise InputError(f"source and target are both {source!r}. Choose two columns.")
        return source, target
    by_name = {simplified(column): column for column in reversed(table.frame.columns)}
    named = [(by_name[a], by_name[b]) for a, b in _END_PAIRS if a in by_name and b in by_name]
    for pair in named:
        if source in (None, pair[0]) and target in (None, pair[1]):
            return pair
    if source or target:
        raise InputError(f"Name both source and target among {some_of(table.frame.columns, 20)}.")
    if not table.has_header:
        return table.frame.columns[0], table.frame.columns[1]
    pair = _columns_sharing_nodes(table)
    table.report.add(f"{table.name}: took {pair[0]} and {pair[1]} as the two ends of each link.")
    return pair


def _columns_sharing_nodes(table: Table) -> tuple[str, str]:
    sample = table.frame.iloc[:_SAMPLE_ROWS, :20]
    values = {column: set(sample[column]) - {""} for column in sample.columns}
    likely = [
        column
        for column in sample.columns
        if simplified(column) not in _WEIGHT_NAMES and not _numbers_the_rows(sample[column])
    ]
    if len(likely) < 2:
        likely = [column for column in sample if simplified(column) not in _WEIGHT_NAMES]
    if len(likely) < 2:
        raise InputError(
            f"{table.name} needs a column for each end of a link, such as source and target, "
            f"but has only {some_of(table.frame.columns)}."
        )
    pairs = list(combinations(likely, 2))
    shared = [len(values[a] & values[b]) for a, b in pairs]
    key = table.find("id", "node id", "name", "node")
    if max(shared) == 0 and key and len(values[key]) == len(sample):
        raise InputError(
            f"{table.name} looks like a table of nodes ({some_of(table.frame.columns)}), not of "
            "links. Give the links first, in columns named source and target."
        )
    return next(pair for pair, size in zip(pairs, shared, strict=True) if 2 * size >= max(shared))


def _numbers_the_rows(cells: pd.Series) -> bool:
    return any(list(cells) == [str(start + i) for i in range(len(cells))] for start in (0, 1))


def _skip_incomplete_rows(table: Table, source: str, target: str) -> None:
    frame = table.frame
    incomplete = (frame[source] == "") | (frame[target] == "")
    if incomplete.all():
        raise InputError(f"{table.name} has no row with both {source} and {target} filled in.")
    if incomplete.any():
        present = (frame[source][incomplete] + frame[target][incomplete]).unique()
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
    if column is None:
        return np.ones(len(table.frame))
    weights = table.numbers(column)
    table.report.add(f"{table.name}: took the links' weights from {column}.")
    if (negative := weights.index[weights < 0]).size:
        if options.min_weight is None:
            raise InputError(
                f"{table.name}, row {negative[0]}: the weight {weights[negative[0]]:g} is "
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

    usual = [by_name[name] for name in _WEIGHT_NAMES if name in by_name]
    if found := next(filter(mostly_numbers, usual if table.has_header else columns[:1]), None):
        return found
    # Any other column must be positive throughout, so that guessing it loses no link.
    possible = [column for column in columns if not _NO_WEIGHT.search(simplified(column))]
    if len(possible) == 1 and (table.numbers(possible[0], errors="coerce") > 0).all():
        return possible[0]
    return None
