import numpy as np
import pytest
from scipy import sparse

from spml_explore.data import InputError
from spml_explore.metric import _ranking
from spml_explore.metric._baselines import GapScorer
from spml_explore.metric._ranking import FALSE_POSITIVE_RATES, rank_links, rankable
from spml_explore.metric._splits import (
    labelled_pairs,
    links_of,
    pair_keys,
    sample_non_links,
    split_nodes,
)
from tests.metric.naive_links import node_measures


def test_a_worked_case_with_a_tie():
    # Node 0's neighbours score 3 and 1, and the others 3, 2 and 0: (2.5 + 1) of 6 comparisons.
    links = links_of(sparse.coo_array(([1, 1], ([0, 0], [1, 4])), shape=(6, 6)))
    scores = np.array([[9.0, 3, 3, 2, 1, 0]])
    ranking = rank_links(lambda _: scores, links, np.array([0]))
    assert ranking.auc == pytest.approx([3.5 / 6])
    assert ranking.precision == pytest.approx([2 / 5])
    assert ranking.curve[[0, 100, 200]] == pytest.approx([0, 0.5, 1])


@pytest.mark.parametrize("seed", range(12))
def test_measures_match_scikit_learn_whatever_the_ties_scale_and_blocks(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(5, 50))
    links = links_of(rng.random((n, n)) < rng.uniform(0.1, 0.9))
    scores = rng.integers(-1, 2 + 5 ** (seed % 4), size=(n, n)) ** 3 * 10.0 ** rng.integers(-30, 30)
    monkeypatch.setattr(_ranking, "BLOCK_SCORES", 3 * n)
    queries = rankable(links, rng.permutation(n))
    ranking = rank_links(lambda block: scores[block], links, queries)
    measures = [
        node_measures(scores[q], links.toarray()[q], q, FALSE_POSITIVE_RATES) for q in queries
    ]
    aucs, precisions, curves = zip(*measures, strict=True)
    assert ranking.auc == pytest.approx(aucs)
    assert ranking.precision == pytest.approx(precisions)
    assert ranking.curve == pytest.approx(np.mean(curves, axis=0), abs=1e-9)


@pytest.mark.parametrize("scores", [[0, 0.1 + 0.2, 0.3, 0.3], [0, 0, 0, 0]])
def test_scores_equal_but_for_rounding_tie(scores):
    links = links_of(sparse.coo_array(([1], ([0], [1])), shape=(4, 4)))
    assert rank_links(lambda _: np.array([scores]), links, np.array([0])).auc == [0.5]


def test_scores_that_are_not_numbers_are_refused():
    links = links_of(np.eye(3, k=1))
    with pytest.raises(InputError, match="finite score"):
        rank_links(lambda _: np.array([[0, np.nan, 1]]), links, np.array([0]))


@pytest.mark.parametrize("squared", [False, True])
def test_gap_scores_match_the_dense_sum(squared):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 7)) * (rng.random((20, 7)) < 0.4)
    weights, queries = rng.normal(size=7), np.array([4, 0, 19])
    expected = np.abs(X[queries, None] - X) ** (1 + squared) @ weights
    scorer = GapScorer(sparse.csr_array(X), weights, squared=squared)
    assert scorer(queries) == pytest.approx(expected)


@pytest.mark.parametrize("n", [5, 15, 104])
def test_the_held_out_nodes_are_those_of_the_protocol(n):
    training, held_out = split_nodes(n, 0.2, 3)
    assert held_out.tolist() == np.random.default_rng(3).permutation(n)[: n // 5].tolist()
    assert sorted([*training, *held_out]) == list(range(n))


def test_the_only_non_link_is_found_and_a_second_is_an_error():
    A = 1 - np.eye(4)
    A[1, 3] = A[3, 1] = 0
    linked, rng = pair_keys(*A.nonzero(), 4), np.random.default_rng(0)
    assert np.ravel(sample_non_links(linked, 4, 1, rng)).tolist() == [1, 3]
    with pytest.raises(InputError, match="2 unlinked pairs, but the network has only 1"):
        sample_non_links(linked, 4, 2, rng)


@pytest.mark.parametrize("n", [30, 3000])
def test_sampled_pairs_are_distinct_and_rightly_labelled(n):
    links = links_of(sparse.random_array((n, n), density=3 / n, rng=0))
    first, second, linked = labelled_pairs(links, 2000, None, np.random.default_rng(0))
    assert (first < second).all()
    assert len(set(zip(first, second, strict=True))) == first.size == 2 * linked.sum()
    assert ((links + links.T)[first, second] > 0).tolist() == linked.tolist()
