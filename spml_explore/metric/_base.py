"""What every metric learner shares: checking X and A, and using the fitted M."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ..data._errors import InputError
from ..data._matrices import check_weights
from ._forms import Metric


def check_features(estimator: BaseEstimator, X: Any, *, reset: bool) -> Any:
    """X as a float array or CSR array, not copied if it is one already."""
    try:
        X = validate_data(
            estimator,
            np.asarray(X) if isinstance(X, np.matrix) else X,
            reset=reset,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite=False,
        )
    except ValueError as error:
        raise InputError(f"X cannot be used as features: {error}") from error
    values = X.data if sparse.issparse(X) else X
    if values.size and not np.isfinite([values.min(), values.max()]).all():
        entries = sparse.coo_array(X)
        bad = np.argmin(np.isfinite(entries.data))
        raise InputError(
            f"X[{entries.row[bad]}, {entries.col[bad]}] is "
            f"{'NaN' if np.isnan(entries.data[bad]) else 'infinite'}. Fill in the missing values, "
            "or let AttributeEncoder make the features."
        )
    return sparse.csr_array(X) if sparse.issparse(X) else X


def check_links(A: Any, n_nodes: int) -> sparse.csr_array:
    """A as CSR in which every stored entry is a link: sorted, with no loops and no zeros.

    A matrix that is so already, perhaps memory-mapped, is not copied. Do not write to the result.
    """
    if A is None:
        raise InputError("The links are missing: call fit(X, A) with the adjacency matrix A.")
    shape: tuple[int, ...] = getattr(A, "shape", ())
    if len(shape) == 2 and shape[0] != shape[1]:
        raise InputError(
            f"A must be square, a row and a column a node, but it is {shape[0]} × {shape[1]}. "
            "GridSearchCV and cross_val_score cut only its rows: use evaluate_links instead."
        )
    links = sparse.csr_array(A) if _is_clean(A) else _without_loops(check_weights(A))
    if links.shape[0] != n_nodes:
        raise InputError(
            f"X has {n_nodes:,} rows, but A has {links.shape[0]:,} nodes. Give one row a node."
        )
    if links.nnz == 0:
        raise InputError("The graph is empty: it has no links to learn from.")
    if links.nnz == n_nodes * (n_nodes - 1):
        raise InputError(
            "The graph is complete: every node links to every other, so there is no non-neighbour "
            "to learn from. If the links are weighted, keep only the strong ones."
        )
    return links


def _is_clean(A: Any) -> bool:
    return bool(
        sparse.issparse(A)
        and A.format == "csr"
        and A.ndim == 2
        and A.nnz
        and A.data.min() > 0
        and np.isfinite(A.data.max())
        and A.has_canonical_format
        and not A.diagonal().any()
    )


def _without_loops(weights: sparse.csr_array) -> sparse.csr_array:
    loops = weights.diagonal()
    return weights - sparse.diags_array(loops, format="csr") if loops.any() else weights


class MetricLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """An estimator whose ``fit`` sets ``_metric``. All that follows from M is here."""

    _metric: Metric

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_metric")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags

    def _check_graph(self, X: Any, A: Any, *, reset: bool = True) -> tuple[Any, sparse.csr_array]:
        X = check_features(self, X, reset=reset)
        return X, check_links(A, X.shape[0])

    def _check_rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return check_features(self, X, reset=False)

    def score(self, X: Any, A: Any) -> float:
        """The mean AUC with which each node ranks its neighbours in A above the other nodes.

        On the graph that was fitted, this flatters the metric: ``evaluate_links`` holds nodes out.
        """
        from ._ranking import rank_links, rankable

        X = self._check_rows(X)
        links = check_links(A, X.shape[0])
        queries = rankable(links, np.arange(X.shape[0]))
        return float(
            rank_links(lambda rows: self.score_links(X[rows], X), links, queries).auc.mean()
        )

    def score_links(self, X_query: Any, X_candidates: Any) -> np.ndarray:
        """−D from each query (a row) to each candidate (a column). Higher is likelier."""
        queries, candidates = self._check_rows(X_query), self._check_rows(X_candidates)
        distances = self._metric.distances(queries, candidates)
        return np.negative(distances, out=distances)

    def transform(self, X: Any) -> Any:
        """The embedding XLᵀ, in which squared distance is D under the PSD part of M.

        Rank links with ``score_links``, which also uses the rest of M.
        """
        rows = self._check_rows(X)
        return self._metric.embed(rows)

    def get_mahalanobis_matrix(self) -> Any:
        """M, which is a sparse array if it is diagonal."""
        check_is_fitted(self)
        return self._metric.matrix()

    @property
    def components_(self) -> Any:
        """L, such that LᵀL is the PSD part of M."""
        check_is_fitted(self)
        return self._metric.components

    @property
    def feature_importances_(self) -> np.ndarray:
        """M's diagonal, for features on a common scale. Below zero, opposites attract."""
        check_is_fitted(self)
        return self._metric.diagonal() * self._metric.scale**2

    @property
    def _n_features_out(self) -> int:
        return len(self._metric.values)
