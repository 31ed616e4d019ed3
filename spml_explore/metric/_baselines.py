"""What a learned metric is measured against. Each is fitted on one split's training nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse

from spml_explore.data import InputError, Network

from ._node_features import NodeFeatures, dense
from ._ranking import Scorer
from ._splits import labelled_pairs

_SVM_LINKS = 20_000
_TREE_PAIRS = 200_000
_TREE_PAIRS_A_LINK = 12
_TREE_CATEGORIES = 255
_TREE_COMPONENTS = 16
_TREE_PAIRS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Training:
    """All of a network's nodes, and the links among its training nodes alone."""

    net: Network
    nodes: NodeFeatures
    rows: np.ndarray
    links: sparse.csr_array
    degrees: np.ndarray  # each node's links from training nodes, so never one that is tested
    seed: int

    def pairs(self, n_linked: int, n_unlinked: int | None = None) -> tuple[np.ndarray, ...]:
        rng = np.random.default_rng(self.seed)
        first, second, linked = labelled_pairs(self.links, n_linked, n_unlinked, rng)
        return self.rows[first], self.rows[second], linked


def euclidean(training: Training) -> Scorer:
    X = training.nodes.matrix
    if sparse.issparse(X):
        return GapScorer(X, np.full(X.shape[1], -1.0), squared=True)
    centred = X - X[0]
    return partial(_dense_distances, centred, np.square(centred).sum(axis=1))


def degree(training: Training) -> Scorer:
    return partial(_same_for_all, training.degrees)


def svm(training: Training) -> Scorer:
    from sklearn.svm import LinearSVC

    X = sparse.csr_array(training.nodes.matrix)
    first, second, linked = training.pairs(_SVM_LINKS)
    gaps = abs(X[first] - X[second])
    # liblinear takes 32-bit indices only.
    gaps.indices, gaps.indptr = sparse.safely_cast_index_arrays(gaps, np.int32)
    fitted = LinearSVC(dual=False, tol=1e-3).fit(gaps, linked)
    return GapScorer(X, fitted.coef_.ravel(), squared=False)


def relational_topics(training: Training) -> Scorer:
    from ._rtm import RelationalTopicModel

    counts = training.net.features
    if not training.net.features_are_counts:
        # A node's attributes are its words: one for each value that it holds.
        counts = sparse.csr_array(training.nodes.matrix > 0, dtype=np.float64)
    model = RelationalTopicModel(random_state=training.seed)
    topics = model.fit(counts[training.rows], training.links).transform(counts)
    return partial(_inner_products, topics * model.link_weights_, topics)


def ddml(training: Training) -> Scorer:
    from ._ddml import DDML

    X = training.nodes.matrix
    model = DDML(random_state=training.seed).fit(X[training.rows], training.links)
    return partial(_estimator_scores, model, X)


def _inner_products(left: np.ndarray, right: np.ndarray, queries: np.ndarray) -> np.ndarray:
    return left[queries] @ right.T


def _estimator_scores(estimator: Any, X: Any, queries: np.ndarray) -> np.ndarray:
    return estimator.score_links(X[queries], X)


def _dense_distances(X: np.ndarray, lengths: np.ndarray, queries: np.ndarray) -> np.ndarray:
    return 2 * X[queries] @ X.T - lengths - lengths[queries, None]


def _same_for_all(scores: np.ndarray, queries: np.ndarray) -> np.ndarray:
    return np.tile(scores, (queries.size, 1))


class GapScorer:
    """Σ w·|xᵢ − xⱼ|, or its squared form, visiting only the features that two nodes share."""

    def __init__(self, X: sparse.csr_array, weights: np.ndarray, *, squared: bool) -> None:
        self._X, self._columns, self._weights, self._squared = X, X.tocsc(), weights, squared
        self._alone = (X.power(2) if squared else abs(X)) @ weights

    def __call__(self, queries: np.ndarray) -> np.ndarray:
        scores = self._alone[queries, None] + self._alone
        rows, columns = self._X[queries], self._columns
        _correct_shared_features(
            scores,
            (rows.indptr.astype(np.int64), rows.indices.astype(np.int64), rows.data),
            (columns.indptr, columns.indices, columns.data),
            self._weights,
            self._squared,
        )
        return scores


@njit(cache=True, nogil=True)
def _correct_shared_features(
    scores: np.ndarray, rows: tuple, columns: tuple, weights: np.ndarray, squared: bool
) -> None:
    row_starts, features, row_values = rows
    column_starts, nodes, column_values = columns
    for q in range(scores.shape[0]):
        for a in range(row_starts[q], row_starts[q + 1]):
            feature, x = features[a], row_values[a]
            weight = weights[feature]
            for b in range(column_starts[feature], column_starts[feature + 1]):
                y = column_values[b]
                change = -2 * x * y if squared else abs(x - y) - abs(x) - abs(y)
                scores[q, nodes[b]] += weight * change


