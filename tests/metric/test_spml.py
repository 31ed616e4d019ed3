import json
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from spml_explore.data import InputError
from spml_explore.metric import SPML
from spml_explore.metric._base import check_links
from spml_explore.metric._triplets import TripletSampler, suits_terms
from tests.metric.naive_spml import (
    dense,
    naive_descent,
    naive_distances,
    naive_low_rank_descent,
    planted,
    ranking_auc,
)

FORMS = ["full", "diagonal", "low_rank"]
PATH = np.eye(4, k=1) + np.eye(4, k=-1)


def quick(**options):
    return SPML(**{"alpha": 0.05, "n_steps": 300, "random_state": 0} | options)


def matrix(model):
    return dense(model.get_mahalanobis_matrix())


def batches(model, A):
    sampler = TripletSampler(check_links(A, A.shape[0]), model._descent.plan.seed)
    return sampler.draw(0, model.n_steps_ * model.batch_size).reshape(model.n_steps_, -1, 3)


def test_one_step_by_hand():
    # The only triplet is (0, 1, 2), and G = (1, 2)(1, 2)ᵀ − (0, 1)(0, 1)ᵀ = [[1, 2], [2, 3]].
    X, A = [[0, 0], [1, 2], [0, 1]], [[0, 1, 0], [0, 0, 0], [0, 0, 0]]
    model = SPML(alpha=2, prior=1).partial_fit(X, A, n_steps=1)
    np.testing.assert_allclose(matrix(model), [[0.5, -1], [-1, -0.5]])
    np.testing.assert_allclose(model.score_links(X[:1], X), [[0, 5.5, 0.5]])
    np.testing.assert_allclose(model.feature_importances_, [0.5, -0.5])


@pytest.mark.parametrize("average", [False, True])
@pytest.mark.parametrize("metric", ["full", "diagonal"])
@pytest.mark.parametrize(("memory", "psd"), [(None, False), (7, False), (None, True), (7, True)])
@pytest.mark.parametrize("density", [0.4, 1])
def test_the_solver_matches_the_algorithm_as_written(metric, average, memory, psd, density):
    X, A = planted(n_features=13)
    X *= np.random.default_rng(1).random(X.shape) < density
    options = {"average": average, "memory": memory}
    model = quick(metric=metric, alpha=0.7, prior=0.1, batch_size=3, psd=psd, **options)
    model.partial_fit(X, A, n_steps=260)
    expected = naive_descent(
        X, batches(model, A), 0.7, 0.1, diagonal=metric != "full", project_every=25 * psd, **options
    )
    np.testing.assert_allclose(matrix(model), expected, atol=1e-7)


def test_the_shortcut_for_text_matches_the_algorithm_as_written():
    X, A = sparse.random_array((60, 80), density=0.08, format="csr", rng=0), planted()[1]
    assert suits_terms(X)
    scale = np.linspace(1, 2, 80)
    model = quick(metric="diagonal", prior=0.1, scale=scale).partial_fit(X, A, n_steps=60)
    expected = naive_descent(
        X.toarray() / scale, batches(model, A), 0.05, 0.1, diagonal=True, average=True
    )
    np.testing.assert_allclose(model.feature_importances_, expected.diagonal(), atol=1e-9)


@pytest.mark.parametrize("average", [False, True])
def test_the_low_rank_solver_matches_the_algorithm_as_written(average):
    X, A = planted()
    model = quick(rank=2, average=average, batch_size=2).partial_fit(X, A, n_steps=0)
    start, offset = model.components_, 1 + model._descent.plan.spread / 0.05
    model.partial_fit(X, A, n_steps=100)
    expected = naive_low_rank_descent(X, batches(model, A), start, 0.05, offset, average=average)
    np.testing.assert_allclose(model.components_, expected, atol=1e-7)


@pytest.mark.parametrize("psd", [False, True])
def test_it_reaches_the_minimum_of_the_objective(psd):
    X, A = planted(n_nodes=20, n_features=3)
    X[:, 2] = np.random.default_rng(1).standard_normal(20) * dense(A).sum(axis=0) / 5
    linked = dense(A) > 0
    i, j, k = np.nonzero(linked[:, :, None] & ~(linked | np.eye(20, dtype=bool))[:, None, :])
    G = (X[i] - X[j]) ** 2 - (X[i] - X[k]) ** 2

    def objective(weights):
        return 0.05 / 2 * np.sum((weights - 0.2) ** 2) + np.maximum(0, G @ weights + 1).mean()

    bounds = [(0 if psd else None, None)] * 3
    best = optimize.minimize(objective, np.ones(3), method="Nelder-Mead", bounds=bounds).fun
    model = quick(metric="diagonal", prior=0.2, psd=psd, n_steps=5000).fit(X, A)
    assert objective(matrix(model).diagonal()) == pytest.approx(best, rel=0.005)


