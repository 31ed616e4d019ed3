"""Blk, B_LIN and NB_LIN (Tong, Faloutsos and Pan, 2006), for undirected graphs."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from ._exact_solvers import BalancedSolver, Problem, invert_complement
from ._fixed_point import FixedPoint
from ._memory import check_fits

_SPARE_VECTORS = 10
_POWER_PASSES = 3
_METIS_WEIGHT_LEVELS = 100


def partition(problem: Problem, n_parts: int, rng: np.random.Generator) -> np.ndarray:
    """A part for each node, from METIS, which cuts as little of the balanced weight as it can."""
    import pymetis

    if n_parts >= problem.n:
        return np.arange(problem.n)
    links = sparse.triu(problem.balanced(), 1, format="csr")
    if n_parts == 1 or links.nnz == 0:
        return np.arange(problem.n) * n_parts // problem.n
    links = (links + links.T).tocsr()
    cut = pymetis.part_graph(
        n_parts,
        pymetis.CSRAdjacency(links.indptr.astype(np.int64), links.indices.astype(np.int64)),
        eweights=np.ceil(_METIS_WEIGHT_LEVELS * links.data / links.data.max()).astype(np.int64),
        options=pymetis.Options(seed=int(rng.integers(2**31 - 1))),
    )
    return np.asarray(cut.vertex_part)


def dominant_eigenpairs(
    apply: Callable[[np.ndarray], np.ndarray], n: int, rank: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of largest size of a symmetric operator, and their vectors.

    Randomised subspace iteration takes a fixed time and, unlike Lanczos, finds repeated
    eigenvalues, of which a graph has one for each component. At full rank it is exact.
    """
    basis = rng.standard_normal((n, min(n, rank + _SPARE_VECTORS)))
    for _ in range(_POWER_PASSES):
        basis = linalg.lu(apply(basis), permute_l=True, check_finite=False)[0]
    basis = linalg.qr(basis, mode="economic", check_finite=False)[0]
    values, vectors = np.linalg.eigh(basis.T @ apply(basis))
    kept = np.argsort(-np.abs(values))[:rank]
    return values[kept], basis @ vectors[:, kept]


def _working_floats(n: int, rank: int) -> int:
    return 5 * n * min(n, rank + _SPARE_VECTORS)


class Blk(BalancedSolver):
    """The inverse within each part, ignoring the links between parts."""

    def __init__(self, problem: Problem, parts: np.ndarray, spare_floats: int = 0) -> None:
        super().__init__(problem)
        _, self._parts, sizes = np.unique(parts, return_inverse=True, return_counts=True)
        floats = (sizes**2).sum() + sizes.max() ** 2 + spare_floats
        what = f"{sizes.size:,} partitions of up to {sizes.max():,} nodes"
        remedy = "Use more partitions" + " or a lower rank" * bool(spare_floats) + "."
        check_fits(what, floats, problem.max_gigabytes, remedy)
        order = np.argsort(self._parts, kind="stable")
        ends = sizes.cumsum()
        self._members = np.split(order, ends[:-1])
        self._places = np.argsort(order) - (ends - sizes)[self._parts]
        matrix = problem.balanced()[order][:, order]
        self._inverses = [
            invert_complement(matrix[start:end, start:end].toarray())
            for start, end in zip(ends - sizes, ends, strict=True)
        ]
        self.nbytes = sum(inverse.nbytes for inverse in self._inverses)

    def _apply(self, rows: sparse.csr_array) -> np.ndarray:
        result = np.zeros(rows.shape)
        queries = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
        for query, seed, weight in zip(queries, rows.indices, rows.data, strict=True):
            part = self._parts[seed]
            result[query, self._members[part]] += weight * self._inverses[part][self._places[seed]]
        return result


class BLin(Blk):
    """Blk, plus a low-rank stand-in U·S·Uᵀ for the links between parts, by Woodbury's identity."""

    def __init__(
        self, problem: Problem, parts: np.ndarray, rank: int, rng: np.random.Generator
    ) -> None:
        super().__init__(problem, parts, _working_floats(problem.n, rank))
        between = problem.balanced().tocoo()
        between.data[self._parts[between.row] == self._parts[between.col]] = 0
        between.eliminate_zeros()
        # Only nodes on a border have such links, so the search stays among them.
        border = np.unique(between.row)
        vectors, values = np.zeros((problem.n, min(rank, border.size))), np.empty(0)
        if border.size:
            among = between.tocsr()[border][:, border]
            values, vectors[border] = dominant_eigenpairs(among.dot, border.size, rank, rng)
        self._spread = np.empty_like(vectors)  # G·U
        for members, inverse in zip(self._members, self._inverses, strict=True):
            self._spread[members] = inverse @ vectors[members]
        overlap = vectors[border].T @ self._spread[border]
        root = np.linalg.cholesky(overlap)
        if np.linalg.eigvalsh(root.T * values @ root).max(initial=0) >= 1:
            warnings.warn(
                "At this damping, B_LIN's low-rank part makes the walk gain weight, so its scores "
                "are unreliable. Raise the rank, or lower the damping.",
                RuntimeWarning,
                stacklevel=4,
            )
        self._core = np.linalg.solve(
            np.eye(values.size) - values[:, None] * overlap, np.diag(values)
        )
        self.nbytes += self._spread.nbytes + self._core.nbytes

    def _apply(self, rows: sparse.csr_array) -> np.ndarray:
        return super()._apply(rows) + rows @ self._spread @ self._core @ self._spread.T


class NbLin(BalancedSolver):
    """No parts: the identity, plus the eigenpairs that weigh most in (I − cW)⁻¹ − I."""

    def __init__(self, problem: Problem, rank: int, rng: np.random.Generator) -> None:
        super().__init__(problem)
        what = f"NB_LIN of rank {rank:,} on {problem.n:,} nodes"
        check_fits(what, _working_floats(problem.n, rank), problem.max_gigabytes, "Lower the rank.")
        system = FixedPoint(problem.balanced())
        tol = problem.tol * (1 - problem.damping) / np.sqrt(problem.n)

        def walk_onwards(block: np.ndarray) -> np.ndarray:
            solution = system.solve(block, tol=tol, max_iter=problem.max_iter)
            solution.warn_unless_converged("NB_LIN's set-up")
            return solution.x - block

        self._gains, self._vectors = dominant_eigenpairs(walk_onwards, problem.n, rank, rng)
        self.nbytes = self._vectors.nbytes

    def _apply(self, rows: sparse.csr_array) -> np.ndarray:
        return rows.toarray() + (rows @ self._vectors * self._gains) @ self._vectors.T
