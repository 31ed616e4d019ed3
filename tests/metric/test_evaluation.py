import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.random_projection import SparseRandomProjection

from spml_explore.data import AttributeEncoder, InputError, Network, read_network
from spml_explore.examples import make_campus, make_word_network
from spml_explore.metric import (
    DDML,
    Interactions,
    LinkEvaluation,
    LinkModel,
    LinkTrial,
    _ranking,
    evaluate_links,
)
from tests.metric.naive_links import protocol_auc, quick_spml, with_attributes

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
NOTHING = {"year": 0, "dorm": 0, "major": 0, "role": 0}


@pytest.fixture(scope="module")
def campus():
    return make_campus(150, mean_degree=10)


def aucs(result, method):
    return result.scores.loc[result.scores["method"] == method, "auc"].tolist()


def test_scores_follow_the_protocol_written_out_slowly(campus):
    A = campus.adjacency.toarray()

    def features(training):
        return AttributeEncoder().fit(campus.attributes.iloc[training]).transform(campus.attributes)

    def learned(training):
        X = features(training)
        return (
            quick_spml(random_state=0).fit(X[training], A[training][:, training]).score_links(X, X)
        )

    def plain(training):
        X = features(training).toarray()
        return -np.square(X[:, None] - X).sum(axis=2)

    def degree(training):
        return np.tile(A[training].sum(axis=0), (len(A), 1))

    result = evaluate_links(LinkModel(quick_spml()), campus, n_splits=2, n_shuffles=0)
    for method, twin in [("SPML", learned), ("Euclidean", plain), ("Degree", degree)]:
        assert aucs(result, method) == pytest.approx([protocol_auc(A, s, twin) for s in (0, 1)])
        curve = result.roc[result.roc["method"] == method]
        area = np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"])
        assert area == pytest.approx(result.summary()["auc"][method], abs=0.003)
    assert result.importance.empty
    assert result.headline.startswith("AUC 0.")


def test_counts_are_weighted_by_the_tf_idf_of_the_training_nodes():
    net = make_word_network(80, n_words=200, words_per_node=20)

    def plain(training):
        X = TfidfTransformer(sublinear_tf=True).fit(net.features[training]).transform(net.features)
        return (X @ X.T).toarray()

    result = evaluate_links(quick_spml(), net, n_splits=1, baselines=["euclidean", "trees", "rtm"])
    assert result.baseline_auc == pytest.approx(protocol_auc(net.adjacency.toarray(), 0, plain))
    assert result.summary().index.tolist() == ["SPML", "Euclidean", "Boosted trees", "RTM"]
    assert result.importance.index.tolist() == ["words"]


def test_nothing_about_held_out_nodes_reaches_the_fit(campus):
    held_out = np.random.default_rng(0).permutation(150)[:30]
    A = campus.adjacency.toarray()
    A[held_out] = A[:, held_out] = 0
    A[held_out[0], held_out[1]] = A[held_out[1], held_out[0]] = 1
    attributes = campus.attributes.copy()
    attributes.iloc[held_out] = attributes.iloc[held_out[::-1]].to_numpy()
    fits = [
        LinkTrial(LinkModel(quick_spml()), net).fit().estimator.get_mahalanobis_matrix()
        for net in (campus, Network(A, attributes=attributes))
    ]
    np.testing.assert_array_equal(*fits)


def test_the_campus_comes_out_in_the_planted_order():
    result = evaluate_links(LinkModel(), make_campus(), n_splits=2)
    assert result.importance.index.tolist() == ["year", "dorm", "major", "role", "birth month"]
    assert result.explains == ["year", "dorm", "major", "role"]
    assert result.importance["direction"].tolist()[:4] == ["alike"] * 3 + ["opposites"]
    assert result.importance["weight"].abs().sum() == pytest.approx(1)
    assert result.auc > result.baseline_auc + 0.08
    assert result.shuffled_auc == pytest.approx(0.5, abs=0.04)
    assert result.warnings == []
    assert "birth month" in str(result)


