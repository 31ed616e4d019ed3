import joblib
import numpy as np
import pytest
from scipy import sparse

from spml_explore.data import InputError, load_dataset
from spml_explore.metric import SPML, LinkModel, _tuning, evaluate_links
from spml_explore.metric._base import check_links
from spml_explore.metric._triplets import TripletSampler
from spml_explore.metric._validation import make_folds
from tests.metric.naive_spml import dense, held_out_auc, planted


@pytest.mark.parametrize("metric", ["full", "diagonal", "low_rank"])
def test_the_units_of_all_features_change_nothing(metric):
    X, A = planted()
    scores = [
        SPML(metric=metric, n_steps=500, random_state=0).fit(Z, A).score_links(Z, Z)
        for Z in (X, X * 2.0**40, X * 2.0**-40)
    ]
    np.testing.assert_allclose(scores[1:], [scores[0]] * 2, atol=1e-6)


@pytest.mark.parametrize("n_nodes", [55, 200])
def test_noise_in_huge_units_does_not_drown_the_signal(n_nodes):
    X, A = planted(n_nodes)
    X = X * [1e-4, 1, 1e9, 1e3, 1] + [0, 2000, 1e9, 0, 0]
    model = SPML(random_state=0)
    assert held_out_auc(model, X, A) > 0.9
    assert set(np.argsort(model.feature_importances_)[-2:]) == {0, 1}


def test_a_hundred_useless_features_do_not_drown_the_signal():
    model = SPML(random_state=0)
    assert held_out_auc(model, *planted(150, 102)) > 0.9
    assert model.metric_ == "diagonal"


def entangled(n_nodes):
    """Every feature is nearly the same noise."""
    X, A = planted(n_nodes)
    return X + 300 * X[:, [4]], A


@pytest.mark.parametrize("metric", ["full", "low_rank"])
def test_correlated_features_are_untangled(metric):
    X, A = entangled(150)
    X = np.column_stack([X, X[:, 0] + X[:, 1], np.ones(150)])  # Collinear, and constant.
    model = SPML(metric=metric, random_state=0)
    assert held_out_auc(model, X, A) > 0.95
    assert model.whiten_


@pytest.mark.parametrize("metric", ["full", "low_rank"])
def test_whitening_equals_learning_on_whitened_features(metric):
    X, A = entangled(60)
    variances, directions = np.linalg.eigh(np.cov(X.T))
    Z = X @ (directions / np.sqrt(variances)) @ directions.T
    options = {"metric": metric, "alpha": 0.1, "n_steps": 200, "random_state": 0}
    model = SPML(whiten=True, **options).partial_fit(X, A)
    expected = SPML(**options).partial_fit(Z, A).score_links(Z, Z)
    np.testing.assert_allclose(model.score_links(X, X), expected, atol=1e-5)
    resumed = SPML._from_stored(*model._to_stored()).partial_fit(X, A, n_steps=0)
    np.testing.assert_allclose(resumed.score_links(X, X), expected, atol=1e-5)


def test_a_diagonal_metric_cannot_be_whitened():
    with pytest.raises(InputError, match="whiten=True needs"):
        SPML(metric="diagonal", whiten=True).fit(*planted())


@pytest.mark.parametrize("network", [planted, entangled])
def test_the_settled_options_repeat_the_fit(network):
    X, A = network(60)
    X[:, 3] *= 1000
    model = SPML(random_state=3).fit(X, A)
    settled = {
        name: getattr(model, name + "_") for name in ("metric", "alpha", "prior", "scale", "whiten")
    }
    again = SPML(**settled, n_steps=model.planned_steps_, random_state=3).fit(X, A)
    np.testing.assert_array_equal(again.get_mahalanobis_matrix(), model.get_mahalanobis_matrix())


@pytest.mark.parametrize(("n_nodes", "options"), [(60, {"alpha": 0.25}), (20, {})])
def test_no_search_runs_with_alpha_given_or_on_a_tiny_graph(n_nodes, options, monkeypatch):
    monkeypatch.delattr(_tuning, "score_plans")
    model = SPML(random_state=0, **options).fit(*planted(n_nodes))
    assert model.alpha_ == options.get("alpha", model.alpha_)
    assert model.prior_ > 0


def test_a_given_prior_is_kept():
    assert SPML(prior=0.125, random_state=0).fit(*planted()).prior_ == 0.125


def test_a_fold_never_trains_on_the_nodes_that_it_is_scored_on():
    folds = make_folds(TripletSampler(check_links(planted()[1], 60), seed=0), 5, 1000, 1000)
    held_out = [np.unique(fold.validation[:, 0]) for fold in folds]
    assert sorted(np.concatenate(held_out)) == list(range(60))
    for fold, nodes in zip(folds, held_out, strict=True):
        assert not np.isin(fold.training, nodes).any()


@pytest.mark.parametrize(
    ("n_features", "entries", "form"), [(1000, 10, "full"), (1000, 200, "diagonal")]
)
def test_the_form_is_full_where_that_is_affordable(n_features, entries, form):
    X = sparse.random_array((60, n_features), density=entries / n_features, format="csr", rng=0)
    assert SPML(alpha=1).partial_fit(X, planted()[1], n_steps=0).metric_ == form


def fitted_matrix(**options):
    X, A = planted(100)
    return dense(
        SPML(random_state=0, **options).fit(X * [1, 1, 1, 1, 9], A).get_mahalanobis_matrix()
    )


def test_threads_give_the_serial_result():
    np.testing.assert_array_equal(fitted_matrix(n_jobs=7), fitted_matrix())


def test_a_dask_cluster_gives_the_serial_result():
    distributed = pytest.importorskip("dask.distributed")
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            spread = fitted_matrix()
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    np.testing.assert_array_equal(spread, fitted_matrix())


@pytest.mark.parametrize(
    ("name", "options", "least"),
    [("harvard", {}, 0.854), ("harvard", {"rank": 16}, 0.82), ("search-engines", {}, 0.83)],
)
def test_accuracy_on_the_papers_networks(name, options, least, data_folder):
    model = LinkModel(SPML(random_state=0, **options))
    assert evaluate_links(model, load_dataset(name), baselines=(), n_shuffles=0).auc >= least
