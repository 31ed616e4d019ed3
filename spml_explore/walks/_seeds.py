"""Seeds as users give them, and rankings as users read them."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from spml_explore.data import InputError, Network

_TIE = 1e-9  # scores closer than this share of their size differ only by rounding


def is_batch(seeds: Any) -> bool:
    is_single = isinstance(seeds, str | Mapping | pd.Series) or getattr(seeds, "ndim", 1) == 0
    return isinstance(seeds, Iterable) and not is_single


def restart_rows(seeds: Any, n: int, network: Network | None) -> sparse.csr_array:
    """A row for each query, holding its restart probabilities."""
    if isinstance(seeds, set | frozenset):
        raise InputError(
            "Give a list for a batch of seeds, or {seed: weight} for one weighted set."
        )
    queries = [_weighted(query, n, network) for query in (seeds if is_batch(seeds) else [seeds])]
    nodes = np.array([node for query in queries for node in query], dtype=np.int64)
    weights = np.array([weight for query in queries for weight in query.values()], dtype=float)
    starts = np.cumsum([0, *map(len, queries)])
    return sparse.csr_array((weights, nodes, starts), shape=(len(queries), n))


def _weighted(query: Any, n: int, network: Network | None) -> dict[int, float]:
    if not isinstance(query, Mapping | pd.Series):
        return {_position(query, n, network): 1.0}
    weights: dict[int, float] = {}
    for seed, weight in query.items():
        node = _position(seed, n, network)
        if not isinstance(weight, Real) or not 0 <= float(weight) < np.inf:
            raise InputError(
                f"The seed {seed!r} has the weight {weight!r}. Weights must be finite numbers, "
                "and not negative."
            )
        weights[node] = weights.get(node, 0.0) + float(weight)
    largest = max(weights.values(), default=0.0)
    if largest == 0:
        raise InputError(
            f"The seeds {dict(query)!r:.200} weigh nothing. Give one a weight above 0."
        )
    total = sum(weight / largest for weight in weights.values())
    return {node: weight / largest / total for node, weight in weights.items() if weight > 0}


def _position(seed: Any, n: int, network: Network | None) -> int:
    if isinstance(seed, str) and network is not None:
        return network.index_of(seed)
    if isinstance(seed, Integral) and not isinstance(seed, bool) and 0 <= int(seed) < n:
        if network is not None and network._positions.get(str(seed), seed) != seed:
            raise InputError(
                f"The seed {seed} could be a position or the node {str(seed)!r}. Give the id as "
                "text, or fit on the network's adjacency to use positions."
            )
        return int(seed)
    by_name = "an id or a name" if network is not None else "fit on a Network to use names"
    raise InputError(
        f"There is no seed {seed!r}. Give a position from 0 to {n - 1:,}, or {by_name}."
    )


def ranked(scores: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nodes, best first, and their ranks. Tied nodes share a rank and keep their order."""
    nodes = nodes[np.argsort(-scores[nodes])]
    falls = np.diff(scores[nodes], prepend=np.inf) < -_TIE * scores[nodes]
    ranks = np.maximum.accumulate(np.where(falls, np.arange(1, nodes.size + 1), 0))
    return nodes[np.argsort(ranks * scores.size + nodes)], ranks


def closest_table(
    scores: np.ndarray, left_out: np.ndarray, k: int, names: Sequence[Any]
) -> pd.DataFrame:
    """The ``rank``, ``node`` and ``score`` of the k best that score above 0, by position."""
    eligible = scores > 0
    eligible[left_out] = False
    nodes, ranks = (part[:k] for part in ranked(scores, np.flatnonzero(eligible)))
    columns = {"rank": ranks, "node": [names[node] for node in nodes], "score": scores[nodes]}
    return pd.DataFrame(columns, index=nodes)
