import numpy as np
import pytest
from scipy import sparse

from spml_explore.metric._forms import DiagonalMetric, FullMetric, LowRankMetric
from tests.metric.naive_spml import clip_to_psd, dense, naive_distances

VALUES = np.random.default_rng(0).standard_normal((4, 4))
METRICS = [FullMetric(VALUES + VALUES.T), DiagonalMetric(VALUES[0]), LowRankMetric(VALUES[:2])]
LAYOUTS = [np.asarray, sparse.csr_array]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("query_layout", LAYOUTS)
@pytest.mark.parametrize("candidate_layout", LAYOUTS)
def test_distances_match_the_definition(metric, query_layout, candidate_layout, monkeypatch):
    monkeypatch.setattr(type(metric), "_block_size", lambda *_: 4)
    X = np.random.default_rng(1).integers(-1, 3, (12, 4)).astype(np.float32)
    found = metric.distances(query_layout(X[:3]), candidate_layout(X[2:]))
    expected = naive_distances(dense(metric.matrix()), X[:3], X[2:])
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("metric", METRICS)
def test_components_factor_the_psd_part(metric):
    L, M = dense(metric.components), dense(metric.matrix())
    np.testing.assert_allclose(L.T @ L, clip_to_psd(M), atol=1e-12)
    np.testing.assert_allclose(metric.diagonal(), M.diagonal())


def test_a_tiny_singular_matrix_is_factored():
    origin, across, along = FullMetric(np.full((2, 2), 1e-10)).embed([[0, 0], [1, -1], [1, 1]])
    assert np.sum((across - origin) ** 2) == pytest.approx(0, abs=1e-30)
    assert np.sum((along - origin) ** 2) == pytest.approx(4e-10, rel=1e-12, abs=0)


def test_a_feature_in_huge_units_is_not_mistaken_for_rounding():
    metric = FullMetric(np.diag([1.0, 1e-24]), scale=np.array([1.0, 1e12]))
    assert np.sum(metric.embed([[0, 3e12]]) ** 2) == pytest.approx(9)


def test_distances_far_from_the_origin_keep_their_digits():
    X = 1e12 + np.array([[0.0], [1], [3]])
    assert FullMetric(np.eye(1)).distances(X[1:2], X).tolist() == [[1, 0, 4]]


def test_nearly_empty_queries_stay_sparse_and_agree():
    X = sparse.random_array((30, 2000), density=0.002, format="csr", rng=0)
    metric = DiagonalMetric(np.linspace(-1, 2, 2000))
    expected = metric.distances(X.toarray(), X.toarray())
    np.testing.assert_allclose(metric.distances(X, X), expected, atol=1e-12)
