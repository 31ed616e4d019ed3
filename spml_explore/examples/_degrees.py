"""A generated network in which one feature sets how many links a node has."""

from numbers import Integral
from typing import Any

import numpy as np

from ..data import InputError, Network
from ..metric._connectivity import MAX_NODES, connect

_FEWEST, _MOST = 2, 10
_FEATURES = ["east", "north", "sociability", "useless"]


def make_degree_network(n_nodes: int = 200, *, random_state: Any = 0) -> Network:
    """Nodes in a square, each linked to near ones: from 2 to 10 of them, as it is sociable.

    The features are ``east`` and ``north``, which decide who links to whom; ``sociability``,
    which decides the degree; and one that is ``useless``. All are uniform from 0 to 1. The links
    are the b-matching of the positions. Every seed follows the same law, so a model fitted on
    one network can be tested on another.
    """
    if not isinstance(n_nodes, Integral) or not 2 * _MOST <= n_nodes <= MAX_NODES:
        raise InputError(
            f"n_nodes must be a whole number from {2 * _MOST} to {MAX_NODES:,}, not {n_nodes!r}."
        )
    features = np.random.default_rng(random_state).random((n_nodes, len(_FEATURES)))
    degrees = _FEWEST + (features[:, 2] * (_MOST - _FEWEST + 1)).astype(int)
    degrees[degrees.argmin()] += degrees.sum() % 2  # Every link has two ends.
    return Network(
        connect(features[:, :2], "b_matching", degrees),
        ids=[f"Node {node + 1}" for node in range(n_nodes)],
        features=features,
        feature_names=_FEATURES,
    )
