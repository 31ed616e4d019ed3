"""Stochastic subgradient descent on triplets: Algorithm 3 of Shaw, Huang and Jebara."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _kernels
from ._forms import DiagonalMetric, FullMetric, LowRankMetric, Metric, factor
from ._kernels import FADE, SHARE, SHRINK, STEP
from ._triplets import Differences, Terms, differences, suits_terms, terms

_CODES = {"full": _kernels.FULL, "diagonal": _kernels.DIAGONAL, "low_rank": _kernels.LOW_RANK}


def _symmetric(upper: np.ndarray) -> np.ndarray:
    return np.where(np.tri(len(upper), dtype=bool), upper.T, upper)


def _times(whitener: np.ndarray | None, matrix: np.ndarray) -> np.ndarray:
    return matrix if whitener is None else whitener @ matrix


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a descent needs, with nothing left to choose. It learns on X / scale @ whitener."""

    form: str
    scale: np.ndarray
    spread: float  # The mean squared distance between two nodes.
    alpha: float
    prior: float
    rank: int
    batch_size: int
    psd: bool
    average: bool
    memory: int | None
    seed: int
    whitener: np.ndarray | None = None  # Symmetric, and never with a diagonal M.

    def differences(self, X: Any, triplets: np.ndarray) -> Differences:
        if self.form == "diagonal" and suits_terms(X):
            return terms(X, triplets, self.scale)
        return differences(X, triplets, self.scale, self.whitener)

    @property
    def shape(self) -> tuple[int, int]:
        """Of the array that the kernels learn."""
        n_features = len(self.scale)
        return n_features, {"full": n_features, "diagonal": 1, "low_rank": self.rank}[self.form]


class Descent:
    """The state of the solver. Feeding it triplets in pieces or at once comes to the same."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        if plan.form == "low_rank":
            # L = 0 is a saddle, so start from a random L under which D is about the margin.
            noise = np.random.default_rng([plan.seed, 1]).standard_normal(plan.shape)
            self._total = noise / np.sqrt(plan.rank * plan.spread)
        else:
            self._total = np.zeros(plan.shape)
        self._lag = np.zeros(self._total.shape if plan.average else (0, 0))
        self._clock = np.array([0.0, 1.0, 1.0, 1.0])

    @classmethod
    def resume(cls, plan: Plan, metric: Metric, n_steps: int) -> "Descent":
        """A descent that stands at this metric after this many steps."""
        descent = cls(plan)
        undo = None if plan.whitener is None else np.linalg.inv(plan.whitener)
        if plan.form == "diagonal":
            descent._total[:, 0] = metric.values * plan.scale**2 - plan.prior
        elif plan.form == "low_rank":
            descent._total[:] = _times(undo, (metric.values * plan.scale).T)
        else:
            matrix = metric.values * np.outer(plan.scale, plan.scale)
            descent._total[:] = _times(undo, _times(undo, matrix).T)
            descent._total[np.diag_indices_from(matrix)] -= plan.prior
        descent._clock[STEP] = n_steps
        return descent

    @property
    def n_steps(self) -> int:
        return int(self._clock[STEP])

    def advance(self, triplets: Differences) -> None:
        """Take a step for each whole batch of these triplets."""
        plan, batch = self.plan, self.plan.batch_size
        # Steps of 1/(λt) would wipe out a low-rank start, so those begin as if t were large.
        offset = 1 + plan.spread / plan.alpha if plan.form == "low_rank" else 0.0
        period = self._projection_period()
        distances, images = self._scratch(2 * batch)
        done, n_steps = 0, triplets.n_triplets // batch
        while done < n_steps:
            stop = min(n_steps, done + period - self.n_steps % period) if period else n_steps
            done += _kernels.descend(
                self._code(triplets),
                self._total,
                self._lag,
                self._clock,
                plan.alpha,
                plan.prior,
                offset,
                float(plan.memory or np.inf),
                *triplets.part(done * batch, stop * batch),
                distances,
                images,
            )
            if done < stop:
                self._fold_scalars()
            elif period and self.n_steps % period == 0:
                self._fold_scalars()
                self._total = self._project(self._total)

    def ruler(self) -> Callable[[Differences], np.ndarray]:
        """A function that gives D(i,j) and D(i,k), a row a triplet, under the present metric.

        From ``Terms`` both fall short by an amount that depends on i alone.
        """
        learned, prior = self._learned(), self.plan.prior

        def measure(triplets: Differences) -> np.ndarray:
            distances, images = self._scratch(2 * triplets.n_triplets)
            code = self._code(triplets)
            _kernels.measure(code, learned, 1.0, prior, *triplets, 0, distances, images)
            return distances.reshape(-1, 2)

        return measure

    def metric(self) -> Metric:
        """The metric so far, in the features' own units."""
        plan, learned = self.plan, self._learned()
        if plan.form == "low_rank":
            components = _times(plan.whitener, learned).T / plan.scale
            return LowRankMetric(np.ascontiguousarray(components), plan.scale)
        if plan.form == "diagonal":
            return DiagonalMetric((learned[:, 0] + plan.prior) / plan.scale**2, plan.scale)
        matrix = _symmetric(learned)
        matrix[np.diag_indices_from(matrix)] += plan.prior
        if plan.whitener is not None:
            matrix = _symmetric(plan.whitener @ matrix @ plan.whitener)
        matrix /= np.outer(plan.scale, plan.scale)
        return FullMetric(matrix, plan.scale)

    def _code(self, triplets: Differences) -> int:
        return _kernels.TERMS if isinstance(triplets, Terms) else _CODES[self.plan.form]

    def _scratch(self, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        rank = self.plan.rank if self.plan.form == "low_rank" else 0
        return np.empty(n_rows), np.empty((n_rows, rank))

    def _learned(self) -> np.ndarray:
        """M − cI, or Lᵀ."""
        if self.plan.average:
            learned = self._clock[FADE] * self._lag
            learned += self._clock[SHARE] * self._total
        else:
            learned = self._clock[SHRINK] * self._total
        return self._project(learned) if self._projection_period() else learned

    def _fold_scalars(self) -> None:
        """Multiply the scalars into the arrays, leaving the iterate and the average as they are."""
        if self.plan.average:
            self._lag *= self._clock[FADE]
            self._lag += self._clock[SHARE] * self._total
        self._total *= self._clock[SHRINK]
        self._clock[[SHRINK, FADE, SHARE]] = 1.0, 1.0, 0.0

    def _projection_period(self) -> int:
        """Steps between PSD projections, so that they cost about as much as the steps; or 0."""
        if not self.plan.psd or self.plan.form == "low_rank":
            return 0
        n_features = len(self.plan.scale)
        return 25 + (n_features**3 // 4000 if self.plan.form == "full" else n_features // 1000)

    def _project(self, learned: np.ndarray) -> np.ndarray:
        if self.plan.form == "diagonal":
            return np.maximum(learned, -self.plan.prior)
        centre = self.plan.prior * np.eye(len(learned))
        root = factor(_symmetric(learned) + centre)
        return root.T @ root - centre
