import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial.distance import jensenshannon
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from spml_explore.data import InputError, Network, SocialLog, load_dataset
from spml_explore.influence import TwitterRank, evaluate_followees, find_topics, measure_homophily
from spml_explore.influence._follow_walks import Community
from spml_explore.influence._followees import scores_without
from spml_explore.influence._homophily import topic_distance
from tests.influence import naive

FOLLOWS = np.array([[0, 1, 1], [0, 0, 1], [1, 0, 0]])
WORDS = np.array([[8, 2], [5, 5], [2, 8]])
POSTS = [10, 20, 30]


def community(seed, n=15, density=0.25):
    """User 0 follows nobody, user 1 has no words, and user 2 no posts."""
    rng = np.random.default_rng(seed)
    follows = (rng.random((n, n)) < density) & ~np.eye(n, dtype=bool)
    words, posts = rng.gamma(0.5, 20, (n, 3)), rng.integers(1, 40, n)
    follows[0] = words[1] = posts[2] = 0
    return follows, words, posts


def test_worked_example():
    model = TwitterRank().fit(Network(FOLLOWS, ids="abc"), WORDS, POSTS)
    expected = [[0.1098, 0.0761, 0.0877], [0.0649, 0.0655, 0.1322]]
    assert_allclose(model.topic_ranks_.T, expected, atol=5e-5)
    assert_allclose(model.ranks_, np.mean(expected, axis=0), atol=5e-5)
    assert_allclose(model.perceived_by("a"), np.dot([0.8, 0.2], expected), atol=5e-5)
    assert topic_distance(WORDS[0] / 10, WORDS[2] / 10) == pytest.approx(0.6209, abs=5e-5)


@pytest.mark.parametrize("seed", range(5))
def test_ranks_match_the_definition(seed):
    follows, words, posts = community(seed)
    model = TwitterRank(damping=0.7).fit(follows, words, posts)
    expected = naive.twitterrank(follows, words, posts, 0.7)
    assert_allclose(model.topic_ranks_, expected, atol=1e-9)
    assert_allclose(model.ranks_, expected @ words.sum(axis=0) / words.sum(), atol=1e-9)
    assert_array_equal(
        pickle.loads(pickle.dumps(model)).ranks_, clone(model).fit(follows, words, posts).ranks_
    )


def test_identical_users_give_pagerank():
    follows, _, _ = community(0)
    ranks = TwitterRank().fit(follows, np.tile([3, 1], (15, 1)), np.full(15, 7)).ranks_
    expected = nx.pagerank(nx.DiGraph(follows), tol=1e-13, max_iter=1000)
    assert_allclose(ranks / ranks.sum(), list(expected.values()), atol=1e-9)


def test_baselines_match_networkx():
    follows, words, posts = community(1)
    table = TwitterRank().fit(follows, words, posts).compare(2)
    for name, restart in (
        ("PageRank", None),
        ("Topic-sensitive PageRank", dict(enumerate(words[:, 2]))),
    ):
        expected = nx.pagerank(
            nx.DiGraph(follows), personalization=restart, tol=1e-13, max_iter=999
        )
        assert_allclose(table[name], list(expected.values()), atol=1e-9)
    assert_array_equal(table["In-degree"], follows.sum(axis=0))


def test_an_empty_topic_changes_nothing():
    follows, words, posts = community(2)
    padded = TwitterRank().fit(follows, np.c_[words, np.zeros(15)], posts)
    assert not padded.topic_ranks_[:, 3].any()
    assert_allclose(padded.ranks_, TwitterRank().fit(follows, words, posts).ranks_)


@pytest.mark.parametrize(
    ("words", "posts", "message"),
    [
        (WORDS[:2], POSTS, "2 rows for 3 users"),
        (0 * WORDS, POSTS, "all zeros"),
        (WORDS, [1, 2], "each of the 3 users"),
        (WORDS, [1, np.nan, 2], "post_counts"),
    ],
)
def test_unusable_counts_are_refused(words, posts, message):
    with pytest.raises(InputError, match=message):
        TwitterRank().fit(FOLLOWS, words, posts)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning):
        assert not TwitterRank(max_iter=1).fit(*community(0)).converged_


