import numpy as np
import pytest
from scipy import sparse

from spml_explore.data import InputError
from spml_explore.metric import SPML
from tests.metric.naive_spml import planted, ranking_auc


def crawl_of(X, A):
    rng = np.random.default_rng(0)
    return {
        "features": lambda node: X[node],
        "neighbour": lambda node: A.indices[A.indptr[node] + rng.integers(5)],
        "random_node": lambda: rng.integers(X.shape[0]),
    }


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array, sparse.csr_matrix])
def test_a_crawl_finds_the_features_that_matter(layout):
    X, A = planted(200)
    X *= [1, 0.01, 1, 1000, 1]
    model = SPML(random_state=0).partial_fit_crawl(**crawl_of(layout(X), A), n_steps=200)
    assert ranking_auc(model, X, A) > 0.97


def test_a_crawl_resumes():
    X, A = planted()
    whole = SPML(random_state=0).partial_fit_crawl(**crawl_of(X, A), n_steps=100)
    halves, crawl = SPML(random_state=0), crawl_of(X, A)
    halves.partial_fit_crawl(**crawl, n_steps=50).partial_fit_crawl(**crawl, n_steps=50)
    np.testing.assert_array_equal(halves.get_mahalanobis_matrix(), whole.get_mahalanobis_matrix())


def test_a_crawl_by_hand_skips_lone_nodes_and_known_links():
    points = {"a": [0, 0], "b": [1, 2], "c": [0, 1], "also linked": [9, 9]}
    rng = np.random.default_rng(0)
    model = SPML(alpha=2, prior=1).partial_fit_crawl(
        points.get,
        {"a": "b"}.get,
        lambda: rng.choice(list(points)),
        linked=lambda node, other: other == "also linked",
        n_steps=1,
    )
    np.testing.assert_allclose(model.get_mahalanobis_matrix(), [[0.5, -1], [-1, -0.5]])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"neighbour": lambda node: None}, "no node with both"),
        ({"linked": lambda node, other: True}, "no node with both"),
        ({"features": lambda node: np.ones(1 + node % 2)}, "same features"),
        ({"features": lambda node: [np.nan]}, "NaN"),
    ],
)
def test_a_hopeless_crawl_names_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        SPML().partial_fit_crawl(**crawl_of(*planted()) | change, n_steps=1)


def test_a_crawl_that_breaks_keeps_what_it_learned():
    X, A = planted()
    allowance = iter(range(5000))

    def features(node):
        if next(allowance, None) is None:
            raise TimeoutError
        return X[node]

    model = SPML(random_state=0)
    with pytest.raises(TimeoutError):
        model.partial_fit_crawl(**crawl_of(X, A) | {"features": features}, n_steps=1000)
    assert model.n_steps_ == 140
    assert ranking_auc(model, X, A) > 0.9


@pytest.mark.parametrize("metric", ["full", "diagonal", "low_rank"])
def test_a_short_memory_follows_a_change(metric):
    X, A = planted(200)
    changed = X[:, ::-1]

    def auc_after_change(memory):
        model = SPML(metric=metric, alpha=0.1, memory=memory, random_state=0)
        model.partial_fit(X, A, n_steps=30_000).partial_fit(changed, A, n_steps=400)
        return ranking_auc(model, changed, A)

    assert auc_after_change(100) > 0.97
    assert auc_after_change(None) < 0.85


def test_a_short_memory_follows_features_that_become_correlated():
    X, A = planted(200)
    changed = X + 30 * X[:, [4]]
    model = SPML(memory=100, random_state=0).partial_fit(X, A, n_steps=500)
    before = model.get_mahalanobis_matrix()
    model.partial_fit(changed, A, n_steps=0)
    np.testing.assert_allclose(model.get_mahalanobis_matrix(), before, atol=1e-6)
    assert ranking_auc(model.partial_fit(changed, A, n_steps=1500), changed, A) > 0.97
