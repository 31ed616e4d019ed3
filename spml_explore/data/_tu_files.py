"""The TU Dortmund format: NAME_A.txt, NAME_graph_indicator.txt and their label files."""

import io
import re
import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase

from ._errors import InputError
from ._files import as_text
from ._molecule_files import Records
from ._report import Report, count_of
from ._tables import Table

PARTS = ("A", "graph_indicator", "graph_labels", "node_labels", "edge_labels")

_BOND_NAMES = ("single", "double", "triple", "aromatic")
# Stand-ins for numbered edge labels: every bond type that RDKit has, the usual ones first.
_BOND_TYPES = list(
    dict.fromkeys(
        [Chem.BondType.names[name.upper()] for name in _BOND_NAMES]
        + list(Chem.BondType.values.values())
    )
)
_MAX_NODE_LABELS = 60_000
_NITRO = Chem.MolFromSmarts("[#7D3](=[#8D1])-[#8D1]")


def part_of(filename: str) -> str | None:
    """Which of the format's files this is, if any."""
    lowered = filename.rpartition("/")[2].lower()
    if lowered.startswith("."):  # the shadow files that macOS puts in archives
        return None
    if lowered.startswith("readme"):
        return "readme"
    return next((part for part in PARTS if lowered.endswith(f"_{part.lower()}.txt")), None)


def tu_records(name: str, files: Mapping[str, bytes]) -> Records:
    report = Report()
    texts: dict[str, str] = {}
    for filename, content in files.items():
        if (part := part_of(filename)) in texts and part != "readme":
            raise InputError(f"{name} holds several TU sets. Keep each in a folder of its own.")
        if part:
            texts[part] = as_text(filename, content, report) if content.strip() else ""
    for part in PARTS[:2]:
        if part not in texts:
            raise InputError(f"{name} lacks the NAME_{part}.txt of the TU format. Add it.")

    def numbers(part: str, width: int, length: int | None = None) -> np.ndarray:
        if part not in texts:
            return np.zeros((length or 0, 1), int)
        return _whole_numbers(f"{name}: the file ending _{part}.txt", texts[part], width, length)

    graph_of = numbers("graph_indicator", 1)[:, 0]
    edges = numbers("A", 2) - 1
    if not edges.size:
        raise InputError(f"{name}: the file ending _A.txt lists no edges. Export it again.")
    if edges.min() < 0 or edges.max() >= len(graph_of):
        raise InputError(f"{name}: an edge names a node outside 1 to {len(graph_of):,}. Check it.")
    if len(crossing := np.flatnonzero(graph_of[edges[:, 0]] != graph_of[edges[:, 1]])):
        raise InputError(f"{name}: edge {crossing[0] + 1:,} joins two graphs. Check the files.")
    if loops := int(np.count_nonzero(edges[:, 0] == edges[:, 1])):
        report.add(f"{name}: left out {count_of(loops, 'edge')} from a node to itself.")

    readme = texts.get("readme", "")
    atoms = _atoms(name, numbers("node_labels", 1, len(graph_of))[:, 0], readme, report)
    bonds = _bond_types(name, numbers("edge_labels", 1, len(edges))[:, 0], readme, report)
    graphs = _assemble(graph_of.tolist(), atoms, edges.tolist(), bonds)

    fields = pd.DataFrame(index=sorted(graphs))
    if "graph_labels" in texts:
        labels = texts["graph_labels"].split()
        if min(graphs) < 1 or max(graphs) != len(labels):
            raise InputError(
                f"{name} has {count_of(len(labels), 'graph label')} for "
                f"{count_of(len(graphs), 'graph')}, numbered from 1. Give one for each."
            )
        fields = pd.DataFrame({"label": labels}, index=range(1, len(labels) + 1), dtype=object)
    return Records(
        Table(name, fields, True, report),
        [str(number) if number in graphs else "" for number in fields.index],
        lambda number: _finished(graphs[int(number)]),
        "record",
    )


