import pickle

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from spml_explore.data import InputError
from spml_explore.walks import Adsorption

SOLVERS = ["linear", "averaging", "walk"]
THREE_PAIRS = sparse.block_diag([[[0, 1], [1, 0]]] * 3)


def random_case(seed, directed, n=14):
    rng = np.random.default_rng(seed)
    A = rng.uniform(0.5, 3, (n, n)) * (rng.random((n, n)) < 0.15)
    y = np.full(n, -1)
    y[:4] = [0, 1, 2, 1]
    return (A if directed else A + A.T), y


def with_shadow_nodes(A, y):
    """The paper's basic method: a shadow node holds each label, and neighbours are averaged."""
    shadows = np.equal.outer(y, range(y.max() + 1)).astype(float)
    labels = np.zeros(shadows.shape)
    for _ in range(5000):
        sums = A.T @ labels + shadows
        labels = sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-300)
    return labels


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([0, -1, 1, -1, -1, -1], [0, 0, 1, 1, -1, -1]),
        (["red", None, "blue", "", np.nan, -1], ["red", "red", "blue", "blue", None, None]),
    ],
)
def test_labels_stay_in_their_components(solver, y, expected):
    model = Adsorption(solver=solver, random_state=0).fit(THREE_PAIRS, y)
    assert model.transduction_.tolist() == expected
    assert_allclose(model.dummy_, [0, 0, 0, 0, 1, 1], atol=1e-8)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("options", [{}, {"dummy": 0.25}, {"injection": 1}, {"hub_damping": 0.3}])
def test_the_three_views_agree(directed, options):
    A, y = random_case(1, directed)
    linear, averaged, sampled = (
        Adsorption(solver=solver, n_walks=2000, random_state=0, **options).fit(A, y)
        for solver in SOLVERS
    )
    exact = linear.label_distributions_
    assert_allclose(averaged.label_distributions_, exact, atol=1e-7)
    error = np.sqrt(exact * (1 - exact) / 2000)
    assert (np.abs(sampled.label_distributions_ - exact) <= 4.5 * error + 1e-3).all()
    assert linear.converged_ and averaged.converged_ and sampled.converged_
    assert_allclose(exact.sum(axis=1) + linear.dummy_, 1)


@pytest.mark.parametrize("seed", range(3))
def test_damping_hubs_fully_is_the_limit_of_the_basic_method(seed):
    A, y = random_case(seed, directed=False)
    assert_allclose(
        Adsorption(hub_damping=1).fit(A, y).label_distributions_, with_shadow_nodes(A, y), atol=1e-7
    )


def test_own_labels_without_damping_give_random_walk_with_restart():
    A, _ = random_case(0, directed=True)
    back = A.T / np.maximum(A.sum(axis=0), 1e-300)[:, None]
    model = Adsorption(injection=0.2, hub_damping=0).fit(A, sparse.eye_array(14))
    assert_allclose(
        model.label_distributions_, 0.2 * np.linalg.inv(np.eye(14) - 0.8 * back), atol=1e-9
    )


def test_labels_flow_along_arcs_only():
    assert Adsorption().fit(np.diag([1, 1], 1), [-1, 7, -1]).transduction_.tolist() == [-1, 7, 7]


def test_a_long_path_is_split_in_the_middle():
    y = np.r_[0, np.full(998, -1), 1]
    model = Adsorption().fit(nx.to_scipy_sparse_array(nx.path_graph(1000)), y)
    assert model.transduction_.tolist() == [0] * 500 + [1] * 500


def test_labels_too_faint_to_compute_are_unknown_not_wrong():
    y = np.r_[0, np.full(198, -1), 1]
    found = Adsorption(dummy=0.25).fit(nx.to_scipy_sparse_array(nx.path_graph(200)), y)
    assert set(found.transduction_[:100]) == {0, -1} and set(found.transduction_[100:]) == {1, -1}


def test_karate_club_from_its_two_leaders():
    club = nx.karate_club_graph()
    y = ["Mr. Hi", *[None] * 32, "Officer"]
    model = Adsorption().fit(nx.to_scipy_sparse_array(club), y)
    assert sum(model.transduction_[node] == side for node, side in club.nodes("club")) >= 32
    again = clone(pickle.loads(pickle.dumps(model))).fit(nx.to_numpy_array(club), y)
    assert_array_equal(again.label_distributions_, model.label_distributions_)


@pytest.mark.parametrize("solver", SOLVERS)
def test_stopping_early_warns(solver):
    with pytest.warns(ConvergenceWarning):
        assert not Adsorption(solver=solver, max_iter=1).fit(*random_case(0, False)).converged_


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({}, [-1] * 6, "No node is labelled"),
        ({}, [0, 1], "each of the 6 nodes"),
        ({"dummy": 1}, [0] * 6, "dummy must be a number, at least 0 and below 1"),
        ({"solver": "magic"}, [0] * 6, "solver must be one of"),
    ],
)
def test_bad_input_is_refused(options, y, message):
    with pytest.raises(InputError, match=message):
        Adsorption(**options).fit(THREE_PAIRS, y)


def test_too_many_labels_are_refused_before_allocating():
    with pytest.raises(InputError, match="AdsorptionRecommender"):
        Adsorption().fit(sparse.eye_array(20_000), np.arange(20_000))


def test_by_default_the_commoner_label_does_not_flood_the_graph():
    club = nx.karate_club_graph()
    y = ["Mr. Hi", *[None] * 31, "Officer", "Officer"]
    found = Adsorption().fit(nx.to_scipy_sparse_array(club, weight=None), y).transduction_
    assert sum(found[node] == side for node, side in club.nodes("club")) >= 31
