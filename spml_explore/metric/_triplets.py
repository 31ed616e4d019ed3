"""Drawing triplets (a node, a neighbour, a non-neighbour) and their feature differences."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from ..data._errors import InputError

_CHUNK_ENTRIES = 2**19


def _read_only(array: np.ndarray) -> np.ndarray:
    """Numba compiles apart for writable and memory-mapped arrays, so make them all alike."""
    view = np.ascontiguousarray(array).view(np.ndarray)
    view.flags.writeable = False
    return view


class TripletSampler:
    """An endless list of triplets (i, j, k), any stretch of which can be asked for.

    i is uniform over the nodes that have both a neighbour and a non-neighbour, j over i's
    neighbours and k over the other nodes. ``links`` comes from ``check_links``.
    """

    def __init__(self, links: sparse.csr_array, seed: int) -> None:
        degrees = np.diff(links.indptr)
        self.anchors = np.flatnonzero((degrees > 0) & (degrees < links.shape[0] - 1))
        if not self.anchors.size:
            raise InputError(
                "No node has both a neighbour and a non-neighbour, so there is nothing to learn."
            )
        self.links = links
        self.seed = seed

    def draw(self, start: int, count: int) -> np.ndarray:
        """Triplets number ``start`` to ``start + count − 1``, a row each."""
        stream = np.random.PCG64(self.seed).advance(3 * int(start))
        chances = np.random.Generator(stream).random((count, 3))
        return self.around(self.anchors[(chances[:, 0] * len(self.anchors)).astype(int)], chances)

    def around(self, anchors: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """A triplet for each of these anchors, decided by its row of three uniform numbers."""
        triplets = np.empty((len(anchors), 3), dtype=np.int64)
        indptr, indices = _read_only(self.links.indptr), _read_only(self.links.indices)
        _pick_triplets(indptr, indices, anchors, chances, triplets)
        return triplets


@njit(cache=True, nogil=True)
def _pick_triplets(
    indptr: np.ndarray,
    indices: np.ndarray,
    anchors: np.ndarray,
    chances: np.ndarray,
    triplets: np.ndarray,
) -> None:
    for t in range(len(triplets)):
        node = anchors[t]
        first = indptr[node]
        degree = indptr[node + 1] - first
        # Count to the chosen non-neighbour by bisection. Rejection would stall at a hub.
        rank = int(chances[t, 2] * (len(indptr) - 2 - degree))
        skipped, left = 0, degree
        while left > 0:
            half = left >> 1
            neighbour = indices[np.uint64(first + skipped + half)]
            before = neighbour - (neighbour > node) - skipped - half <= rank
            skipped += before * (left - half)
            left = half
        other = rank + skipped
        triplets[t, 0] = node
        triplets[t, 1] = indices[first + int(chances[t, 1] * degree)]
        triplets[t, 2] = other + (other >= node)


class Differences(NamedTuple):
    """CSR rows, unsorted: row 2t is xᵢ − xⱼ of triplet t, and row 2t + 1 is xᵢ − xₖ."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray

    @property
    def n_triplets(self) -> int:
        return len(self.indptr) // 2

    def part(self, start: int, stop: int) -> "Differences":
        """The triplets from ``start`` up to ``stop``, without a copy."""
        return self._replace(indptr=self.indptr[2 * start : 2 * stop + 1])

    def matrix(self, n_features: int) -> sparse.csr_array:
        first, last = self.indptr[0], self.indptr[-1]
        return sparse.csr_array(
            (self.data[first:last], self.indices[first:last], self.indptr - first),
            shape=(2 * self.n_triplets, n_features),
            copy=True,
        )


def differences(
    X: Any, triplets: np.ndarray, scale: np.ndarray, whitener: np.ndarray | None = None
) -> Differences:
    """The triplets' differences in X / scale @ whitener. Only their own rows of X are read."""
    if sparse.issparse(X):
        indptr, indices, data = X.indptr, X.indices, X.data
    else:
        nodes, positions = np.unique(triplets, return_inverse=True)
        rows = sparse.csr_array(X[nodes], dtype=np.float64)
        indptr, indices, data = rows.indptr, rows.indices, rows.data
        triplets = positions.reshape(triplets.shape)
    room = int((indptr[triplets + 1] - indptr[triplets]).sum(axis=0) @ [2, 1, 1])
    room = min(room, 2 * len(triplets) * len(scale)) + 1
    result = Differences(
        np.zeros(2 * len(triplets) + 1, dtype=np.uint64), np.empty(room, np.uint32), np.empty(room)
    )
    features = _read_only(indptr), _read_only(indices), _read_only(data)
    _subtract_rows(*features, 1 / scale, triplets, np.zeros(len(scale)), *result)
    if whitener is None:
        return result
    # Unlike BLAS, a sparse product rounds a row alike however the triplets are cut into chunks.
    mixed = result.matrix(len(scale)) @ whitener
    return Differences(
        np.arange(0, mixed.size + 1, len(scale), dtype=np.uint64),
        np.tile(np.arange(len(scale), dtype=np.uint32), len(mixed)),
        mixed.ravel(),
    )


