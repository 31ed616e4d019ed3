"""``read_network``: from the files that people have to a ``Network``."""

import re
from collections import defaultdict
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from ._edge_lists import edge_table, links_of_table
from ._errors import InputError
from ._files import read_bytes
from ._graph_files import graph_format, links_and_nodes_of_graph, parse_graph
from ._layout import Grid, simplified
from ._link_ends import KNOWN_NAMES, names_its_ends
from ._links import LinkOptions, Links, check_node_count, merge_links
from ._matrix_tables import links_of_matrix, links_of_square_frame
from ._network import Network
from ._node_tables import (
    ID_NAMES,
    Nodes,
    join_nodes,
    node_table,
    nodes_of_frame,
    nodes_of_table,
)
from ._report import Report, some_of
from ._roles import note_roles
from ._tables import Source, read_grids, table_from_frame
from ._values import cell_text, is_blank, loose

_KNOWN_NAMES = KNOWN_NAMES | set(ID_NAMES)
_LINK_SHEET = re.compile(r"\[.*(edge|link|ties|relation|connection|matrix).*\]$", re.IGNORECASE)
_NETWORKX_DATA = re.compile(rb" \{(?:[^\n]*?'weight': (?:np\.\w+\()?([^,)}\n]+))?[^\n]*")

NodeSource: TypeAlias = list[Grid] | pd.DataFrame | None


def read_network(
    links: Source,
    nodes: Source | None = None,
    *,
    directed: bool | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | bool | None = None,
    node_id: str | int | None = None,
    min_weight: float | None = None,
    header: bool | None = None,
) -> Network:
    """Read a network. Print its ``report`` to see what was skipped, merged or guessed.

    Parameters
    ----------
    links : path, binary file or DataFrame
        A list of links or an adjacency matrix (CSV, TSV, plain columns or xlsx), or a GraphML,
        GEXF or GML file. Any may be gzipped. A workbook may hold the nodes on another sheet.
    nodes : path, binary file or DataFrame, optional
        A table with a row for each node: its id and its attributes.
    directed : bool, optional
        By default links are undirected, unless the file says otherwise.
    source, target, weight, node_id : str or int, optional
        Columns, by name or by position from 0. They are guessed if not given.
        ``weight=False`` gives every row the weight 1.
    min_weight : float, optional
        Leave out links that weigh less, once repeated links have been added up.
    header : bool, optional
        Whether the list of links starts with a header. Guessed if not given.

    Raises
    ------
    InputError
        With the file, the row or value, and the remedy.
    """
    options = LinkOptions(directed, source, target, weight, node_id, min_weight, header)
    report = Report()
    node_source = _open_nodes(nodes, report)
    if isinstance(links, pd.DataFrame):
        table = table_from_frame(links, "The table of links")
        table.report = report
        listed = links_of_square_frame(links, report) or links_of_table(table, options)
        return _assemble(listed, None, node_source, options, report)
    name, content = read_bytes(links)
    if kind := graph_format(name, content):
        graph = parse_graph(name, content, kind, report)
        found = links_and_nodes_of_graph(name, graph, options, report)
        return _assemble(*found, node_source, options, report)
    if re.match(rb"\S+ \S+ \{(\}|')", content):  # networkx's "a b {'weight': 2}"
        content = _NETWORKX_DATA.sub(rb" \1", content)
    grids = read_grids(name, content, _KNOWN_NAMES, report)
    return _from_grids(grids, node_source, options, report)


def network_from_graph(graph: Any, options: LinkOptions) -> Network:
    if not hasattr(graph, "is_directed"):
        raise InputError(f"Expected a networkx graph, not a {type(graph).__name__}.")
    report = Report()
    found = links_and_nodes_of_graph("The graph", graph, options, report)
    return _assemble(*found, None, options, report)


def _open_nodes(nodes: Source | None, report: Report) -> NodeSource:
    if nodes is None or isinstance(nodes, pd.DataFrame):
        return nodes
    name, content = read_bytes(nodes)
    if kind := graph_format(name, content):
        raise InputError(f"{name} is a whole network in {kind}. Give it as the links.")
    return read_grids(name, content, _KNOWN_NAMES, report)


def _likeness_to_links(sheet: Grid) -> tuple[bool, bool, bool, int]:
    has_ids = any(simplified(cell) in ID_NAMES for cell in sheet.texts[0])
    is_table = min(sheet.texts.shape) > 1
    named = bool(_LINK_SHEET.search(sheet.name))
    return names_its_ends(sheet), named, is_table and not has_ids, len(sheet.texts)


