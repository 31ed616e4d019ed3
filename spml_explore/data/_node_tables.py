"""Reading a table that has a row for each node, and joining it to the links."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ._cells import SPACES
from ._errors import InputError
from ._layout import ROW_NUMBER_NAME, Grid, rows_named, simplified
from ._links import Links, check_node_count
from ._note_rows import skip_note_rows
from ._report import Report, count_of, some_of
from ._roles import value_counts
from ._tables import Table, table_from_frame, table_from_grid
from ._values import (
    AmbiguousValues,
    cell_text,
    is_blank,
    looks_like_date,
    looks_numeric,
    loose,
    loose_id,
)

ID_NAMES = ("id", "nodeid", "node", "vertex", "userid", "personid", "key", "name", "label")
_NAME_COLUMNS = ("fullname", "displayname", "name", "label", "username", "screenname")
_INDEX, _FULL_NAME = "(index)", "(full name)"
_ANSWERS = {"yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no"}
_NOT_A_QUANTITY = re.compile(r"0\d+|\d{16,}")


class UnmatchedNodes(InputError):
    """Each file can be read, but they are not about the same nodes."""


@dataclass
class Nodes:
    name: str
    ids: list[str]
    attributes: pd.DataFrame
    names: list[str] | None


def node_table(grid: Grid, links: Links) -> Table:
    """The grid as a table. A first row that holds a linked node is no header."""
    first = list(grid.texts[0])
    if links.unlabelled and len(grid.texts) - len(links.ids) in (0, 1):
        return table_from_grid(grid, len(grid.texts) > len(links.ids))
    overlaps = [len(links.id_set.intersection(column)) for column in grid.texts.T]
    if grid.separator == SPACES and len(first) > 1:
        # One column of ids such as Ann Lee looks like columns separated by spaces.
        lines = np.array([[" ".join(filter(None, row))] for row in grid.texts], dtype=object)
        if len(set(map(loose, links.ids)).intersection(map(loose, lines[:, 0]))) > max(overlaps):
            return node_table(replace(grid, texts=lines, first_length=None), links)
    position = int(np.argmax(overlaps))
    is_node = first[position] in links.id_set and first[position] not in grid.texts[1:, position]
    if is_node or any(simplified(cell) in ID_NAMES for cell in first):
        return table_from_grid(grid, not is_node)
    return table_from_grid(grid, grid.guess_header(ID_NAMES) is not False)


def nodes_of_frame(
    frame: pd.DataFrame, links: Links, choice: str | int | None, report: Report
) -> Nodes:
    """The nodes of a DataFrame, whose columns keep their types. The ids may be its index."""
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    else:
        frame = frame.assign(**{_INDEX: list(frame.index)})
    table = table_from_frame(frame, "The table of nodes")
    table.report = report
    typed = frame.set_axis(table.frame.index).set_axis(table.frame.columns, axis=1)
    return nodes_of_table(table, links, choice, typed)


def nodes_of_table(
    table: Table, links: Links, choice: str | int | None, typed: pd.DataFrame | None = None
) -> Nodes:
    check_node_count(table.name, len(table.frame))
    key = _id_column(table, links) if choice is None else table.column(choice, "node_id")
    if key is None:
        ids = links.ids
    else:
        if typed is None:
            skip_note_rows(table, key, links)
        _keep_one_row_a_node(table, key)
        ids = list(table.frame[key])
    columns = [column for column in table.frame.columns if column not in (key, _INDEX)]
    attributes = typed_columns(table, columns) if typed is None else typed[columns]
    return Nodes(table.name, ids, attributes.loc[table.frame.index], display_names(table, columns))


def _id_column(table: Table, links: Links) -> str | None:
    """The column that holds most of the linked nodes. None means that rows match by position."""
    frame = table.frame
    usual = [column for name in ID_NAMES if (column := table.find(name))]
    if links.unlabelled and len(frame) == len(links.ids):
        first = frame.iloc[:, 0]
        are_words = first.is_unique and not any(map(looks_numeric, first))
        return usual[0] if usual else frame.columns[0] if are_words else None
    found = {column: len(links.id_set.intersection(frame[column].unique())) for column in frame}
    if max(found.values()) < 0.9 * len(links.ids):
        wanted = set(map(loose_id, links.ids))
        found = {c: len(wanted.intersection(map(loose_id, frame[c].unique()))) for c in frame}
        full = _full_names(table)
        if full is not None and len(wanted & set(map(loose_id, full))) > max(found.values()):
            table.frame = frame.assign(**{_FULL_NAME: full})
            table.report.add(f"{table.name}: took the nodes' ids from their first and last names.")
            return _FULL_NAME
    most = max(found.values())
    if most == 0:
        shown = usual[0] if usual else frame.columns[0]
        raise UnmatchedNodes(
            f"No column of {table.name} holds the nodes of {links.name} "
            f"({some_of(links.ids, 3)}); {shown} has {some_of(map(repr, frame[shown]), 3)}. "
            "Use the same ids in both."
        )
    # Row numbers can match whole-number ids by chance, so a named column comes first.
    unnamed = [c for c in frame if table.has_header and ROW_NUMBER_NAME.fullmatch(simplified(c))]

    def doubt(column: str) -> tuple[bool, int, bool, int]:
        repeats = frame[column].nunique() < 0.9 * len(frame) and simplified(column) != "id"
        return repeats, [*usual, column].index(column), column in unnamed, -found[column]

    key = min((column for column in frame if found[column] >= 0.8 * most), key=doubt)
    if simplified(key) != "id":
        table.report.add(f"{table.name}: took the nodes' ids from {key}.")
    return key


def _keep_one_row_a_node(table: Table, key: str) -> None:
    frame = table.frame
    if (nameless := frame.index[frame[key] == ""]).size:
        table.report.add(f"{table.name}: skipped {rows_named(nameless)}, with no id.")
        frame = frame.drop(nameless)
    if not frame[key].is_unique:
        copies = frame.duplicated([c for c in frame if c != _INDEX or c == key])
        distinct = frame[~copies]
        if (clashing := distinct[key][distinct[key].duplicated()]).size:
            node = clashing.iloc[0]
            raise InputError(
                f"{table.name}: the id {node!r} appears more than once, with different values "
                f"({rows_named(frame.index[frame[key] == node])}). Keep one row for each node."
            )
        table.report.add(
            f"{table.name}: skipped {count_of(int(copies.sum()), 'repeated row')} "
            f"({some_of(frame[key][copies])})."
        )
        frame = distinct
    table.frame = frame


def typed_columns(table: Table, columns: list[str]) -> pd.DataFrame:
    """Columns of numbers or dates as such, and the others as text, with blanks missing."""
    typed = {column: _typed(table, column) for column in columns}
    marks = {
        text
        for column, values in typed.items()
        for text in table.frame[column][values.isna()].unique()
        if text
    }
    if marks:
        table.report.add(f"{table.name}: read {some_of(map(repr, sorted(marks)))} as blank.")
    return pd.DataFrame(typed, index=table.frame.index)


def _typed(table: Table, column: str) -> pd.Series:
    cells = table.frame[column]
    texts = list(value_counts(cells))
    filled = cells.isin(texts)
    if texts and all(looks_numeric(t) and not _NOT_A_QUANTITY.fullmatch(t) for t in texts):
        try:
            numbers = table.numbers(column, errors="coerce")
        except AmbiguousValues as error:
            decimal = "," if table.separator == ";" else "."
            numbers = table.numbers(column, errors="coerce", decimal=decimal)
            reading = cell_text(numbers[cells == error.value].iloc[0])
            table.report.add(f"{table.name}, {column}: read {error.value!r} as {reading}.")
        if numbers[filled].notna().all():
            if not ((numbers[filled] % 1 == 0) & (numbers[filled].abs() < 1e15)).all():
                return numbers
            return numbers.astype("int64" if filled.all() else "Int64")
    elif texts and all(map(looks_like_date, texts)):
        try:
            dates = table.dates(column, errors="coerce")
            if dates[filled].notna().all():
                return dates
        except AmbiguousValues:
            pass  # It stays text, and the guess of its role says why it is left out.
    elif len(answers := {text.lower() for text in texts}) > 2 and answers <= _ANSWERS.keys():
        table.report.add(f"{table.name}, {column}: read {some_of(texts, 8)} as yes or no.")
        cells = cells.str.lower().map(_ANSWERS)
    return cells.where(filled).infer_objects()


def _full_names(table: Table) -> pd.Series | None:
    first, last = table.find("firstname", "givenname"), table.find("lastname", "surname")
    return (table.frame[first] + " " + table.frame[last]).str.strip() if first and last else None


def display_names(table: Table, columns: list[str]) -> list[str] | None:
    frame = table.frame
    candidates = [frame[c] for name in _NAME_COLUMNS if (c := table.find(name)) in columns]
    if (full := _full_names(table)) is not None:
        candidates.append(full)
    candidates += [frame[c] for c in columns if simplified(c) == "title"]
    candidates += [frame[c] for c in columns if re.search(r"[ _]name$", c, re.IGNORECASE)]
    for names in candidates:
        if sum(not is_blank(name) for name in names.unique()) > 0.6 * len(names):
            return list(names)
    return None


def join_nodes(links: Links, nodes: Nodes, report: Report) -> tuple[list[str], np.ndarray]:
    """All ids, the table's first, and the position among them of each id in the links."""
    if links.unlabelled and len(nodes.ids) == len(links.ids) and set(nodes.ids) != links.id_set:
        report.add(f"Matched the rows of {links.name} to those of {nodes.name}, in order.")
        return nodes.ids, np.arange(len(nodes.ids))
    positions = pd.Index(nodes.ids, dtype=object).get_indexer(pd.Index(links.ids, dtype=object))
    if (positions < 0).any():
        _match_loosely(links, nodes, positions, report, loose)
    if (positions < 0).any():
        # Links that name both 7 and 007 mean two nodes.
        _match_loosely(links, nodes, positions, report, loose_id, taken=set(positions.tolist()))
    missing = np.flatnonzero(positions < 0)
    if len(missing) == len(positions):
        raise UnmatchedNodes(
            f"{nodes.name} ({some_of(nodes.ids, 3)}) has none of the nodes of {links.name} "
            f"({some_of(links.ids, 3)}). Use the same ids in both."
        )
    added = [links.ids[i] for i in missing]
    if added:
        report.add(
            f"{nodes.name} lacks {count_of(len(added), 'linked node')} ({some_of(added)}). "
            "Kept, with blank attributes."
        )
    positions[missing] = len(nodes.ids) + np.arange(len(missing))
    return nodes.ids + added, positions


def _match_loosely(
    links: Links,
    nodes: Nodes,
    positions: np.ndarray,
    report: Report,
    spelling: Callable[[str], str],
    taken: Collection[int] = (),
) -> None:
    keys = [spelling(node) for node in nodes.ids]
    uses = Counter(keys)
    place = {key: row for row, key in enumerate(keys) if uses[key] == 1 and row not in taken}
    matches = []
    for i in np.flatnonzero(positions < 0):
        positions[i] = place.get(spelling(links.ids[i]), -1)
        if positions[i] >= 0:
            matches.append(f"{links.ids[i]!r} as {nodes.ids[positions[i]]!r}")
    if matches:
        report.add(f"{links.name}: read {some_of(matches, 3)}, to match {nodes.name}.")
