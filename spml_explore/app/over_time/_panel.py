"""The Over time tab: how the ranking by proximity, or by centrality, changes."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import pandas as pd

from spml_explore import data, walks
from spml_explore.data import Events, InputError

from .._content import Options
from .._files import sample
from .._layout import Card, View
from .._panel import Panel
from .._scripts import assignment
from .._worker import Waiting
from ._drawing import draw_step, followed_node
from ._history import History
from ._settings import PRESETS, OverTimeSettings

_CARDS = (
    Card("bumps", "The top ranks", picks="follow"),
    Card("ranking", "Ranking", picks="follow"),
    Card("movers", "Risers and fallers", picks="follow"),
    Card("trail", "The followed node"),
)
_MOST_ROWS = 1_000_000
_CALENDAR = ("year", "quarter", "month", "week", "day", "hour")
_WHAT_TO_BRING = sample(
    "bumps",
    "A row for each event",
    "Times may be years, dates or seconds since 1970. A weight is optional.",
    {
        "customer": ["c1", "c2", "c1"],
        "product": ["Tea", "Tea", "Coffee"],
        "date": ["2024-01-15", "2024-02-03", "2024-03-20"],
    },
)
HOW_IT_WORKS = """
<p>Events link two kinds of node, such as authors and venues. At each step, the events that count
make a matrix of weights <i>M</i>, and a random walk with restart on it ranks the nodes.
<b>Proximity</b> walks from one query. <b>Centrality</b> averages the walks from every node.</p>
<p>Every walk alternates between the two sides, so all of them follow from one small matrix, only as
large as the smaller side:</p>
<p class="formula"><i>C</i> = (<i>I</i> − <i>c</i>² <i>M<sub>c</sub> M<sub>r</sub></i>)⁻¹</p>
<p>Here <i>M<sub>r</sub></i> and <i>M<sub>c</sub></i> hold the chances of a step from a row and from
a column, and 1 − <i>c</i> is the restart probability. A few new events change <i>C</i> by a matrix
of low rank, so it can be <b>updated</b> exactly rather than inverted again.</p>
<p>A <b>sliding window</b> forgets old events at once, and <b>fading</b> halves their weight every
half-life. Both notice a change sooner than counting everything so far, and both are noisier.</p>
"""


class Moment(NamedTuple):
    history: History
    step: int


def _view(name: str) -> View:
    grid = ("bumps ranking", "trail movers")
    shape: dict[str, Any] = {"columns": (1.9, 1), "rows": (1.25, 1), "transport": "replay"}
    return View(name, name.title(), grid, _CARDS, job=name, **shape)


class OverTimePanel(Panel[OverTimeSettings, Moment]):
    """Rankings over time. ``data`` is ``Events``."""

    name = "over-time"
    question = "How has closeness changed?"
    how_it_works = HOW_IT_WORKS
    settings_type = OverTimeSettings
    views = (_view("proximity"), _view("centrality"))
    presets = PRESETS

    def compute(self, settings: OverTimeSettings) -> Iterator[Moment]:
        given = self.load(settings, "events", partial(self._read, settings))
        if not isinstance(given, Events):
            raise InputError("This panel takes Events, as read_events returns them.")
        period = _periods(given).get(settings.period, given.period)
        rebin = partial(given.with_period, period)
        events = (
            given if period == given.period else self.remember("binned", (given, period), rebin)
        )
        side = settings.side if settings.side in ("source", "target") else _usual_side(events)
        options = {"side": side, **settings.tracking_options()}
        if len(events.times) * len(events.table[side].cat.categories) > _MOST_ROWS:
            options["top"] = _MOST_ROWS // len(events.times)

        def report(done: int, total: int) -> None:
            self.progress(f"Ranking step {done} of {total}", done / total)

        if settings.view == "centrality":
            query, table = None, walks.track_centrality(events, progress=report, **options)
        else:
            query = self._queries(events).get(settings.query) or _busiest(events)
            table = walks.track_proximity(
                events, query[0], query_side=query[1], progress=report, **options
            )
        history = History(events, query, side, options, table)
        yield from (Moment(history, step) for step in range(len(events.times)))

    def pace(self, settings: OverTimeSettings) -> float:
        return 0.6

    def draw(self, settings: OverTimeSettings, result: Moment) -> dict[str, Any]:
        history, events = result.history, result.history.events
        offers = self.remember("offers", history, partial(self._offers, history))
        if history.table.empty:
            nothing = "Nothing is ranked at any step. Try another query, side or a longer window."
            return offers | {"sentence": nothing, "step": str(events.times[result.step])}
        names = self.remember("names", (events, history.side), lambda: _names(events, history.side))
        follow = Options(names, shown=followed_node(settings, history))
        return offers | draw_step(settings, history, result.step) | {"follow": follow}

    def python(self, settings: OverTimeSettings, result: Moment) -> str:
        history, events = result.history, result.history.events
        files = [repr(file.name) for file in settings.file]
        reading = assignment("events", "data", "read_events", *files, **settings.reading_options())
        lines = [self.loading_code(settings, "events", "events", reading)]
        if settings.period in _periods(events):
            lines.append(f"events = events.with_period({events.period!r})")
        function, arguments, options = "track_centrality", ["events"], history.options
        if history.query is not None:
            name, side = history.query
            function, arguments = "track_proximity", ["events", repr(name)]
            options = {"query_side": side, **options}
        digits = f"{{:{history.score_format(result.step)}}}"
        return "\n".join(
            [
                *lines,
                assignment("history", "walks", function, *arguments, **options),
                f'ranking = history[history["time"] == {events.times.tolist()[result.step]!r}]',
                f'print(ranking.head(10).to_string(index=False, float_format="{digits}".format))',
            ]
        )

    def downloads(self, settings: OverTimeSettings, result: Moment) -> dict[str, Callable[[], Any]]:
        return {f"{settings.view}-over-time.csv": result.history.table.copy}

    def _read(self, settings: OverTimeSettings) -> Events:
        if not settings.file:
            raise Waiting("Choose a file of events.", **_WHAT_TO_BRING)
        file, options = settings.file[0], settings.reading_options()
        read = partial(data.read_events, file.open(), **options)
        return self.remember("file", (file, options), read)

    def _queries(self, events: Events) -> dict[str, tuple[str, str]]:
        """Each node's name and side, by what the search box calls it."""

        def both_sides() -> dict[str, tuple[str, str]]:
            sources = {name: (name, "source") for name in events.sources}
            suffix = f" ({events.target_name})"
            return {
                name + suffix * (name in sources): (name, "target") for name in events.targets
            } | sources

        return self.remember("queries", events, both_sides)

    def _offers(self, history: History) -> dict[str, Options]:
        events = history.events
        sides = {"target": events.target_name, "source": events.source_name}
        return {
            "query": Options(self._queries(events).keys(), shown=_busiest(events)[0]),
            "side": Options(sides, shown=history.side),
            "period": Options(_periods(events).keys(), shown=str(events.period)),
        }


def _names(events: Events, side: str) -> dict[str, str]:
    return {name: name for name in events.table[side].cat.categories}


@lru_cache(maxsize=2)
def _busiest(events: Events) -> tuple[str, str]:
    """The source that is active at the most steps and, among those, has the most events."""
    steps = pd.Series(events.steps).groupby(events.table["source"], observed=True)
    activity = steps.nunique() * len(events) + steps.size()
    return str(activity.idxmax()), "source"


@lru_cache(maxsize=2)
def _usual_side(events: Events) -> str:
    """Targets, unless each occurs at only one step, as papers do."""
    steps = pd.Series(events.steps).groupby(events.table["target"], observed=True).nunique()
    return "source" if steps.max() == 1 < len(events.times) else "target"


@lru_cache(maxsize=2)
def _periods(events: Events) -> dict[str, Any]:
    """The lengths of step on offer, by their labels."""
    if isinstance(events.period, str):
        return {name: name for name in _CALENDAR}
    usual: Any = events.with_period(None).period
    return {
        str(width): width
        for width in sorted({events.period, *(usual * k for k in (1, 2, 3, 5, 10))})
    }