def test_the_sampled_fall_is_close_to_that_of_shuffling_by_hand(campus):
    trial = LinkTrial(LinkModel(quick_spml()), campus).fit()
    result = trial.evaluate(baselines=[], n_shuffles=30)
    rng, A = np.random.default_rng(1), campus.adjacency.toarray()
    held_out = np.random.default_rng(0).permutation(150)[:30]
    X, years = trial.model.encoder_.transform(campus.attributes).toarray(), slice(0, 4)

    def shuffled(_):
        X[held_out, years] = X[rng.permutation(held_out), years]
        return trial.estimator.score_links(X, X)

    by_hand = result.auc - np.mean([protocol_auc(A, 0, shuffled) for _ in range(10)])
    assert result.importance["fall"]["year"] == pytest.approx(by_hand, abs=0.025)


def test_random_links_are_said_to_be_no_better_than_shuffled():
    result = evaluate_links(quick_spml(), make_campus(300, weights=NOTHING), n_splits=2)
    assert result.explains == []
    assert "no better than shuffled" in result.headline
    assert "no better than shuffled" in result.warnings[0]


def test_a_tiny_network_is_said_to_be_too_small():
    result = evaluate_links(quick_spml(), make_campus(25, mean_degree=4), n_shuffles=3)
    assert result.explains == []
    assert "too small to tell" in result.warnings[0]


def test_a_column_of_noise_is_not_said_to_explain_the_quakers(data_folder):
    net = read_network(*(data_folder / f"quakers/quaker-{part}.csv" for part in ("edges", "nodes")))
    alarms = 0
    for seed in range(6):
        noise = np.random.default_rng(seed).normal(size=len(net))
        noisy = with_attributes(net, net.attributes[["deathdate"]].assign(noise=noise))
        result = evaluate_links(quick_spml(), noisy, n_splits=3, baselines=[], n_shuffles=8)
        alarms += "noise" in result.explains
    assert alarms == 0


@pytest.mark.parametrize(
    ("estimator", "method"),
    [
        (make_pipeline(PCA(20), quick_spml()), "SPML"),
        (make_pipeline(SparseRandomProjection(28), "passthrough", quick_spml()), "SPML"),
        (DDML(alpha=0.05, prior=0.1, n_steps=3000), "DDML"),
    ],
)
def test_pipelines_and_ddml_are_tested_and_keep_the_names_of_fields(campus, estimator, method):
    result = evaluate_links(LinkModel(estimator), campus, n_splits=1, n_shuffles=4)
    assert result.method == method
    assert result.auc > result.baseline_auc
    assert result.importance.index[0] == "year"


def test_a_product_of_fields_has_its_own_importance():
    net = make_campus(300, weights=NOTHING | {"year": -1.5, "dorm": -1.5, "year × dorm": 5.5})
    model = LinkModel(make_pipeline(Interactions(max_pairs=1), quick_spml()))
    result = evaluate_links(model, net, n_splits=1, baselines=[], n_shuffles=4)
    assert set(result.explains) == {"year", "dorm", "year × dorm"}
    assert "through “year × dorm”" in result.headline


def test_the_learning_baselines_learn(campus):
    ages = np.array([19.0, 20, 21, 22])[campus.attributes["year"].cat.codes]
    net = with_attributes(campus, campus.attributes.assign(year=ages))
    names = ["Euclidean", "SVM", "trees", "ddml"]
    result = evaluate_links(quick_spml(), net, n_splits=1, baselines=names, n_shuffles=0)
    assert result.summary()["auc"][["SVM", "Boosted trees", "DDML"]].min() > 0.72


def test_stepping_a_trial_ends_where_fitting_does_and_a_snapshot_stays_behind(campus):
    model = LinkModel(quick_spml())
    trial = LinkTrial(model, campus, split=1).partial_fit(5)
    early, early_auc = trial.snapshot(), trial.training_auc()
    stepped = trial.partial_fit(2995).evaluate()
    assert early.training_auc() == early_auc < trial.training_auc()
    both = LinkEvaluation.combine([LinkTrial(model, campus).fit().evaluate(), stepped])
    whole = evaluate_links(model, campus, n_splits=2)
    pd.testing.assert_frame_equal(both.scores, whole.scores)
    pd.testing.assert_frame_equal(both.importance, whole.importance)


