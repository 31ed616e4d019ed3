"""Influence and passivity by name, beside their baselines."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..data._network import Network
from ..data._posts import SocialLog
from ..walks._fixed_point import FixedPoint, reciprocal
from ._constructions import influence_graph
from ._graphs import arcs_between_others
from ._passivity import InfluencePassivity

COUNTED_BASELINES = ["Followers", "H-index", "Mean reposts"]
_DAMPING = 0.85


def rank_influence(graph: Any) -> pd.DataFrame:
    """A row a user, in the graph's order: ``Influence``, ``Passivity``, ``Component``, baselines.

    ``graph`` is a matrix or Network of shares, or a SocialLog, which goes through
    ``influence_graph`` as it is. Influence compares only within a component.

    The baselines are ``PageRank``, on the reversed arcs, and those of ``Followers``, ``H-index``
    and ``Mean reposts`` that the graph has as attributes. Where followers are unknown,
    ``Audience``, the number of arcs out, stands in.
    """
    if isinstance(graph, SocialLog):
        graph = influence_graph(graph)
    network = graph if isinstance(graph, Network) else Network(graph)
    model = InfluencePassivity().fit(network)
    shares, _ = arcs_between_others(network, "W")
    columns = {
        "Influence": model.influence_,
        "Passivity": model.passivity_,
        "Component": model.influence_components_,
        "PageRank": _reversed_pagerank(shares),
    }
    counts = network.attributes.select_dtypes("number")
    if "Followers" not in counts:
        columns["Audience"] = np.diff(shares.indptr)
    columns |= {name: counts[name].to_numpy() for name in COUNTED_BASELINES if name in counts}
    return pd.DataFrame(columns, index=pd.Index(network.names, name="user"))


def _reversed_pagerank(shares: sparse.csr_array) -> np.ndarray:
    walk = FixedPoint(shares, columns=_DAMPING * reciprocal(shares.sum(axis=0)))
    visits = walk.solve(np.ones(shares.shape[0])).x
    return np.asarray(visits / visits.sum())
