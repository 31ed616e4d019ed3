"""SMILES tables, .smi files and SDF, each as a table of records and a way to parse them."""

import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import pandas as pd
from rdkit import Chem, rdBase

from ._errors import InputError
from ._files import as_text
from ._layout import simplified
from ._molecules import parse_checked, parse_smiles
from ._report import Report, some_of
from ._tables import Table, read_table, table_from_frame

SMILES_COLUMNS = ("smiles", "canonical smiles", "isomeric smiles", "smi")
NAME_COLUMNS = ("name", "compound name", "title", "compound", "compound id", "mol id", "id")
LABEL_COLUMNS = ("label", "class", "active", "activity", "y")
_SAMPLE_ROWS = 50


@dataclass
class Records:
    """A file's records before their molecules are parsed."""

    table: Table  # their fields, indexed by the record's number in the file
    structures: list[str]
    parse: Callable[[str], Chem.Mol]
    unit: str  # what the numbers count: "row" or "record"
    column: str | None = None  # the table's column of structures, if it has one


def _is_smiles(text: str) -> bool:
    try:
        return bool(parse_smiles(text).GetNumAtoms())
    except InputError:
        return False


def _count_smiles(cells: Iterable[str]) -> int:
    # Distinct ones, so that a column of Y and N (nitrogen) cannot win.
    return sum(map(_is_smiles, set(cells)))


def _likeliest_smiles(table: Table) -> str | None:
    counts = table.frame.head(_SAMPLE_ROWS).apply(_count_smiles)
    return str(counts.idxmax()) if counts.max() else None


def smiles_records(table: Table, choice: str | int | None) -> Records:
    named = [name for name in table.frame.columns if "smiles" in simplified(name)]
    if choice is not None:
        column: str | None = table.column(choice, "smiles")
    else:
        column = table.find(*SMILES_COLUMNS, *named) or _likeliest_smiles(table)
        if column and table.has_header and named != [column]:
            table.report.add(f"{table.name}: took the SMILES from {column!r}.")
    if column is None:
        raise InputError(
            f"{table.name} has no column of SMILES. Its columns are: "
            f"{some_of(table.frame.columns, 20)}. Name one “smiles”, or use an SDF file."
        )
    return Records(table, table.frame[column].tolist(), parse_smiles, "row", column)


def smiles_table(name: str, content: bytes) -> Table:
    if name.lower().endswith((".smi", ".smiles", ".ism")) and (table := _smi_table(name, content)):
        return table
    file = io.BytesIO(content)
    file.name = name
    known = (*SMILES_COLUMNS, *NAME_COLUMNS, *LABEL_COLUMNS)
    table = read_table(file, header=False, known=known)
    column = _likeliest_smiles(table)
    starts_with_molecule = column is not None and _is_smiles(table.frame[column].iloc[0])
    return table if starts_with_molecule else read_table(file, known=known)


def _smi_table(name: str, content: bytes) -> Table | None:
    """Lines of a SMILES, then a name that may hold spaces or commas; None for other layouts."""
    report = Report()
    lines = {
        number: re.sub(r" \|[^|]*\|", "", line).strip()  # an extension such as |&1:2| is no name
        for number, line in enumerate(as_text(name, content, report).splitlines(), 1)
        if line.strip() and not line.lstrip().startswith("#")
    }
    sample = list(lines.values())[:_SAMPLE_ROWS]
    spaced = sum("\t" not in line and _is_smiles(line.split()[0]) for line in sample)
    if 2 * spaced < len(sample) or not sample:
        return None
    has_header = "smiles" in simplified(sample[0].split()[0])
    widths = {len(line.split()) for line in lines.values()}
    if has_header:
        columns = lines.pop(next(iter(lines))).split()
    elif len(widths) == 1 and max(widths) > 2 and not all(s[-1].isalpha() for s in sample):
        columns = ["smiles", *(f"column {i + 1}" for i in range(1, max(widths)))]
    else:
        columns = ["smiles", "column 2"]
    rows = [
        [*line.split(None, len(columns) - 1), *[""] * len(columns)][: len(columns)]
        for line in lines.values()
    ]
    frame = table_from_frame(pd.DataFrame(rows, columns=columns), name).frame
    return Table(name, frame.set_axis(list(lines)), has_header, report)


def is_sdf(name: str, content: bytes) -> bool:
    return name.lower().endswith((".sdf", ".sd", ".mol")) or b"\nM  END" in content[:100_000]


def sdf_records(name: str, content: bytes) -> Records:
    report = Report()
    text = "\n".join(as_text(name, content, report).splitlines())
    # Cut here rather than in RDKit, so that one damaged record cannot swallow the next.
    blocks = re.split(r"^\$\$\$\$.*\n?", text, flags=re.MULTILINE)
    if not blocks[-1].strip():
        blocks.pop()
    fields = pd.DataFrame([_sdf_fields(block) for block in blocks], dtype=object).fillna("")
    table = Table(name, fields.set_axis(range(1, len(blocks) + 1)), True, report)
    return Records(table, blocks, _parse_mol_block, "record")


def _sdf_fields(block: str) -> dict[str, str]:
    supplier = Chem.SDMolSupplier()
    with rdBase.BlockLogs():
        supplier.SetData(block + "\n\n$$$$\n", sanitize=False, removeHs=False)
        molecule = next(supplier, None)
    fields = {}
    if molecule is not None:
        fields = {name: molecule.GetProp(name).strip() for name in molecule.GetPropNames()}
    return {"title": block.partition("\n")[0].strip(), **fields}


def _parse_mol_block(block: str) -> Chem.Mol:
    if block.count("\nM  END") > 1:
        raise InputError("it holds several molecules, with no $$$$ line between them")
    return parse_checked(partial(Chem.MolFromMolBlock, block), "SDF")
