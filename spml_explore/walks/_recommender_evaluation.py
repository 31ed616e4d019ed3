"""Precision and recall of recommendations, on a split in time."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from ..data._errors import InputError
from ..data._events import Events
from ..data._matrices import check_weights
from ..data._options import check_choice, check_number
from ..data._report import Report, count_of
from ._popularity import BASELINES
from ._unseen import batches, best_unseen

_CELLS_AT_ONCE = 2_000_000
_ACTIVITY_EDGES = [1, 2, 5, 10, 20, 50, 100, 200]


@dataclass(frozen=True, eq=False, repr=False)
class RecommendationEvaluation:
    """How many of the items recommended from users' earlier views they went on to view.

    Attributes
    ----------
    scores : pandas.DataFrame
        A row a method: mean ``precision`` and ``recall`` at k, and precision's standard ``error``.
    curves : pandas.DataFrame
        ``method``, ``k``, ``precision`` and ``recall``, for every k up to ``max_k``.
    by_activity : pandas.DataFrame
        ``method``, ``views`` (a range of earlier views), ``users``, ``precision`` and ``recall``.
    k, n_users : int
    report : Report
        How the views were split, and who was left out.
    """

    scores: pd.DataFrame
    curves: pd.DataFrame
    by_activity: pd.DataFrame
    k: int
    n_users: int
    report: Report

    def __repr__(self) -> str:
        return f"At k = {self.k}, over {count_of(self.n_users, 'user')}:\n{self.scores.round(3)}"


def evaluate_recommendations(
    model: Any,
    views: Events | tuple[Any, Any],
    *,
    k: int = 10,
    max_k: int = 30,
    split: str = "per_user",
    baselines: Iterable[str] = tuple(BASELINES),
    max_users: int | None = 2000,
    random_state: int | None = 0,
    progress: Callable[[int, int], object] | None = None,
) -> RecommendationEvaluation:
    """Fit on the earlier views, recommend, and count the hits among the later ones.

    Only items viewed in both halves count, and only users with an earlier view and a later view
    of something new.

    Parameters
    ----------
    model : recommender, or a dict of them by name
        Each is cloned, and needs ``fit(views)`` and ``recommend(users, k)``.
    views : Events, or a pair of users × items matrices: earlier and later
    split : {"per_user", "global"}
        Cut each user's history in half, or cut all views at their median time. Views made at the
        same time stay in the order of the table.
    baselines : names
        Any of "Global popularity", "Local popularity" and "Local rare".
    max_users : int or None
        Score a random sample of this many users, if there are more. All are fitted.
    progress : callable, optional
        Called now and then with the batches done and their total.
    """
    check_number(k, "k", at_least=1, whole=True)
    check_number(max_k, "max_k", at_least=1, at_most=1000, whole=True)
    check_choice(split, "split", ("per_user", "global"))
    baselines = [baselines] if isinstance(baselines, str) else list(baselines)
    for name in baselines:
        check_choice(name, "A baseline", BASELINES)
    models = model if isinstance(model, Mapping) else {"Adsorption": model}
    if not models and not baselines:
        raise InputError("There is nothing to evaluate. Give a model or a baseline.")
    report = Report()
    earlier, targets = _comparable_halves(*_halves(views, split, report))
    users = _users_to_score(earlier, targets, max_users, random_state, report)

    depth = max(k, max_k)
    rankers = {name: clone(each).fit(earlier).recommend for name, each in models.items()}
    rankers |= {name: partial(_recommend_by, BASELINES[name], earlier.sign()) for name in baselines}
    parts = list(batches(len(users), sum(earlier.shape), _CELLS_AT_ONCE))
    ranked = {name: np.full((len(users), depth), -1) for name in rankers}
    for done, (name, part) in enumerate(product(rankers, parts)):
        if progress is not None:
            progress(done, len(rankers) * len(parts))
        best = rankers[name](users[part], k=depth)
        ranked[name][part, : best.shape[1]] = best

    activity = _activity(np.diff(earlier.indptr)[users])
    scores, curves, groups = {}, {}, {}
    for name, best in ranked.items():
        precision, recall = _measure(best, targets[users], depth)
        at_k = pd.DataFrame({"precision": precision[:, k - 1], "recall": recall[:, k - 1]})
        scores[name] = {**at_k.mean(), "error": at_k["precision"].sem()}
        curves[name] = pd.DataFrame(
            {"precision": precision.mean(axis=0), "recall": recall.mean(axis=0)},
            index=np.arange(1, depth + 1),
        )
        by_activity = at_k.groupby(activity, observed=True)
        groups[name] = pd.concat([by_activity.size().rename("users"), by_activity.mean()], axis=1)
    return RecommendationEvaluation(
        pd.DataFrame(scores).T.rename_axis("method"),
        pd.concat(curves, names=["method", "k"]).reset_index(),
        pd.concat(groups, names=["method", "views"]).reset_index(),
        k,
        len(users),
        report,
    )


def _halves(views: Any, split: str, report: Report) -> tuple[sparse.csr_array, sparse.csr_array]:
    if isinstance(views, Events):
        whose = "each user's history" if split == "per_user" else "all the views"
        report.add(f"Cut {whose} in half, in order of time.")
        return _split_in_time(views, split)
    if not (isinstance(views, tuple | list) and len(views) == 2):
        raise InputError("views must be Events, or a pair of matrices: earlier and later views.")
    earlier, later = (check_weights(half, "views", square=False) for half in views)
    if earlier.shape != later.shape:
        raise InputError(f"The halves differ in shape: {earlier.shape} and {later.shape}.")
    return earlier, later


def _split_in_time(events: Events, split: str) -> tuple[sparse.csr_array, sparse.csr_array]:
    users = events.table["source"].cat.codes
    times = events.table["time"].groupby(users if split == "per_user" else 0 * users)
    early = (times.rank(method="first") <= times.transform("size") // 2).to_numpy()
    return events.matrix(early).sign(), events.matrix(~early).sign()


def _comparable_halves(
    earlier: sparse.csr_array, later: sparse.csr_array
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The earlier views and the new later ones, of the items that occur in both halves."""
    items = np.flatnonzero((earlier.sum(axis=0) > 0) & (later.sum(axis=0) > 0))
    earlier, later = earlier[:, items], later[:, items]
    earlier.eliminate_zeros()
    return earlier, (later > 0) > (earlier > 0)


