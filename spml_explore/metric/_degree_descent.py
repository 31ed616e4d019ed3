"""Stochastic subgradient descent on a metric M and degree preferences S together.

With steps of 1/(λt), the iterate after t steps is a running total over λtB. The average of the
iterates, each weighted by t², follows from that total and one more sum, the lag, so a step touches
only the features of its own triplets.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from ._forms import DiagonalMetric, FullMetric, Metric
from ._kernels import DIAGONAL, FULL, measure
from ._triplets import TripletSampler, chunks, differences

_TOTAL, _LAG = range(2)


@dataclass(frozen=True, eq=False)
class DegreePlan:
    """All that a descent needs, with nothing left to choose. M is learned on X / scale."""

    form: str
    scale: np.ndarray
    centre: np.ndarray
    reach: float  # The size of the traits, at which one λ suits both S and M in any units.
    alpha: float
    prior: float
    batch_size: int
    n_degrees: int
    seed: int

    def traits(self, X: Any) -> sparse.csr_array:
        """What S weighs: the features, and a constant for the preference that all nodes share."""
        ones = sparse.csr_array(np.ones((X.shape[0], 1)))
        centred = sparse.csr_array(X, dtype=np.float64) - ones @ sparse.csr_array([self.centre])
        scaled = centred @ sparse.diags_array(np.sqrt(self.reach) / self.scale)
        return sparse.hstack([scaled, self.reach * ones], format="csr")


class DegreeDescent:
    """The state of the solver. Taking steps in pieces or at once comes to the same."""

    def __init__(self, plan: DegreePlan) -> None:
        self.plan, self.n_steps, d = plan, 0, len(plan.scale)
        self.metric_sums = np.zeros((2, d, d if plan.form == "full" else 1))
        self.preference_sums = np.zeros((2, d + 1, plan.n_degrees))

    def advance(self, X: Any, sampler: TripletSampler, n_steps: int) -> None:
        plan, batch, traits = self.plan, self.plan.batch_size, self.plan.traits(X)
        rows = traits.indptr.astype(np.int64), traits.indices.astype(np.int32), traits.data
        degrees = in_degrees(sampler.links).clip(max=plan.n_degrees - 1)
        # A projection reads every degree, so with many degrees it would dwarf the step.
        period = 1 + plan.n_degrees // (5 * batch)
        for run in chunks(X, range(self.n_steps, self.n_steps + n_steps), batch):
            triplets = sampler.draw(run.start * batch, len(run) * batch)
            _descend(
                FULL if plan.form == "full" else DIAGONAL,
                self.metric_sums,
                self.preference_sums,
                (run.start, batch, period),
                (plan.alpha, plan.prior),
                triplets,
                tuple(differences(X, triplets, plan.scale)),
                rows,
                degrees,
            )
            self.n_steps = run.stop

    def metric(self) -> Metric:
        """The average M, in the features' own units."""
        plan, learned = self.plan, self._average(self.metric_sums)
        if plan.form == "diagonal":
            return DiagonalMetric((learned[:, 0] + plan.prior) / plan.scale**2, plan.scale)
        matrix = learned + np.triu(learned, 1).T + plan.prior * np.eye(len(learned))
        return FullMetric(matrix / np.outer(plan.scale, plan.scale), plan.scale)

    def preferences(self) -> np.ndarray:
        """The average S. Column b, times a node's traits, is its gain from link number b + 1."""
        return self._average(self.preference_sums)

    def _average(self, sums: np.ndarray) -> np.ndarray:
        t = max(self.n_steps, 1)
        weighted = t * (t + 1) / 2 * sums[_TOTAL] - sums[_LAG]
        return weighted / (t * (t + 1) * (2 * t + 1) / 6 * self.plan.alpha * self.plan.batch_size)


def in_degrees(links: sparse.csr_array) -> np.ndarray:
    """A triplet moves the head of an arc, so it is heads that are counted."""
    return np.bincount(links.indices, minlength=links.shape[0])


