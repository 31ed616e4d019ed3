"""The best candidates for a link, with ties shown as ties."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
import pandas as pd

from spml_explore.data import InputError

from ._ranking import TIE_TOLERANCE


def best_candidates(
    scores: np.ndarray, degrees: np.ndarray, excluded: np.ndarray, names: Sequence[str], k: int
) -> pd.DataFrame:
    """The top k, indexed by their position in the network. In a tie, the best linked is first."""
    if not isinstance(k, Integral) or k < 1:
        raise InputError(f"k is how many nodes to suggest, a whole number from 1 up: {k!r}.")
    candidates = np.delete(np.arange(scores.size), excluded)
    order = candidates[np.argsort(-scores[candidates], kind="stable")]
    margin = TIE_TOLERANCE * np.median(np.abs(scores))
    is_new_level = -np.diff(scores[order], prepend=np.inf) > margin
    level, level_starts = np.cumsum(is_new_level) - 1, np.flatnonzero(is_new_level)
    best = np.lexsort((order, -degrees[order], level))[:k]
    positions, level_start = order[best], level_starts[level[best]]
    return pd.DataFrame(
        {
            "rank": level_start + 1,
            "node": [names[position] for position in positions],
            "score": scores[order[level_start]] + 0.0,  # 0.0, never −0.0
            "tied": np.bincount(level)[level[best]],
            "links": degrees[positions].astype(np.int64),
        },
        index=positions,
    )