class BoostedTrees:
    """200 trees on both nodes' categories, their equalities, and the gaps between numbers.

    A field of words enters through its leading singular vectors and the two nodes' cosine.
    """

    def __init__(self, training: Training) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        self._n_nodes = len(training.nodes)
        self._categories: list[tuple[np.ndarray, np.ndarray]] = []
        self._numbers: list[np.ndarray] = []
        self._vectors: list[sparse.csr_array] = []
        for field in training.nodes.fields:
            self._add_field(field, training)
        n_links = min(training.links.nnz // 2 + 1, _TREE_PAIRS // 4)
        n_pairs = min(_TREE_PAIRS, _TREE_PAIRS_A_LINK * n_links)
        first, second, linked = training.pairs(n_links, n_pairs - 2 * n_links)
        # A query may be either end: links go both ways, and other pairs one way at random.
        flip = np.random.default_rng(training.seed).random(first.size) < 0.5
        first, second = np.where(flip, second, first), np.where(flip, first, second)
        first, second = np.append(first, second[linked]), np.append(second, first[linked])
        linked = np.append(linked, linked[linked])
        cosines = [X[first].multiply(X[second]).sum(axis=1) for X in self._vectors]
        self._trees = HistGradientBoostingClassifier(
            max_iter=200,
            early_stopping=False,
            categorical_features=list(range(2 * len(self._categories))) or None,
            random_state=training.seed,
        ).fit(self._describe(first, second, cosines), linked)

    def __call__(self, queries: np.ndarray) -> np.ndarray:
        parts = -(-queries.size * self._n_nodes // _TREE_PAIRS_AT_ONCE)
        blocks = np.array_split(queries, min(parts, queries.size))
        return np.vstack([self._score_block(block) for block in blocks])

    def _score_block(self, queries: np.ndarray) -> np.ndarray:
        first = np.repeat(queries, self._n_nodes)
        second = np.tile(np.arange(self._n_nodes), queries.size)
        cosines = [dense(X[queries] @ X.T).ravel() for X in self._vectors]
        scores = self._trees.decision_function(self._describe(first, second, cosines))
        return scores.reshape(queries.size, -1)

    def _add_field(self, field: str, training: Training) -> None:
        from sklearn.utils.extmath import randomized_svd

        X = sparse.csr_array(training.nodes.matrix[:, training.nodes.groups == field])
        is_indicator = abs(X - (X != 0)).sum(axis=0) == 0
        is_category = np.diff(X.indptr).max() <= 1 and is_indicator.all()
        if is_category:
            codes = (X @ np.arange(1, X.shape[1] + 1)).astype(np.int64)
            commonest_first = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
            self._categories.append((codes, commonest_first[codes].clip(max=_TREE_CATEGORIES - 1)))
            if field in training.net.attributes:
                # Categories such as years have an order too.
                values = pd.to_numeric(training.net.attributes[field].astype(object), "coerce")
                if X.shape[1] > 2 and values.notna().any():
                    self._numbers.append(values.to_numpy(np.float64))
        elif X.shape[1] == 1 or (~is_indicator).sum() == 1:
            self._numbers.append(dense(X[:, [int(np.argmin(is_indicator))]]).ravel())
        else:
            rank = min(_TREE_COMPONENTS, X.shape[1], training.rows.size)
            directions = randomized_svd(X[training.rows], rank, random_state=training.seed)[2]
            self._numbers.extend((X @ directions.T).T)
            self._vectors.append(X)

    def _describe(self, first: np.ndarray, second: np.ndarray, cosines: list) -> np.ndarray:
        columns = [ranks[end] for _, ranks in self._categories for end in (first, second)]
        columns += [codes[first] == codes[second] for codes, _ in self._categories]
        for values in self._numbers:
            columns += [values[first], values[second], np.abs(values[first] - values[second])]
        return np.column_stack(columns + cosines).astype(np.float64)


BASELINES: dict[str, tuple[str, Callable[[Training], Scorer]]] = {
    "euclidean": ("Euclidean", euclidean),
    "degree": ("Degree", degree),
    "svm": ("SVM", svm),
    "trees": ("Boosted trees", BoostedTrees),
    "rtm": ("RTM", relational_topics),
    "ddml": ("DDML", ddml),
}


def check_baselines(names: Any) -> list[str]:
    """The keys of ``BASELINES``, from keys or from the methods' names, in any letter case."""
    keys = {label.lower(): key for key, (label, _) in BASELINES.items()} | {k: k for k in BASELINES}
    wanted = [names] if isinstance(names, str) else list(names or ())
    for name in wanted:
        if str(name).lower() not in keys:
            raise InputError(f"There is no baseline {name!r}. Choose from {', '.join(BASELINES)}.")
    return list(dict.fromkeys(keys[name.lower()] for name in wanted))
