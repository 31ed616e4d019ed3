"""The view of Influence-Passivity: its iteration, a frame at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spml_explore import data, influence
from spml_explore.data._report import count_of
from spml_explore.plots.influence import plot_attention, plot_convergence, plot_influence

from .._content import Options, Sentence, Table
from .._layout import Card, View
from .._scripts import call
from ._settings import InfluenceSettings
from ._wording import ordinal

_MOST_POINTS = 1000
_ROWS = 50
_MOST_GROUPS = 6
_NEARLY_ALL = 0.99
_FRAME_GROWTH = 1.3  # most happens early, so frames start at every iteration and thin out

VIEW = View(
    "influence",
    "Influence and passivity",
    ("passivity followers ranking", "convergence attention ranking"),
    (
        Card("passivity", "Influence against passivity", picks="user"),
        Card("followers", "Influence against followers", picks="user"),
        Card("ranking", "The most influential", picks="user"),
        Card("convergence", "The iteration", lags=True),
        Card("attention", "Predicting attention", lags=True),
    ),
    columns=(1, 1, 0.92),
    rows=(1.65, 1),
    transport="replay",
    job="influence",
)


@dataclass(frozen=True, eq=False)
class Frame:
    table: pd.DataFrame  # as rank_influence gives it, with the scores of this iteration
    step: int
    changes: list[float]  # of every iteration, later ones too
    converged: bool
    groups: pd.Series | None
    attention: pd.DataFrame | str  # the evaluation, or why there is none
    source: Any  # the log or the graph, as it was loaded

    @property
    def has_posts(self) -> bool:
        return isinstance(self.source, data.SocialLog)

    @property
    def is_last(self) -> bool:
        return self.step == len(self.changes)


def frames(
    source: Any, settings: InfluenceSettings, progress: Callable[[str], None]
) -> Iterator[Frame]:
    has_posts = isinstance(source, data.SocialLog)
    attention: pd.DataFrame | str = "A ready graph has no posts to hold out."
    if has_posts:
        progress("Building the graph")
        graph = influence.influence_graph(source, **_graph_options(settings))
        if not graph.n_links:
            raise data.InputError(
                f"Nobody takes up anybody's links, among users who posted at least "
                f"{count_of(settings.min_items, 'link')}. Lower that number, or count influence "
                "in another way."
            )
    else:
        graph = source if isinstance(source, data.Network) else data.Network(source)

    kept: dict[int, dict[str, np.ndarray]] = {}
    changes = []
    for model in influence.InfluencePassivity().iter_fit(graph):
        progress("Iterating")
        changes.append(model.residual_)
        scores = {"Influence": model.influence_, "Passivity": model.passivity_}
        if model.n_iter_ >= int(_FRAME_GROWTH * max(kept, default=0)):
            kept[model.n_iter_] = scores
    kept[model.n_iter_] = scores
    table = influence.rank_influence(graph)
    if has_posts:
        progress("Testing on the newest links")
        try:
            attention = influence.evaluate_influence(source, **_graph_options(settings))
        except data.InputError as error:
            attention = f"No test on the newest links. {error}"
    groups = _groups(source.follows if has_posts else graph)
    for step, scores in kept.items():
        yield Frame(
            table.assign(**scores), step, changes, model.converged_, groups, attention, source
        )


def _graph_options(settings: InfluenceSettings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in ("construction", "min_items", "smoothing")}


def _groups(network: Any) -> pd.Series | None:
    """The first attribute with few enough values to colour by."""
    for _, values in network.attributes.select_dtypes(exclude="number").items():
        if 2 <= values.nunique() <= _MOST_GROUPS:
            return values.set_axis(network.names)
    return None


def draw(settings: InfluenceSettings, frame: Frame) -> dict[str, Any]:
    table = frame.table
    reach = "Followers" if "Followers" in table else "Audience"
    ranked = _ranked(table)
    user = settings.user if settings.user in table.index else ranked.index[0]
    active = table[(table["Component"] >= 0) | (table["Passivity"] > 0) | (table.index == user)]
    weight = (active["Influence"] + active["Passivity"]).mask(active.index == user, np.inf)
    drawn = active.loc[weight.nlargest(_MOST_POINTS).index]
    n_components = table["Component"].max() + 1
    top = ranked.head(_ROWS)
    listed = pd.DataFrame(
        {"user": top.index, "influence": top["Influence"], reach.lower(): top[reach]}
    )

    def scatter(against: str) -> Any:
        return plot_influence(drawn, against=against, groups=frame.groups, selected=user)

    contents = {
        "sentence": _sentence(frame, ranked, user, reach),
        "step": f"Iteration {frame.step:,}",
        "user": Options(table.index, shown=user),
        "passivity": scatter("Passivity"),
        "passivity.note": (
            f"The {len(drawn):,} with the highest scores, of {len(active):,}."
            if len(drawn) < len(active)
            else f"{count_of(len(drawn), 'user')} with a score, of {len(table):,}."
        ),
        "followers": scatter(reach),
        "followers.title": f"Influence against {reach.lower()}",
        "followers.note": (
            "Hollow influencers are outside the main component."
            if n_components > 1
            else "The audience is all who took up a link." * (reach == "Audience")
            or "The same users."
        ),
        "ranking": Table(
            listed,
            formats={"influence": ".2%"},
            picks=top.index,
            marked=top.index == user,
            bars="influence",
        ),
        "convergence": lambda: plot_convergence(frame.changes, at=frame.step),
        "convergence.note": (
            f"{'Settled' if frame.converged else 'Had not settled'} after "
            f"{count_of(len(frame.changes), 'iteration')}."
        ),
        "attention": frame.attention,
    }
    if n_components > 1:
        contents["ranking.note"] = (
            f"The main component holds {len(ranked):,} of {(table['Component'] >= 0).sum():,} "
            "influencers. The others' scores do not compare with these."
        )
    if isinstance(frame.attention, pd.DataFrame):
        contents["attention"] = lambda: plot_attention(frame.attention)
        contents["attention.note"] = (
            f"On {frame.attention['items'].iloc[0]:,} held-out links, with 95% intervals."
        )
    return contents


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["Component"] == 0].sort_values("Influence", ascending=False, kind="stable")


def _sentence(frame: Frame, ranked: pd.DataFrame, user: str, reach: str) -> Sentence:
    table, leader = frame.table, ranked.index[0]
    when = "" if frame.is_last else f"After {count_of(frame.step, 'iteration')}, "
    where = " in the main component" if ranked["Influence"].sum() < _NEARLY_ALL else ""
    lead = Sentence(
        f"{when}{{}} has the most influence{where}, {{:.1%}} of all.",
        leader,
        ranked["Influence"].iloc[0],
    )
    if user == leader:
        return lead + _fame(table, ranked, reach)
    place = table[["Passivity", reach]].rank(method="min", ascending=False).loc[user].map(ordinal)
    others = Sentence(
        f"{{}} is {{}} in {reach.lower()}, {{}} in passivity and",
        user,
        place[reach],
        place["Passivity"],
    )
    return lead + others + _standing(table, ranked, user)


def _fame(table: pd.DataFrame, ranked: pd.DataFrame, reach: str) -> Sentence:
    most = "the most followers" if reach == "Followers" else "the widest audience"
    if ranked[reach].iloc[0] == table[reach].max():
        return Sentence(f"Here fame and influence agree: they also have {most}.")
    famous = table[reach].idxmax()
    verdict = "Fame is not influence: " if table.loc[famous, "Component"] <= 0 else ""
    return Sentence(f"{verdict}{{}} has {most}, but is", famous) + _standing(table, ranked, famous)


def _standing(table: pd.DataFrame, ranked: pd.DataFrame, user: str) -> Sentence:
    if user in ranked.index:
        place, share = ordinal(ranked.index.get_loc(user) + 1), ranked.loc[user, "Influence"]
        return Sentence("{} in influence, with {:.1%}.", place, share)
    has_arcs = table.loc[user, "Component"] > 0
    return Sentence("outside the main component." if has_arcs else "without influence.")


def script(settings: InfluenceSettings, frame: Frame, loading: str) -> str:
    options = _graph_options(settings)
    names = "evaluate_influence, influence_graph, " * frame.has_posts + "rank_influence"
    lines = [
        f"from spml_explore.influence import {'InfluencePassivity, ' * (not frame.is_last)}{names}",
        loading,
        "graph = "
        + (call("influence_graph", "social", **options) if frame.has_posts else "social"),
        "table = rank_influence(graph)",
    ]
    if not frame.is_last:
        lines += [
            "steps = InfluencePassivity().iter_fit(graph)",
            f"model = next(step for step in steps if step.n_iter_ == {frame.step})",
            "table = table.assign(Influence=model.influence_, Passivity=model.passivity_)",
        ]
    if isinstance(frame.attention, pd.DataFrame):
        lines.append("attention = " + call("evaluate_influence", "social", **options))
    lines += [
        'influence = table.loc[table["Component"] == 0, "Influence"]',
        'print(influence.idxmax(), f"{influence.max():.1%}")',
    ]
    return "\n".join(lines)
