"""An estimator or a pipeline as one scorer of encoded nodes, corrected for blanks."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from spml_explore.data import InputError

from ._blanks import fit_blank_penalties, penalise_blanks
from ._node_features import NodeFeatures


@dataclass
class LinkScorer:
    """Products of features, then any other steps, then the metric.

    Features keep their fields and names through ``products``, and lose them in ``steps``.
    """

    products: Any
    steps: list[Any]
    metric: Any
    blank_penalties: dict[str, float] = field(default_factory=dict)

    @classmethod
    def from_estimator(cls, estimator: Any) -> "LinkScorer":
        """A scorer over the estimator's own steps, which fitting the scorer fits."""
        named = estimator.steps if isinstance(estimator, Pipeline) else [("", estimator)]
        *steps, metric = [step for _, step in named if step not in (None, "passthrough")]
        if not hasattr(metric, "score_links"):
            raise InputError(
                f"{type(metric).__name__} has no score_links. "
                "The estimator must be SPML, DDML, or a Pipeline that ends in one."
            )
        products = steps.pop(0) if steps and hasattr(steps[0], "groups") else None
        return cls(products, steps, metric)

    def fit_steps(self, nodes: NodeFeatures, links: sparse.csr_array) -> NodeFeatures:
        """Fit all but the metric, and return the nodes as the metric sees them."""
        if self.products is not None:
            if self.products.groups is None:
                self.products.set_params(groups=nodes.groups)
            self.products.fit(nodes.matrix, links)
        expanded = self.expand(nodes)
        matrix = expanded.matrix
        for step in self.steps:
            try:
                matrix = step.fit(matrix, links).transform(matrix)
            except ValueError as error:
                shape = "{:,} nodes of {:,} features".format(*matrix.shape)
                raise InputError(f"{type(step).__name__} cannot fit {shape}: {error}") from error
        return replace(expanded, matrix=matrix)

    def fit_blanks(self, prepared: NodeFeatures, links: sparse.csr_array) -> None:
        self.blank_penalties = fit_blank_penalties(self.metric, prepared, links)

    def expand(self, nodes: NodeFeatures) -> NodeFeatures:
        if self.products is None:
            return nodes
        return NodeFeatures(
            self.products.transform(nodes.matrix),
            np.asarray(self.products.groups_, dtype=object),
            np.asarray(self.products.get_feature_names_out(nodes.names), dtype=object),
            nodes.blanks,
        )

    def after_products(self) -> "LinkScorer":
        """The scorer of nodes that are already expanded."""
        return replace(self, products=None)

    def prepare(self, nodes: NodeFeatures) -> NodeFeatures:
        """The nodes as the metric sees them."""
        matrix = nodes.matrix if self.products is None else self.products.transform(nodes.matrix)
        return replace(nodes, matrix=self._project(matrix))

    def scores(self, queries: NodeFeatures, candidates: NodeFeatures) -> np.ndarray:
        """Queries × candidates, both prepared."""
        scores = self.metric.score_links(queries.matrix, candidates.matrix)
        return penalise_blanks(scores, queries, candidates, self.blank_penalties)

    def score_gaps(self, gaps: Any) -> np.ndarray:
        """−δᵀMδ for each row δ, a difference of expanded features."""
        origin = np.zeros((1, gaps.shape[1]))
        origin = self._project(sparse.csr_array(origin) if sparse.issparse(gaps) else origin)
        scores = self.metric.score_links(self._project(gaps), origin)
        return (scores - self.metric.score_links(origin, origin)).ravel()

    def diagonal(self, n_features: int) -> np.ndarray:
        """The weight of each expanded feature: M's diagonal, seen through any projection."""
        if not self.steps and hasattr(self.metric, "feature_importances_"):
            return np.asarray(self.metric.feature_importances_)
        return 0.0 - self.score_gaps(sparse.eye_array(n_features, format="csr"))

    def _project(self, matrix: Any) -> Any:
        for step in self.steps:
            matrix = step.transform(matrix)
        return matrix


def seeded_clone(estimator: Any, random_state: Any) -> Any:
    """A copy in which every step that has no seed of its own takes this one."""
    copy = clone(estimator)
    unseeded = [
        name
        for name, value in copy.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return copy.set_params(**dict.fromkeys(unseeded, random_state))
