"""The RelationalTopicModel estimator."""

import warnings
from itertools import islice
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from ..data._errors import InputError
from ..data._matrices import check_weights
from ._base import check_features, check_links
from ._spml import draw_seed
from ._topics import expectation_maximisation, infer

# From a nearly symmetric start the bound creeps before it climbs, which is not convergence.
_WARM_UP = 30


class RelationalTopicModel(TransformerMixin, BaseEstimator):
    """Topics that explain both the documents' words and which documents link.

    Parameters
    ----------
    n_topics : int
    concentration : float
        The Dirichlet parameter α. The smaller it is, the fewer topics a document mixes.
    non_links : float
        How many unlinked pairs the model imagines for each link (ρ over the number of links).
    max_iter : int
    tol : float
        EM stops when an iteration raises the bound by less than this share of it.
    random_state : int, Generator, RandomState or None

    Attributes
    ----------
    components_ : n_topics × n_words; each row is a topic's distribution over words
    link_weights_, link_bias_ : η and ν
    document_topics_ : the training documents' topic shares, which their links helped to infer
    bounds_ : the variational bound after each iteration
    n_iter_, converged_
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_topics": [Interval(Integral, 2, None, closed="left")],
        "concentration": [Interval(Real, 0, None, closed="neither")],
        "non_links": [Interval(Real, 0, None, closed="neither")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "random_state": ["random_state", np.random.Generator],
    }

    def __init__(
        self,
        *,
        n_topics: int = 20,
        concentration: float = 1.0,
        non_links: float = 0.25,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_topics = n_topics
        self.concentration = concentration
        self.non_links = non_links
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, A: Any) -> Self:
        """Learn from word counts X and adjacency A, in which an arc either way is a link."""
        self._validate_params()
        counts = self._check_counts(X, reset=True)
        if not counts.nnz:
            raise InputError("Every word count is zero, so there are no topics to learn.")
        arcs = check_links(A, counts.shape[0]) > 0
        links = (arcs + arcs.T).astype(np.float64)
        iterations = expectation_maximisation(
            counts,
            links,
            self.n_topics,
            float(self.concentration),
            self.non_links * links.nnz / 2,
            np.random.default_rng(draw_seed(self.random_state)),
        )
        bounds: list[float] = []
        for model, shares, bound in islice(iterations, self.max_iter):
            self._model, self.document_topics_ = model, shares
            self.converged_ = len(bounds) >= _WARM_UP and bound - bounds[-1] < self.tol * abs(bound)
            bounds.append(bound)
            if self.converged_:
                break
        else:
            message = f"EM was still improving after max_iter={self.max_iter} iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.components_ = model.words.T
        self.link_weights_, self.link_bias_ = model.link_weights, model.link_bias
        self.bounds_, self.n_iter_ = np.array(bounds), len(bounds)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Each document's topic shares, from its words alone. An empty one gets equal shares."""
        check_is_fitted(self)
        return infer(self._model, self._check_counts(X, reset=False))

    def score_links(self, X_query: Any, X_candidates: Any) -> np.ndarray:
        """The model's probability of a link from each query (a row) to each candidate."""
        overlap = self.transform(X_query) * self.link_weights_ @ self.transform(X_candidates).T
        return np.exp(overlap + self.link_bias_)

    def _check_counts(self, X: Any, *, reset: bool) -> sparse.csr_array:
        return check_weights(check_features(self, X, reset=reset), "X", square=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.target_tags.required = True
        return tags
