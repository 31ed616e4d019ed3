import pickle
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, isotonic_regression, milp
from scipy.spatial.distance import squareform
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from spml_explore.data import InputError, load_dataset
from spml_explore.examples import make_degree_network
from spml_explore.metric import DDML, SPML, LinkModel, connect, evaluate_links
from spml_explore.metric._matching import cheapest_graph
from spml_explore.metric._triplets import TripletSampler
from tests.metric import naive_graphs as naive


@pytest.fixture(scope="module")
def net():
    return make_degree_network(random_state=0)


@pytest.fixture(scope="module")
def fitted(net):
    return DDML(random_state=0).fit(net.features, net.adjacency)


def naive_descent(X, A, plan, n_steps):
    """The algorithm as it is written, with dense matrices and an explicit average."""
    d, traits, degrees = X.shape[1], plan.traits(X).toarray(), (A > 0).sum(axis=0)
    centre = plan.prior * np.eye(d)
    M, S = centre, np.zeros((d + 1, plan.n_degrees))
    iterates = []
    triplets = TripletSampler(A, plan.seed).draw(0, n_steps * plan.batch_size)
    for t, batch in enumerate(np.split(triplets, n_steps), start=1):
        for_M, for_S = plan.alpha * (M - centre), plan.alpha * S
        for i, j, k in batch:
            near, far = X[i] - X[j], X[i] - X[k]
            lost, gained = traits[j] @ S[:, degrees[j] - 1], traits[k] @ S[:, degrees[k]]
            if near @ M @ near - far @ M @ far - lost + gained + 1 > 0:
                change = (np.outer(near, near) - np.outer(far, far)) / len(batch)
                for_M += change if plan.form == "full" else np.diag(change.diagonal())
                for_S[:, degrees[j] - 1] -= traits[j] / len(batch)
                for_S[:, degrees[k]] += traits[k] / len(batch)
        M, S = M - for_M / (plan.alpha * t), S - for_S / (plan.alpha * t)
        x = traits[batch[0, 2]]
        S = S + np.outer(x, isotonic_regression(x @ S, increasing=False).x - x @ S) / (x @ x)
        iterates.append((M, S))
    weights = np.arange(1, n_steps + 1) ** 2
    return [np.average(values, axis=0, weights=weights) for values in zip(*iterates, strict=True)]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("form", ["full", "diagonal"])
def test_the_kernel_matches_its_naive_twin(form, directed):
    rng = np.random.default_rng(0)
    X = rng.random((30, 5)) * (rng.random((30, 5)) < [1, 1, 0.5, 0.5, 0.5])
    A = connect(X[:, :2], "knn", 3)
    A = A if directed else A.maximum(A.T)
    model = DDML(metric=form, alpha=0.01, prior=0.5, random_state=0).partial_fit(X, A, n_steps=60)
    M, S = naive_descent(X, A, model._descent.plan, 60)
    assert sparse.csr_array(model.get_mahalanobis_matrix()).toarray() == pytest.approx(M)
    assert model._preferences == pytest.approx(S)


def test_new_nodes_get_better_degrees_and_links_than_from_spml(net, fitted):
    new = make_degree_network(random_state=1)
    spml = SPML(random_state=0).fit(net.features, net.adjacency)
    mean_degree = round(net.adjacency.sum(axis=1).mean())
    baseline = connect(new.features, degree=mean_degree, metric=spml.get_mahalanobis_matrix())
    predicted, degrees = fitted.predict_graph(new.features), new.adjacency.sum(axis=1)

    def f1(graph):
        return 2 * graph.multiply(new.adjacency).sum() / (graph.sum() + new.adjacency.sum())

    assert f1(predicted) > f1(baseline) + 0.1
    assert np.abs(predicted.sum(axis=1) - degrees).mean() < 0.5
    assert np.abs(fitted.predict_degrees(new.features) - degrees).mean() < 0.5
    assert np.abs(baseline.sum(axis=1) - degrees).mean() > 2


def test_it_ranks_harvards_links_about_as_well_as_spml(data_folder):
    result = evaluate_links(
        LinkModel(), load_dataset("harvard"), n_splits=1, baselines=["ddml"], n_shuffles=0
    )
    assert result.summary().auc["DDML"] > result.auc - 0.01


def test_a_distant_node_that_gains_enough_takes_the_link():
    distances = naive.distances_of([[1], [2], [4]])
    assert cheapest_graph(distances, np.array([[0.0], [0], [2]]), 1).tolist() == [[0, 1]]
    assert cheapest_graph(distances, np.array([[0.0], [0], [4]]), 1).tolist() == [[1, 2]]