def _whole_numbers(where: str, text: str, width: int, length: int | None) -> np.ndarray:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about no rows
            lines = io.StringIO(text.replace(",", " "), newline=None)
            rows = np.loadtxt(lines, dtype=np.int64, ndmin=2)
    except ValueError as error:
        raise InputError(f"{where} must hold whole numbers only: {error}") from error
    if rows.size and rows.shape[1] != width:
        raise InputError(f"{where} must have {count_of(width, 'number')} on each line.")
    if length not in (None, len(rows)):
        raise InputError(f"{where} has {count_of(len(rows), 'line')}, but needs {length:,}.")
    return rows.reshape(-1, width)


def _legend(readme: str, kind: str) -> dict[int, str]:
    """What a README's lines such as "0  C" under "Node labels:" say that the numbers mean."""
    entry = r"\s*^[ \t]*\d+[ \t]+\w+[ \t\r]*$"
    heading = rf"{kind} labels[^\n]*:(?:\s*Component 0:)?"
    section = re.search(rf"{heading}((?:{entry})+)", readme, re.IGNORECASE | re.MULTILINE)
    words = section[1].split() if section else []
    return dict(zip(map(int, words[::2]), words[1::2], strict=True))


def _atoms(name: str, labels: np.ndarray, readme: str, report: Report) -> list[Chem.Atom]:
    legend, kinds = _legend(readme, "node"), np.unique(labels).tolist()
    if len(kinds) > _MAX_NODE_LABELS:
        raise InputError(f"{name} has more node labels than the limit of {_MAX_NODE_LABELS:,}.")
    try:
        with rdBase.BlockLogs():
            atoms = {kind: Chem.Atom(legend[kind].capitalize()) for kind in kinds}
    except (KeyError, RuntimeError):
        report.add(f"{name}: no README names the elements, so atoms are *, numbered by label.")
        atoms = {kind: Chem.Atom(0) for kind in kinds}
        for number, kind in zip(_numbered(kinds, _MAX_NODE_LABELS), kinds, strict=True):
            atoms[kind].SetIsotope(number)
    return [atoms[label] for label in labels.tolist()]


def _bond_types(name: str, labels: np.ndarray, readme: str, report: Report) -> list[Chem.BondType]:
    legend, kinds = _legend(readme, "edge"), np.unique(labels).tolist()
    if all(legend.get(kind, "").lower() in _BOND_NAMES for kind in kinds):
        types = [Chem.BondType.names[legend[kind].upper()] for kind in kinds]
    elif len(kinds) > len(_BOND_TYPES):
        raise InputError(f"{name} has more edge labels than the limit of {len(_BOND_TYPES)}.")
    else:
        report.add(f"{name}: no README names the bonds, so their types only tell labels apart.")
        types = [_BOND_TYPES[number] for number in _numbered(kinds, len(_BOND_TYPES))]
    type_of = dict(zip(kinds, types, strict=True))
    return [type_of[label] for label in labels.tolist()]


def _numbered(kinds: list[int], limit: int) -> list[int]:
    """The labels themselves where they fit, so that two files agree; otherwise their ranks."""
    return kinds if all(0 <= kind < limit for kind in kinds) else list(range(len(kinds)))


def _assemble(
    graph_of: list[int], atoms: list[Chem.Atom], edges: list[list[int]], bonds: list[Chem.BondType]
) -> dict[int, Chem.RWMol]:
    graphs = {number: Chem.RWMol() for number in set(graph_of)}
    places = [graphs[number].AddAtom(atom) for number, atom in zip(graph_of, atoms, strict=True)]
    for (a, b), bond in zip(edges, bonds, strict=True):
        graph = graphs[graph_of[a]]
        if a != b and graph.GetBondBetweenAtoms(places[a], places[b]) is None:
            graph.AddBond(places[a], places[b], bond)
    return graphs


def _finished(graph: Chem.RWMol) -> Chem.Mol:
    """Ready to draw. It is not sanitised, so its bonds stay as the files give them."""
    # The format has no charges, and without them a nitro group is drawn as N–OH.
    for nitrogen, _, oxygen in graph.GetSubstructMatches(_NITRO):
        graph.GetAtomWithIdx(nitrogen).SetFormalCharge(1)
        graph.GetAtomWithIdx(oxygen).SetFormalCharge(-1)
    graph.UpdatePropertyCache(strict=False)
    Chem.FastFindRings(graph)
    return graph.GetMol()
