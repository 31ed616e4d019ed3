"""Reading GraphML, GEXF and GML, and networkx graphs."""

import io
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._edge_lists import link_weights
from ._errors import InputError
from ._files import as_text
from ._links import LinkOptions, Links
from ._node_tables import Nodes, display_names, typed_columns
from ._report import Report, count_of, some_of
from ._tables import Table, table_from_frame

MAX_GRAPH_BYTES = 100_000_000  # parsed, these formats take some twenty times their size

_XML = re.compile(r"\s*<(\?xml|!--|!doctype|graphml|gexf|html)", re.IGNORECASE)
_GML = re.compile(r"^[ \t]*graph\s*\[", re.MULTILINE)
_OTHER_FORMATS = {
    "a Pajek file": r"\s*\*(vertices|network)",
    "a Matrix Market file": r"%%MatrixMarket",
    "a DOT file": r"\s*(strict )?(di)?graph\b[^,;\n]*\{",
    "JSON": r"\s*(\{\s*\"|\[\s*[\[{])",
    "a PDF": r"%PDF",
}
# Tools spell the namespace in several ways, and networkx knows few of them.
_GEXF_NAMESPACE = re.compile(rb"http://(?:www\.)?gexf\.net/1\.[012](?:draft)?")
_USUAL_NAMESPACE = b"http://www.gexf.net/1.2draft"
_NODE_ID = re.compile(rb"""<node\s(?:[^<>]*?\s)?id\s*=\s*(["'])([^<]*?)\1""")


def graph_format(name: str, content: bytes) -> str | None:
    """GraphML, GEXF or GML, going by the content; None for what may be a table."""
    # Keywords are ASCII, whatever the encoding.
    head = content[:8000].lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"").decode("latin-1")
    remedy = "Save the network as CSV, xlsx, GraphML, GEXF or GML."
    if _XML.match(head):
        for kind in ("GraphML", "GEXF"):
            if f"<{kind.lower()}" in head:
                return kind
        raise InputError(f"{name} is a web page or other XML, not a network. {remedy}")
    if _GML.search(head):
        return "GML"
    for kind, pattern in _OTHER_FORMATS.items():
        if re.match(pattern, head, re.IGNORECASE):
            raise InputError(f"{name} is {kind}, which cannot be read. {remedy}")
    return {".graphml": "GraphML", ".gexf": "GEXF", ".gml": "GML"}.get(Path(name).suffix.lower())


def parse_graph(name: str, content: bytes, kind: str, report: Report) -> Any:
    import networkx as nx

    if len(content) > MAX_GRAPH_BYTES:
        raise InputError(
            f"{name} is over the limit of {MAX_GRAPH_BYTES / 1e6:g} MB for {kind}. "
            "Save the network as two CSV files."
        )
    if kind != "GML":
        listed = Counter(match[2] for match in _NODE_ID.finditer(content))
        if twice := [node.decode(errors="replace") for node, n in listed.items() if n > 1]:
            raise InputError(f"{name} lists {some_of(twice)} more than once. Keep one of each.")
    try:
        if kind == "GML":
            return _parse_gml(as_text(name, content, report))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about ports, types
            content = content.lstrip(b" \t\r\n")
            if kind == "GEXF":
                return nx.read_gexf(io.BytesIO(_GEXF_NAMESPACE.sub(_USUAL_NAMESPACE, content)))
            graph = nx.read_graphml(io.BytesIO(content))
        # igraph numbers the nodes n0, n1… and keeps their ids as names.
        numbered = all(node == f"n{i}" for i, node in enumerate(graph))
        return _identified_by(graph, "name") if numbered else graph
    except InputError:
        raise
    except Exception as error:  # networkx lets through whatever a malformed file causes
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
        if word := re.search(r"string or '\[', found (.*) at \((\d+),", cause):
            raise InputError(
                f"{name}, line {word[2]}: {word[1]} is not valid GML. Put text values in quotes."
            ) from error
        raise InputError(
            f"{name} is not valid {kind} ({' '.join(cause.split())[:200]}). Export it again."
        ) from error


def _parse_gml(text: str) -> Any:
    import networkx as nx

    text = re.sub(r"(?m)(?<=\w) NaN(?=\r?$)", ' ""', text)  # igraph's blank
    # networkx refuses a repeated link unless the file declares a multigraph.
    graph = nx.parse_gml(_GML.sub(r"\g<0> multigraph 1 ", text, count=1), label=None)
    has_labels = any(label is not None for _, label in graph.nodes(data="label"))
    return _identified_by(graph, "label" if has_labels else "name")


def _identified_by(graph: Any, key: str) -> Any:
    """The graph with this attribute as its ids, if every node has its own."""
    import networkx as nx

    labels = {node: str(label) for node, label in graph.nodes(data=key) if label is not None}
    if len(set(labels.values())) < len(graph):
        return graph
    for _, attributes in graph.nodes(data=True):
        del attributes[key]
    return nx.relabel_nodes(graph, labels)


def links_and_nodes_of_graph(
    name: str, graph: Any, options: LinkOptions, report: Report
) -> tuple[Links, Nodes]:
    ids = [str(node) for node in graph]
    place = {node: position for position, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    if not edges:
        raise InputError(f"{name} holds no links. Each link needs two nodes.")
    ends = np.array([(place[source], place[target]) for source, target, _ in edges])

    link_data = _records([data for *_, data in edges], graph.graph.get("edge_default"))
    link_data = link_data.drop(columns=["id", "networkx_key"], errors="ignore")
    table = _as_table(name, link_data, report)
    weights = link_weights(table, list(table.frame.columns), options)
    one_way = np.full(len(edges), graph.is_directed())
    links = Links(name, ids, ends[:, 0], ends[:, 1], weights, one_way)

    node_data = _records([d for _, d in graph.nodes(data=True)], graph.graph.get("node_default"))
    if node_data.shape[1] and (bare := np.flatnonzero(node_data.isna().all(axis=1))).size:
        report.add(
            f"{name} has no attributes for {count_of(len(bare), 'node')} "
            f"({some_of(ids[i] for i in bare)})."
        )
    table = _as_table(name, _flattened(node_data, report), report)
    columns = [column for column in table.frame if list(table.frame[column]) != ids]
    return links, Nodes(name, ids, typed_columns(table, columns), display_names(table, columns))


def _records(rows: list[dict], defaults: object) -> pd.DataFrame:
    if isinstance(defaults, dict) and defaults:
        rows = [defaults | row for row in rows]
    return pd.DataFrame(rows, index=range(len(rows)), dtype=object)


def _as_table(name: str, frame: pd.DataFrame, report: Report) -> Table:
    table = table_from_frame(frame, name) if frame.shape[1] else Table(name, frame, True)
    table.report = report
    return table


def _flattened(frame: pd.DataFrame, report: Report) -> pd.DataFrame:
    """Lists of words become text. Other nested values, such as drawings, are left out."""

    def joined(value: Any) -> Any:
        is_words = isinstance(value, list | tuple | set) and all(isinstance(v, str) for v in value)
        return "; ".join(sorted(value)) if is_words else value

    frame = frame.map(joined)
    nested = [column for column in frame if not all(map(pd.api.types.is_scalar, frame[column]))]
    if nested:
        report.add(f"Left out {some_of(nested)}: nested values, such as a drawing of the network.")
    return frame.drop(columns=nested)
