"""Cutting planes: Algorithms 1 and 2 of Shaw, Huang and Jebara, as one loop.

The programs work on whitened features, and on symmetric matrices packed into vectors so that a
cut C asks for C · M > 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import clarabel
import numpy as np
from scipy import sparse

from ._connectivity import adjacency_of, implied_links, links_of, squared_distances
from ._forms import FullMetric
from ._swaps import Swap, violated_swaps

_LEAST_MARGIN = 1e-8
# A round adds a cut for every few unknowns in M, so that more features need few more rounds.
_UNKNOWNS_PER_CUT = 3
# A graph that cannot be preserved is given up after so many rounds that each mend less than this.
_PATIENCE, _LEAST_PROGRESS = 6, 0.01
_KEPT_SWAPS = 1500

Status = Literal["searching", "preserved", "impossible"]


class SolverError(ArithmeticError):
    """Clarabel could not solve a program, which proves nothing about the graph."""


@dataclass(frozen=True, eq=False)
class ExactStep:
    """The state of :class:`ExactSPML` after a number of cuts.

    ``implied`` is the graph that the rule builds under ``metric``, and ``n_wrong`` counts its
    links that are not true. The ``best_`` fields are those of the best step so far.
    ``status`` turns to ``"impossible"`` once the cuts prove that no metric preserves the graph.
    """

    cut: int
    status: Status
    metric: np.ndarray
    embedding: np.ndarray
    implied: sparse.csr_array
    n_wrong: int
    best_metric: np.ndarray
    best_embedding: np.ndarray
    best_n_wrong: int


def cut_by_cut(X: np.ndarray, truth: sparse.csr_array, rule: str) -> Iterator[ExactStep]:
    """Start at M = I, and end when the graph is preserved or, if it cannot be, progress stops."""
    directed = rule == "knn"
    links, degrees = links_of(truth, directed=directed), np.diff(truth.indptr)
    spread, whitening = feature_spread(X), _whitening(X)
    white = (X - X.mean(axis=0)) @ whitening
    n_unknowns = white.shape[1] * (white.shape[1] + 1) // 2
    cuts = seen = np.empty((0, n_unknowns))
    metric, embedding = np.eye(X.shape[1]), X.copy()
    best, fewest = (metric, embedding), len(links) + 1
    status: Status = "searching"
    cut = idle = 0
    while True:
        distances = squared_distances(embedding)
        implied = adjacency_of(implied_links(distances, rule, degrees), len(X), directed=directed)
        wrong = links_of(implied > truth, directed=directed)
        progressed = len(wrong) < fewest * (1 - _LEAST_PROGRESS)
        idle = 0 if progressed or status == "searching" else idle + 1
        if len(wrong) < fewest:
            best, fewest = (metric, embedding), len(wrong)
        if not len(wrong):
            status = "preserved"
        elif not n_unknowns:
            status, idle = "impossible", _PATIENCE
        yield ExactStep(cut, status, metric, embedding, implied, len(wrong), *best, fewest)
        if status == "preserved" or idle >= _PATIENCE:
            return

        missing = links_of(truth > implied, directed=directed)
        gains = _gains(white, violated_swaps(rule, links, missing, wrong, distances))
        known, seen = len(seen), np.unique(np.vstack([seen, gains]), axis=0)
        if status == "impossible" and len(seen) == known:
            return  # The next program would be the last one again.
        if status == "searching":
            cuts = np.vstack([cuts, _unit_rows(_bundle(gains, n_unknowns // _UNKNOWNS_PER_CUT))])
            packed, margin = _widest_margin(cuts)
            if margin < _LEAST_MARGIN:
                status = "impossible"
        if status == "impossible":
            packed = _least_violation(_unit_rows(seen[:: 1 + len(seen) // _KEPT_SWAPS]))
        root = FullMetric(_unpack(packed)).components @ whitening.T
        root *= np.sqrt(X.var(axis=0).sum() / (X @ root.T).var(axis=0).sum())
        metric = root.T @ root
        embedding = FullMetric(metric, spread).embed(X)
        cut += 1


def feature_spread(X: np.ndarray) -> np.ndarray:
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1.0)


def _whitening(X: np.ndarray) -> np.ndarray:
    """A map under which the features are uncorrelated. Directions that never vary are dropped."""
    weights = (np.ptp(X, axis=0) > 0) / feature_spread(X)
    _, sizes, directions = np.linalg.svd((X - X.mean(axis=0)) * weights, full_matrices=False)
    kept = sizes > 1e-7 * sizes[0]
    return weights[:, None] * directions[kept].T / sizes[kept] * np.sqrt(len(X))


def _gains(points: np.ndarray, swaps: list[Swap]) -> np.ndarray:
    """A row a swap, whose product with M is what the swap adds to the total distance."""

    def scatter(pairs: np.ndarray) -> np.ndarray:
        differences = points[pairs[:, 0]] - points[pairs[:, 1]]
        return differences.T @ differences

    return _pack(np.array([scatter(taken) - scatter(given) for given, taken in swaps]))


def _bundle(gains: np.ndarray, count: int) -> np.ndarray:
    """Sum the swaps into a few cuts. With one, it is the paper's cut on the whole graph."""
    groups = np.array_split(gains, min(max(count, 1), len(gains)))
    return np.array([group.sum(axis=0) for group in groups])


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    # A swap between coinciding points is a tie under every metric, whatever its rounding says.
    return rows / np.where(lengths > 1e-13, lengths, np.inf)


