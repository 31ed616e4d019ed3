"""A generated campus whose friendships follow known weights."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from spml_explore.data import InputError, Network
from spml_explore.data._report import some_of

_CANDIDATES_A_LINK = 40
_BATCH = 2_000_000
_BOTH = "year × dorm"
WEIGHTS = {"year": 2.6, "dorm": 2.0, "major": 1.3, "role": -0.7, "birth month": 0.0, _BOTH: 0.0}
_VALUES = {
    "year": ["1st year", "2nd year", "3rd year", "4th year"],
    "dorm": ["Ash", "Birch", "Cedar", "Elm", "Maple", "Oak", "Pine", "Willow"],
    "major": ["Biology", "Computing", "Economics", "History", "Music", "Physics"],
    "role": ["mentor", "mentee"],
    "birth month": [
        *("January", "February", "March", "April", "May", "June", "July", "August"),
        *("September", "October", "November", "December"),
    ],
}
# A year apart is half as good as the same year, and these majors share their classes.
_KINDRED = {
    "year": [("1st year", "2nd year"), ("2nd year", "3rd year"), ("3rd year", "4th year")],
    "major": [("Computing", "Physics"), ("History", "Music")],
}


def make_campus(
    n_nodes: int = 600,
    *,
    mean_degree: float = 20,
    weights: Mapping[str, float] | None = None,
    random_state: Any = 0,
) -> Network:
    """Students whose chance of being friends depends on what they have in common.

    Sharing a field's value multiplies that chance by exp(weight). By default year matters most
    (2.6), then dorm (2.0), then major (1.3). Mentors seek mentees, so in role opposites attract
    (−0.7), and birth month means nothing (0). ``weights`` overrides any of these, and its key
    ``"year × dorm"`` adds a weight for sharing both.
    """
    planted = WEIGHTS | dict(weights or {})
    if unknown := [field for field in planted if field not in WEIGHTS]:
        raise InputError(f"The campus has no {some_of(unknown)}. It has {some_of(WEIGHTS, 6)}.")
    if not 0 < mean_degree < n_nodes - 1:
        raise InputError(f"mean_degree must lie between 0 and {n_nodes - 1}, not {mean_degree}.")
    rng = np.random.default_rng(random_state)
    codes = {field: rng.integers(len(values), size=n_nodes) for field, values in _VALUES.items()}
    pulls = {field: planted[field] * _likeness(field) for field in _VALUES}

    def chance(pairs: np.ndarray) -> np.ndarray:
        first, second = np.divmod(pairs, n_nodes)
        pull = sum(pulls[field][code[first], code[second]] for field, code in codes.items())
        rooms = codes["year"] * len(_VALUES["dorm"]) + codes["dorm"]
        return np.exp(pull + planted[_BOTH] * (rooms[first] == rooms[second]))

    # A race of exponential clocks keeps each pair in proportion to its chance.
    n_links = max(1, round(n_nodes * mean_degree / 2))
    pairs, times = np.empty(0, np.int64), np.empty(0)
    for batch in _candidate_pairs(n_nodes, _CANDIDATES_A_LINK * n_links, rng):
        pairs = np.append(pairs, batch)
        times = np.append(times, rng.exponential(size=batch.size) / chance(batch))
        winners = np.argpartition(times, min(n_links, times.size - 1))[:n_links]
        pairs, times = pairs[winners], times[winners]
    ends = np.divmod(np.unique(pairs), n_nodes)
    links = sparse.coo_array((np.ones(ends[0].size), ends), (n_nodes, n_nodes))

    attributes = pd.DataFrame(
        {field: pd.Categorical.from_codes(code, _VALUES[field]) for field, code in codes.items()}
    )
    ids = [f"Student {number}" for number in range(1, n_nodes + 1)]
    return Network(links + links.T, ids=ids, attributes=attributes)


def _likeness(field: str) -> np.ndarray:
    values = _VALUES[field]
    likeness = np.eye(len(values))
    for one, other in _KINDRED.get(field, []):
        i, j = values.index(one), values.index(other)
        likeness[i, j] = likeness[j, i] = 0.5
    return likeness


def _candidate_pairs(n: int, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Batches of i·n + j, for all pairs i < j or, in a large campus, for ``count`` random ones."""
    if n * (n - 1) // 2 <= 2 * count:
        first, second = np.triu_indices(n, 1)
        yield first * n + second
        return
    for start in range(0, count, _BATCH):
        first, second = rng.integers(n, size=(2, min(_BATCH, count - start)))
        yield (np.minimum(first, second) * n + np.maximum(first, second))[first != second]
