import pickle
import tracemalloc
from itertools import islice

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.linalg import spsolve
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from spml_explore.data import InputError, Network, load_dataset
from spml_explore.examples import load_digits_graph, load_les_miserables
from spml_explore.walks import RandomWalk, _exact_solvers, compare_solvers
from tests.walks.naive_walks import random_graph, random_weights, walk_scores

FOR_ANY_GRAPH = ["auto", "iteration", "on_the_fly", "precompute"]
UNDIRECTED_ONLY = ["blk", "b_lin", "nb_lin", "bb_lin"]
PATH = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
ARCS = Network(sparse.csr_array(([1, 1, 1], ([3, 0, 1], [0, 1, 2])), (4, 4)), ids="abzd")


@pytest.fixture
def walk_with(monkeypatch):
    """ "iteration" is the default solver, kept from factorising as it would on a small graph."""

    def make(solver, **options):
        if solver == "iteration":
            monkeypatch.setattr(_exact_solvers, "_factoring_pays", lambda problem: False)
        return RandomWalk(solver="auto" if solver == "iteration" else solver, **options)

    return make


def assert_exact(walk, adjacency):
    n = len(adjacency)
    restarts = [*np.eye(n), np.eye(n)[0] * 0.25 + np.eye(n)[7] * 0.75]
    expected = [walk_scores(adjacency, walk.damping, restart) for restart in restarts]
    found = walk.fit(adjacency).proximity([*range(n), {0: 1, 7: 3}])
    assert np.abs(found - expected).sum(axis=1).max() < 1e-8


@pytest.mark.parametrize("solver", FOR_ANY_GRAPH)
@pytest.mark.parametrize("directed", [False, True])
def test_exact_solvers_match_a_direct_solve(walk_with, solver, directed):
    for seed, damping in enumerate([0, 0.5, 0.85, 0.99]):
        assert_exact(walk_with(solver, damping=damping), random_graph(seed, directed=directed))


@pytest.mark.parametrize(
    "options",
    [
        {"solver": "b_lin", "partitions": 4},
        {"solver": "b_lin", "partitions": 99},
        {"solver": "b_lin", "partitions": 1},
        {"solver": "nb_lin"},
        {"solver": "blk", "partitions": 1},
    ],
)
def test_approximations_are_exact_when_nothing_is_left_out(options):
    assert_exact(RandomWalk(rank=40, **options), random_graph(5))


def test_bb_lin_finds_the_sides_in_any_numbering():
    rng = np.random.default_rng(0)
    links, order = random_weights(rng, 30, 8, 0.06), rng.permutation(38)
    adjacency = np.block([[np.zeros((30, 30)), links], [links.T, np.zeros((8, 8))]])
    assert_exact(RandomWalk(solver="bb_lin"), adjacency[order][:, order])
    with pytest.raises(InputError, match="bipartite"):
        RandomWalk(solver="bb_lin").fit(1 - np.eye(3))


def test_b_lin_solves_the_graph_with_its_cut_links_at_low_rank():
    adjacency, parts = random_graph(1, n=12, density=0.6), np.arange(12) % 3
    roots = np.sqrt(adjacency.sum(axis=1).clip(1e-300))
    balanced, within = adjacency / np.outer(roots, roots), parts[:, None] == parts
    values, vectors = np.linalg.eigh(balanced * ~within)
    values[np.argsort(-np.abs(values))[3:]] = 0
    inverse = np.linalg.inv(np.eye(12) - 0.5 * (balanced * within + vectors * values @ vectors.T))
    walk = RandomWalk(solver="b_lin", damping=0.5, rank=3, partitions=parts).fit(adjacency)
    assert_allclose(walk.proximity(5), (0.5 * inverse[5] * roots / roots[5]).clip(0), atol=1e-12)


def test_nb_lin_keeps_the_eigenpairs_that_weigh_most():
    # The path's eigenvalues are 1, 0 and −1, which weigh 1, 0 and −1/3 at this damping.
    walk = RandomWalk(solver="nb_lin", damping=0.5, rank=1).fit(PATH)
    assert_allclose(walk.proximity(0), np.array([5, 2, 1]) / 8)


def test_worked_examples():
    assert_allclose(RandomWalk(damping=0.5).fit(PATH).proximity(0), np.array([7, 4, 1]) / 12)
    blocks = RandomWalk(damping=0.5, solver="blk", partitions=["x", "x", "y"]).fit(PATH)
    assert_allclose(blocks.proximity(0), np.array([4, 2, 0]) / 7)
    assert blocks.quality([0]) == pytest.approx(4 / 5)


@pytest.mark.parametrize("solver", FOR_ANY_GRAPH)
def test_a_walker_with_no_way_out_restarts(walk_with, solver):
    scores = walk_with(solver, damping=0.5).fit(ARCS).proximity("a")
    assert_allclose(scores, np.array([4, 2, 1, 0]) / 7)


@pytest.mark.parametrize("solver", UNDIRECTED_ONLY)
def test_the_other_solvers_refuse_a_directed_graph(solver):
    with pytest.raises(InputError, match="undirected"):
        RandomWalk(solver=solver).fit(ARCS)


@pytest.mark.parametrize("solver", ["auto", "iteration", "on_the_fly", "bb_lin"])
@pytest.mark.parametrize("n", [2, 100_000])
def test_padding_with_isolated_nodes_changes_nothing(walk_with, solver, n):
    edge = sparse.coo_array(([1, 1], ([0, 1], [1, 0])), shape=(n, n))
    assert walk_with(solver).fit(edge).proximity(0)[0] == pytest.approx(20 / 37, abs=1e-8)
    if solver != "bb_lin":
        with pytest.warns(ConvergenceWarning, match="max_iter"):
            _, info = walk_with(solver, max_iter=1).fit(edge).proximity(0, return_info=True)
        assert (info["n_iter"], info["converged"]) == (1, False)


