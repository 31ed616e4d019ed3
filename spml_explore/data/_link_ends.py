"""Which two columns of a table of links hold the nodes."""

from collections.abc import Iterable
from itertools import combinations

import pandas as pd

from ._cells import SPACES
from ._errors import InputError
from ._layout import ROW_NUMBER_NAME, Grid, simplified
from ._links import LinkOptions
from ._report import some_of
from ._tables import Table
from ._values import looks_like_date, looks_numeric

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
WEIGHT_NAMES = ("weight", "weights", "strength", "value", "duration", "count", "frequency")
KNOWN_NAMES = {*(name for pair in _END_PAIRS for name in pair), *WEIGHT_NAMES}

_AMOUNTS = {*WEIGHT_NAMES, "n", "freq", "times", "rating", "score", "amount"}
_SAMPLE_ROWS = 20_000
_MUCH = 0.25  # of two columns' values, to be in both


def names_its_ends(grid: Grid) -> bool:
    return bool(_named_ends(grid.texts[0], grid.texts[:2][-1]))


def _named_ends(header: Iterable[str], first_row: Iterable[str]) -> list[tuple[str, str]]:
    # Above dates, From and To are a period.
    columns = [c for c, cell in zip(header, first_row, strict=True) if not looks_like_date(cell)]
    by_name = {simplified(column): column for column in reversed(columns)}
    if "v5" in by_name:  # R's names for the columns of a matrix
        by_name.pop("v1", None)
    return [(by_name[a], by_name[b]) for a, b in _END_PAIRS if a in by_name and b in by_name]


def end_columns(table: Table, options: LinkOptions) -> tuple[str, str]:
    source = None if options.source is None else table.column(options.source, "source")
    target = None if options.target is None else table.column(options.target, "target")
    if source and target:
        if source == target:
            raise InputError(f"source and target are both {source!r}. Choose two columns.")
        return source, target
    for pair in _named_ends(table.frame.columns, table.frame.iloc[0]):
        if source in (None, pair[0]) and target in (None, pair[1]):
            return pair
    if source or target:
        raise InputError(f"Name both source and target among {some_of(table.frame.columns, 20)}.")
    pair = _columns_sharing_nodes(table) if table.has_header else _ends_without_header(table)
    if table.has_header or pair != tuple(table.frame.columns[:2]):
        table.report.add(f"{table.name}: took {' and '.join(pair)} as the two ends of each link.")
    return pair


def _overlap(sample: pd.DataFrame, a: str, b: str) -> float:
    first, second = set(sample[a]) - {""}, set(sample[b]) - {""}
    return len(first & second) / max(len(first | second), 1)


def _ends_without_header(table: Table) -> tuple[str, str]:
    """The first two columns, unless a time comes first or a relation stands between the ends."""
    sample = table.frame.iloc[:_SAMPLE_ROWS]
    first, second, *rest = sample.columns
    if not rest or _overlap(sample, first, second) > 0.02:
        return first, second
    if sample[first].str.fullmatch(r"[0-9]{1,18}").all():
        # Weights may equal ids by chance, so numbers need more evidence.
        in_order = sample[first].map(int).is_monotonic_increasing
        varied = min(sample[second].nunique(), sample[rest[0]].nunique()) > 10
        if in_order and varied and _overlap(sample, second, rest[0]) >= 2 * _MUCH:
            return second, rest[0]
    if looks_numeric(sample[second].iloc[0]):
        return first, second
    split_names = any(_overlap(sample, second, column) >= _MUCH for column in rest[1:3])
    if table.separator == SPACES and split_names:
        raise InputError(
            f"{table.name}: the names seem to hold spaces, so it is unclear where each ends. "
            "Put a comma or a tab between the two names of a link."
        )
    pairs = [(first, rest[0]), (second, rest[0])] if sample[rest[0]].nunique() > 5 else []
    return next((pair for pair in pairs if _overlap(sample, *pair) >= _MUCH), (first, second))


def _columns_sharing_nodes(table: Table) -> tuple[str, str]:
    sample = table.frame.iloc[:_SAMPLE_ROWS, :20]
    values = {column: set(sample[column]) - {""} for column in sample.columns}
    likely = [
        column
        for column in sample.columns
        if simplified(column) not in _AMOUNTS and not _numbers_the_rows(sample[column])
    ]
    if (
        len(likely) > 2
        and (simplified(likely[0]) == "id" or ROW_NUMBER_NAME.fullmatch(simplified(likely[0])))
        and sample[likely[0]].is_unique
        and _overlap(sample, likely[1], likely[2]) >= _MUCH
    ):
        del likely[0]  # It numbers the links, with gaps.
    if len(likely) < 2:
        likely = [column for column in sample if simplified(column) not in WEIGHT_NAMES]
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
