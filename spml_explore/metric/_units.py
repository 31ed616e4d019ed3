"""Units taken from the data, in which one range of λ and c suits any features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ..data._errors import InputError
from ._triplets import differences, row_size

_SAMPLE_ENTRIES = 2**21


def _check_size(values: np.ndarray) -> None:
    """λ goes with the fourth power of the features, which must fit in a float."""
    largest = np.abs(values).max(initial=0.0)
    if largest and not 1e-60 < largest < 1e60:
        raise InputError(
            f"The features reach {largest:.0e}, too extreme a size to compute with. Rescale them."
        )


def _sample_rows(X: Any, seed: int, wanted: int) -> sparse.csr_array:
    count = min(X.shape[0], max(100, wanted))
    chosen = np.sort(np.random.default_rng(seed).choice(X.shape[0], count, replace=False))
    rows = sparse.csr_array(X[chosen], dtype=np.float64)
    rows.sum_duplicates()
    _check_size(rows.data)
    return rows


def find_whitener(X: Any, scale: np.ndarray, seed: int) -> np.ndarray:
    """The symmetric W under which X / scale @ W has uncorrelated columns of variance 1."""
    rows = _sample_rows(X, seed, max(5000, 10 * X.shape[1])).toarray() / scale
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(rows - rows[0], rowvar=False)))
    # A direction in which no node varies holds only rounding, which must not be magnified.
    variances[variances <= 1e-11 * variances[-1]] = variances[-1] or 1.0
    return directions / np.sqrt(variances) @ directions.T


def column_scales(X: Any, seed: int) -> np.ndarray:
    """The size of each column: twice its variance over its mean deviation.

    That is 1 for an indicator, however rare, and 2.5 standard deviations for a normal variable.
    """
    rows = _sample_rows(X, seed, int(_SAMPLE_ENTRIES / row_size(X)))
    n_rows = rows.shape[0]

    def column_sums(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(rows.indices, values, minlength=X.shape[1])

    means, n_zeros = column_sums(rows.data) / n_rows, n_rows - column_sums(None)
    deviations = np.abs(rows.data - means[rows.indices])
    absolute = column_sums(deviations) + n_zeros * np.abs(means)
    squared = column_sums(deviations**2) + n_zeros * means**2
    varies = absolute > 1e-12 * n_rows * np.abs(means)
    if not varies.any():
        return np.ones(X.shape[1])
    scales = 2 * squared[varies] / absolute[varies]
    # A constant column teaches nothing, but must not magnify a newcomer's different value.
    result = np.maximum(np.median(scales), np.abs(means))
    result[varies] = scales
    return result


@dataclass(frozen=True, eq=False)
class Units:
    """One way to pose the problem, a form of M and axes to learn in, and the sizes that follow."""

    form: str
    scale: np.ndarray
    whitener: np.ndarray | None
    spread: float  # The mean squared distance between two nodes.
    alpha: float  # The λ at which one triplet alone would move D by about the margin.
    prior: float  # The c at which plain distance tells j from k by about the margin.
    entries: float  # The non-zeros of a difference.

    @classmethod
    def of(
        cls,
        X: Any,
        triplets: np.ndarray,
        form: str,
        scale: np.ndarray,
        whitener: np.ndarray | None = None,
    ) -> "Units":
        deltas = differences(X, triplets, scale, whitener).matrix(X.shape[1])
        _check_size(deltas.data)
        deltas.data **= 2
        lengths = deltas.sum(axis=1)
        spread = float(lengths[1::2].mean() or lengths.mean() or 1.0)
        alpha = {
            "full": np.mean(lengths**2),
            "diagonal": np.sum(deltas.data**2) / len(lengths),
            "low_rank": 10 * spread,
        }[form]
        contrast = max(np.sqrt(np.mean((lengths[1::2] - lengths[::2]) ** 2)), 0.01 * spread)
        entries = deltas.nnz / len(lengths)
        return cls(form, scale, whitener, spread, float(alpha) or 1.0, float(1 / contrast), entries)

    def work(self, rank: int) -> float:
        """Roughly the microseconds a triplet takes. It is a formula so that fits are repeatable."""
        return self._step_work(rank) + (0 if self.whitener is None else 0.0003 * self.whitener.size)

    def _step_work(self, rank: int) -> float:
        if self.form == "full" and self.entries > len(self.scale) - 0.05:
            return 0.1 + 0.02 * self.entries + 0.0003 * self.entries**2
        if self.form == "full":
            cache_misses = 1 + len(self.scale) / 1000
            return 0.1 + 0.0015 * self.entries**2 * cache_misses
        return 0.1 + self.entries * (0.003 if self.form == "diagonal" else 0.01 + 0.001 * rank)
