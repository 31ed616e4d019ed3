"""The Recommend tab: what a user should view next, why, and how good such advice is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from spml_explore import data, walks
from spml_explore.data._report import count_of
from spml_explore.plots.recommend import plot_by_activity, plot_curves, plot_reasons

from .._content import Options, Table
from .._layout import Card, View
from .._panel import Panel
from .._scripts import assignment, call
from .._sources import YOUR_FILE
from .._worker import Waiting
from . import _wording
from ._settings import PRESETS, RecommendSettings

_TESTS = ("precision", "recall", "activity")
# Users are sampled so that an evaluation reads about this many views, a few seconds' work.
_VIEWS_READ = 100_000_000
_FEWEST_USERS, _MOST_USERS = 30, 2000

MAIN = View(
    "main",
    "Recommendations",
    ("recommended recommended reasons", "precision recall activity"),
    (
        Card("recommended", "Recommended", picks="item"),
        Card("reasons", "Why"),
        Card("precision", "Precision on later views"),
        Card("recall", "Recall on later views", "The share of them that was recommended."),
        Card("activity", "By activity", "Precision at 10 for light and heavy users."),
    ),
    rows=(1.13, 1),
)


@dataclass(frozen=True, eq=False)
class Advice:
    events: Any
    model: Any
    evaluations: tuple[Any, ...] = ()  # of the model, and of the baselines
    why_untested: str = "Testing on the later half of the views…"

    def table(self, name: str) -> pd.DataFrame:
        return pd.concat([getattr(evaluation, name) for evaluation in self.evaluations])

    @property
    def max_users(self) -> int:
        return int(np.clip(_VIEWS_READ // len(self.events), _FEWEST_USERS, _MOST_USERS))


class RecommendPanel(Panel[RecommendSettings, Advice]):
    """Recommendations with their reasons. ``data`` is ``Events`` from users to items."""

    name = "recommend"
    question = "What should they view next?"
    how_it_works = _wording.HOW_IT_WORKS
    settings_type = RecommendSettings
    views = (MAIN,)
    presets = PRESETS

    def update(self, /, **changes: Any) -> None:
        """Change settings. Advice is for a user or for picked titles, whichever was set last."""
        if "user" in changes or "views" in changes:
            changes = {"titles": (), **changes}
        elif changes.get("titles"):
            changes["user"] = ""
        super().update(**changes)

    def compute(self, settings: RecommendSettings) -> Iterator[Advice]:
        events = self.load(settings, "views", lambda: self._read(settings))
        if not isinstance(events, data.Events):
            raise data.InputError("This panel takes Events, as read_events returns them.")
        self.progress("Fitting")
        model = walks.AdsorptionRecommender(**settings.model_options()).fit(events)
        advice = Advice(events, model)
        yield advice

        def evaluate(models: Any, **options: Any) -> Any:
            return walks.evaluate_recommendations(
                models,
                events,
                split=settings.split,
                max_users=advice.max_users,
                progress=self.progress_of("Testing on later views"),
                **options,
            )

        try:
            baselines = self.remember("baselines", (events, settings.split), lambda: evaluate({}))
            tested = replace(advice, evaluations=(evaluate(model, baselines=[]), baselines))
        except data.InputError as error:
            tested = replace(advice, why_untested=str(error))
        yield tested

    def _read(self, settings: RecommendSettings) -> Any:
        if not settings.file:
            raise Waiting("Choose a file of who viewed what.", **_wording.WHAT_TO_BRING)
        file, options = settings.file[0], settings.reading_options()
        return self.remember(
            "file", (file, options), lambda: data.read_events(file.open(), **options)
        )

    def _asked(self, settings: RecommendSettings, model: Any) -> dict[str, Any]:
        """The arguments of ``explain``. By default it is for a user of middling activity."""
        if titles := [title for title in settings.titles if title in model.items_]:
            return {"viewed": titles}
        if settings.user in model.users_:
            return {"user": settings.user}
        activity = np.diff(model.views_.indptr)
        return {"user": model.users_[np.abs(activity - np.median(activity)).argmin()]}

    def _explain(self, settings: RecommendSettings, model: Any) -> pd.DataFrame:
        asked = self._asked(settings, model)
        return self.remember("parts", (model, asked), lambda: model.explain(**asked))

    def draw(self, settings: RecommendSettings, result: Advice) -> dict[str, Any]:
        model, events = result.model, result.events
        user, parts = self._asked(settings, model).get("user"), self._explain(settings, model)
        popular_first = np.argsort(-model.views_.sum(axis=0), kind="stable")
        how_read = str(events.report) if settings.views == YOUR_FILE and events.report else ""
        contents: dict[str, Any] = {
            "sentence": _wording.advice(user, parts),
            "user": Options(model.users_, shown=user or ""),
            "titles": Options(model.items_[popular_first]),
            "recommended.note": (
                f"From {count_of(len(events), 'view')} by {count_of(len(model.users_), 'user')} of "
                f"{count_of(len(model.items_), 'item')}. Scores count the walks that end there. "
                f"Click a row. {how_read}"
            ),
            **_draw_recommendations(settings.item, parts),
        }
        if not result.evaluations:
            return contents | dict.fromkeys(_TESTS, result.why_untested)
        curves, n_users = result.table("curves"), result.evaluations[0].n_users
        tested = "a sample of " * (n_users == result.max_users) + count_of(n_users, "user")
        return contents | {
            "sentence": contents["sentence"]
            + _wording.verdict(result.table("scores")["precision"]),
            "precision": plot_curves(curves).update_layout(showlegend=False),
            "precision.note": f"Fitted on the earlier half; mean of {tested}.",
            "recall": plot_curves(curves, measure="recall"),
            "activity": plot_by_activity(result.table("by_activity")),
        }

    def downloads(
        self, settings: RecommendSettings, result: Advice
    ) -> dict[str, Callable[[], Any]]:
        files = {
            "recommendations.csv": lambda: _suggestions(
                result.model, self._asked(settings, result.model)
            ),
            "for-every-user.csv": lambda: self._for_every_user(result.model),
        }
        if result.evaluations:
            files["evaluation.csv"] = lambda: result.table("curves")
        return files

    def _for_every_user(self, model: Any) -> pd.DataFrame:
        tables = []
        n_users, at_once = len(model.users_), max(_VIEWS_READ // 20 // model.views_.nnz, 1)
        for start in range(0, n_users, at_once):
            self.progress("Recommending for every user", start / n_users)
            best = model.recommend(range(start, min(start + at_once, n_users)))
            rows, places = np.nonzero(best >= 0)
            users, items = model.users_[start + rows], model.items_[best[rows, places]]
            tables.append(pd.DataFrame({"user": users, "rank": places + 1, "item": items}))
        return pd.concat(tables)

    def python(self, settings: RecommendSettings, result: Advice) -> str:
        files = [repr(file.name) for file in settings.file]
        reading = assignment("views", "data", "read_events", *files, **settings.reading_options())
        options = {"split": settings.split, "max_users": result.max_users}
        test = f"""
