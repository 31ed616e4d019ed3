"""Adsorption's three views: a linear system, repeated averaging and a random walk."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ._fixed_point import FixedPoint, Solution, reciprocal, scaled

_WALKERS_AT_ONCE = 1_000_000


class Walk(NamedTuple):
    """At a node, the walk stops, goes on or, with the remaining probability, gives up."""

    sources: sparse.csr_array  # a row holds the weights of the arcs into that node
    seeds: sparse.csr_array  # a row holds the weights of that node's own labels
    stop: np.ndarray
    go_on: np.ndarray

    @property
    def step_scale(self) -> np.ndarray:
        return np.asarray(self.go_on * reciprocal(self.sources.sum(axis=1)))

    @property
    def steps(self) -> sparse.csr_array:
        return scaled(self.sources, self.step_scale)

    @property
    def injected(self) -> sparse.csr_array:
        return scaled(self.seeds, self.stop * reciprocal(self.seeds.sum(axis=1)))


def stopping_rule(
    degrees: np.ndarray, labelled: np.ndarray, injection: float, hub_damping: float, dummy: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's probabilities of stopping with its own label and of going on."""
    share = labelled * injection / (injection + (1 - injection) * degrees**hub_damping)
    return (1 - dummy) * share, (1 - dummy) * (1 - share)


def solve(walk: Walk, tol: float, max_iter: int) -> Solution:
    labels = walk.injected.toarray()
    # Leaving out the nodes where every walk ends keeps an undirected graph's system symmetric.
    passing = walk.step_scale > 0
    if not passing.any():
        return Solution(labels, 0, 0.0, True)
    known = labels + walk.steps @ (labels * ~passing[:, None])
    system = FixedPoint(walk.sources[passing][:, passing], rows=walk.step_scale[passing])
    solution = system.solve(known[passing], tol=tol, max_iter=max_iter)
    labels[passing] = solution.x
    return solution._replace(x=labels)


def average(walk: Walk, tol: float, max_iter: int) -> Solution:
    return repeat(walk.steps.dot, walk.injected.toarray(), tol, max_iter)


def repeat(
    step: Callable[[np.ndarray], np.ndarray], start: np.ndarray, tol: float, max_iter: int
) -> Solution:
    """Solve x = start + step(x), for each column, by adding one more step of the walk at a time."""
    total, moving, n_iter, residual = start.copy(), start, 0, np.inf
    scale = reciprocal(start.sum(axis=0))
    while n_iter < max_iter and residual > tol:
        moving = step(moving)
        total += moving
        n_iter, residual = n_iter + 1, float(np.max(moving.sum(axis=0) * scale))
    return Solution(total, n_iter, residual, residual <= tol)


def sample(walk: Walk, n_walks: int, max_iter: int, rng: np.random.Generator) -> Solution:
    """The outcomes of walks from every node. The residual is the share that never ended."""
    n, n_labels = walk.seeds.shape
    moves = sparse.hstack([walk.steps, walk.injected], format="csr")
    give_up = sparse.csr_array(np.maximum(1 - moves.sum(axis=1), 0)[:, None])
    moves = sparse.hstack([moves, give_up], format="csr")
    # Each row sums to 1, so a node's moves lie between its number and the next in the running sum.
    ends, first, last = moves.data.cumsum(), moves.indptr[:-1], moves.indptr[1:] - 1
    outcomes = np.zeros((n, n_labels + 1))
    longest = 0
    for done in range(0, n * n_walks, _WALKERS_AT_ONCE):
        origins = places = np.arange(done, min(done + _WALKERS_AT_ONCE, n * n_walks)) // n_walks
        for length in range(1, max_iter + 1):
            drawn = np.searchsorted(ends, places + rng.random(len(places)), side="right")
            places = moves.indices[np.clip(drawn, first[places], last[places])]
            ended = places >= n
            np.add.at(outcomes, (origins[ended], places[ended] - n), 1)
            origins, places, longest = origins[~ended], places[~ended], max(longest, length)
            if not len(places):
                break
    unfinished = float(1 - outcomes.sum() / (n * n_walks))
    return Solution(outcomes[:, :-1] / n_walks, longest, unfinished, unfinished == 0)
