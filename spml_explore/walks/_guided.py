"""A walk that prefers the links that a learned metric finds likely."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from spml_explore.data import InputError, Network
from spml_explore.data._options import check_number
from spml_explore.metric import LinkModel
from spml_explore.metric._link_model import check_network
from spml_explore.metric._splits import links_of

from ._random_walk import RandomWalk
from ._seeds import closest_table, ranked, restart_rows

_PAIRS_AT_ONCE = 20_000
_MOST_DEVIATIONS = 5


class GuidedWalk(BaseEstimator):
    """A random walk with restart on links weighted by a ``LinkModel``'s distance.

    A node without links, or a newcomer given as a dict of attributes, starts from the nodes that
    are nearest to it under the metric.

    Parameters
    ----------
    model : LinkModel, default ``LinkModel()``
        It is cloned, never fitted itself. To reuse a model that is already fitted on the same
        nodes, wrap it in scikit-learn's ``FrozenEstimator``.
    damping : float
        The probability of going on.
    strength : float
        A link's weight is multiplied by exp(−strength · z), where z is its distance in standard
        deviations from the mean over all links. At 0 the weights stay as they are.
    n_neighbors : int
        How many nearest nodes a walk without links starts from. Nodes that tie share their places.

    Attributes
    ----------
    model_ : LinkModel
    walk_ : RandomWalk
        The walk on ``network_``, which is the network with its links reweighted.
    """

    def __init__(
        self,
        model: LinkModel | FrozenEstimator | None = None,
        *,
        damping: float = 0.85,
        strength: float = 0.5,
        n_neighbors: int = 10,
    ) -> None:
        self.model = model
        self.damping = damping
        self.strength = strength
        self.n_neighbors = n_neighbors

    def fit(self, net: Network) -> Self:
        check_number(self.damping, "damping", at_least=0, below=1)
        check_number(self.strength, "strength", at_least=0, at_most=20)
        check_number(self.n_neighbors, "n_neighbors", at_least=1, whole=True)
        check_network(net)
        if isinstance(self.model, FrozenEstimator):
            model = self.model.estimator
            check_is_fitted(model)
        else:
            model = clone(LinkModel() if self.model is None else self.model).fit(net)
        if model.network_.ids != net.ids:
            raise InputError("The frozen model was fitted on other nodes. Fit it on this network.")
        return self._guide(model, net)

    def seeds(self, node: Any) -> dict[int, float]:
        """Where a walk from the node restarts, as ``{position: weight}`` for ``walk_``."""
        position = self._position(node)
        if position is not None and self._has_links[position]:
            return {position: 1.0}
        model = self.model_
        query = model._encode(node if position is None else self.network_.ids[position])
        return self._nearest(model._scorer.scores(model._scorer.prepare(query), model._prepared)[0])

    def proximity(self, node: Any) -> np.ndarray:
        """Every node's score from a node (its id, name or position) or from a newcomer."""
        seeds = self.seeds(node)  # first, because it checks that the walk is fitted
        return self.walk_.proximity(seeds)

    def closest(self, node: Any, k: int = 10) -> pd.DataFrame:
        """The k closest other nodes, as from ``RandomWalk.closest``."""
        check_number(k, "k", at_least=1, whole=True)
        position = self._position(node)
        itself = np.array([] if position is None else [position], dtype=int)
        return closest_table(self.proximity(node), itself, k, self.network_.names)

    def _guide(self, model: LinkModel, net: Network) -> Self:
        weights = net.adjacency.tocoo(copy=True)
        scores = _link_scores(model, weights.row, weights.col)
        deviations = (scores - scores.mean()) / (scores.std() or 1)
        weights.data *= np.exp(self.strength * deviations.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS))
        network = Network(weights, ids=net.ids, names=net.names, attributes=net.attributes)
        self.walk_ = RandomWalk(damping=self.damping).fit(network.adjacency)
        self.model_, self.network_ = model, network
        self._has_links = np.diff(links_of(net.adjacency).indptr) > 0
        return self

    def _position(self, node: Any) -> int | None:
        if not hasattr(self, "walk_"):
            raise NotFittedError("Call fit first.")
        if isinstance(node, Mapping | pd.Series):
            return None
        return int(restart_rows([node], len(self.network_), self.network_).indices[0])

    def _nearest(self, scores: np.ndarray) -> dict[int, float]:
        # Ties are judged relative to the scores' size, so lift them all clear of zero.
        lifted = scores - scores.min() + (np.ptp(scores) or 1)
        nodes, ranks = ranked(lifted, np.flatnonzero(self._has_links))
        last = ranks[: self.n_neighbors][-1]
        weights = np.where(ranks < last, 1.0, (self.n_neighbors - last + 1) / (ranks == last).sum())
        kept = ranks <= last
        return dict(zip(nodes[kept].tolist(), weights[kept].clip(max=1).tolist(), strict=True))


def _link_scores(model: LinkModel, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """−D for each link. Both directions get the very same number, so symmetry survives."""
    points = model._scorer.expand(model._nodes).matrix
    n = points.shape[0]
    keys = np.minimum(rows, columns).astype(np.int64) * n + np.maximum(rows, columns)
    pairs, pair_of_link = np.unique(keys, return_inverse=True)
    at_once = _PAIRS_AT_ONCE if sparse.issparse(points) else max(1, 10**7 // points.shape[1])
    parts = [
        model._scorer.score_gaps(points[part // n] - points[part % n])
        for part in np.split(pairs, range(at_once, pairs.size, at_once))
    ]
    return np.concatenate(parts)[pair_of_link]
