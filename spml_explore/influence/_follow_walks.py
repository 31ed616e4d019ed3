"""The walks along follows: TwitterRank's, and the two PageRanks that are special cases of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..data._errors import InputError
from ..data._matrices import check_weights
from ..walks._fixed_point import FixedPoint, Solution, reciprocal
from ._graphs import follow_arcs, heads, tails


@dataclass(frozen=True)
class Community:
    """Checked follows, with what each user writes."""

    follows: sparse.csr_array
    topic_counts: np.ndarray
    post_counts: np.ndarray

    @classmethod
    def checked(cls, follows: Any, topic_counts: Any, post_counts: Any = None) -> "Community":
        arcs = follow_arcs(follows)
        n = arcs.shape[0]
        words = check_weights(topic_counts, "topic_counts", square=False).toarray()
        if len(words) != n:
            raise InputError(
                f"topic_counts has {len(words):,} rows for {n:,} users. Give a row a user."
            )
        if not words.any():
            raise InputError("topic_counts is all zeros: no user has a word in any topic.")
        if post_counts is None:
            return cls(arcs, words, np.ones(n))
        if np.shape(post_counts) != (n,):
            raise InputError(
                f"post_counts must hold one number for each of the {n:,} users, but its shape is "
                f"{np.shape(post_counts)}."
            )
        posts = check_weights([post_counts], "post_counts", square=False).toarray()[0]
        return cls(arcs, words, posts)

    @cached_property
    def interests(self) -> np.ndarray:
        """Each user's shares of the topics; even, for a user without words."""
        totals = self.topic_counts.sum(axis=1, keepdims=True)
        used = self.topic_counts.any(axis=0)
        return np.where(totals > 0, self.topic_counts * reciprocal(totals), used / used.sum())

    @cached_property
    def followers(self) -> np.ndarray:
        return np.bincount(self.follows.indices, minlength=self.follows.shape[0])

    def twitterrank(self, topic: int, damping: float) -> "FollowWalk":
        words = self.topic_counts[:, topic]
        return FollowWalk(self.follows, damping, words, self.post_counts, self.interests[:, topic])

    def pagerank(self, topic: int | None, damping: float) -> "FollowWalk":
        """Every follow is as likely. With a topic, the walk restarts at those who write on it."""
        even = np.ones(self.follows.shape[0])
        restart = even if topic is None else self.topic_counts[:, topic]
        return FollowWalk(self.follows, damping, restart, even, even, sums_to_one=True)


@dataclass(frozen=True)
class FollowWalk:
    """A walk from follower to followed, drawn to those who post much and share the interest."""

    follows: sparse.csr_array
    damping: float
    restart: np.ndarray
    posts: np.ndarray
    interest: np.ndarray
    sums_to_one: bool = False

    def ranks(self, **limits: Any) -> Solution:
        restart = (1 - self.damping) * self.restart * reciprocal(self.restart.sum())
        solution = self._system.solve(restart, **limits)
        return solution._replace(x=self._finish(np.maximum(solution.x, 0)))

    def ranks_without(self, arcs: np.ndarray) -> np.ndarray:
        """Users × arcs: the ranks after removing each (follower, followed) arc on its own.

        Only the follower's steps change, so each answer is a rank-one update (Sherman–Morrison).
        """
        changes = np.zeros((len(self.posts), len(arcs)))
        for change, (follower, followed) in zip(changes.T, arcs, strict=True):
            friends = heads(self.follows, follower)
            kept = friends[friends != followed]
            change[friends] -= self._steps(follower, friends, self.posts[friends].sum())
            change[kept] += self._steps(follower, kept, self.posts[kept].sum())
        before, effects = self._ranks, self._system.solve(changes).x
        followers = arcs[:, 0]
        strength = before[followers] / (1 - effects[followers, np.arange(len(arcs))])
        return self._finish(before[:, None] + effects * strength)

    @cached_property
    def _ranks(self) -> np.ndarray:
        return self.ranks().x

    @cached_property
    def _system(self) -> FixedPoint:
        followers, steps = tails(self.follows), self.follows.copy()
        steps.data = self._steps(followers, steps.indices, (self.follows @ self.posts)[followers])
        steps.eliminate_zeros()
        return FixedPoint(steps.T)

    def _steps(self, follower: Any, followed: np.ndarray, posts_read: Any) -> np.ndarray:
        likeness = 1 - np.abs(self.interest[follower] - self.interest[followed])
        return np.asarray(self.damping * self.posts[followed] * reciprocal(posts_read) * likeness)

    def _finish(self, ranks: np.ndarray) -> np.ndarray:
        return ranks * reciprocal(ranks.sum(axis=0)) if self.sums_to_one else ranks
