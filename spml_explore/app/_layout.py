"""What a panel declares about its page: views, their cards, and presets."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Card:
    """A titled box for one figure, table or piece of text."""

    name: str
    title: str
    note: str = ""
    _: KW_ONLY
    picks: str = ""  # the setting that a click on a point (its customdata) or a row changes
    lags: bool = False  # redrawn only about once a second during a fast Play


@dataclass(frozen=True)
class View:
    """One screenful of cards. ``grid`` has a string a row, naming the card in each cell."""

    name: str
    label: str
    grid: tuple[str, ...]
    cards: tuple[Card, ...]
    _: KW_ONLY
    columns: tuple[float, ...] = ()  # relative widths; equal by default
    rows: tuple[float, ...] = ()
    # "live" plays the results as they are computed; "replay" computes all and opens on the last.
    transport: Literal["live", "replay"] | None = None
    job: str = ""  # views with the same job share one computation


class Preset:
    """Settings that make one point. The rest go back to their defaults."""

    def __init__(self, label: str, point: str, /, **changes: Any) -> None:
        self.label, self.point, self.changes = label, point, changes
