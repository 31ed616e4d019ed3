"""Numba kernels of the stochastic solver, on rows of feature differences.

The learned part of the metric is one array: d × d if full (only the upper triangle is used), d × 1
if diagonal, and Lᵀ (d × r) if low rank. A step shrinks all of it and averages all of it, so both
are kept in scalars:

    iterate = clock[SHRINK] · total
    average = clock[FADE] · lag + clock[SHARE] · total

and a triplet costs only its non-zeros (squared, if M is full).
"""

from typing import Any

import numpy as np
from numba import njit

# TERMS is a diagonal M whose rows come already squared.
FULL, DIAGONAL, LOW_RANK, TERMS = range(4)
STEP, SHRINK, FADE, SHARE = range(4)

# The average weighs step t by about t to this power, which forgets the wild first steps.
RECENCY = 2.0
_ONE = np.uint64(1)


@njit(cache=True, nogil=True)
def _is_dense(indices: np.ndarray, start: Any, stop: Any, n_features: int) -> bool:
    """Whether a row holds every feature in order, so that loops over it can be vectorised."""
    if stop - start != np.uint64(n_features) or n_features < 12:
        return False
    misplaced = 0
    for p in range(start, stop):
        misplaced += indices[p] != p - start
    return misplaced == 0


@njit(cache=True, nogil=True, fastmath=True)
def measure(
    form: int,
    total: np.ndarray,
    shrink: float,
    prior: float,
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    first_row: int,
    distances: np.ndarray,
    images: np.ndarray,
) -> None:
    """Fill ``distances`` with δᵀMδ from ``first_row`` on and, if low rank, ``images`` with Lδ."""
    for row in range(len(distances)):
        start, stop = indptr[first_row + row], indptr[first_row + row + 1]
        learned = plain = 0.0
        if form == FULL:
            dense = _is_dense(indices, start, stop, len(total))
            for p in range(start, stop):
                a, value = indices[p], data[p]
                across = 0.0
                if dense:
                    for q in range(p + _ONE, stop):
                        across += total[a, q - start] * data[q]
                else:
                    for q in range(p + _ONE, stop):
                        b = indices[q]
                        across += total[a if a < b else b, b if a < b else a] * data[q]
                learned += value * (total[a, a] * value + 2.0 * across)
                plain += value * value
        elif form != LOW_RANK:
            for p in range(start, stop):
                square = data[p] if form == TERMS else data[p] * data[p]
                learned += total[indices[p], 0] * square
                plain += square
        else:
            for r in range(total.shape[1]):
                images[row, r] = 0.0
            for p in range(start, stop):
                a, value = indices[p], shrink * data[p]
                for r in range(total.shape[1]):
                    images[row, r] += total[a, r] * value
            for r in range(total.shape[1]):
                learned += images[row, r] * images[row, r] / shrink
        distances[row] = shrink * learned + prior * plain


@njit(cache=True, nogil=True)
def descend(
    form: int,
    total: np.ndarray,
    lag: np.ndarray,
    clock: np.ndarray,
    alpha: float,
    prior: float,
    offset: float,
    memory: float,
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    distances: np.ndarray,
    images: np.ndarray,
) -> int:
    """Take a step a batch, and return how many: it stops early if the scalars grow too small.

    ``distances`` and ``images`` are scratch space, two rows a triplet of a batch. An empty
    ``lag`` means that no average is kept.
    """
    batch_rows = len(distances)
    n_steps = (len(indptr) - 1) // batch_rows
    averaging = len(lag) > 0
    for step in range(n_steps):
        if clock[SHRINK] < 1e-9 or clock[FADE] < 1e-7:
            return step
        first = step * batch_rows
        measure(form, total, clock[SHRINK], prior, indptr, indices, data, first, distances, images)
        clock[STEP] += 1.0
        age = clock[STEP] if clock[STEP] < memory else memory
        if age + offset > 1.0:  # The very first step would shrink a zero matrix by zero.
            clock[SHRINK] *= 1.0 - 1.0 / (age + offset)
        rate = 2.0 / (alpha * (age + offset) * batch_rows)
        carry = clock[SHARE] / clock[FADE]
        for row in range(batch_rows):
            if distances[row & ~1] + 1.0 <= distances[row | 1]:
                continue
            start, stop = indptr[first + row], indptr[first + row + 1]
            push = (rate if row & 1 else -rate) / clock[SHRINK]
            if form == FULL and _is_dense(indices, start, stop, len(total)):
                for p in range(start, stop):
                    a, value = indices[p], push * data[p]
                    for q in range(p, stop):
                        total[a, q - start] += value * data[q]
                    for q in range(p, stop if averaging else p):
                        lag[a, q - start] -= carry * (value * data[q])
            elif form == FULL:
                for p in range(start, stop):
                    a, value = indices[p], push * data[p]
                    for q in range(p, stop):
                        b, change = indices[q], value * data[q]
                        low, high = a if a < b else b, b if a < b else a
                        total[low, high] += change
                        if averaging:
                            lag[low, high] -= carry * change
            elif form != LOW_RANK:
                for p in range(start, stop):
                    value = push * (data[p] if form == TERMS else data[p] * data[p])
                    total[indices[p], 0] += value
                    if averaging:
                        lag[indices[p], 0] -= carry * value
            else:
                # An outlier's step is capped, or it would overshoot and L would grow for ever.
                reach = 0.0
                for p in range(start, stop):
                    reach += 2.0 * rate * data[p] * data[p]
                push *= 2.0 / reach if reach > 1.0 else 2.0
                for p in range(start, stop):
                    a, value = indices[p], push * data[p]
                    for r in range(total.shape[1]):
                        total[a, r] += value * images[row, r]
                    if averaging:
                        value *= carry
                        for r in range(total.shape[1]):
                            lag[a, r] -= value * images[row, r]
        if averaging:
            weight = (RECENCY + 1.0) / (age + RECENCY)
            clock[SHARE] += weight * (clock[SHRINK] - clock[SHARE])
            if age > 1.0:
                clock[FADE] *= 1.0 - weight
            else:  # The average starts at the first iterate.
                for a in range(lag.shape[0]):
                    for r in range(lag.shape[1]):
                        lag[a, r] = 0.0
    return n_steps