def _widest_margin(cuts: np.ndarray) -> tuple[np.ndarray, float]:
    """The PSD M of norm at most 1 whose least margin is greatest, and that margin.

    The paper's (λ/2)‖M‖² + ξ is least at a multiple of this M, whatever λ is.
    """
    count, size = cuts.shape
    solution = _solve(
        np.append(np.zeros(size), -1.0),
        sparse.block_array(
            [
                [-cuts, np.ones((count, 1))],
                [-sparse.eye_array(size + 1, size, k=-1), None],
                [-sparse.eye_array(size), None],
            ]
        ),
        np.concatenate([np.zeros(count), [1.0], np.zeros(2 * size)]),
        [
            clarabel.NonnegativeConeT(count),
            clarabel.SecondOrderConeT(size + 1),
            clarabel.PSDTriangleConeT(_side(size)),
        ],
    )
    return solution[:-1], solution[-1]


def _least_violation(gains: np.ndarray) -> np.ndarray:
    """The PSD M of trace 1 with the least total slack, when each swap has a slack of its own."""
    count, size = gains.shape
    slacks = sparse.eye_array(count)
    solution = _solve(
        np.append(np.zeros(size), np.ones(count)),
        sparse.block_array(
            [
                [_pack(np.eye(_side(size)))[None], None],
                [-gains, -slacks],
                [None, -slacks],
                [-sparse.eye_array(size), None],
            ]
        ),
        np.append(1.0, np.zeros(2 * count + size)),
        [
            clarabel.ZeroConeT(1),
            clarabel.NonnegativeConeT(2 * count),
            clarabel.PSDTriangleConeT(_side(size)),
        ],
    )
    return solution[:size]


def _solve(cost: np.ndarray, rows: sparse.sparray, limits: np.ndarray, cones: list) -> np.ndarray:
    """Minimise cost · x, with limits − rows · x in the cones."""
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    # The default is too weak for the many parallel cuts that categories give.
    settings.static_regularization_constant = 1e-6
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _LEAST_MARGIN / 10
    flat = sparse.csc_array((len(cost), len(cost)))
    solver = clarabel.DefaultSolver(flat, cost, sparse.csc_array(rows), limits, cones, settings)
    solution = solver.solve()
    if solution.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        raise SolverError(str(solution.status))
    return np.array(solution.x)


def _side(size: int) -> int:
    return int(np.sqrt(2 * size))


def _pack(matrices: np.ndarray) -> np.ndarray:
    """The triangles in Clarabel's order, weighted so that inner products are kept."""
    rows, columns = np.tril_indices(matrices.shape[-1])
    return matrices[..., rows, columns] * np.where(rows == columns, 1, np.sqrt(2))


def _unpack(packed: np.ndarray) -> np.ndarray:
    side = _side(len(packed))
    rows, columns = np.tril_indices(side)
    matrix = np.empty((side, side))
    matrix[rows, columns] = matrix[columns, rows] = packed / _pack(np.ones((side, side)))
    return matrix
