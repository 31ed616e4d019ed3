import numpy as np
import pytest
from scipy import sparse

from spml_explore.data import InputError
from spml_explore.metric import _matching, connect
from tests.metric import naive_graphs as naive

RULES = ["knn", "epsilon", "b_matching", "spanning_tree"]
LINE = [[0], [2], [3], [7]]


def arcs(adjacency):
    return sorted(zip(*adjacency.nonzero(), strict=True))


def links(adjacency):
    assert (adjacency != adjacency.T).nnz == 0
    return arcs(sparse.triu(adjacency))


def test_four_points_on_a_line():
    assert arcs(connect(LINE, "knn", 1)) == [(0, 1), (1, 2), (2, 1), (3, 2)]
    assert links(connect(LINE, "b_matching", 1)) == [(0, 1), (2, 3)]
    assert links(connect(LINE, "epsilon", 1)) == [(0, 1), (1, 2)]
    assert links(connect(LINE, "epsilon", radius=3)) == [(0, 1), (0, 2), (1, 2)]
    assert links(connect(LINE, "spanning_tree")) == [(0, 1), (1, 2), (2, 3)]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(3))
def test_rules_match_their_naive_twins(rule, seed):
    points = np.random.default_rng(seed).random((30, 2))
    assert np.array_equal(connect(points, rule, 3).toarray(), naive.connect(points, rule, 3))


def test_two_distant_triangles_are_matched_across_the_gap():
    # The relaxation would put half a link on each side of both triangles.
    points = [[0, 0], [0, 1], [1, 0.4], [100, 0.4], [101, 0], [101, 1]]
    assert links(connect(points, "b_matching", 1)) == [(0, 1), (2, 3), (4, 5)]


@pytest.mark.parametrize("rounds", [0, 200], ids=["branch and bound", "blossoms"])
@pytest.mark.parametrize("layout", ["cloud", "clusters", "grid", "indefinite"])
def test_b_matching_costs_what_the_full_integer_program_does(layout, rounds, monkeypatch):
    monkeypatch.setattr(_matching, "_MAX_BLOSSOM_ROUNDS", rounds)
    rng = np.random.default_rng(0)
    for trial in range(6):
        points, metric = rng.random((22, 2)), np.eye(2)
        if layout == "clusters":
            points[:11] += 30
        elif layout == "grid":
            points = np.round(2 * points)
        elif layout == "indefinite":
            metric[1, 1] = -0.5
        some_graph = np.triu(rng.random((22, 22)) < rng.choice([0.05, 0.2, 0.8]), 1)
        degrees = (some_graph + some_graph.T).sum(axis=1) if trial % 2 else np.full(22, trial + 1)
        differences = points[:, None] - points
        distances = np.einsum("ija,ab,ijb->ij", differences, metric, differences)
        found = connect(points, "b_matching", degrees, metric=metric).toarray()
        assert np.array_equal(found.sum(axis=1), degrees)
        cheapest = naive.b_matching(distances, degrees)
        assert (found * distances).sum() == pytest.approx((cheapest * distances).sum(), rel=1e-9)


@pytest.mark.parametrize("rule", RULES)
def test_units_origin_and_format_do_not_matter(rule):
    points = np.random.default_rng(0).random((40, 3))
    expected = arcs(connect(points, rule, 4))
    for changed in [points * 1e-9, points * 1e9, points + 1e7, sparse.csr_matrix(points)]:
        assert arcs(connect(changed, rule, 4)) == expected


@pytest.mark.parametrize(("rule", "n_arcs"), list(zip(RULES, [120, 120, 120, 78], strict=True)))
def test_coinciding_points_are_still_linked(rule, n_arcs):
    graph = connect(np.ones((40, 2)), rule, 3)
    assert graph.nnz == n_arcs
    assert not graph.diagonal().any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.eye(5), "b_matching", 3), "must be even"),
        ((LINE, "b_matching", 4), "from 0 to 3, not 4"),
        ((LINE, "knn", 1.5), "whole number"),
        ((LINE, "b_matching", [3, 3, 1, 1]), "No graph has these degrees"),
        ((LINE, "knn"), "needs degree"),
        ((LINE, "nearest", 1), "Choose from knn"),
        (([[0], [np.nan]], "knn", 1), r"points\[1, 0\] is nan"),
        ((np.zeros((50_000, 2)), "knn", 1), "limit is 2,000"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        connect(*arguments)
