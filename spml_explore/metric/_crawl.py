"""Drawing triplets from a graph that is known only through functions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ..data._errors import InputError

_PATIENCE = 10_000


@dataclass(frozen=True)
class Crawl:
    """The functions of ``SPML.partial_fit_crawl``. Nothing that they return is kept."""

    features: Callable[[Any], Any]
    neighbour: Callable[[Any], Any]
    random_node: Callable[[], Any]
    linked: Callable[[Any, Any], bool] | None

    def draw(self, count: int) -> tuple[Any, np.ndarray]:
        """The features of this many new triplets, three rows each, and the rows' numbers."""
        rows = [self._row(node) for _ in range(count) for node in self._triplet()]
        columns, values, widths = zip(*rows, strict=True)
        if min(widths) < max(widths):
            raise InputError(
                f"features(node) gave {min(widths):,} values for one node and {max(widths):,} for "
                "another. Every node needs the same features."
            )
        indptr = np.cumsum([0, *map(len, values)])
        entries = np.concatenate(values), np.concatenate(columns), indptr
        X = sparse.csr_array(entries, shape=(len(rows), widths[0]))
        return X, np.arange(3 * count).reshape(count, 3)

    def _row(self, node: Any) -> tuple[np.ndarray, np.ndarray, int]:
        """The columns and values of a node's non-zero features, and how many features it has."""
        row = self.features(node)
        if sparse.issparse(row):
            row = (row if row.ndim == 1 else row.reshape(1, -1)).tocsr()
            columns, values = row.indices.copy(), row.data.astype(np.float64)
        else:
            row = np.asarray(row, dtype=np.float64).ravel()
            columns = np.flatnonzero(row)
            values = row[columns]
        if not np.isfinite(values).all():
            raise InputError(f"The features of node {node!r} hold NaN or infinity. Fill them in.")
        return columns, values, row.shape[-1]

    def _triplet(self) -> tuple[Any, Any, Any]:
        for _ in range(_PATIENCE):
            node, other = self.random_node(), self.random_node()
            near = self.neighbour(node)
            if near is None or near == node or other in (node, near):
                continue
            if self.linked is None or not self.linked(node, other):
                return node, near, other
        raise InputError(
            f"In {_PATIENCE:,} tries the crawl found no node with both a neighbour and a "
            "non-neighbour. The graph may be empty or complete."
        )
