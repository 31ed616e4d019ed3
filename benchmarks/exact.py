"""ExactSPML on the scramble experiment, and b-matching against SciPy's integer solver."""

import time
from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import pdist

from spml_explore.examples import make_scramble
from spml_explore.metric import ExactSPML, connect

from ._measure import print_table, seconds

RULES = ["b_matching", "knn", "epsilon", "spanning_tree"]
LARGE = {"n_nodes": 150, "n_dimensions": 5, "n_useless": 5}
CASES = [
    *(("50 nodes, 2 features", rule, {}, 20) for rule in RULES),
    ("the same, noise 0.01", "b_matching", {"noise": 0.01}, 20),
    ("150 nodes, 10 features", "b_matching", LARGE, 3),
    ("the same, noise 0.01", "b_matching", LARGE | {"noise": 0.01}, 3),
]


def recovery_row(name, rule, options, n_seeds):
    runs = []
    for seed in range(n_seeds):
        scramble = make_scramble(rule=rule, random_state=seed, **options)
        start = time.perf_counter()
        first, *_, last = ExactSPML(connectivity=rule).iter_fit(
            scramble.features, scramble.adjacency
        )
        took = time.perf_counter() - start
        unmixed = np.linalg.solve(scramble.mixing, scramble.features.T[: len(scramble.mixing)]).T
        under_truth = scramble.compare(unmixed).n_wrong
        runs.append((first.n_wrong, last.best_n_wrong, under_truth, last.cut, took))
    *counts, took = np.median(runs, axis=0)
    preserved = f"{sum(run[1] == 0 for run in runs)} of {n_seeds}"
    return name, rule, preserved, *(f"{count:g}" for count in counts), f"{took:.3f}"


def all_pairs_program(points, degree):
    """The least total cost, from one integer program over every pair."""
    ends = np.concatenate(np.triu_indices(len(points), 1))
    pairs = np.tile(np.arange(len(ends) // 2), 2)
    rows = LinearConstraint(sparse.csr_array((np.ones(len(ends)), (ends, pairs))), degree, degree)
    costs = pdist(points, "sqeuclidean")
    options = {"mip_rel_gap": 0}
    return milp(costs, constraints=rows, integrality=1, bounds=Bounds(0, 1), options=options).fun


def matching_row(n_nodes, with_peer):
    ours, theirs = [], []
    for seed in range(3):
        points = np.random.default_rng(seed).random((n_nodes, 2))
        ours.append(seconds(partial(connect, points, "b_matching", 4), repeats=1))
        if with_peer:
            start = time.perf_counter()
            least = all_pairs_program(points, 4)
            theirs.append(time.perf_counter() - start)
            first, second = connect(points, "b_matching", 4).nonzero()
            assert np.isclose(np.sum((points[first] - points[second]) ** 2) / 2, least)
    time_taken, peer = np.median(ours), np.median(theirs or [np.nan])
    against = [f"{1e3 * peer:,.0f}", f"{peer / time_taken:.0f}×"] if with_peer else ["", ""]
    return f"{n_nodes:,}", f"{1e3 * time_taken:,.1f}", *against


def main():
    recovery_row(*CASES[0][:3], n_seeds=1)
    print("Medians over the seeds.")
    wrong = ["Wrong: scrambled", "Wrong: learned", "Wrong: true metric"]
    print_table(
        ["Scramble", "Rule", "Preserved", *wrong, "Cuts", "Seconds"],
        (recovery_row(*case) for case in CASES),
    )
    print_table(
        ["Nodes", "`connect`, ms", "`milp` on all pairs, ms", "Ratio"],
        (matching_row(n_nodes, with_peer=n_nodes <= 150) for n_nodes in (50, 150, 500, 1000)),
    )


if __name__ == "__main__":
    main()
