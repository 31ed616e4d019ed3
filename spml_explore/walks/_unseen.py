"""Ranking the items that users have not seen, a few users at a time."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

_CELLS_AT_ONCE = 500_000


def batches(n_rows: int, width: int, cells: int = _CELLS_AT_ONCE) -> Iterator[slice]:
    """Runs of rows that are small enough to hold densely."""
    size = max(cells // width, 1)
    return (slice(start, start + size) for start in range(0, n_rows, size))


def best_unseen(
    scores: np.ndarray, seen: sparse.csr_array, popularity: np.ndarray, k: int
) -> np.ndarray:
    """Each row's k best columns, ties going to the popular; −1 where the unseen run out."""
    # In single precision, scores that differ only by the order of a sum are ties.
    scores = scores.astype(np.float32)
    scores[seen.nonzero()] = -np.inf
    k = min(k, scores.shape[1])
    best = np.empty((len(scores), k), dtype=np.intp)
    for row, found in zip(scores, best, strict=True):
        near = np.flatnonzero(row >= np.partition(row, -k)[-k])
        found[:] = near[np.lexsort((-popularity[near], -row[near]))[:k]]
        found[np.isneginf(row[found])] = -1
    return best