def test_a_trial_marks_the_true_links_among_its_suggestions(campus):
    trial = LinkTrial(LinkModel(quick_spml()), campus).fit()
    node = trial.held_out[0]
    neighbours = {campus.ids[i] for i in campus.adjacency[[campus.index_of(node)]].indices}
    for plain in (False, True):
        everyone = trial.suggest(node, 1000, plain=plain)
        assert len(everyone) == 149
        assert set(everyone.index[everyone["linked"]]) == neighbours
    assert (everyone["score"] % 2 == 0).all()


def ring(n):
    angles = np.arange(n) * 2 * np.pi / n
    noise = np.random.default_rng(0).normal(size=(n, 2))
    A = sparse.eye_array(n, k=1) + sparse.eye_array(n, k=1 - n)
    return Network(A + A.T, features=np.column_stack([np.cos(angles), np.sin(angles), noise]))


def test_a_ring_of_50000_nodes_is_tested_in_little_memory_on_a_stated_sample():
    net = ring(50_000)
    tracemalloc.start()
    result = evaluate_links(quick_spml(), net, n_splits=1, baselines=["euclidean"], n_shuffles=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert result.auc > 0.95 > result.baseline_auc
    assert set(result.importance.index[:2]) == {"feature 1", "feature 2"}
    assert "a random 400 of its held-out nodes" in result.notes[0]


def test_a_split_with_no_link_to_test_is_skipped_and_reported():
    A = sparse.block_diag([np.eye(4, k=1) + np.eye(4, k=-1), np.zeros((8, 8))])
    net = Network(A, features=np.random.default_rng(0).normal(size=(12, 2)))
    done = []
    result = evaluate_links(quick_spml(), net, progress=lambda *counts: done.append(counts))
    assert 0 < len(result.notes) == 5 - len(aucs(result, "SPML"))
    assert "was skipped" in result.notes[0]
    assert done == [(count, 5) for count in range(1, 6)]


@pytest.mark.parametrize(
    ("A", "cause"),
    [(1 - np.eye(6), "complete"), (np.eye(6), "empty"), (np.eye(4, k=1), "at least 5 nodes")],
)
def test_a_network_with_nothing_to_test_is_refused_with_the_cause(A, cause):
    with pytest.raises(InputError, match=cause):
        evaluate_links(LinkModel(), Network(A, features=np.arange(len(A))[:, None]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"baselines": ["forest"]}, "no baseline 'forest'"),
        ({"n_splits": 0}, "n_splits"),
        ({"test_size": 20}, "test_size"),
        ({"n_shuffles": -1}, "n_shuffles"),
        ({"max_queries": 0}, "max_queries"),
    ],
)
def test_a_bad_option_is_named(campus, options, cause):
    with pytest.raises(InputError, match=cause):
        evaluate_links(LinkModel(), campus, **options)


def test_a_dask_cluster_gives_the_serial_results(campus, monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.setattr(_ranking, "BLOCK_SCORES", 10 * len(campus))
    model = LinkModel(quick_spml())
    serial = evaluate_links(model, campus, n_splits=3, n_shuffles=3)
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **loopback) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        spread = evaluate_links(model, campus, n_splits=3, n_shuffles=3)
        blocks = LinkTrial(model, campus).fit().evaluate(n_shuffles=0)
        tasks = " ".join(
            client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.task_prefixes])
        )
    assert "run_split" in tasks
    assert "rank_block" in tasks
    pd.testing.assert_frame_equal(spread.scores, serial.scores, check_exact=True)
    pd.testing.assert_frame_equal(spread.importance, serial.importance, check_exact=True)
    assert blocks.auc == aucs(serial, "SPML")[0]