def test_planted_topics_and_their_leaders_are_recovered(planted, planted_topics):
    people = planted.follows.attributes
    model = TwitterRank().fit(planted.follows, planted_topics.counts, planted_topics.post_counts)
    leaders = people.iloc[model.topic_ranks_.argmax(axis=0)]
    assert set(leaders["role"]) == {"topic leader"} and leaders["topic"].is_unique
    first_words = {"space": "orbit", "cooking": "recipe", "football": "goal", "music": "album"}
    for topic, label in zip(leaders["topic"], planted_topics.labels, strict=True):
        assert first_words[topic] in label
    assert people.loc[model.compare()["In-degree"].idxmax(), "role"] == "celebrity"


def test_topics_leave_out_links_mentions_and_stop_words():
    texts = ["The café https://x.org/page @someone &amp; 2024 Café", None]
    posts = pd.DataFrame({"user": ["b", "b"], "text": texts})
    topics = find_topics(SocialLog(Network(FOLLOWS, ids="abc"), posts), n_topics=1)
    assert topics.labels == ["café"]
    assert topics.counts.tolist() == [[0], [2], [0]] and topics.post_counts.tolist() == [0, 2, 0]
    with pytest.raises(InputError, match="no words"):
        find_topics(SocialLog(Network(FOLLOWS, ids="abc"), posts), stop_words=["the", "Café"])


def test_homophily_matches_scipy():
    follows, words, _ = community(3, n=62, density=0.5)
    words[1] = 1
    verdicts = [], []
    for user, followed in enumerate(follows):
        distance = np.sqrt(2) * jensenshannon(words[[user]], words, axis=1)
        groups = (
            (followed, ~followed & (np.arange(62) != user)),
            (followed & follows[:, user], followed & ~follows[:, user]),
        )
        for found, (first, second) in zip(verdicts, groups, strict=True):
            if min(first.sum(), second.sum()) >= 2:
                pair = distance[first], distance[second]
                if followed.sum() > 30:
                    test = stats.ttest_ind(*pair, equal_var=False, alternative="less")
                else:
                    test = stats.mannwhitneyu(*pair, alternative="less", method="asymptotic")
                found.append((test.pvalue < 0.3, pair[0].mean(), pair[1].mean()))
    expected = [(len(found), *np.mean(found, axis=0)) for found in verdicts]
    assert_allclose(measure_homophily(follows, words, level=0.3), expected)


def test_homophily_is_found_only_where_planted(planted, planted_topics):
    shuffled = np.random.default_rng(0).permutation(planted_topics.counts)
    assert measure_homophily(planted.follows, planted_topics.counts)["significant"].iloc[0] > 0.7
    assert measure_homophily(planted.follows, shuffled)["significant"].max() < 0.05


def test_removing_an_arc_by_update_equals_fitting_again():
    follows, words, posts = community(4, density=0.15)
    arcs = np.argwhere(follows)
    everyone = np.tile(np.arange(15), (len(arcs), 1))
    updated = scores_without(Community.checked(follows, words, posts), arcs, everyone, 0.85)
    for row, (follower, followed) in list(enumerate(arcs))[::3]:
        cut = follows.copy()
        cut[follower, followed] = False
        model = TwitterRank().fit(cut, words, posts)
        expected = sum(w * model.compare(t) for t, w in enumerate(model.interests_[follower]))
        for method, scores in updated.items():
            assert_allclose(scores[row], expected[method], atol=1e-8)


def test_topics_help_to_recommend_followees(planted, planted_topics):
    table = evaluate_followees(planted.follows, planted_topics.counts, planted_topics.post_counts)
    assert table.shape == (8, 4)
    assert (
        table.loc["Most followed", "In-degree"] < 0.5 < 5 < table.loc["Least followed", "In-degree"]
    )
    assert (
        table.loc["Nearest in topic", "TwitterRank"] < table.loc["Nearest in topic", "PageRank"] - 1
    )


def test_the_experiment_needs_strangers():
    with pytest.raises(InputError, match="Lower n_strangers"):
        evaluate_followees(FOLLOWS, WORDS, POSTS)


def test_congress(data_folder):
    log = load_dataset("congress-tweets")
    assert (len(log.follows), log.follows.n_links, len(log.posts)) == (319, 29_253, 6510)
    topics = find_topics(log, max_iter=3, random_state=0)
    assert TwitterRank().fit(log.follows, topics.counts, topics.post_counts).converged_
