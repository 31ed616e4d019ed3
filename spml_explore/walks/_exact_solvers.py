"""Exact solvers for the walk with restart.

Every solver, here and in ``_approximate_solvers``, maps rows e to rows e·(I − cP)⁻¹, where P is
the weights with each row scaled to sum 1.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph

from spml_explore.data import InputError

from ._fixed_point import FixedPoint, Solution, is_symmetric, reciprocal, scaled
from ._memory import check_fits

_LIGHTEST_NODE = 1e-250  # of the heaviest link; any lighter, and its reciprocal may overflow
_QUERIES_TO_FACTOR = 300


@dataclass
class Problem:
    """A graph, and the settings that every solver needs."""

    weights: sparse.csr_array
    damping: float
    tol: float
    max_iter: int
    max_gigabytes: float

    def __post_init__(self) -> None:
        self.n = self.weights.shape[0]
        self.symmetric = is_symmetric(self.weights)
        self.weights.data /= self.weights.data.max(initial=0)
        self.degrees = self.weights.sum(axis=1)
        self.is_sink = np.diff(self.weights.indptr) == 0
        if (light := np.flatnonzero((self.degrees < _LIGHTEST_NODE) & ~self.is_sink)).size:
            raise InputError(
                f"The links of node {light[0]} weigh under {_LIGHTEST_NODE:g} of the heaviest "
                "link. Drop them, or rescale the weights."
            )
        self.roots = np.sqrt(np.where(self.is_sink, 1.0, self.degrees))

    def transitions(self) -> sparse.csr_array:
        """c·P."""
        return scaled(self.weights, self.damping * reciprocal(self.degrees))

    def balanced(self) -> sparse.csr_array:
        """c·D^(−½)·A·D^(−½), which is similar to c·P, and symmetric if A is."""
        matrix = self.weights.copy()
        matrix.data /= np.repeat(self.roots, np.diff(matrix.indptr)) * self.roots[matrix.indices]
        return matrix * self.damping

    @cached_property
    def residual_tol(self) -> float:
        """The relative residual that keeps the L1 error of the scores under ``tol``."""
        # Scaling the scores back up to sum 1, after sinks have drained them, scales the error too.
        drains = not self.symmetric and self.is_sink.any()
        return self.tol * (1 - self.damping) / 2 if drains else self.tol


class Solver(Protocol):
    @property
    def nbytes(self) -> int: ...

    def solve(self, restarts: sparse.csr_array) -> Solution: ...


def sparse_bytes(matrix: Any) -> int:
    return int(matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes)


def invert_complement(matrix: np.ndarray) -> np.ndarray:
    """(I − matrix)⁻¹, overwriting the matrix."""
    np.negative(matrix, out=matrix)
    matrix[np.diag_indices_from(matrix)] += 1
    # LAPACK works on the transpose without a copy, and leaves the rows contiguous.
    inverse = linalg.inv(matrix.T, overwrite_a=True, check_finite=False) if matrix.size else matrix
    return np.ascontiguousarray(inverse.T)


class Iteration:
    """Accelerated iteration in compiled code."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        share = problem.damping * reciprocal(problem.degrees)
        self._system = FixedPoint(problem.weights.T, columns=share)
        self.nbytes = self._system.nbytes

    def solve(self, restarts: sparse.csr_array) -> Solution:
        tol, max_iter = self._problem.residual_tol, self._problem.max_iter
        solution = self._system.solve(restarts.toarray().T, tol=tol, max_iter=max_iter)
        return solution._replace(x=solution.x.T)


