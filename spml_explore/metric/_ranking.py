"""How well scores rank each node's neighbours: AUC, precision and the ROC curve, with ties."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from numba import njit
from scipy import sparse

from spml_explore.data import InputError

TOP = 10
FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)
# Scores that are equal on paper differ in their last bits. Closer than this share of the
# scores' size, they tie.
TIE_TOLERANCE = 1e-10
BLOCK_SCORES = 4_000_000

# The scores of some nodes, given by position, against every node.
Scorer = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Ranking:
    """Each query's AUC and precision, and their mean curve at ``FALSE_POSITIVE_RATES``."""

    auc: np.ndarray
    precision: np.ndarray
    curve: np.ndarray


def rankable(links: sparse.csr_array, nodes: np.ndarray) -> np.ndarray:
    """Those of the nodes that have both a neighbour and a non-neighbour."""
    degrees = np.diff(links.indptr)[nodes]
    return nodes[(degrees > 0) & (degrees < links.shape[0] - 1)]


def rank_links(scorer: Scorer, links: sparse.csr_array, queries: np.ndarray) -> Ranking:
    """Let each query rank all other nodes, a block of queries at a time."""
    size = max(1, BLOCK_SCORES // links.shape[0])
    blocks = [queries[start : start + size] for start in range(0, queries.size, size)]
    if len(blocks) == 1:
        return _rank_block(scorer, links[queries], queries)
    parts = Parallel(prefer="threads")(
        delayed(_rank_block)(scorer, links[block], block) for block in blocks
    )
    return Ranking(
        np.concatenate([part.auc for part in parts]),
        np.concatenate([part.precision for part in parts]),
        np.average([part.curve for part in parts], axis=0, weights=[b.size for b in blocks]),
    )


def _rank_block(scorer: Scorer, neighbours: sparse.csr_array, queries: np.ndarray) -> Ranking:
    scores = np.ascontiguousarray(scorer(queries), dtype=np.float64)
    if scores.shape != neighbours.shape or not np.isfinite(scores).all():
        raise InputError(
            "score_links must return a finite score for each query and candidate. "
            "Very large features can overflow: scale them first."
        )
    auc, precision, curve = _rank_rows(
        scores,
        queries.astype(np.int64),
        neighbours.indptr.astype(np.int64),
        neighbours.indices.astype(np.int64),
        FALSE_POSITIVE_RATES,
    )
    return Ranking(auc, precision, curve / queries.size)


@njit(cache=True, nogil=True)
def _rank_rows(
    scores: np.ndarray,
    queries: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    rates: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """No row is sorted: each score is only placed among the scores of the query's neighbours."""
    n_queries, n = scores.shape
    auc, precision, curve = np.zeros(n_queries), np.zeros(n_queries), np.zeros(rates.size)
    top = min(TOP, n - 1)
    for q in range(n_queries):
        row, neighbours = scores[q], indices[indptr[q] : indptr[q + 1]]
        edges = _band_edges(row, neighbours)
        misses, hits = _count_in_bands(row, edges), np.zeros(edges.size + 1, np.int64)
        misses[_band(edges, row[queries[q]], 0, edges.size)] -= 1
        for j in neighbours:
            band = _band(edges, row[j], 0, edges.size)
            misses[band] -= 1
            hits[band] += 1

        n_hits, n_misses = neighbours.size, n - 1 - neighbours.size
        found, passed, point = 0.0, 0.0, 0
        for band in range(edges.size, -1, -1):
            hit, miss = hits[band], misses[band]
            if hit > 0:
                precision[q] += hit * min(1.0, max(0.0, (top - found - passed) / (hit + miss)))
            auc[q] += miss * (found + hit / 2)
            # Across a tie the curve is a straight line.
            while point < rates.size and rates[point] * n_misses < passed + miss - 1e-9:
                curve[point] += (found + hit * (rates[point] * n_misses - passed) / miss) / n_hits
                point += 1
            found += hit
            passed += miss
        for rest in range(point, rates.size):
            curve[rest] += 1
        auc[q] /= n_hits * n_misses
        precision[q] /= top
    return auc, precision, curve


@njit(cache=True, nogil=True)
def _band_edges(row: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The lower and upper edge of a narrow band round each distinct score of a neighbour."""
    levels = np.empty(neighbours.size)
    for position in range(neighbours.size):
        levels[position] = row[neighbours[position]]
    levels.sort()
    margin = TIE_TOLERANCE * max(abs(levels[0]), abs(levels[-1]), abs(row[0]), abs(row[-1]), 1e-290)
    edges, count = np.empty(2 * levels.size), 0
    for level in levels:
        if count == 0 or level - margin > edges[count - 1]:
            edges[count] = level - margin
            count += 2
        edges[count - 1] = level + margin
    return edges[:count]


@njit(cache=True, nogil=True)
def _count_in_bands(row: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """A fine grid over the edges places most scores without any search."""
    n_cells = min(32 * edges.size, row.size)
    origin, density = edges[0], n_cells / (edges[-1] - edges[0])
    edges_before = np.zeros(n_cells + 4, np.int64)
    for edge in edges:
        edges_before[_cell(edge, origin, density, n_cells) + 1] += 1
    for cell in range(1, edges_before.size):
        edges_before[cell] += edges_before[cell - 1]
    counts = np.zeros(edges.size + 1, np.int64)
    for score in row:
        cell = _cell(score, origin, density, n_cells)
        counts[_band(edges, score, edges_before[cell], edges_before[cell + 1])] += 1
    return counts


@njit(cache=True, nogil=True)
def _cell(score: float, origin: float, density: float, n_cells: int) -> int:
    return int(min(max((score - origin) * density + 1, 0.0), n_cells + 2.0))


@njit(cache=True, nogil=True)
def _band(edges: np.ndarray, score: float, low: int, high: int) -> int:
    """How many edges lie at or below the score, given that it is from ``low`` to ``high``."""
    while low < high:
        middle = (low + high) >> 1
        if edges[middle] <= score:
            low = middle + 1
        else:
            high = middle
    return low
