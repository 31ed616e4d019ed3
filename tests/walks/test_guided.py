import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score

from spml_explore.data import InputError, Network
from spml_explore.examples import make_campus
from spml_explore.metric import SPML, LinkModel
from spml_explore.walks import GuidedWalk, RandomWalk, evaluate_guided_walk
from spml_explore.walks._guided_evaluation import _measure

MODEL = LinkModel(SPML(alpha=0.01))


@pytest.fixture(scope="module")
def campus():
    """Its first student has no links."""
    net = make_campus(200)
    linked = np.arange(200) > 0
    return Network(net.adjacency * np.outer(linked, linked), ids=net.ids, attributes=net.attributes)


@pytest.fixture(scope="module")
def walk(campus):
    return GuidedWalk(MODEL, strength=1).fit(campus)


def test_links_are_weighted_by_their_standardised_distance(campus, walk):
    rows, columns = campus.adjacency.nonzero()
    logs = np.log(walk.network_.adjacency[rows, columns] / campus.adjacency[rows, columns])
    assert_allclose([logs.mean(), logs.std()], [0, 1], atol=0.01)
    pairs = zip(rows[:30], columns[:30], strict=True)
    scores = [walk.model_.score_pair(campus.ids[i], campus.ids[j]) for i, j in pairs]
    assert np.corrcoef(scores, logs[:30])[0, 1] > 0.999
    assert not walk.network_.directed


def test_without_guidance_it_is_the_plain_walk(campus, walk):
    unguided = GuidedWalk(FrozenEstimator(walk.model_), strength=0).fit(campus)
    assert_allclose(unguided.proximity(5), RandomWalk().fit(campus).proximity(5))
    with pytest.raises(InputError, match="already seen"):
        evaluate_guided_walk(unguided, campus)
    with pytest.raises(InputError, match="other nodes"):
        unguided.fit(campus.subgraph(range(50)))


def test_a_newcomer_and_a_node_without_links_start_from_the_nearest(campus, walk):
    newcomer = campus.attributes.iloc[0].to_dict()
    seeds = walk.seeds(newcomer)
    assert sum(seeds.values()) == pytest.approx(10)
    assert seeds == walk.seeds(campus.ids[0])
    nearest = walk.model_.suggest(campus.ids[0], 5).index
    assert {campus.index_of(node) for node in nearest} <= set(seeds)
    assert len(walk.closest(newcomer, 7)) == 7


def test_the_evaluation_finds_signal_only_where_there_is_some(campus):
    options = {"n_splits": 1, "max_queries": 60}
    auc = (
        evaluate_guided_walk(GuidedWalk(MODEL), campus, **options).set_index(["task", "method"]).auc
    )
    assert auc["newcomers", "Guided walk"] > auc["newcomers", "Plain walk"] + 0.1
    assert auc["hidden links", "Guided walk"] > auc["hidden links", "Plain walk"]
    strangers = make_campus(200, weights={"year": 0, "dorm": 0, "major": 0, "role": 0})
    assert evaluate_guided_walk(GuidedWalk(MODEL), strangers, **options).auc.max() < 0.65


def test_ties_are_scored_at_chance():
    scores, linked = np.repeat([3.0, 2, 1], [6, 8, 6]), np.arange(20) % 4 == 0
    assert_allclose(_measure(scores, linked), [roc_auc_score(linked, scores), 0.3])


def test_a_network_without_attributes_is_refused(campus):
    with pytest.raises(InputError, match="attributes"):
        GuidedWalk().fit(Network(campus.adjacency, attributes=pd.DataFrame(index=range(200))))