test = {call("evaluate_recommendations", "model", "views", **options)}
precision = test.scores["precision"]
print(precision[["Adsorption", "Global popularity"]].map("{{:.3f}}".format).to_dict())"""
        return f"""
from spml_explore.walks import AdsorptionRecommender, evaluate_recommendations
{self.loading_code(settings, "views", "views", reading)}
model = {call("AdsorptionRecommender", **settings.model_options())}.fit(views)
table = {call("model.suggest", **self._asked(settings, result.model))}
print(*table["item"], sep="\\n")
{test if result.evaluations else ""}
"""


def _suggestions(model: Any, asked: dict[str, Any]) -> pd.DataFrame:
    table = model.suggest(**asked)
    return table.assign(because=table["because"].map("; ".join))


def _cut(name: str, width: int) -> str:
    return name if len(name) <= width else f"{name[: width - 1].rstrip()}…"


def _summary(parts: pd.DataFrame) -> pd.DataFrame:
    def because(row: pd.Series) -> str:
        names = row[row > 0].nlargest(3).index
        return " · ".join(_cut(name, 26) for name in names)

    return pd.DataFrame(
        {
            "recommended item": parts.index,
            "because they viewed": [because(row) for _, row in parts.iterrows()],
            "per million": 1e6 * parts.sum(axis=1).to_numpy(),
        }
    )


def _draw_recommendations(item: str, parts: pd.DataFrame) -> dict[str, Any]:
    if parts.empty:
        return {"recommended": "Every item has been viewed."}
    item = item if item in parts.index else parts.index[0]
    reasons = parts.loc[item]
    return {
        "recommended": Table(
            _summary(parts),
            formats={"per million": ",.1f"},
            picks=parts.index,
            marked=parts.index == item,
            bars="per million",
        ),
        "reasons.title": f"Why {_cut(item, 36)}?",
        "reasons.note": f"Of {count_of(len(reasons), 'item')} viewed, those that lead to it most.",
        "reasons": plot_reasons(reasons) if reasons.any() else "No walk leads here. It is popular.",
    }
