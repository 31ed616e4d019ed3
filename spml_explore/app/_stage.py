"""Joins a panel to its page: draws the player's state, and acts on the browser's events."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from spml_explore.data import InputError

from ._content import MAX_MATCHES, Form, Options, as_file, as_payload
from ._layout import View
from ._page import MAX_UPLOAD_BYTES, Page
from ._player import Player
from ._settings import Control, Settings
from ._share import binder_link, write_query
from ._sources import PASSED_IN, YOUR_FILE, SourceControl

if TYPE_CHECKING:
    from ._panel import Panel

Rendered = tuple[dict[str, Any], dict[str, Options]]  # the page's parts, and what controls offer


class PanelStage:
    def __init__(self, panel: "Panel[Any, Any]", settings: Settings) -> None:
        self._panel = panel
        self._controls = settings.controls()
        self._offers: dict[str, Options] = {}
        self.page = Page(self._handle)
        self.player = Player(panel, self, settings, panel.defaults)
        self.page.put("outline", self._outline())

    def view_of(self, settings: Settings) -> View:
        return next(view for view in self._panel.views if view.name == settings.view)

    def is_caught_up(self) -> bool:
        return self.page.is_caught_up

    def render(self, settings: Settings, result: Any, skip_lagging: bool) -> Rendered:
        contents = self._panel.draw(settings, result)
        parts, offers = self.render_contents(settings, contents, skip_lagging)
        parts["downloads"] = list(self._panel.downloads(settings, result))
        return parts, offers

    def render_contents(
        self, settings: Settings, contents: dict[str, Any], skip_lagging: bool = False
    ) -> Rendered:
        parts: dict[str, Any] = {"sentence": as_payload(contents.get("sentence")), "downloads": []}
        for card in self.view_of(settings).cards:
            if not (card.lags and skip_lagging):
                content = contents.get(card.name)
                parts[f"card:{card.name}"] = {
                    **as_payload(content() if callable(content) else content),
                    "view": settings.view,
                    "title": contents.get(f"{card.name}.title", card.title),
                    "note": contents.get(f"{card.name}.note", card.note),
                }
        parts["step"] = contents.get("step", "")
        offers = {}
        for name, control in self._controls.items():
            offer = contents.get(name)
            if isinstance(offer, Form):
                parts[f"offer:{name}"] = offer.listed()
            elif isinstance(offer, Options):
                offers[name] = offer
                limit = None if control.kind == "choice" else MAX_MATCHES
                parts[f"offer:{name}"] = offer.listed(limit)
        return parts, offers

    def show(self, rendered: Rendered) -> None:
        parts, offers = rendered
        self._offers.update(offers)
        for name, payload in parts.items():
            self.page.put(name, payload)

    def show_state(self) -> None:
        player, settings = self.player, self.player.wanted.settings
        controls = {
            name: self._value_to_show(name, getattr(settings, name))
            for name, control in self._controls.items()
            if control.applies_to(settings)
        }
        shown = None if player.is_stale else player.shown
        query = write_query(self._panel.name, settings)
        sources = {
            controls.get(n) for n, c in self._controls.items() if isinstance(c, SourceControl)
        }
        self.page.put("settings", {"view": settings.view, "values": controls})
        self.page.put(
            "link",
            {
                "query": query,
                "binder": binder_link(query),
                "lacksData": bool(sources & {YOUR_FILE, PASSED_IN}),
            },
        )
        self.page.put(
            "state",
            {
                "run": id(player.wanted.run),
                "busy": player.is_busy,
                "stale": player.is_stale,
                "playing": player.is_playing,
                "stopped": player.is_stopped,
                "waiting": shown is not None and shown.result is None,
                "position": 0 if shown is None or shown.result is None else shown.position,
                "length": len(player.wanted.run.results),
                "progress": player.progress,
                "error": player.error,
            },
        )

    def complain(self, message: str) -> None:
        self.player.error = message
        self.show_state()

    def _value_to_show(self, name: str, value: Any) -> Any:
        kind, offer = self._controls[name].kind, self._offers.get(name, Options(()))
        if kind == "upload":
            return [file.name for file in value]
        if kind == "search_many":
            return [{"value": each, "label": offer.labels.get(each, each)} for each in value]
        if kind in ("choice", "search"):
            value = str(value if offer.shown is None or value in offer.labels else offer.shown)
        return offer.labels.get(value, value) if kind == "search" else value

    def _outline(self) -> dict[str, Any]:
        panel = self._panel
        return {
            "question": panel.question,
            "howItWorks": panel.how_it_works,
            "views": [asdict(view) for view in panel.views],
            "presets": [{"label": p.label, "point": p.point} for p in panel.presets],
            "controls": [self._describe(name, c) for name, c in self._controls.items()],
            "uploadLimit": MAX_UPLOAD_BYTES,
        }

    def _describe(self, name: str, control: Control) -> dict[str, Any]:
        where = {key: value for key, value in control.placement.items() if key != "when"}
        described = {"name": name, "label": control.label, **control.drawing, **where}
        if isinstance(control, SourceControl) and self._panel.data is None:
            described["options"] = [
                option for option in control.drawing["options"] if option["value"] != PASSED_IN
            ]
        return described

    def _handle(self, event: dict[str, Any]) -> None:
        try:
            self._act_on(event)
        except InputError as error:
            self.complain(str(error))

    def _act_on(self, event: dict[str, Any]) -> None:
        player, panel = self.player, self._panel
        match event:
            case {"type": "hello"}:
                player.open()
            case {"type": "set", "name": str(name), "value": value}:
                panel.update(**{name: value})
            case {"type": "pick", "name": str(name), "value": value}:
                self._pick(name, str(value))
            case {"type": "search", "name": str(name), "query": str(query)} if name in self._offers:
                offer = self._offers[name]
                found = [{"value": v, "label": offer.labels[v]} for v in offer.matches(query)]
                self.page.put(f"matches:{name}", found)
            case {"type": "find", "name": str(name), "query": str(query)}:
                self._pick(name, self._find(name, query))
            case {"type": "uploaded", "name": str(name)}:
                panel.update(**{name: self.page.take_uploads()})
            case {"type": "preset", "index": int(index)} if 0 <= index < len(panel.presets):
                panel.apply_preset(panel.presets[index].label)
            case {"type": "play" | "pause" | "step" | "stop" as action}:
                getattr(player, action)()
            case {"type": "seek", "position": int(position)}:
                player.seek(position)
            case {"type": "download", "filename": str(filename)}:
                self._download(filename)
            case {"type": "python"}:
                player.send_on_errand(panel.to_python, self._send_code)
            case {"type": "error", "message": str(message)}:
                self.complain(message)

    def _find(self, name: str, query: str) -> str:
        if not query.strip():
            return ""
        matches = self._offers.get(name, Options(())).matches(query)
        if not matches:
            raise InputError(f"Nothing here is named {query[:60]!r}. Try part of the name.")
        return matches[0]

    def _pick(self, name: str, value: str) -> None:
        if name in self._controls and self._controls[name].kind == "search_many":
            picked = getattr(self._panel.settings, name)
            self._panel.update(**{name: (*picked, value) if value else picked})
        else:
            self._panel.update(**{name: value})

    def _download(self, filename: str) -> None:
        scene = self.player.shown
        if scene is not None and filename in self.page.parts["downloads"]:
            self.player.send_on_errand(
                lambda: as_file(self._panel.downloads(scene.settings, scene.result)[filename]()),
                lambda content: self.page.offer_download(filename, content),
            )

    def _send_code(self, code: str) -> None:
        self.page.send({"type": "python", "code": code})
