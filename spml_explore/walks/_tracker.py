"""Proximity in a bipartite graph that keeps changing."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from spml_explore.data import InputError
from spml_explore.data._matrices import check_weights
from spml_explore.data._options import check_choice, check_number

from ._bipartite import Bipartite, Change
from ._degrees import DEGREES, FixedDegrees
from ._memory import check_fits
from ._row_store import NegativeWeightError, RowStore

_SIDES = ("row", "column")


class ProximityTracker(BaseEstimator):
    """Exact random walks with restart on a bipartite graph, kept current as its links change.

    It holds a dense matrix as large as the square of the smaller side, so it suits a graph with
    one side of at most a few thousand nodes, such as authors × venues.

    Parameters
    ----------
    damping : float
        The probability of going on, from 0 up to but not including 1.
    degrees : "actual" or "fixed"
        "fixed" divides by ``degree_scale`` times the degrees at ``fit``. Scores then no longer sum
        to 1, but adding links never lowers one, so they compare across time.
    degree_scale : float
        At least 1. No node may outgrow its fixed degree.
    method : "auto", "update" or "recompute"
        "auto" chooses by cost for each change. Even "update" recomputes for a huge change, or when
        a degree has moved so far that updating would lose accuracy.
    max_gigabytes : float
        A graph that would need more memory is refused before anything is allocated.

    Attributes
    ----------
    shape_ : tuple of int
    matrix_ : csr_array
        A copy of the current weights.
    last_update_ : str or None
        "single" (Fast-Single-Update), "batch" (Fast-Batch-Update) or "recompute"; None if no
        weight changed.
    """

    def __init__(
        self,
        *,
        damping: float = 0.85,
        degrees: str = "actual",
        degree_scale: float = 1000.0,
        method: str = "auto",
        max_gigabytes: float = 2.0,
    ) -> None:
        self.damping = damping
        self.degrees = degrees
        self.degree_scale = degree_scale
        self.method = method
        self.max_gigabytes = max_gigabytes

    def fit(self, M: Any, y: None = None) -> Self:
        """Start from the n × l matrix of weights between the row nodes and the column nodes."""
        check_number(self.damping, "damping", at_least=0, below=1)
        check_choice(self.degrees, "degrees", DEGREES)
        check_number(self.degree_scale, "degree_scale", at_least=1)
        check_choice(self.method, "method", ("auto", "update", "recompute"))
        check_number(self.max_gigabytes, "max_gigabytes", above=0)
        matrix = check_weights(M, "M", square=False)
        self._check_fits(min(matrix.shape))
        # Inside, the smaller side is always the columns.
        flipped = matrix.shape[0] < matrix.shape[1]
        inner = matrix.T.tocsr() if flipped else matrix
        fixed = FixedDegrees.of(inner, self.degree_scale) if self.degrees == "fixed" else []
        self._graph = Bipartite(RowStore(inner), self.damping, _values(fixed))
        self._flipped, self._fixed, self.shape_ = flipped, fixed, matrix.shape
        self.last_update_: str | None = None
        return self

    def update(self, delta: Any) -> Self:
        """Add a matrix of changes. Negative entries remove weight, and a larger shape adds nodes.

        A change that is refused leaves the tracker as it was. COO is the quickest format.
        """
        delta = self._checked_delta(delta)
        shape = max(delta.shape[0], self.shape_[0]), max(delta.shape[1], self.shape_[1])
        delta.resize(shape)
        self._check_fits(min(shape))
        delta = delta.T if self._flipped else delta
        fixed = [side.grown(size) for side, size in zip(self._fixed, delta.shape, strict=False)]
        change = self._change(delta, fixed) if delta.nnz else None
        self.shape_, self._fixed, self.last_update_ = shape, fixed, None
        if delta.shape[1] > delta.shape[0] + delta.shape[0] // 10:
            self._turn_over(delta.shape, change)
        else:
            self._graph.grow(delta.shape, _values(fixed))
            if change is not None:
                self.last_update_ = self._graph.apply(change, self.method)
        return self

    def proximity(self, *, row: int | None = None, column: int | None = None) -> np.ndarray:
        """The scores from one node: n for the row nodes, and then l for the column nodes."""
        self._check_fitted()
        if (row is None) == (column is None):
            raise InputError("Give either row= or column=.")
        axis, node = (1, column) if row is None else (0, row)
        if not isinstance(node, Integral) or not 0 <= int(node) < self.shape_[axis]:
            raise InputError(
                f"There is no {_SIDES[axis]} {node!r}. "
                f"Give a position from 0 to {self.shape_[axis] - 1:,}."
            )
        query = self._graph.from_row if axis == self._flipped else self._graph.from_column
        return np.concatenate(self._outer(query(int(node))))

    def centrality(self) -> np.ndarray:
        """Each node's mean score from all n + l nodes, row nodes first."""
        self._check_fitted()
        return np.concatenate(self._outer(self._graph.from_everywhere())) / max(sum(self.shape_), 1)

    @property
    def matrix_(self) -> sparse.csr_array:
        self._check_fitted()
        matrix = self._graph.links.matrix()
        return matrix.T.tocsr() if self._flipped else matrix

    def _outer(self, pair: Any) -> Any:
        return pair[::-1] if self._flipped else pair

    def _checked_delta(self, delta: Any) -> sparse.coo_array:
        self._check_fitted()
        try:
            source = delta if sparse.issparse(delta) else np.asarray(delta, dtype=np.float64)
            changes = sparse.coo_array(source, dtype=np.float64, copy=True)
        except (TypeError, ValueError) as error:
            raise InputError(f"delta must be a matrix of numbers ({error}).") from error
        if changes.ndim != 2:
            raise InputError(f"delta must be a matrix, but its shape is {changes.shape}.")
        if (bad := np.flatnonzero(~np.isfinite(changes.data))).size:
            row, column, value = changes.row[bad[0]], changes.col[bad[0]], changes.data[bad[0]]
            raise InputError(f"delta[{row}, {column}] is {value}. Changes must be finite.")
        changes.eliminate_zeros()
        return changes

    def _change(self, delta: sparse.coo_array, fixed: list[FixedDegrees]) -> Change:
        try:
            rows, new, doubts = self._graph.links.plus(delta)
        except NegativeWeightError as error:
            row, column = self._outer(error.args[:2])
            raise InputError(
                f"The change would leave M[{row}, {column}] at {error.args[2]:g}. "
                "A link cannot lose more weight than it has."
            ) from None
        columns = np.unique(delta.col)
        if fixed:
            sums = np.bincount(delta.col, delta.data, delta.shape[1])
            sums[: self._graph.column_sums.size] += self._graph.column_sums
            names = self._outer(_SIDES)
            fixed[0].check(names[0], rows, new.sum(axis=1))
            fixed[1].check(names[1], columns, sums[columns])
        return Change(rows, columns, new, doubts)

    def _turn_over(self, shape: tuple[int, int], change: Change | None) -> None:
        """The inner columns have become the larger side, so swap the sides."""
        links = self._graph.links
        links.grow(shape)
        if change is not None:
            links.replace(change.rows, change.new, change.doubts)
            self.last_update_ = "recompute"
        self._flipped, self._fixed = not self._flipped, self._fixed[::-1]
        self._graph = Bipartite(links.transposed(), self.damping, _values(self._fixed))

    def _check_fits(self, smaller_side: int) -> None:
        what = f"Tracking with {smaller_side:,} nodes on the smaller side"
        remedy = "Use RandomWalk, or track_proximity, which does so by itself."
        check_fits(what, 3 * smaller_side**2, self.max_gigabytes, remedy)

    def _check_fitted(self) -> None:
        if not hasattr(self, "_graph"):
            raise NotFittedError("Call fit first.")


def _values(fixed: list[FixedDegrees]) -> tuple[np.ndarray, np.ndarray] | None:
    return (fixed[0].values, fixed[1].values) if fixed else None
