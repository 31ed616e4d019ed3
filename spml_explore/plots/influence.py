"""Figures for Influence-Passivity and TwitterRank."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ._theme import BLUE, CATEGORIES, DIVERGING, GREY, RED, as_label, themed

__all__ = [
    "plot_agreement",
    "plot_attention",
    "plot_convergence",
    "plot_followees",
    "plot_homophily",
    "plot_influence",
]

_SHORT_NAMES = {"Topic-sensitive PageRank": "Topic PageRank"}
_MARKS = {
    "TwitterRank": ("circle", "●", BLUE),
    "In-degree": ("square-open", "□", GREY),
    "PageRank": ("circle-open", "○", GREY),
    "Topic-sensitive PageRank": ("diamond", "◆", GREY),
}
_KEY_LENGTH = 34  # letters in a line of a key, which must fit the narrowest card


def plot_influence(
    table: pd.DataFrame,
    *,
    against: str = "Passivity",
    groups: pd.Series | None = None,
    selected: str | None = None,
) -> go.Figure:
    """Influence against another column of what ``rank_influence`` returns, on log scales.

    ``groups`` gives each user's colour by name. Influencers outside the main component are hollow.
    """
    x, xaxis = _log_scale(table[against])
    y, yaxis = _log_scale(table["Influence"])
    spec = ".2%" if _are_shares(table[against]) else ",.6~r"
    hover = f"influence %{{customdata[1]:.2%}}<br>{against.lower()} %{{customdata[2]:{spec}}}"
    kinds = pd.Series("", table.index)
    if groups is not None:
        kinds = groups.loc[table.index].astype(object).fillna("unknown").astype(str)
    # The commonest kind is blue, and lies underneath.
    colours = dict(zip(kinds.value_counts().index, cycle(CATEGORIES)))
    traces = []
    for kind, colour in colours.items():
        users = table[kinds == kind]
        marker = {
            "color": colour,
            "size": 7 if len(table) < 400 else 5.5,
            "opacity": 0.75,
            "symbol": np.where(users["Component"] > 0, "circle-open", "circle"),
        }
        traces.append(
            go.Scatter(
                x=x[users.index],
                y=y[users.index],
                name=as_label(kind),
                mode="markers",
                marker=marker,
                text=[as_label(name) for name in users.index],
                customdata=list(zip(users.index, users["Influence"], users[against], strict=True)),
                hovertemplate=f"<b>%{{text}}</b><br>{hover}<extra></extra>",
            )
        )
    figure = themed(
        traces,
        xaxis={"title": against.lower(), **xaxis},
        yaxis={"title": "influence", **yaxis},
        showlegend=False,
    )
    if groups is not None:
        _add_key(figure, [("●", colour, kind) for kind, colour in colours.items()])
    if selected in table.index:
        is_right = x[selected] > np.mean(xaxis["range"])
        _ring(figure, x[selected], y[selected], str(selected), label_on_left=is_right)
    return figure


def _add_key(figure: go.Figure, entries: list[tuple[str, str, str]]) -> None:
    """A line of (sign, colour, name). In a narrow card, plotly's legend takes a line for each."""
    lines, length = [""], 0
    for sign, colour, name in entries:
        if length and length + len(name[:16]) > _KEY_LENGTH:
            lines, length = [*lines, ""], 0
        lines[-1] += f'  <span style="color:{colour}">{sign}</span> {as_label(name, 16)}'
        length += len(name[:16])
    figure.update_layout(margin={"t": 6 + 13 * len(lines)}).add_annotation(
        text="<br>".join(lines),
        xref="paper",
        yref="paper",
        x=1,
        y=1,
        xanchor="right",
        yanchor="bottom",
        align="right",
        showarrow=False,
        font={"size": 10},
    )


def _are_shares(values: pd.Series) -> bool:
    return values.name in ("Influence", "Passivity", "PageRank")


def _log_scale(values: pd.Series) -> tuple[pd.Series, dict[str, Any]]:
    """Logarithms, with the values too small to matter gathered at the first tick."""
    is_count = values.dtype.kind in "iu"
    low = -0.5 if is_count else np.floor(np.log10(max(values.mean(), 1e-12) / 10))
    places = np.log10(values.clip(lower=10**low))
    high = max(np.ceil(4 * places.max()) / 4, low + 1)
    powers = np.arange(np.floor(low) + 1, np.floor(high) + 1)

    def written(power: float) -> str:
        return f"{10 ** (power + 2):g}%" if _are_shares(values) else f"{10**power:,g}"

    start = max(low, np.floor(places.min())) if is_count else low
    return places, {
        "range": [start - 0.15, high + 0.25],
        "tickvals": [low, *powers],
        "ticktext": ["0" if is_count else f"≤{written(low)}", *map(written, powers)],
        "zeroline": False,
    }


def _ring(figure: go.Figure, x: float, y: float, name: str, *, label_on_left: bool) -> None:
    ring = {"symbol": "circle-open", "size": 14, "color": RED, "line": {"width": 2}}
    figure.add_scatter(x=[x], y=[y], marker=ring, hoverinfo="skip", showlegend=False)
    figure.add_annotation(
        x=x,
        y=y,
        text=f"<b>{as_label(name, 24)}</b>",
        showarrow=False,
        xanchor="right" if label_on_left else "left",
        yanchor="bottom",
        xshift=-3 if label_on_left else 3,
        yshift=5,
        font={"size": 11},
    )


