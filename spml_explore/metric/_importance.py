"""What each field is worth: the fall in held-out AUC when it is shuffled, and its weight in M.

Only the held-out nodes' values are shuffled. The model never saw those nodes, so for a field that
has nothing to do with links the true arrangement is just one more shuffle.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse

from ._link_scorer import LinkScorer
from ._node_features import NodeFeatures
from ._ranking import TIE_TOLERANCE


class SampleSize(NamedTuple):
    queries: int
    neighbours: int  # of each query
    rivals: int  # the other nodes that they are ranked against


_USUAL = SampleSize(400, 24, 300)
# In a large network queries share no neighbours, and each brings new nodes to score.
_LARGE_NETWORK = SampleSize(400, 8, 300)
_GLANCE = SampleSize(120, 6, 100)


@dataclass(frozen=True)
class Fall:
    """A fall in mean AUC, and its standard error."""

    size: float
    error: float


class ShuffleTest:
    """One split's queries, each with a sample of its neighbours and of the other nodes."""

    def __init__(
        self,
        links: sparse.csr_array,
        queries: np.ndarray,
        held_out: np.ndarray,
        seed: int,
        *,
        is_glance: bool,
    ) -> None:
        size = _GLANCE if is_glance else _USUAL if links.shape[0] <= 5_000 else _LARGE_NETWORK
        rng = np.random.default_rng([seed, 1])
        queries = queries[: size.queries]
        rivals = rng.permutation(links.shape[0])[: size.rivals]
        rows = links[queries]
        eligible = (rows[:, rivals].toarray() == 0) & (queries[:, None] != rivals)
        all_neighbours = np.split(rows.indices, rows.indptr[1:-1])
        neighbours = [rng.permutation(row)[: size.neighbours] for row in all_neighbours]
        self._seed, self._held_out, self._eligible = seed, held_out, eligible
        self._nodes = np.unique(np.concatenate([queries, rivals, *neighbours]))
        self._queries = np.searchsorted(self._nodes, queries)
        self._rivals = np.searchsorted(self._nodes, rivals)
        self._neighbours = np.searchsorted(self._nodes, np.concatenate(neighbours))
        self._starts = np.cumsum([0, *map(len, neighbours)])

    @property
    def default_shuffles(self) -> int:
        """Few queries make a noisy shuffle, but a quick one."""
        return int(np.clip(2000 // self._queries.size, 5, 30))

    def run(
        self, scorer: LinkScorer, nodes: NodeFeatures, n_shuffles: int
    ) -> tuple[pd.DataFrame, Fall]:
        """A row for each field, and the fall when all fields are shuffled together."""
        rng = np.random.default_rng([self._seed, 2])
        sample = nodes.take(self._nodes)
        shuffles = [nodes.take(self._shuffled(rng)) for _ in range(n_shuffles)]
        intact = self._aucs(scorer, sample)
        together = self._fall(intact, [self._aucs(scorer, shuffle) for shuffle in shuffles])

        expanded = scorer.expand(sample)
        diagonal = scorer.diagonal(expanded.groups.size)
        rows = {}
        for fields, stage, base, donors in self._stages(scorer, sample, expanded, shuffles):
            pulls = self._pulls(stage, base, fields)
            for field, pull in zip(fields, pulls, strict=True):
                fall = together
                if len(expanded.fields) > 1:
                    mixes = (base.with_field(field, donor) for donor in donors)
                    fall = self._fall(intact, [self._aucs(stage, mix) for mix in mixes])
                weight = diagonal[expanded.groups == field].mean()
                rows[field] = (fall.size, fall.error, pull, weight)
        table = pd.DataFrame(rows.values(), list(rows), ["fall", "error", "pull", "weight"])
        table["weight"] /= table["weight"].abs().sum() or 1
        return table, together

    @staticmethod
    def _stages(
        scorer: LinkScorer,
        sample: NodeFeatures,
        expanded: NodeFeatures,
        shuffles: list[NodeFeatures],
    ) -> list[tuple[list[str], LinkScorer, NodeFeatures, list[NodeFeatures]]]:
        """A field is shuffled before its products are formed, and a product on its own after."""
        stages = [(sample.fields, scorer, sample, shuffles)]
        if products := [field for field in expanded.fields if field not in sample.fields]:
            donors = [scorer.expand(shuffle) for shuffle in shuffles]
            stages.append((products, scorer.after_products(), expanded, donors))
        return stages

    def _shuffled(self, rng: np.random.Generator) -> np.ndarray:
        nodes = self._nodes.copy()
        moving = np.isin(nodes, self._held_out)
        nodes[moving] = rng.choice(self._held_out, moving.sum(), replace=False)
        return nodes

    def _aucs(self, scorer: LinkScorer, sample: NodeFeatures) -> np.ndarray:
        prepared = scorer.prepare(sample)
        scores = scorer.scores(prepared.take(self._queries), prepared)
        return _sampled_aucs(
            np.ascontiguousarray(scores, dtype=np.float64),
            self._starts,
            self._neighbours,
            self._rivals,
            self._eligible,
        )

    @staticmethod
    def _fall(intact: np.ndarray, shuffled: list[np.ndarray]) -> Fall:
        """The error is the larger of two: from one shuffle to the next, and from node to node."""
        falls = intact - np.array(shuffled)
        if min(falls.shape) < 2:
            return Fall(float(falls.mean()), np.nan)
        by_shuffle, by_node = falls.mean(axis=1), falls.mean(axis=0)
        error = max(by_shuffle.std(ddof=1), by_node.std(ddof=1) / np.sqrt(by_node.size))
        return Fall(float(falls.mean()), float(error))

    def _pulls(self, scorer: LinkScorer, sample: NodeFeatures, fields: list[str]) -> list[float]:
        """How much a random pair's score rises when one node takes the other's value of a field."""
        scorer = replace(scorer, blank_penalties={})
        first, second = sample.take(self._rivals), sample.take(np.roll(self._rivals, 1))
        queries = scorer.prepare(first)

        def mean_score(partners: NodeFeatures) -> float:
            return float(np.diagonal(scorer.scores(queries, scorer.prepare(partners))).mean())

        unchanged = mean_score(second)
        return [mean_score(second.with_field(field, first)) - unchanged for field in fields]


@njit(cache=True, nogil=True)
def _sampled_aucs(
    scores: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    rivals: np.ndarray,
    eligible: np.ndarray,
) -> np.ndarray:
    aucs = np.full(scores.shape[0], 0.5)
    others = np.empty(rivals.size)
    for q in range(scores.shape[0]):
        count = 0
        for r in range(rivals.size):
            others[count] = scores[q, rivals[r]]
            count += eligible[q, r]
        if count == 0:
            continue
        half_wins = 0
        for position in range(starts[q], starts[q + 1]):
            score = scores[q, neighbours[position]]
            margin = TIE_TOLERANCE * max(abs(score), abs(others[0]))
            for r in range(count):
                half_wins += (others[r] < score - margin) + (others[r] <= score + margin)
        aucs[q] = half_wins / (2 * count * (starts[q + 1] - starts[q]))
    return aucs