@njit(cache=True, nogil=True)
def _descend(
    form: int,
    metric: np.ndarray,
    preferences: np.ndarray,
    schedule: tuple,
    penalty: tuple,
    triplets: np.ndarray,
    gaps: tuple,
    traits: tuple,
    degrees: np.ndarray,
) -> None:
    steps_done, batch, period = schedule
    alpha, prior = penalty
    gap_starts, features, gap = gaps
    starts, columns, values = traits
    distances, no_images = np.empty(2 * batch), np.empty((2 * batch, 0))
    scratch = np.empty((3, preferences.shape[2]))
    for step in range(len(triplets) // batch):
        t, first = steps_done + step, step * batch
        shrink, age = 1.0 / (alpha * batch * max(t, 1)), t * (t + 1) / 2
        total = metric[_TOTAL]
        measure(
            form, total, shrink, prior, gap_starts, features, gap, 2 * first, distances, no_images
        )
        # Even rows are j, which would give up its last link; odd rows are k, which would gain one.
        for row in range(2 * batch):
            node = triplets[first + row // 2, 1 + row % 2]
            link = degrees[node] - 1 + row % 2
            for p in range(starts[node], starts[node + 1]):
                distances[row] -= shrink * preferences[_TOTAL, columns[p], link] * values[p]

        for row in range(2 * batch):
            if distances[row & ~1] + 1.0 <= distances[row | 1]:
                continue
            sign = 1.0 if row % 2 else -1.0
            entries = range(gap_starts[2 * first + row], gap_starts[2 * first + row + 1])
            for p in entries:
                if form == FULL:
                    for q in range(p, entries.stop):  # Only the upper triangle is kept.
                        a, b = features[p], features[q]
                        _add(metric, min(a, b), max(a, b), sign * gap[p] * gap[q], age)
                else:
                    _add(metric, features[p], np.uint32(0), sign * gap[p] * gap[p], age)
            node = triplets[first + row // 2, 1 + row % 2]
            link = degrees[node] - 1 + row % 2
            for p in range(starts[node], starts[node + 1]):
                _add(preferences, columns[p], link, -sign * values[p], age)

        if t % period == 0:
            node = triplets[first, 2]
            own = slice(starts[node], starts[node + 1])
            _make_concave(preferences, columns[own], values[own], age, scratch)


@njit(cache=True, nogil=True, inline="always")
def _add(sums: np.ndarray, row: Any, column: Any, change: float, age: float) -> None:
    sums[_TOTAL, row, column] += change
    sums[_LAG, row, column] += age * change


@njit(cache=True, nogil=True)
def _make_concave(
    preferences: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    age: float,
    scratch: np.ndarray,
) -> None:
    """Move S the least distance after which one node gains no more from a link than its last."""
    gains, means, sizes = scratch[0], scratch[1], scratch[2]
    length = 0.0
    for link in range(len(gains)):
        gains[link] = 0.0
    for p in range(len(columns)):
        length += values[p] * values[p]
        for link in range(len(gains)):
            gains[link] += values[p] * preferences[_TOTAL, columns[p], link]

    pools = 0  # Pool adjacent violators, to get the nearest sequence that never rises.
    for link in range(len(gains)):
        mean, size = gains[link], 1.0
        while pools and means[pools - 1] < mean:
            pools -= 1
            mean = (mean * size + means[pools] * sizes[pools]) / (size + sizes[pools])
            size += sizes[pools]
        means[pools], sizes[pools] = mean, size
        pools += 1
    link = 0
    for pool in range(pools):
        for _ in range(int(sizes[pool])):
            gains[link] = (means[pool] - gains[link]) / length
            link += 1

    for p in range(len(columns)):
        for link in range(len(gains)):
            _add(preferences, columns[p], link, gains[link] * values[p], age)
