"""Turning a wrongly implied graph into constraints on the metric.

A swap trades some true links for as many wrong ones, and leaves a graph that the rule could have
chosen. A metric preserves the true graph when every swap would raise the total distance.
"""

from collections import defaultdict

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from ._connectivity import adjacency_of

# The true links that are given up, and the wrong links that take their place.
Swap = tuple[np.ndarray, np.ndarray]


def violated_swaps(
    rule: str, links: np.ndarray, missing: np.ndarray, wrong: np.ndarray, distances: np.ndarray
) -> list[Swap]:
    """Small swaps, none of which raises the total under the distances that implied ``wrong``."""
    if rule == "b_matching":
        return _alternating_cycles(missing, wrong)
    if rule == "spanning_tree":
        return _shortcuts(links, wrong, distances)
    # The longest missing link against the shortest wrong one: of all, or at each node.
    owner = int(rule == "knn")
    missing = missing[np.lexsort([-distances[*missing.T], owner * missing[:, 0]])]
    wrong = wrong[np.lexsort([distances[*wrong.T], owner * wrong[:, 0]])]
    return list(zip(missing[:, None], wrong[:, None], strict=True))


def _alternating_cycles(missing: np.ndarray, wrong: np.ndarray) -> list[Swap]:
    """Closed walks that take a missing and a wrong link in turn, and so keep every degree."""
    unused: list[dict[int, set[int]]] = [defaultdict(set), defaultdict(set)]
    for kind, pairs in enumerate([missing, wrong]):
        for a, b in pairs.tolist():
            unused[kind][a].add(b)
            unused[kind][b].add(a)
    swaps = []
    for start in list(unused[0]):
        walk = [start]
        while unused[kind := (len(walk) - 1) % 2][walk[-1]]:
            node = unused[kind][walk[-1]].pop()
            unused[kind][node].remove(walk[-1])
            walk.append(node)
            for first in range(len(walk) - 3, -1, -2):
                if walk[first] == node:
                    steps = np.column_stack([walk[first:-1], walk[first + 1 :]])
                    swaps.append((steps[first % 2 :: 2], steps[1 - first % 2 :: 2]))
                    del walk[first + 1 :]
                    break
    return swaps


def _shortcuts(tree: np.ndarray, wrong: np.ndarray, distances: np.ndarray) -> list[Swap]:
    """Each wrong link against the longest true link on the tree's path between its ends."""
    order, parents = breadth_first_order(adjacency_of(tree, len(distances), directed=False), 0)
    visited_at = np.argsort(order)
    swaps = []
    for shortcut in wrong:
        path, (a, b) = [], shortcut
        while a != b:
            if visited_at[a] < visited_at[b]:
                a, b = b, a
            path.append((a, parents[a]))
            a = parents[a]
        swaps.append((np.array([max(path, key=lambda link: distances[link])]), shortcut[None]))
    return swaps
