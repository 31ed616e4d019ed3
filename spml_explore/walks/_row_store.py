"""A sparse matrix whose rows can be replaced at a cost that depends on those rows alone."""

import numpy as np
from numba import njit
from scipy import sparse

from spml_explore.data import InputError

_EPSILON = np.finfo(float).eps
_ENTRY = np.dtype([("row", np.uint32), ("column", np.uint32), ("weight", float)])


class RowStore:
    """One array of entries, each row's together. A changed row is blanked, and appended anew."""

    def __init__(self, matrix: sparse.csr_array, doubts: np.ndarray | None = None) -> None:
        self.shape = matrix.shape
        self._starts = matrix.indptr[:-1].astype(np.int64)
        self._counts = np.diff(matrix.indptr).astype(np.int64)
        self._used = matrix.nnz
        self._entries = np.zeros(matrix.nnz + matrix.nnz // 8 + 64, _ENTRY)
        held = self._entries[: matrix.nnz]
        held["row"] = np.repeat(np.arange(self.shape[0]), self._counts)
        held["column"], held["weight"] = matrix.indices, matrix.data
        # A bound on each weight's rounding error. A total that falls within it is zero.
        self._doubts = np.zeros(self._entries.size)
        self._doubts[: matrix.nnz] = 0 if doubts is None else doubts

    def grow(self, shape: tuple[int, int]) -> None:
        if extra := shape[0] - self.shape[0]:
            self._starts, self._counts = (
                np.pad(a, (0, extra)) for a in (self._starts, self._counts)
            )
        self.shape = shape

    def rows(self, rows: np.ndarray) -> sparse.csr_array:
        entries = self._entries[self._positions(rows)]
        starts = np.append(0, self._counts[rows].cumsum())
        parts = entries["weight"].copy(), entries["column"].astype(np.int64), starts
        return sparse.csr_array(parts, shape=(rows.size, self.shape[1]))

    def matrix(self) -> sparse.csr_array:
        return self.rows(np.arange(self.shape[0]))

    def plus(self, change: sparse.coo_array) -> tuple[np.ndarray, sparse.csr_array, np.ndarray]:
        """The touched rows, what they would become, and the doubts of those weights.

        Nothing is stored. The change may be larger than the matrix.
        """
        touched = np.unique(change.row).astype(np.int64)
        width = change.shape[1]
        positions = self._positions(touched[touched < self.shape[0]])
        old = self._entries[positions]
        rows = np.searchsorted(touched, np.append(old["row"], change.row))
        keys = rows * width + np.append(old["column"], change.col)
        keys, slots = np.unique(keys, return_inverse=True)
        weights = np.bincount(slots, np.append(old["weight"], change.data))
        old_slots, new_slots = slots[: old.size], slots[old.size :]
        doubts = np.bincount(new_slots, _EPSILON * np.abs(change.data), keys.size).astype(float)
        doubts += 2 * _EPSILON * np.abs(weights) * (doubts > 0)
        doubts[old_slots] += self._doubts[positions]
        weights[np.abs(weights) <= 4 * doubts] = 0
        if (below := np.flatnonzero(weights < 0)).size:
            row, column = divmod(keys[below[0]], width)
            raise NegativeWeightError(int(touched[row]), int(column), weights[below[0]])
        kept = weights > 0
        rows, columns = np.divmod(keys[kept], width)
        starts = np.searchsorted(rows, np.arange(touched.size + 1))
        new = sparse.csr_array((weights[kept], columns, starts), shape=(touched.size, width))
        return touched, new, doubts[kept]

    def replace(self, rows: np.ndarray, new: sparse.csr_array, doubts: np.ndarray) -> None:
        self._entries["weight"][self._positions(rows)] = 0
        self._counts[rows] = 0
        if self._used + new.nnz > self._entries.size:
            self._compact(new.nnz)
        room = slice(self._used, self._used + new.nnz)
        self._starts[rows], self._counts[rows] = self._used + new.indptr[:-1], np.diff(new.indptr)
        entries = self._entries[room]
        entries["row"] = np.repeat(rows, self._counts[rows])
        entries["column"], entries["weight"] = new.indices, new.data
        self._doubts[room], self._used = doubts, room.stop

    def times(self, vector: np.ndarray) -> np.ndarray:
        result = np.zeros(self.shape[0])
        _scatter(self._entries[: self._used], vector, result, False)
        return result

    def transposed_times(self, vector: np.ndarray) -> np.ndarray:
        result = np.zeros(self.shape[1])
        _scatter(self._entries[: self._used], vector, result, True)
        return result

    def transposed(self) -> "RowStore":
        matrix = self.matrix()
        doubts = matrix.copy()
        doubts.data = self._doubts[self._positions(np.arange(self.shape[0]))]
        return RowStore(matrix.T.tocsr(), doubts.T.tocsr().data)

    def _positions(self, rows: np.ndarray) -> np.ndarray:
        counts = self._counts[rows]
        ends = counts.cumsum()
        return np.arange(counts.sum()) + np.repeat(self._starts[rows] - ends + counts, counts)

    def _compact(self, extra: int) -> None:
        live = self._positions(np.arange(self.shape[0]))
        spare = (0, extra + (live.size + extra) // 8 + 64)
        self._entries = np.append(self._entries[live], np.zeros(spare[1], _ENTRY))
        self._doubts = np.pad(self._doubts[live], spare)
        self._starts, self._used = self._counts.cumsum() - self._counts, live.size


class NegativeWeightError(InputError):
    """Its arguments are the row, the column and the weight. The tracker words the message."""


@njit(cache=True, nogil=True)
def _scatter(entries: np.ndarray, vector: np.ndarray, result: np.ndarray, transpose: bool) -> None:
    for entry in entries:
        if transpose:
            result[entry.column] += entry.weight * vector[entry.row]
        else:
            result[entry.row] += entry.weight * vector[entry.column]
