"""Do users follow those who write about the same things?"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from ..data._options import check_number
from ._follow_walks import Community
from ._graphs import heads

_MANY_FRIENDS = 30
_MOST_USERS = _MOST_STRANGERS = 2000
_QUESTIONS = ["Followed against not followed", "Mutual against one-way"]


def topic_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """√(2·JS) between topic shares along the last axis, JS being Jensen–Shannon divergence."""
    middle = (first + second) / 2
    twice_js = (special.rel_entr(first, middle) + special.rel_entr(second, middle)).sum(axis=-1)
    return np.asarray(np.sqrt(np.maximum(twice_js, 0)))


def measure_homophily(
    follows: Any, topic_counts: Any, *, level: float = 0.01, random_state: int | None = 0
) -> pd.DataFrame:
    """Ask of each user: are those followed nearer in topic than the rest, and are mutual friends
    nearer than one-way friends?

    Each is a one-sided test at ``level``: Welch's above 30 friends, and otherwise the rank-sum
    test. A user with under two people on either side is not tested. In a large network, 2,000
    users are drawn for testing, and 2,000 stand for those whom a user does not follow.

    Returns
    -------
    pandas.DataFrame
        A row a question: the number of ``users`` tested, the share for whom the difference is
        ``significant`` (``level`` by chance), and their mean distances to the ``first`` and the
        ``second`` group.
    """
    check_number(level, "level", above=0, below=1)
    community = Community.checked(follows, topic_counts)
    rng = np.random.default_rng(random_state)
    interests, n = community.interests, len(community.interests)
    mutual = community.follows.multiply(community.follows.T).tocsr()
    results: dict[str, list[tuple[bool, float, float]]] = {question: [] for question in _QUESTIONS}
    testable = np.flatnonzero(np.diff(community.follows.indptr) >= 2)
    for user in rng.permutation(testable)[:_MOST_USERS].tolist():
        friends = heads(community.follows, user)
        drawn = rng.choice(n, min(n, _MOST_STRANGERS + len(friends) + 1), replace=False)
        strangers = drawn[~np.isin(drawn, [user, *friends])]
        near, far = (
            topic_distance(interests[user], interests[who]) for who in (friends, strangers)
        )
        returned = np.isin(friends, heads(mutual, user))
        groups = (near, far), (near[returned], near[~returned])
        for question, (first, second) in zip(_QUESTIONS, groups, strict=True):
            if min(len(first), len(second)) >= 2:
                p = _p_nearer(first, second, many=len(friends) > _MANY_FRIENDS)
                results[question].append((p < level, first.mean(), second.mean()))
    rows = [
        (len(tests), *(np.mean(tests, axis=0) if tests else [np.nan] * 3))
        for tests in results.values()
    ]
    index = pd.Index(_QUESTIONS, name="question")
    return pd.DataFrame(rows, index, ["users", "significant", "first", "second"])


def _p_nearer(first: np.ndarray, second: np.ndarray, *, many: bool) -> float:
    if np.ptp(np.r_[first, second]) < 1e-7:  # equal but for rounding
        return 1.0
    if many and (np.ptp(first) > 0 or np.ptp(second) > 0):
        moments = [
            x for group in (first, second) for x in (group.mean(), group.std(ddof=1), len(group))
        ]
        return float(stats.ttest_ind_from_stats(*moments, equal_var=False, alternative="less")[1])
    return float(stats.mannwhitneyu(first, second, alternative="less", method="asymptotic")[1])
