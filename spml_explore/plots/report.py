"""One HTML page that answers "what makes these nodes link?", and opens with no network."""

import html
import os
from collections.abc import Iterable
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from spml_explore import __version__
from spml_explore.data._export import write_atomically
from spml_explore.data._roles import notes_apart_from_roles

from .links import plot_affinities, plot_embedding, plot_importance, plot_roc

if TYPE_CHECKING:
    from spml_explore.metric import LinkEvaluation, LinkModel

__all__ = ["link_report", "write_link_report"]

_DEFAULT_TITLE = "What makes these nodes link?"
_MAX_FIELDS = 12
_MAX_HEAT_MAPS = 2
_MAX_TABLE_ROWS = 100
_METHODS = {"Euclidean": "plain distance", "Degree": "best-linked first"}


def link_report(
    model: "LinkModel", result: "LinkEvaluation", *, title: str = _DEFAULT_TITLE
) -> str:
    """The page for a fitted model and its ``evaluate_links`` result.

    It holds the nodes' names, so share it as you would share the data.
    """
    sections = [
        _importance_section(result),
        _accuracy_section(result),
        _affinity_section(model, result),
        _embedding_section(model, result),
        _data_section(model, result),
    ]
    page = Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return page.substitute(
        title=html.escape(title),
        headline=html.escape(result.headline),
        warnings="".join(f'<p class="warning">{html.escape(w)}</p>' for w in result.warnings),
        tiles=_tiles(model, result),
        sections="\n".join(filter(None, sections)),
        version=__version__,
        plotly=get_plotlyjs(),
    )


def write_link_report(
    model: "LinkModel",
    result: "LinkEvaluation",
    path: str | os.PathLike[str],
    *,
    title: str = _DEFAULT_TITLE,
) -> None:
    """Write ``link_report``'s page to a file, whole or not at all."""
    write_atomically(path, link_report(model, result, title=title).encode())


def _tiles(model: "LinkModel", result: "LinkEvaluation") -> str:
    net = model.network_
    aucs = {
        "AUC of the learned metric": result.auc,
        "with plain distance": result.baseline_auc,
        "with attributes shuffled": result.shuffled_auc,
    }
    tiles = {label: f"{auc:.2f}" for label, auc in aucs.items() if pd.notna(auc)}
    tiles |= {"nodes": f"{len(net):,}", "directed " * net.directed + "links": f"{net.n_links:,}"}
    return "".join(f"<div><b>{value}</b>{label}</div>" for label, value in tiles.items())


def _importance_section(result: "LinkEvaluation") -> str:
    importance = result.importance
    if importance.empty:
        return ""
    rows = [
        (
            row.Index,
            f"{row.fall:.3f}",
            f"{row.low:.3f} to {row.high:.3f}",
            f"{row.direction} attract" if row.explains else "within chance",
        )
        for row in importance.itertuples()
    ]
    height = 110 + 30 * min(len(importance), _MAX_FIELDS)
    return _section(
        "What explains the links?",
        "Each bar shows how far the AUC falls when held-out nodes swap that attribute at random. "
        "This shows what goes with linking, not what causes it.",
        _figure(plot_importance(result, max_fields=_MAX_FIELDS), height),
        _table(["Attribute", "Fall", "95% interval", "Verdict"], rows, numbers=(1, 2)),
    )


def _accuracy_section(result: "LinkEvaluation") -> str:
    rows = [
        (
            f"{method} ({_METHODS[method]})" if method in _METHODS else method,
            f"{auc:.3f}",
            f"{precision:.0%}",
        )
        for method, auc, precision in result.summary().itertuples()
    ]
    splits = result.scores["split"].nunique()
    means = f" Figures are means over {splits} splits." if splits > 1 else ""
    return _section(
        "How well does it predict?",
        "Some nodes were hidden, with their links, while each method learned. Each of them then "
        "ranked all other nodes. AUC is the chance that a true link ranks above a non-link: 0.5 is "
        f"a coin toss and 1 is perfect.{means}",
        _figure(plot_roc(result), 320),
        _table(["Method", "AUC", "Top ten that are links"], rows, numbers=(1, 2)),
    )


def _affinity_section(model: "LinkModel", result: "LinkEvaluation") -> str:
    if model.encoder_ is None:
        return ""
    fields = [field for field in result.explains if field in model.encoder_.columns_]
    tables = [model.affinities(field, max_values=12) for field in fields[:_MAX_HEAT_MAPS]]
    if not tables:
        return ""
    return _section(
        "What goes with what?",
        "For the attributes that matter most, blue pairs of values attract and orange pairs repel. "
        "An attribute with many values shows its twelve commonest.",
        *(_figure(plot_affinities(table), 400) for table in tables),
    )


def _embedding_section(model: "LinkModel", result: "LinkEvaluation") -> str:
    attributes = model.network_.attributes
    known = [name for name in result.explains if name in attributes]
    column = known[0] if known else None
    figure = plot_embedding(model.embedding(), colour=attributes[column] if column else None)
    return _section(
        "Who is close to whom?",
        "The nodes under the learned metric, flattened to its two main axes"
        f"{f' and coloured by {column}' if column else ''}. Nodes with the same attributes share a "
        "spot. Point at one for its name.",
        _figure(figure, 420, wide=True),
    )


def _data_section(model: "LinkModel", result: "LinkEvaluation") -> str:
    parts = []
    if (encoder := model.encoder_) is not None:
        guesses = encoder.guess_roles(model.network_.attributes, model.roles)
        rows = guesses.replace({"role": {"ignore": "left out"}}).itertuples()
        parts.append(_table(["Column", "Role", "Why"], rows))
    if notes := [*notes_apart_from_roles(model.network_.report), *result.notes]:
        parts.append(f"<ul>{''.join(f'<li>{html.escape(note)}</li>' for note in notes)}</ul>")
    return _section("How was the data read?", "", *parts) if parts else ""


def _section(heading: str, explanation: str, *parts: str) -> str:
    return (
        f"<section><h2>{heading}</h2><p>{html.escape(explanation)}</p>"
        f'<div class="parts">{"".join(parts)}</div></section>'
    )


def _figure(figure: go.Figure, height: int, *, wide: bool = False) -> str:
    return (
        f'<div class="figure{" wide" * wide}" style="height: {height}px" '
        f'data-figure="{html.escape(figure.to_json())}"></div>'
    )


def _table(header: list[str], rows: Iterable[tuple], numbers: tuple[int, ...] = ()) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        return (
            "<tr>"
            + "".join(
                f"<{tag}{' class=number' * (i in numbers)}>{html.escape(str(cell))}</{tag}>"
                for i, cell in enumerate(cells)
            )
            + "</tr>"
        )

    listed = list(rows)
    body = "".join(line("td", row) for row in listed[:_MAX_TABLE_ROWS])
    if (rest := len(listed) - _MAX_TABLE_ROWS) > 0:
        body += line("td", [f"and {rest:,} more"])
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
