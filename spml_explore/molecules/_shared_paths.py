"""Why two molecules are alike: the paths that they share, and where those lie."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem

from ..data import Molecules
from ._paths import DEFAULT_MAX_PATHS, PathSearch, check_search, spell_paths
from ._trie import ATOM, BOND, NODE, PARENT, PREVIOUS


@dataclass(frozen=True, eq=False)
class SharedPaths:
    """Two molecules' paths, side by side.

    ``paths`` has a row for each path of either: its text, its number of ``bonds``, and its counts
    in the ``first`` and ``second`` molecule. Shared paths come first, longest first.

    ``atom_shares`` and ``bond_shares`` hold an array for each molecule, in RDKit's order: the
    share of the paths through that atom or bond that the other molecule matches. A path that
    occurs four times here and once there is a quarter matched.
    """

    tanimoto: float
    minmax: float
    paths: pd.DataFrame = field(repr=False)
    molecules: tuple[Chem.Mol, ...] = field(repr=False)
    atom_shares: tuple[np.ndarray, ...] = field(repr=False)
    bond_shares: tuple[np.ndarray, ...] = field(repr=False)


def shared_paths(
    first: Any, second: Any, *, depth: int = 8, max_paths: int = DEFAULT_MAX_PATHS
) -> SharedPaths:
    """Compare two molecules, each an RDKit molecule or a SMILES string, path by path."""
    check_search(depth, max_paths)
    pair = Molecules([first, second])
    search = PathSearch(depth, max_paths)
    logs = [log.copy() for log in search.logs(pair)]
    counts = np.zeros((2, len(search.trie)), np.int64)
    for row, log in zip(counts, logs, strict=True):
        nodes, found = search.tally(log).T
        row[nodes] = found

    meetings = [np.bincount(log[:, NODE], minlength=len(search.trie)) for log in logs]
    atom_shares, bond_shares = [], []
    for molecule, log, own in zip(pair, logs, meetings, strict=True):
        matched = np.minimum(*meetings)[log[:, NODE]] / own[log[:, NODE]]
        atom_shares.append(_mean_along_paths(log, matched, ATOM, molecule.GetNumAtoms()))
        bond_shares.append(_mean_along_paths(log, matched, BOND, molecule.GetNumBonds()))

    fewer, more = counts.min(axis=0), counts.max(axis=0)
    return SharedPaths(
        tanimoto=float(np.count_nonzero(fewer) / np.count_nonzero(more)) if more.any() else 1.0,
        minmax=float(fewer.sum() / more.sum()) if more.any() else 1.0,
        paths=_table(search.trie, counts),
        molecules=tuple(pair),
        atom_shares=tuple(atom_shares),
        bond_shares=tuple(bond_shares),
    )


def _mean_along_paths(log: np.ndarray, values: np.ndarray, part: int, size: int) -> np.ndarray:
    """For each atom or bond, the mean value of the logged paths that pass through it."""
    total, passes = np.zeros(size + 1), np.zeros(size + 1)
    visits = np.arange(len(log))
    weights = np.where(log[:, PREVIOUS] < 0, 2.0, 1.0)  # only a lone atom is logged just once
    while len(visits):
        places = log[visits, part] + 1  # place 0 takes the "no bond" that starts each path
        total += np.bincount(places, weights * values, size + 1)
        passes += np.bincount(places, weights, size + 1)
        visits = log[visits, PREVIOUS]
        going_on = visits >= 0
        visits, values, weights = visits[going_on], values[going_on], weights[going_on]
    return (total / np.maximum(passes, 1))[1:]


def _table(trie: np.ndarray, counts: np.ndarray) -> pd.DataFrame:
    lengths = [-1]
    for parent in trie[1:, PARENT].tolist():
        lengths.append(lengths[parent] + 1)
    table = pd.DataFrame(
        {"path": spell_paths(trie), "bonds": lengths, "first": counts[0], "second": counts[1]}
    )
    table["shared"] = counts.min(axis=0) > 0
    return table[counts.any(axis=0)].sort_values(
        ["shared", "bonds", "path"], ascending=[False, False, True], ignore_index=True
    )
