"""A learned metric that knows its nodes and its columns by name."""

import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from spml_explore.data import InputError, Network
from spml_explore.data._export import write_atomically
from spml_explore.data._report import some_of

from . import _explanations, _model_file
from ._link_scorer import LinkScorer, seeded_clone
from ._node_features import Encoding, NodeFeatures, fit_encoding
from ._splits import links_of
from ._spml import SPML
from ._suggestions import best_candidates


class LinkModel(BaseEstimator):
    """What makes a network's nodes link, learned from their attributes or features.

    Wherever a method takes a node, give its id or name, or a dict of a newcomer's attributes.

    Parameters
    ----------
    estimator : SPML, DDML or a Pipeline that ends in one, default ``SPML()``
        It is cloned, never fitted itself.
    roles : dict, optional
        Overrides of the role that ``AttributeEncoder`` guesses for each column.
    random_state : int
        The seed of each step of the estimator that has none of its own.

    Attributes
    ----------
    estimator_
        The fitted estimator.
    network_ : Network
        The nodes that it was fitted on.
    fields_ : list of str
        The columns that it learned from. A matrix of word counts is the one field ``"words"``.
    encoder_ : AttributeEncoder or None
        None if the network came with ready features.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        roles: Mapping[str, str] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.roles = roles
        self.random_state = random_state

    def fit(self, net: Network) -> Self:
        """Learn from the network's ``features`` if it has them, else from its attributes."""
        check_network(net)
        encoding = fit_encoding(net, slice(None), self.roles)
        nodes, links = encoding.encode(net), links_of(net.adjacency)
        estimator = self._new_estimator()
        scorer = LinkScorer.from_estimator(estimator)
        prepared = scorer.fit_steps(nodes, links)
        scorer.metric.fit(prepared.matrix, links)
        scorer.fit_blanks(prepared, links)
        return self._adopt(net, links, encoding, nodes, estimator, scorer)

    def suggest(self, node: Any, k: int = 10, *, favour_popular: bool = False) -> pd.DataFrame:
        """The k likeliest new links, best first, indexed by id.

        Nodes with equal scores share a ``rank``, and ``tied`` counts all of them, listed or not.
        ``links`` is the suggested node's degree, and ``favour_popular`` adds log(1 + degree) to
        its ``score``.
        """
        query = self._encode(node)
        scores = self._scorer.scores(self._scorer.prepare(query), self._prepared)[0]
        degrees = self._links.sum(axis=0)
        if favour_popular:
            scores += np.log1p(degrees)
        known = np.empty(0, np.intp)
        if not _is_newcomer(node):
            position = self.network_.index_of(node)
            known = np.append(self._links[[position]].indices, position)
        table = best_candidates(scores, degrees, known, self.network_.names, k)
        return table.set_axis(pd.Index([self.network_.ids[i] for i in table.index], name="id"))

    def score_pair(self, first: Any, second: Any) -> float:
        """The score with which ``suggest(first)`` ranks ``second``. Higher is likelier."""
        pair = [self._encode(first), self._encode(second)]
        return self._scorer.scores(*map(self._scorer.prepare, pair)).item()

    def explain(self, first: Any, second: Any) -> pd.Series:
        """Each field's signed part of the pair's score. The parts add up to ``score_pair``.

        Equal values cost nothing, so their term is 0; a negative term holds the pair apart.
        """
        pair = self._encode(first), self._encode(second)
        return _explanations.pair_terms(self._scorer, *pair)

    def affinities(self, field: str, *, max_values: int = 20) -> pd.DataFrame:
        """Which of a field's values attract (above 0) and which repel: a table, value by value.

        A field with more than ``max_values`` values shows its commonest.
        """
        check_is_fitted(self)
        if field not in self.fields_:
            raise InputError(
                f"The model has no field {field!r}. Its fields are {some_of(self.fields_, 20)}."
            )
        _check_count("max_values", max_values)
        labels, levels = _explanations.field_levels(self._encoding, self._nodes, field, max_values)
        table = _explanations.value_affinities(self._scorer, self._nodes, field, levels)
        return pd.DataFrame(table, pd.Index(labels, name=field), labels)

    def feature_weights(self) -> pd.DataFrame:
        """M's diagonal: the ``field``, ``feature`` and ``weight`` of each single feature.

        Above 0, nodes that agree on the feature attract; below 0, opposites do.
        """
        check_is_fitted(self)
        expanded = self._scorer.expand(self._nodes.take([0]))
        weights = self._scorer.diagonal(expanded.groups.size)
        return pd.DataFrame(
            {"field": expanded.groups, "feature": expanded.names, "weight": weights}
        )

    def embedding(self, n_components: int = 2) -> pd.DataFrame:
        """Each node's place under the learned metric, on its principal axes, indexed by name."""
        check_is_fitted(self)
        _check_count("n_components", n_components)
        points = _explanations.principal_embedding(
            self._scorer.metric, self._prepared.matrix, n_components
        )
        axes = [f"axis {axis + 1}" for axis in range(n_components)]
        return pd.DataFrame(points, pd.Index(self.network_.names, name="node"), axes)

    def to_bytes(self) -> bytes:
        """The content of the file that ``save`` writes."""
        check_is_fitted(self)
        return _model_file.pack(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, with its encoding and its nodes' names, attributes and links."""
        write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: Any) -> Self:
        """Read a saved model from a path or a binary file. Nothing in the file is run as code."""
        return _model_file.unpack(cls, path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_scorer")

    def _new_estimator(self) -> Any:
        return seeded_clone(SPML() if self.estimator is None else self.estimator, self.random_state)

    def _adopt(
        self,
        net: Network,
        links: sparse.csr_array,
        encoding: Encoding,
        nodes: NodeFeatures,
        estimator: Any,
        scorer: LinkScorer,
    ) -> Self:
        """Take on a finished fit all at once, so that a failed one leaves the last in place."""
        self._prepared = scorer.prepare(nodes)
        self._links, self._encoding, self._nodes, self._scorer = links, encoding, nodes, scorer
        self.network_, self.estimator_, self.fields_ = net, estimator, nodes.fields
        self.encoder_ = getattr(encoding, "encoder", None)
        return self

    def _encode(self, node: Any) -> NodeFeatures:
        check_is_fitted(self)
        if _is_newcomer(node):
            return self._encoding.encode_newcomer(dict(node))
        return self._nodes.take([self.network_.index_of(node)])


def check_network(net: Any) -> None:
    if not isinstance(net, Network):
        raise InputError(
            f"Expected a Network, not {type(net).__name__}. Make one with read_network, "
            "load_dataset, Network.from_networkx or Network(A, features=X)."
        )


def _is_newcomer(node: Any) -> bool:
    return isinstance(node, Mapping | pd.Series)


def _check_count(name: str, value: Any) -> None:
    if not isinstance(value, Integral) or value < 1:
        raise InputError(f"{name} must be a whole number from 1 up, not {value!r}.")
