"""Adsorption's walk on the user–item graph, in which every item is its own label."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ._adsorption_views import repeat, stopping_rule
from ._fixed_point import FixedPoint, Solution, reciprocal, scaled

# If at most this share of walks outlives a round trip, a dozen products with the views solve the
# system, and save building a solver several times their size.
_SHORT_LIVED = 0.4
_ROUGH_TOL = 0.02
_UNTRACED_SHARE = 0.01


class TasteWalk:
    """The walk is followed forwards from a history, so it holds one number a user and an item.

    A history is a row of weights over the items. ``owners`` holds the fitted user whose history
    each row is, or −1.
    """

    def __init__(
        self,
        views: sparse.csr_array,
        *,
        injection: float,
        hub_damping: float,
        dummy: float,
        focus: float,
        tol: float,
        max_iter: int,
    ) -> None:
        self.views, self.viewers = views, views.T.tocsr()
        self.focus, self.tol, self.max_iter = focus, tol, max_iter
        degrees = self.degrees = self.viewers.sum(axis=1)
        everywhere = np.ones(len(degrees))
        self.stop, go_on = stopping_rule(degrees, everywhere, injection, hub_damping, dummy)
        self.stay = 1 - dummy
        self.short_lived = self.stay * go_on.max() <= _SHORT_LIVED
        # The probability of a step, for each unit of its arc's weight.
        self.from_item = go_on * reciprocal(degrees)
        self.from_user = self.stay * reciprocal(views.sum(axis=1))

    def scores(self, histories: sparse.csr_array, owners: np.ndarray) -> Solution:
        """Histories × items: the probability that the walk ends with each item."""
        first = self._first_step(histories)
        arrivals = self._arrivals(self._routes(first), first, owners)
        solution = self._visits(arrivals.T, self.tol)
        visits = first.toarray() + (self.viewers @ (self.from_user[:, None] * solution.x)).T
        return solution._replace(x=np.maximum(visits, 0) * self.stop)

    def contributions(
        self, history: sparse.csr_array, owner: int, items: np.ndarray, scores: np.ndarray
    ) -> np.ndarray:
        """Unseen items × one history's items: the part of its score that flows through each."""
        first = self._first_step(history)
        totals = self._routes(first)
        arrivals = self._arrivals(totals, first, np.array([owner]))[0]
        viewed = first.indices
        routes = scaled(self.viewers[viewed], first.data * self.from_item[viewed])
        mine = np.arange(len(arrivals)) == owner
        # Walks back to the owner are never refocused.
        own = routes @ mine
        routes.data **= 1 / self.focus
        through = scaled(routes, columns=~mine * arrivals * reciprocal(totals[0]))
        # The graph is undirected, so the same system gives each user's chance of ending at an item.
        starts = self.viewers[items].T.toarray() * self.stop[items]
        # The first few round trips usually account for nearly all of each score.
        for tol in (_ROUGH_TOL, self.tol):
            endings = self.from_user[:, None] * np.maximum(self._visits(starts, tol).x, 0)
            flows = through @ endings + np.outer(own, mine @ endings)
            found = flows.sum(axis=0)
            if np.allclose(found, scores, rtol=_UNTRACED_SHARE, atol=0):
                break
        return np.asarray((flows * scores * reciprocal(found)).T)

    def _first_step(self, histories: sparse.csr_array) -> sparse.csr_array:
        return scaled(histories, self.stay * reciprocal(histories.sum(axis=1)))

    def _routes(self, first: sparse.csr_array) -> np.ndarray:
        """Histories × users: the sum, over two-step routes, of probability ** (1 / focus)."""
        viewed = np.unique(first.indices)
        leaving, onward = scaled(first, columns=self.from_item)[:, viewed], self.viewers[viewed]
        leaving.data **= 1 / self.focus
        onward.data **= 1 / self.focus
        return np.asarray((leaving @ onward).toarray())

    def _arrivals(
        self, routes: np.ndarray, first: sparse.csr_array, owners: np.ndarray
    ) -> np.ndarray:
        """Histories × users: where the walk is after two steps.

        Focus shares out the walks that reach other users; how many do is unchanged.
        """
        fitted = np.flatnonzero(owners >= 0)
        leaving = scaled(first, columns=self.from_item)
        returning = np.zeros(len(owners))
        returning[fitted] = leaving[fitted].multiply(self.views[owners[fitted]]).sum(axis=1)
        to_others = np.maximum(leaving @ self.degrees - returning, 0)
        arrivals = routes**self.focus
        arrivals[fitted, owners[fitted]] = 0
        arrivals *= (to_others * reciprocal(arrivals.sum(axis=1)))[:, None]
        arrivals[fitted, owners[fitted]] = returning[fitted]
        return np.asarray(arrivals)

    def _visits(self, arrivals: np.ndarray, tol: float) -> Solution:
        """How often the walk is at each user, for each column of first arrivals."""
        if self.short_lived:
            return repeat(self._round_trip, np.ascontiguousarray(arrivals), tol, self.max_iter)
        starts = np.pad(arrivals, ((0, len(self.stop)), (0, 0)))
        solution = self._system.solve(starts, tol=tol, max_iter=self.max_iter)
        return solution._replace(x=solution.x[: len(arrivals)])

    def _round_trip(self, at_users: np.ndarray) -> np.ndarray:
        at_items = self.viewers @ (self.from_user[:, None] * at_users)
        return np.asarray(self.views @ (self.from_item[:, None] * at_items))

    @cached_property
    def _system(self) -> FixedPoint:
        graph = sparse.block_array([[None, self.views], [self.viewers, None]], format="csr")
        return FixedPoint(graph, columns=np.r_[self.from_user, self.from_item])
