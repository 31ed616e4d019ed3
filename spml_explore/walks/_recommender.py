"""Recommending items from who viewed what."""

import difflib
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..data._errors import InputError
from ..data._events import Events
from ..data._matrices import check_weights
from ..data._options import check_choice, check_number
from ._taste_walk import TasteWalk
from ._unseen import batches, best_unseen

_TEXTBOOK_DUMMY = {"Adsorption-N": 0.0, "Adsorption-D": 0.25}


class AdsorptionRecommender(BaseEstimator):
    """Recommend the items at which a walk from a user, through items and their viewers, ends.

    This is Adsorption on the user–item graph, with each item as its own label.

    Parameters
    ----------
    injection : float
        The probability of stopping at an item with one viewer, if the walk does not give up.
    hub_damping : float
        The odds of stopping are divided by the item's number of viewers to this power. Higher
        values favour rare items.
    dummy : float
        The probability of giving up at each step, which keeps the walk near the user.
    focus : float
        How strongly the walk's first two steps prefer viewers who share many items with the
        user. One who shares m equal items is m ** focus times as likely as one who shares one.
        At 1 this is the plain walk.
    tol, max_iter
        When the iteration stops.

    Attributes
    ----------
    views_ : csr_array
        Users × items.
    users_, items_ : pandas.Index
        Their names if Events were fitted, and otherwise their positions.
    """

    def __init__(
        self,
        *,
        injection: float = 0.5,
        hub_damping: float = 0.0,
        dummy: float = 0.5,
        focus: float = 2.5,
        tol: float = 1e-9,
        max_iter: int = 10_000,
    ) -> None:
        self.injection = injection
        self.hub_damping = hub_damping
        self.dummy = dummy
        self.focus = focus
        self.tol = tol
        self.max_iter = max_iter

    @classmethod
    def named(cls, name: str) -> Self:
        """One of the paper's settings: "Adsorption-N", or "Adsorption-D", which has a dummy."""
        check_choice(name, "name", _TEXTBOOK_DUMMY)
        return cls(injection=0.5, hub_damping=1.0, dummy=_TEXTBOOK_DUMMY[name], focus=1.0)

    def fit(self, views: Any, y: None = None) -> Self:
        """``views`` is a users × items matrix of weights, or Events from users to items, in which
        a pair counts once however often it occurs."""
        check_number(self.injection, "injection", above=0, below=1)
        check_number(self.hub_damping, "hub_damping", at_least=0, at_most=4)
        check_number(self.dummy, "dummy", at_least=0, below=1)
        check_number(self.focus, "focus", at_least=1, at_most=10)
        check_number(self.tol, "tol", at_least=0)
        check_number(self.max_iter, "max_iter", at_least=1, whole=True)
        if isinstance(views, Events):
            matrix = check_weights(views.matrix(), "views", square=False).sign()
            users, items = pd.Index(views.sources), pd.Index(views.targets)
        else:
            matrix = check_weights(views, "views", square=False)
            users, items = map(pd.RangeIndex, matrix.shape)
        if matrix.nnz == 0:
            raise InputError("There are no views to learn from: every entry is 0.")
        self.views_, self.users_, self.items_ = matrix, users, items
        self._walk = TasteWalk(matrix, **self.get_params())
        return self

    def recommend(self, users: Any, k: int = 10) -> np.ndarray:
        """The positions of the k best items that each user has not seen, a row a user.

        One user, not in a list, gives one row. Ties, as for a user with no views, go to the more
        popular item. If a user has fewer unseen items than the others get, the row ends in −1.
        """
        check_number(k, "k", at_least=1, whole=True)
        owners = self._find_users(users)
        best = np.empty((len(owners), min(k, len(self.items_))), dtype=np.intp)
        for part, histories, scores in self._score_batches(owners):
            best[part] = best_unseen(scores, histories, self._walk.degrees, k)
        best = best[:, (best >= 0).any(axis=0)] if len(best) else best
        return best[0] if np.ndim(users) == 0 else best

    def score_items(self, users: Any) -> np.ndarray:
        """The probability that each user's walk ends with each item, seen or not: a dense row a
        user, so ask for few at a time."""
        owners = self._find_users(users)
        scores = np.empty((len(owners), len(self.items_)))
        for part, _, some in self._score_batches(owners):
            scores[part] = some
        return scores[0] if np.ndim(users) == 0 else scores

    def explain(
        self, user: Any = None, *, viewed: Iterable[Any] | None = None, k: int = 10
    ) -> pd.DataFrame:
        """The k best unseen items for a user, or for a newcomer who has ``viewed`` some items.

        There is a row a recommendation, best first, and a column a viewed item. A cell is the
        part of the score that flows through that item, to within 1% of the score, and a row sums
        to its score.
        """
        check_number(k, "k", at_least=1, whole=True)
        history, owner = self._history(user, viewed)
        scores = self._walk.scores(history, np.array([owner]))
        scores.warn_unless_converged("Adsorption")
        best = best_unseen(scores.x, history, self._walk.degrees, k)[0]
        best = best[best >= 0]
        parts = None
        if len(best):
            parts = self._walk.contributions(history, owner, best, scores.x[0, best])
        return pd.DataFrame(
            parts,
            self.items_[best].rename("item"),
            self.items_[history.indices].rename("viewed"),
            dtype=float,
        )

    def suggest(
        self, user: Any = None, *, viewed: Iterable[Any] | None = None, k: int = 10
    ) -> pd.DataFrame:
        """``explain`` in brief: each ``item``, its ``score`` and, under ``because``, the three
        viewed items that did most for it."""
        parts = self.explain(user, viewed=viewed, k=k)
        because = [list(row[row > 0].nlargest(3).index) for _, row in parts.iterrows()]
        return pd.DataFrame({"score": parts.sum(axis=1), "because": because}).reset_index()

    def _score_batches(
        self, owners: np.ndarray
    ) -> Iterator[tuple[slice, sparse.csr_array, np.ndarray]]:
        for part in batches(len(owners), sum(self.views_.shape)):
            histories = self.views_[owners[part]]
            solution = self._walk.scores(histories, owners[part])
            solution.warn_unless_converged("Adsorption")
            yield part, histories, solution.x

    def _history(self, user: Any, viewed: Iterable[Any] | None) -> tuple[sparse.csr_array, int]:
        check_is_fitted(self)
        if (user is None) == (viewed is None) or np.ndim(user) > 0:
            raise InputError("Give either one user or the items viewed by a newcomer.")
        if viewed is None:
            _refuse_ambiguous(user, self.users_, "user")
            owner = self._find_users(user)
            return self.views_[owner], int(owner[0])
        wanted = viewed if isinstance(viewed, str) else list(viewed)
        _refuse_ambiguous(wanted, self.items_, "item")
        items = _find(wanted, self.items_, "item")
        history = np.zeros((1, len(self.items_)))
        history[0, items] = 1
        return sparse.csr_array(history), -1

    def _find_users(self, users: Any) -> np.ndarray:
        check_is_fitted(self)
        return _find(users, self.users_, "user")


def _refuse_ambiguous(wanted: Any, names: pd.Index, noun: str) -> None:
    for key in np.ravel(wanted).tolist():
        if isinstance(key, int) and str(key) in names and names.get_loc(str(key)) != key:
            raise InputError(
                f"{key} could be a position or the {noun} {str(key)!r}. Give the name as text."
            )


def _find(wanted: Any, names: pd.Index, noun: str) -> np.ndarray:
    """Whole numbers are positions, and text is a name."""
    keys = np.ravel(wanted)
    if keys.dtype.kind in "iu":
        positions = np.where(keys < len(names), keys.astype(np.intp), -1)
    else:
        positions = names.get_indexer(keys.astype(object))
    if (positions < 0).any():
        key = keys[positions < 0].tolist()[0]
        if isinstance(key, str) and not isinstance(names, pd.RangeIndex):
            close = difflib.get_close_matches(key, list(map(str, names[:20_000])), n=3)
            hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
        else:
            hint = f" Positions run from 0 to {len(names) - 1:,}."
        raise InputError(f"There is no {noun} {key!r}.{hint}")
    return np.asarray(positions)
