import gzip
import io

import networkx as nx
import pytest

from spml_explore.data import InputError, Network, read_network
from tests.data.uploads import links_in, upload

GRAPHML = """<?xml version="1.0"?>{doctype}
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="t" for="node" attr.name="team" attr.type="string"><default>red</default></key>
<graph edgedefault="undirected"><node id="a"><data key="t">{team}</data></node><node id="{second}"/>
<edge source="a" target="b"/></graph></graphml>"""


def graphml(doctype="", team="blue", second="b"):
    return upload(GRAPHML.format(doctype=doctype, team=team, second=second), "net.graphml")


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_each_format_gives_the_graph_that_was_written(write, kind):
    graph = kind()
    graph.add_node("007", team="red", age=30)
    graph.add_node("Zoë", team="blue")
    graph.add_node("alone", team="red", age=41)
    graph.add_edge("007", "Zoë", weight=2.5)
    file = io.BytesIO()
    write(graph, file)
    # The name says nothing: the content tells the format.
    net = read_network(upload(gzip.compress(file.getvalue()), "export.gz"))
    assert (net.ids, net.directed) == (["007", "Zoë", "alone"], graph.is_directed())
    assert links_in(net) == {"007 Zoë": 2.5}
    assert net.attributes.equals(Network.from_networkx(graph).attributes)
    assert net.attributes["age"].isna().tolist() == [False, True, False]


def test_graphml_defaults_apply_and_a_node_table_adds_columns():
    net = read_network(graphml(), upload("id,age\nb,30\na,41\n"))
    assert net.attributes.to_dict("index") == {
        "b": {"age": 30, "team": "red"},
        "a": {"age": 41, "team": "blue"},
    }


def test_gml_may_repeat_links_and_labels():
    nodes = 'node [ id 1 label "Zoë" ] node [ id 2 label "Zoë" ]'
    net = read_network(upload(f"graph [ {nodes} {'edge [ source 1 target 2 ] ' * 2}]", "a.gml"))
    assert links_in(net) == {"1 2": 2}


def test_networkx_lists_become_text_and_drawings_are_left_out():
    graph = nx.MultiGraph([(1, 2), (1, 2)])
    graph.add_node(1, tags=["b", "a"], pos=(0.1, 0.2))
    net = Network.from_networkx(graph)
    assert links_in(net) == {"1 2": 2}
    assert net.attributes.loc["1"].to_dict() == {"tags": "a; b"}
    assert "Left out pos" in str(net.report)


def test_a_file_cannot_pull_in_another(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    doctype = f'<!DOCTYPE graphml [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(InputError, match="not valid GraphML"):
        read_network(graphml(doctype, team="&e;"))


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (graphml(second="a"), "lists a more than once"),
        (graphml(team="<"), r"not valid GraphML \(.*line 4"),
        (upload("graph [ node [ id 0 ] ]", "a.gml"), "holds no links"),
        (upload("graph [\nnode [ id 0 side left ] ]", "a.gml"), "line 2: 'left' .* in quotes"),
        (upload("graph [ " + "a [ " * 5000, "a.gml"), "not valid GML"),
    ],
)
def test_a_bad_file_gets_its_cause(file, message):
    with pytest.raises(InputError, match=message):
        read_network(file)
