"""Path fingerprints as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..data import Molecules
from . import _trie
from ._paths import (
    DEFAULT_MAX_PATHS,
    PathCounts,
    check_hashing,
    check_search,
    count_paths,
    spell_paths,
)


class PathFingerprint(TransformerMixin, BaseEstimator):
    """Describe molecules by their labelled paths: a sparse matrix with a row a molecule.

    A path runs through heavy atoms, may revisit an atom but not a bond, and is labelled by its
    elements and bond types. A path and its reverse are the same path.

    Parameters
    ----------
    depth : the most bonds in a path.
    n_bits : None gives exact counts, with a column for each path seen in ``fit``. A number gives
        hashed vectors of that many zeros and ones, which are the same whatever was fitted.
    bits_per_path : how many bits each path sets in a hashed vector.
    max_paths : a molecule with more paths than this is refused by name.
    """

    def __init__(
        self,
        *,
        depth: int = 8,
        n_bits: int | None = None,
        bits_per_path: int = 1,
        max_paths: int = DEFAULT_MAX_PATHS,
    ) -> None:
        self.depth = depth
        self.n_bits = n_bits
        self.bits_per_path = bits_per_path
        self.max_paths = max_paths

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the columns from ``Molecules``, RDKit molecules or SMILES strings."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_array:
        check_search(self.depth, self.max_paths)
        check_hashing(self.n_bits, self.bits_per_path)
        paths = count_paths(Molecules(X), self.depth, self.max_paths)
        if self.n_bits is None:
            # Nodes are numbered as they are met. Ordering them by hash forgets the atom order.
            nodes = np.flatnonzero(paths.trie[:, _trie.HALVES])
            self._trie = paths.trie
            self._nodes = nodes[np.argsort(_trie.hash_draws(paths.trie, 1)[nodes, 0])]
        self.n_features_out_ = self.n_bits or len(self._nodes)
        return self._encode(paths)

    def transform(self, X: Any) -> sparse.csr_array:
        """Fingerprints of new molecules. Exact counts leave out paths that ``fit`` never saw."""
        check_is_fitted(self)
        return self._encode(count_paths(Molecules(X), self.depth, self.max_paths))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each column's path, such as ``C:C-N=O`` (a colon is an aromatic bond), or its bit."""
        check_is_fitted(self)
        if self.n_bits is None:
            return spell_paths(self._trie)[self._nodes]
        return np.array([f"bit {bit}" for bit in range(self.n_bits)], dtype=object)

    def _encode(self, paths: PathCounts) -> sparse.csr_array:
        if self.n_bits is None:
            # The spare last entry answers for −1, a path that was never seen.
            column_of = np.full(len(self._trie) + 1, -1)
            column_of[self._nodes] = np.arange(len(self._nodes))
            columns = column_of[_trie.locate(paths.trie, self._trie)]
            matrix = paths.on_columns(columns, len(self._nodes))
        else:
            matrix = paths.bits(self.n_bits, self.bits_per_path).astype(np.int32)
        matrix.sort_indices()
        return matrix
