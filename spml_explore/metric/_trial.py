"""One split of a network: learn on most nodes, and test on the rest at any point on the way."""

import copy
from collections.abc import Iterable
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from spml_explore.data import InputError, Network

from ._baselines import BASELINES, Training, check_baselines, euclidean
from ._importance import ShuffleTest
from ._link_model import LinkModel, check_network
from ._link_scorer import LinkScorer
from ._node_features import NodeFeatures, fit_encoding
from ._ranking import Ranking, rank_links, rankable
from ._results import LinkEvaluation, SplitResult
from ._splits import links_of, split_nodes
from ._suggestions import best_candidates

DEFAULT_BASELINES = ("euclidean", "degree", "svm")
# With max_queries="auto", queries × nodes stays below this: no sampling up to 10,000 nodes.
_MOST_SCORES = 20_000_000
_FEWEST_SAMPLED_QUERIES = 200
_MOST_TRAINING_QUERIES = 200


class UnusableSplitError(InputError):
    """This split has nothing to learn from or to test on. Another split may."""


class LinkTrial:
    """One of ``evaluate_links``' splits, which can be learned step by step and looked into.

    The model, its encoding and its tuning see only the training nodes and the links among them.

    Parameters
    ----------
    model : LinkModel
        Only its settings are used.
    split : int
        The seed that chooses the held-out nodes.
    test_size, max_queries
        As in ``evaluate_links``.

    Attributes
    ----------
    held_out : list of str
        The names of the held-out nodes that are tested: those with a link.
    estimator
        The estimator being fitted.
    """

    def __init__(
        self,
        model: LinkModel,
        net: Network,
        *,
        split: int = 0,
        test_size: float = 0.2,
        max_queries: int | str | None = "auto",
    ) -> None:
        check_network(net)
        self._net, self._split, self._links = net, split, links_of(net.adjacency)
        _check_learnable(self._links.nnz, len(net))
        rows, self._held_out = split_nodes(len(net), test_size, split)
        linked = rankable(self._links, self._held_out)
        self._queries = linked[: _query_limit(max_queries, len(net))]
        self._notes = []
        if self._queries.size < linked.size:
            self._notes.append(
                f"Each split tests a random {self._queries.size:,} of its held-out nodes, "
                "and each of those ranks all other nodes."
            )
        training_links = self._links[rows][:, rows]
        if not linked.size:
            raise UnusableSplitError("No held-out node has both a neighbour and a non-neighbour.")
        if not rankable(training_links, np.arange(rows.size)).size:
            raise UnusableSplitError("No training node has both a neighbour and a non-neighbour.")

        self._settings = model
        self._encoding = fit_encoding(net, rows, model.roles)
        nodes, degrees = self._encoding.encode(net), self._links[rows].sum(axis=0)
        self._training = Training(net, nodes, rows, training_links, degrees, split)
        self.held_out = [net.names[node] for node in self._queries]
        self.estimator = model._new_estimator()
        self._scorer = LinkScorer.from_estimator(self.estimator)
        self._prepared: NodeFeatures | None = None
        self._baseline_rankings: dict[str, Ranking] = {}

    def fit(self) -> Self:
        """Learn from the training nodes, from start to finish."""
        nodes = self._prepare()
        self._scorer.metric.fit(nodes.matrix, self._training.links)
        self._scorer.fit_blanks(nodes, self._training.links)
        return self

    def partial_fit(self, n_steps: int) -> Self:
        """Take some more steps. With 0, only settle the estimator's automatic choices."""
        nodes = self._prepare()
        self._scorer.metric.partial_fit(nodes.matrix, self._training.links, n_steps=n_steps)
        self._scorer.fit_blanks(nodes, self._training.links)
        return self

    def evaluate(
        self, *, baselines: Iterable[str] = DEFAULT_BASELINES, n_shuffles: int | str = "auto"
    ) -> LinkEvaluation:
        """Test the model as it stands. Each baseline is computed once, and remembered."""
        keys = check_baselines(baselines)
        check_shuffles(n_shuffles)
        scorer = partial(_score_against_all, self._scorer, self._fitted_nodes())
        method = type(self._scorer.metric).__name__
        rankings = {method: rank_links(scorer, self._links, self._queries)}
        for key in keys:
            label = BASELINES[key][0]
            rankings[f"{label} (baseline)" if label == method else label] = self._baseline(key)
        fields = together = None
        if n_shuffles != 0:
            test = ShuffleTest(
                self._links, self._queries, self._held_out, self._split, is_glance=n_shuffles == 1
            )
            count = test.default_shuffles if n_shuffles == "auto" else int(n_shuffles)
            fields, together = test.run(self._scorer, self._training.nodes, count)
        result = SplitResult(self._split, rankings, fields, together, self._notes)
        return LinkEvaluation(method, [result])

    def training_auc(self) -> float:
        """The AUC among the training nodes themselves, for a fixed sample of up to 200."""
        links = self._training.links
        order = np.random.default_rng(self._split).permutation(links.shape[0])
        queries = rankable(links, order)[:_MOST_TRAINING_QUERIES]
        nodes = self._fitted_nodes().take(self._training.rows)
        ranking = rank_links(partial(_score_against_all, self._scorer, nodes), links, queries)
        return float(ranking.auc.mean())

    def suggest(self, node: Any, k: int = 10, *, plain: bool = False) -> pd.DataFrame:
        """A node's top k, as from ``LinkModel.suggest``; ``linked`` marks its true neighbours.

        ``plain`` ranks by Euclidean distance instead. ``links`` counts those to training nodes.
        """
        query = np.array([self._net.index_of(node)])
        if plain:
            scores = euclidean(self._training)(query)[0]
        else:
            scores = _score_against_all(self._scorer, self._fitted_nodes(), query)[0]
        table = best_candidates(scores, self._training.degrees, query, self._net.names, k)
        table["linked"] = table.index.isin(self._links[query].indices)
        return table.set_axis(pd.Index([self._net.ids[i] for i in table.index], name="id"))

    def snapshot(self) -> Self:
        """A copy that further steps leave as it is. Only the estimator is duplicated."""
        frozen = copy.copy(self)
        frozen.estimator, frozen._scorer = copy.deepcopy((self.estimator, self._scorer))
        return frozen

    @property
    def model(self) -> LinkModel:
        """The metric over all nodes, so that it places and explains the held-out ones too."""
        self._fitted_nodes()
        fit = (self._encoding, self._training.nodes, self.estimator, self._scorer)
        return clone(self._settings)._adopt(self._net, self._links, *fit)

    def _prepare(self) -> NodeFeatures:
        """The training nodes as the metric sees them. The steps before it are fitted once."""
        training = self._training
        if self._prepared is None:
            self._scorer.fit_steps(training.nodes.take(training.rows), training.links)
            self._prepared = self._scorer.prepare(training.nodes)
        return self._prepared.take(training.rows)

    def _fitted_nodes(self) -> NodeFeatures:
        if self._prepared is None:
            raise NotFittedError("Call fit or partial_fit first.")
        return self._prepared

    def _baseline(self, key: str) -> Ranking:
        if key not in self._baseline_rankings:
            scorer = BASELINES[key][1](self._training)
            self._baseline_rankings[key] = rank_links(scorer, self._links, self._queries)
        return self._baseline_rankings[key]


