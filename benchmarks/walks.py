"""Random walks with restart: the default against igraph, and the paper's solvers."""

import igraph
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from threadpoolctl import threadpool_limits

from spml_explore.data import load_dataset
from spml_explore.examples import load_digits_graph
from spml_explore.walks import RandomWalk, compare_solvers

from ._measure import print_table, seconds

DAMPING = 0.85
SAMPLED_PAGES = 8_000


def against_igraph(net):
    A, n = net.adjacency, len(net)
    seeds = np.random.default_rng(0).choice(n, 32, replace=False).tolist()
    graph = igraph.Graph(n, np.transpose(sparse.triu(A).nonzero()).tolist())
    walk = RandomWalk(damping=DAMPING).fit(A)
    strict = RandomWalk(damping=DAMPING, tol=1e-11).fit(A)  # igraph's own accuracy
    system = sparse.eye_array(n) - DAMPING * A @ sparse.diags_array(1 / A.sum(axis=1))
    factors = splu(system.tocsc(), "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
    restarts = sparse.csc_array((np.ones(32), (seeds, range(32))), shape=(n, 32)).toarray()
    truth = (1 - DAMPING) * factors.solve(restarts).T

    def peer():
        return [graph.personalized_pagerank(damping=DAMPING, reset_vertices=s) for s in seeds]

    ways = {
        "igraph": peer,
        "default, one at a time": lambda: [walk.proximity(seed) for seed in seeds],
        "default, 32 at once": lambda: walk.proximity(seeds),
        "tol=1e-11, one at a time": lambda: [strict.proximity(seed) for seed in seeds],
    }
    errors = {name: np.abs(way() - truth).sum(axis=1).max() for name, way in ways.items()}
    times = {name: seconds(way) / len(seeds) for name, way in ways.items()}
    print_table(
        ["facebook-pages", "ms a query", "speed-up", "worst L1 error"],
        (
            [name, f"{1000 * time:.1f}", f"{times['igraph'] / time:.1f}×", f"{errors[name]:.0e}"]
            for name, time in times.items()
        ),
    )
    print(f"\nThe default's set-up takes {1000 * seconds(lambda: RandomWalk().fit(A)):.0f} ms.")


def solver_rows(graphs):
    for name, net in graphs.items():
        solvers = ["on_the_fly", "precompute", "auto", "blk", "b_lin", "nb_lin"]
        table = compare_solvers(net, solvers=solvers, max_gigabytes=2).set_index("solver")
        for solver, row in table.iterrows():
            yield [
                name,
                solver,
                f"{1000 * row.setup_seconds:,.0f}",
                f"{table.setup_seconds['PreCompute'] / row.setup_seconds:,.0f}×",
                f"{1000 * row.query_seconds:.2f}",
                f"{table.query_seconds['OnTheFly'] / row.query_seconds:.0f}×",
                f"{row.megabytes:.1f}",
                f"{row.quality:.1%}",
            ]


def main():
    pages = load_dataset("facebook-pages")
    against_igraph(pages)
    nearest = np.argsort(-RandomWalk().fit(pages).proximity(0))[:SAMPLED_PAGES]
    graphs = {
        "digits": load_digits_graph(),
        "cora": load_dataset("cora"),
        f"{SAMPLED_PAGES:,} pages": pages.subgraph(np.sort(nearest)),
    }
    timings = ["set-up ms", "against PreCompute", "query ms", "against OnTheFly"]
    print_table(["graph", "solver", *timings, "MB", "quality"], solver_rows(graphs))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
