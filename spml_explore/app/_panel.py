"""The base of every tab. A panel is its settings, a computation and a drawing."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeVar

from spml_explore.data._errors import InputError, NeedsOption

from ._layout import Preset, View
from ._scripts import tidied
from ._settings import Settings, one_of
from ._share import write_query
from ._sources import PASSED_IN, YOUR_FILE, SourceControl
from ._stage import PanelStage
from ._worker import Waiting

S = TypeVar("S", bound=Settings)
R = TypeVar("R")
T = TypeVar("T")


class Panel(ABC, Generic[S, R]):
    """Display one in a notebook cell. ``data`` is your own data; keywords are its settings."""

    name: ClassVar[str]  # in shared links, so it never changes
    question: ClassVar[str]
    how_it_works: ClassVar[str]  # HTML
    views: ClassVar[tuple[View, ...]]
    presets: ClassVar[tuple[Preset, ...]]
    settings_type: type[S]

    def __init__(self, data: Any = None, **settings: Any) -> None:
        self.data = data
        self.defaults = self.settings_type(view=self.views[0].name)
        self._memory: dict[str, tuple[Any, Any]] = {}
        start = self._checked(self.defaults, self.settings_for(data) if data is not None else {})
        self._stage = PanelStage(self, self._checked(start, settings))

    # For users

    @property
    def settings(self) -> S:
        settings: S = self._stage.player.wanted.settings
        return settings

    @property
    def result(self) -> R | None:
        """What is on screen now, or None before the first result."""
        shown = self._stage.player.shown
        return None if shown is None else shown.result

    @property
    def widget(self) -> Any:
        """The ipywidgets widget, to place among others."""
        return self._stage.page

    def update(self, /, **changes: Any) -> None:
        """Change settings, as the controls do."""
        self._change_to(self._checked(self.settings, changes))

    def apply_preset(self, label: str) -> None:
        presets = {preset.label: preset for preset in self.presets}
        if label not in presets:
            raise InputError(
                f"There is no preset {label!r}. The presets are: {', '.join(presets)}."
            )
        uploads = {
            name: getattr(self.settings, name)
            for name, control in self.settings.controls().items()
            if control.kind == "upload"
        }
        self._change_to(self._checked(self.defaults, uploads | presets[label].changes))

    async def finished(self) -> R | None:
        """``await`` this to run the panel to its end, displayed or not, and get the result."""
        self._stage.player.open()
        await self._stage.player.until_idle()
        return self.result

    def to_link(self) -> str:
        """The query string that reopens these settings in the dashboard."""
        return "?" + write_query(self.name, self.settings)

    def to_python(self) -> str:
        """A script, on the public API, that reproduces what is on screen."""
        shown = self._stage.player.shown
        if shown is None or shown.result is None:
            raise InputError("There is no result to reproduce yet.")
        return tidied(self.python(shown.settings, shown.result))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options)

    # What a panel writes. All but ``pace`` and ``settings_for`` run in the worker.

    @abstractmethod
    def compute(self, settings: S) -> Iterator[R]:
        """Yield one result, or several as they improve. None may change after it is yielded."""

    @abstractmethod
    def draw(self, settings: S, result: R) -> dict[str, Any]:
        """The "sentence", the content of each card, and what each control offers, by name."""

    @abstractmethod
    def python(self, settings: S, result: R) -> str:
        """The lines of public API that compute the result and print its numbers."""

    def downloads(self, settings: S, result: R) -> dict[str, Callable[[], Any]]:
        """For each file name, how to build it: as bytes, or as a DataFrame for CSV."""
        return {}

    def pace(self, settings: S) -> float:
        """The least time, in seconds, that Play spends on a result."""
        return 0.3

    def settings_for(self, data: Any) -> dict[str, Any]:
        """The settings to open on when data is passed in."""
        controls = self.settings_type.controls()
        return {name: PASSED_IN for name in controls if isinstance(controls[name], SourceControl)}

    # What a panel may call while it computes or draws

    def progress(self, text: str, fraction: float | None = None) -> None:
        """Show what is being done. Work that was stopped or retired ends inside this call."""
        self._stage.player.report_progress(text, fraction)

    def progress_of(self, text: str) -> Callable[[int, int], None]:
        """A callback for the library's ``progress=``."""
        return lambda done, total: self.progress(text, done / total)

    def remember(self, slot: str, key: Any, make: Callable[[], T]) -> T:
        """``make()``, or what it gave last time if the slot's key is equal. A slot holds one."""
        if slot not in self._memory or self._memory[slot][0] != key:
            self._memory[slot] = (key, make())
        value: T = self._memory[slot][1]
        return value

    def load(self, settings: S, field: str, read: Callable[[], Any]) -> Any:
        """The data that a ``source`` field names. ``read`` reads the user's uploads."""
        name = getattr(settings, field)
        if name == YOUR_FILE:
            self.progress("Reading your file")
            try:
                return read()
            except NeedsOption as error:
                # Going back would drop the file, and it must stay for the option to apply to.
                raise Waiting(f"{error} The reading options are under More settings.") from error
        if name == PASSED_IN:
            if self.data is None:
                raise InputError("No data was passed in. Pick some from the list.")
            return self.data

        def fetch() -> Any:
            self.progress("Loading the data")
            return self._source(field).load(name)

        return self.remember(f"source {field}", name, fetch)

    def loading_code(self, settings: S, field: str, variable: str, reading: str) -> str:
        """The lines that do what ``load`` does. ``reading`` is the code for the user's files."""
        name = getattr(settings, field)
        if name == PASSED_IN:
            return f"{variable} = panel.data  # the data that you passed to the panel"
        return reading if name == YOUR_FILE else self._source(field).python(name, variable)

    def _source(self, field: str) -> SourceControl:
        control = self.settings_type.controls()[field]
        assert isinstance(control, SourceControl)
        return control

    def _checked(self, settings: S, changes: dict[str, Any]) -> S:
        changed = settings.changed(changes)
        try:
            return replace(changed, view=one_of([view.name for view in self.views])(changed.view))
        except ValueError as error:
            raise InputError(f"The view must be {error}.") from None

    def _change_to(self, settings: S) -> None:
        old, view_of = self.settings, self._stage.view_of
        restart = view_of(settings).job != view_of(old).job or any(
            getattr(settings, name) != getattr(old, name) and not control.placement.get("redraw")
            for name, control in settings.controls().items()
        )
        self._stage.player.change(settings, restart=restart)
