"""Finding the products of two fields' features that help to rank held-out links."""

from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from ._descent import Descent, Plan
from ._triplets import TripletSampler, differences, row_size
from ._validation import FOLDS, PANEL, Fold, make_folds, panel_aucs, train

_MOST_FIELDS = 12
_MOST_ENTRIES_A_FIELD = 3
_MOST_PRODUCTS_A_PAIR, _MOST_PRODUCTS = 500, 1000
# A rarer combination would only single out its nodes, and learn how popular they are.
_FEWEST_NODES = 3
_TRIALS = 9
# In standard errors of the held-out gain: to keep a pair, and to keep any at all.
_EVIDENCE_FOR_ONE, _EVIDENCE_FOR_ALL = 1.0, 3.0
_BLOCK_ROWS = 2**13


class Pair(NamedTuple):
    """Two fields, and a row (a, b) for each product X[:, a] · X[:, b] of their columns."""

    fields: tuple[int, int]
    columns: np.ndarray


def with_products(X: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    return sparse.hstack([X, _products(X, columns)], format="csr") if len(columns) else X.copy()


def _products(X: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    blocks = (X[start : start + _BLOCK_ROWS] for start in range(0, X.shape[0], _BLOCK_ROWS))
    parts = [block[:, columns[:, 0]].multiply(block[:, columns[:, 1]]) for block in blocks]
    return sparse.vstack(parts, format="csr")


def indicator_columns(X: sparse.csr_array) -> np.ndarray:
    """Whether each column holds only 0 and 1."""
    return np.bincount(X.indices[(X.data != 0) & (X.data != 1)], minlength=X.shape[1]) == 0


def guess_fields(X: sparse.csr_array) -> np.ndarray:
    """A field number a column: a run of indicators, no two of them set in one row, is a field."""
    by_column = sparse.csc_array(X != 0)
    is_indicator = indicator_columns(X)
    last_field_of_row = np.full(X.shape[0], -1)
    fields, field = np.empty(X.shape[1], dtype=np.int64), -1
    for column in range(X.shape[1]):
        rows = by_column.indices[by_column.indptr[column] : by_column.indptr[column + 1]]
        follows_on = column > 0 and is_indicator[column - 1] and is_indicator[column]
        field += not follows_on or bool((last_field_of_row[rows] == field).any())
        fields[column] = last_field_of_row[rows] = field
    return fields


def find_pairs(
    X: sparse.csr_array, fields: np.ndarray, sampler: TripletSampler, plan: Plan, most: int
) -> list[Pair]:
    """Rank every pair of fields by a cheap test, then keep those that SPML really gains by."""
    n_triplets = int(np.clip(20 * sampler.links.nnz, 20_000, 150_000))
    n_triplets = min(n_triplets, max(5000, int(1e7 / row_size(X) ** 2)))
    n_folds = int(np.clip(round(4000 / len(sampler.anchors)), 1, FOLDS))
    folds = make_folds(sampler, n_folds, n_triplets, n_triplets // 3)
    if not folds:
        return []
    # More columns want a stronger penalty. The prior counts a field again in each of its
    # products, so it must be weaker.
    plan = replace(plan, alpha=3 * plan.alpha, prior=min(plan.prior, 1 / plan.spread))
    plain_aucs, base = _held_out_aucs(X, folds, plan)
    nodes = np.concatenate([fold.validation[::PANEL, 0] for fold in folds])
    screening = sampler.draw(0, min(n_triplets, 40_000))
    kept: list[Pair] = []
    aucs, room = plain_aucs, _MOST_PRODUCTS
    for pair in _rank_pairs(X, fields, screening, base)[: max(_TRIALS, most)]:
        if len(kept) == most:
            break
        if len(pair.columns) > room:
            continue
        wider = with_products(X, pair.columns)
        wider_plan = replace(plan, scale=np.r_[plan.scale, base.plan.scale[pair.columns].prod(1)])
        wider_aucs, _ = _held_out_aucs(wider, folds, wider_plan)
        if _standard_score(wider_aucs - aucs, nodes) > _EVIDENCE_FOR_ONE:
            kept.append(pair)
            X, plan, aucs, room = wider, wider_plan, wider_aucs, room - len(pair.columns)
    return kept if _standard_score(aucs - plain_aucs, nodes) > _EVIDENCE_FOR_ALL else []


def _held_out_aucs(X: Any, folds: list[Fold], plan: Plan) -> tuple[np.ndarray, Descent]:
    """The AUC of every held-out panel, and the last fold's model."""
    aucs = []
    for fold in folds:
        descents = train(X, fold.training, [plan])
        aucs.append(panel_aucs(X, fold.validation, descents)[0])
    return np.concatenate(aucs), descents[0]


def _standard_score(gains: np.ndarray, nodes: np.ndarray) -> float:
    """The mean gain in standard errors. A node's panels are not independent, so it counts once."""
    _, node_numbers, counts = np.unique(nodes, return_inverse=True, return_counts=True)
    by_node = np.bincount(node_numbers, gains) / counts
    return by_node.mean() / (by_node.std() / np.sqrt(len(by_node)) + 1e-5)


def _rank_pairs(
    X: sparse.csr_array, fields: np.ndarray, triplets: np.ndarray, base: Descent
) -> list[Pair]:
    """The pairs, best first by a score test: does distance in their products explain what the
    model gets wrong, beyond what distance in the fields themselves does?
    """
    deltas = differences(X, triplets, base.plan.scale)
    near, far = base.ruler()(deltas).T
    columns_of = _usable_fields(X, fields, deltas.matrix(X.shape[1]))
    pairs = [_pair(X, columns_of, both) for both in combinations(sorted(columns_of), 2)]
    pairs = [pair for pair in pairs if len(pair.columns)]
    if not pairs:
        return []
    errors = expit(2 * (near - far))
    weights = np.sqrt(np.maximum(errors * (1 - errors), 0.01))
    known = [far - near, *(_contrast(X[:, columns], triplets) for columns in columns_of.values())]
    basis = np.linalg.qr(np.column_stack(known) * weights[:, None]).Q
    scores = []
    for pair in pairs:
        contrast = _contrast(_products(X, pair.columns), triplets) * weights
        new = contrast - basis @ (basis.T @ contrast)
        scores.append(
            (new @ (errors / weights)) ** 2 / (new @ new + 1e-9 * (contrast @ contrast) or 1)
        )
    return [pairs[best] for best in np.argsort(-np.array(scores), kind="stable")]


def _contrast(columns: sparse.csr_array, triplets: np.ndarray) -> np.ndarray:
    """How much farther k is from i than j is, by plain distance in these columns."""
    n_columns = columns.shape[1]
    lengths = (differences(columns, triplets, np.ones(n_columns)).matrix(n_columns) ** 2).sum(1)
    return lengths[1::2] - lengths[::2]


def _usable_fields(
    X: sparse.csr_array, fields: np.ndarray, deltas: sparse.csr_array
) -> dict[int, np.ndarray]:
    """The columns to multiply, for the fields that say most about links. Text is left out."""
    is_indicator = indicator_columns(X)
    # A number that comes with indicators of its values is represented by those.
    has_indicators = np.bincount(fields, is_indicator) > 0
    columns = np.flatnonzero(is_indicator | ~has_indicators[fields])
    membership = sparse.csr_array(
        (np.ones(len(columns)), (columns, fields[columns])), shape=(len(fields), fields.max() + 1)
    )
    entries = (X != 0).sum(axis=0) @ membership / X.shape[0]
    lengths = deltas**2 @ membership
    contrasts = lengths[1::2] - lengths[::2]
    sizes = np.sqrt((contrasts**2).sum(axis=0))
    usable = np.flatnonzero((entries <= _MOST_ENTRIES_A_FIELD) & (sizes > 0))
    strengths = np.abs(contrasts.sum(axis=0)[usable]) / sizes[usable]
    strongest = usable[np.argsort(-strengths, kind="stable")[:_MOST_FIELDS]]
    return {int(field): columns[fields[columns] == field] for field in strongest}


def _pair(X: sparse.csr_array, columns_of: dict[int, np.ndarray], both: tuple[int, int]) -> Pair:
    """The commonest of the products that are not zero everywhere."""
    first, second = (columns_of[field] for field in both)
    counts = ((X[:, first] != 0).astype(np.int64).T @ (X[:, second] != 0)).tocsr()
    counts.sort_indices()
    counts = counts.tocoo()
    common = np.sort(np.argsort(-counts.data, kind="stable")[:_MOST_PRODUCTS_A_PAIR])
    common = common[counts.data[common] >= _FEWEST_NODES]
    return Pair(both, np.column_stack([first[counts.row[common]], second[counts.col[common]]]))
