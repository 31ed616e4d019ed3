"""A panel's settings: a frozen dataclass whose fields each declare their own control.

The declaration draws the control, checks what comes back from it, and checks shared links.
"""

import dataclasses
import io
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypedDict, Unpack

from spml_explore.data import InputError

MAX_TEXT_LENGTH = 5_000
MAX_ENTRIES = 2_000


class Placement(TypedDict, total=False):
    """What every control accepts."""

    help: str  # a tooltip
    folded: bool  # under "More settings"
    card: str  # in that card, rather than in the side column
    redraw: bool  # changes only the drawing, so the computation goes on
    when: Callable[[Any], bool]  # shown only for these settings


@dataclass(frozen=True)
class Control:
    label: str
    check: Callable[[Any], Any]  # returns the clean value, or raises ValueError saying what fits
    drawing: Mapping[str, Any]  # what the browser needs to draw it
    placement: Placement

    @property
    def kind(self) -> str:
        return str(self.drawing["kind"])

    def applies_to(self, settings: "Settings") -> bool:
        return "when" not in self.placement or self.placement["when"](settings)

    def clean(self, value: Any) -> Any:
        try:
            return self.check(value)
        except ValueError as error:
            raise InputError(f"{self.label} must be {error}, not {str(value)[:40]!r}.") from None


@dataclass(frozen=True, eq=False)
class Upload:
    """A file from the browser. Readers take ``upload.open()`` in place of a path."""

    name: str
    content: bytes = dataclasses.field(repr=False)

    def open(self) -> io.BytesIO:
        file = io.BytesIO(self.content)
        file.name = self.name
        return file


@dataclass(frozen=True)
class Settings:
    view: str = ""  # the name of the open view; the panel fills in its first

    @classmethod
    def controls(cls) -> dict[str, Control]:
        return {f.name: f.metadata["control"] for f in dataclasses.fields(cls) if f.metadata}

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with the changes, each checked by its control."""
        controls = self.controls()
        if unknown := [name for name in changes if name not in controls and name != "view"]:
            raise InputError(
                f"There is no setting {unknown[0][:40]!r}. The settings are: {', '.join(controls)}."
            )
        clean = {
            name: controls[name].clean(value) if name in controls else value
            for name, value in changes.items()
        }
        return dataclasses.replace(self, **clean)


def in_views(*views: str) -> Callable[[Any], bool]:
    """For ``when=``."""
    return lambda settings: settings.view in views


def declare(control: Control, default: Any) -> Any:
    return dataclasses.field(default_factory=lambda: default, metadata={"control": control})


def _number_check(low: float, high: float, whole: bool) -> Callable[[Any], float]:
    def check(value: Any) -> float:
        try:
            parsed = float(value)
        except (TypeError, ValueError, OverflowError):
            parsed = math.nan
        if not low <= parsed <= high or (whole and not parsed.is_integer()):
            raise ValueError(f"a {'whole ' * whole}number from {low:,} to {high:,}")
        return int(parsed) if whole else parsed

    return check


def one_of(values: Sequence[Any]) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        for known in values:
            if value == known or str(value) == str(known):
                return known
        raise ValueError(f"one of {', '.join(map(str, values))}")

    return check


def _check_text(value: Any) -> str:
    if not isinstance(value, str | int) or len(str(value)) > MAX_TEXT_LENGTH:
        raise ValueError(f"text of at most {MAX_TEXT_LENGTH:,} characters")
    return str(value)


def _check_texts(values: Any) -> tuple[str, ...]:
    if not isinstance(values, list | tuple) or len(values) > MAX_ENTRIES:
        raise ValueError(f"a list of at most {MAX_ENTRIES:,} names")
    return tuple(dict.fromkeys(map(_check_text, values)))


def _check_answers(answers: Any) -> dict[str, str]:
    if not isinstance(answers, dict) or len(answers) > MAX_ENTRIES:
        raise ValueError(f"a mapping of at most {MAX_ENTRIES:,} fields to text")
    return {_check_text(name): _check_text(value) for name, value in answers.items() if value != ""}


def _check_uploads(files: Any) -> tuple[Upload, ...]:
    if not isinstance(files, list | tuple) or not all(isinstance(f, Upload) for f in files):
        raise ValueError("chosen in the page")
    return tuple(files)


def slider(
    label: str, default: float, low: float, high: float, step: float = 1, **where: Unpack[Placement]
) -> Any:
    """A number in a range; a whole one when ``step`` is an int."""
    check = _number_check(low, high, whole=isinstance(step, int))
    drawing = {"kind": "slider", "min": low, "max": high, "step": step}
    return declare(Control(label, check, drawing, where), default)


def stops(label: str, default: Any, values: Sequence[Any], **where: Unpack[Placement]) -> Any:
    """A slider over a list of values, such as ``("auto", 0.001, 0.01, 0.1)``."""
    drawing = {"kind": "stops", "values": list(values)}
    return declare(Control(label, one_of(values), drawing, where), default)


def number(
    label: str, default: float, low: float, high: float, step: float = 1, **where: Unpack[Placement]
) -> Any:
    """A typed number; a whole one when ``step`` is an int."""
    check = _number_check(low, high, whole=isinstance(step, int))
    drawing = {"kind": "number", "min": low, "max": high, "step": step}
    return declare(Control(label, check, drawing, where), default)


def seed(**where: Unpack[Placement]) -> Any:
    return number("Seed", 0, 0, 999_999, **where)


def choice(label: str, options: Mapping[Any, str] | None = None, **where: Unpack[Placement]) -> Any:
    """One of ``{value: label}``, the first by default.

    Without options, ``draw`` supplies them as ``Options``, and the default is "".
    """
    if options is None:
        return declare(Control(label, _check_text, {"kind": "choice", "options": []}, where), "")
    listed = [{"value": str(value), "label": text} for value, text in options.items()]
    drawing = {"kind": "choice", "options": listed}
    return declare(Control(label, one_of(list(options)), drawing, where), next(iter(options)))


def switch(label: str, default: bool = False, **where: Unpack[Placement]) -> Any:
    return declare(Control(label, one_of([False, True]), {"kind": "switch"}, where), default)


def text(label: str, default: str = "", *, hint: str = "", **where: Unpack[Placement]) -> Any:
    return declare(Control(label, _check_text, {"kind": "text", "hint": hint}, where), default)


def search(label: str, default: str = "", **where: Unpack[Placement]) -> Any:
    """One name, searched among the ``Options`` that ``draw`` supplies, however many they are."""
    return declare(Control(label, _check_text, {"kind": "search"}, where), default)


def search_many(label: str, default: tuple[str, ...] = (), **where: Unpack[Placement]) -> Any:
    """A tuple of names, each searched among the ``Options`` that ``draw`` supplies."""
    return declare(Control(label, _check_texts, {"kind": "search_many"}, where), default)


def form(label: str, **where: Unpack[Placement]) -> Any:
    """A dict of the answers given in the ``Form`` that ``draw`` supplies."""
    return declare(Control(label, _check_answers, {"kind": "form"}, where), {})


def upload(label: str, *, hint: str = "", many: bool = False, **where: Unpack[Placement]) -> Any:
    """A tuple of ``Upload``s, empty until the user picks or drops a file."""
    drawing = {"kind": "upload", "hint": hint, "many": many}
    return declare(Control(label, _check_uploads, drawing, where), ())
