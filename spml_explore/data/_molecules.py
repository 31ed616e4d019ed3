"""A set of molecules with their names and labels."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase

from ._errors import InputError
from ._report import Report, count_of

MAX_SMILES_LENGTH = 5_000


def parse_checked(parse: Callable[[bool], Chem.Mol | None], kind: str) -> Chem.Mol:
    """Call ``parse(sanitize)`` quietly. If it fails, the InputError is a clause saying why."""
    with rdBase.BlockLogs():
        if (molecule := parse(True)) is not None:
            return molecule
        unchecked = parse(False)
        problems = [] if unchecked is None else Chem.DetectChemistryProblems(unchecked)
    if not problems:
        raise InputError(f"it is not valid {kind}")
    message = " ".join(problems[0].Message().split())
    raise InputError(f"RDKit rejects its chemistry ({message})")


def parse_smiles(text: str) -> Chem.Mol:
    text = text.strip()
    if len(text) > MAX_SMILES_LENGTH:
        raise InputError(f"it is longer than the limit of {MAX_SMILES_LENGTH:,} characters")
    # RDKit would stop at a stray character, line break or space, and keep the first part.
    if not (text.isascii() and text.isprintable()):
        raise InputError("it is not valid SMILES")
    options: Any = Chem.SmilesParserParams()
    options.parseName = False

    def parse(sanitize: bool) -> Chem.Mol | None:
        options.sanitize = options.removeHs = sanitize
        return Chem.MolFromSmiles(text, options)

    return parse_checked(parse, "SMILES")


def _as_molecule(item: object, position: int) -> tuple[Chem.Mol, str]:
    if isinstance(item, Chem.Mol):
        title = item.GetProp("_Name").strip() if item.HasProp("_Name") else ""
        return item, title or f"Molecule {position + 1}"
    if not isinstance(item, str):
        raise InputError(
            f"The molecule at position {position} is {str(item)[:60]}, not a SMILES string or an "
            "RDKit molecule. Leave it out, or use read_molecules, which skips and reports such."
        )
    try:
        return parse_smiles(item), item.strip()
    except InputError as error:
        raise InputError(
            f"Cannot read {item[:80]!r}, at position {position}: {error}. "
            "Correct it, or use read_molecules, which skips and reports such."
        ) from None


class Molecules:
    """A sequence of RDKit molecules, made from them or from SMILES strings.

    A position gives one molecule; a slice, mask or list of positions gives ``Molecules``.

    Attributes
    ----------
    names : a name for each molecule. Two may be equal.
    labels : an array with a label for each molecule, or None.
    label_name : what the labels measure, such as their column's name.
    properties : the file's other columns or fields, as text, a row a molecule.
    report : what the reader skipped or guessed.
    """

    def __init__(
        self,
        molecules: Any,
        *,
        labels: Any = None,
        names: Iterable[object] | None = None,
        label_name: str = "label",
        properties: pd.DataFrame | None = None,
        report: Report | None = None,
    ) -> None:
        if isinstance(molecules, Molecules) and names is None:
            names = molecules.names
        parsed = [_as_molecule(item, i) for i, item in enumerate(_one_by_one(molecules))]
        self._molecules = [molecule for molecule, _ in parsed]
        self.names: list[str] = [n for _, n in parsed] if names is None else list(map(str, names))
        self.labels: Any = None if labels is None else np.array(labels, ndmin=1)
        self.label_name = label_name
        blank = pd.DataFrame(index=range(len(parsed)))
        self.properties = blank if properties is None else properties.reset_index(drop=True)
        self.report = Report() if report is None else report
        for part in ("names", "labels", "properties"):
            if (values := getattr(self, part)) is not None and len(values) != len(self):
                raise InputError(
                    f"There are {count_of(len(self), 'molecule')} but {part} for {len(values):,}. "
                    "Give one for each."
                )

    def __len__(self) -> int:
        return len(self._molecules)

    def __iter__(self) -> Iterator[Chem.Mol]:
        return iter(self._molecules)

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, int | np.integer):
            return self._molecules[which]
        positions = np.arange(len(self))[which]
        return Molecules(
            [self._molecules[i] for i in positions],
            labels=None if self.labels is None else self.labels[positions],
            names=[self.names[i] for i in positions],
            label_name=self.label_name,
            properties=self.properties.iloc[positions],
            report=Report(list(self.report)),
        )

    def __repr__(self) -> str:
        labelled = "no labels" if self.labels is None else f"labelled by {self.label_name!r}"
        return f"<Molecules: {len(self):,}, {labelled}>"

    def split_labels(self, *, threshold: float | None = None) -> "Molecules":
        """A copy whose labels are 1 above the threshold (the median, by default) and else 0."""
        if self.labels is None or self.labels.dtype.kind not in "iuf":
            raise InputError("Only labels that are numbers can be split. Choose such a column.")
        if np.isnan(self.labels).any():
            raise InputError("Some labels are NaN. Leave those molecules out first.")
        if threshold is None:
            threshold = float(np.median(self.labels))
            # When most values sit at the top, as at an assay's ceiling, those are the high half.
            if threshold == self.labels.max() > self.labels.min():
                threshold = float(self.labels[self.labels < threshold].max())
        split: Molecules = self[:]
        split.labels = (self.labels > threshold).astype(int)
        split.label_name = f"{self.label_name} > {threshold:g}"
        return split


def _one_by_one(molecules: Any) -> Iterable[object]:
    if isinstance(molecules, pd.DataFrame | np.ndarray) and molecules.ndim == 2:
        if molecules.shape[1] != 1:
            raise InputError(
                f"The table has {molecules.shape[1]:,} columns. Pass only its column of SMILES."
            )
        return np.asarray(molecules)[:, 0]
    is_sequence = isinstance(molecules, Iterable) and not isinstance(molecules, str)
    return molecules if is_sequence else [molecules]
