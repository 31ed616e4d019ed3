"""Figures of what a ``LinkModel`` learned, and of how well it predicts links."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from spml_explore.data import InputError

from ._theme import (
    BLUE,
    CATEGORIES,
    DIVERGING,
    FAINT,
    GREEN,
    GREY,
    OLIVE,
    ORANGE,
    PINK,
    RED,
    SEQUENTIAL,
    VIOLET,
    as_label,
    themed,
)

if TYPE_CHECKING:
    from spml_explore.metric import LinkEvaluation

__all__ = [
    "plot_affinities",
    "plot_comparison",
    "plot_embedding",
    "plot_explanation",
    "plot_feature_weights",
    "plot_importance",
    "plot_learning_curve",
    "plot_roc",
]

_LINES: dict[str, dict[str, Any]] = {
    "SPML": {"color": BLUE, "width": 3},
    "Euclidean": {"color": GREY},
    "Degree": {"color": GREY, "dash": "dot"},
    "SVM": {"color": ORANGE},
    "Boosted trees": {"color": GREEN},
    "RTM": {"color": PINK},
    "DDML": {"color": VIOLET},
}
_MEASURES = {"fall": "fall in AUC when shuffled", "weight": "share of M's diagonal"}
_DIRECTIONS = {"alike": BLUE, "opposites": RED}
_CORNER = {"orientation": "v", "x": 1, "xanchor": "right", "y": 0.02, "yanchor": "bottom"}
_ABOVE = {"xref": "container", "yref": "container", "x": 0, "y": 1, "yanchor": "top"}
_FEWEST_ROWS = 3  # so that a lone bar is not a slab
_LABEL_WIDTH = 22
_CLEAR = "rgba(0, 0, 0, 0)"


def plot_roc(result: "LinkEvaluation") -> go.Figure:
    """Each method's mean ROC curve on held-out nodes, with its AUC in the legend."""
    chance = {"x": [0, 1], "y": [0, 1], "line": {"color": FAINT, "width": 1}, "hoverinfo": "skip"}
    traces = [{**chance, "mode": "lines", "showlegend": False}]
    curves = dict(list(result.roc.groupby("method")))
    # The model is drawn last, so that it lies on top.
    for method, auc in result.summary()["auc"][::-1].items():
        traces.append(
            {
                "x": curves[method]["false_positive_rate"].to_numpy(np.float32),
                "y": curves[method]["true_positive_rate"].to_numpy(np.float32),
                "mode": "lines",
                "name": f"{auc:.3f} {as_label(method)}",
                "legendrank": round(1e6 * (1 - auc)),
                "line": {"width": 1.6, **_LINES.get(str(method), {"color": OLIVE})},
                "hovertemplate": "finds %{y:.0%} of links<br>and %{x:.0%} of non-links",
            }
        )
    rate = {"range": [-0.02, 1.02], "tickvals": [0, 0.5, 1], "zeroline": False}
    return themed(
        traces,
        xaxis={"title": {"text": "false positive rate"}, **rate},
        yaxis={"title": {"text": "true positive rate"}, **rate},
        legend=_CORNER,
    )


def plot_learning_curve(
    steps: Sequence[int],
    training: Sequence[float],
    held_out: Sequence[float],
    *,
    baseline: float | None = None,
    last_step: int | None = None,
) -> go.Figure:
    """AUC step by step. ``baseline`` is plain distance's; ``last_step`` fixes the axis's end."""
    end = max(last_step or 0, *steps, 10)
    dotted = {"color": BLUE, "width": 1.6, "dash": "dot"}
    traces: list[dict[str, Any]] = [
        {"x": list(steps), "y": list(held_out), "name": "held-out", "line": _LINES["SPML"]},
        {"x": list(steps), "y": list(training), "name": "training", "line": dotted},
    ]
    if baseline is not None:
        flat = {"x": [1, end], "y": [baseline] * 2, "line": {"color": GREY, "width": 1.6}}
        traces.append({**flat, "name": "Euclidean"})
    look = {"mode": "lines", "hovertemplate": "step %{x:,}: AUC %{y:.3f}"}
    return themed(
        [{**trace, **look} for trace in traces],
        xaxis={"title": {"text": "step"}, "type": "log", "range": [0, np.log10(end)], "dtick": 1},
        yaxis={"title": {"text": "AUC"}},
        legend=_ABOVE,
    )


