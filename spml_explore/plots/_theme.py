"""The one look of every figure: colours, type, and how users' text is shown."""

import html
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's colour-blind safe hues; all of them read on both light and dark pages.
BLUE = "#2b7bd1"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
PINK = "#cc79a7"
SKY = "#56b4e9"
OLIVE = "#a39a2c"
VIOLET = "#8467d7"
GREY = "#8a919c"
FAINT = "rgba(138, 145, 156, 0.35)"
CATEGORIES = [BLUE, ORANGE, GREEN, PINK, SKY, RED, VIOLET, OLIVE]

# RED to BLUE, translucent so that "nothing" takes the page's colour and labels stay legible.
DIVERGING = [
    [0, "rgba(213, 94, 0, 0.72)"],
    [0.5, "rgba(160, 165, 175, 0.12)"],
    [1, "rgba(43, 123, 209, 0.72)"],
]
SEQUENTIAL = [[0, "rgba(160, 165, 175, 0.25)"], [0.4, SKY], [1, "#1558b0"]]

FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif'

_AXIS = {
    "automargin": True,
    "gridcolor": "rgba(138, 145, 156, 0.16)",
    "zerolinecolor": FAINT,
    "title": {"standoff": 6, "font": {"size": 12}},
    "tickfont": {"size": 11},
    "ticks": "",
    "ticklabelstandoff": 3,
}
_TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 12, "color": "#3b4350"},
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "colorway": CATEGORIES,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 11}},
        "hovermode": "closest",
        "hoverlabel": {"font": {"family": FONT}},
        "barcornerradius": 3,
    }
}


def themed(traces: Iterable[Any], **layout: Any) -> go.Figure:
    """A figure in the project's look. Traces may be plotly objects or plain dicts."""
    return go.Figure(list(traces), {"template": _TEMPLATE, **layout})


def as_label(value: object, width: int | None = None) -> str:
    """A user's text, safe in a plotly label or hover box, cut to ``width`` characters."""
    text = str(value)
    if width is not None and len(text) > width:
        text = text[: width - 1] + "…"
    # plotly reads tags, %{…} templates and $…$ formulas in labels.
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")
