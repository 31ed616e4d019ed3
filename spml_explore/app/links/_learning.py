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
# Every frame keeps its own copy of the solver, and ranks all nodes for each of its queries.
_BYTES_FOR_FRAMES = 120e6
_BYTES_AN_ENTRY_OF_M = 32
_NODES_FOR_ALL_FRAMES = 5_000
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
    for step in _steps_to_show(solver, len(recipe.net)):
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
            (trial if is_learned else trial.snapshot(),),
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
            trial = metric.LinkTrial(recipe.build(), recipe.net, split=split)
        except InputError as refusal:
            refusals.append(refusal)
        else:
            yield split, trial
    if len(refusals) == recipe.n_splits:
        raise refusals[0]


def _final_step(estimator: Any) -> Any:
    return estimator[-1] if hasattr(estimator, "steps") else estimator


def _steps_to_show(solver: Any, n_nodes: int) -> list[int]:
    """Evenly spaced on a log scale, since most is learned early. Fewer when frames are dear."""
    count = _MOST_FRAMES if n_nodes <= _NODES_FOR_ALL_FRAMES else _MOST_FRAMES // 3
    if solver.metric_ == "full":
        count = min(count, _BYTES_FOR_FRAMES // (_BYTES_AN_ENTRY_OF_M * solver.n_features_in_**2))
    steps = np.geomspace(solver.planned_steps_, 1, max(int(count), 1))
    return np.unique(steps.round().astype(int)).tolist()
