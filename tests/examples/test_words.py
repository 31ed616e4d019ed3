import numpy as np
import pytest

from spml_explore.data import InputError
from spml_explore.examples import make_word_network
from spml_explore.metric import SPML


def test_it_has_the_shape_asked_for_and_repeats():
    net = make_word_network(2000, n_links=9000, n_words=7702, words_per_node=150)
    assert net.features.shape == (2000, 7702)
    assert net.features.nnz / 2000 == pytest.approx(150, rel=0.03)
    assert net.n_links == pytest.approx(9000, rel=0.05)
    assert not net.directed
    assert (make_word_network().features != make_word_network().features).nnz == 0


def test_topic_words_explain_the_links_and_style_words_do_not():
    net = make_word_network()
    model = SPML(metric="diagonal", alpha=0.01, n_steps=3000, random_state=0)
    weights = model.partial_fit(net.features, net.adjacency).feature_importances_
    kinds = np.array([name.split()[0] for name in net.feature_names])
    assert weights[kinds == "topic"].mean() > 5 * abs(weights[kinds == "style"].mean())


def test_too_small_a_network_is_refused():
    with pytest.raises(InputError, match="at least 40 nodes"):
        make_word_network(10)
