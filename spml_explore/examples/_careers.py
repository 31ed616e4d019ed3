"""A generated history of who published where, with a planted change of field."""

from typing import Any

import numpy as np
import pandas as pd

from spml_explore.data import Events, Report
from spml_explore.data._options import check_number

_FIELDS = ("Databases", "Learning", "Theory", "Vision")
_VENUE_SHARES = {"A": 0.5, "B": 0.3, "C": 0.2}
_FIRST_YEAR, _LAST_YEAR = 2005, 2020
_STRAY = 0.08  # the share of papers that go to a random field
_FOLLOWERS = 0.15  # the share of Databases authors who move in each year after the first mover
_MOVER_PAPERS = 8


def make_careers(n_authors: int = 300, *, change_year: int = 2013, random_state: Any = 0) -> Events:
    """Authors who publish from 2005 to 2020, mostly in the three venues of their own field.

    "Author 1" leaves Databases for Learning in ``change_year``. From the next year on, others from
    Databases follow, so Learning's venues become the most central.
    """
    check_number(n_authors, "n_authors", at_least=1, whole=True)
    check_number(change_year, "change_year", above=_FIRST_YEAR, at_most=_LAST_YEAR, whole=True)
    rng = np.random.default_rng(random_state)
    fields = rng.choice(len(_FIELDS), n_authors, p=[0.36, 0.16, 0.22, 0.26])
    rates = rng.gamma(2.0, 0.8, n_authors)
    moves = np.where(fields == 0, change_year + rng.geometric(_FOLLOWERS, n_authors), np.inf)
    fields[0], moves[0] = 0, change_year
    years = []
    for year in range(_FIRST_YEAR, _LAST_YEAR + 1):
        counts = rng.poisson(rates)
        counts[0] = _MOVER_PAPERS
        authors = np.repeat(np.arange(n_authors), counts)
        strays = (rng.random(authors.size) < _STRAY) & (authors > 0)
        current = np.where(year >= moves, 1, fields)[authors]
        current[strays] = rng.integers(len(_FIELDS), size=strays.sum())
        letters = rng.choice(list(_VENUE_SHARES), authors.size, p=list(_VENUE_SHARES.values()))
        venues = [f"{_FIELDS[f]} {letter}" for f, letter in zip(current, letters, strict=True)]
        names = [f"Author {author + 1}" for author in authors]
        years.append(pd.DataFrame({"source": names, "target": venues, "time": year}))
    note = f"Generated. Author 1 leaves Databases for Learning in {change_year}, and others follow."
    table = pd.concat(years, ignore_index=True)
    return Events(table, source_name="author", target_name="venue", report=Report([note]))