class Factorisation:
    """Sparse LU factors."""

    def __init__(self, problem: Problem) -> None:
        from scipy.sparse.linalg import splu

        self._problem = problem
        system = (sparse.eye_array(problem.n) - problem.transitions()).T.tocsc()
        # The diagonal dominates, so no pivoting is needed, and none spoils the ordering.
        self._factors = splu(system, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
        self.nbytes = 12 * int(self._factors.nnz)

    def solve(self, restarts: sparse.csr_array) -> Solution:
        return Solution(self._factors.solve(restarts.toarray().T).T, 0, 0.0, True)

    def __reduce__(self) -> tuple[Any, ...]:
        return Factorisation, (self._problem,)  # SuperLU's factors cannot be pickled


def fastest_exact(problem: Problem) -> Solver:
    return Factorisation(problem) if _factoring_pays(problem) else Iteration(problem)


def _factoring_pays(problem: Problem) -> bool:
    """Whether the factors are surely cheap to make, and cheaper to apply than iterating.

    The envelope of a banded ordering bounds both costs, and takes about one query to find.
    """
    gap = 1 - problem.damping
    passes = 7 / np.sqrt(gap) if problem.symmetric else 8 / gap
    query = passes * (problem.weights.nnz + problem.n)
    pattern = problem.weights if problem.symmetric else problem.weights + problem.weights.T
    counts = np.diff(pattern.indptr).astype(float)
    if counts @ counts > _QUERIES_TO_FACTOR * query:  # orderings are quadratic in a hub's links
        return False
    place = np.argsort(csgraph.reverse_cuthill_mckee(pattern, symmetric_mode=True))
    linked = counts > 0
    earliest = np.minimum.reduceat(place[pattern.indices], pattern.indptr[:-1][linked])
    widths = np.maximum(place[linked] - earliest, 0).astype(float)
    fits = 24 * widths.sum() < 1e9 * problem.max_gigabytes
    return bool(
        fits and widths.sum() <= query / 2 and widths @ widths <= _QUERIES_TO_FACTOR * query
    )


class OnTheFly:
    """Plain power iteration: no set-up, and the slowest queries."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._step = problem.transitions().T.tocsr()
        self.nbytes = sparse_bytes(self._step)

    def solve(self, restarts: sparse.csr_array) -> Solution:
        tol, max_iter = self._problem.residual_tol, self._problem.max_iter
        term = restarts.T.toarray(order="C")
        total, sizes = term.copy(), term.sum(axis=0)
        n_iter, residual = 0, np.inf
        while n_iter < max_iter and residual > tol:
            term = self._step @ term
            total += term
            n_iter, residual = n_iter + 1, float((term.sum(axis=0) / sizes).max())
        return Solution(total.T, n_iter, residual, residual <= tol)


class BalancedSolver(ABC):
    """A direct solver that works on ``Problem.balanced``."""

    def __init__(self, problem: Problem) -> None:
        self._roots = problem.roots

    def solve(self, restarts: sparse.csr_array) -> Solution:
        balanced = restarts.copy()
        balanced.data /= self._roots[balanced.indices]
        return Solution(self._apply(balanced) * self._roots, 0, 0.0, True)

    @abstractmethod
    def _apply(self, rows: sparse.csr_array) -> np.ndarray:
        """rows · (I − balanced)⁻¹."""


class PreCompute(BalancedSolver):
    """The whole inverse: the fastest queries, at a cubic set-up and quadratic memory."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        what = f"PreCompute on {problem.n:,} nodes"
        check_fits(what, 2 * problem.n**2, problem.max_gigabytes, "Use the default solver.")
        self._inverse = invert_complement(problem.balanced().toarray())
        self.nbytes = self._inverse.nbytes

    def _apply(self, rows: sparse.csr_array) -> np.ndarray:
        return rows @ self._inverse


class BbLin(BalancedSolver):
    """For a bipartite graph: an inverse only as large as its smaller side."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._small = np.flatnonzero(smaller_side(problem.weights))
        what = f"BB_LIN with {self._small.size:,} nodes on the smaller side"
        check_fits(what, 3 * self._small.size**2, problem.max_gigabytes, "Use the default solver.")
        self._from_small = problem.balanced()[self._small]
        self._to_small = self._from_small.T.tocsr()
        self._core = invert_complement((self._from_small @ self._to_small).toarray())
        self.nbytes = self._core.nbytes + 2 * sparse_bytes(self._from_small)

    def _apply(self, rows: sparse.csr_array) -> np.ndarray:
        small = (rows @ self._to_small + rows[:, self._small]) @ self._core
        result = (self._to_small @ small.T).T + rows.toarray()
        result[:, self._small] = small
        return result


def smaller_side(weights: sparse.csr_array) -> np.ndarray:
    """A mask of the smaller side of each component of a bipartite graph."""
    # In two copies of the graph with every link crossing over, only an odd cycle joins a node to
    # its own copy.
    crossed = sparse.block_array([[None, weights], [weights, None]], format="csr")
    count, labels = csgraph.connected_components(crossed, directed=False)
    own, other = np.split(labels, 2)
    if (own == other).any():
        raise InputError(
            "BB_LIN needs a bipartite graph, but this one has a cycle of odd length. "
            "Use the default solver."
        )
    sizes = np.bincount(own, minlength=count)
    return (sizes[own] < sizes[other]) | ((sizes[own] == sizes[other]) & (own < other))
