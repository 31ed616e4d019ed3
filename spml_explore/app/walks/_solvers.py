"""The Solvers view: what each costs, and what it keeps, as the rank or the partitions vary."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from spml_explore import walks
from spml_explore.data import Network
from spml_explore.plots import walks as plots

from .._content import Html, Sentence, escape
from .._layout import Card, View
from .._scripts import assignment
from ._settings import PARTITIONS, RANKS, WalkSettings

VIEW = View(
    "solvers",
    "Solvers",
    ("setup query table", "memory quality table"),
    (
        Card("setup", "Set-up time", "Dashed solvers do not use this option."),
        Card("query", "Time a query", "Timed now, on this machine."),
        Card("memory", "Memory kept"),
        Card("quality", "Quality", "The seed itself does not count."),
        Card("table", "At the chosen rank and partitions"),
    ),
    columns=(1, 1, 1.25),
    job="solvers",
)
_MEASURES = {
    "setup": "setup_seconds",
    "query": "query_seconds",
    "memory": "megabytes",
    "quality": "quality",
}
_WHAT_EACH_DOES = """
<p><b>Default</b> iterates with acceleration, or factorises a thin graph.</p>
<p><b>OnTheFly</b> spreads the walk a step at a time, for every query.</p>
<p><b>PreCompute</b> stores the answer to every query.</p>
<p><b>Blk</b> stores the answers within each partition, and ignores the links between them.</p>
<p><b>B_LIN</b> puts those links back, at low rank. <b>NB_LIN</b> uses low rank alone.</p>
<p><b>BB_LIN</b> stores the answers for the smaller side of a two-sided graph.</p>
"""


def _options(settings: WalkSettings) -> dict[str, Any]:
    return {
        "damping": settings.damping,
        "ranks": RANKS if settings.vary == "rank" else (settings.rank,),
        "partitions": PARTITIONS if settings.vary == "partitions" else (settings.partitions,),
    }


def compare(
    net: Network,
    settings: WalkSettings,
    remember: Callable[..., Any],
    progress: Callable[..., None],
) -> "Comparison":
    def report(done: int, total: int) -> None:
        progress(f"Timing solver {done + 1} of {total}", done / total)

    options = _options(settings)
    measure = partial(walks.compare_solvers, net, progress=report, **options)
    return Comparison(net, remember("comparison", (net, options), measure))


@dataclass(frozen=True, eq=False)
class Comparison:
    net: Network
    table: pd.DataFrame

    def draw(self, settings: WalkSettings) -> dict[str, Any]:
        chosen = self._chosen(settings)
        figures = {card: partial(self._figure, m, settings.vary) for card, m in _MEASURES.items()}
        return figures | {"sentence": _sentence(chosen), "table": _legend(chosen)}

    def code(self, settings: WalkSettings) -> str:
        rank, parts = min(settings.rank, len(self.net)), settings.partitions
        comparing = assignment("table", "walks", "compare_solvers", "net", **_options(settings))
        return (
            f"{comparing}\n"
            f'chosen = table["rank"].fillna({rank}).eq({rank})\n'
            f'chosen &= table["partitions"].fillna({parts}).eq({parts})\n'
            'quality = table[chosen].set_index("solver")["quality"].dropna()\n'
            'print(quality.to_string(float_format="{:.1%}".format))'
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"solvers.csv": self.table}

    def _figure(self, measure: str, along: str) -> Any:
        # The table beside the figures is their one legend.
        return plots.plot_solvers(self.table, measure, along=along).update_layout(showlegend=False)

    def _chosen(self, settings: WalkSettings) -> pd.DataFrame:
        wanted = {"rank": min(settings.rank, len(self.net)), "partitions": settings.partitions}
        matches = [self.table[name].fillna(value) == value for name, value in wanted.items()]
        return self.table[matches[0] & matches[1]].set_index("solver")


def _sentence(chosen: pd.DataFrame) -> Sentence:
    ran = chosen.dropna(subset="quality")
    speed = (ran.loc["OnTheFly", "query_seconds"] / ran["query_seconds"]).map("{:,.1f}×".format)
    exact = Sentence("The default is exact, at {} the speed of OnTheFly.", speed["Default"])
    if "B_LIN" not in ran.index:
        return exact + "B_LIN cannot run here: the table says why."
    kept = ran.loc["B_LIN", "quality"]
    return exact + Sentence("B_LIN keeps {:.1%} of the quality at {}.", kept, speed["B_LIN"])


def _legend(chosen: pd.DataFrame) -> Html:
    rows, refusals = "", ""
    for solver, row in chosen.iterrows():
        if row["note"]:
            refusals += f"<p class=muted>Not run: {escape(row['note'])}</p>"
            continue
        cells = (
            _rounded(1000 * row["setup_seconds"]),
            _rounded(1000 * row["query_seconds"]),
            _rounded(row["megabytes"]),
            f"{row['quality']:.1%}",
        )
        dot = f'<span style="color:{plots.SOLVER_COLOURS[solver]}">●</span>'
        numbers = "".join(f"<td class=number>{cell}</td>" for cell in cells)
        rows += f"<tr><td>{dot} {solver}</td>{numbers}</tr>"
    titles = ("set-up<br>ms", "query<br>ms", "MB", "quality")
    head = "".join(f"<th class=number>{title}</th>" for title in titles)
    table = f"<table><thead><tr><th>solver</th>{head}</tr></thead>{rows}</table>"
    return Html(table + refusals + _WHAT_EACH_DOES)


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2f}"
