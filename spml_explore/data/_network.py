"""A network: named nodes, weighted links, and what is known about each node."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ._errors import InputError
from ._matrices import check_weights
from ._report import Report, count_of, some_of


class Network:
    """Named nodes, the links among them, and their attributes.

    ``read_network``, ``load_dataset``, ``from_frames`` and ``from_networkx`` all return one.

    Attributes
    ----------
    ids : list of str
        The nodes' ids, as written. Every matrix and table has its rows in this order.
    names : list of str
        What to call each node: its name or label if it has one, else its id. No two are equal.
    adjacency : scipy.sparse.csr_array
        ``adjacency[i, j]`` is the weight of the link i → j. Symmetric unless ``directed``.
    attributes : pandas.DataFrame
        A row a node, indexed by id. It may have no columns.
    features : matrix or None
        A ready matrix, a row a node. When it is there, models learn from it, and the
        attributes only describe the nodes.
    features_are_counts : bool
        Whether ``features`` holds word counts, which ``LinkModel`` weights by tf-idf.
    feature_names : list of str or None
        The names of the columns of ``features``, where they are known.
    report : Report
        What was skipped, merged or guessed on the way in.
    """

    def __init__(
        self,
        adjacency: Any,
        *,
        ids: Iterable[object] | None = None,
        names: Iterable[object] | None = None,
        attributes: pd.DataFrame | None = None,
        features: Any = None,
        features_are_counts: bool = False,
        feature_names: Iterable[str] | None = None,
        directed: bool | None = None,
        report: Report | None = None,
    ) -> None:
        self.adjacency = check_weights(adjacency, "The adjacency matrix")
        n = self.adjacency.shape[0]
        self.ids = [str(node) for node in (range(n) if ids is None else ids)]
        _check_length("ids", len(self.ids), n)
        if len(set(self.ids)) < n:
            repeated = [node for node, times in Counter(self.ids).items() if times > 1]
            raise InputError(f"Each node needs its own id, but these repeat: {some_of(repeated)}.")
        self.names = self.ids if names is None else _distinct_names(list(names), self.ids)

        attributes = pd.DataFrame(index=range(n)) if attributes is None else attributes
        _check_length("rows of attributes", len(attributes), n)
        if not isinstance(attributes.index, pd.RangeIndex):
            labels = attributes.index.map(str)
            if set(labels) == set(self.ids):
                attributes = attributes.iloc[labels.get_indexer(self.ids)]
        self.attributes = attributes.set_axis(pd.Index(self.ids)).rename(columns=str)

        self.features: Any = None
        if features is not None:
            self.features = (
                sparse.csr_array(features) if sparse.issparse(features) else np.asarray(features)
            )
            if self.features.ndim != 2:
                raise InputError("features must be a matrix, with a row for each node.")
            _check_length("rows of features", self.features.shape[0], n)
        self.features_are_counts = features_are_counts
        if feature_names is None and isinstance(features, pd.DataFrame):
            feature_names = map(str, features.columns)
        self.feature_names = None if feature_names is None else list(feature_names)

        self.directed = bool(directed) or (self.adjacency != self.adjacency.T).nnz > 0
        if self.directed and directed is False:
            raise InputError(
                "An undirected network needs a symmetric adjacency matrix. "
                "Pass A + A.T, or directed=True."
            )
        self.report = Report() if report is None else report

    @classmethod
    def from_frames(
        cls,
        edges: pd.DataFrame,
        nodes: pd.DataFrame | None = None,
        *,
        directed: bool | None = None,
        source: str | None = None,
        target: str | None = None,
        weight: str | bool | None = None,
        node_id: str | None = None,
        min_weight: float | None = None,
    ) -> "Network":
        """A network from a table of links and, optionally, a table of nodes.

        The nodes' ids may be in a column or in the index. The options are ``read_network``'s.
        """
        from ._read_network import read_network

        return read_network(
            edges,
            nodes,
            directed=directed,
            source=source,
            target=target,
            weight=weight,
            node_id=node_id,
            min_weight=min_weight,
        )

    @classmethod
    def from_networkx(
        cls, graph: Any, *, weight: str | bool | None = None, min_weight: float | None = None
    ) -> "Network":
        """A network from any networkx graph. Node attributes become columns."""
        from ._links import LinkOptions
        from ._read_network import network_from_graph

        return network_from_graph(graph, LinkOptions(weight=weight, min_weight=min_weight))

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def n_links(self) -> int:
        """The number of links. An undirected link counts once."""
        if self.directed:
            return int(self.adjacency.nnz)
        return int(self.adjacency.nnz + np.count_nonzero(self.adjacency.diagonal())) // 2

    def index_of(self, node: object) -> int:
        """The position of the node that has this id or, failing that, this name."""
        if (position := self._positions.get(str(node))) is not None:
            return position
        close = difflib.get_close_matches(str(node), list(self._positions)[:20_000], n=3)
        hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
        raise InputError(f"There is no node {str(node)!r}.{hint}")

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {key: i for keys in (self.names, self.ids) for i, key in enumerate(keys)}

    def subgraph(self, nodes: Any) -> "Network":
        """These nodes, in this order, with the links among them.

        ``nodes`` holds positions, ids or names, or is a Boolean mask.
        """
        kept = np.asarray(nodes if isinstance(nodes, np.ndarray) else list(nodes))
        if kept.dtype.kind == "b":
            _check_length("entries in the mask", len(kept), len(self))
            kept = np.flatnonzero(kept)
        elif kept.dtype.kind not in "iu":
            kept = np.array([self.index_of(node) for node in kept], dtype=np.intp)
        return Network(
            self.adjacency[kept][:, kept],
            ids=[self.ids[i] for i in kept],
            names=None if self.names is self.ids else [self.names[i] for i in kept],
            attributes=self.attributes.iloc[kept],
            features=None if self.features is None else self.features[kept],
            features_are_counts=self.features_are_counts,
            feature_names=self.feature_names,
            directed=self.directed,
            report=Report(list(self.report)),
        )

    def __repr__(self) -> str:
        parts = [
            count_of(len(self), "node"),
            count_of(self.n_links, "directed link" if self.directed else "link"),
            count_of(self.attributes.shape[1], "attribute"),
        ]
        if self.features is not None:
            parts.append(count_of(self.features.shape[1], "feature"))
        return f"<Network: {', '.join(parts)}>"


def _check_length(what: str, length: int, n: int) -> None:
    if length != n:
        raise InputError(f"There are {length:,} {what} for {count_of(n, 'node')}. Give one each.")


def _distinct_names(names: Sequence[object], ids: list[str]) -> list[str]:
    """The names, with the id added to any that is shared or is another node's id."""
    _check_length("names", len(names), len(ids))
    texts = [
        node if pd.isna(name) or name == "" else str(name)
        for name, node in zip(names, ids, strict=True)
    ]
    uses = Counter(texts) + Counter(ids)
    return [
        text if text == node or uses[text] == 1 else f"{text} ({node})"
        for text, node in zip(texts, ids, strict=True)
    ]
