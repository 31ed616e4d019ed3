"""What can be set in the Over time tab."""

from dataclasses import dataclass
from typing import Any

from .._files import column, day_first, given, is_your_file
from .._layout import Preset
from .._settings import Settings, choice, search, slider, switch, upload
from .._sources import Example, source

EXAMPLES = {
    "careers": Example(
        "Generated careers",
        "make_careers",
        note="Planted: Author 1 leaves Databases for Learning in 2013, and others follow.",
    )
}
AGGREGATIONS = {
    "window": "A sliding window",
    "global": "Everything so far",
    "exponential": "Everything, fading",
}


@dataclass(frozen=True)
class OverTimeSettings(Settings):
    events: str = source("Events", EXAMPLES, ["dblp", "ml-conferences", "movielens"])
    file: tuple = upload("Who, what and when", hint="CSV or Excel.", when=is_your_file)
    query: str = search("Seen from", when=lambda s: s.view == "proximity")
    side: str = choice("Rank each")
    aggregation: str = choice("What counts", AGGREGATIONS)
    window: int = slider("Window, in steps", 1, 1, 12, when=lambda s: s.aggregation == "window")
    half_life: float = slider(
        "Half-life, in steps", 1.0, 0.5, 8, 0.5, when=lambda s: s.aggregation == "exponential"
    )
    follow: str = search("Follow", redraw=True, help="Or click a line or a row.")
    top: int = slider("Ranks drawn", 5, 2, 15, redraw=True)
    since: str = choice(
        "Since", {"first": "the start", "previous": "a step ago"}, redraw=True, card="movers"
    )
    period: str = choice("Length of a step", folded=True)
    restart: float = slider("Restart probability", 0.15, 0.01, 0.99, 0.01, folded=True)
    fixed: bool = switch(
        "Hold the degrees fixed",
        folded=True,
        when=lambda s: s.aggregation != "exponential",
        help="Then new links never lower a score, and direct links count most.",
    )
    source_column: str = column("Source column")
    target_column: str = column("Target column")
    time_column: str = column("Time column")
    weight_column: str = column("Weight column")
    dayfirst: bool | None = day_first()

    def tracking_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"aggregation": self.aggregation}
        if self.aggregation == "window":
            options["window"] = self.window
        if self.aggregation == "exponential":
            options["half_life"] = self.half_life
        elif self.fixed:
            options["degrees"] = "fixed"
        return options | {"damping": round(1 - self.restart, 10)}

    def reading_options(self) -> dict[str, Any]:
        roles = ("source", "target", "time", "weight")
        columns = {role: getattr(self, f"{role}_column") for role in roles}
        return given(**columns, dayfirst=self.dayfirst)


PRESETS = (
    Preset("A change of field", "A short window shows the change in the year that it happens."),
    Preset("A long memory", "Counting everything so far hides the change.", aggregation="global"),
    Preset(
        "Fading",
        "A fading past is smoother, and a little late.",
        aggregation="exponential",
        half_life=2,
    ),
    Preset(
        "Fields draw together",
        "As authors move, one venue nears another.",
        query="Databases A",
        follow="Learning A",
        aggregation="global",
    ),
    Preset("A field rises", "Learning becomes the most central.", view="centrality", window=3),
)
