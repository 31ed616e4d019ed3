"""The Unscramble tab: scramble a network's features, and watch SPML recover them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from spml_explore.data import InputError
from spml_explore.examples import Scramble, make_scramble
from spml_explore.plots.unscramble import plot_metric, plot_points, plot_wrong_links

from .._content import Options
from .._layout import Card, View
from .._panel import Panel
from . import _recovery, _wording
from ._recovery import Frame
from ._settings import PRESETS, UnscrambleSettings

RECOVERY = View(
    "recovery",
    "Recovery",
    ("true scrambled implied", "recovered matrix history"),
    (
        Card("true", "1. True points", picks="node", lags=True),
        Card("scrambled", "2. Scrambled", picks="node", lags=True),
        Card("implied", "3. What plain distance links", picks="node", lags=True),
        Card("recovered", "4. Recovered", picks="node"),
        Card("matrix", "The metric M", "Scaled so that its largest entry is 1.", lags=True),
        Card("history", "Wrong links", lags=True),
    ),
    rows=(1, 1.1),
    transport="live",
)


class UnscramblePanel(Panel[UnscrambleSettings, Frame]):
    """The scramble experiment. ``data`` is a ``Scramble`` to use in place of a generated one."""

    name = "unscramble"
    question = "Can the links alone undo a scramble?"
    how_it_works = _wording.HOW_IT_WORKS
    settings_type = UnscrambleSettings
    views = (RECOVERY,)
    presets = PRESETS

    def compute(self, settings: UnscrambleSettings) -> Iterator[Frame]:
        scramble = self.data or make_scramble(**settings.scramble_arguments())
        if not isinstance(scramble, Scramble) or scramble.points.shape[1] < 2:
            raise InputError(
                "This panel takes what make_scramble returns, in 2 dimensions or more."
            )
        first = _recovery.first_frame(scramble)
        yield first
        if settings.solver == "exact":
            self.progress("Loading the solver")
            frames = _recovery.exact_frames(first)
        else:
            self.progress("Compiling the solver (slow only the first time)")
            learn = (
                _recovery.online_frames
                if settings.solver == "online"
                else _recovery.stochastic_frames
            )
            frames = learn(first, settings.seed)
        yield from _recovery.ending_on_best(first, frames)

    def pace(self, settings: UnscrambleSettings) -> float:
        return 0.5 if settings.solver == "exact" else 0.05

    def python(self, settings: UnscrambleSettings, result: Frame) -> str:
        return _wording.script(settings, result, is_passed_in=self.data is not None)

    def draw(self, settings: UnscrambleSettings, result: Frame) -> dict[str, Any]:
        scramble, plain, learned = result.scramble, result.plain, result.learned
        names = [f"Point {node}" for node in range(len(scramble.points))]
        node = names.index(settings.node) if settings.node in names else None
        neighbours = [] if node is None else scramble.adjacency[[node]].indices

        def impostors(space: np.ndarray) -> Any:
            return [] if node is None else scramble.impostors(space, node)

        points = partial(
            plot_points,
            names=names,
            colours=scramble.points[:, 0],
            selected=node,
            neighbours=neighbours,
        )
        in_true_frame = partial(points, reach=1.12 * np.abs(scramble.points).max())
        legend = f"{learned.n_wrong} wrong (red), as many missing (dotted)."
        step_name = _wording.step_name(settings)
        return {
            "sentence": _wording.sentence(settings, result),
            "step": "Best metric" if result.is_final else f"{step_name.title()} {result.step:,}",
            "node": Options(names),
            "true": lambda: in_true_frame(
                scramble.points,
                scramble.links,
                impostors=impostors(scramble.points),
                axis_titles=("true x", "true y"),
            ),
            "true.note": f"Generated, with their {scramble.n_links} links.{_cut(scramble.points)}",
            "scrambled": lambda: points(
                scramble.features,
                scramble.links,
                metric=result.metric,
                impostors=impostors(scramble.features),
            ),
            "scrambled.note": f"The ellipse is a circle under M.{_cut(scramble.features)}",
            "implied": lambda: points(
                scramble.features,
                plain.right,
                wrong=plain.wrong,
                impostors=impostors(scramble.features),
            ),
            "implied.note": f"{plain.n_wrong} wrong links, in red.{_cut(scramble.features)}",
            "recovered": lambda: in_true_frame(
                scramble.align(result.embedding),
                learned.right,
                wrong=learned.wrong,
                missing=learned.missing,
                impostors=impostors(result.embedding),
                axis_titles=("LRX, turned to match x", "turned to match y"),
            ),
            "recovered.note": (
                (legend if learned.n_wrong else "Every link is right.") + _cut(scramble.points)
                if node is None
                else f"{names[node]}: neighbours ○ {_listed(neighbours)}; "
                f"impostors □ {_listed(impostors(result.embedding))}."
            ),
            "matrix": lambda: plot_metric(result.metric),
            "history": lambda: plot_wrong_links(
                *zip(*result.history, strict=True), step_title=step_name
            ),
        }


def _cut(space: np.ndarray) -> str:
    return f" 2 of {space.shape[1]} dimensions." if space.shape[1] > 2 else ""


def _listed(nodes: Any, limit: int = 8) -> str:
    return (", ".join(map(str, nodes[:limit])) or "none") + ", …" * (len(nodes) > limit)
