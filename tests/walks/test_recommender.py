import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from spml_explore.data import Events, InputError, load_dataset, read_events
from spml_explore.examples import make_tastes
from spml_explore.walks import Adsorption, AdsorptionRecommender, evaluate_recommendations
from spml_explore.walks._popularity import BASELINES

WORKED = np.array([[1, 1, 0], [0, 1, 1]])
SETTINGS = [
    {},
    {"dummy": 0.0, "hub_damping": 1.0, "focus": 1.0},
    {"dummy": 0.1, "injection": 0.2, "hub_damping": 0.5, "focus": 3.0},
]


def random_views(seed):
    """Weighted views, with a user and an item that have none."""
    rng = np.random.default_rng(seed)
    views = rng.integers(1, 4, (12, 16)) * (rng.random((12, 16)) < 0.3)
    views[-1] = views[:, -1] = 0
    return views


def scores_by_adsorption(views, user, *, focus, **options):
    """Run Adsorption on the whole graph, then take the user's first two steps by hand."""
    n, m = views.shape
    graph = np.block([[np.zeros((n, n)), views], [views.T, np.zeros((m, m))]])
    labels = Adsorption(**options).fit(graph, np.r_[np.full(n, -1), range(m)]).label_distributions_
    if focus == 1:
        return labels[user]
    degrees, stay = np.maximum(views.sum(axis=0), 1), 1 - options["dummy"]
    odds = options["injection"] / (1 - options["injection"]) / degrees ** options["hub_damping"]
    first = stay * views[user] / views[user].sum()
    routes = first * stay / (1 + odds) * views / degrees
    arrivals, others = routes.sum(axis=1), np.arange(n) != user
    focused = (routes[others] ** (1 / focus)).sum(axis=1) ** focus
    arrivals[others] = focused / focused.sum() * arrivals[others].sum()
    return first * stay * odds / (1 + odds) + arrivals @ labels[:n]


def test_worked_example():
    plain, dummy = (AdsorptionRecommender.named(f"Adsorption-{x}").fit(WORKED) for x in "ND")
    assert_allclose(plain.score_items(0), np.array([7, 6, 2]) / 15)
    assert_allclose(dummy.score_items(0), [0.1865, 0.1395, 0.0228], atol=5e-5)
    assert plain.recommend([0, 1]).tolist() == [[2], [0]]
    views = sparse.csr_array(WORKED.astype(float))
    assert [score(views, views)[0, 2] for score in BASELINES.values()] == [1, 1, 0.5]


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("seed", range(2))
def test_scores_are_those_of_adsorption(settings, seed):
    views = random_views(seed)
    model = AdsorptionRecommender(**settings).fit(views)
    expected = [scores_by_adsorption(views, user, **model.get_params()) for user in range(4)]
    assert_allclose(model.score_items(range(4)), expected, atol=1e-8)


@pytest.mark.parametrize("settings", SETTINGS)
def test_explanations_sum_to_the_scores(settings):
    views = random_views(2)
    model = AdsorptionRecommender(**settings).fit(views)
    parts = model.explain(3, k=5)
    assert_array_equal(parts.index, model.recommend(3, k=5))
    assert_array_equal(parts.columns, views[3].nonzero()[0])
    assert_allclose(parts.sum(axis=1), model.score_items(3)[parts.index], atol=1e-8)


@pytest.mark.parametrize("dummy", [0, 0.5])
def test_the_plain_walk_splits_into_one_walk_from_each_viewed_item(dummy):
    chain = np.eye(6, 7) + np.eye(6, 7, 1)
    model = AdsorptionRecommender(focus=1, dummy=dummy).fit(chain)
    parts = model.explain(viewed=[0, 1])
    for item in (0, 1):
        alone = model.explain(viewed=[item]).loc[parts.index, item]
        assert_allclose(parts[item], alone / 2, rtol=0.02)
    assert (parts.to_numpy() > 0).all()


def test_only_the_item_that_leads_somewhere_gets_the_credit():
    model = AdsorptionRecommender().fit([[1, 1, 0, 0], [0, 0, 1, 1]])
    table = model.suggest(viewed=[0, 2])
    assert dict(zip(table["item"], table["because"], strict=True)) == {1: [0], 3: [2]}


def test_recommendations_are_unseen_best_first_and_the_same_in_a_batch():
    views = random_views(3)
    given = sparse.csr_matrix(views)
    model = AdsorptionRecommender().fit(given)
    best, scores = model.recommend(range(12), k=6), model.score_items(range(12))
    for user, items in enumerate(best):
        assert not views[user, items].any()
        assert_allclose(
            scores[user, items], np.sort(scores[user, views[user] == 0])[::-1][:6], atol=1e-9
        )
        assert_array_equal(model.recommend(user, k=6), items)
    assert_array_equal(given.toarray(), views)
    assert_array_equal(pickle.loads(pickle.dumps(model)).recommend(range(12), k=6), best)
    assert_array_equal(clone(model).fit(views).recommend(range(12), k=6), best)