def plot_importance(
    result: "LinkEvaluation", *, measure: str = "fall", max_fields: int = 12
) -> go.Figure:
    """A bar a field: the ``"fall"`` in AUC with its 95% interval, or the paper's ``"weight"``.

    A field that was tested and does not beat chance is grey.
    """
    axis_title = _axis_title(measure)
    table = result.importance.head(max_fields).assign(row=lambda t: np.arange(len(t)))
    kinds = table["direction"].where(table["explains"] | table["low"].isna(), "chance")
    traces: list[dict[str, Any]] = []
    for kind, rows in table.groupby(kinds):
        bar = _bars(rows[measure], rows["row"], rows.index, _DIRECTIONS.get(str(kind), FAINT))
        if measure == "fall" and rows["low"].notna().all():
            reach = (rows["high"] - rows["fall"]).tolist()
            bar["error_x"] = {"array": reach, "color": GREY, "thickness": 1.5, "width": 3}
        name = "within chance" if kind == "chance" else f"{kind} attract"
        traces.append({**bar, "name": name, "legendrank": len(traces) + 9 * (kind == "chance")})
    return themed(
        traces,
        xaxis={"title": {"text": axis_title}},
        yaxis=_named_rows(table.index),
        barmode="overlay",
        showlegend=True,
        legend=_ABOVE,
    )


def plot_feature_weights(weights: pd.DataFrame, field: str, *, max_features: int = 12) -> go.Figure:
    """The heaviest single features of one field, from ``LinkModel.feature_weights``."""
    own = weights[weights["field"] == field]
    if own.empty:
        raise InputError(f"The model has no field {field!r}.")
    heaviest = own.loc[own["weight"].abs().nlargest(max_features).index]
    heaviest = heaviest.sort_values("weight", ascending=False)
    names = heaviest["feature"]
    for part in dict.fromkeys([field, *field.split(" × ")]):
        names = names.str.replace(f"{part} = ", "", regex=False)
    return _signed_bars(heaviest["weight"], names, "weight in M")


def plot_explanation(terms: pd.Series, *, max_fields: int = 20) -> go.Figure:
    """The terms of ``LinkModel.explain``, from the one that holds the pair closest."""
    shown = terms.iloc[np.argsort(-terms.abs().to_numpy(), kind="stable")[:max_fields]]
    shown = shown.sort_values(ascending=False, kind="stable")
    if len(terms) > max_fields:
        shown[f"{len(terms) - max_fields} more"] = terms.sum() - shown.sum()
    labels = {"text": [f"{term + 0:+.2f}" if term else "0" for term in shown], "cliponaxis": False}
    figure = _signed_bars(shown, shown.index, "← holds them apart · draws them together →")
    reach = 1.25 * (shown.abs().max() or 1)
    figure.update_traces(textposition="outside", **labels)
    return figure.update_xaxes(range=[-reach, reach])


def plot_affinities(affinities: pd.DataFrame) -> go.Figure:
    """A heat map of ``LinkModel.affinities``: blue values attract, and red ones repel."""
    names = [as_label(value) for value in affinities.index]
    values = affinities.to_numpy()
    reach = np.abs(values).max() or 1
    heat: dict[str, Any] = {
        "type": "heatmap",
        "z": values.tolist(),
        "hovertext": [[f"{row} with {column}" for column in names] for row in names],
        "hovertemplate": "%{hovertext}: %{z:+.2f}<extra></extra>",
        "colorscale": DIVERGING,
        "zmin": -reach,
        "zmax": reach,
        "xgap": 2,
        "ygap": 2,
        "colorbar": {
            "thickness": 8,
            "outlinewidth": 0,
            "tickvals": [-reach, 0, reach],
            "ticktext": ["repel", "0", "attract"],
        },
    }
    traces, span = [heat], [-0.5, len(names) - 0.5]
    if len(names) <= 8:
        # A heat map's own labels would stay dark on a dark page.
        rows, columns = np.indices(values.shape).reshape(2, -1).tolist()
        text = [f"{value:.2f}" for value in values.ravel().round(2) + 0.0]
        traces.append({"x": columns, "y": rows, "text": text, "mode": "text", "hoverinfo": "skip"})
    axis = _named_rows(affinities.index) | {
        "title": {"text": as_label(affinities.index.name or "")}
    }
    return themed(traces, xaxis=axis | {"range": span}, yaxis=axis | {"range": span[::-1]})


def plot_embedding(
    embedding: pd.DataFrame,
    *,
    colour: pd.Series | None = None,
    selected: str | None = None,
    max_nodes: int = 1500,
) -> go.Figure:
    """The first two axes of ``LinkModel.embedding``. ``colour`` has a value a node, in its order.

    Beyond ``max_nodes``, a fixed random sample is drawn, and the figure says so.
    """
    if embedding.shape[1] < 2 or (colour is not None and len(colour) != len(embedding)):
        raise InputError("Give an embedding of two axes or more, and one colour value a node.")
    shown = np.sort(np.random.default_rng(0).permutation(len(embedding))[:max_nodes])
    points = embedding.iloc[shown, :2]
    marker = {"size": 7 if len(points) < 300 else 5, "opacity": 0.8}
    traces = []
    for rows, name, look in _colour_groups(None if colour is None else colour.iloc[shown]):
        group = points.iloc[rows]
        traces.append(
            {
                **_markers(group, marker | look),
                "name": name,
                "showlegend": bool(name),
                "hovertemplate": "%{text}" + ("" if name else "<extra></extra>"),
            }
        )
    if selected is not None and selected in embedding.index:
        ring = {"size": 15, "color": _CLEAR, "line": {"width": 2.5, "color": RED}}
        marked = _markers(embedding.loc[[selected]], ring)
        traces.append({**marked, "showlegend": False, "hoverinfo": "skip"})
    sample = f" ({len(points):,} of {len(embedding):,} shown)" * (len(points) < len(embedding))
    bare = {"showticklabels": False, "showgrid": False, "zeroline": False}
    return themed(
        traces,
        xaxis={"title": {"text": f"first axis{sample}"}, **bare},
        yaxis={"title": {"text": "second axis"}, **bare},
        legend={"orientation": "v", "x": 1, "y": 1, "yanchor": "top", "itemsizing": "constant"},
    )


