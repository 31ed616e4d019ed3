"""TwitterRank (Weng, Lim, Jiang and He, 2010)."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..data._network import Network
from ..data._options import check_number
from ..walks._fixed_point import Solution
from ._follow_walks import Community


class TwitterRank(BaseEstimator):
    """Rank users within each topic, by a walk that prefers prolific friends of like interest.

    Parameters
    ----------
    damping : float
        The probability of following an arc, rather than restarting at a writer on the topic.
    tol, max_iter
        When the iteration stops.

    Attributes
    ----------
    topic_ranks_ : ndarray
        Users × topics. A column sums to under 1, since steps between unlike users lose weight.
    ranks_ : ndarray
        General influence: the topics' ranks, weighted by ``topic_weights_``.
    topic_weights_ : ndarray
        Each topic's share of all words.
    interests_ : ndarray
        Users × topics: each topic's share of a user's words.
    n_iter_, residual_, converged_
        How the slowest topic's iteration ended.
    """

    def __init__(self, *, damping: float = 0.85, tol: float = 1e-10, max_iter: int = 10_000):
        self.damping = damping
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, follows: Any, topic_counts: Any, post_counts: Any) -> Self:
        """``follows[i, j]`` above 0 says that i follows j; a Network will do. ``topic_counts``
        holds each user's words by topic, and ``post_counts`` each user's number of posts."""
        check_number(self.damping, "damping", at_least=0, below=1)
        check_number(self.tol, "tol", at_least=0)
        check_number(self.max_iter, "max_iter", at_least=1, whole=True)
        community = self._community = Community.checked(follows, topic_counts, post_counts)
        self._network = follows if isinstance(follows, Network) else None
        words = community.topic_counts.sum(axis=0)
        solutions = [
            community.twitterrank(topic, self.damping).ranks(tol=self.tol, max_iter=self.max_iter)
            for topic in range(len(words))
        ]
        self.topic_ranks_ = np.column_stack([solution.x for solution in solutions])
        self.topic_weights_ = words / words.sum()
        self.interests_ = community.interests
        self.ranks_ = self.topic_ranks_ @ self.topic_weights_
        self.n_iter_ = max(solution.n_iter for solution in solutions)
        self.residual_ = max(solution.residual for solution in solutions)
        self.converged_ = all(solution.converged for solution in solutions)
        ending = Solution(self.ranks_, self.n_iter_, self.residual_, self.converged_)
        ending.warn_unless_converged("TwitterRank")
        return self

    def perceived_by(self, user: int | str) -> np.ndarray:
        """Everyone's influence, with the topics weighted by this user's interests.

        ``user`` is a position, or an id or name if a Network was fitted.
        """
        check_is_fitted(self)
        if isinstance(user, str) and self._network is not None:
            user = self._network.index_of(user)
        check_number(user, "user", at_least=0, below=len(self.ranks_), whole=True)
        return np.asarray(self.topic_ranks_ @ self.interests_[int(user)])

    def compare(self, topic: int | None = None) -> pd.DataFrame:
        """TwitterRank beside its three baselines, a row a user, in one topic or in general.

        ``compare().corr(method="kendall")`` says how far the rankings agree.
        """
        check_is_fitted(self)
        weights = self.topic_weights_
        if topic is not None:
            check_number(topic, "topic", at_least=0, below=len(weights), whole=True)
            weights = np.eye(len(weights))[topic]
        community = self._community
        columns = {
            "TwitterRank": self.topic_ranks_ @ weights,
            "In-degree": community.followers,
            "PageRank": community.pagerank(None, self.damping).ranks().x,
            "Topic-sensitive PageRank": sum(
                weight * community.pagerank(each, self.damping).ranks().x
                for each, weight in enumerate(weights)
                if weight > 0
            ),
        }
        names = None if self._network is None else self._network.names
        return pd.DataFrame(columns, index=names).rename_axis("user")