@pytest.mark.parametrize("metric", FORMS)
@pytest.mark.parametrize("options", [{}, {"alpha": "auto"}, {"psd": True, "memory": 5}])
def test_twice_fifty_steps_equal_a_hundred(metric, options):
    X, A = planted()
    whole = quick(metric=metric, **options).partial_fit(X, A, n_steps=100)
    halves = quick(metric=metric, **options).partial_fit(X, A, n_steps=47)
    halves = pickle.loads(pickle.dumps(halves)).partial_fit(X, A, n_steps=53)
    np.testing.assert_array_equal(matrix(halves), matrix(whole))
    assert halves.n_steps_ == 100


def test_partial_fits_up_to_the_planned_steps_equal_fit():
    X, A = planted()
    model = SPML(random_state=0).partial_fit(X, A, n_steps=0)
    np.testing.assert_allclose(model.feature_importances_, model.prior_)
    assert not model.converged_
    assert model.partial_fit(X, A).converged_
    np.testing.assert_array_equal(matrix(model), matrix(SPML(random_state=0).fit(X, A)))


@pytest.mark.parametrize("metric", FORMS)
@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_every_layout_gives_the_same_metric_and_is_left_alone(metric, layout):
    X, A = planted()
    features, links = layout(X), layout(A + sparse.eye_array(60))
    before = pickle.dumps([features.data, links.data])
    found = quick(metric=metric).fit(features, links)
    np.testing.assert_allclose(matrix(found), matrix(quick(metric=metric).fit(X, dense(A) > 0)))
    assert pickle.dumps([features.data, links.data]) == before


def test_weights_loops_and_stored_zeros_do_not_count():
    X, A = planted()
    messy = sparse.csr_array(dense(A) * np.arange(1, 61) + np.eye(60) + 1)
    messy.data -= 1
    np.testing.assert_array_equal(matrix(quick().fit(X, messy)), matrix(quick().fit(X, A)))


@pytest.mark.parametrize("metric", FORMS)
def test_with_psd_the_embedding_has_the_metric_distances(metric):
    X = np.array([[0, 0, 5], [1, 1, 5], [2, 2, 5], [3, 3, 5]])
    model = SPML(metric=metric, psd=True, random_state=0).fit(X, PATH)
    distances, Z = naive_distances(matrix(model), X, X), model.transform(X)
    assert 0 < distances[0, 1] < distances[0, 2] < np.inf
    np.testing.assert_allclose(naive_distances(np.eye(3), Z, Z), distances, atol=1e-9)
    np.testing.assert_allclose(model.score_links(X, X), -distances, atol=1e-9)


def test_opposites_can_attract():
    sides = np.arange(40) % 2
    model = SPML(random_state=0).fit(sides[:, None], sides[:, None] != sides)
    assert model.feature_importances_[0] < 0
    assert model.score_links([[0]], [[0], [1]]).argmax() == 1


def test_a_diagonal_metric_stays_sparse():
    X = sparse.random_array((60, 50_000), density=0.001, format="csr", rng=0)
    model = quick().partial_fit(X, planted()[1])
    assert model.metric_ == "diagonal"
    assert all(map(sparse.issparse, [model.get_mahalanobis_matrix(), model.components_]))
    assert sparse.issparse(model.transform(X))
    with pytest.raises(InputError, match="at most 10,000 features"):
        quick(metric="full").fit(X, planted()[1])


@pytest.mark.parametrize(
    ("X", "A", "cause"),
    [
        (np.eye(4), np.ones((4, 4)), "complete"),
        (np.eye(4), np.zeros((4, 4)), "empty"),
        (np.eye(4), np.eye(4), "empty"),
        ([[0], [1], [np.nan], [3]], PATH, r"X\[2, 0\] is NaN"),
        (sparse.csr_array([[0], [-np.inf], [2], [3]]), PATH, r"X\[1, 0\] is infinite"),
        (np.eye(5), np.eye(6, k=1), "5 rows, but A has 6 nodes"),
        (np.eye(4), sparse.csr_array(-PATH), "not negative"),
        (np.eye(4), None, "links are missing"),
        ([["a"], ["b"], ["c"], ["d"]], PATH, "cannot be used as features"),
        (1e200 * np.eye(4), PATH, "too extreme"),
    ],
)
def test_bad_input_names_its_cause(X, A, cause):
    with pytest.raises(InputError, match=cause):
        SPML().fit(X, A)


