import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from spml_explore.data import AttributeEncoder, InputError, load_dataset
from spml_explore.examples import make_scramble
from spml_explore.metric import ExactSPML
from tests.metric import naive_graphs as naive

RULES = ["knn", "epsilon", "b_matching", "spanning_tree"]


@pytest.mark.parametrize("rule", RULES)
def test_the_scramble_is_undone_on_twenty_seeds(rule):
    for seed in range(20):
        scramble = make_scramble(rule=rule, random_state=seed)
        exact = ExactSPML(connectivity=rule).fit(scramble.features, scramble.adjacency)
        assert (exact.preserved_, exact.converged_, exact.n_wrong_) == (True, True, 0)
        recovered = exact.transform(scramble.features)
        assert scramble.compare(recovered).n_wrong == 0
    assert np.array_equal(naive.connect(recovered, rule, 4), scramble.adjacency.toarray())


@pytest.mark.parametrize("rule", RULES)
def test_useless_constant_repeated_and_badly_scaled_columns(rule):
    scramble = make_scramble(rule=rule, n_dimensions=3, n_useless=2, random_state=0)
    X = scramble.features * [1e6, 1, 1e-5, 1, 1e3] + [1e9, 0, 0, 0, 0]
    X = np.column_stack([X, X[:, 1], np.full(50, 0.1)])
    exact = ExactSPML(connectivity=rule).fit(X, scramble.adjacency)
    assert exact.preserved_
    assert scramble.compare(exact.transform(X)).n_wrong == 0


def test_a_rectangle_linked_along_its_long_sides():
    corners = np.array([[0, 0], [3, 0], [0, 1], [3, 1]])
    A = nx.to_numpy_array(nx.Graph([(0, 1), (2, 3)]))
    exact = ExactSPML().fit(corners, A)
    # Only height counts, and the embedding keeps the corners' variance of 2.25 + 0.25.
    assert exact.get_mahalanobis_matrix() == pytest.approx(np.diag([0, 10]), abs=1e-3)
    assert exact.n_cuts_ == 1


def test_each_step_tells_the_truth_about_itself():
    scramble = make_scramble(noise=0.02, random_state=1)
    X, exact = scramble.features, ExactSPML()
    counts = []
    for step in exact.iter_fit(X, scramble.adjacency):
        assert step.cut == len(counts)
        assert step.cut or np.array_equal(step.metric, np.eye(2))
        counts.append(step.n_wrong)
        assert step.n_wrong == scramble.compare(step.embedding).n_wrong
        assert step.n_wrong == scramble.compare_graph(step.implied).n_wrong
        assert step.embedding @ step.embedding.T == pytest.approx(X @ step.metric @ X.T)
        assert step.best_n_wrong == exact.n_wrong_ == min(counts)
        assert np.array_equal(exact.get_mahalanobis_matrix(), step.best_metric)
    assert step.status == "impossible"


@pytest.mark.parametrize("rule", RULES)
def test_with_noise_the_best_metric_is_about_as_good_as_the_true_one(rule):
    scramble = make_scramble(rule=rule, noise=0.02, strength=4, random_state=0)
    with pytest.warns(UserWarning, match="No metric preserves this graph"):
        exact = ExactSPML(connectivity=rule).fit(scramble.features, scramble.adjacency)
    assert exact.converged_ and not exact.preserved_
    assert exact.n_cuts_ < 30
    assert exact.n_wrong_ == scramble.compare(exact.transform(scramble.features)).n_wrong
    unmixed = scramble.features @ np.linalg.inv(scramble.mixing.T)
    assert 0 < exact.n_wrong_ <= scramble.compare(unmixed).n_wrong + 3


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("n_values", [1, 2, 1000])
def test_features_unrelated_to_the_graph_end_with_a_usable_metric(rule, n_values):
    A = make_scramble(rule=rule, n_nodes=30, random_state=0).adjacency
    X = np.random.default_rng(1).integers(n_values, size=(30, 3))
    with pytest.warns(UserWarning, match="No metric preserves"):
        exact = ExactSPML(connectivity=rule).fit(sparse.csr_array(X), A)
    assert 0 < np.trace(exact.get_mahalanobis_matrix()) < np.inf


@pytest.mark.parametrize("columns", [slice(20), slice(-10, None)])
def test_real_categories_with_their_ties_end_promptly(data_folder, columns):
    net = load_dataset("harvard")
    X = AttributeEncoder().fit_transform(net.attributes)[:150, columns]
    with pytest.warns(UserWarning, match="No metric preserves"):
        exact = ExactSPML().fit(X, net.adjacency[:150, :150])
    assert 0 < exact.n_cuts_ < 40


def test_running_out_of_cuts_warns():
    scramble = make_scramble(random_state=0)
    with pytest.warns(ConvergenceWarning, match="undecided at cut 1 of 1"):
        exact = ExactSPML(max_cuts=1).fit(scramble.features, scramble.adjacency)
    assert (exact.n_cuts_, exact.converged_, exact.preserved_) == (1, False, False)


def test_a_path_with_collinear_features_and_a_star_fit():
    X = np.array([[0, 0, 5], [1, 1, 5], [2, 2, 5], [3, 3, 5]])
    for graph in [nx.path_graph(4), nx.star_graph(3)]:
        exact = ExactSPML().fit(X, nx.to_numpy_array(graph))
        assert exact.preserved_
        gap = X[0] - X[3]
        assert naive.distances_of(exact.transform(X))[0, 3] == pytest.approx(
            gap @ exact.get_mahalanobis_matrix() @ gap
        )


def test_weights_and_loops_are_ignored_and_copies_agree():
    scramble = make_scramble(random_state=0)
    X, A = scramble.features.copy(), 3 * scramble.adjacency + sparse.eye_array(50)
    exact = ExactSPML().fit(X, A)
    assert np.array_equal(X, scramble.features) and A.sum() == 650
    for other in [clone(exact).fit(X, scramble.adjacency), pickle.loads(pickle.dumps(exact))]:
        assert np.array_equal(other.transform(X), exact.transform(X))


def ring(n):
    ahead = sparse.eye_array(n, k=1) + sparse.eye_array(n, k=1 - n)
    return ahead + ahead.T


@pytest.mark.parametrize(
    ("rule", "X", "A", "message"),
    [
        ("b_matching", np.zeros((50_000, 4)), ring(50_000), "limit is 500 nodes"),
        ("b_matching", np.zeros((6, 21)), ring(6), "20 features"),
        ("b_matching", np.eye(6), np.ones((6, 6)), "complete"),
        ("b_matching", np.eye(6), np.zeros((6, 6)), "empty"),
        ("b_matching", np.eye(5), ring(6), "5 rows"),
        ("b_matching", np.full((6, 1), np.nan), ring(6), "NaN"),
        ("epsilon", np.eye(6), np.eye(6, k=1), "node 0 links to node 1 and not the other way"),
        ("spanning_tree", np.eye(6), ring(6), "needs a tree"),
    ],
)
def test_bad_input_is_refused_before_the_first_step(rule, X, A, message):
    with pytest.raises(InputError, match=message):
        ExactSPML(connectivity=rule).iter_fit(X, A)
