"""Slow, obvious twins of the walks."""

import numpy as np


def row_normalised(matrix, degrees=None):
    degrees = matrix.sum(axis=1) if degrees is None else degrees
    return matrix / np.where(degrees > 0, degrees, 1)[:, None]


def walk_scores(adjacency, damping, restart):
    """The stationary distribution, with a stranded walker sent back to its seeds."""
    step = row_normalised(np.asarray(adjacency, dtype=float))
    step[step.sum(axis=1) == 0] = restart
    return np.linalg.solve(np.eye(len(step)) - damping * step.T, (1 - damping) * restart)


def all_proximities(matrix, damping, row_degrees=None, column_degrees=None):
    """Q of a bipartite graph, row nodes first."""
    n, m = matrix.shape
    step = np.block(
        [
            [np.zeros((n, n)), row_normalised(matrix, row_degrees)],
            [row_normalised(matrix.T, column_degrees), np.zeros((m, m))],
        ]
    )
    return (1 - damping) * np.linalg.inv(np.eye(n + m) - damping * step)


def aggregated(slices, step, aggregation, window=3, half_life=1.0):
    ages = step - np.arange(step + 1)
    weights = {
        "global": ages >= 0,
        "window": ages < window,
        "exponential": 0.5 ** (ages / half_life),
    }
    return np.tensordot(weights[aggregation].astype(float), slices[: step + 1], 1)


def random_weights(rng, n, m, density):
    return rng.uniform(0.1, 3, (n, m)) * (rng.random((n, m)) < density)


def random_graph(seed, n=40, density=0.08, directed=False):
    """Weighted, with loops, sinks and isolated nodes."""
    weights = random_weights(np.random.default_rng(seed), n, n, density)
    weights[:3], weights[:, 0] = 0, 0
    return weights if directed else np.triu(weights) + np.triu(weights, 1).T
