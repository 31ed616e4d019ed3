"""A small panel that uses every shared part."""

import threading
from dataclasses import dataclass

import pandas as pd

from spml_explore.app._content import Options, Sentence, Table
from spml_explore.app._layout import Card, Preset, View
from spml_explore.app._panel import Panel
from spml_explore.app._settings import (
    Settings,
    choice,
    form,
    search,
    search_many,
    slider,
    stops,
    switch,
    upload,
)
from spml_explore.app._worker import Waiting
from spml_explore.data import InputError

NAMES = ["Ada", "Adam", "<img src=x onerror=alert(1)>", "=1+1", "Zoë"]
CARDS = (Card("names", "Names", picks="node"),)


@dataclass(frozen=True)
class ToySettings(Settings):
    start: int = slider("Start", 0, 0, 100)
    mood: str = choice("Mood", {m: m for m in ["fine", "refuse", "crash", "late", "wait", "slow"]})
    rate: object = stops("Rate", "auto", ["auto", 0.01, 1])
    loud: bool = switch("Loud")
    node: str = search("Node", redraw=True)
    team: tuple = search_many("Team", redraw=True)
    answers: dict = form("Answers", redraw=True)
    file: tuple = upload("File")


class ToyPanel(Panel):
    name = "toy"
    question = "What comes next?"
    how_it_works = "It counts."
    settings_type = ToySettings
    views = (
        View("live", "Live", ("names",), CARDS, transport="live"),
        View("same", "Same job", ("names",), CARDS, transport="live"),
        View("replay", "Replay", ("names",), CARDS, transport="replay", job="replay"),
    )
    presets = (Preset("Fifty", "Starts at 50.", start=50),)

    def __init__(self, data=None, **settings):
        super().__init__(data, **settings)
        self.runs = 0
        self.drawn = []
        self.is_grinding = threading.Event()

    def compute(self, settings):
        self.runs += 1
        if settings.mood == "refuse":
            raise InputError("Row 3 is empty.")
        if settings.mood == "crash":
            raise KeyError("oops")
        if settings.mood == "wait":
            raise Waiting("Choose a file.")
        while settings.mood == "slow":
            self.is_grinding.set()
            self.progress("Grinding", 0.5)
        for count in range(settings.start, settings.start + 5):
            if settings.mood == "late" and count == settings.start + 2:
                raise InputError("It broke halfway.")
            yield count

    def draw(self, settings, count):
        self.drawn.append(count)
        if settings.node == "Zoë":
            raise InputError("Zoë cannot be drawn.")
        return {
            "sentence": Sentence("At {} with {}.", count, settings.node or "nobody"),
            "names": Table(pd.DataFrame({"name": NAMES}), picks=NAMES),
            "node": Options(NAMES),
            "team": Options(NAMES),
        }

    def python(self, settings, count):
        return f"print({count})"

    def downloads(self, settings, count):
        return {"count.txt": lambda: str(count).encode()}
