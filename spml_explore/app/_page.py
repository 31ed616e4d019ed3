"""The one widget behind a panel: named parts go to the browser, and events come back."""

import asyncio
import gzip
import re
import threading
from collections.abc import Callable
from functools import cache
from importlib import resources
from typing import Any

import anywidget

from spml_explore.data import InputError

from ._settings import Upload

MAX_UPLOAD_BYTES = 200_000_000
ACKNOWLEDGEMENT_TIMEOUT = 3.0


def static_text(*names: str) -> str:
    """Files of static/, joined. A widget takes one module, so imports between them are dropped."""
    folder = resources.files("spml_explore.app") / "static"
    joined = "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
    return re.sub(r"^import .*\n", "", joined, flags=re.MULTILINE)


@cache
def _packed_plotly() -> bytes:
    script = resources.files("plotly") / "package_data" / "plotly.min.js"
    return gzip.compress(script.read_bytes(), compresslevel=3)


def prepare_plotly() -> None:
    """Pack plotly.js in the background, before the browser asks for it."""
    threading.Thread(target=_packed_plotly, daemon=True).start()


class Page(anywidget.AnyWidget):
    """Sends only the parts that changed, and only once the browser has drawn the last ones.

    Without that back-pressure a live figure falls seconds behind, and Pause with it.
    """

    _esm = static_text(
        "dom.js", "figure.js", "controls.js", "transport.js", "board.js", "actions.js", "page.js"
    )
    _css = static_text("theme.css", "page.css", "controls.css", "board.css")

    def __init__(self, on_event: Callable[[dict[str, Any]], None]) -> None:
        super().__init__()
        self.parts: dict[str, Any] = {}
        self._on_event = on_event
        self._unsent: set[str] = set()
        self._in_doubt: set[str] = set()  # sent, but not acknowledged
        self._has_resent = False
        self._is_watched = False
        self._is_flush_due = False
        self._awaited: asyncio.TimerHandle | None = None
        self._last_heard = 0
        self._arriving: dict[str, bytearray] = {}
        self._arrived_bytes = 0
        self.on_msg(self._receive)

    @property
    def is_caught_up(self) -> bool:
        """Whether anything put now would be the next thing that the browser draws."""
        return not (self._is_watched and any(name.startswith("card:") for name in self._unsent))

    def put(self, name: str, payload: Any) -> None:
        if self.parts.get(name) != payload:
            self.parts[name] = payload
            self._unsent.add(name)
            self._flush_soon()

    def offer_download(self, filename: str, content: bytes) -> None:
        self.send({"type": "download", "filename": filename}, [content])

    def take_uploads(self) -> tuple[Upload, ...]:
        """The files that have arrived, in chunks, since the last call."""
        arrived, size = self._arriving, self._arrived_bytes
        self._arriving, self._arrived_bytes = {}, 0
        if size > MAX_UPLOAD_BYTES:
            limit = MAX_UPLOAD_BYTES // 10**6
            raise InputError(f"{', '.join(arrived)} is over the limit of {limit} MB.")
        return tuple(Upload(name, bytes(content)) for name, content in arrived.items())

    def _add_chunk(self, filename: str, chunk: memoryview) -> None:
        self._arrived_bytes += chunk.nbytes
        if self._arrived_bytes <= MAX_UPLOAD_BYTES:
            self._arriving.setdefault(filename, bytearray()).extend(chunk)

    def _receive(self, _: Any, event: dict[str, Any], buffers: list[memoryview]) -> None:
        match event.get("type"):
            case "plotly":
                self.send({"type": "plotly"}, [_packed_plotly()])
            case "drawn":
                self._in_doubt, self._has_resent = set(), False
                self._stop_waiting()
            case "chunk":
                self._add_chunk(str(event["filename"]), buffers[0])
            case kind:
                if kind == "hello":
                    self._is_watched, self._unsent = True, set(self.parts)
                    self._stop_waiting()
                # The browser leaves its controls alone until its latest event has been heard.
                self._last_heard = event.get("count", self._last_heard)
                self.put("heard", self._last_heard)
                self._on_event(event)

    def _stop_waiting(self) -> None:
        if self._awaited is not None:
            self._awaited.cancel()
            self._awaited = None
        self._flush_soon()

    def _flush_soon(self) -> None:
        if self._is_watched and not self._is_flush_due:
            self._is_flush_due = True
            asyncio.get_running_loop().call_soon(self._flush)

    def _flush(self) -> None:
        self._is_flush_due = False
        if self._unsent and self._awaited is None:
            self.send({"type": "parts", "parts": {name: self.parts[name] for name in self._unsent}})
            self._in_doubt, self._unsent = self._unsent, set()
            loop = asyncio.get_running_loop()
            self._awaited = loop.call_later(ACKNOWLEDGEMENT_TIMEOUT, self._time_out)

    def _time_out(self) -> None:
        """A dropped connection loses parts, so send them again, once: the page may be gone."""
        if not self._has_resent:
            self._unsent |= self._in_doubt
        self._has_resent = True
        self._stop_waiting()
