"""The ExactSPML estimator."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval, StrOptions

from ..data._errors import InputError
from ._base import MetricLearner
from ._connectivity import RULES, check_undirected
from ._cutting import ExactStep, SolverError, cut_by_cut, feature_spread
from ._forms import FullMetric

MAX_NODES = 500
MAX_FEATURES = 20


class ExactSPML(MetricLearner):
    """A metric under which a connectivity rule rebuilds the graph link for link, if there is one.

    It takes up to 500 nodes and 20 features. For more, or for real data, use :class:`SPML`.

    Parameters
    ----------
    connectivity : {"b_matching", "knn", "epsilon", "spanning_tree"}
        The rule, as in :func:`connect`, with each node's degree taken from the graph.
    max_cuts : int
        The most rounds of constraints to add.

    Attributes
    ----------
    preserved_ : bool
        Whether the rule rebuilds the graph. If not, M is the metric with the fewest wrong links
        among those tried.
    n_wrong_, n_links_ : int
        The links that M implies and the graph lacks, and the links of the graph.
    n_cuts_ : int
    converged_ : bool
        Whether the question was settled, by a preserving metric or a proof that there is none.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "connectivity": [StrOptions(set(RULES))],
        "max_cuts": [Interval(Integral, 0, None, closed="left")],
    }

    def __init__(self, *, connectivity: str = "b_matching", max_cuts: int = 200) -> None:
        self.connectivity = connectivity
        self.max_cuts = max_cuts

    def fit(self, X: Any, A: Any) -> Self:
        """Learn M from features X and adjacency A. Warns if the graph is not preserved."""
        for _ in self.iter_fit(X, A):
            pass
        best = f"The best found gets {self.n_wrong_:,} of {self.n_links_:,} links wrong."
        if not self.converged_:
            message = (
                f"ExactSPML stopped undecided at cut {self.n_cuts_} of {self.max_cuts}. {best}"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        elif not self.preserved_:
            message = f"No metric preserves this graph under the {self.connectivity} rule. {best}"
            warnings.warn(message, stacklevel=2)
        return self

    def iter_fit(self, X: Any, A: Any) -> Iterator[ExactStep]:
        """Fit, yielding an :class:`ExactStep` at M = I and after each cut. It does not warn.

        At every step the estimator is fitted, and holds the best metric so far.
        """
        self._validate_params()
        X, links = self._check_graph(X, A)
        if X.shape[0] > MAX_NODES or X.shape[1] > MAX_FEATURES:
            raise InputError(
                f"ExactSPML's limit is {MAX_NODES} nodes and {MAX_FEATURES} features, but X has "
                f"{X.shape[0]:,} and {X.shape[1]:,}. Use SPML, which has no such limit."
            )
        truth = (links > 0).astype(float)
        if self.connectivity != "knn":
            check_undirected(truth, f"The {self.connectivity} rule")
        if self.connectivity == "spanning_tree":
            _check_tree(truth)
        return self._follow((X.toarray() if sparse.issparse(X) else X).astype(float), truth)

    def _follow(self, X: np.ndarray, truth: sparse.csr_array) -> Iterator[ExactStep]:
        self.n_links_ = truth.nnz if self.connectivity == "knn" else truth.nnz // 2
        # If the solver fails, the best metric so far stands, and converged_ says how far it got.
        with suppress(SolverError):
            for step in islice(cut_by_cut(X, truth, self.connectivity), self.max_cuts + 1):
                self._metric = FullMetric(step.best_metric.copy(), feature_spread(X))
                self.n_cuts_, self.n_wrong_ = step.cut, step.best_n_wrong
                self.preserved_ = step.status == "preserved"
                self.converged_ = step.status != "searching"
                yield step


def _check_tree(links: sparse.csr_array) -> None:
    n, parts = links.shape[0], connected_components(links)[0]
    if links.nnz != 2 * (n - 1) or parts > 1:
        raise InputError(
            f"The spanning_tree rule needs a tree: {n - 1} links that connect all {n} nodes. "
            f"This graph has {links.nnz // 2} links and {parts} connected parts."
        )
