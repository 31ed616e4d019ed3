"""Figures for the scramble experiment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ._theme import BLUE, DIVERGING, GREEN, GREY, ORANGE, PINK, RED, as_label, themed

__all__ = ["plot_metric", "plot_points", "plot_wrong_links"]

_RIGHT = "rgba(138, 145, 156, 0.55)"
_BY_POSITION = [[0, GREEN], [0.5, BLUE], [1, PINK]]


def _segments(points: np.ndarray, links: Any, name: str, **line: Any) -> dict[str, Any]:
    ends = np.full((len(links), 3, 2), np.nan, dtype=np.float32)  # the NaN lifts the pen
    ends[:, :2] = points[np.asarray(links, dtype=int).reshape(-1, 2)]
    x, y = ends.reshape(-1, 2).T
    return {"x": x, "y": y, "mode": "lines", "line": line, "name": name, "hoverinfo": "skip"}


def _rings(points: np.ndarray, nodes: Any, colour: str, symbol: str) -> dict[str, Any]:
    x, y = points[np.asarray(nodes, dtype=int)].T
    marker = {"size": 15, "symbol": symbol, "color": colour, "line": {"width": 2}}
    return {"x": x, "y": y, "mode": "markers", "marker": marker, "hoverinfo": "skip"}


def _ellipse(metric: np.ndarray, points: np.ndarray) -> dict[str, Any]:
    """The points equally far from the centre under the metric, sized to fit among the nodes."""
    strengths, directions = np.linalg.eigh(metric[:2, :2])
    strengths = np.maximum(strengths, max(strengths.max(), 1e-300) * 1e-4)
    angles = np.linspace(0, 2 * np.pi, 65)
    curve = np.column_stack([np.cos(angles), np.sin(angles)]) / np.sqrt(strengths) @ directions.T
    curve *= 0.55 * np.min(np.ptp(points, axis=0) / np.ptp(curve, axis=0))
    x, y = (curve + points.mean(axis=0)).astype(np.float32).T
    look = {"line": {"color": BLUE, "width": 2}, "fillcolor": "rgba(43, 123, 209, 0.12)"}
    return {"x": x, "y": y, "mode": "lines", "fill": "toself", "hoverinfo": "skip", **look}


def plot_points(
    points: np.ndarray,
    links: Any,
    *,
    wrong: Any = (),
    missing: Any = (),
    names: Sequence[str] | None = None,
    colours: Any = None,
    metric: np.ndarray | None = None,
    selected: int | None = None,
    neighbours: Any = (),
    impostors: Any = (),
    axis_titles: tuple[str, str] = ("feature 1", "feature 2"),
    reach: float | None = None,
) -> go.Figure:
    """Points in their first two dimensions, on equal scales, and pairs of them as links.

    ``wrong`` links are red and ``missing`` ones dotted. ``metric`` is drawn as an ellipse.
    A ``selected`` node's ``neighbours`` get a circle, and its ``impostors`` a square.
    ``reach`` fixes how far the axes run from 0, which keeps an animation steady.
    """
    flat = np.asarray(points, dtype=np.float32)[:, :2]
    labels = [f"Point {node}" for node in range(len(flat))] if names is None else list(names)
    nodes = {
        "x": flat[:, 0],
        "y": flat[:, 1],
        "mode": "markers",
        "marker": {
            "size": 7 if len(flat) <= 80 else 5,
            "color": BLUE if colours is None else np.asarray(colours, dtype=np.float32),
            "colorscale": _BY_POSITION,
        },
        "customdata": labels,
        "hovertext": [as_label(label) for label in labels],
        "hoverinfo": "text",
    }
    traces = [
        _segments(flat, links, "right", color=_RIGHT, width=1),
        _segments(flat, missing, "missing", color=ORANGE, width=1.5, dash="dot"),
        _segments(flat, wrong, "wrong", color=RED, width=1.8),
        *([] if metric is None else [_ellipse(metric, flat)]),
        nodes,
    ]
    if selected is not None:
        traces += [
            _rings(flat, neighbours, BLUE, "circle-open"),
            _rings(flat, impostors, RED, "square-open"),
            _rings(flat, [selected], ORANGE, "star"),
        ]
    limits = {} if reach is None else {"range": [-reach, reach]}
    x_axis, y_axis = (
        {
            "title": {"text": title, "font": {"size": 11, "color": GREY}},
            "showticklabels": False,
            "showgrid": False,
            "zeroline": False,
            "automargin": False,
            **limits,
        }
        for title in axis_titles
    )
    margin = {"l": 20, "r": 2, "t": 2, "b": 20}
    y_axis["scaleanchor"] = "x"
    return themed(traces, xaxis=x_axis, yaxis=y_axis, showlegend=False, margin=margin)


def plot_metric(metric: np.ndarray, *, names: Sequence[str] | None = None) -> go.Figure:
    """M as a heat map, scaled so that its largest entry is 1: only its shape matters."""
    size = len(metric)
    labels = [as_label(name) for name in names or range(1, size + 1)]
    cells = {
        "type": "heatmap",
        "z": np.round(metric / (np.abs(metric).max() or 1), 3),
        "x": labels,
        "y": labels,
        "zmin": -1,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "colorscale": DIVERGING,
        "colorbar": {"thickness": 8, "outlinewidth": 0, "tickvals": [-1, 0, 1], "xpad": 4},
        "texttemplate": "%{z:.2f}" if size <= 5 else "",
        "hovertemplate": "M[%{y}, %{x}] = %{z:.3f}<extra></extra>",
    }
    axis = {
        "title": {"text": "feature"},
        "type": "category",
        "showgrid": False,
        "constrain": "domain",
    }
    return themed([cells], xaxis=axis, yaxis={**axis, "autorange": "reversed", "scaleanchor": "x"})


def plot_wrong_links(
    steps: Sequence[int],
    n_wrong: Sequence[int],
    n_plain: Sequence[int],
    *,
    step_title: str = "step",
) -> go.Figure:
    """Wrong links at each step, beside those of plain distance."""
    last = max(steps[-1], 1)
    baseline = {
        "x": [*steps, last],
        "y": [*n_plain, n_plain[-1]],
        "mode": "lines",
        "name": "plain distance",
        "line": {"color": GREY, "dash": "dash", "width": 1.5, "shape": "hv"},
        "hoverinfo": "y+name",
    }
    learned = {
        "x": list(steps),
        "y": list(n_wrong),
        "mode": "lines+markers" if len(steps) < 40 else "lines",
        "name": "learned metric",
        "line": {"color": BLUE, "width": 2},
        "cliponaxis": False,
        "hovertemplate": f"{step_title} %{{x}}: %{{y}} wrong<extra></extra>",
    }
    return themed(
        [baseline, learned],
        xaxis={"title": {"text": step_title}, "range": [0, last], "dtick": 1 if last < 8 else None},
        yaxis={"title": {"text": "wrong links"}, "range": [0, 1.12 * max(*n_wrong, *n_plain, 4)]},
    )
