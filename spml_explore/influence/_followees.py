"""The experiment of hiding a follow and recommending it back."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..data._errors import InputError
from ..data._options import check_number
from ._follow_walks import Community
from ._graphs import heads, tails
from ._homophily import topic_distance

_ARCS_AT_ONCE = 32  # each holds a score for every user
_METHODS = ("TwitterRank", "In-degree", "PageRank", "Topic-sensitive PageRank")


def evaluate_followees(
    follows: Any,
    topic_counts: Any,
    post_counts: Any,
    *,
    damping: float = 0.85,
    n_arcs: int = 30,
    n_strangers: int = 10,
    random_state: int | None = 0,
    progress: Callable[[int, int], object] | None = None,
) -> pd.DataFrame:
    """Hide a follow, rank again, and count the strangers who outrank the hidden friend.

    Topic methods rank as the follower perceives. ``n_arcs`` follows are drawn in each of eight
    ways: from the top or bottom tenth by the friend's followers, by the friend's posts and by the
    pair's distance in topic, and from the mutual and the one-way follows. ``progress`` is told
    the walks done and their total.

    Returns
    -------
    pandas.DataFrame
        The mean count, a row a way and a column a method. Lower is better; chance is half of
        ``n_strangers``, and a tie counts a half. A way that offers no follow has NaN.
    """
    check_number(damping, "damping", at_least=0, below=1)
    check_number(n_arcs, "n_arcs", at_least=1, whole=True)
    check_number(n_strangers, "n_strangers", at_least=1, whole=True)
    community = Community.checked(follows, topic_counts, post_counts)
    rng = np.random.default_rng(random_state)
    n = len(community.post_counts)
    arcs = np.column_stack([tails(community.follows), community.follows.indices])
    arcs = arcs[np.diff(community.follows.indptr)[arcs[:, 0]] < n - n_strangers]
    if not len(arcs):
        raise InputError(
            f"The experiment needs a user who follows somebody and leaves {n_strangers} others "
            "unfollowed. Lower n_strangers."
        )
    drawn = {
        way: rng.permutation(arcs[fits])[:n_arcs] for way, fits in _ways(community, arcs).items()
    }
    hidden = np.concatenate(list(drawn.values()))
    candidates = np.array(
        [_friend_and_strangers(community, arc, n_strangers, rng) for arc in hidden]
    )
    outranking = {}
    for method, scores in scores_without(community, hidden, candidates, damping, progress).items():
        friend, strangers = scores[:, :1], scores[:, 1:]
        tied = np.isclose(strangers, friend, rtol=1e-7, atol=1e-11)
        outranking[method] = np.where(tied, 0.5, strangers > friend).sum(axis=1)
    ways = np.repeat(list(drawn), [len(some) for some in drawn.values()])
    return pd.DataFrame(outranking).groupby(ways).mean().reindex(list(drawn)).rename_axis("hidden")


def _ways(community: Community, arcs: np.ndarray) -> dict[str, np.ndarray]:
    follower, friend = arcs.T
    distance = topic_distance(community.interests[follower], community.interests[friend])
    ways = {}
    for top, bottom, values in (
        ("Most followed", "Least followed", community.followers[friend]),
        ("Most posts", "Fewest posts", community.post_counts[friend]),
        ("Farthest in topic", "Nearest in topic", distance),
    ):
        ways[top] = values >= np.quantile(values, 0.9)
        ways[bottom] = values <= np.quantile(values, 0.1)
    returned = community.follows[friend, follower] > 0
    return ways | {"Mutual": returned, "One-way": ~returned}


def _friend_and_strangers(
    community: Community, arc: np.ndarray, n_strangers: int, rng: np.random.Generator
) -> np.ndarray:
    is_stranger = np.ones(len(community.post_counts), dtype=bool)
    is_stranger[[arc[0], *heads(community.follows, arc[0])]] = False
    return np.append(arc[1], rng.choice(np.flatnonzero(is_stranger), n_strangers, replace=False))


def scores_without(
    community: Community,
    arcs: np.ndarray,
    candidates: np.ndarray,
    damping: float,
    progress: Callable[[int, int], object] | None = None,
) -> dict[str, np.ndarray]:
    """Each method's scores for row i of ``candidates``, once arc i is removed."""
    scores = {method: np.zeros(candidates.shape) for method in _METHODS}
    scores["In-degree"] += community.followers[candidates] - (candidates == arcs[:, 1:])
    interests = community.interests[arcs[:, 0]]
    walks: list[tuple[str, Any, int | None]] = [("PageRank", community.pagerank, None)]
    for each in range(interests.shape[1]):
        walks.append(("TwitterRank", community.twitterrank, each))
        walks.append(("Topic-sensitive PageRank", community.pagerank, each))
    for done, (method, make_walk, topic) in enumerate(walks):
        walk = make_walk(topic, damping)
        for start in range(0, len(arcs), _ARCS_AT_ONCE):
            if progress is not None:
                progress(done * len(arcs) + start, len(walks) * len(arcs))
            part = slice(start, start + _ARCS_AT_ONCE)
            ranks = np.take_along_axis(walk.ranks_without(arcs[part]).T, candidates[part], 1)
            scores[method][part] += ranks if topic is None else ranks * interests[part, topic, None]
    return scores
