"""The run that the tab shows: one split learned step by step, then tested on the others."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from spml_explore import metric
from spml_explore.data import InputError

from ._recipe import Recipe

Progress = Callable[[str, float | None], None]

_MOST_FRAMES = 24
_FRAMES_WHEN_DEAR = 8
_MOST_CHEAP_NODES = 5_000
# Copies of a solver whose full M is wider than this would take more than about 150 MB in all.
_MOST_FEATURES_TO_COPY = 400
_RIVAL_NAMES = {"trees": "boosted trees", "ddml": "DDML", "rtm": "the topic model"}


class Point(NamedTuple):
    step: int
    training_auc: float
    held_out_auc: float


@dataclass(frozen=True)
class Frame:
    recipe: Recipe
    split: int  # the one that is watched
    trials: tuple["metric.LinkTrial", ...]  # the watched one as it stood, then the others
    result: "metric.LinkEvaluation"
    history: tuple[Point, ...]
    last_step: int
    splits_done: int = 0  # 0 while the watched split is still learning
    rivals: tuple[str, ...] = ()

    @property
    def solver(self) -> Any:
        """The watched SPML. One too large to copy may have gone on past this frame's step."""
        return _final_step(self.trials[0].estimator)


@dataclass(frozen=True)
class Comparison:
    recipes: dict[str, Recipe]  # by the network's value in the picker
    results: dict[str, "metric.LinkEvaluation"]


def learn(recipe: Recipe, progress: Progress) -> Iterator[Frame]:
    progress("Encoding the attributes", None)
    trials = _usable_trials(recipe)
    split, trial = next(trials)
    progress("Choosing λ on training nodes (the first run compiles the solver)", None)
    solver = _final_step(trial.partial_fit(0).estimator)
    frame, history = None, list[Point]()
    is_copied = solver.metric_ != "full" or solver.n_features_in_ <= _MOST_FEATURES_TO_COPY
    is_cheap = is_copied and len(recipe.net) <= _MOST_CHEAP_NODES
    count = _MOST_FRAMES if is_cheap else _FRAMES_WHEN_DEAR
    for step in _steps_to_show(solver.planned_steps_, count):
        if frame is None:
            progress("Computing the baselines", None)
        trial.partial_fit(step - solver.n_steps_)
        is_learned = step == solver.planned_steps_
        if is_learned:
            progress("Shuffling each field", None)
        result = trial.evaluate(n_shuffles="auto" if is_learned else 1)
        history.append(Point(step, trial.training_auc(), result.auc))
        frame = Frame(
            recipe,
            split,
            (trial.snapshot() if is_copied and not is_learned else trial,),
            result,
            tuple(history),
            solver.planned_steps_,
            splits_done=(split + 1) * is_learned,
        )
        yield frame

    assert frame is not None
    for split, trial in trials:
        progress(f"Testing on split {split + 1} of {recipe.n_splits}", split / recipe.n_splits)
        result = metric.LinkEvaluation.combine([frame.result, trial.fit().evaluate()])
        frame = replace(frame, trials=(*frame.trials, trial), result=result, splits_done=split + 1)
        yield frame


def add_rivals(frame: Frame, rivals: Iterable[str], progress: Progress) -> Iterator[Frame]:
    """The finished frame with one slow baseline more each time, on the very same splits."""
    for rival in rivals:
        results = [frame.result]
        for done, trial in enumerate(frame.trials):
            progress(f"Fitting {_RIVAL_NAMES[rival]}", done / len(frame.trials) or None)
            results.append(trial.evaluate(baselines=[rival], n_shuffles=0))
        result = metric.LinkEvaluation.combine(results)
        frame = replace(frame, result=result, rivals=(*frame.rivals, rival))
        yield frame


def _usable_trials(recipe: Recipe) -> Iterator[tuple[int, "metric.LinkTrial"]]:
    """As ``evaluate_links`` does, pass over a split that has no link to learn from or to test."""
    refusals = []
    for split in range(recipe.n_splits):
        try:
            trial = metric.LinkTrial(recipe.build(), recipe.net, split=recipe.seed + split)
        except InputError as refusal:
            refusals.append(refusal)
        else:
            yield split, trial
    if len(refusals) == recipe.n_splits:
        raise refusals[0]


def _final_step(estimator: Any) -> Any:
    return estimator[-1] if hasattr(estimator, "steps") else estimator


def _steps_to_show(last_step: int, count: int) -> list[int]:
    """Evenly spaced on a log scale, since most is learned early."""
    return np.unique(np.geomspace(1, last_step, count).round().astype(int)).tolist()
