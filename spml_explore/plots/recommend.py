"""Figures for recommendation."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ._theme import BLUE, CATEGORIES, GREY, as_label, themed

__all__ = ["plot_by_activity", "plot_curves", "plot_reasons"]

_BASELINES = {
    "Global popularity": ("dot", "square-open"),
    "Local popularity": ("solid", "diamond"),
    "Local rare": ("dash", "circle-open"),
}
_FEWEST_USERS = 5


def plot_reasons(parts: pd.Series, *, top: int = 8) -> go.Figure:
    """The viewed items that did most for one recommendation: a row of ``explain``."""
    shares = parts.nlargest(top) / (parts.sum() or 1)
    places = list(range(len(shares)))
    bars = go.Bar(
        x=shares.to_numpy(),
        y=places,
        orientation="h",
        marker_color=BLUE,
        width=0.7,
        hovertext=[as_label(name) for name in shares.index],
        hovertemplate="%{hovertext}: %{x:.1%}<extra></extra>",
    )
    return themed(
        [bars],
        xaxis={"title": "share of the score", "tickformat": ".1~%", "rangemode": "tozero"},
        yaxis={
            "tickvals": places,
            "ticktext": [as_label(name, 28) for name in shares.index],
            "range": [max(len(shares), top * 0.6) - 0.5, -0.5],
            "showgrid": False,
            "zeroline": False,
            "ticklabelstandoff": 6,
        },
    )


def plot_curves(curves: pd.DataFrame, *, measure: str = "precision") -> go.Figure:
    """Precision or recall against the length of the list: an evaluation's ``curves``."""
    traces = [
        go.Scatter(x=rows["k"], y=rows[measure], mode="lines", hovertemplate="%{y:.3f}", **style)
        for rows, style in _by_method(curves)
    ]
    return _comparison(traces, {"title": "items recommended, k"}, f"{measure} at k")


def plot_by_activity(by_activity: pd.DataFrame, *, measure: str = "precision") -> go.Figure:
    """Precision or recall for light and heavy users: an evaluation's ``by_activity``.

    Groups of under five users are left out, if there are larger ones.
    """
    by_activity = by_activity[
        by_activity["users"] >= min(_FEWEST_USERS, by_activity["users"].max())
    ]
    traces = [
        go.Scatter(
            x=rows["views"].astype(str),
            y=rows[measure],
            customdata=rows["users"],
            mode="lines+markers",
            hovertemplate="%{y:.3f} over %{customdata} users",
            **style,
        )
        for rows, style in _by_method(by_activity)
    ]
    groups = by_activity.drop_duplicates("views")
    axis = {
        "title": "earlier views (and users)",
        "type": "category",
        "tickvals": list(groups["views"].astype(str)),
        "ticktext": [f"{group.views}<br>({group.users:,})" for group in groups.itertuples()],
        "tickangle": 0,
        "tickfont": {"size": 10},
    }
    return _comparison(traces, axis, measure)


def _by_method(table: pd.DataFrame) -> Iterable[tuple[pd.DataFrame, dict[str, Any]]]:
    colours = cycle(CATEGORIES)
    for method, rows in table.groupby("method", sort=False):
        is_baseline = method in _BASELINES
        dash, symbol = _BASELINES.get(method, ("solid", "circle"))
        colour = GREY if is_baseline else next(colours)
        line = {"color": colour, "dash": dash, "width": 1.5 if is_baseline else 2.5}
        marker = {"symbol": symbol, "size": 6}
        yield (
            rows,
            {"name": as_label(method), "line": line, "marker": marker, "zorder": 1 - is_baseline},
        )


def _comparison(traces: list[go.Scatter], xaxis: dict[str, Any], measure: str) -> go.Figure:
    # The legend goes inside, in the corner that the curves leave free.
    heights = np.concatenate([trace.y for trace in traces])
    x, anchor = (0, "left") if heights[0] <= traces[0].y[-1] else (1, "right")
    return themed(
        traces,
        xaxis=xaxis,
        yaxis={"title": measure, "range": [0, 1.25 * heights.max() or 1]},
        hovermode="x unified",
        legend={
            "orientation": "v",
            "x": x,
            "xanchor": anchor,
            "yanchor": "top",
            "font": {"size": 10},
        },
    )
