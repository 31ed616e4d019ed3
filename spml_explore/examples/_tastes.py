"""Generated viewers with planted tastes."""

from typing import Any

import numpy as np
import pandas as pd

from ..data import Events
from ..data._options import check_number

_GENRES = ["Comedy", "Western", "Musical", "Thriller", "Cartoon", "Romance", "Horror", "Sci-fi"]
_STRAY = 0.015  # how much a film outside one's tastes appeals
_SECOND_TASTE = 0.3
_HIT = 0.03  # what being the best-known film of a genre adds


def make_tastes(*, n_users: int = 500, n_items: int = 320, random_state: Any = 0) -> Events:
    """Viewers who each love one of eight genres and like a second, and the films they view.

    A film is called by its genre and its rank in popularity, as in "Western 3", and a viewer by
    the genre they love, as in "Viewer 17 (Western)". Viewers
    range from two views to dozens.
    """
    check_number(n_users, "n_users", at_least=1, at_most=100_000, whole=True)
    check_number(n_items, "n_items", at_least=2 * len(_GENRES), at_most=10_000, whole=True)
    rng = np.random.default_rng(random_state)
    ranks, genres = np.divmod(np.arange(n_items), len(_GENRES))
    titles = np.array([f"{_GENRES[g]} {rank + 1}" for g, rank in zip(genres, ranks, strict=True)])
    fame = rng.lognormal(0, 0.1, n_items) / (ranks + 2) ** 0.7
    n_views = np.clip(rng.lognormal(2.7, 0.7, n_users).astype(int), 2, n_items // 4)
    viewers, films = [], []
    for number, count in enumerate(n_views, 1):
        loved, liked = rng.choice(len(_GENRES), 2, replace=False)
        appeal = np.select([genres == loved, genres == liked], [1, _SECOND_TASTE], _STRAY)
        odds = fame * (appeal + _HIT * (ranks == 0))
        viewers.append(f"Viewer {number} ({_GENRES[loved]})")
        films.append(rng.choice(n_items, count, replace=False, p=odds / odds.sum()))
    days = pd.to_timedelta(rng.integers(365, size=n_views.sum()), "D")
    table = pd.DataFrame(
        {
            "source": np.repeat(viewers, n_views),
            "target": titles[np.concatenate(films)],
            "time": pd.Timestamp("2024-01-01") + days,
        }
    )
    return Events(table, source_name="viewer", target_name="film")