def plot_convergence(changes: Sequence[float], *, at: int | None = None) -> go.Figure:
    """How much each iteration changed the scores, with iteration ``at`` marked."""
    steps, sizes = np.arange(1, len(changes) + 1), np.maximum(changes, 1e-16)
    shown = np.unique(np.linspace(0, len(steps) - 1, 400).astype(int))
    hover = "iteration %{x}: %{y:.1e}<extra></extra>"
    traces = [
        go.Scatter(
            x=steps[shown], y=sizes[shown], mode="lines", line_color=BLUE, hovertemplate=hover
        )
    ]
    if at is not None:
        marker = {"color": BLUE, "size": 9}
        traces.append(go.Scatter(x=[at], y=[sizes[at - 1]], marker=marker, hovertemplate=hover))
    return themed(
        traces,
        xaxis={"title": "iteration", "zeroline": False},
        yaxis={
            "title": "change",
            "type": "log",
            "exponentformat": "power",
            "tickfont": {"size": 9},
        },
        showlegend=False,
    )


def plot_attention(evaluation: pd.DataFrame) -> go.Figure:
    """What ``evaluate_influence`` returns: each measure's correlation, with its interval."""
    traces = [
        go.Scatter(
            x=[row.spearman],
            y=[row.Index],
            error_x={
                "array": [row.high - row.spearman],
                "arrayminus": [row.spearman - row.low],
                "width": 0,
            },
            marker={"size": 9, "color": BLUE if row.Index == "Influence" else GREY},
            hovertemplate=f"ρ %{{x:.2f}}<br>R² of the ceiling {row.ceiling_r2:.2f}<extra></extra>",
        )
        for row in evaluation.itertuples()
    ]
    return themed(
        traces,
        xaxis={"title": "Spearman's ρ with attention", "rangemode": "tozero"},
        yaxis={"autorange": "reversed", "showgrid": False, "ticklabelstandoff": 6, "dtick": 1},
        showlegend=False,
    )


def plot_agreement(taus: pd.DataFrame) -> go.Figure:
    """Kendall's τ for each pair of rankings, from ``compare().corr(method="kendall")``."""
    names = [as_label(_SHORT_NAMES.get(name, name)) for name in taus.columns]
    below = taus.where(np.tri(len(taus), k=-1, dtype=bool)).iloc[1:, :-1]
    cells = go.Heatmap(
        z=below.to_numpy(),
        x=names[:-1],
        y=names[1:],
        text=below.map(lambda tau: "" if pd.isna(tau) else f"{tau:.2f}").to_numpy(),
        texttemplate="%{text}",
        zmin=-1,
        zmax=1,
        colorscale=DIVERGING,
        showscale=False,
        xgap=3,
        ygap=3,
        hoverongaps=False,
        hovertemplate="%{y} and %{x}: τ = %{z:.2f}<extra></extra>",
    )
    axis = {"showgrid": False, "ticks": "", "tickfont": {"size": 10}}
    return themed([cells], xaxis=axis, yaxis={**axis, "autorange": "reversed"})


def plot_homophily(tests: pd.DataFrame, *, level: float = 0.01) -> go.Figure:
    """What ``measure_homophily`` returns: the share of users with a significant difference."""
    bars = go.Bar(
        x=[question.replace(" against ", " against<br>") for question in tests.index],
        y=tests["significant"],
        width=0.5,
        marker_color=BLUE,
        texttemplate="%{y:.0%}",
        textposition="outside",
        cliponaxis=False,
        customdata=tests[["users", "first", "second"]].to_numpy(),
        hovertemplate="%{customdata[0]} users tested<br>mean distance %{customdata[1]:.2f} "
        "against %{customdata[2]:.2f}<extra></extra>",
    )
    figure = themed(
        [bars],
        xaxis={"tickangle": 0, "range": [-0.5, len(tests) - 0.5]},
        yaxis={"title": "users significantly nearer", "tickformat": ".0%", "range": [0, 1.12]},
    )
    return figure.add_hline(level, line={"color": GREY, "dash": "dot", "width": 1.5})


def plot_followees(outranking: pd.DataFrame, *, n_strangers: int = 10) -> go.Figure:
    """What ``evaluate_followees`` returns, with chance marked."""
    traces, key = [], []
    for method, counts in outranking.items():
        name, (symbol, sign, colour) = _SHORT_NAMES.get(method, method), _MARKS[method]
        marker = {"color": colour, "symbol": symbol, "size": 8}
        traces.append(
            go.Scatter(
                x=counts,
                y=counts.index,
                name=name,
                mode="markers",
                marker=marker,
                hovertemplate="%{x:.1f}",
            )
        )
        key.append((sign, colour, name))
    figure = themed(
        reversed(traces),
        xaxis={
            "title": f"strangers ranked higher, of {n_strangers}",
            "range": [-0.4, n_strangers + 0.4],
        },
        yaxis={"autorange": "reversed", "dtick": 1, "tickfont": {"size": 10}},
        showlegend=False,
        hovermode="y unified",
    )
    _add_key(figure, key)
    return figure.add_vline(n_strangers / 2, line={"color": GREY, "dash": "dot", "width": 1.5})