@njit(cache=True, nogil=True)
def _subtract_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    weights: np.ndarray,
    triplets: np.ndarray,
    scratch: np.ndarray,
    out_indptr: np.ndarray,
    out_indices: np.ndarray,
    out_data: np.ndarray,
) -> None:
    # Scattering into a dense row has no branch to mispredict, as a merge would. Unsigned
    # positions spare Numba its check for negative ones.
    size = np.uint64(0)
    for row in range(2 * len(triplets)):
        node, other = triplets[row >> 1, 0], triplets[row >> 1, 1 + (row & 1)]
        for p in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            scratch[np.uint32(indices[p])] += data[p]
        for p in range(np.uint64(indptr[other]), np.uint64(indptr[other + 1])):
            scratch[np.uint32(indices[p])] -= data[p]
        for end in (node, other):
            for p in range(np.uint64(indptr[end]), np.uint64(indptr[end + 1])):
                column = np.uint32(indices[p])
                value = scratch[column]
                scratch[column] = 0.0
                out_indices[size] = column
                out_data[size] = value * weights[column]
                size += np.uint64(value != 0.0)
        out_indptr[row + 1] = size


class Terms(Differences):
    """A shorter stand-in for differences, under a diagonal M alone.

    The row of node j holds (xᵢ − xⱼ)² − xᵢ², which is zero wherever xⱼ is. What it leaves out is
    the same for j and k, so it cancels.
    """


def suits_terms(X: Any) -> bool:
    """Only for rows that are mostly zeros: far from the origin, the squares would lose digits."""
    return sparse.issparse(X) and row_size(X) < 0.1 * X.shape[1] and X.has_canonical_format


def terms(X: sparse.csr_array, triplets: np.ndarray, scale: np.ndarray) -> Terms:
    others = triplets[:, 1:].ravel()
    indptr = np.zeros(len(others) + 1, dtype=np.uint64)
    indptr[1:] = np.cumsum(X.indptr[others + 1] - X.indptr[others])
    result = Terms(indptr, np.empty(indptr[-1], np.uint32), np.empty(indptr[-1]))
    features = _read_only(X.indptr), _read_only(X.indices), _read_only(X.data)
    _fill_terms(*features, 1 / scale**2, triplets, np.zeros(len(scale)), *result[1:])
    return result


@njit(cache=True, nogil=True)
def _fill_terms(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    weights: np.ndarray,
    triplets: np.ndarray,
    scratch: np.ndarray,
    out_indices: np.ndarray,
    out_data: np.ndarray,
) -> None:
    size = np.uint64(0)
    for t in range(len(triplets)):
        start, stop = np.uint64(indptr[triplets[t, 0]]), np.uint64(indptr[triplets[t, 0] + 1])
        for p in range(start, stop):
            scratch[np.uint32(indices[p])] = 2.0 * data[p]
        for other in (triplets[t, 1], triplets[t, 2]):
            for p in range(np.uint64(indptr[other]), np.uint64(indptr[other + 1])):
                column = np.uint32(indices[p])
                out_indices[size] = column
                out_data[size] = data[p] * (data[p] - scratch[column]) * weights[column]
                size += np.uint64(1)
        for p in range(start, stop):
            scratch[np.uint32(indices[p])] = 0.0


def compact(X: Any) -> Any:
    """X in the layout that ``differences`` reads fastest, if the copy is a small one."""
    if sparse.issparse(X) or X.size > 2**22:
        return X
    return sparse.csr_array(X, dtype=np.float64)


def row_size(X: Any) -> float:
    """How many entries of X are read for a node, on average."""
    return max(1.0, X.nnz / X.shape[0]) if sparse.issparse(X) else X.shape[1]


def chunks(X: Any, groups: range, group_size: int) -> Iterator[range]:
    """Cut a run of groups of triplets into runs whose differences stay in the cache."""
    size = max(1, int(_CHUNK_ENTRIES / (4 * row_size(X) * group_size)))
    return (groups[start : start + size] for start in range(0, len(groups), size))
