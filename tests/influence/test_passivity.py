import pickle

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from spml_explore.data import InputError, Network, load_dataset
from spml_explore.examples import make_social_log
from spml_explore.influence import InfluencePassivity, rank_influence
from tests.influence import naive

WORKED = np.array([[0, 0.5, 0.2], [0, 0, 0.6], [0, 0, 0]])


def random_shares(seed, n=12):
    rng = np.random.default_rng(seed)
    shares = rng.choice([0.1, 0.35, 0.8, 1], (n, n)) * (rng.random((n, n)) < 0.3)
    np.fill_diagonal(shares, 0)
    return shares


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, sparse.coo_array, Network])
def test_worked_example(kind):
    model = InfluencePassivity().fit(kind(WORKED))
    assert_allclose(model.influence_, np.array([13, 24, 0]) / 37, atol=1e-9)
    assert_allclose(model.passivity_, np.array([0, 5, 32]) / 37, atol=1e-9)
    assert model.converged_ and model.n_components_ == 1 and not model.report_


@pytest.mark.parametrize("seed", range(5))
def test_each_iteration_matches_the_definition(seed):
    shares = random_shares(seed)
    given = sparse.csr_array(shares)
    for step, model in zip(range(1, 8), InfluencePassivity().iter_fit(given), strict=False):
        assert model.n_iter_ == step
        assert_allclose(
            (model.influence_, model.passivity_), naive.influence_passivity(shares, step)
        )
    assert_array_equal(given.toarray(), shares)


def test_equal_weights_give_the_degrees():
    arcs = random_shares(0) > 0
    model = InfluencePassivity().fit(0.3 * arcs)
    assert_allclose(model.influence_, arcs.sum(axis=1) / arcs.sum(), atol=1e-8)
    assert_allclose(model.passivity_, arcs.sum(axis=0) / arcs.sum(), atol=1e-8)


def test_components_keep_their_share_and_are_reported():
    model = InfluencePassivity().fit(sparse.block_diag([[[0, 0.01], [0, 0]], WORKED]))
    assert model.influence_components_.tolist() == [1, -1, 0, 0, -1]
    assert model.passivity_components_.tolist() == [-1, 1, -1, 0, 0]
    assert model.influence_[0] == pytest.approx(1 / 3)
    assert "2 components" in str(model.report_) and "do not compare" in str(model.report_)


def test_a_chain_is_connected_but_shares_no_audience():
    assert InfluencePassivity().fit(np.diag([0.5, 0.5], 1)).n_components_ == 2


def test_influence_drains_through_a_weight_of_one_and_the_report_says_so():
    shares = np.zeros((4, 4))
    shares[:2, 2:] = [[1, 0.5], [0.5, 0]]
    model = InfluencePassivity().fit(shares)
    assert model.influence_[1] < 1e-8
    assert "1 arc of weight 1" in str(model.report_)


def test_loops_are_ignored_and_reported():
    model = InfluencePassivity().fit(WORKED + 7 * np.eye(3))
    assert_allclose(model.influence_, np.array([13, 24, 0]) / 37, atol=1e-9)
    assert "3 loops" in str(model.report_)


@pytest.mark.parametrize(
    ("shares", "message"),
    [
        (np.zeros((3, 3)), "undefined: there are no arcs"),
        (WORKED > 0, "undefined: every weight is 1"),
        (Network(WORKED * 5, ids="abc"), "b → c weighs 3"),
        (-WORKED, "not negative"),
        (WORKED[:2], "square"),
    ],
)
def test_unusable_shares_are_refused(shares, message):
    with pytest.raises(InputError, match=message):
        InfluencePassivity().fit(shares)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="iteration 2"):
        model = InfluencePassivity(max_iter=2).fit(WORKED)
    assert not model.converged_


def test_clone_and_pickle():
    model = InfluencePassivity(tol=1e-6).fit(WORKED)
    assert_array_equal(
        pickle.loads(pickle.dumps(model)).influence_, clone(model).fit(WORKED).influence_
    )


def test_pagerank_baseline_runs_against_the_arcs():
    shares = random_shares(1)
    table = rank_influence(shares)
    expected = nx.pagerank(nx.DiGraph(shares.T), tol=1e-13, max_iter=1000)
    assert_allclose(table["PageRank"], list(expected.values()), atol=1e-9)
    assert_array_equal(table["Audience"], (shares > 0).sum(axis=1))


@pytest.mark.parametrize("seed", range(3))
def test_planted_influencers_lead_though_others_have_more_followers(seed):
    log = make_social_log(random_state=seed)
    table = rank_influence(log).assign(role=log.follows.attributes["role"].to_numpy())
    assert set(table.nlargest(4, "Influence")["role"]) == {"influencer"}
    assert set(table.nlargest(4, "Followers")["role"]) == {"celebrity"}
    passivity = table.groupby("role")["Passivity"].mean()
    assert passivity["passive"] > 1.2 * passivity["regular"]


def test_congress(data_folder):
    net = load_dataset("congress-influence")
    assert (len(net), net.n_links) == (475, 13_289)
    assert net.adjacency.max() == pytest.approx(0.131, abs=1e-3)
    assert InfluencePassivity().fit(net).converged_