@pytest.mark.parametrize(
    "option", [{"alpha": 0}, {"metric": "diag"}, {"n_steps": 0}, {"rank": 0}, {"scale": [1, 2]}]
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        SPML(**option).fit(*planted())


def test_a_failed_call_leaves_the_model_as_it_was():
    X, A = planted()
    model = quick().fit(X, A)
    scores = model.score_links(X, X)
    with pytest.raises(InputError, match="5 features"):
        model.partial_fit(X[:, :3], A)
    with pytest.raises(InputError, match="n_steps"):
        model.partial_fit(X, A, n_steps=-1)
    with pytest.raises(InputError, match="empty"):
        model.fit(X[:, :3], 0 * A)
    np.testing.assert_array_equal(model.score_links(X, X), scores)


@pytest.mark.parametrize("n_nodes", [3, 50])
@pytest.mark.parametrize("metric", FORMS)
def test_a_star_fits_even_with_constant_features(metric, n_nodes):
    star = np.zeros((n_nodes, n_nodes))
    star[0, 1:] = star[1:, 0] = 1
    for X in planted()[0][:n_nodes], np.ones((n_nodes, 2)), sparse.csr_array((n_nodes, 2)):
        assert np.isfinite(matrix(SPML(metric=metric, random_state=0).fit(X, star))).all()


def test_grid_search_is_pointed_to_evaluate_links():
    X, A = planted()
    search = GridSearchCV(quick(), {"prior": [0]})
    with pytest.raises(ValueError, match="use evaluate_links"):
        search.fit(X, dense(A))


def test_score_is_the_mean_auc_of_the_nodes():
    X, A = planted()
    model, linked = quick().fit(X, A), dense(A) > 0
    scores, others = model.score_links(X, X), ~np.eye(len(linked), dtype=bool)
    nodes = np.flatnonzero(linked.any(axis=1))
    aucs = [roc_auc_score(linked[i, others[i]], scores[i, others[i]]) for i in nodes]
    assert model.score(X, A) == pytest.approx(np.mean(aucs))


def test_too_few_steps_warn():
    with pytest.warns(ConvergenceWarning, match="after 1 step"):
        assert not quick(n_steps=1).fit(*planted()).converged_
    with pytest.warns(ConvergenceWarning):
        assert not quick(alpha=1e-3, n_steps=100).fit(*planted(400, 60)).converged_


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("metric", FORMS)
def test_clones_pickles_and_stored_copies_agree(metric):
    X, A = planted()
    model = quick(metric=metric, scale=np.arange(1, 6), alpha=0.01, n_steps=2000).fit(X, A)
    record, arrays = model._to_stored()
    stored = SPML._from_stored(json.loads(json.dumps(record)), arrays)
    for copy in clone(model).fit(X, A), pickle.loads(pickle.dumps(model)), stored:
        np.testing.assert_array_equal(copy.score_links(X, X), model.score_links(X, X))
    resumed = stored.partial_fit(X, A, n_steps=1)
    assert resumed.n_steps_ == 2001
    np.testing.assert_allclose(matrix(resumed), matrix(model), atol=0.01)


def test_it_is_a_scikit_learn_transformer():
    X, A = planted()
    with pytest.raises(NotFittedError):
        SPML().transform(X)
    pipe = make_pipeline(PCA(), quick(rank=2)).set_output(transform="pandas")
    embedding = pipe.fit_transform(pd.DataFrame(X), A)
    assert list(embedding.columns) == ["spml0", "spml1"]


def test_a_ring_of_fifty_thousand_nodes_needs_little_memory():
    angles = np.linspace(0, 2 * np.pi, 50_000, endpoint=False)
    noise = np.random.default_rng(0).standard_normal((50_000, 2))
    X = np.column_stack([np.cos(angles), np.sin(angles), noise])
    A = sparse.eye_array(50_000, k=1, format="csr") + sparse.eye_array(50_000, k=-1)
    tracemalloc.start()
    model = SPML(random_state=0).fit(X, A)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6
    assert ranking_auc(model, X, A, range(3)) > 0.98


@pytest.mark.parametrize("layout", ["dense", "sparse"])
def test_memory_mapped_input_is_not_copied(layout, tmp_path):
    def mapped(name, array):
        np.save(tmp_path / f"{name}.npy", array)
        return np.load(tmp_path / f"{name}.npy", mmap_mode="r")

    def mapped_csr(name, csr):
        parts = [mapped(name + part, getattr(csr, part)) for part in ("data", "indices", "indptr")]
        return sparse.csr_array(tuple(parts), shape=csr.shape)

    X = np.random.default_rng(0).random((20_000, 250), dtype=np.float32)
    A = sparse.diags_array([1.0] * 250, offsets=range(1, 251), shape=(20_000, 20_000), format="csr")
    on_disk = mapped("X", X) if layout == "dense" else mapped_csr("X", sparse.csr_array(X))
    links = mapped_csr("A", A)
    expected = quick(metric="diagonal").partial_fit(on_disk, links)  # Compiles.
    tracemalloc.start()
    found = quick(metric="diagonal").partial_fit(on_disk, links)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes
    np.testing.assert_array_equal(matrix(found), matrix(expected))
    np.testing.assert_allclose(matrix(found), matrix(quick(metric="diagonal").partial_fit(X, A)))
