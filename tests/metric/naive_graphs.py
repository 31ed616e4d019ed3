"""Slow, obvious connectivity rules."""

import networkx as nx
import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import pdist, squareform


def distances_of(points):
    return squareform(pdist(points, "sqeuclidean"))


def incidence(n):
    first, second = np.triu_indices(n, 1)
    nodes = np.arange(n)[:, None]
    return (nodes == first) * 1.0 + (nodes == second)


def b_matching(distances, degrees):
    """The integer program over all pairs."""
    costs = squareform(distances, checks=False)
    chosen = milp(
        costs * 1e4 / (np.abs(costs).max() or 1),
        constraints=LinearConstraint(incidence(len(distances)), degrees, degrees),
        integrality=1,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    return squareform(chosen.x.round())


def connect(points, rule, degree):
    distances, n = distances_of(points), len(points)
    if rule == "b_matching":
        return b_matching(distances, np.full(n, degree))
    if rule == "spanning_tree":
        tree = nx.minimum_spanning_tree(nx.from_numpy_array(distances))
        return nx.to_numpy_array(tree, nodelist=range(n), weight=None)
    if rule == "epsilon":
        reach = np.sort(squareform(distances))[n * degree // 2 - 1]
    else:
        reach = np.sort(distances, axis=1)[:, [degree]]
    return (distances <= reach) - np.eye(n)
