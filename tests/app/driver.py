"""Drives a panel as the browser would, with no browser."""

import asyncio
import contextlib
import html
import io
import json
import re
from pathlib import Path

from spml_explore.app._settings import Upload

NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?")


def plain(markup):
    return " ".join(html.unescape(re.sub(r"</?b>", "", markup)).split())


class Driver:
    """Every action waits until the panel has nothing left to do."""

    def __init__(self, panel):
        self.panel = panel
        self.parts = panel.widget.parts
        panel.pace = lambda settings: 0
        self.do(panel._stage.player.open)

    def do(self, action):
        async def until_idle():
            action()
            await asyncio.wait_for(self.panel._stage.player.until_idle(), 300)

        asyncio.run(until_idle())
        return self

    def set(self, **changes):
        return self.do(lambda: self.panel.update(**changes))

    def send(self, kind, **event):
        """An event of the page's, such as send("seek", position=0)."""
        return self.do(lambda: self.panel._stage._handle({"type": kind, **event}))

    def preset(self, label):
        return self.do(lambda: self.panel.apply_preset(label))

    def upload(self, name, *paths):
        return self.set(**{name: [Upload(Path(p).name, Path(p).read_bytes()) for p in paths]})

    def download(self, filename):
        received = []
        self.panel.widget.offer_download = lambda _, content: received.append(content)
        self.send("download", filename=filename)
        assert received, self.error
        return received[0]

    @property
    def error(self):
        return self.parts["state"]["error"]

    @property
    def sentence(self):
        return plain(self.parts["sentence"]["html"])

    def markup(self, card):
        return self.parts[f"card:{card}"]["html"]

    def figure(self, card):
        return json.loads(self.parts[f"card:{card}"]["figure"])

    def assert_python_matches(self):
        """Run Copy as Python. Each number that it prints must stand in the page's text."""
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed):
            exec(self.panel.to_python(), {"panel": self.panel})
        cards = [part for part in self.parts.values() if isinstance(part, dict) and "title" in part]
        texts = [
            f"{card['title']} {card['note']} {re.sub('<[^>]*>', ' ', card.get('html', ''))}"
            for card in cards
            if card["view"] == self.panel.settings.view
        ]
        on_screen = NUMBER.findall(plain(" ".join([self.sentence, *texts])))
        numbers = NUMBER.findall(printed.getvalue())
        assert numbers, "the script prints no number"
        assert set(numbers) <= set(on_screen), (printed.getvalue(), self.sentence)
