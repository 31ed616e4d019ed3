"""Influence-Passivity (Romero, Galuba, Asur and Huberman, 2011)."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from sklearn.base import BaseEstimator

from ..data._errors import InputError
from ..data._network import Network
from ..data._options import check_number
from ..data._report import Report, count_of
from ..walks._fixed_point import Solution, reciprocal, scaled
from ._graphs import arcs_between_others, tails


class InfluencePassivity(BaseEstimator):
    """Influence is moving people who are hard to move; passivity is ignoring the influential.

    Parameters
    ----------
    tol : float
        Stop when an iteration changes the scores by less than this, in L1.
    max_iter : int
        Stop here with a warning.

    Attributes
    ----------
    influence_, passivity_ : ndarray
        A score a node. Each sums to 1.
    influence_components_, passivity_components_ : ndarray
        Scores compare only between nodes of the same component. Components are numbered from 0,
        that with the most arcs first. −1 marks a node with no arcs out, or none in.
    n_components_ : int
    report_ : Report
        Says so when there are several components, loops, or weights of exactly 1.
    n_iter_, residual_, converged_
        How the iteration ended.
    """

    def __init__(self, *, tol: float = 1e-10, max_iter: int = 20_000) -> None:
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, W: Any, y: None = None) -> Self:
        """``W[i, j]``, up to 1, is the share of i's posts that j took up. A Network will do."""
        return next(self._run(W, each_step=False))

    def iter_fit(self, W: Any) -> Iterator[Self]:
        """Fit, yielding the estimator after each iteration."""
        return self._run(W, each_step=True)

    def _run(self, W: Any, *, each_step: bool) -> Iterator[Self]:
        check_number(self.tol, "tol", at_least=0)
        check_number(self.max_iter, "max_iter", at_least=1, whole=True)
        shares, n_loops = arcs_between_others(W, "W")
        _check_shares(shares, W.names if isinstance(W, Network) else range(shares.shape[0]))
        self.influence_components_, self.passivity_components_ = _components(shares)
        self.n_components_ = int(self.influence_components_.max()) + 1
        self.report_ = self._describe(n_loops, int(np.sum(shares.data == 1)))
        # In order of degree, rows of like length come together and the hubs share the cache.
        degrees = np.diff(shares.indptr), np.bincount(shares.indices, minlength=shares.shape[0])
        rows, columns = (np.argsort(degree, kind="stable") for degree in degrees)
        row_of, column_of = np.argsort(rows), np.argsort(columns)
        steps = _iterate(shares[rows][:, columns])
        for step, (influence, passivity, change) in enumerate(steps, start=1):
            is_last = change <= self.tol or step == self.max_iter
            if each_step or is_last:
                self.influence_, self.passivity_ = influence[row_of], passivity[column_of]
                self.n_iter_, self.residual_, self.converged_ = step, change, change <= self.tol
                if is_last:
                    ending = Solution(influence, step, change, self.converged_)
                    ending.warn_unless_converged("Influence-Passivity")
                yield self
            if is_last:
                return

    def _describe(self, n_loops: int, n_certain: int) -> Report:
        report = Report()
        if n_loops:
            report.add(f"Ignored {count_of(n_loops, 'loop')}: nobody influences themselves.")
        if n_certain:
            report.add(
                f"Influence passes only one way through {count_of(n_certain, 'arc')} of weight 1, "
                "and may drain to a few nodes. influence_graph(log, smoothing=1) avoids such arcs."
            )
        if self.n_components_ > 1:
            components = self.influence_components_
            report.add(
                f"The influencers lie in {self.n_components_:,} components that share no audience, "
                "and scores from different components do not compare. The main one holds "
                f"{np.sum(components == 0):,} of the {np.sum(components >= 0):,} influencers."
            )
        return report


def _check_shares(shares: sparse.csr_array, names: Any) -> None:
    if shares.nnz == 0:
        raise InputError("Influence and passivity are undefined: there are no arcs between nodes.")
    top = int(shares.data.argmax())
    if shares.data[top] > 1:
        raise InputError(
            f"The arc {names[tails(shares)[top]]} → {names[shares.indices[top]]} weighs "
            f"{shares.data[top]:g}, but a weight is a share, at most 1. Divide each count by the "
            "number of posts that its source made."
        )
    if shares.data.min() == 1:
        raise InputError(
            "Influence and passivity are undefined: every weight is 1, so nobody ever ignores "
            "anybody. Weight the arc i → j by the share of i's posts that j took up."
        )


def _iterate(shares: sparse.csr_array) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Influence, passivity and their change in L1, for ever."""
    acceptance = scaled(shares, columns=reciprocal(shares.sum(axis=0)))
    ignored = sparse.csr_array((1 - shares.data, shares.indices, shares.indptr), shares.shape)
    rejection = scaled(ignored, rows=reciprocal(ignored.sum(axis=1))).T.tocsr()
    influence = passivity = np.full(shares.shape[0], 1 / shares.shape[0])
    while True:
        old_influence, old_passivity = influence, passivity
        passivity = rejection @ influence
        passivity /= passivity.sum()
        influence = acceptance @ passivity
        influence /= influence.sum()
        change = np.abs(influence - old_influence).sum() + np.abs(passivity - old_passivity).sum()
        yield influence, passivity, float(change)


def _components(shares: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Components of the graph in which each node stands twice: as influencer and as audience."""
    n = shares.shape[0]
    row_starts = np.pad(shares.indptr, (0, n), mode="edge")
    roles = sparse.csr_array((shares.data, shares.indices + n, row_starts), (2 * n, 2 * n))
    count, labels = csgraph.connected_components(roles, directed=False)
    n_arcs = np.bincount(labels[:n], weights=np.diff(shares.indptr), minlength=count)
    by_size = np.argsort(np.argsort(-n_arcs, kind="stable"))
    numbered = np.where(n_arcs > 0, by_size, -1)[labels]
    return numbered[:n], numbered[n:]
