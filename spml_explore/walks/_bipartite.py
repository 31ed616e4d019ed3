"""Proximity in an n × l bipartite graph M, through one l × l inverse.

With D₁ and D₂ the degrees of the rows and the columns, the core of Tong, Papadimitriou, Yu and
Faloutsos (2008) is C = K⁻¹·D₂, for the symmetric K = D₂ − c²·Mᵀ·D₁⁻¹·M. Each row of M adds its own
term to K, so a change to K is spanned by sparse vectors, and costs little to follow.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ._core_inverse import CoreInverse
from ._fixed_point import reciprocal, scaled
from ._row_store import RowStore

# A degree that moves by this factor costs as many digits, so the inverse is then made afresh.
_MOST_DRIFT = 1e4
# Costs are counted in the multiplications of a dense matrix product.
_SPARSE_COST = 200
# How much dearer than recomputing an update may be. The first is about the cost of calling SciPy;
# the second keeps a huge batch from filling the memory.
_LEEWAY = {"auto": 1e7, "update": 1e10}


@dataclass
class Change:
    """New contents for some rows of M, which differ from the old only in some columns."""

    rows: np.ndarray
    columns: np.ndarray
    new: sparse.csr_array
    doubts: np.ndarray


class Bipartite:
    def __init__(
        self, links: RowStore, damping: float, fixed: tuple[np.ndarray, np.ndarray] | None
    ) -> None:
        self.links, self.fixed, self._c = links, fixed, damping
        self.recompute()

    def recompute(self) -> None:
        matrix = self.links.matrix()
        self.column_sums = matrix.sum(axis=0)
        self._column_counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
        self._row_degrees: np.ndarray = self.fixed[0] if self.fixed else matrix.sum(axis=1)
        degrees = self.fixed[1] if self.fixed else self.column_sums
        # An empty column stands apart from the rest of K, so any positive degree will do for it.
        self._degrees = np.where(degrees > 0, degrees, 1.0)
        self._lowest, self._highest = self._degrees.copy(), self._degrees.copy()
        core = (matrix.T @ scaled(matrix, -(self._c**2) * reciprocal(self._row_degrees))).toarray(
            "C"
        )
        core[np.diag_indices_from(core)] += self._degrees
        self._inverse = CoreInverse(core)
        self._product_size = float(np.square(np.diff(matrix.indptr), dtype=float).sum())

    def grow(self, shape: tuple[int, int], fixed: tuple[np.ndarray, np.ndarray] | None) -> None:
        rows, columns = (new - old for new, old in zip(shape, self.links.shape, strict=True))
        self.links.grow(shape)
        self.fixed = fixed
        if rows:
            self._row_degrees = fixed[0] if fixed else np.pad(self._row_degrees, (0, rows))
        if columns:
            self._inverse.grow(shape[1])
            self.column_sums = np.pad(self.column_sums, (0, columns))
            self._column_counts = np.pad(self._column_counts, (0, columns))
            self._degrees, self._lowest, self._highest = (
                np.append(known, np.ones(columns))
                for known in (self._degrees, self._lowest, self._highest)
            )
            if fixed:
                self._restart_columns(np.arange(shape[1] - columns, shape[1]), fixed[1][-columns:])

    def apply(self, change: Change, method: str) -> str:
        """Make the change, by the cheapest way if ``method`` is "auto", and name the way taken."""
        rows, columns, new = change.rows, change.columns, change.new
        old = self.links.rows(rows)
        self.links.replace(rows, new, change.doubts)
        if method == "recompute" or self._extra_cost_of_updating(change) > _LEEWAY[method]:
            self.recompute()
            return "recompute"
        before, after = old[:, columns].toarray(), new[:, columns].toarray()
        was_empty = self._column_counts[columns] == 0
        self._column_counts[columns] += (after > 0).sum(axis=0) - (before > 0).sum(axis=0)
        is_empty = self._column_counts[columns] == 0
        self.column_sums[columns] += (after - before).sum(axis=0)
        self.column_sums[columns[is_empty]] = 0
        others = scaled(old, columns=~np.isin(np.arange(old.shape[1]), columns))
        if self.fixed:
            self._inverse.update(*self._fixed_terms(change, old, others, before, after))
        else:
            filled = columns[was_empty & ~is_empty]
            self._restart_columns(filled, self.column_sums[filled])
            degrees = np.where(is_empty, self._degrees[columns], self.column_sums[columns])
            if self._drifts(columns, degrees):
                self.recompute()
                return "recompute"
            self._inverse.update(*self._actual_terms(change, others, before, after, degrees))
            self._row_degrees[rows], self._degrees[columns] = new.sum(axis=1), degrees
        self._restart_columns(columns[is_empty], self._degrees[columns[is_empty]])
        return "single" if rows.size == columns.size == 1 else "batch"

    def from_row(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        start = self.links.rows(np.array([row]))
        start.data *= self._c / (self._row_degrees[row] or 1)
        rows, columns = self._scores(self._inverse.times(start)[0])
        rows[row] += 1 - self._c
        return rows, columns

    def from_column(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        return self._scores(self._inverse.times(self._units(np.array([column])))[0])

    def from_everywhere(self) -> tuple[np.ndarray, np.ndarray]:
        """The sum of the scores from every node."""
        start = 1 + self._c * self.links.transposed_times(reciprocal(self._row_degrees))
        rows, columns = self._scores(self._inverse.times(start))
        return rows + (1 - self._c), columns

    def _scores(self, potential: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        potential = (1 - self._c) * np.maximum(potential, 0)
        return self.links.times(self._c * potential), potential * self._degrees

    def _extra_cost_of_updating(self, change: Change) -> float:
        size, n_rows, n_columns = self.links.shape[1], change.rows.size, change.columns.size
        rank = 2 * min(n_rows, n_columns) if self.fixed else n_rows + n_columns
        updating = rank * (size**2 + 3 * rank * size + 2 * rank**2) + 10 * change.new.nnz * size
        recomputing = size**3 + _SPARSE_COST * (self._product_size + self.links.shape[0])
        return updating + _SPARSE_COST * n_rows * n_columns - recomputing

    def _actual_terms(
        self,
        change: Change,
        others: sparse.csr_array,
        before: np.ndarray,
        after: np.ndarray,
        degrees: np.ndarray,
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """The change to K, of rank |H| + |J|: the rows without the touched columns, and those."""
        n_rows = change.rows.size

        def term(touched: np.ndarray, row_degrees: np.ndarray) -> np.ndarray:
            mix = np.hstack([np.eye(n_rows), touched])
            return self._c**2 * (mix.T * reciprocal(row_degrees)) @ mix

        middle = term(before, self._row_degrees[change.rows]) - term(after, change.new.sum(axis=1))
        middle[n_rows:, n_rows:] += np.diag(degrees - self._degrees[change.columns])
        is_used = np.append(others.sum(axis=1) > 0, np.ones(change.columns.size, bool))
        basis = sparse.vstack([others, self._units(change.columns)], format="csr")
        return basis, middle * np.outer(is_used, is_used)

    def _fixed_terms(
        self,
        change: Change,
        old: sparse.csr_array,
        others: sparse.csr_array,
        before: np.ndarray,
        after: np.ndarray,
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """The change to K under fixed degrees, of rank 2·min(|H|, |J|)."""
        shares = self._c**2 / self._row_degrees[change.rows]
        if change.rows.size <= change.columns.size:
            return sparse.vstack([old, change.new], format="csr"), np.diag([*shares, *-shares])
        mixed = sparse.csr_array((after - before).T * shares) @ others
        within = (before.T * shares) @ before - (after.T * shares) @ after
        identity = np.eye(change.columns.size)
        middle = np.block([[0 * identity, -identity], [-identity, within]])
        return sparse.vstack([mixed, self._units(change.columns)], format="csr"), middle

    def _units(self, columns: np.ndarray) -> sparse.csr_array:
        parts = np.ones(columns.size), columns, np.arange(columns.size + 1)
        return sparse.csr_array(parts, shape=(columns.size, self.links.shape[1]))

    def _restart_columns(self, columns: np.ndarray, degrees: np.ndarray) -> None:
        """Give empty columns a degree, and clear them of rounding residue."""
        if columns.size:
            self._inverse.isolate(columns, degrees)
            self._degrees[columns] = self._lowest[columns] = self._highest[columns] = degrees

    def _drifts(self, columns: np.ndarray, degrees: np.ndarray) -> bool:
        self._lowest[columns] = np.minimum(self._lowest[columns], degrees)
        self._highest[columns] = np.maximum(self._highest[columns], degrees)
        return bool((self._highest[columns] > _MOST_DRIFT * self._lowest[columns]).any())