def plot_comparison(
    results: Mapping[str, "LinkEvaluation"], *, measure: str = "fall", max_fields: int = 10
) -> go.Figure:
    """Several networks' importances side by side, a group of bars a field."""
    axis_title = _axis_title(measure)
    tables = {name: result.importance for name, result in results.items()}
    greatest = pd.concat(tables.values())["fall"].groupby(level=0).max()
    fields = greatest.nlargest(max_fields).index
    traces = []
    for position, (name, table) in enumerate(tables.items()):
        rows = table.reindex(fields)
        colour = CATEGORIES[position % len(CATEGORIES)]
        bar = _bars(rows[measure], np.arange(len(fields)), fields, colour)
        if measure == "fall":
            reach = (rows["high"] - rows["fall"]).tolist()
            bar["error_x"] = {"array": reach, "color": GREY, "thickness": 1, "width": 2}
        traces.append({**bar, "name": as_label(name, _LABEL_WIDTH), "width": None})
    return themed(
        traces,
        xaxis={"title": {"text": axis_title}},
        yaxis=_named_rows(fields),
        showlegend=True,
        legend=_ABOVE,
    )


def _axis_title(measure: str) -> str:
    if measure not in _MEASURES:
        raise InputError(f"measure must be 'fall' or 'weight', not {measure!r}.")
    return _MEASURES[measure]


def _named_rows(names: Any) -> dict[str, Any]:
    """Rows go by position, since plotly would merge equal labels and read "2008" as a number."""
    margin = 0.5 + max(0, _FEWEST_ROWS - len(names)) / 2
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [as_label(name, _LABEL_WIDTH) for name in names],
        "range": [len(names) - 1 + margin, -margin],
        "ticklabelstandoff": 4,
        "showgrid": False,
        "zeroline": False,
    }


def _bars(values: Any, rows: Any, names: Any, colour: Any) -> dict[str, Any]:
    return {
        "type": "bar",
        "orientation": "h",
        "x": np.asarray(values).tolist(),
        "y": np.asarray(rows).tolist(),
        "width": 0.65,
        "marker": {"color": colour},
        "customdata": list(names),
        "hovertext": [as_label(name) for name in names],
        "hovertemplate": "%{hovertext}: %{x:.3f}<extra></extra>",
    }


def _signed_bars(values: pd.Series, names: Any, axis_title: str) -> go.Figure:
    colours = [BLUE if value >= 0 else RED for value in values]
    bars = _bars(values, np.arange(len(values)), names, colours)
    return themed([bars], xaxis={"title": {"text": axis_title}}, yaxis=_named_rows(names))


def _markers(points: pd.DataFrame, marker: dict[str, Any]) -> dict[str, Any]:
    x, y = points.to_numpy(np.float32).T[:2]
    names = {"customdata": points.index.tolist(), "text": list(map(as_label, points.index))}
    return {"x": x, "y": y, "mode": "markers", "marker": marker, **names}


def _colour_groups(values: pd.Series | None) -> list[tuple[Any, str, dict[str, Any]]]:
    """Rows, their legend entry and their marker: a scale for numbers, else a colour a value."""
    if values is None:
        return [(slice(None), "", {"color": BLUE})]
    blank = values.isna().to_numpy()
    groups: list[tuple[Any, str, dict[str, Any]]] = []
    if values.dtype.kind in "iuf" and values.nunique() > len(CATEGORIES):
        scale = {"colorscale": SEQUENTIAL, "colorbar": {"thickness": 8, "outlinewidth": 0}}
        groups.append((~blank, "", {"color": values[~blank].to_numpy(np.float64), **scale}))
        return [(blank, "", {"color": FAINT}), *groups]
    codes, distinct = pd.factorize(values, sort=values.dtype != object)
    commonest = np.sort(np.argsort(-np.bincount(codes[~blank]), kind="stable")[: len(CATEGORIES)])
    for code, colour in zip(commonest, CATEGORIES, strict=False):
        value = f"{distinct[code]:g}" if values.dtype.kind == "f" else distinct[code]
        groups.append((codes == code, as_label(value, 14), {"color": colour}))
    if (rest := ~np.isin(codes, commonest)).any():
        groups.insert(0, (rest, "blank" if blank[rest].all() else "other", {"color": FAINT}))
    return groups
