"""The scramble experiment: link points by a rule, distort them, and try to undo the distortion."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from ..data._errors import InputError
from ..metric._connectivity import MAX_NODES, connect, links_of

_MAX_STRENGTH = 20


@dataclass(frozen=True, eq=False)
class LinkComparison:
    """An implied graph beside the true one. Each list of links has a pair of nodes a row."""

    adjacency: sparse.csr_array
    right: np.ndarray  # implied and true
    wrong: np.ndarray  # implied, but not true
    missing: np.ndarray  # true, but not implied

    @property
    def n_wrong(self) -> int:
        return len(self.wrong)


@dataclass(frozen=True, eq=False)
class Scramble:
    """Generated points, the graph that ``rule`` builds on them, and their scrambled features.

    The first columns of ``features`` are ``(points + noise) @ mixing.T``. The rest are useless.
    """

    points: np.ndarray
    features: np.ndarray
    mixing: np.ndarray
    adjacency: sparse.csr_array
    rule: str

    @property
    def links(self) -> np.ndarray:
        """The true links, a row each: i < j, or i → j for nearest neighbours."""
        return self._links_of(self.adjacency)

    @property
    def n_links(self) -> int:
        return len(self.links)

    def compare(self, embedding: Any, *, metric: Any = None) -> LinkComparison:
        """Apply the rule to an embedding of the nodes, and sort its links into right and wrong."""
        degrees = np.diff(self.adjacency.indptr)
        return self.compare_graph(connect(embedding, self.rule, degrees, metric=metric))

    def compare_graph(self, implied: sparse.csr_array) -> LinkComparison:
        """Sort the links of a graph on the same nodes into right and wrong."""
        return LinkComparison(
            implied,
            right=self._links_of(implied.multiply(self.adjacency)),
            wrong=self._links_of(implied > self.adjacency),
            missing=self._links_of(self.adjacency > implied),
        )

    def align(self, embedding: Any) -> np.ndarray:
        """The embedding shifted, rotated, reflected and scaled onto the true points.

        One with more dimensions than the points is projected; one with fewer lies flat.
        """
        centred = embedding - np.mean(embedding, axis=0)
        left, _, right = np.linalg.svd(centred.T @ self.points, full_matrices=False)
        turned = centred @ left @ right
        return turned * np.linalg.norm(self.points) / (np.linalg.norm(turned) or 1)

    def impostors(self, embedding: Any, node: int) -> np.ndarray:
        """The non-neighbours closer to a node than its farthest neighbour, nearest first."""
        distances = np.sum((embedding - embedding[node]) ** 2, axis=1)
        neighbours = self.adjacency[[node]].indices
        reach = distances[neighbours].max(initial=0)
        distances[[node, *neighbours]] = np.inf
        return np.argsort(distances)[: np.sum(distances < reach)]

    def remixed(self, *, random_state: Any = None) -> "Scramble":
        """The same points, noise and links under another scramble of the same strength."""
        d = len(self.mixing)
        stretches = np.linalg.svd(self.mixing, compute_uv=False)
        mixing = _mixing(stretches, np.random.default_rng(random_state))
        features = self.features.copy()
        features[:, :d] = features[:, :d] @ np.linalg.solve(self.mixing.T, mixing.T)
        return replace(self, features=features, mixing=mixing)

    def _links_of(self, adjacency: Any) -> np.ndarray:
        return links_of(adjacency, directed=self.rule == "knn")


def make_scramble(
    *,
    n_nodes: int = 50,
    n_dimensions: int = 2,
    degree: int = 4,
    rule: str = "b_matching",
    strength: float = 2.0,
    noise: float = 0.0,
    n_useless: int = 0,
    random_state: Any = 0,
) -> Scramble:
    """Draw points in a unit cube, link them by a rule, and scramble their coordinates.

    Parameters
    ----------
    n_nodes, n_dimensions : int
    degree, rule
        As in :func:`spml_explore.metric.connect`.
    strength : float
        One direction is stretched ``2 ** strength`` times as much as another; 0 only rotates.
    noise : float
        The standard deviation of a jitter added after linking, which no metric can undo.
    n_useless : int
        Extra features that have nothing to do with the links.
    random_state : int, Generator or None
        With one seed, ``strength``, ``noise`` and ``n_useless`` leave the points unchanged.
    """
    for name, count, least, most in [
        ("n_nodes", n_nodes, 3, MAX_NODES),
        ("n_dimensions", n_dimensions, 1, 100),
        ("n_useless", n_useless, 0, 100),
    ]:
        if not isinstance(count, Integral) or not least <= count <= most:
            raise InputError(f"{name} must be a whole number from {least} to {most:,}: {count!r}.")
    if not 0 <= strength <= _MAX_STRENGTH:
        raise InputError(f"strength must be from 0 to {_MAX_STRENGTH}, not {strength!r}.")
    if not 0 <= noise < np.inf:
        raise InputError(f"noise must be 0 or more, not {noise!r}.")

    rng = np.random.default_rng(random_state)
    points = rng.random((n_nodes, n_dimensions))
    points -= points.mean(axis=0)
    mixing = _mixing(2 ** (strength * np.linspace(0.5, -0.5, n_dimensions)), rng)
    jittered = points + noise * rng.standard_normal(points.shape)
    useless = rng.random((n_useless, n_nodes)).T - 0.5
    features = np.hstack([jittered @ mixing.T, useless])
    return Scramble(points, features, mixing, connect(points, rule, degree), rule)


def _mixing(stretches: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rotate at random, stretch along the axes, and rotate again."""
    left, _, right = np.linalg.svd(rng.standard_normal((len(stretches), len(stretches))))
    return left * stretches @ right
