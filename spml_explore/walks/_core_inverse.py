"""The inverse of a symmetric matrix, kept up to date under changes of low rank."""

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from spml_explore.data import InputError

_MOST_PENDING = 128
_TILE = 256


class CoreInverse:
    """K⁻¹ = base − left·right, for a positive definite K.

    Writing a change into an l × l matrix takes longer than working it out, so changes wait in
    ``left`` and ``right`` until there are enough for one efficient matrix product.
    """

    _left: np.ndarray
    _right: np.ndarray
    _n_pending: int

    def __init__(self, matrix: np.ndarray) -> None:
        """Invert the matrix, overwriting it."""
        self._base = matrix
        if matrix.size:
            factor, failed = lapack.dpotrf(matrix.T, overwrite_a=True, clean=False)
            if failed:
                raise InputError("The damping is too near 1 to solve accurately. Lower it.")
            self._base = lapack.dpotri(factor, overwrite_c=True)[0].T
            _mirror_lower(self._base)
        self._clear_pending()

    def times(self, rows: sparse.csr_array | np.ndarray) -> np.ndarray:
        """rows · K⁻¹. Sparse rows read only the rows of K⁻¹ that they name."""
        result = rows @ self._base
        if self._n_pending:
            left, right = self._left[:, : self._n_pending], self._right[: self._n_pending]
            if not isinstance(rows, np.ndarray):
                used = np.unique(rows.indices)
                rows, left = rows[:, used], left[used]
            result -= (rows @ left) @ right
        return result

    def update(self, basis: sparse.csr_array, middle: np.ndarray) -> None:
        """Follow K ← K + basisᵀ·middle·basis, by Woodbury's identity."""
        spread = self.times(basis)
        overlap = basis @ spread.T
        # Basis rows of equal length keep the small system well scaled, whatever the weights.
        lengths = np.sqrt(overlap.diagonal())
        lengths = np.where(lengths > 0, lengths, 1.0)
        outer = np.outer(lengths, lengths)
        middle = middle * outer
        gain = np.linalg.solve(np.eye(lengths.size) + middle @ (overlap / outer), middle) / outer
        left, right = spread.T, (gain + gain.T) / 2 @ spread
        waiting = slice(self._n_pending, self._n_pending + lengths.size)
        if waiting.stop <= len(self._right):
            self._left[:, waiting], self._right[waiting] = left, right
            self._n_pending = waiting.stop
        else:
            self._flush(left, right)

    def isolate(self, indices: np.ndarray, diagonal: np.ndarray) -> None:
        """Set these rows and columns of K to zero, but for the diagonal. They must be so already,
        up to rounding."""
        self._base[indices], self._base[:, indices] = 0, 0
        self._left[indices], self._right[:, indices] = 0, 0
        self._base[indices, indices] = 1 / diagonal

    def grow(self, size: int) -> None:
        """Extend K by a block of the identity."""
        old = len(self._base)
        if size > old:
            extra = (0, size - old)
            self._base = np.pad(self._base, extra)
            self._base[range(old, size), range(old, size)] = 1
            self._left = np.pad(self._left, (extra, (0, 0)))
            self._right = np.pad(self._right, ((0, 0), extra))

    def _flush(self, left: np.ndarray, right: np.ndarray) -> None:
        left = np.hstack([self._left[:, : self._n_pending], left])
        right = np.vstack([self._right[: self._n_pending], right])
        self._base = blas.dgemm(-1, right.T, left.T, 1, self._base.T, overwrite_c=True).T
        self._clear_pending()

    def _clear_pending(self) -> None:
        size = len(self._base)
        room = min(_MOST_PENDING, size // 4)
        self._left, self._right = np.zeros((size, room)), np.zeros((room, size))
        self._n_pending = 0


def _mirror_lower(matrix: np.ndarray) -> None:
    for start in range(0, len(matrix), _TILE):
        band, after = slice(start, start + _TILE), slice(start + _TILE, None)
        corner = matrix[band, band]
        corner[:] = np.tril(corner) + np.tril(corner, -1).T
        matrix[band, after] = matrix[after, band].T
