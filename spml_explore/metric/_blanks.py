"""Keeping nodes from matching each other only because both leave a field blank.

Two blanks encode alike, so any distance takes them for a perfect match. Each field gets a penalty
on pairs that both leave it blank: just enough that, among the training nodes, blanks fill no more
of a blank node's top ten than they do of its real neighbours.
"""

from typing import Any

import numpy as np
from scipy import sparse

from ._node_features import NodeFeatures
from ._ranking import TOP

_MOST_QUERIES = 200
_MOST_CANDIDATES = 5_000


def penalise_blanks(
    scores: np.ndarray, queries: NodeFeatures, candidates: NodeFeatures, penalties: dict[str, float]
) -> np.ndarray:
    for field, penalty in penalties.items():
        scores[queries.blanks[field]] -= penalty * candidates.blanks[field]
    return scores


def fit_blank_penalties(
    metric: Any, nodes: NodeFeatures, links: sparse.csr_array
) -> dict[str, float]:
    penalties: dict[str, float] = {}
    order = np.random.default_rng(0).permutation(len(nodes))
    pool = order[:_MOST_CANDIDATES]
    # Blanks often come together, so each field is corrected on top of those before it.
    for field, blank in sorted(nodes.blanks.items(), key=lambda item: -item[1].sum()):
        if blank[pool].sum() < 2 or blank[pool].all():
            continue
        places = np.flatnonzero(blank[pool])[:_MOST_QUERIES]
        queries, candidates = nodes.take(pool[places]), nodes.take(pool)
        scores = metric.score_links(queries.matrix, candidates.matrix)
        scores = penalise_blanks(scores, queries, candidates, penalties)
        scores[np.arange(places.size), places] = -np.inf
        penalty = _penalty_for_share(scores, blank[pool], _share_among_neighbours(blank, links))
        if penalty > 0:
            penalties[field] = penalty
    return penalties


def _share_among_neighbours(blank: np.ndarray, links: sparse.csr_array) -> float:
    """The share of blanks among blank nodes' neighbours; with few links, near that of all nodes."""
    neighbours = links[np.flatnonzero(blank)].indices
    return (blank[neighbours].sum() + TOP * blank.mean()) / (neighbours.size + TOP)


def _penalty_for_share(scores: np.ndarray, blank: np.ndarray, share: float) -> float:
    """The r-th best blank is in the top k just when it beats the (k + 1 − r)-th best other."""
    k = min(TOP, int((~blank).sum()))
    best_blanks = -np.sort(-scores[:, blank], axis=1)[:, :k]
    best_others = np.sort(scores[:, ~blank], axis=1)[:, -k:]
    leads = np.full(best_others.shape, -np.inf)
    leads[:, : best_blanks.shape[1]] = best_blanks - best_others[:, : best_blanks.shape[1]]
    return float(np.quantile(leads, 1 - share, method="lower"))
