"""The shell: a bar of tabs, each built when it is first opened."""

import asyncio
import os
from typing import Any

import anywidget
import ipywidgets
import traitlets

from spml_explore import app
from spml_explore.data import InputError

from ._page import prepare_plotly, static_text
from ._panel import Panel
from ._share import decode_settings, read_query
from ._worker import in_worker

# The name in links → the label, and the panel's class in spml_explore.app.
TABS = {
    "unscramble": ("Unscramble", "UnscramblePanel"),
    "links": ("Links", "LinksPanel"),
    "walks": ("Walks", "WalksPanel"),
    "over-time": ("Over time", "OverTimePanel"),
    "molecules": ("Molecules", "MoleculesPanel"),
    "influence": ("Influence", "InfluencePanel"),
    "recommend": ("Recommend", "RecommendPanel"),
}


class TabBar(anywidget.AnyWidget):
    _esm = static_text("dom.js", "tabs.js")
    _css = static_text("theme.css", "tabs.css")
    tabs = traitlets.List([[name, label] for name, (label, _) in TABS.items()]).tag(sync=True)
    active = traitlets.Enum(list(TABS)).tag(sync=True)


def _panel_type(tab: str) -> type[Panel[Any, Any]]:
    panel_type: type[Panel[Any, Any]] = getattr(app, TABS[tab][1])
    return panel_type


class Dashboard:
    """All the tabs. ``link`` is a shared link to open; under Voilà, the page's own by default."""

    def __init__(self, *, link: str | None = None) -> None:
        first = self._open_link(os.environ.get("QUERY_STRING", "") if link is None else link)
        self.panels = {first.name: first}
        self._bar = TabBar(active=first.name)
        self._bar.observe(self._switch, "active")
        self._openings: set[asyncio.Task[None]] = set()
        self.widget = ipywidgets.VBox([self._bar, first.widget])
        self.widget.add_class("spml-dashboard")

    def _repr_mimebundle_(self, **options: Any) -> Any:
        # Get the first result ready while the browser is loading, and play once it is watching.
        self.panels[self._bar.active]._stage.player.open(first_result_only=True)
        prepare_plotly()
        return self.widget._repr_mimebundle_(**options)

    @staticmethod
    def _open_link(link: str) -> Panel[Any, Any]:
        tab = next(iter(TABS))
        try:
            named, raw = read_query(link)
            if named is not None and named not in TABS:
                raise InputError(f"There is no tab {named[:40]!r}.")
            tab = named or tab
            panel = _panel_type(tab)()
            panel.update(**decode_settings(panel.settings_type, raw))
        except InputError as error:
            panel = _panel_type(tab)()
            panel._stage.complain(
                f"This link could not be used, so these are the defaults. {error}"
            )
        return panel

    def _switch(self, change: dict[str, str]) -> None:
        for panel in self.panels.values():
            panel._stage.player.suspend()
        self.widget.children = [self._bar]
        opening = asyncio.get_running_loop().create_task(self._open(change["new"]))
        self._openings.add(opening)
        opening.add_done_callback(self._openings.discard)

    async def _open(self, tab: str) -> None:
        if tab not in self.panels:
            panel_type = await in_worker(_panel_type, tab)
            self.panels[tab] = self.panels.get(tab) or panel_type()
        if self._bar.active == tab:
            self.panels[tab]._stage.player.open()
            self.widget.children = [self._bar, self.panels[tab].widget]
