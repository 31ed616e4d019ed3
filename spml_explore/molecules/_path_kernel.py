"""The Tanimoto, MinMax and Hybrid kernels of Ralaivola, Swamidass, Saigo and Baldi (2005)."""

import sys
from collections.abc import Iterator
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..data import InputError, Molecules
from ._overlap import BitIndex, CountIndex
from ._paths import DEFAULT_MAX_PATHS, check_hashing, check_search, check_whole, count_paths

KINDS = ("tanimoto", "minmax", "hybrid")
HYBRID_BITS = 1024
MAX_CELLS = 25_000**2  # 5 GB of float64
_BLOCK_CELLS = 1 << 17


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Two empty fingerprints are alike, so 0/0 is 1."""
    return np.divide(part, whole, out=np.ones_like(part), where=whole > 0)


def _best(similarities: np.ndarray, k: int) -> np.ndarray:
    """The positions of the k largest, best first. Ties go to the earlier position."""
    contenders = np.flatnonzero(similarities >= np.partition(similarities, -k)[-k])
    return contenders[np.argsort(-similarities[contenders], kind="stable")[:k]]


class PathKernel(TransformerMixin, BaseEstimator):
    """How alike molecules are, from 0 to 1, by the labelled paths that they share.

    ``transform`` gives new × fitted similarities, as ``SVC(kernel="precomputed")`` and
    ``VotedPerceptron`` want. Molecules may be ``Molecules``, RDKit molecules or SMILES strings.

    Parameters
    ----------
    kind : "tanimoto" compares which paths occur, and "minmax" how often they occur. "hybrid"
        compares hashed bits, and also rewards bits that both molecules lack.
    depth : the most bonds in a path.
    n_bits : the length of the hashed vectors. None means exact paths for "tanimoto" and 1,024
        bits for "hybrid". "minmax" always uses exact counts.
    bits_per_path : how many bits each path sets in a hashed vector.
    theta : Hybrid's balance, from −1 (present bits only) to 2 (absent bits only). None means the
        share of bits that are set in the fitted molecules.
    max_paths : a molecule with more paths than this is refused by name.

    Attributes
    ----------
    names_ : the fitted molecules' names.
    n_bits_ : the length of the hashed vectors, or None if the paths are exact.
    theta_ : the balance in use, or None unless the kind is "hybrid".
    """

    def __init__(
        self,
        kind: str = "minmax",
        *,
        depth: int = 8,
        n_bits: int | None = None,
        bits_per_path: int = 1,
        theta: float | None = None,
        max_paths: int = DEFAULT_MAX_PATHS,
    ) -> None:
        self.kind = kind
        self.depth = depth
        self.n_bits = n_bits
        self.bits_per_path = bits_per_path
        self.theta = theta
        self.max_paths = max_paths

    def fit(self, X: Any, y: Any = None) -> Self:
        """Index the molecules. No matrix is built, so there may be very many."""
        self._check_parameters()
        molecules = Molecules(X)
        paths = count_paths(molecules, self.depth, self.max_paths)
        self.names_ = np.array(molecules.names, dtype=object)
        self.n_bits_ = {"tanimoto": self.n_bits, "hybrid": self.n_bits or HYBRID_BITS}.get(
            self.kind
        )
        self.theta_: float | None = None
        self._index: CountIndex | BitIndex
        if self.n_bits_ is None:
            self._index = CountIndex(paths, presence_only=self.kind == "tanimoto")
        else:
            self._index = BitIndex(paths, n_bits=self.n_bits_, bits_per_path=self.bits_per_path)
            if self.kind == "hybrid":
                density = self._index.sizes.mean() / self.n_bits_
                self.theta_ = float(density if self.theta is None else self.theta)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The Gram matrix: symmetric and positive semidefinite, with ones on the diagonal."""
        molecules = Molecules(X)
        _check_cells(len(molecules), len(molecules))
        self.fit(molecules)
        return self._normalise(self._index.overlaps(), self._index.sizes)

    def transform(self, X: Any) -> np.ndarray:
        """Similarities of new molecules (rows) to the fitted ones (columns)."""
        check_is_fitted(self)
        molecules = Molecules(X)
        _check_cells(len(molecules), len(self.names_))
        rows, sizes = self._encode(molecules)
        return self._normalise(self._index.overlaps(rows), sizes)

    def search(self, queries: Any, *, k: int = 10) -> pd.DataFrame:
        """Each query's k most similar fitted molecules, without building the whole matrix.

        The columns are ``query`` (its position), ``rank`` (from 1), and the match's ``position``
        among the fitted molecules, ``name`` and ``similarity``.
        """
        check_is_fitted(self)
        check_whole("k", k, 1, sys.maxsize)
        k = min(k, len(self.names_))
        rows, sizes = self._encode(Molecules(queries))
        positions = np.empty((len(sizes), k), np.int64)
        similarities = np.empty((len(sizes), k))
        for block in self._blocks(len(sizes)):
            matrix = self._normalise(self._index.overlaps(rows[block]), sizes[block])
            positions[block] = [_best(row, k) for row in matrix]
            similarities[block] = np.take_along_axis(matrix, positions[block], axis=1)
        return pd.DataFrame(
            {
                "query": np.repeat(np.arange(len(sizes)), k),
                "rank": np.tile(np.arange(1, k + 1), len(sizes)),
                "position": positions.ravel(),
                "name": self.names_[positions.ravel()],
                "similarity": similarities.ravel(),
            }
        )

    def _check_parameters(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"kind must be one of {', '.join(KINDS)}, not {self.kind!r}.")
        check_search(self.depth, self.max_paths)
        check_hashing(self.n_bits, self.bits_per_path)
        if self.theta is not None and not (isinstance(self.theta, Real) and -1 <= self.theta <= 2):
            raise InputError(
                f"theta must be from −1 to 2, where Hybrid is a kernel, not {self.theta!r}."
            )

    def _encode(self, molecules: Molecules) -> tuple[Any, np.ndarray]:
        return self._index.encode(count_paths(molecules, self.depth, self.max_paths))

    def _blocks(self, n_rows: int) -> Iterator[slice]:
        height = max(_BLOCK_CELLS // len(self.names_), 1)
        return (slice(start, min(start + height, n_rows)) for start in range(0, n_rows, height))

    def _normalise(self, overlaps: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Turn Σ min into similarities, in place. Σ max is the two sizes less Σ min."""
        for block in self._blocks(len(sizes)):
            both = overlaps[block]
            either = sizes[block, None] + self._index.sizes - both
            similarity = _ratio(both, either)
            if self.theta_ is not None:
                absent = _ratio(self.n_bits_ - either, self.n_bits_ - both)
                similarity += (1 + self.theta_) / 3 * (absent - similarity)
            overlaps[block] = similarity
        return overlaps


def _check_cells(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"A matrix of {n_rows:,} × {n_columns:,} similarities is past the limit of "
            f"{MAX_CELLS:,} cells. Use fewer molecules, or fit and then search, which builds none."
        )
