"""From RDKit molecules to path counts and hashed bits."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from rdkit import Chem
from scipy import sparse

from ..data import InputError, Molecules
from . import _trie

MAX_DEPTH = 30
MAX_BITS = 65_536
MAX_BITS_PER_PATH = 16
DEFAULT_MAX_PATHS = 1_000_000

# An atom of no element (*) is told from others by its isotope number.
_FIRST_DUMMY = 256
_BOND_SIGNS = {
    Chem.BondType.SINGLE: "-",
    Chem.BondType.DOUBLE: "=",
    Chem.BondType.TRIPLE: "#",
    Chem.BondType.AROMATIC: ":",
}


def check_whole(name: str, value: object, lowest: int, highest: int) -> None:
    if not (isinstance(value, Integral) and lowest <= int(value) <= highest):
        raise InputError(
            f"{name} must be a whole number from {lowest:,} to {highest:,}, not {value!r}."
        )


def check_search(depth: int, max_paths: int) -> None:
    check_whole("depth", depth, 0, MAX_DEPTH)
    check_whole("max_paths", max_paths, 1, 100 * DEFAULT_MAX_PATHS)


def check_hashing(n_bits: int | None, bits_per_path: int) -> None:
    if n_bits is not None:
        check_whole("n_bits", n_bits, 1, MAX_BITS)
    check_whole("bits_per_path", bits_per_path, 1, MAX_BITS_PER_PATH)


def _labelled_graph(molecule: Chem.Mol) -> tuple[np.ndarray, np.ndarray]:
    # Access by index is six times as fast as RDKit's GetAtoms() and GetBonds().
    atoms = [
        atom.GetAtomicNum() or _FIRST_DUMMY + atom.GetIsotope()
        for atom in map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
    ]
    bonds = [
        (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), bond.GetBondType())
        for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))
    ]
    return np.array(atoms, np.int64), np.array(bonds, np.int64).reshape(-1, 3)


class PathSearch:
    """Searches molecules one after another, with one trie for them all."""

    def __init__(self, depth: int, max_paths: int) -> None:
        self._depth, self._max_paths = int(depth), int(max_paths)
        self._trie = np.zeros((4096, 5), np.int32)
        self._scratch = np.zeros(4096, np.int32)
        self._log = np.empty((4096, 4), np.int32)
        self._size = 1

    @property
    def trie(self) -> np.ndarray:
        return self._trie[: self._size]

    def logs(self, molecules: Molecules) -> Iterator[np.ndarray]:
        """Each molecule's log of paths, which the next one overwrites."""
        for name, molecule in zip(molecules.names, molecules, strict=True):
            yield self._search(molecule, name)

    def tally(self, log: np.ndarray) -> np.ndarray:
        return _trie.tally(self._trie, log, self._scratch)

    def _search(self, molecule: Chem.Mol, name: str) -> np.ndarray:
        atoms, bonds = _labelled_graph(molecule)
        # A path with bonds is logged from both ends, and a lone atom once.
        limit = max(2 * self._max_paths - int((atoms != _trie.HYDROGEN).sum()), 0)
        while True:
            self._size, logged = _trie.search(
                atoms, bonds, self._depth, self._trie, self._size, self._log[:limit]
            )
            if logged != _trie.OUT_OF_ROOM:
                return self._log[:logged]
            if self._size == len(self._trie):
                self._trie = np.concatenate([self._trie, np.zeros_like(self._trie)])
                self._scratch = np.zeros(len(self._trie), np.int32)
            elif len(self._log) < limit:
                self._log = np.empty((min(4 * len(self._log), limit), 4), np.int32)
            else:
                raise InputError(
                    f"The molecule {name[:80]!r} has more than {self._max_paths:,} paths of up to "
                    f"{self._depth} bonds. Lower the depth, leave it out, or raise max_paths."
                )


@dataclass(frozen=True)
class PathCounts:
    """How often each path occurs in each molecule. Column j is node j of the trie."""

    trie: np.ndarray
    counts: sparse.csr_array

    def on_columns(self, columns: np.ndarray, width: int) -> sparse.csr_array:
        """The counts with node j moved to ``columns[j]``, or dropped where that is −1."""
        moved = columns[self.counts.indices]
        kept = moved >= 0
        starts = np.concatenate([[0], np.cumsum(kept)])[self.counts.indptr]
        return _csr(self.counts.data[kept], moved[kept], starts, width)

    def bits(self, n_bits: int, bits_per_path: int) -> sparse.csr_array:
        """Hashed fingerprints: each path that occurs sets ``bits_per_path`` of the bits."""
        positions = _trie.hash_draws(self.trie, int(bits_per_path)) % np.uint64(n_bits)
        ones = np.ones(positions.size, bool)
        starts = np.arange(len(positions) + 1) * bits_per_path
        return self.counts.astype(bool) @ _csr(ones, positions.ravel(), starts, n_bits)


def _csr(data: np.ndarray, columns: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    # scikit-learn's linear models take 32-bit indices only.
    index = sparse.get_index_dtype(maxval=max(len(data), width))
    return sparse.csr_array(
        (data, columns.astype(index), starts.astype(index)), shape=(len(starts) - 1, width)
    )


def count_paths(molecules: Molecules, depth: int, max_paths: int) -> PathCounts:
    if not len(molecules):
        raise InputError("There are no molecules. Pass at least one.")
    search = PathSearch(depth, max_paths)
    tallies = [search.tally(log) for log in search.logs(molecules)]
    starts = np.cumsum([0, *map(len, tallies)])
    nodes, counts = np.concatenate(tallies).T
    return PathCounts(search.trie.copy(), _csr(counts.copy(), nodes, starts, len(search.trie)))


def spell_paths(trie: np.ndarray) -> np.ndarray:
    """Each node's path as text, such as ``C:C-N=O``."""
    symbol = Chem.GetPeriodicTable().GetElementSymbol

    def spell(step: int) -> tuple[str, str]:
        bond, atom = step >> _trie.ATOM_BITS, step & _trie.ATOM_MASK
        kind = Chem.BondType.values[bond]
        return (
            _BOND_SIGNS.get(kind, f"({kind.name.lower()})"),
            symbol(atom) if atom < _FIRST_DUMMY else f"*{atom - _FIRST_DUMMY or ''}",
        )

    spelled = {step: spell(step) for step in np.unique(trie[1:, _trie.STEP]).tolist()}
    texts = [""]
    for parent, step in trie[1:, [_trie.PARENT, _trie.STEP]].tolist():
        bond, atom = spelled[step]
        texts.append(texts[parent] + bond + atom if parent else atom)
    return np.array(texts, dtype=object)
