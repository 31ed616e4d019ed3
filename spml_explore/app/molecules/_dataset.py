"""From what was picked, uploaded or passed in to a set with two labels, and the code for that."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from spml_explore import data
from spml_explore.data import InputError

from .._content import Options
from .._worker import Waiting

if TYPE_CHECKING:
    from spml_explore.data import Molecules

MAX_MOLECULES = 4_000
_MAX_LABEL_COLUMNS = 200


@dataclass(frozen=True, eq=False)
class LabelledSet:
    molecules: "Molecules"
    names: list[str]  # distinct
    label_names: dict[Any, str]  # the two labels in order, in words
    remarks: str  # what was done to the set, for the sentence
    code: str  # the lines that did it
    evaluations: dict[Any, Any] = field(default_factory=dict)  # kept while this set is in use


def label_options(molecules: "Molecules") -> Options:
    columns = list(molecules.properties.columns[:_MAX_LABEL_COLUMNS])
    if molecules.labels is None:
        return Options({"": "Choose a column…"} | {column: column for column in columns}, shown="")
    return Options(columns, shown=molecules.label_name)


def prepare(molecules: Any, threshold: str, *, can_choose_label: bool) -> LabelledSet:
    if not isinstance(molecules, data.Molecules) or (
        molecules.labels is None and not can_choose_label
    ):
        raise InputError(
            "This panel takes molecules with labels: read_molecules(path, label=…) or "
            "Molecules(smiles, labels=…)."
        )
    whole, remarks, code = molecules, [], []
    if molecules.labels is None:
        if molecules.properties.columns.empty:
            raise InputError("This file has no labels. Add a column of them beside the SMILES.")
        raise Waiting("Choose the column of labels to predict.", label=label_options(whole))

    if molecules.labels.dtype.kind in "iuf" and len(np.unique(molecules.labels)) > 2:
        cut = _parse_threshold(threshold)
        molecules = molecules.split_labels(threshold=cut)
        code.append(f"molecules = molecules.split_labels(threshold={cut!r})")
    if " > " in molecules.label_name:
        remarks.append(f"“High” is {molecules.label_name[-60:]}.")
    if len(molecules) > MAX_MOLECULES:
        remarks.append(f"This is a random sample of the {len(molecules):,}.")
        chosen = np.random.default_rng(0).permutation(len(molecules))[:MAX_MOLECULES]
        molecules = molecules[chosen]
        code.append(
            "molecules = molecules[np.random.default_rng(0)"
            f".permutation(len(molecules))[:{MAX_MOLECULES}]]"
        )

    sizes = Counter(molecules.labels.tolist())
    if len(sizes) != 2 or min(sizes.values()) < 2:
        listed = ", ".join(f"{str(label)[:20]} ({n:,})" for label, n in sizes.most_common(4))
        problem = (
            f"The label needs two values, each on two molecules or more, but "
            f"“{molecules.label_name}” has {listed}{', …' * (len(sizes) > 4)}."
        )
        if can_choose_label:
            raise Waiting(f"{problem} Choose another column.", label=label_options(whole))
        raise InputError(problem)
    return LabelledSet(
        molecules,
        _distinct(molecules.names),
        _in_words(sorted(sizes), molecules.label_name),
        " ".join(remarks),
        "\n".join(code),
    )


def _parse_threshold(text: str) -> float | None:
    try:
        value = float(text) if text.strip() else None
    except ValueError:
        value = np.nan
    if value is not None and not np.isfinite(value):
        raise InputError(f"The label must be split at a number such as 6.5, not {text[:20]!r}.")
    return value


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name[:200]
        while name in taken or not name:
            name = f"{name} ({position})".strip()
        taken[name] = None
    return list(taken)


def _in_words(labels: list[Any], meaning: str) -> dict[Any, str]:
    if labels not in ([0, 1], [-1, 1]):
        return {x: x if isinstance(x, str) else f"{meaning} {x}" for x in labels}
    if " > " in meaning:  # from split_labels
        return {labels[0]: "low", 1: "high"}
    if meaning.lower().endswith(("ic", "ive", "ing", "ble")):  # reads well after "not"
        return {labels[0]: f"not {meaning}", 1: meaning}
    return {label: f"{meaning} = {label}" for label in labels}
