import numpy as np
import pytest

from spml_explore.data import InputError
from spml_explore.examples import make_degree_network


@pytest.mark.parametrize("n_nodes", [20, 101])
def test_degree_follows_sociability(n_nodes):
    net = make_degree_network(n_nodes, random_state=1)
    degrees = net.adjacency.sum(axis=1)
    assert not net.directed
    assert 2 <= degrees.min() < degrees.max() <= 10
    sociability = net.features[:, net.feature_names.index("sociability")]
    assert np.corrcoef(degrees, sociability)[0, 1] > 0.97


def test_too_few_nodes_are_refused():
    with pytest.raises(InputError, match="from 20"):
        make_degree_network(5)
