"""Reading molecules and their labels from the files that chemists keep."""

import io
import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ._errors import InputError
from ._files import File, check_size, read_bytes
from ._molecule_files import (
    LABEL_COLUMNS,
    NAME_COLUMNS,
    Records,
    is_sdf,
    sdf_records,
    smiles_records,
    smiles_table,
)
from ._molecules import Molecules
from ._report import count_of
from ._tables import Source, Table, table_from_frame
from ._tu_files import part_of, tu_records
from ._values import is_blank, looks_numeric, loose


def read_molecules(
    file: Source | Sequence[File],
    *,
    label: str | int | None = None,
    smiles: str | int | None = None,
    name: str | int | None = None,
) -> Molecules:
    """Read a table of SMILES, a .smi or SDF file, or a set in the TU format.

    Every record is either read or named in the result's ``report``, with the reason.

    Parameters
    ----------
    file : a path, an open file or a DataFrame. A TU set is its folder, a zip, or its files.
    label : the column or SDF field of the labels. A record that has none is skipped. By default
        it is one with a name such as "label", or else the only one that has two values.
    smiles, name : the columns of the structures and of their names, found by default.
        Any column may be given by its position, from 0.
    """
    records = _records(file, smiles)
    whole = records.table
    table = replace(whole, frame=whole.frame.drop(columns=records.column or []))
    label_column = _guess_label(table) if label is None else whole.column(label, "label")
    name_column = _guess_name(table, label_column) if name is None else whole.column(name, "name")
    labels = None if label_column is None else _labels(whole, label_column)
    names = [""] * len(table.frame) if name_column is None else whole.frame[name_column].tolist()
    unlabelled = [False] * len(names) if labels is None else labels.isna().tolist()

    molecules, kept, skipped = [], [], []
    for position, structure in enumerate(records.structures):
        try:
            molecule = records.parse(structure) if structure else None
            if molecule is None or not molecule.GetNumAtoms():
                raise InputError("it has no structure")
            if unlabelled[position]:
                cell = whole.frame[label_column].iloc[position]
                fault = "is missing" if is_blank(cell) else f"{cell[:40]!r} is not a number"
                raise InputError(f"its {label_column} {fault}")
        except InputError as reason:
            skipped.append(f"{_describe(records, position, names[position])}: {reason}.")
        else:
            molecules.append(molecule)
            kept.append(position)
    if not molecules:
        example = f" For example, {skipped[0]}" if skipped else ""
        raise InputError(f"{table.name} has no molecule that can be used.{example} Check the file.")
    if skipped:
        total = count_of(len(names), "record")
        table.report.add(f"{table.name}: read {len(kept):,} of {total}.")
        table.report.notes += [f"Skipped {note}" for note in skipped]

    unnamed = records.structures if records.unit == "row" else None
    return Molecules(
        molecules,
        labels=None if labels is None else _plainest(labels.iloc[kept]),
        names=[names[i] or (unnamed[i] if unnamed else f"Molecule {i + 1}") for i in kept],
        label_name=label_column or "label",
        properties=table.frame.iloc[kept],
        report=table.report,
    )


def _records(file: Source | Sequence[File], smiles: str | int | None) -> Records:
    if isinstance(file, pd.DataFrame):
        return smiles_records(table_from_frame(file), smiles)
    if isinstance(file, list | tuple):
        if len(file) == 1:
            return _records(file[0], smiles)
        files = dict(map(read_bytes, file))
        if not any(map(part_of, files)):
            raise InputError("Choose one file of molecules. Only a TU set comes as several files.")
        return tu_records("The TU set", files)
    if isinstance(file, str | os.PathLike) and (folder := Path(file).expanduser()).is_dir():
        paths = [path for path in sorted(folder.iterdir()) if part_of(path.name)]
        return tu_records(folder.resolve().name, dict(map(read_bytes, paths)))
    name, content = read_bytes(file)  # type: ignore[arg-type]
    if part_of(name) in ("graph_indicator", "graph_labels", "node_labels", "edge_labels"):
        raise InputError(f"{name} is one file of a TU set. Choose them all, or their folder.")
    if "A" in map(part_of, files := _tu_files_in_zip(name, content)):
        return tu_records(name, files)
    if is_sdf(name, content):
        return sdf_records(name, content)
    return smiles_records(smiles_table(name, content), smiles)


def _tu_files_in_zip(name: str, content: bytes) -> dict[str, bytes]:
    if not content.startswith(b"PK\x03\x04"):
        return {}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [m for m in archive.infolist() if part_of(m.filename)]
            check_size(name, sum(member.file_size for member in members))
            return {member.filename: archive.read(member) for member in members}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"{name} cannot be unpacked ({error}). Pack it again.") from error


def _distinct_values(column: pd.Series) -> set[str]:
    return {loose(text) for text in set(column) if not is_blank(text)}


def _guess_label(table: Table) -> str | None:
    column = table.find(*LABEL_COLUMNS)
    if column is None:
        values = {name: _distinct_values(cells) for name, cells in table.frame.items()}
        candidates = [
            str(name)
            for name, seen in values.items()
            if (seen and seen <= {"0", "1", "-1", "+1"})
            or (len(seen) == 2 and (table.frame[name] != "").sum() > max(2, len(table.frame) / 2))
        ]
        column = candidates[0] if len(candidates) == 1 else None
    if column is not None and column.lower() != "label":
        table.report.add(f"{table.name}: took the labels from {column!r}.")
    return column


def _guess_name(table: Table, label_column: str | None) -> str | None:
    others = [str(name) for name in table.frame.columns if name != label_column]
    if not table.has_header:
        return next(iter(others), None)
    alike = [name for name in others if name.lower().endswith(("name", "_id", " id"))]
    found = (table.find(name) for name in (*NAME_COLUMNS, *alike))
    return next((name for name in found if name in others and table.frame[name].any()), None)


def _labels(table: Table, column: str) -> pd.Series:
    """Numbers if most of them are, or else words, each in its commonest spelling."""
    cells = table.frame[column]
    filled = cells[~cells.map(is_blank)]
    numeric = filled.map(looks_numeric).astype(bool)
    if numeric.all() or (numeric.mean() > 0.5 and len(_distinct_values(filled)) > 2):
        return table.numbers(column, errors="coerce")
    spellings: dict[str, str] = {}
    for text in filled.value_counts().index:
        spellings.setdefault(loose(text), text)
    return filled.map(lambda text: spellings[loose(text)]).reindex(cells.index)


def _plainest(labels: pd.Series) -> pd.Series:
    is_whole = labels.dtype.kind == "f" and (labels % 1 == 0).all() and labels.abs().max() < 2**53
    return labels.astype(int) if is_whole else labels


def _describe(records: Records, position: int, name: str) -> str:
    """Such as "row 3 (record 2), 'C1CC'": the row in the file, and the count past the header."""
    number = records.table.frame.index[position]
    place = f"{records.unit} {number}" + f" (record {position + 1})" * int(number != position + 1)
    structure = records.structures[position] if records.unit == "row" else ""
    return ", ".join([place, *(repr(text[:60]) for text in (name, structure) if text)])
