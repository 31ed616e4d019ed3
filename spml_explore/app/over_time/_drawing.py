"""What the Over time tab shows at one step."""

from typing import Any

import pandas as pd

from spml_explore.plots.over_time import plot_bumps, plot_rank

from .._content import Sentence, Table
from .._files import under_report
from .._sources import YOUR_FILE
from ._history import History
from ._settings import OverTimeSettings

_ROWS = 30


def followed_node(settings: OverTimeSettings, history: History) -> str:
    """The node asked for or, if this side has none of that name, the last leader."""
    events = history.events
    names = events.table[history.side].cat.categories
    if settings.follow in names:
        return settings.follow
    return str(history.at(history.filled_steps[-1])["node"].iloc[0])


def draw_step(settings: OverTimeSettings, history: History, step: int) -> dict[str, Any]:
    times, followed = history.events.times, followed_node(settings, history)
    shared = {"times": times, "until": times[step], "top": settings.top}
    seen_from = "by centrality" if history.query is None else f"as seen from {history.query[0]}"
    own = history.at(step).set_index("node")["rank"]
    standing = f"Rank {own[followed]:,}" if followed in own.index else "No rank"
    return {
        "sentence": _sentence(history, step),
        "step": str(times[step]),
        "bumps": lambda: plot_bumps(history.table, followed=followed, **shared),
        "bumps.title": f"The top {settings.top} {seen_from}",
        "trail": lambda: plot_rank(history.table, followed, **shared),
        "trail.title": f"{followed} {seen_from}",
        "trail.note": f"{standing} in {times[step]}.",
        **_ranking(settings, history, step, followed),
        **_movers(settings, history, step, followed),
    }


def _sentence(history: History, step: int) -> Sentence:
    time, ranking = history.events.times[step], history.at(step)
    if ranking.empty:
        if history.query is None:
            return Sentence("In {}, no event counts. Try a longer window.", time)
        return Sentence(
            "In {}, the events that count lead from {} to no {}. Try a longer window.",
            time,
            history.query[0],
            history.noun,
        )
    leader, score = ranking.iloc[0][["node", "score"]]
    ties = (ranking["rank"] == 1).sum() - 1
    tied = f", tied with {ties:,} more" * bool(ties)
    verdict = f" (score {{:{history.score_format(step)}}}{tied})."
    if history.query is None:
        sentence = Sentence("In {}, the most central is {}" + verdict, time, leader, score)
    else:
        sentence = Sentence(
            "In {}, closest to {} is {}" + verdict, time, history.query[0], leader, score
        )
    first, lost_in = history.first_leader(step)
    if lost_in is not None:
        return sentence + Sentence("{} led at the start, but has trailed since {}.", first, lost_in)
    return sentence + "It also led at the start." * bool(step > history.filled_steps[0])


def _ranking(
    settings: OverTimeSettings, history: History, step: int, followed: str
) -> dict[str, Any]:
    best = history.at(step).head(_ROWS)[["rank", "node", "score"]]
    note = ""
    if (counts := history.counts(step, best["node"])) is not None:
        best.insert(2, "events", counts)
        note = "Beside a plain count of events" + " with the query" * bool(history.query) + "."
    formats, marked = {"score": history.score_format(step)}, best["node"] == followed
    table = Table(best, formats=formats, picks=best["node"], marked=marked, bars="score")
    report = history.events.report if settings.events == YOUR_FILE else None
    return {
        "ranking": under_report(table, report),
        "ranking.title": f"Ranking in {history.events.times[step]}",
        "ranking.note": note,
    }


def _movers(
    settings: OverTimeSettings, history: History, step: int, followed: str
) -> dict[str, Any]:
    earlier = history.filled_steps[history.filled_steps < step]
    if not earlier.size or history.at(step).empty:
        return {"movers": "There are not two rankings to compare yet."}
    then = earlier[0 if settings.since == "first" else -1]
    movers, times = history.movers(then, step), history.events.times
    if movers.empty:
        return {"movers": f"The top ranks are as they were in {times[then]}."}
    arrows = movers["rose"].map({True: "▲ ", False: "▼ "})
    frame = pd.DataFrame(
        {
            "node": arrows + movers.index,
            str(times[then]): movers["before"],
            str(times[step]): movers["now"],
        }
    )
    return {
        "movers": Table(frame, picks=movers.index, marked=movers.index == followed),
        "movers.note": "A blank is no rank at all." * bool(movers.isna().any(axis=None)),
    }