def check_shuffles(n_shuffles: Any) -> None:
    if n_shuffles != "auto" and not (isinstance(n_shuffles, Integral) and int(n_shuffles) >= 0):
        raise InputError(f"n_shuffles must be 'auto' or a whole number, not {n_shuffles!r}.")


def _score_against_all(scorer: LinkScorer, nodes: NodeFeatures, queries: np.ndarray) -> np.ndarray:
    return scorer.scores(nodes.take(queries), nodes)


def _query_limit(max_queries: Any, n_nodes: int) -> int | None:
    if max_queries == "auto":
        return max(_FEWEST_SAMPLED_QUERIES, _MOST_SCORES // n_nodes)
    if max_queries is None or (isinstance(max_queries, Integral) and int(max_queries) > 0):
        return None if max_queries is None else int(max_queries)
    raise InputError(f"max_queries must be 'auto', None or a number from 1 up: {max_queries!r}.")


def _check_learnable(n_arcs: int, n_nodes: int) -> None:
    if n_arcs == 0:
        raise InputError("The network is empty: it has no links to learn from.")
    if n_arcs == n_nodes * (n_nodes - 1):
        raise InputError(
            "The network is complete: every node links to every other, so there is nothing to "
            "predict. If the links are weighted, keep only the strong ones."
        )