@pytest.mark.parametrize("seed", range(12))
def test_the_predicted_graph_costs_what_the_full_integer_program_does(seed):
    rng, n, most = np.random.default_rng(seed), 16, 1 + seed % 4
    distances = naive.distances_of(rng.random((n, 2)))
    gains = -np.sort(rng.normal(size=(n, most))) * 10.0 ** (seed % 3 - 2)
    n_links = int(rng.integers(1, n * most // 2 + 1))
    links = cheapest_graph(distances, gains, n_links)
    assert len(links) == n_links == len(set(map(tuple, links)) & set(combinations(range(n), 2)))
    taken = np.arange(most) < np.bincount(links.ravel(), minlength=n)[:, None]

    rows = np.hstack([naive.incidence(n), -np.kron(np.eye(n), np.ones(most))])
    best = milp(
        1e4 * np.append(squareform(distances), -gains),
        constraints=[
            LinearConstraint(rows, 0, 0),
            LinearConstraint(rows.sum(axis=0) > 0, n_links, n_links),
        ],
        integrality=1,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    assert distances[*links.T].sum() - gains[taken].sum() == pytest.approx(best.fun / 1e4)


def test_degrees_add_the_gain_from_the_next_link(net, fitted):
    X = net.features[:5]
    gains = fitted.link_gains(X)
    assert (np.diff(gains) <= 0).all()
    bonus = fitted.score_links(X[:2], X, degrees=[0, 3, 1, 2, 999]) - fitted.score_links(X[:2], X)
    assert bonus == pytest.approx(np.tile(gains[range(5), [0, 3, 1, 2, -1]], (2, 1)))


def test_steps_can_be_taken_in_pieces_and_on_sparse_features(net):
    X, A = net.features, net.adjacency
    whole = DDML(alpha=1e-4, random_state=0).partial_fit(X, A, n_steps=100)
    pieces = clone(whole)
    for n_steps in (0, 50, 50):
        pieces.partial_fit(sparse.csr_matrix(X), A, n_steps=n_steps)
    assert pieces.score_links(X, X) == pytest.approx(whole.score_links(X, X))
    assert pieces.link_gains(X) == pytest.approx(whole.link_gains(X))


def test_units_and_origin_do_not_matter(net, fitted):
    X = net.features * 1024 + 2**20
    moved = DDML(random_state=0).fit(X, net.adjacency)
    assert np.mean(moved.predict_degrees(X) == fitted.predict_degrees(net.features)) > 0.9


def test_copies_and_saved_models_agree(net, fitted, tmp_path):
    X = net.features
    model = LinkModel(fitted).fit(net)
    model.save(tmp_path / "model")
    loaded = LinkModel.load(tmp_path / "model")
    assert loaded.suggest("Node 1").equals(model.suggest("Node 1"))
    for other in [loaded.estimator_, pickle.loads(pickle.dumps(fitted))]:
        assert np.array_equal(other.score_links(X, X), fitted.score_links(X, X))
        assert (other.predict_graph(X) != fitted.predict_graph(X)).nnz == 0


def test_a_star_and_tiny_sets_of_new_nodes():
    X = np.array([[0, 0, 5], [1, 1, 5], [2, 2, 5], [3, 3, 5]])
    model = DDML(random_state=0).fit(X, nx.to_numpy_array(nx.star_graph(3)))
    assert model.predict_graph(X).toarray()[0].tolist() == [0, 1, 1, 1]
    assert model.predict_graph(X[:1]).shape == (1, 1)
    assert model.predict_graph(X[:2], n_links=1).nnz == 2


def test_too_few_steps_warn(net):
    with pytest.warns(ConvergenceWarning, match="3 steps"):
        assert not DDML(n_steps=3).fit(net.features, net.adjacency).converged_


def test_bad_input_is_named(net, fitted):
    X = net.features
    for call, message in [
        (lambda: DDML().fit(X, np.ones((200, 200))), "complete"),
        (lambda: DDML().fit(X[1:], net.adjacency), "199 rows"),
        (lambda: fitted.predict_graph(np.zeros((50_000, 4))), "limit is 1,000 nodes"),
        (lambda: fitted.predict_graph(X[:3], n_links=4), "limit is 3 links"),
        (lambda: fitted.score_links(X, X, degrees=[1]), "200 counts"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