@pytest.mark.parametrize(
    ("seeds", "named"),
    [
        ({"a": 2, "b": -1}, "'b' has the weight -1"),
        ({"a": 0}, "'a'"),
        ({"a": np.nan}, "'a'"),
        ("nobody", "nobody"),
        ([0, 4], "no seed 4"),
        (-1, "no seed -1"),
        (1.5, "no seed 1.5"),
        ({0, 1}, "list"),
    ],
)
def test_a_bad_seed_is_named(seeds, named):
    with pytest.raises(InputError, match=named):
        RandomWalk().fit(ARCS).proximity(seeds)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, sparse.csr_array, sparse.coo_array])
@pytest.mark.parametrize("dtype", [bool, int, float])
def test_every_matrix_type_works_and_is_left_alone(kind, dtype):
    dense = np.array([[0, 3], [3, 0]], dtype=dtype)
    given = kind(dense.copy())
    assert_allclose(RandomWalk(damping=0.5).fit(given).proximity(0), [2 / 3, 1 / 3])
    assert (sparse.csr_array(given).toarray() == dense).all()


@pytest.mark.parametrize("solver", [*FOR_ANY_GRAPH, *UNDIRECTED_ONLY])
def test_extreme_weights_and_a_graph_with_no_links(walk_with, solver):
    for scale in (1e-300, 1e308):
        walk = walk_with(solver, damping=0.5, partitions=1).fit(PATH * scale)
        assert_allclose(walk.proximity(0), np.array([7, 4, 1]) / 12, atol=1e-8)
    assert_allclose(walk_with(solver).fit(np.zeros((20, 20))).proximity(1), np.eye(20)[1])


@pytest.mark.parametrize(
    "option",
    [{"damping": 1}, {"solver": "fast"}, {"rank": 0}, {"solver": "blk", "partitions": [0]}],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=list(option)[-1]):
        RandomWalk(**option).fit(PATH)


@pytest.mark.parametrize("solver", ["precompute", *UNDIRECTED_ONLY])
def test_a_solver_that_would_not_fit_refuses_before_it_allocates(solver):
    ring = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(50_000, 50_000))
    tracemalloc.start()
    with pytest.raises(InputError, match="GB of memory"):
        RandomWalk(solver=solver, partitions=2, rank=5_000).fit(ring)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_it_agrees_with_networkx_and_ranks_by_name():
    graph = nx.les_miserables_graph()
    expected = nx.pagerank(graph, personalization={"Javert": 1}, tol=1e-13, max_iter=1000)
    walk = RandomWalk().fit(load_les_miserables())
    assert_allclose(walk.proximity("Javert"), list(expected.values()), atol=1e-9)
    best = sorted(expected, key=expected.get, reverse=True)
    assert walk.closest("Javert", 3)["node"].tolist() == best[1:4]


def test_ties_share_a_rank_and_unreached_nodes_are_left_out():
    closest = RandomWalk().fit(np.pad(PATH, (0, 1))).closest(1)
    assert closest[["rank", "node"]].to_numpy().tolist() == [[1, 0], [1, 2]]


def test_the_spreading_walk_tends_to_the_scores():
    walk = RandomWalk(damping=0.5).fit(ARCS)
    steps = list(islice(walk.spread("a"), 60))
    assert_allclose(steps[:3], [[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0.5, 0.25, 0.25, 0]])
    assert_allclose(steps[-1], walk.proximity("a"))


@pytest.mark.parametrize("solver", [*FOR_ANY_GRAPH, *UNDIRECTED_ONLY])
def test_it_clones_and_pickles(walk_with, solver):
    walk = clone(walk_with(solver))
    with pytest.raises(NotFittedError):
        walk.proximity(0)
    copy = pickle.loads(pickle.dumps(walk.fit(PATH)))
    assert_allclose(copy.proximity([0, 1]), walk.proximity([0, 1]))
    assert walk.proximity([]).shape == (0, 3)


def test_b_lin_keeps_the_quality_on_the_digits():
    assert RandomWalk(solver="b_lin").fit(load_digits_graph()).quality() > 0.9


def test_on_cora_the_default_is_exact_and_b_lin_keeps_the_quality(data_folder):
    A = load_dataset("cora").adjacency
    system = sparse.eye_array(A.shape[0]) - 0.85 * A @ sparse.diags_array(1 / A.sum(axis=1))
    expected = spsolve(system.tocsc(), 0.15 * np.eye(A.shape[0], 11)).T
    assert np.abs(RandomWalk().fit(A).proximity(range(11)) - expected).sum(axis=1).max() < 1e-8
    assert RandomWalk(solver="b_lin").fit(A).quality() > 0.9


def test_the_comparison_varies_what_each_solver_takes_and_explains_refusals():
    table = compare_solvers(load_les_miserables(), ranks=[2, 500], partitions=[4])
    by_solver = table.set_index("solver")
    assert by_solver.loc["B_LIN", "rank"].tolist() == [2, 77]
    low, full = by_solver.loc["NB_LIN", "quality"]
    assert low < 0.95 < full
    assert "bipartite" in by_solver.loc["BB_LIN", "note"]


def test_a_number_that_could_be_an_id_or_a_position_is_refused():
    walk = RandomWalk().fit(Network.from_networkx(nx.Graph([(1, 2), (2, 3), (3, 4)])))
    with pytest.raises(InputError, match="could be a position or the node '1'"):
        walk.closest(1)
    assert walk.closest("1")["node"].tolist() == ["2", "3", "4"]
    assert walk.quality() == pytest.approx(1)
