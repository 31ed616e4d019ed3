"""Settling what was left to "auto": how to pose the problem, λ, c and the number of steps."""

from typing import Any, NamedTuple

import numpy as np

from ._descent import Plan
from ._posing import DEFAULT_RANK, Request, ways_to_pose
from ._triplets import TripletSampler
from ._units import Units
from ._validation import FOLDS, make_folds, score_plans

_SAMPLE_TRIPLETS = 500

FEWEST_ANCHORS = 30

# λ is 10^(−level/2) of its unit, and c is one of these multiples of its own.
_LEVELS = range(17)
_PRIORS = (0.0, 0.4, 1.0, 2.5, 6.0, 15.0)
_FIRST_LEVELS = (4, 6, 8, 10)
_DEFAULT_LEVEL, _DEFAULT_PRIOR = 7, 2
_CLIMBS = 4
_WORTH_A_MOVE = 2e-4
# Short fits flatter a diagonal M beside a full one, which has more to learn.
_DIAGONAL_HANDICAP = 0.01

# Budgets, in triplets and in the units of Units.work.
_PILOT_TRIPLETS, _PILOT_WORK = 30_000, 40_000
_SHORTEST_PILOT = 2000
_FIT_TRIPLETS, _FIT_WORK = 600_000, 1_200_000


class Candidate(NamedTuple):
    units: Units
    level: float = _DEFAULT_LEVEL
    prior: int = _DEFAULT_PRIOR


def _plan(request: Request, candidate: Candidate) -> Plan:
    units, alpha, prior = candidate.units, request.alpha, request.prior
    if alpha == "auto":
        alpha = units.alpha * 10 ** (-candidate.level / 2)
    if prior == "auto":
        prior = units.prior * _PRIORS[candidate.prior]
    return Plan(
        form=units.form,
        scale=units.scale,
        whitener=units.whitener,
        spread=units.spread,
        alpha=float(alpha),
        prior=0.0 if units.form == "low_rank" else float(prior),
        rank=request.rank or min(DEFAULT_RANK, len(units.scale)),
        batch_size=request.batch_size,
        psd=request.psd,
        average=request.average,
        memory=request.memory,
        seed=request.seed,
    )


def _steps(request: Request, n_triplets: float) -> int:
    """The user's number of steps, or else enough for this many triplets."""
    if request.n_steps != "auto":
        return int(request.n_steps)
    return max(200, int(round(n_triplets / request.batch_size, -2)))


def settle(X: Any, sampler: TripletSampler, request: Request) -> tuple[Plan, int]:
    """The plan and its number of steps, chosen on held-out nodes if λ is "auto"."""
    ways = ways_to_pose(X, sampler.draw(0, _SAMPLE_TRIPLETS), request)
    if request.alpha == "auto" and len(sampler.anchors) >= FEWEST_ANCHORS:
        search = _Search(X, sampler, request, ways)
        if search.folds:
            best, n_triplets = search.run()
            return _plan(request, best), _steps(request, n_triplets)
    n_triplets = _most_triplets(request.work(ways[0]), sampler.links.nnz)
    return _plan(request, Candidate(ways[0])), _steps(request, n_triplets)


def settle_without_graph(X: Any, triplets: np.ndarray, request: Request) -> tuple[Plan, int]:
    """The fixed defaults, in units taken from a sample of triplets."""
    return _plan(request, Candidate(ways_to_pose(X, triplets, request)[0])), _steps(request, 20_000)


def _most_triplets(work: float, n_arcs: int) -> float:
    return min(_FIT_TRIPLETS, max(20_000, _FIT_WORK / work), 50_000 + 100 * n_arcs)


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
        if best.units.form != self.ways[0].form:
            full = {near: scores[near] for near in scores if near.units.form == self.ways[0].form}
            finalists.append(_best(full))
        finals = self._score(finalists, 4 * self.pilot_steps)
        winner = _best(finals)
        most = _most_triplets(self.request.work(winner.units), self.n_arcs)
        if finals[winner] <= scores[best] + _WORTH_A_MOVE:
            return winner, min(most, 10 * self.pilot_triplets)
        # It was still learning, and the fit is longer again and has more nodes.
        return winner._replace(level=winner.level + 0.5), most

    def _score(self, candidates: list[Candidate], n_steps: int) -> dict[Candidate, float]:
        plans = [_plan(self.request, candidate) for candidate in candidates]
        scores = score_plans(self.X, self.folds, plans, n_steps, self.request.n_jobs)
        scores -= [_DIAGONAL_HANDICAP * (plan.form == "diagonal") for plan in plans]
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
