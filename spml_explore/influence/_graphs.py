"""What both influence methods do with a graph."""

from typing import Any

import numpy as np
from scipy import sparse

from ..data._matrices import check_weights
from ..data._network import Network


def arcs_between_others(graph: Any, name: str) -> tuple[sparse.csr_array, int]:
    """A checked copy of a matrix or Network without its loops, and how many there were."""
    weights = check_weights(graph.adjacency if isinstance(graph, Network) else graph, name)
    loops = tails(weights) == weights.indices
    weights.data[loops] = 0
    weights.eliminate_zeros()
    return weights, int(loops.sum())


def follow_arcs(follows: Any) -> sparse.csr_array:
    """1 where i follows another user j."""
    arcs, _ = arcs_between_others(follows, "follows")
    arcs.data[:] = 1
    return arcs


def tails(arcs: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(arcs.shape[0]), np.diff(arcs.indptr))


def heads(arcs: sparse.csr_array, node: int) -> np.ndarray:
    return np.asarray(arcs.indices[arcs.indptr[node] : arcs.indptr[node + 1]])
