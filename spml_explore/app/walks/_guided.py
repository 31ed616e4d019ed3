"""The Guided view: a walk steered by the learned metric, and whether that helps."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spml_explore.data import InputError, Network
from spml_explore.plots import walks as plots

from .._content import Form, Sentence, Table
from .._layout import Card, View
from .._newcomer import NewcomerForm
from .._scripts import call
from ._settings import WalkSettings
from ._spreading import graph_note, ranking_of, usual_seed

if TYPE_CHECKING:
    from spml_explore.walks import GuidedWalk, RandomWalk

VIEW = View(
    "guided",
    "Guided",
    ("map matches profile", "map test test"),
    (
        Card("map", "The guided walk", picks="node"),
        Card("matches", "Closest nodes", picks="node"),
        Card("profile", "A newcomer", "Change a value to start from it."),
        Card("test", "Does guiding help?"),
    ),
    columns=(1.25, 1.1, 0.85),
    rows=(1.1, 1),
    job="guided",
)
TEST_OPTIONS = {"n_splits": 1, "max_queries": 200}
_ROWS = 20
_MOST_NODES_DRAWN = 50


@dataclass(frozen=True, eq=False)
class Guided:
    net: Network
    guided: "GuidedWalk"
    plain: "RandomWalk"
    roles: dict[str, str]
    test: pd.DataFrame | None = None
    why_untested: str = ""

    def draw(self, settings: WalkSettings) -> dict[str, Any]:
        contents = {
            "newcomer": Form(self._newcomer(settings).questions),
            **self._draw_test(settings),
        }
        start = self._start(settings)
        try:
            scores, seeds = self.guided.proximity(start), self.guided.seeds(start)
        except InputError as error:
            return contents | {"sentence": str(error), "matches": "Correct the form to see them."}
        if settings.is_newcomer:
            name, best = "the newcomer", ranking_of(self.net, scores, []).head(_ROWS)
            note = f"It starts from the {len(seeds)} nearest under the metric."
        else:
            seed = self.net.index_of(start)
            name, best = start, ranking_of(self.net, scores, seed).head(_ROWS)
            plain = ranking_of(self.net, self.plain.proximity(start), seed)["rank"]
            best.insert(2, "plain", plain.reindex(best.index).astype("Int64"))
            note = "Beside each one's rank in the plain walk."
        layout = plots.layout_around(self.net, scores, max_nodes=_MOST_NODES_DRAWN)
        sentence = Sentence("Nothing can be reached from {}.", name)
        if len(best):
            sentence = Sentence(
                "Closest to {} is {} ({:.2%}).", name, *best.iloc[0][["node", "score"]]
            )
        return contents | {
            "sentence": sentence + self._verdict(settings),
            "map": lambda: plots.plot_walk(self.net, scores, seeds=list(seeds), layout=layout),
            "map.note": graph_note(self.net, layout),
            "matches": Table(best, formats={"score": ".2%"}, picks=best["node"]),
            "matches.note": note,
        }

    def code(self, settings: WalkSettings) -> str:
        model = f"LinkModel(roles={self.roles!r}), " * bool(self.roles)
        lines = [
            *["from spml_explore.metric import LinkModel"] * bool(self.roles),
            "from spml_explore.walks import GuidedWalk, evaluate_guided_walk\n",
            f"walk = GuidedWalk({model}damping={settings.damping}, strength={settings.guidance})",
            f"closest = walk.fit(net).closest({self._start(settings)!r}, k={_ROWS})",
            'print(closest.to_string(index=False, float_format="{:.2%}".format))',
        ]
        if self.test is not None:
            lines += [
                "test = " + call("evaluate_guided_walk", "walk", "net", **TEST_OPTIONS),
                f'means = test.groupby(["task", "method"])[{settings.measure!r}].mean()',
                f'print(means[{self._task(settings)!r}].to_string(float_format="{{:.3f}}".format))',
            ]
        return "\n".join(lines)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {} if self.test is None else {"guided-walk-test.csv": self.test}

    def _newcomer(self, settings: WalkSettings) -> NewcomerForm:
        return NewcomerForm(self.guided.model_, settings.newcomer)

    def _start(self, settings: WalkSettings) -> Any:
        if settings.is_newcomer:
            return self._newcomer(settings).values
        return self.net.names[usual_seed(self.net, settings.node)]

    def _task(self, settings: WalkSettings) -> str:
        assert self.test is not None
        wanted = "newcomers" if settings.is_newcomer else "hidden links"
        return wanted if wanted in self.test["task"].array else str(self.test["task"].iloc[0])

    def _draw_test(self, settings: WalkSettings) -> dict[str, Any]:
        if self.test is None:
            return {"test": self.why_untested or "Testing on held-out links…"}
        return {
            "test": lambda: plots.plot_guided_test(self.test, settings.measure),
            "test.note": "Refitted without a fifth of the links, or of the nodes. One split.",
        }

    def _verdict(self, settings: WalkSettings) -> Sentence:
        if self.test is None:
            return Sentence("")
        task = self._task(settings)
        means = self.test[self.test["task"] == task].groupby("method")[settings.measure].mean()
        guided, plain, metric = means[["Guided walk", "Plain walk", "Metric"]]
        n_beaten = int((np.round(guided, 3) > np.round([plain, metric], 3)).sum())
        one = (
            "the plain walk but not the metric"
            if plain < metric
            else "the metric but not the plain walk"
        )
        measure = "AUC" if settings.measure == "auc" else "precision"
        return Sentence(
            f"On {task}, guiding beats {('neither alone', one, 'either alone')[n_beaten]}: "
            f"{measure} {{:.3f}}, against {{:.3f}} for the plain walk and {{:.3f}} for the metric.",
            guided,
            plain,
            metric,
        )
