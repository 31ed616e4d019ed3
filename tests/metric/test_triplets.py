from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from spml_explore.data import InputError
from spml_explore.metric._base import check_links
from spml_explore.metric._triplets import TripletSampler, differences
from spml_explore.metric._units import column_scales


@pytest.mark.parametrize("seed", range(4))
def test_triplets_come_as_often_as_they_should(seed):
    A = np.random.default_rng(seed).random((7, 7)) < 0.4
    A[0], A[1] = True, False  # Neither a node linked to all, nor one linked to none, can anchor.
    linked = A & ~np.eye(7, dtype=bool)
    anchors = [i for i in range(7) if 0 < linked[i].sum() < 6]
    chances = {
        (i, j, k): 1 / (len(anchors) * linked[i].sum() * (6 - linked[i].sum()))
        for i in anchors
        for j in range(7)
        for k in range(7)
        if linked[i, j] and not linked[i, k] and k != i
    }
    drawn = Counter(map(tuple, TripletSampler(check_links(A, 7), seed).draw(0, 50_000).tolist()))
    assert drawn.keys() == chances.keys()
    for triplet, chance in chances.items():
        assert drawn[triplet] / 50_000 == pytest.approx(chance, rel=0.15)


def test_any_stretch_of_triplets_can_be_drawn_alone():
    sampler = TripletSampler(check_links(np.eye(9, k=1), 9), seed=5)
    np.testing.assert_array_equal(sampler.draw(13, 20), sampler.draw(0, 33)[13:])


def test_a_graph_with_no_anchor_is_refused():
    out_star = np.array([[0, 1, 1], [0, 0, 0], [0, 0, 0]])
    with pytest.raises(InputError, match="both a neighbour and a non-neighbour"):
        TripletSampler(check_links(out_star, 3), seed=0)


def test_differences_of_unsorted_rows_with_repeated_entries():
    X = sparse.csr_array(([1.0, 2, 3, 2, 7], [2, 0, 2, 0, 1], [0, 3, 5, 5]), shape=(3, 3))
    deltas = differences(X, np.array([[0, 1, 2]]), scale=np.array([1, 7, 2.0])).matrix(3)
    assert deltas.toarray().tolist() == [[0, -1, 2], [2, 0, 2]]
    assert deltas.nnz == 4


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_differences_match_subtraction(layout):
    rng = np.random.default_rng(0)
    X, scale = rng.integers(-1, 2, (20, 6)).astype(float), rng.uniform(1, 2, 6)
    i, j, k = (triplets := rng.integers(20, size=(50, 3))).T
    deltas = differences(layout(X), triplets, scale).matrix(6).toarray()
    np.testing.assert_allclose(deltas[::2], (X[i] - X[j]) / scale)
    np.testing.assert_allclose(deltas[1::2], (X[i] - X[k]) / scale)


def test_column_scales():
    normal = np.random.default_rng(0).standard_normal(5000)
    X = np.column_stack([normal > 3, 7 * (normal > 0), 1e9 + 100 * normal, np.full(5000, 1e6 / 3)])
    np.testing.assert_allclose(column_scales(X, seed=0), [1, 7, 250, 1e6 / 3], rtol=0.03)