def test_users_who_have_seen_nothing_or_everything():
    model = AdsorptionRecommender().fit([[0, 0, 0], [1, 1, 1], [0, 1, 1], [0, 0, 1]])
    assert model.recommend([0, 1, 2]).tolist() == [[2, 1, 0], [-1, -1, -1], [0, -1, -1]]
    assert model.recommend(1).size == model.recommend([]).size == 0
    assert model.suggest(1).empty
    assert model.suggest(viewed=[])["item"].tolist() == [2, 1, 0]


def test_a_huge_sparse_log_is_never_dense():
    views = sparse.random_array((100_000, 100_000), density=2e-5, rng=0, format="csr")
    tracemalloc.start()
    model = AdsorptionRecommender().fit(views)
    assert model.recommend(range(20)).shape == (20, 10)
    assert len(model.suggest(viewed=[1, 2, 3])) == 10
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6


def test_planted_tastes_are_recovered_by_name():
    model = AdsorptionRecommender().fit(make_tastes(random_state=0))
    table = model.suggest(viewed=["Western 4", "Western 9", "Western 12"], k=5)
    assert table["item"].str.startswith("Western").sum() >= 4
    with pytest.raises(InputError, match=r"no item 'Wester 4'\. Did you mean 'Western 4'"):
        model.suggest(viewed=["Wester 4"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.recommend([2]), "no user 2. Positions run from 0 to 1"),
        (lambda model: model.recommend(-1), "no user -1"),
        (lambda model: model.recommend(0, k=0), "k must be a whole number"),
        (lambda model: model.explain(), "either one user or"),
        (lambda model: model.fit(0 * WORKED), "no views"),
        (lambda model: model.set_params(injection=1).fit(WORKED), "injection"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call(AdsorptionRecommender().fit(WORKED))


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning):
        AdsorptionRecommender(max_iter=1).fit(WORKED).recommend(0)


def test_baselines_match_their_definitions():
    seen = random_views(4) > 0
    viewers = [set(column.nonzero()[0]) for column in seen.T]
    definitions = {
        "Global popularity": lambda x, mine: len(x),
        "Local popularity": lambda x, mine: sum(len(x & y) for y in mine),
        "Local rare": lambda x, mine: sum(len(x & y) / len(x | y) for y in mine),
    }
    views = sparse.csr_array(seen.astype(float))
    for name, score in definitions.items():
        expected = [
            [score(x, [viewers[i] for i in row.nonzero()[0]]) for x in viewers] for row in seen
        ]
        assert_allclose(BASELINES[name](views, views), expected)


def test_evaluation_worked_by_hand():
    histories = {"p": "ab" + "cx", "q": "ac" + "ba", "r": "b" + "ac"}
    rows = [
        (user, item, time) for user, items in histories.items() for time, item in enumerate(items)
    ]
    events = Events(pd.DataFrame(rows[::-1], columns=["source", "target", "time"]))
    result = evaluate_recommendations({}, events, k=1, max_k=2, baselines="Global popularity")
    # x was never viewed early and q had seen a, so the targets are {c}, {b} and {a, c}.
    assert_allclose(result.curves["precision"], [1, (0.5 + 0.5 + 1) / 3])
    assert_allclose(result.curves["recall"], [(1 + 1 + 0.5) / 3, 1])
    assert result.by_activity[["views", "users", "recall"]].to_numpy().tolist() == [
        ["1", 1, 0.5],
        ["2–4", 2, 1],
    ]
    with pytest.raises(InputError, match="No user can be tested"):
        evaluate_recommendations(AdsorptionRecommender(), (WORKED, WORKED))


@pytest.mark.parametrize("split", ["per_user", "global"])
def test_adsorption_beats_popularity_on_planted_tastes(split):
    result = evaluate_recommendations(
        AdsorptionRecommender(), make_tastes(random_state=0), split=split, max_users=300
    )
    precision = result.scores["precision"]
    assert precision["Adsorption"] > 1.2 * precision["Global popularity"]
    assert result.n_users == 300 and "sample of 300" in str(result.report)


def test_movielens(data_folder):
    views = load_dataset("movielens")
    assert len(views.table) == 100_004
    result = evaluate_recommendations(
        AdsorptionRecommender(), views, baselines=["Local popularity"]
    )
    precision = result.scores["precision"]
    assert precision["Adsorption"] > max(0.22, precision["Local popularity"])


def test_a_number_that_could_be_a_name_or_a_position_is_refused():
    views = pd.DataFrame({"user": [1, 1, 2, 2], "item": list("abbc"), "time": range(4)})
    model = AdsorptionRecommender().fit(read_events(views))
    with pytest.raises(InputError, match="could be a position or the user '1'"):
        model.suggest(1)
    assert model.suggest("1")["item"].tolist() == ["c"]
