"""Adsorption (Baluja and others, 2008): labels spread along a graph's arcs."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph
from sklearn.base import BaseEstimator

from ..data._errors import InputError
from ..data._matrices import check_weights
from ..data._network import Network
from ..data._options import check_choice, check_number
from ._adsorption_views import Walk, average, sample, solve, stopping_rule

_MOST_CELLS = 100_000_000


class Adsorption(BaseEstimator):
    """Give every node the labels at which a walk from it ends.

    At each node the walk stops with the node's own label, gives up with a dummy label, or steps
    back along an arc, chosen by weight.

    Parameters
    ----------
    injection : float
        The probability of stopping at a labelled node of degree 1, if the walk does not give up.
        At 1, labelled nodes keep their labels.
    hub_damping : float
        The odds of stopping are divided by the node's weighted in-degree to this power. The
        paper's basic method has 1, under which walks seldom stop and the commonest label floods
        a graph that has few.
    dummy : float
        The probability of giving up at each node, which weakens distant labels.
    solver : {"linear", "averaging", "walk"}
        Solve the linear system, average over neighbours until nothing changes, or sample
        ``n_walks`` walks from each node. All three give the same answer.
    tol, max_iter
        When the iteration stops. ``max_iter`` also limits the length of a sampled walk.

    Attributes
    ----------
    classes_ : ndarray
    label_distributions_ : ndarray
        Nodes × classes: the probability that a node's walk ends with each label.
    dummy_ : ndarray
        The probability that it ends with none. With this, each row sums to 1.
    transduction_ : ndarray
        Each node's likeliest label. It is −1 (None, among text labels) where none arrives with a
        probability above ``tol``.
    n_iter_, residual_, converged_
        How the iteration ended.
    """

    def __init__(
        self,
        *,
        injection: float = 0.5,
        hub_damping: float = 0.0,
        dummy: float = 0.0,
        solver: str = "linear",
        n_walks: int = 1000,
        tol: float = 1e-10,
        max_iter: int = 10_000,
        random_state: int | None = None,
    ) -> None:
        self.injection = injection
        self.hub_damping = hub_damping
        self.dummy = dummy
        self.solver = solver
        self.n_walks = n_walks
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, A: Any, y: Any) -> Self:
        """Labels flow along ``A[i, j]`` from i to j; a Network will do.

        ``y`` holds a label a node, with −1, None, NaN or "" for none. Or it is a matrix, nodes ×
        labels, whose rows are scaled to sum 1; a row of zeros is unlabelled.
        """
        check_number(self.injection, "injection", above=0, at_most=1)
        check_number(self.hub_damping, "hub_damping", at_least=0, at_most=4)
        check_number(self.dummy, "dummy", at_least=0, below=1)
        check_choice(self.solver, "solver", ("linear", "averaging", "walk"))
        check_number(self.n_walks, "n_walks", at_least=1, whole=True)
        check_number(self.tol, "tol", at_least=0)
        check_number(self.max_iter, "max_iter", at_least=1, whole=True)
        arcs = check_weights(A.adjacency if isinstance(A, Network) else A)
        self.classes_, seeds = _read_labels(y, arcs.shape[0])
        walk = self._walk(arcs, seeds)
        if self.solver == "walk":
            rng = np.random.default_rng(self.random_state)
            solution = sample(walk, self.n_walks, self.max_iter, rng)
        else:
            solution = (solve if self.solver == "linear" else average)(
                walk, self.tol, self.max_iter
            )
        solution.warn_unless_converged("Adsorption")
        _, self.n_iter_, self.residual_, self.converged_ = solution
        self.label_distributions_ = np.clip(solution.x, 0, 1)
        self.dummy_ = np.maximum(1 - self.label_distributions_.sum(axis=1), 0)
        self.transduction_ = self._likeliest()
        return self

    def _walk(self, arcs: sparse.csr_array, seeds: sparse.csr_array) -> Walk:
        labelled = np.diff(seeds.indptr) > 0
        stop, go_on = stopping_rule(
            arcs.sum(axis=0), labelled, self.injection, self.hub_damping, self.dummy
        )
        # A walk that can reach no label would never end, so it gives up at once.
        hops = csgraph.dijkstra(
            arcs, indices=np.flatnonzero(labelled), min_only=True, unweighted=True
        )
        return Walk(arcs.T.tocsr(), seeds, stop, np.where(np.isfinite(hops), go_on, 0))

    def _likeliest(self) -> np.ndarray:
        best = self.classes_[self.label_distributions_.argmax(axis=1)]
        arrived = self.label_distributions_.max(axis=1) > self.tol
        unknown: Any = -1 if self.classes_.dtype.kind in "if" else None
        return np.where(arrived, best, unknown)


def _read_labels(y: Any, n: int) -> tuple[np.ndarray, sparse.csr_array]:
    """The classes, and a row of weights over them for each node."""
    if np.ndim(y) not in (1, 2) or np.shape(y)[0] != n:
        raise InputError(
            f"y must hold a label, or a row of label weights, for each of the {n:,} nodes, but "
            f"its shape is {np.shape(y)}."
        )
    if np.ndim(y) == 2:
        seeds = check_weights(y, "y", square=False)
        classes = np.arange(seeds.shape[1])
    else:
        labels = pd.Series(np.asarray(y, dtype=object))
        labels = labels[labels.notna() & ~labels.isin([-1, "-1", ""])].infer_objects()
        codes, uniques = pd.factorize(labels, sort=True)
        classes = np.asarray(uniques)
        seeds = sparse.csr_array((np.ones(len(codes)), (labels.index, codes)), (n, len(classes)))
    if seeds.nnz == 0:
        raise InputError("No node is labelled, so there is nothing to spread. Label at least one.")
    if n * len(classes) > _MOST_CELLS:
        raise InputError(
            f"{n:,} nodes × {len(classes):,} labels is over the limit of {_MOST_CELLS:,} "
            "probabilities. To label items with themselves, use AdsorptionRecommender."
        )
    return classes, seeds
