"""What can be set in the Recommend tab."""

from dataclasses import dataclass
from typing import Any

from .._layout import Preset
from .._settings import Settings, choice, search, search_many, slider, switch, text, upload
from .._sources import YOUR_FILE, Example, source

EXAMPLES = {
    "tastes": Example(
        "Generated tastes",
        "make_tastes",
        note="Each generated viewer loves one genre and likes a second.",
        random_state=0,
    )
}
SPLITS = {"per_user": "Each user's history in half", "global": "All views at one date"}


def _is_your_file(settings: Any) -> bool:
    return bool(settings.views == YOUR_FILE)


def _column(label: str) -> Any:
    return text(label, hint="guessed", folded=True, when=_is_your_file)


@dataclass(frozen=True)
class RecommendSettings(Settings):
    views: str = source("Views", EXAMPLES, ["movielens"])
    file: tuple = upload("Who viewed what", hint="CSV or Excel.", when=_is_your_file)
    untimed: bool = switch(
        "No times: rows are in order",
        help="Tick this if the file has no times.",
        when=_is_your_file,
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
    user_column: str = _column("Column of users")
    item_column: str = _column("Column of items")
    time_column: str = _column("Column of times")
    day_first: bool | None = choice(
        "01/02/2024 is in",
        {None: "Whichever the file implies", True: "February", False: "January"},
        folded=True,
        when=_is_your_file,
    )

    def model_options(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("dummy", "injection", "hub_damping", "focus")
        }

    def reading_options(self) -> dict[str, Any]:
        columns = {"source": self.user_column, "target": self.item_column, "time": self.time_column}
        named: dict[str, Any] = {key: name.strip() for key, name in columns.items() if name.strip()}
        if self.untimed:
            named["time"] = False
        elif self.day_first is not None:
            named["dayfirst"] = self.day_first
        return named | {"weight": False}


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
