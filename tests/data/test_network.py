import numpy as np
import pandas as pd
import pytest

from spml_explore.data import InputError, Network
from tests.data.uploads import links_in

ARCS = np.array([[0, 2, 0], [0, 0, 3], [1, 0, 0]])


@pytest.fixture
def net():
    return Network(
        ARCS,
        ids="abc",
        names=["Ann", "a", None],
        attributes=pd.DataFrame({"age": [30, 41, 25]}),
        features=np.eye(3),
    )


def test_a_node_is_found_by_id_or_by_its_distinct_name(net):
    assert net.names == ["Ann", "a (b)", "c"]
    assert [net.index_of(node) for node in ("Ann", "a", "a (b)", "c")] == [0, 0, 1, 2]
    with pytest.raises(InputError, match=r"no node 'Anne'\. Did you mean 'Ann'"):
        net.index_of("Anne")


@pytest.mark.parametrize("nodes", [[2, 0], ["c", "Ann"], np.array([2, 0])])
def test_a_subgraph_keeps_everything_in_step(net, nodes):
    part = net.subgraph(nodes)
    assert (part.ids, part.names, links_in(part)) == (["c", "a"], ["c", "Ann"], {"c a": 1})
    assert part.attributes["age"].to_dict() == {"c": 25, "a": 30}
    assert part.features.tolist() == [[0, 0, 1], [1, 0, 0]]
    assert net.subgraph(net.attributes["age"] < 40).ids == ["a", "c"]


def test_an_undirected_link_or_loop_counts_once(net):
    assert (net.directed, net.n_links) == (True, 3)
    assert repr(Network([[1, 1], [1, 0]])) == "<Network: 2 nodes, 2 links, 0 attributes>"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ids": "aab"}, "these repeat: a"),
        ({"features": np.eye(2)}, "2 rows of features for 3 nodes"),
        ({"features": [1, 2, 3]}, "features must be a matrix"),
        ({"directed": False}, "symmetric"),
    ],
)
def test_parts_that_do_not_fit_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Network(ARCS, **options)


def test_attributes_indexed_by_id_are_put_in_the_nodes_order():
    attributes = pd.DataFrame({"age": [25, 30, 41]}, index=["c", "a", "b"])
    assert Network(ARCS, ids="abc", attributes=attributes).attributes["age"].tolist() == [
        30,
        41,
        25,
    ]
