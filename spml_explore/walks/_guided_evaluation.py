"""Does guiding a walk by the metric predict held-out links better than either alone?"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from spml_explore.data import InputError, Network
from spml_explore.data._options import check_number
from spml_explore.metric import LinkModel
from spml_explore.metric._link_model import check_network
from spml_explore.metric._splits import links_of, split_nodes

from ._guided import GuidedWalk
from ._random_walk import RandomWalk

_TOP = 10
_BLOCK = 32

# For some queries: which nodes each truly links to, which it may rank, and each method's scores.
Block = tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]


def evaluate_guided_walk(
    walk: GuidedWalk,
    net: Network,
    *,
    n_splits: int = 3,
    test_size: float = 0.2,
    max_queries: int = 200,
    random_state: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> pd.DataFrame:
    """Refit the walk on part of the network, and rank the rest, in two tasks.

    In "hidden links", a share of the links is removed, and each node that lost one ranks all that
    it is not seen to link to. In "newcomers", a share of the nodes is removed, and each ranks those
    that remain. A plain walk knows nothing of a newcomer, so it starts everywhere (PageRank).

    Returns a row for each ``task``, ``method`` ("Guided walk", "Plain walk", "Metric") and
    ``split``, with the mean ``auc`` and ``precision_at_10`` of up to ``max_queries`` nodes.
    The splits' seeds count up from ``random_state``.
    """
    check_network(net)
    if isinstance(walk.model, FrozenEstimator):
        raise InputError("A frozen model has already seen the links to be held out. Unfreeze it.")
    check_number(n_splits, "n_splits", at_least=1, whole=True)
    check_number(test_size, "test_size", above=0, below=1)
    check_number(max_queries, "max_queries", at_least=1, whole=True)
    check_number(random_state, "random_state", at_least=0, whole=True)
    tasks = {"hidden links": _hidden_links, "newcomers": _newcomers}
    trials = [
        (task, split) for task in tasks for split in range(random_state, random_state + n_splits)
    ]
    rows = []
    for done, (task, split) in enumerate(trials):
        if progress is not None:
            progress(done, len(trials))
        for truth, allowed, methods in tasks[task](clone(walk), net, test_size, split, max_queries):
            for method, scores in methods.items():
                for linked, ranks, row in zip(truth, allowed, scores, strict=True):
                    if 0 < linked.sum() < ranks.sum():
                        rows.append((task, method, split, *_measure(row[ranks], linked[ranks])))
    if not rows:
        raise InputError("The network has too few links to hold some out and test on them.")
    table = pd.DataFrame(rows, columns=["task", "method", "split", "auc", "precision_at_10"])
    return table.groupby(["task", "method", "split"], sort=False, as_index=False).mean()


def _hidden_links(
    walk: GuidedWalk, net: Network, test_size: float, split: int, max_queries: int
) -> Iterator[Block]:
    rng = np.random.default_rng(split)
    links = links_of(net.adjacency)
    # Both arcs of a pair go together, or the one left would give the other away.
    pairs = sparse.triu(links + links.T, format="csr")
    pairs.data[:] = rng.random(pairs.nnz) < test_size
    hidden = sparse.csr_array(links * (pairs + pairs.T))
    hidden.eliminate_zeros()
    seen = _with_links(net, net.adjacency - net.adjacency * hidden)
    model = walk.fit(seen).model_
    plain = RandomWalk(damping=walk.damping).fit(seen.adjacency)
    for queries in _in_blocks(rng.permutation(np.flatnonzero(hidden.sum(axis=1)))[:max_queries]):
        allowed = seen.adjacency[queries].toarray() == 0
        allowed[np.arange(queries.size), queries] = False
        methods = {
            "Guided walk": walk.walk_.proximity([walk.seeds(net.ids[query]) for query in queries]),
            "Plain walk": plain.proximity(queries),
            "Metric": model._scorer.scores(model._prepared.take(queries), model._prepared),
        }
        yield hidden[queries].toarray() > 0, allowed, methods


def _newcomers(
    walk: GuidedWalk, net: Network, test_size: float, split: int, max_queries: int
) -> Iterator[Block]:
    known, held_out = split_nodes(len(net), test_size, split)
    links = links_of(net.adjacency)[:, known]
    seen = net.subgraph(known)
    model: LinkModel = walk.fit(seen).model_
    everyone = model._scorer.prepare(model._encoding.encode(net))
    anywhere = dict.fromkeys(range(known.size), 1)
    popularity = RandomWalk(damping=walk.damping).fit(seen.adjacency).proximity(anywhere)
    for queries in _in_blocks(held_out[links.sum(axis=1)[held_out] > 0][:max_queries]):
        nearness = model._scorer.scores(everyone.take(queries), model._prepared)
        methods = {
            "Guided walk": walk.walk_.proximity([walk._nearest(row) for row in nearness]),
            "Plain walk": np.broadcast_to(popularity, nearness.shape),
            "Metric": nearness,
        }
        yield links[queries].toarray() > 0, np.ones(nearness.shape, bool), methods


def _with_links(net: Network, adjacency: Any) -> Network:
    return Network(
        adjacency,
        ids=net.ids,
        attributes=net.attributes,
        features=net.features,
        features_are_counts=net.features_are_counts,
    )


def _in_blocks(queries: np.ndarray) -> list[np.ndarray]:
    return [queries[start : start + _BLOCK] for start in range(0, queries.size, _BLOCK)]


def _measure(scores: np.ndarray, linked: np.ndarray) -> tuple[float, float]:
    """The AUC and the precision at 10, with ties broken at random on average."""
    ordered = np.sort(scores.astype(np.float32))  # single precision ties what differs by rounding
    hits = scores[linked].astype(np.float32)
    below, up_to = (np.searchsorted(ordered, hits, side) for side in ("left", "right"))
    n_hits, top = hits.size, min(_TOP, scores.size)
    beaten = (below + up_to).sum() / 2 - n_hits**2 / 2
    chances = np.clip((top - (scores.size - up_to)) / (up_to - below), 0, 1)
    return beaten / (n_hits * (scores.size - n_hits)), chances.sum() / top
