"""Settling what was left to "auto": the form of M, the scale, λ, c and the number of steps."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..data._errors import InputError
from ._descent import Plan
from ._triplets import TripletSampler, row_size
from ._units import Units, column_scales
from ._validation import FOLDS, make_folds, score_plans

_SAMPLE_TRIPLETS = 500

_FULL_FEATURES_LIMIT = 10_000
_MOST_FULL_FEATURES, _MOST_FULL_WORK = 2048, 30
_FEWEST_WORDS = 500
_DEFAULT_RANK = 16
FEWEST_ANCHORS = 30

# λ is 10^(−level/2) of its unit, and c is one of these multiples of its own.
_LEVELS = range(17)
_PRIORS = (0.0, 0.4, 1.0, 2.5, 6.0, 15.0)
_FIRST_LEVELS = (4, 6, 8, 10)
_DEFAULT_LEVEL, _DEFAULT_PRIOR = 7, 2
_CLIMBS = 4
_WORTH_A_MOVE = 2e-4

# Budgets, in triplets and in the units of Units.work.
_PILOT_TRIPLETS, _PILOT_WORK = 30_000, 40_000
_SHORTEST_PILOT = 2000
_FIT_TRIPLETS, _FIT_WORK = 600_000, 1_200_000


class Candidate(NamedTuple):
    units: Units
    level: float = _DEFAULT_LEVEL
    prior: int = _DEFAULT_PRIOR


@dataclass(frozen=True)
class Request:
    """The estimator's options, with the seed drawn."""

    metric: str
    rank: int | None
    alpha: Any
    prior: Any
    scale: Any
    n_steps: Any
    batch_size: int
    psd: bool
    average: bool
    memory: int | None
    n_jobs: int | None
    seed: int

    def plan(self, candidate: Candidate) -> Plan:
        units = candidate.units
        alpha = units.alpha * 10 ** (-candidate.level / 2) if self.alpha == "auto" else self.alpha
        prior = units.prior * _PRIORS[candidate.prior] if self.prior == "auto" else self.prior
        return Plan(
            form=units.form,
            scale=units.scale,
            spread=units.spread,
            alpha=float(alpha),
            prior=0.0 if units.form == "low_rank" else float(prior),
            rank=self.rank or min(_DEFAULT_RANK, len(units.scale)),
            batch_size=self.batch_size,
            psd=self.psd,
            average=self.average,
            memory=self.memory,
            seed=self.seed,
        )

    def work(self, units: Units) -> float:
        return units.work(self.rank or _DEFAULT_RANK)

    def steps(self, n_triplets: float) -> int:
        """The user's number of steps, or else enough for this many triplets."""
        if self.n_steps != "auto":
            return int(self.n_steps)
        return max(200, int(round(n_triplets / self.batch_size, -2)))


def settle(X: Any, sampler: TripletSampler, request: Request) -> tuple[Plan, int]:
    """The plan and its number of steps, chosen on held-out nodes if λ is "auto"."""
    ways = _ways_to_pose(X, sampler.draw(0, _SAMPLE_TRIPLETS), request)
    if request.alpha == "auto" and len(sampler.anchors) >= FEWEST_ANCHORS:
        search = _Search(X, sampler, request, ways)
        if search.folds:
            best, n_triplets = search.run()
            return request.plan(best), request.steps(n_triplets)
    n_triplets = _most_triplets(request.work(ways[0]), sampler.links.nnz)
    return request.plan(Candidate(ways[0])), request.steps(n_triplets)


def settle_without_graph(X: Any, triplets: np.ndarray, request: Request) -> tuple[Plan, int]:
    """The fixed defaults, in units taken from a sample of triplets."""
    return request.plan(Candidate(_ways_to_pose(X, triplets, request)[0])), request.steps(20_000)


def _most_triplets(work: float, n_arcs: int) -> float:
    return min(_FIT_TRIPLETS, max(20_000, _FIT_WORK / work), 50_000 + 100 * n_arcs)


def _ways_to_pose(X: Any, triplets: np.ndarray, request: Request) -> list[Units]:
    """The forms and scales worth trying, the safest first."""
    scales = _scales(X, request)
    forms = _forms(X, triplets, scales[0], request)
    if sparse.issparse(X) and row_size(X) < 0.1 * X.shape[1] and X.shape[1] > _FEWEST_WORDS:
        scales.reverse()  # In text the columns' sizes are deliberate weights.
    return [Units.of(X, triplets, form, scale) for scale in scales for form in forms]


