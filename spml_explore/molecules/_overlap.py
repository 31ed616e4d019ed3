"""How much fingerprints have in common: Σ min(a, b), for every pair.

An index holds the fitted molecules. ``encode`` puts other molecules in its terms, with their
sizes Σ a; these include paths that the index has never seen.
"""

from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from . import _trie
from ._paths import PathCounts


@njit(cache=True, nogil=True)
def _count_overlaps(
    starts: np.ndarray,
    paths: np.ndarray,
    counts: np.ndarray,
    holder_starts: np.ndarray,
    holders: np.ndarray,
    holder_counts: np.ndarray,
    symmetric: bool,
    out: np.ndarray,
) -> None:
    # Holders are listed in order, so in the symmetric case each list is cut at the diagonal.
    ends = holder_starts[:-1].copy() if symmetric else holder_starts[1:]
    shared = np.zeros(out.shape[1], np.int32)
    for row in range(out.shape[0]):
        for entry in range(starts[row], starts[row + 1]):
            path, count = paths[entry], counts[entry]
            if symmetric:
                ends[path] += 1
            # Unsigned indices spare the check for negative ones.
            for held in range(np.uint64(holder_starts[path]), np.uint64(ends[path])):
                shared[np.uint32(holders[held])] += min(count, holder_counts[held])
        for column in range(row + 1 if symmetric else out.shape[1]):
            out[row, column] = shared[column]
            if symmetric:
                out[column, row] = shared[column]
            shared[column] = 0


@njit(cache=True, nogil=True)
def _bit_overlaps(rows: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(rows)):
        for column in range(len(columns)):
            shared = 0
            for word in range(rows.shape[1]):
                both = rows[row, word] & columns[column, word]
                while both:  # the compiler turns this loop into one instruction
                    both &= both - np.uint64(1)
                    shared += 1
            out[row, column] = shared


class CountIndex:
    """For each path, the molecules that hold it, so that only shared paths cost any time."""

    def __init__(self, paths: PathCounts, *, presence_only: bool) -> None:
        self._presence_only = presence_only
        self._trie = paths.trie
        counts = self._values(paths.counts)
        self._holders = counts.tocsc()
        self.sizes = counts.sum(axis=1)

    def _values(self, counts: sparse.csr_array) -> sparse.csr_array:
        if not self._presence_only:
            return counts
        ones = np.ones_like(counts.data)
        return sparse.csr_array((ones, counts.indices, counts.indptr), shape=counts.shape)

    def encode(self, paths: PathCounts) -> tuple[Any, np.ndarray]:
        known = paths.on_columns(_trie.locate(paths.trie, self._trie), len(self._trie))
        return self._values(known), self._values(paths.counts).sum(axis=1)

    def overlaps(self, rows: Any = None) -> np.ndarray:
        """Encoded rows against the fitted molecules; with no rows, these against themselves."""
        symmetric, holders = rows is None, self._holders
        rows = holders.tocsr() if symmetric else rows
        out = np.empty((rows.shape[0], len(self.sizes)))
        _count_overlaps(
            *(rows.indptr, rows.indices, rows.data),
            *(holders.indptr, holders.indices, holders.data),
            symmetric,
            out,
        )
        return out


class BitIndex:
    """Hashed fingerprints, packed 64 bits to a word."""

    def __init__(self, paths: PathCounts, *, n_bits: int, bits_per_path: int) -> None:
        self._n_bits, self._bits_per_path = n_bits, bits_per_path
        self._words, self.sizes = self.encode(paths)

    def encode(self, paths: PathCounts) -> tuple[Any, np.ndarray]:
        bits = paths.bits(self._n_bits, self._bits_per_path).tocoo()
        words = np.zeros((bits.shape[0], -(-self._n_bits // 64)), np.uint64)
        masks = np.uint64(1) << (bits.col % 64).astype(np.uint64)
        np.add.at(words.ravel(), bits.row.astype(np.int64) * words.shape[1] + bits.col // 64, masks)
        return words, np.bitwise_count(words).sum(axis=1, dtype=np.int64)

    def overlaps(self, rows: Any = None) -> np.ndarray:
        rows = self._words if rows is None else rows
        out = np.empty((len(rows), len(self._words)))
        _bit_overlaps(rows, self._words, out)
        return out
