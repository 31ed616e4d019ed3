"""Compiled iterations for x = b + P·x, on bare CSR arrays and a block of right-hand sides.

A block is n × len(lanes). ``lanes`` is a tuple, so its length is known when compiling and the
loops over it unroll: each link is read once for the whole block.
"""

import numpy as np
from numba import njit

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]  # row starts, columns, values
Lanes = tuple[int, ...]

# Sums may be reordered and fused, but NaN and infinity keep their meaning.
_FAST = {"reassoc", "contract"}


@njit(inline="always")
def _add_row(total: np.ndarray, matrix: Csr, row: int, x: np.ndarray, lanes: Lanes) -> None:
    starts, columns, values = matrix
    for entry in range(starts[row], starts[row + 1]):
        column, value = columns[entry], values[entry]
        for lane in range(len(lanes)):
            total[lane] += value * x[column, lane]


@njit(cache=True, nogil=True, fastmath=_FAST)
def gauss_seidel(
    matrix: Csr, bound: np.ndarray, b: np.ndarray, lanes: Lanes, tol: float, max_iter: int
) -> tuple[np.ndarray, int, float]:
    """Sweep until ``bound · |change|``, which bounds the residual, is under ``tol``."""
    width = len(lanes)
    x = np.zeros((len(b), width))
    total, residual = np.empty(width), np.empty(width)
    n_iter, worst = 0, np.inf
    while n_iter < max_iter and worst > tol:
        residual[:] = 0.0
        for i in range(len(b)):
            for lane in range(width):
                total[lane] = b[i, lane]
            _add_row(total, matrix, i, x, lanes)
            for lane in range(width):
                residual[lane] += bound[i] * abs(total[lane] - x[i, lane])
                x[i, lane] = total[lane]
        n_iter, worst = n_iter + 1, 0.0
        for lane in range(width):
            worst = max(worst, residual[lane])
    return x, n_iter, worst


@njit(cache=True, nogil=True, fastmath=_FAST)
def conjugate_gradients(
    lower: Csr,
    upper: Csr,
    omega: float,
    bound: np.ndarray,
    b: np.ndarray,
    lanes: Lanes,
    tol: float,
    max_iter: int,
) -> tuple[np.ndarray, int, float]:
    """Solve (I − L − Lᵀ)·x = b by conjugate gradients with an SSOR preconditioner.

    With K = I/ω − L it iterates on K⁻¹(I − L − Lᵀ)K⁻ᵀ, whose product with p is
    t + K⁻¹(p − (2/ω − 1)·t) for t = K⁻ᵀp (Eisenstat's form). So the preconditioner is free: an
    iteration reads each link once. ``bound · |r|`` bounds the residual of the original system.
    """
    n, width = len(b), len(lanes)
    x, r, p = np.zeros((n, width)), np.empty((n, width)), np.zeros((n, width))
    t, u = np.empty((n, width)), np.empty((n, width))
    total, step, turn = np.empty(width), np.empty(width), np.zeros(width)
    norm, product, residual = np.zeros(width), np.empty(width), np.empty(width)
    for i in range(n):
        for lane in range(width):
            total[lane] = b[i, lane]
        _add_row(total, lower, i, r, lanes)
        for lane in range(width):
            r[i, lane] = omega * total[lane]
            norm[lane] += r[i, lane] ** 2

    n_iter, worst = 0, np.inf
    while n_iter < max_iter and worst > tol:
        for i in range(n - 1, -1, -1):
            for lane in range(width):
                p[i, lane] = total[lane] = r[i, lane] + turn[lane] * p[i, lane]
            _add_row(total, upper, i, t, lanes)
            for lane in range(width):
                t[i, lane] = omega * total[lane]
        product[:] = 0.0
        for i in range(n):
            for lane in range(width):
                total[lane] = p[i, lane] - (2 / omega - 1) * t[i, lane]
            _add_row(total, lower, i, u, lanes)
            for lane in range(width):
                u[i, lane] = omega * total[lane]
                product[lane] += p[i, lane] * (t[i, lane] + u[i, lane])
        for lane in range(width):
            step[lane] = norm[lane] / product[lane] if product[lane] > 0 else 0.0
            product[lane] = residual[lane] = 0.0
        for i in range(n):
            for lane in range(width):
                x[i, lane] += step[lane] * t[i, lane]
                r[i, lane] -= step[lane] * (t[i, lane] + u[i, lane])
                product[lane] += r[i, lane] ** 2
                residual[lane] += bound[i] * abs(r[i, lane])
        n_iter, worst = n_iter + 1, 0.0
        for lane in range(width):
            turn[lane] = product[lane] / norm[lane] if norm[lane] > 0 else 0.0
            norm[lane] = product[lane]
            worst = max(worst, residual[lane])
    return x, n_iter, worst
