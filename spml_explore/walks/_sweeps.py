"""Compiled iterations for x = b + P·x, on bare CSR arrays and a block of right-hand sides.

A block is n × len(lanes), a column a right-hand side, so each link is read once for all of them.
"""

from typing import Any

import numpy as np
from numba import njit

from ._lanes import absolute, filled, load, store

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]  # row starts, columns, values
Lanes = tuple[int, ...]


@njit(inline="always")
def _row_times(matrix: Csr, row: int, x: np.ndarray, lanes: Lanes) -> Any:
    starts, columns, values = matrix
    total = filled(0.0, lanes)
    for entry in range(starts[row], starts[row + 1]):
        total += filled(values[entry], lanes) * load(x, columns[entry], lanes)
    return total


@njit(inline="always")
def _largest(row: Any, lanes: Lanes) -> float:
    values = np.empty(len(lanes))
    store(values, 0, row)
    return values.max()


@njit(inline="always")
def _ratio(above: Any, below: Any, lanes: Lanes) -> Any:
    """above / below, and 0 in a lane that is empty or already solved."""
    values = np.empty((2, len(lanes)))
    store(values, 0, above)
    store(values, 1, below)
    for lane in range(len(lanes)):
        values[0, lane] = values[0, lane] / values[1, lane] if values[1, lane] > 0 else 0.0
    return load(values, 0, lanes)


@njit(cache=True, nogil=True)
def gauss_seidel(
    matrix: Csr, bound: np.ndarray, work: np.ndarray, lanes: Lanes, tol: float, max_iter: int
) -> tuple[int, float]:
    """Sweep until ``bound · |change|``, which bounds the residual, is under ``tol``.

    ``work`` is two blocks: zeros, which become x, and b.
    """
    x, b = work[0], work[1]
    n_iter, worst = 0, np.inf
    while n_iter < max_iter and worst > tol:
        residual = filled(0.0, lanes)
        for i in range(len(b)):
            value = load(b, i, lanes) + _row_times(matrix, i, x, lanes)
            residual += filled(bound[i], lanes) * absolute(value - load(x, i, lanes))
            store(x, i, value)
        n_iter, worst = n_iter + 1, _largest(residual, lanes)
    return n_iter, worst


@njit(cache=True, nogil=True)
def conjugate_gradients(
    lower: Csr,
    upper: Csr,
    bound: np.ndarray,
    work: np.ndarray,
    lanes: Lanes,
    tol: float,
    max_iter: int,
) -> tuple[int, float]:
    """Solve (I − L − Lᵀ)·x = b by conjugate gradients, preconditioned by symmetric Gauss–Seidel.

    With K = I − L it iterates on K⁻¹(I − L − Lᵀ)K⁻ᵀ, whose product with p is t + u for t = K⁻ᵀp
    and u = K⁻¹(p − t) (Eisenstat's form). So the preconditioner is free: an iteration reads each
    link once. ``bound · |r|`` bounds the residual of the original system.

    ``work`` is five blocks, all zeros but the second, which is b. The first becomes x.
    """
    x, r, p, t, u = work[0], work[1], work[2], work[3], work[4]
    n, zero = len(x), filled(0.0, lanes)
    norm = turn = zero
    for i in range(n):
        value = load(r, i, lanes) + _row_times(lower, i, r, lanes)
        store(r, i, value)
        norm += value * value

    n_iter, worst = 0, np.inf
    while n_iter < max_iter and worst > tol:
        for i in range(n - 1, -1, -1):
            direction = load(r, i, lanes) + turn * load(p, i, lanes)
            store(p, i, direction)
            store(t, i, direction + _row_times(upper, i, t, lanes))
        curvature = zero
        for i in range(n):
            direction, back = load(p, i, lanes), load(t, i, lanes)
            forth = direction - back + _row_times(lower, i, u, lanes)
            store(u, i, forth)
            curvature += direction * (back + forth)
        step, old_norm = _ratio(norm, curvature, lanes), norm
        norm = residual = zero
        for i in range(n):
            back = load(t, i, lanes)
            value = load(r, i, lanes) - step * (back + load(u, i, lanes))
            store(r, i, value)
            store(x, i, load(x, i, lanes) + step * back)
            norm += value * value
            residual += filled(bound[i], lanes) * absolute(value)
        turn = _ratio(norm, old_norm, lanes)
        n_iter, worst = n_iter + 1, _largest(residual, lanes)
    return n_iter, worst