def _forms(X: Any, triplets: np.ndarray, scale: np.ndarray, request: Request) -> list[str]:
    n_features = X.shape[1]
    if request.metric == "full" and n_features > _FULL_FEATURES_LIMIT:
        raise InputError(
            f"A full M takes at most {_FULL_FEATURES_LIMIT:,} features, but X has {n_features:,}. "
            'Use metric="diagonal" or "low_rank", or reduce the features first.'
        )
    if request.metric != "auto":
        return [request.metric]
    if request.rank is not None:
        return ["low_rank"]
    if n_features > _MOST_FULL_FEATURES:
        return ["diagonal"]
    work = request.work(Units.of(X, triplets, "full", scale))
    if work > _MOST_FULL_WORK:
        return ["diagonal"]
    return ["full"] if work < _MOST_FULL_WORK / 5 else ["full", "diagonal"]


def _scales(X: Any, request: Request) -> list[np.ndarray]:
    as_given = np.ones(X.shape[1])
    if isinstance(request.scale, str):
        # A λ or a c that the user gives is meant in the features' own units.
        if request.alpha != "auto" or request.prior not in ("auto", 0):
            return [as_given]
        own = column_scales(X, request.seed)
        return [own, as_given] if own.max() > 2 * own.min() else [as_given]
    if isinstance(request.scale, bool | np.bool_):
        return [column_scales(X, request.seed) if request.scale else as_given]
    scale = np.array(request.scale, dtype=np.float64)
    if scale.shape != as_given.shape or not (np.isfinite(scale) & (scale > 0)).all():
        raise InputError(f"scale must hold {len(as_given):,} positive numbers, one a feature.")
    return [scale]


class _Search:
    """A coarse sweep of λ, a climb in λ and c with short fits, and a play-off with longer ones."""

    def __init__(
        self, X: Any, sampler: TripletSampler, request: Request, ways: list[Units]
    ) -> None:
        self.X, self.request, self.ways, self.n_arcs = X, request, ways, sampler.links.nnz
        # A small graph needs all five folds to tell candidates apart; a large one needs one.
        affordable = _PILOT_WORK / max(request.work(units) for units in ways)
        wanted = min(2000 / len(sampler.anchors), affordable / _SHORTEST_PILOT)
        n_folds = int(np.clip(round(wanted), 1, FOLDS))
        per_fold = min(affordable / n_folds, _PILOT_TRIPLETS / n_folds**0.5, 4000 + 4 * self.n_arcs)
        self.pilot_steps = max(20, int(max(_SHORTEST_PILOT, per_fold) / request.batch_size))
        self.pilot_triplets = self.pilot_steps * request.batch_size
        self.folds = make_folds(sampler, n_folds, 4 * self.pilot_triplets, self.pilot_triplets // 2)

    def run(self) -> tuple[Candidate, float]:
        """The best candidate, and how many triplets its fit should see."""
        first = [Candidate(units, level) for units in self.ways for level in _FIRST_LEVELS]
        scores = self._score(first, self.pilot_steps)
        best = _best(scores)
        for _ in range(_CLIMBS):
            untried = [near for near in self._neighbours(best) if near not in scores]
            if not untried:
                break
            scores |= self._score(untried, self.pilot_steps)
            best = _best(scores)
        # Short fits favour a large λ, whose steps are small, so let smaller ones catch up.
        finalists = [best._replace(level=best.level + extra) for extra in range(3)]
        finals = self._score(finalists, 4 * self.pilot_steps)
        winner = _best(finals)
        most = _most_triplets(self.request.work(winner.units), self.n_arcs)
        if finals[winner] <= scores[best] + _WORTH_A_MOVE:
            return winner, min(most, 10 * self.pilot_triplets)
        # It was still learning, and the fit is longer again and has more nodes.
        return winner._replace(level=winner.level + 0.5), most

    def _score(self, candidates: list[Candidate], n_steps: int) -> dict[Candidate, float]:
        plans = [self.request.plan(candidate) for candidate in candidates]
        scores = score_plans(self.X, self.folds, plans, n_steps, self.request.n_jobs)
        return dict(zip(candidates, scores, strict=True))

    def _neighbours(self, centre: Candidate) -> list[Candidate]:
        moves = [(-1, 0), (1, 0)]
        if self.request.prior == "auto" and centre.units.form != "low_rank":
            # M is cI plus a sum over λ, so good values lie on a ridge where λc is constant.
            moves += [(0, -1), (0, 1), (-1, -1), (1, 1), (0, -centre.prior)]
        around = [Candidate(centre.units, centre.level + a, centre.prior + c) for a, c in moves]
        return [
            near
            for near in dict.fromkeys(around)
            if near.level in _LEVELS and near.prior in range(len(_PRIORS))
        ]


def _best(scores: dict[Candidate, float]) -> Candidate:
    """The earliest candidate that is as good as any."""
    top = max(scores.values())
    return next(candidate for candidate, score in scores.items() if score >= top - _WORTH_A_MOVE)
