"""ProximityTracker's updates against recomputing."""

import time

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from spml_explore.walks import ProximityTracker

from ._measure import print_table, seconds

SHAPE, N_LINKS = (400_000, 3_500), 2_000_000


def random_links(rng, count):
    """Any row, and a column by a skewed popularity, as authors choose venues."""
    popularity = 1 / np.sqrt(np.arange(1, SHAPE[1] + 1))
    columns = rng.choice(SHAPE[1], count, p=popularity / popularity.sum())
    return sparse.coo_array((np.ones(count), (rng.integers(SHAPE[0], size=count), columns)), SHAPE)


def updates():
    rng = np.random.default_rng(0)
    matrix = random_links(rng, N_LINKS).tocsr()
    tracker = ProximityTracker().fit(matrix)
    tracker.proximity(row=0)
    afresh = seconds(lambda: ProximityTracker().fit(matrix).proximity(row=0))
    yield ["recomputing", f"{1000 * afresh:,.0f}", "1×", ""]
    # The mean of many, so that the deferred writes to the core are paid for.
    for n_edges, repeats in ((1, 260), (50, 20)):
        changes = [random_links(rng, n_edges) for _ in range(repeats)]
        start = time.perf_counter()
        for change in changes:
            scores = tracker.update(change).proximity(row=change.row[0])
        mean = (time.perf_counter() - start) / repeats
        matrix = matrix + sum(changes)
        error = np.abs(scores - ProximityTracker().fit(matrix).proximity(row=change.row[0])).sum()
        label = f"{n_edges} at a time ({tracker.last_update_})"
        yield [label, f"{1000 * mean:.1f}", f"{afresh / mean:.0f}×", f"{error:.0e}"]


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(["new edges, then a query", "ms", "speed-up", "L1 error"], updates())
