"""Figures of rankings over time, from ``track_proximity`` or ``track_centrality``."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ._theme import CATEGORIES, FAINT, GREY, as_label, themed

__all__ = ["plot_bumps", "plot_rank"]

_MOST_LINES = 60
_COLOURED_PLACES = 3
_MOST_MARKED_STEPS = 40
_MOST_TICKS = 8
_LONGEST_NAME = 18
_LETTER_WIDTH = 6.2  # pixels


def plot_bumps(
    history: pd.DataFrame,
    *,
    top: int = 8,
    times: Sequence[Any] | None = None,
    until: Any = None,
    followed: str | None = None,
) -> go.Figure:
    """A line for each node that reaches the ``top``, up to the time ``until``.

    ``times`` is every step, such as ``events.times``; by default, those in the history. Tied nodes
    are drawn one under another, and hovering gives the rank that they share.
    """
    steps = _steps(history, times)
    now = len(steps) - 1 if until is None else steps.get_loc(until)
    leaders = _leaders(history, top)
    at = steps.get_indexer(leaders["time"])
    colours = _colours(leaders, followed)
    current = leaders[at == now]
    lines = [*(node for node in colours if colours[node] != FAINT), *current["node"], *colours]
    traces = []
    for node in reversed(list(dict.fromkeys(lines))[:_MOST_LINES]):
        own = ((leaders["node"] == node) & (at <= now)).to_numpy()
        if own.any():
            line = _line(at[own], leaders[own], top, now)
            width = 5 if node == followed else 1.2 if colours[node] == FAINT else 2.5
            line["line"] = {"color": colours[node], "width": width}
            line["marker"] = {"color": colours[node], "size": 6 if colours[node] == FAINT else 9}
            line["mode"] = "lines+markers" if len(steps) <= _MOST_MARKED_STEPS else "lines"
            traces.append(line)
    names = [
        {"x": now, "y": place, "xanchor": "left", "xshift": 8, "showarrow": False}
        | {"text": _name(node, followed), "font": {"size": 11}}
        for node, place in zip(current["node"], current["place"], strict=True)
    ]
    places = range(1, leaders["place"].to_numpy().max(initial=2) + 1)
    first = [_name(node, followed) for node in leaders["node"][at == 0]]
    rank_axis = {
        "title": "rank",
        "showgrid": False,
        "range": [places[-1] + 0.6, 0.5],
        "tickvals": list(places),
        "ticktext": [f"{n}  {place}" for n, place in zip_longest(first, places, fillvalue="")],
    }
    longest = min(max(map(len, colours), default=0), _LONGEST_NAME)
    return themed(
        traces,
        annotations=names,
        xaxis=_time_axis(steps),
        yaxis=rank_axis,
        margin={"r": 12 + _LETTER_WIDTH * longest},
        showlegend=False,
    )


def plot_rank(
    history: pd.DataFrame,
    node: str,
    *,
    times: Sequence[Any] | None = None,
    until: Any = None,
    top: int = 8,
) -> go.Figure:
    """One node's rank at every step, with a gap where it has none and a line at ``until``.

    It has the colour that ``plot_bumps`` gives it for the same ``top``.
    """
    steps = _steps(history, times)
    own = history[history["node"] == node].set_index("time").reindex(steps)
    colour = _colours(_leaders(history, top), node)[node]
    line = {
        "x": np.arange(len(steps)),
        "y": own["rank"].to_numpy(float),
        "mode": "lines+markers",
        "marker": {"size": 7 if len(steps) <= _MOST_MARKED_STEPS else 3},
        "line": {"color": colour, "width": 2.5},
        "hovertext": [
            f"{as_label(time)}: rank {rank:,.0f}, score {score:.3g}"
            for time, rank, score in zip(steps, own["rank"], own["score"], strict=True)
        ],
        "hoverinfo": "text",
    }
    worst = own["rank"].fillna(2).clip(lower=2).max()
    rank_axis: dict[str, Any] = {"range": [worst + 0.5, 0.5], "tick0": 1, "dtick": worst // 5 + 1}
    if worst > 30:
        rank_axis = {"type": "log", "range": [np.log10(worst) + 0.15, -0.15], "dtick": 1}
    figure = themed([line], xaxis=_time_axis(steps), yaxis={"title": "rank", **rank_axis})
    if until is not None:
        now = steps.get_loc(until)
        place = {"x0": now, "x1": now, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
        figure.add_shape(type="line", line={"color": GREY, "dash": "dot", "width": 1.5}, **place)
    return figure


def _name(node: str, followed: str | None) -> str:
    label = as_label(node, _LONGEST_NAME)
    return f"<b>{label}</b>" if node == followed else label


def _steps(history: pd.DataFrame, times: Sequence[Any] | None) -> pd.Index:
    return pd.Index(history["time"].unique() if times is None else times)


def _leaders(history: pd.DataFrame, top: int) -> pd.DataFrame:
    leaders = history[history["rank"] <= top].groupby("time", sort=False).head(top)
    return leaders.assign(place=leaders.groupby("time", sort=False).cumcount() + 1)


def _colours(leaders: pd.DataFrame, followed: str | None) -> dict[str, str]:
    """The nodes that were highest for longest, first. Only the followed one, and those near the
    top at the start or the end, have a colour, which never changes as time passes."""
    standing = (1 / leaders["place"]).groupby(leaders["node"], sort=False).sum()
    best = standing.sort_values(ascending=False, kind="stable").index
    at_an_end = leaders["time"].isin([*leaders["time"].head(1), *leaders["time"].tail(1)])
    notable = leaders["node"][at_an_end & (leaders["place"] <= _COLOURED_PLACES)]
    coloured = dict.fromkeys([*best[best.isin(notable)], *([] if followed is None else [followed])])
    return dict.fromkeys(best, FAINT) | dict(zip(coloured, CATEGORIES, strict=False))


def _line(at: np.ndarray, rows: pd.DataFrame, top: int, now: int) -> dict[str, Any]:
    """Outside the top, the line runs below the chart's edge."""
    x = np.union1d(at, np.clip([at - 1, at + 1], 0, now))
    inside = np.searchsorted(x, at)
    y, texts = np.full(x.size, top + 1.5), np.full(x.size, "", dtype=object)
    y[inside] = rows["place"]
    name = rows["node"].iloc[0]
    texts[inside] = [
        f"{as_label(name, 60)}<br>{as_label(time)}: rank {rank}, score {score:.3g}"
        for time, rank, score in zip(rows["time"], rows["rank"], rows["score"], strict=True)
    ]
    return {
        "x": x,
        "y": y,
        "customdata": [name] * x.size,
        "hovertext": texts,
        "hoverinfo": "text",
    }


def _time_axis(steps: pd.Index) -> dict[str, Any]:
    span = max(len(steps) - 1, 1)
    ticks = np.arange(0, len(steps), span // _MOST_TICKS + 1)
    return {
        "title": "time",
        "range": [-0.03 * span, 1.03 * span],
        "tickvals": ticks,
        "ticktext": [as_label(steps[tick]) for tick in ticks],
        "zeroline": False,
    }
