import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spml_explore.data import InputError, Network, SocialLog, load_dataset
from spml_explore.influence import evaluate_influence, influence_graph
from tests.influence import naive

CONSTRUCTIONS = ["retweet", "retweet-follower", "co-mention"]


def small_log():
    """b follows a. c follows nobody, but reposts a."""
    posts = [
        *(("a", item, time, None) for time, item in enumerate("wxyz", 1)),
        ("b", "z", 0, None),
        ("b", "w", 5, "a"),
        ("b", "w", 6, "a"),
        ("b", "x", 7, None),
        ("c", "w", 8, "a"),
        ("c", "y", 9, "a"),
    ]
    follows = Network([[0, 0, 0], [1, 0, 0], [0, 0, 0]], ids="abc")
    return SocialLog(follows, pd.DataFrame(posts, columns=["user", "item", "time", "repost_of"]))


@pytest.mark.parametrize(
    ("construction", "from_a"),
    [
        ("retweet", [0, 1 / 4, 2 / 4]),
        ("retweet-follower", [0, 1 / 4, 0]),
        ("co-mention", [0, 2 / 3, 0]),
    ],
)
def test_worked_example(construction, from_a):
    graph = influence_graph(small_log(), construction=construction, min_items=1)
    assert_allclose(graph.adjacency.toarray(), [from_a, [0, 0, 0], [0, 0, 0]])
    assert graph.attributes["Followers"].tolist() == [1, 0, 0]


@pytest.mark.parametrize(("construction", "share"), [("retweet", 1 / 5), ("co-mention", 2 / 4)])
def test_smoothing_counts_more_items_as_ignored(construction, share):
    graph = influence_graph(small_log(), construction=construction, smoothing=1)
    assert graph.adjacency[0, 1] == pytest.approx(share)


def test_users_with_few_items_get_no_arcs():
    graph = influence_graph(small_log())
    assert graph.n_links == 1
    assert "retweet construction" in str(graph.report) and "1 user with under 3" in str(
        graph.report
    )


@pytest.mark.parametrize("construction", CONSTRUCTIONS)
@pytest.mark.parametrize("seed", range(3))
def test_shares_and_baselines_match_the_definitions(construction, seed):
    rng = np.random.default_rng(seed)
    ids = list("abcdefghi")
    posts = pd.DataFrame(
        {
            "user": rng.choice(ids[:8], 120, p=np.arange(1, 9) / 36),
            "item": rng.integers(12, size=120),
            "time": rng.integers(10, size=120),
            "repost_of": rng.choice([*ids[2:], None, None], 120),
        }
    )
    log = SocialLog(Network(rng.random((9, 9)) < 0.6, ids=ids), posts)
    graph = influence_graph(log, construction=construction, min_items=4)
    shares, reposts = naive.influence_graph(log, construction, 4)
    assert_allclose(graph.adjacency.toarray(), shares)
    assert_allclose(graph.attributes["Mean reposts"], [np.mean(each or [0]) for each in reposts])
    h_index = [max(h for h in range(20) if sum(r >= h for r in each) >= h) for each in reposts]
    assert_array_equal(graph.attributes["H-index"], h_index)


@pytest.mark.parametrize(
    ("construction", "dropped", "message"),
    [
        ("retweet", "repost_of", "whom each repost comes from"),
        ("co-mention", "time", "times"),
        ("auto", "item", "the item"),
        ("likes", [], "must be one of"),
    ],
)
def test_a_construction_names_what_it_lacks(construction, dropped, message):
    log = small_log()
    with pytest.raises(InputError, match=message):
        influence_graph(
            SocialLog(log.follows, log.posts.drop(columns=dropped)), construction=construction
        )


def test_influence_predicts_planted_attention(planted):
    scores = evaluate_influence(planted)
    assert list(scores.index) == ["Influence", "PageRank", "Followers", "H-index", "Mean reposts"]
    assert scores.loc["Influence", "ceiling_r2"] > 0.5
    assert (scores["low"] <= scores["spearman"]).all() and (
        scores["spearman"] <= scores["high"]
    ).all()
    assert scores.loc["Influence", "low"] > 0.2


def test_evaluation_cannot_see_the_future(planted):
    """Once the held-out items change authors at random, no measure predicts anything."""
    posts = planted.posts.copy()
    late = posts["time"] > posts["time"].quantile(0.6)
    originals = posts.index[late & posts["repost_of"].isna()]
    posts.loc[originals, "user"] = np.random.default_rng(0).permutation(
        posts.loc[originals, "user"]
    )
    authors = posts.loc[originals].set_index("item")["user"]
    reposts = posts["repost_of"].notna() & posts["item"].isin(authors.index)
    posts.loc[reposts, "repost_of"] = posts.loc[reposts, "item"].map(authors)
    scores = evaluate_influence(SocialLog(planted.follows, posts))
    assert scores["spearman"].abs().max() < 0.12


def test_too_few_items_to_evaluate():
    with pytest.raises(InputError, match="at least 10 on each side"):
        evaluate_influence(small_log())


def test_cascades(data_folder):
    log = load_dataset("twitter-cascades")
    assert log.posts["item"].nunique() == 569
    assert "co-mention" in str(influence_graph(log).report)
    assert evaluate_influence(log)["spearman"].notna().all()
