"""Figures for random walks: scores on the graph, the solvers' costs, and the guided walk's test."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.sparse import csgraph

from spml_explore.data import Network

from ._theme import BLUE, FAINT, GREEN, GREY, ORANGE, PINK, RED, SKY, VIOLET, as_label, themed
from .unscramble import _segments

__all__ = ["layout_around", "plot_guided_test", "plot_reach", "plot_solvers", "plot_walk"]

SOLVER_COLOURS = {
    "Default": BLUE,
    "OnTheFly": GREY,
    "PreCompute": VIOLET,
    "Blk": PINK,
    "B_LIN": GREEN,
    "NB_LIN": ORANGE,
    "BB_LIN": SKY,
}
_MEASURES = {
    "setup_seconds": ("milliseconds", 1000),
    "query_seconds": ("milliseconds", 1000),
    "megabytes": ("megabytes", 1),
    "quality": ("% of the exact top 20's score", 100),
}
_METHOD_COLOURS = {"Guided walk": BLUE, "Plain walk": GREY, "Metric": GREEN}
_BY_SCORE = [[0, "rgba(160, 165, 175, 0.55)"], [0.45, SKY], [1, BLUE]]
_N_LABELS = 10
_MOST_HOPS = 6


def layout_around(net: Network, scores: np.ndarray, *, max_nodes: int = 100) -> pd.DataFrame:
    """An ``x`` and a ``y`` for every node or, in a larger network, for those that score best.

    The index holds the nodes' positions. Distances in the picture follow the number of hops.
    """
    import networkx as nx

    nodes = np.arange(len(net))
    if len(net) > max_nodes:
        best = np.argsort(-scores, kind="stable")[:max_nodes]
        nodes = np.sort(best[scores[best] > 0])
    hops = csgraph.shortest_path(net.adjacency[nodes][:, nodes], directed=False, unweighted=True)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    # A power under 1 opens up the crowded middle, and draws the outskirts in.
    wanted = {i: dict(enumerate(row)) for i, row in enumerate(hops**0.8)}
    places = nx.kamada_kawai_layout(nx.empty_graph(nodes.size), dist=wanted)
    return pd.DataFrame([places[i] for i in range(nodes.size)], nodes, ["x", "y"])


def plot_walk(
    net: Network,
    scores: np.ndarray,
    *,
    seeds: Sequence[int] = (),
    layout: pd.DataFrame | None = None,
    full_score: float | None = None,
) -> go.Figure:
    """The graph, with each node's area and colour showing its score and a ring round the seeds.

    ``layout`` comes from ``layout_around``. ``full_score`` gets the largest mark; by default it is
    the best score, other than that of a lone seed.
    """
    layout = layout_around(net, scores) if layout is None else layout
    nodes, points = layout.index.to_numpy(), layout.to_numpy()
    shown, is_seed = scores[nodes], np.isin(nodes, seeds)
    full_score = full_score or shown[~is_seed | (len(seeds) > 1)].max(initial=0) or 1
    level = np.sqrt(np.minimum(shown / full_score, 1))
    sizes = 5 + 23 * level
    among = net.adjacency[nodes][:, nodes]
    links = np.transpose(np.triu((among + among.T).toarray(), 1).nonzero())
    from_seed = is_seed[links].any(axis=1) & (is_seed.sum() == 1)
    names = [net.names[node] for node in nodes]
    marks = {
        "x": points[:, 0],
        "y": points[:, 1],
        "mode": "markers",
        "marker": {
            "size": sizes,
            "color": level,
            "colorscale": _BY_SCORE,
            "cmin": 0,
            "cmax": 1,
            "opacity": 0.95,
            "line": {"color": ORANGE, "width": 3 * is_seed},
        },
        "customdata": names,
        "hovertext": [f"{as_label(n, 60)}<br>{s:.2%}" for n, s in zip(names, shown, strict=True)],
        "hoverinfo": "text",
    }
    labels = [
        {"x": x, "y": y, "text": as_label(names[i], 24), "yshift": sizes[i] / 2 + 7}
        for i in _uncrowded(points, shown, names)
        for x, y in [points[i]]
    ]
    hidden = {"visible": False}
    return themed(
        [
            _segments(
                points, links[~from_seed], "", color=FAINT, width=min(0.8, 250 / (len(links) + 1))
            ),
            _segments(points, links[from_seed], "", color="rgba(230, 159, 0, 0.5)", width=1),
            marks,
        ],
        annotations=[
            {"showarrow": False, "font": {"size": 11, "shadow": "auto"}, **label}
            for label in labels
        ],
        xaxis=hidden | {"range": _padded(points[:, 0], 0.09)},
        yaxis=hidden | {"range": _padded(points[:, 1], 0.07)},
        showlegend=False,
    )


def _padded(values: np.ndarray, share: float) -> list[float]:
    margin = share * (np.ptp(values) or 1)
    return [values.min() - margin, values.max() + margin]


def _uncrowded(points: np.ndarray, scores: np.ndarray, names: Sequence[str]) -> list[int]:
    """The best few nodes whose labels would not overlap."""
    places = points / np.maximum(np.ptp(points, axis=0), 1e-9)
    widths = np.array([0.007 * min(len(name), 24) for name in names])
    chosen: list[int] = []
    for node in np.argsort(-scores, kind="stable")[: min(2 * _N_LABELS, (scores > 0).sum())]:
        across, up = np.abs(places[chosen] - places[node]).T
        if ((across > widths[chosen] + widths[node]) | (up > 0.04)).all():
            chosen.append(node)
    return chosen[:_N_LABELS]


def plot_reach(scores: np.ndarray, hops: np.ndarray) -> go.Figure:
    """The share of the walker's time at each number of hops from the seed, beside the share of
    the nodes that lie there."""
    reached = np.isfinite(hops)
    rings = np.minimum(hops[reached], _MOST_HOPS).astype(int)
    labels = [str(ring) if ring < _MOST_HOPS else f"{ring}+" for ring in range(rings.max() + 1)]
    shares = [
        ("walker's time", np.bincount(rings, scores[reached]), BLUE),
        ("nodes", np.bincount(rings) / len(hops), FAINT),
    ]
    return themed(
        (
            {"type": "bar", "x": labels, "y": share, "name": name, "marker": {"color": colour}}
            | {"hovertemplate": "%{y:.1%}"}
            for name, share, colour in shares
        ),
        xaxis={"title": "hops from the seed", "type": "category"},
        yaxis={"title": "share", "tickformat": ".0%", "range": [0, 1]},
    )


def plot_solvers(table: pd.DataFrame, measure: str, *, along: str = "rank") -> go.Figure:
    """One column of ``compare_solvers``' table against "rank" or "partitions".

    Vary only that option in the table. A solver that does not take it is a level, dashed line.
    """
    title, scale = _MEASURES[measure]
    stops = sorted(table[along].dropna().unique()) or [1]
    traces = []
    for solver, rows in table.dropna(subset=measure).groupby("solver", sort=False):
        varies = rows[along].notna().all()
        values = scale * rows[measure].to_numpy()
        traces.append(
            {
                "x": rows[along].to_numpy(float) if varies else stops,
                "y": values if varies else [values.mean()] * len(stops),
                "name": solver,
                "mode": "lines+markers" if varies or len(stops) == 1 else "lines",
                "line": {
                    "color": SOLVER_COLOURS.get(solver, RED),
                    "dash": "solid" if varies else "dash",
                },
                "hovertemplate": "%{y:.3~r}",
            }
        )
    logarithmic: dict[str, Any] = {
        "type": "log",
        "dtick": "D2",
        "tickformat": ".3~r",
        "minorloglabels": "complete",
    }
    values = table[measure].dropna()
    if len(values) and values.max() > 50 * values.min():
        logarithmic["dtick"] = 1
    return themed(
        traces,
        xaxis={"title": along, "type": "log", "tickvals": stops},
        yaxis={"title": title} | ({} if measure == "quality" else logarithmic),
    )


def plot_guided_test(table: pd.DataFrame, measure: str = "auc") -> go.Figure:
    """``evaluate_guided_walk``'s mean "auc" or "precision_at_10", by task and method."""
    means = table.groupby(["method", "task"], sort=False)[measure].mean()
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "x": means[method].index,
            "y": means[method].to_numpy(),
            "name": method,
            "marker": {"color": _METHOD_COLOURS[method]},
            "texttemplate": "%{y:.3f}",
            "textposition": "outside",
            "cliponaxis": False,
            "hovertemplate": "%{y:.3f}",
        }
        for method in table["method"].unique()
    ]
    title = "AUC (chance is 0.5)" if measure == "auc" else "precision at 10"
    return themed(traces, yaxis={"title": title, "range": [0, 1.15 * means.max()]})
