"""Recovering a scramble with each solver, a frame at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spml_explore import metric
from spml_explore.examples import Scramble

STOCHASTIC_FRAMES = 120
ONLINE_MEMORY = 100
ONLINE_CHANGE_AT = 1_000
ONLINE_STEPS_A_FRAME = 10


@dataclass(frozen=True, eq=False)
class Frame:
    scramble: Scramble
    plain: Any  # the links that plain distance implies, compared with the true ones
    step: int  # the cut or step that gave this metric
    metric: np.ndarray
    embedding: np.ndarray
    learned: Any  # the same comparison under the metric
    history: tuple[tuple[int, int, int], ...]  # step, wrong links, and those of plain distance
    is_final: bool = False
    is_impossible: bool = False  # proved: no metric gets every link right

    def followed_by(
        self, step: int, matrix: np.ndarray, embedding: np.ndarray, learned: Any
    ) -> "Frame":
        history = (*self.history, (step, learned.n_wrong, self.plain.n_wrong))
        return replace(
            self, step=step, metric=matrix, embedding=embedding, learned=learned, history=history
        )


def first_frame(scramble: Scramble) -> Frame:
    """M = I. It needs no solver, so it is on screen while the solver loads."""
    plain = scramble.compare(scramble.features)
    identity = np.eye(scramble.features.shape[1])
    history = ((0, plain.n_wrong, plain.n_wrong),)
    return Frame(scramble, plain, 0, identity, scramble.features, plain, history)


def exact_frames(frame: Frame) -> Iterator[Frame]:
    scramble = frame.scramble
    solver = metric.ExactSPML(connectivity=scramble.rule)
    for step in solver.iter_fit(scramble.features, scramble.adjacency):
        if step.cut > 0:
            learned = scramble.compare_graph(step.implied)
            frame = frame.followed_by(step.cut, step.metric, step.embedding, learned)
            frame = replace(frame, is_impossible=step.status == "impossible")
            yield frame


def stochastic_frames(frame: Frame, seed: int) -> Iterator[Frame]:
    scramble = frame.scramble
    solver = metric.SPML(metric="full", random_state=seed)
    solver.partial_fit(scramble.features, scramble.adjacency, n_steps=0)
    # Most is learned early, so the frames start dense and thin out.
    for step in np.unique(np.geomspace(1, solver.planned_steps_, STOCHASTIC_FRAMES).round()):
        frame = _after_steps(frame, solver, int(step) - solver.n_steps_)
        yield frame


def online_frames(frame: Frame, seed: int) -> Iterator[Frame]:
    solver = metric.SPML(metric="full", memory=ONLINE_MEMORY, random_state=seed)
    for scramble in (frame.scramble, frame.scramble.remixed(random_state=seed + 1)):
        frame = replace(frame, scramble=scramble, plain=scramble.compare(scramble.features))
        for _ in range(ONLINE_CHANGE_AT // ONLINE_STEPS_A_FRAME):
            frame = _after_steps(frame, solver, ONLINE_STEPS_A_FRAME)
            yield frame


def _after_steps(frame: Frame, solver: Any, n_steps: int) -> Frame:
    scramble = frame.scramble
    solver.partial_fit(scramble.features, scramble.adjacency, n_steps=n_steps)
    embedding = solver.transform(scramble.features)
    matrix = solver.components_.T @ solver.components_
    return frame.followed_by(solver.n_steps_, matrix, embedding, scramble.compare(embedding))


def ending_on_best(first: Frame, frames: Iterator[Frame]) -> Iterator[Frame]:
    """The frames, and then the one with the fewest wrong links as the final answer."""
    best = last = first
    for last in frames:
        if last.scramble is not best.scramble or last.learned.n_wrong <= best.learned.n_wrong:
            best = last
        yield last
    yield replace(best, history=last.history, is_final=True, is_impossible=last.is_impossible)
