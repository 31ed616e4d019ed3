"""Random walk with restart: how close is every node to this one?"""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from spml_explore.data import InputError, Network
from spml_explore.data._matrices import check_weights
from spml_explore.data._options import check_choice, check_number

from . import _approximate_solvers as approximate
from . import _exact_solvers as exact
from ._memory import check_fits
from ._seeds import closest_table, is_batch, restart_rows

SOLVERS = {
    "auto": "Default",
    "on_the_fly": "OnTheFly",
    "precompute": "PreCompute",
    "blk": "Blk",
    "b_lin": "B_LIN",
    "nb_lin": "NB_LIN",
    "bb_lin": "BB_LIN",
}
_FOR_DIRECTED_GRAPHS = ("auto", "on_the_fly", "precompute")
_MAX_ITER = 10_000
_QUALITY_SEEDS = 100
_SCORES_AT_ONCE = 2_000_000


class RandomWalk(BaseEstimator):
    """The share of its time that a walker spends at each node, if it keeps returning to a seed.

    At each step it follows a link, chosen by weight, with probability ``damping``, and otherwise
    restarts. A walker with no way out restarts too.

    A seed is a node's position or, after fitting on a ``Network``, its id or name. A dict
    ``{seed: weight}`` is one weighted set of seeds.

    Parameters
    ----------
    damping : float
        The probability of going on, from 0 up to but not including 1.
    solver : str
        Exact: "auto" (the fastest), "on_the_fly", "precompute", and "bb_lin" for bipartite graphs.
        Approximate: "blk", "b_lin" and "nb_lin". Only the first three take directed graphs.
    rank : int
        The rank of the low-rank part of "b_lin" and "nb_lin".
    partitions : "auto", int or a label for each node
        The parts of "blk" and "b_lin". A number of parts is cut by METIS; "auto" is √n / 4.
    tol : float
        The largest L1 error that an iterative solver may leave in a query's scores.
    max_iter : int, optional
        Iteration stops here, or else at 10,000, with a ``ConvergenceWarning``. Given one, "auto"
        always iterates; otherwise it factorises the matrix where that pays.
    max_gigabytes : float
        A solver or a batch that would need more memory is refused before it allocates.
    random_state : int or None
        The seed of METIS and of the low-rank part.

    Attributes
    ----------
    n_nodes_ : int
    nbytes_ : int
        The memory that the solver keeps for answering queries.
    """

    def __init__(
        self,
        *,
        damping: float = 0.85,
        solver: str = "auto",
        rank: int = 100,
        partitions: Any = "auto",
        tol: float = 1e-8,
        max_iter: int | None = None,
        max_gigabytes: float = 2.0,
        random_state: Any = 0,
    ) -> None:
        self.damping = damping
        self.solver = solver
        self.rank = rank
        self.partitions = partitions
        self.tol = tol
        self.max_iter = max_iter
        self.max_gigabytes = max_gigabytes
        self.random_state = random_state

    def fit(self, A: Any, y: None = None) -> Self:
        """Set up for a ``Network``, or a matrix in which A[i, j] weighs the arc i → j."""
        check_number(self.damping, "damping", at_least=0, below=1)
        check_choice(self.solver, "solver", SOLVERS)
        check_number(self.rank, "rank", at_least=1, whole=True)
        check_number(self.tol, "tol", above=0)
        max_iter = _MAX_ITER if self.max_iter is None else self.max_iter
        check_number(max_iter, "max_iter", at_least=1, whole=True)
        check_number(self.max_gigabytes, "max_gigabytes", above=0)
        network = A if isinstance(A, Network) else None
        weights = check_weights(A if network is None else network.adjacency)
        if weights.shape[0] == 0:
            raise InputError("The graph has no nodes to walk on.")
        problem = exact.Problem(weights, self.damping, self.tol, max_iter, self.max_gigabytes)
        self._solver = self._new_solver(problem)
        self._problem, self._network = problem, network
        self.n_nodes_, self.nbytes_ = problem.n, self._solver.nbytes
        return self

    def proximity(self, seeds: Any, *, return_info: bool = False) -> Any:
        """Every node's score from a seed or a weighted set; for a list of those, a row each.

        Exact scores sum to 1. ``return_info`` adds a dict of ``n_iter`` (0 for a direct solver),
        ``residual`` and ``converged``.
        """
        scores, info = self._scores(self._restarts(seeds), self._solver)
        scores = scores if is_batch(seeds) else scores[0]
        return (scores, info) if return_info else scores

    def closest(self, seed: Any, k: int = 10) -> pd.DataFrame:
        """The ``rank``, ``node`` and ``score`` of the k closest nodes, indexed by position.

        The seeds are left out, and so are nodes that the walk never reaches. Ties share a rank.
        """
        check_number(k, "k", at_least=1, whole=True)
        restart = self._restarts([seed])
        names = range(self.n_nodes_) if self._network is None else self._network.names
        return closest_table(self._scores(restart, self._solver)[0][0], restart.indices, k, names)

    def spread(self, seed: Any) -> Iterator[np.ndarray]:
        """Where the walker is after 0, 1, 2… steps, without end. This tends to ``proximity``."""
        restart = self._restarts([seed]).toarray()[0]
        step, where = self._problem.transitions().T, restart
        while True:
            yield where.copy()
            moved = step @ where
            where = moved + (1 - moved.sum()) * restart

    def quality(self, seeds: Any = None, *, k: int = 20) -> float:
        """The exact score of this solver's top k, as a share of that of the true top k.

        It is the mean over the seeds, by default 100 random nodes with links. The seed itself,
        which every solver finds, does not count.
        """
        check_number(k, "k", at_least=1, whole=True)
        restarts = self._restarts([] if seeds is None else seeds)
        if seeds is None:
            restarts = restart_rows(
                sample_seeds(self._problem.weights, _QUALITY_SEEDS), self.n_nodes_, None
            )
        reference, shares = exact.fastest_exact(self._problem), []
        for block in _blocks(restarts):
            found, truth = (self._scores(block, solver)[0] for solver in (self._solver, reference))
            found[block.nonzero()] = truth[block.nonzero()] = 0
            # A node that the solver scores 0 was not found, even if the top k has room for it.
            kept = np.take_along_axis(truth * (found > 0), _top(found, k), axis=1).sum(axis=1)
            best = np.take_along_axis(truth, _top(truth, k), axis=1).sum(axis=1)
            shares.extend(kept[best > 0] / best[best > 0])
        return float(np.mean(shares)) if shares else 1.0

    def _new_solver(self, problem: exact.Problem) -> exact.Solver:
        if not problem.symmetric and self.solver not in _FOR_DIRECTED_GRAPHS:
            raise InputError(
                f"{SOLVERS[self.solver]} needs an undirected graph, and this one is directed. "
                "Use the default solver, or walk on A + A.T."
            )
        rng = np.random.default_rng(self.random_state)
        match self.solver:
            case "on_the_fly":
                return exact.OnTheFly(problem)
            case "precompute":
                return exact.PreCompute(problem)
            case "bb_lin":
                return exact.BbLin(problem)
            case "blk":
                return approximate.Blk(problem, self._parts(problem, rng))
            case "b_lin":
                return approximate.BLin(problem, self._parts(problem, rng), self.rank, rng)
            case "nb_lin":
                return approximate.NbLin(problem, self.rank, rng)
        return exact.fastest_exact(problem) if self.max_iter is None else exact.Iteration(problem)

    def _parts(self, problem: exact.Problem, rng: np.random.Generator) -> np.ndarray:
        if np.ndim(self.partitions) > 0:
            if np.shape(self.partitions) != (problem.n,):
                raise InputError(f"partitions must hold a label for each of {problem.n:,} nodes.")
            return np.asarray(self.partitions)
        count = usual_partitions(problem.n) if self.partitions == "auto" else self.partitions
        check_number(count, "partitions", at_least=1, whole=True)
        return approximate.partition(problem, count, rng)

    def _restarts(self, seeds: Any) -> sparse.csr_array:
        if not hasattr(self, "_solver"):
            raise NotFittedError("Call fit first.")
        return restart_rows(seeds, self.n_nodes_, self._network)

    def _scores(
        self, restarts: sparse.csr_array, solver: exact.Solver
    ) -> tuple[np.ndarray, dict[str, Any]]:
        problem, (n_queries, n) = self._problem, restarts.shape
        what = f"The scores of {n_queries:,} queries on {n:,} nodes"
        check_fits(what, n_queries * n, problem.max_gigabytes, "Ask in smaller batches.")
        scores, done = np.empty((n_queries, n)), 0
        worst = exact.Solution(scores, 0, 0.0, True)
        for block in _blocks(restarts):
            solution = solver.solve(block)
            visits = np.maximum(solution.x, 0, out=scores[done : done + block.shape[0]])
            if problem.symmetric:
                # The exact total, so that what an approximation loses is not scaled back in.
                stranded = block @ problem.is_sink
                visits /= (stranded + (1 - stranded) / (1 - problem.damping))[:, None]
            else:
                visits /= visits.sum(axis=1, keepdims=True)
            worst = max(worst, solution, key=lambda s: (s.converged is False, s.n_iter, s.residual))
            done += block.shape[0]
        worst.warn_unless_converged("The walk")
        return scores, {name: getattr(worst, name) for name in ("n_iter", "residual", "converged")}


def usual_partitions(n_nodes: int) -> int:
    return math.ceil(math.sqrt(n_nodes) / 4)


def sample_seeds(weights: sparse.csr_array, count: int) -> np.ndarray:
    """The same random nodes with links on every call."""
    return np.random.default_rng(0).permutation(np.flatnonzero(np.diff(weights.indptr)))[:count]


def _blocks(restarts: sparse.csr_array) -> list[sparse.csr_array]:
    n_queries, n = restarts.shape
    size = 8 * max(1, _SCORES_AT_ONCE // n // 8)
    if 0 < n_queries <= size:
        return [restarts]
    return [restarts[start : start + size] for start in range(0, n_queries, size)]


def _top(scores: np.ndarray, k: int) -> np.ndarray:
    k = min(k, scores.shape[1])
    return np.argpartition(scores, -k, axis=1)[:, -k:]