def _users_to_score(
    earlier: sparse.csr_array,
    targets: sparse.csr_array,
    max_users: int | None,
    random_state: int | None,
    report: Report,
) -> np.ndarray:
    users = np.flatnonzero((np.diff(earlier.indptr) > 0) & (np.diff(targets.indptr) > 0))
    if not len(users):
        raise InputError(
            "No user can be tested: none has an earlier view and a later view of something new, "
            "among the items viewed in both halves. The log needs more views a user."
        )
    report.add(
        f"Kept the {count_of(earlier.shape[1], 'item')} viewed in both halves, which leaves "
        f"{len(users):,} of {count_of(earlier.shape[0], 'user')} to test."
    )
    if max_users is not None:
        check_number(max_users, "max_users", at_least=1, whole=True)
        if len(users) > max_users:
            report.add(f"Scored a random sample of {count_of(max_users, 'user')}.")
            users = np.random.default_rng(random_state).choice(users, max_users, replace=False)
    return np.sort(users)


def _recommend_by(score: Any, views: sparse.csr_array, users: np.ndarray, k: int) -> np.ndarray:
    return best_unseen(score(views, views[users]), views[users], views.sum(axis=0), k)


def _measure(
    best: np.ndarray, targets: sparse.csr_array, depth: int
) -> tuple[np.ndarray, np.ndarray]:
    """Precision and recall, users × k."""
    rows, places = np.nonzero(best >= 0)
    hits = np.zeros((len(best), depth))
    hits[rows, places] = targets[rows, best[rows, places]]
    hits = hits.cumsum(axis=1)
    return hits / np.arange(1, depth + 1), hits / np.diff(targets.indptr)[:, None]


def _activity(n_views: np.ndarray) -> pd.Categorical:
    edges = _ACTIVITY_EDGES
    labels = ["1", *(f"{low}–{high - 1}" for low, high in pairwise(edges[1:])), f"{edges[-1]}+"]
    return pd.cut(n_views, [*edges, np.inf], right=False, labels=labels)
