"""The Walk view: one walk, spreading a step at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csgraph

from spml_explore.data import Network
from spml_explore.plots import walks as plots

from .._content import Sentence, Table
from .._files import under_report
from .._layout import Card, View
from .._sources import YOUR_FILE
from . import _digits
from ._settings import WalkSettings

VIEW = View(
    "walk",
    "Walk",
    ("graph ranking", "graph reach"),
    (
        Card("graph", "Where the walker spends its time", picks="node"),
        Card("ranking", "Closest nodes", picks="node"),
        Card("reach", "How far it goes", picks="node"),
    ),
    columns=(1.55, 1),
    rows=(1.2, 1),
    transport="replay",
    job="walk",
)
_MOST_STEPS = 25
_SETTLED = 0.005  # the L1 distance from the limit at which further steps show nothing


def usual_seed(net: Network, name: str) -> int:
    """The node of that name or, if there is none, the one with the most links."""
    if name in net.names or name in net.ids:
        return net.index_of(name)
    return int(np.diff(net.adjacency.indptr).argmax())


def graph_note(net: Network, layout: pd.DataFrame) -> str:
    part = f"The {len(layout)} best of {len(net):,} nodes. " * (len(layout) < len(net))
    return f"{part}Area shows the score. Click a node to start there." + (
        " Directions are not drawn." * net.directed
    )


def ranking_of(net: Network, scores: np.ndarray, left_out: Any) -> pd.DataFrame:
    """The nodes with a score, best first, indexed by position."""
    others = pd.Series(scores).drop(left_out)
    others = others[others > 0]
    # In single precision, scores that differ only by rounding tie.
    ranks = others.astype(np.float32).rank(method="min", ascending=False).astype(int)
    table = pd.DataFrame(
        {"rank": ranks, "node": pd.Index(net.names)[others.index], "score": others}
    )
    return table.sort_values("rank", kind="stable")


@dataclass(frozen=True, eq=False)
class Spread:
    net: Network
    seed: int
    limit: np.ndarray
    hops: np.ndarray
    layout: pd.DataFrame
    scores: np.ndarray
    step: int | None = None  # None is the limit

    def frames(self, steps: Iterator[np.ndarray]) -> Iterator["Spread"]:
        for step, scores in enumerate(islice(steps, _MOST_STEPS + 1)):
            yield replace(self, scores=scores, step=step)
            if np.abs(scores - self.limit).sum() < _SETTLED:
                break
        yield self

    @property
    def ranking(self) -> pd.DataFrame:
        return _ranking_with_hops(self)

    def draw(self, settings: WalkSettings) -> dict[str, Any]:
        best = self.ranking.head(settings.top)
        table = Table(best, formats={"score": ".2%"}, picks=best["node"], bars="score")
        contents = {
            "sentence": self._sentence(),
            "step": "The limit" if self.step is None else f"Step {self.step}",
            "graph": lambda: plots.plot_walk(
                self.net,
                self.scores,
                seeds=[self.seed],
                layout=self.layout,
                full_score=np.delete(self.limit, self.seed).max(initial=0),
            ),
            "graph.note": graph_note(self.net, self.layout),
            "ranking": under_report(
                table, self.net.report if settings.network == YOUR_FILE else None
            ),
            "ranking.note": "Beside the plain count of hops from the seed.",
            "reach": lambda: plots.plot_reach(self.scores, self.hops),
        }
        return (
            contents | self._images(best.index, settings.top)
            if settings.network == "digits"
            else contents
        )

    def code(self, settings: WalkSettings) -> str:
        name = self.net.names[self.seed]
        fit = f"walk = RandomWalk(damping={settings.damping}).fit(net)"
        if self.step is not None:
            return (
                f"from itertools import islice\n\nfrom spml_explore.walks import RandomWalk\n\n"
                f"{fit}\nscores = next(islice(walk.spread({name!r}), {self.step}, None))\n"
                f'print(f"{{scores[net.index_of({name!r})]:.1%}} at the seed")'
            )
        return (
            f"from spml_explore.walks import RandomWalk\n\n{fit}\n"
            f"closest = walk.closest({name!r}, k={settings.top})\n"
            'for node, score in closest[["node", "score"]].head(1).to_numpy():\n'
            '    print(f"{node} is closest: {score:.2%}")'
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"proximity.csv": self.ranking.rename_axis(None)}

    def _sentence(self) -> Sentence:
        name, home = self.net.names[self.seed], self.scores[self.seed]
        if self.step is not None:
            others = "node" if len(self.ranking) == 1 else "nodes"
            return Sentence(
                f"After {self.step} step{'s' * (self.step != 1)} the walker is at {{}} with "
                f"probability {{:.1%}}, and could be at {{:,}} other {others}.",
                name,
                home,
                len(self.ranking),
            )
        if self.ranking.empty:
            return Sentence("No link leads away from {}, so the walker never leaves it.", name)
        first = self.ranking.iloc[0]
        ties = (self.ranking["rank"] == 1).sum() - 1
        return Sentence(
            "Closest to {} is {}"
            + f" (tied with {ties:,} more)" * bool(ties)
            + ": the walker spends {:.2%} of its time there, and {:.1%} at the seed itself.",
            name,
            first["node"],
            first["score"],
            home,
        )

    def _images(self, found: pd.Index, top: int) -> dict[str, Any]:
        by_pixels = _digits.nearest_by_pixels(self.net, self.seed, top)
        contents: dict[str, Any] = {}
        for card, way, images in (("ranking", "the walk", found), ("reach", "pixels", by_pixels)):
            alike = _digits.n_alike(self.net, self.seed, images)
            contents[card] = _digits.tiles(self.net, self.seed, images)
            contents[f"{card}.title"] = f"Closest by {way}"
            contents[f"{card}.note"] = f"{alike} of {len(images)} show the same digit."
        return contents


@lru_cache(maxsize=1)  # a table for every frame of a large network would add up
def _ranking_with_hops(spread: Spread) -> pd.DataFrame:
    table = ranking_of(spread.net, spread.scores, spread.seed)
    table.insert(2, "hops", spread.hops[table.index].astype(int))
    return table


def hops_from(net: Network, seed: int) -> np.ndarray:
    return csgraph.dijkstra(net.adjacency, indices=seed, unweighted=True)