def _from_grids(
    grids: list[Grid], nodes: NodeSource, options: LinkOptions, report: Report
) -> Network:
    chosen = options.source is not None or options.target is not None
    if isinstance(nodes, list) and all(map(names_its_ends, nodes)):
        if any(map(names_its_ends, grids)) and len(grids) == 1:
            raise InputError(
                f"Both {grids[0].name} and {nodes[0].name} list links. "
                "The second file should have a row for each node."
            )
        if not chosen and len(grids) == 1:
            report.add(f"Took the links from {nodes[0].name}, and the nodes from {grids[0].name}.")
            grids, nodes = nodes, grids
    grid = max(grids, key=_likeness_to_links)
    sheets = [other for other in grids if other is not grid]
    links = None if chosen or names_its_ends(grid) else links_of_matrix(grid)
    if links is None:
        beside = nodes if isinstance(nodes, list) else sheets
        # Not their headers, which may well name a column as this one does.
        cells = {cell for other in beside for cell in other.texts[1:].ravel()} if beside else None
        links = links_of_table(edge_table(grid, cells, options.header), options)
    if nodes is None:
        nodes = [s for s in sheets if not names_its_ends(s) and _nodes_held(s, links)] or None
    read = {other.name for other in nodes} if isinstance(nodes, list) else set()
    if unread := [sheet.name for sheet in sheets if sheet.name not in read]:
        report.add(f"Did not read {some_of(unread)}.")
    return _assemble(links, None, nodes, options, report)


def _nodes_held(grid: Grid, links: Links) -> int:
    return max(len(links.id_set.intersection(column)) for column in grid.texts.T)


def _read_nodes(
    source: NodeSource, links: Links, options: LinkOptions, report: Report
) -> Nodes | None:
    if source is None:
        return None
    if isinstance(source, pd.DataFrame):
        return nodes_of_frame(source, links, options.node_id, report)
    grid = source[0]
    if len(source) > 1:
        grid = max(source, key=lambda sheet: (not names_its_ends(sheet), _nodes_held(sheet, links)))
        others = some_of(sheet.name for sheet in source if sheet is not grid)
        report.add(f"Took the nodes from {grid.name}, not from {others}.")
    return nodes_of_table(node_table(grid, links), links, options.node_id)


def _assemble(
    links: Links, own: Nodes | None, source: NodeSource, options: LinkOptions, report: Report
) -> Network:
    """Join the links to the nodes of a table, those of a graph file (``own``), or both."""
    ids, positions = links.ids, np.arange(len(links.ids))
    parts = []
    if nodes := _read_nodes(source, links, options, report):
        ids, positions = join_nodes(links, nodes, report)
        check_node_count(nodes.name, len(ids))
        parts.append((nodes, np.arange(len(nodes.ids))))
    if not nodes or len(ids) > len(nodes.ids):
        _note_lookalikes(ids, report)
        if marks := [
            repr(node) for node in ids[len(nodes.ids) if nodes else 0 :] if is_blank(node)
        ]:
            report.add(f"Read {some_of(marks)} as a node. If it means nobody, empty those cells.")
    if own:
        parts.append((own, positions))
    attributes, names = pd.DataFrame(index=range(len(ids))), None
    for part, rows in parts:
        once = ~pd.Index(rows).duplicated()
        if replaced := [column for column in part.attributes if column in attributes]:
            report.add(f"Took {some_of(replaced)} from the table of nodes, not from {part.name}.")
        attributes = attributes.join(part.attributes.drop(columns=replaced).set_axis(rows)[once])
        if names is None and part.names:
            names = pd.Series(part.names, index=rows)[once].reindex(attributes.index)
    adjacency, directed = merge_links(links, positions, ids, options, report)
    note_roles(attributes, report)
    _note_links_in_attributes(attributes, ids, adjacency, report)
    return Network(
        adjacency, ids=ids, names=names, attributes=attributes, directed=directed, report=report
    )


def _note_links_in_attributes(
    attributes: pd.DataFrame, ids: list[str], adjacency: sparse.csr_array, report: Report
) -> None:
    """A column such as manager restates the links, if they say who reports to whom."""
    index = pd.Index(ids, dtype=object)
    for column, values in attributes.head(100).items():
        named = index.get_indexer(pd.Index(map(cell_text, values), dtype=object))
        rows = np.flatnonzero(named >= 0)
        if len(rows) < max(10, values.count() / 2):
            continue
        if np.mean(adjacency[rows, named[rows]] + adjacency[named[rows], rows] > 0) > 0.95:
            report.add(
                f"{column} names a node that each node links to, so it may give the answer away. "
                "If so, give it the role ignore."
            )


def _note_lookalikes(ids: list[str], report: Report) -> None:
    spellings = defaultdict(list)
    for node in ids:
        spellings[loose(node)].append(node)
    if alike := [" and ".join(map(repr, same)) for same in spellings.values() if len(same) > 1]:
        report.add(f"Kept apart ids that are spelled nearly alike: {some_of(alike, 3)}.")
