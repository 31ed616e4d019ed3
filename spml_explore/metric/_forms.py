"""The three forms of a learned matrix M: full, diagonal and low rank.

Each holds one array, ``values``, and never builds a d × d matrix unless it is one.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse


def _dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def _as_float(rows: Any) -> Any:
    if sparse.issparse(rows):
        return sparse.csr_array(rows, dtype=np.float64)
    return np.asarray(rows, dtype=np.float64)


def _row_products(left: Any, right: Any) -> np.ndarray:
    if sparse.issparse(left):
        return left.multiply(right).sum(axis=1)
    return np.einsum("ij,ij->i", left, right)


def factor(matrix: np.ndarray) -> np.ndarray:
    """A square L, strongest row first, such that LᵀL is the PSD part of a symmetric matrix."""
    strengths, directions = np.linalg.eigh(matrix)
    strengths, directions = strengths[::-1], directions.T[::-1]
    rounding = np.abs(strengths).max() * len(strengths) * np.finfo(np.float64).eps
    lengths = np.sqrt(np.where(strengths > rounding, strengths, 0.0))
    # An eigenvector's sign is arbitrary, and would flip the embedding from one step to the next.
    signs = np.sign(directions[np.arange(len(matrix)), np.abs(directions).argmax(axis=1)])
    return (lengths * signs)[:, None] * directions


@dataclass(frozen=True, eq=False)
class Metric(ABC):
    """M, in the features' own units.

    ``scale`` is the size of each feature. It decides only what counts as negligible or
    negative when M is factored, and puts the importances on one footing.
    """

    values: np.ndarray
    scale: np.ndarray | float = 1.0
    form: ClassVar[str]

    @abstractmethod
    def matrix(self) -> Any:
        """A copy of M."""

    @abstractmethod
    def diagonal(self) -> np.ndarray:
        """M's diagonal."""

    @abstractmethod
    def apply(self, rows: Any) -> Any:
        """``rows @ M``."""

    @property
    @abstractmethod
    def components(self) -> Any:
        """L, such that LᵀL is the PSD part of M."""

    def embed(self, rows: Any) -> Any:
        return _as_float(rows) @ self.components.T

    def lengths(self, rows: Any) -> np.ndarray:
        """xᵀMx for each row x."""
        rows = _as_float(rows)
        return _row_products(rows, self.apply(rows))

    def distances(self, queries: Any, candidates: Any) -> np.ndarray:
        """D from each query to each candidate."""
        queries = _as_float(queries)
        distances = np.empty((queries.shape[0], candidates.shape[0]))
        origin = None
        if not sparse.issparse(candidates):
            # Far from the origin, as dates are, the expanded square would cancel to noise.
            origin = _as_float(candidates[0])
            queries = _dense(queries) - origin
        pulled = self.apply(queries)
        query_lengths = _row_products(queries, pulled)
        columns = self._as_columns(pulled)
        size = self._block_size(candidates, queries.shape[0])
        for start in range(0, candidates.shape[0], size):
            block = _as_float(candidates[start : start + size])
            if origin is not None:
                block = block - origin
            products = _dense(block @ columns).T
            distances[:, start : start + size] = self.lengths(block) - 2 * products
        distances += query_lengths[:, None]
        return distances

    @staticmethod
    def _as_columns(rows: Any) -> Any:
        # Sparse times dense is the faster product, unless the rows are nearly empty.
        if sparse.issparse(rows) and rows.nnz < 0.005 * rows.shape[0] * rows.shape[1]:
            return rows.T.tocsr()
        return np.ascontiguousarray(_dense(rows).T)

    def _block_size(self, candidates: Any, n_queries: int) -> int:
        width = candidates.shape[1]
        if sparse.issparse(candidates) and self.form != "full":
            width = candidates.nnz // candidates.shape[0]
        return max(1, 2**20 // max(width, n_queries, 1))


class FullMetric(Metric):
    """``values`` is the symmetric matrix M."""

    form = "full"

    def matrix(self) -> np.ndarray:
        return self.values.copy()

    def diagonal(self) -> np.ndarray:
        return self.values.diagonal().copy()

    def apply(self, rows: Any) -> np.ndarray:
        return rows @ self.values

    @cached_property
    def components(self) -> np.ndarray:
        return factor(self.values * np.outer(self.scale, self.scale)) / self.scale


class DiagonalMetric(Metric):
    """``values`` is M's diagonal."""

    form = "diagonal"

    def matrix(self) -> sparse.csr_array:
        return sparse.diags_array(self.values, format="csr")

    def diagonal(self) -> np.ndarray:
        return self.values.copy()

    def apply(self, rows: Any) -> Any:
        if not sparse.issparse(rows):
            return rows * self.values
        weighted = sparse.csr_array(rows, dtype=np.float64, copy=True)
        weighted.data *= self.values[weighted.indices]
        return weighted

    def lengths(self, rows: Any) -> np.ndarray:
        return _as_float(rows) ** 2 @ self.values

    @cached_property
    def components(self) -> sparse.csr_array:
        return sparse.diags_array(np.sqrt(np.maximum(self.values, 0.0)), format="csr")


class LowRankMetric(Metric):
    """``values`` is the r × d matrix L, and M = LᵀL."""

    form = "low_rank"

    def matrix(self) -> np.ndarray:
        return self.values.T @ self.values

    def diagonal(self) -> np.ndarray:
        return (self.values**2).sum(axis=0)

    def apply(self, rows: Any) -> np.ndarray:
        return rows @ self.values.T @ self.values

    def lengths(self, rows: Any) -> np.ndarray:
        return (self.embed(rows) ** 2).sum(axis=1)

    @property
    def components(self) -> np.ndarray:
        return self.values


FORMS: dict[str, type[Metric]] = {
    "full": FullMetric,
    "diagonal": DiagonalMetric,
    "low_rank": LowRankMetric,
}
