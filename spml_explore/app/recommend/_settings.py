"""What can be set in the Recommend tab."""

from dataclasses import dataclass
from typing import Any

from .._files import column, day_first, given, is_your_file
from .._layout import Preset
from .._settings import Settings, choice, search, search_many, slider, switch, upload
from .._sources import Example, source

EXAMPLES = {
    "tastes": Example(
        "Generated tastes",
        "make_tastes",
        note="Each generated viewer loves one genre and likes a second.",
        random_state=0,
    )
}
SPLITS = {"per_user": "Each user's history in half", "global": "All views at one date"}


@dataclass(frozen=True)
class RecommendSettings(Settings):
    views: str = source("Views", EXAMPLES, ["movielens"])
    file: tuple = upload("Who viewed what", hint="CSV or Excel.", when=is_your_file)
    untimed: bool = switch(
        "No times: rows are in order",
        help="Tick this if the file has no times.",
        when=is_your_file,
    )
    user: str = search("Recommend for", redraw=True)
    titles: tuple = search_many("Or pick titles yourself", redraw=True)
    item: str = search("Explain", redraw=True, when=lambda s: False)
    dummy: float = slider(
        "Dummy",
        0.5,
        0,
        0.9,
        0.05,
        help="The chance of giving up at each step. It keeps walks short.",
    )
    injection: float = slider(
        "Injection",
        0.5,
        0.05,
        0.95,
        0.05,
        help="The chance of stopping at an item with one viewer.",
    )
    hub_damping: float = slider(
        "Hub damping", 0.0, 0, 1, 0.05, help="Walks stop less often at popular items."
    )
    focus: float = slider(
        "Focus", 2.5, 1, 5, 0.5, help="How much walks prefer viewers who share many items."
    )
    split: str = choice("Split in time", SPLITS, folded=True)
    user_column: str = column("Column of users")
    item_column: str = column("Column of items")
    time_column: str = column("Column of times")
    dayfirst: bool | None = day_first()

    def model_options(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("dummy", "injection", "hub_damping", "focus")
        }

    def reading_options(self) -> dict[str, Any]:
        times = {"time": self.time_column, "dayfirst": self.dayfirst}
        return given(
            source=self.user_column,
            target=self.item_column,
            weight=False,
            **({"time": False} if self.untimed else times),
        )


PRESETS = (
    Preset(
        "Your taste",
        "Three titles are enough to find a genre.",
        titles=("Western 4", "Western 9", "Musical 6"),
    ),
    Preset(
        "Adsorption-N",
        "The paper's plain walk wanders far and shuns popular items.",
        dummy=0,
        hub_damping=1,
        focus=1,
    ),
    Preset(
        "Adsorption-D",
        "The paper's dummy keeps the walk near, but it ends at rare items.",
        dummy=0.25,
        hub_damping=1,
        focus=1,
    ),
    Preset(
        "Long walks",
        "A walk that seldom stops forgets the user and finds what is popular.",
        dummy=0,
        injection=0.05,
        focus=1,
    ),
)
