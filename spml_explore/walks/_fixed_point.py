"""Solving x = b + P·x, the equation behind every walk in the package."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from . import _sweeps

_BLOCK = 8  # right-hand sides solved together: one cache line of each vector
_FEWEST_FOR_A_BLOCK = 3


class Solution(NamedTuple):
    x: np.ndarray
    n_iter: int
    residual: float  # at least ‖b + P·x − x‖₁ / ‖b‖₁, for the worst right-hand side
    converged: bool

    def warn_unless_converged(self, method: str) -> None:
        if not self.converged:
            from sklearn.exceptions import ConvergenceWarning

            warnings.warn(
                f"{method} stopped at iteration {self.n_iter:,} with a residual of "
                f"{self.residual:.1e}. Raise max_iter.",
                ConvergenceWarning,
                stacklevel=3,
            )


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / values, with 1 / 0 = 0."""
    return np.divide(1.0, values, out=np.zeros(np.shape(values)), where=values != 0)


def scaled(
    matrix: sparse.csr_array, rows: np.ndarray | None = None, columns: np.ndarray | None = None
) -> sparse.csr_array:
    """diag(rows) · matrix · diag(columns)."""
    result = matrix.astype(np.float64)
    if rows is not None:
        result.data *= np.repeat(rows, np.diff(result.indptr))
    if columns is not None:
        result.data *= columns[result.indices]
    return result


def is_symmetric(matrix: sparse.csr_array) -> bool:
    return bool((matrix != matrix.T).nnz == 0)


class FixedPoint:
    """The system x = b + P·x with P = diag(rows) · weights · diag(columns), ready for any b.

    P must be non-negative with a spectral radius under 1. Symmetric weights with positive scales
    are solved by conjugate gradients, and anything else by Gauss–Seidel sweeps.
    """

    def __init__(
        self,
        weights: sparse.sparray,
        *,
        rows: np.ndarray | float = 1.0,
        columns: np.ndarray | float = 1.0,
    ) -> None:
        weights = sparse.csr_array(weights)
        n = weights.shape[0]
        rows, columns = np.broadcast_to(rows, n), np.broadcast_to(columns, n)
        # A loop only delays the walk: divide it out.
        stay = 1 - rows * weights.diagonal() * columns
        counts = np.diff(weights.indptr)
        scalable = (rows > 0) & (columns > 0)
        self.symmetric = bool(scalable[counts > 0].all()) and is_symmetric(weights)
        if self.symmetric:
            # Rows of like length together keep branches predictable, and the hubs in cache.
            rarer = counts[weights.indices] < np.repeat(counts, counts)
            n_rarer = np.diff(np.append(0, rarer.cumsum())[weights.indptr])
            self._order = np.lexsort((n_rarer, counts))
            left, right = (np.sqrt(np.where(scalable, side, 1.0)) for side in (rows, columns))
            both = left * right / np.sqrt(stay)
            self._x_scale = (left / right / np.sqrt(stay))[self._order]
            self._b_scale = 1 / (self._x_scale * stay[self._order])
            lower = sparse.tril(self._reorder(scaled(weights, both, both)), -1, format="csr")
            self._matrices = [_bare(lower), _bare(lower.T.tocsr())]
            self._bound = 1 / self._b_scale + (1 / self._b_scale) @ lower
        else:
            # Components come after those they depend on, so an acyclic graph takes one sweep.
            _, components = csgraph.connected_components(weights, connection="strong")
            self._order = np.lexsort((counts, components))
            self._x_scale, self._b_scale = np.ones(n), 1 / stay[self._order]
            matrix = self._reorder(scaled(weights, rows / stay, columns))
            upper = sparse.triu(matrix, 1, format="csr")
            self._matrices = [_bare(sparse.tril(matrix, -1, format="csr") + upper)]
            self._bound = stay[self._order] @ upper
        self._place = np.argsort(self._order)

    def _reorder(self, matrix: sparse.csr_array) -> sparse.csr_array:
        return matrix[self._order][:, self._order]

    @property
    def nbytes(self) -> int:
        links = sum(array.nbytes for matrix in self._matrices for array in matrix)
        return links + 5 * self._bound.nbytes

    def solve(self, b: np.ndarray, *, tol: float = 1e-10, max_iter: int = 10_000) -> Solution:
        """Solve for a vector, or for each column of an n × k array, until the residual's L1 norm
        is under ``tol`` times that of b."""
        sides = np.atleast_2d(np.asarray(b, dtype=np.float64).T)
        x = np.empty(sides.shape)
        n_iter, residual, done = 0, 0.0, 0
        while done < len(sides):
            width = _BLOCK if len(sides) - done >= _FEWEST_FOR_A_BLOCK else 1
            part = slice(done, done + width)
            x[part], steps, left = self._solve_block(sides[part], width, tol, max_iter)
            n_iter, residual, done = max(n_iter, steps), max(residual, left), done + width
        return Solution(x.T if np.ndim(b) == 2 else x[0], n_iter, residual, residual <= tol)

    def _solve_block(
        self, sides: np.ndarray, width: int, tol: float, max_iter: int
    ) -> tuple[np.ndarray, int, float]:
        sizes = np.abs(sides).sum(axis=1, keepdims=True)
        work = _aligned_zeros(5 if self.symmetric else 2, len(self._order), width)
        b = sides.take(self._order, axis=1) * self._b_scale * reciprocal(sizes)
        work[1, :, : len(sides)] = b.T
        kernel: Any = _sweeps.conjugate_gradients if self.symmetric else _sweeps.gauss_seidel
        n_iter, residual = kernel(
            *self._matrices, self._bound, work, (0,) * width, float(tol), int(max_iter)
        )
        x = work[0].T[: len(sides)] * self._x_scale * sizes
        return x.take(self._place, axis=1), n_iter, residual


def _aligned_zeros(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no row of a block straddles two."""
    size = math.prod(shape)
    room = np.zeros(size + _BLOCK)
    start = -room.ctypes.data // room.itemsize % _BLOCK
    return room[start : start + size].reshape(shape)


def _bare(matrix: sparse.csr_array) -> _sweeps.Csr:
    # Unsigned indices spare the kernels a test for negative ones at every link.
    matrix.sort_indices()
    return matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data
