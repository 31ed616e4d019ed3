"""The data picker: offline examples, downloadable sets and the user's own, in one list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from spml_explore import data, examples

from ._scripts import assignment
from ._settings import Control, Placement, declare, one_of

YOUR_FILE = "file"
PASSED_IN = "passed"


class Example:
    """A function of ``spml_explore.examples``, by name, with its arguments."""

    def __init__(self, label: str, function: str, *, note: str = "", **arguments: Any) -> None:
        self.label, self.function, self.note, self.arguments = label, function, note, arguments


@dataclass(frozen=True)
class SourceControl(Control):
    """A control that can also load what it lists, and write the call that does."""

    offline: Mapping[str, Example]

    def load(self, name: str) -> Any:
        if example := self.offline.get(name):
            return getattr(examples, example.function)(**example.arguments)
        return data.load_dataset(name)

    def python(self, name: str, variable: str) -> str:
        if example := self.offline.get(name):
            return assignment(variable, "examples", example.function, **example.arguments)
        return assignment(variable, "data", "load_dataset", repr(name))


def source(
    label: str, offline: Mapping[str, Example], datasets: Sequence[str], **where: Unpack[Placement]
) -> Any:
    """A picker that opens on the first offline example and shows each set's source and terms."""
    catalogue = {dataset.name: dataset for dataset in data.list_datasets()}
    options = [
        {"value": name, "label": example.label, "group": "Examples", "note": example.note}
        for name, example in offline.items()
    ]
    for dataset in (catalogue[name] for name in datasets):
        credit = f"{dataset.citation.rstrip('.')}. Terms: {dataset.terms.rstrip('.')}."
        options.append(
            {"value": dataset.name, "label": dataset.title, "group": "Downloads", "note": credit}
        )
    options.append({"value": YOUR_FILE, "label": "Your file…", "group": "Yours"})
    options.append({"value": PASSED_IN, "label": "The data passed in", "group": "Yours"})
    check = one_of([option["value"] for option in options])
    drawing = {"kind": "choice", "options": options}
    return declare(SourceControl(label, check, drawing, where, offline), next(iter(offline)))
