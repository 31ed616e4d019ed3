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
        widths = sorted({row.shape[1] for row in rows})
        if len(widths) > 1:
            raise InputError(
                f"features(node) gave {widths[0]:,} values for one node and {widths[-1]:,} for "
                "another. Every node needs the same features."
            )
        if any(sparse.issparse(row) for row in rows):
            X = sparse.vstack([sparse.csr_array(row) for row in rows], format="csr")
        else:
            X = np.concatenate(rows)
        return X, np.arange(3 * count).reshape(count, 3)

    def _row(self, node: Any) -> Any:
        row = self.features(node)
        row = (row if sparse.issparse(row) else np.array(row, dtype=np.float64)).reshape(1, -1)
        if not np.isfinite(row.tocsr().data if sparse.issparse(row) else row).all():
            raise InputError(f"The features of node {node!r} hold NaN or infinity. Fill them in.")
        return row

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
