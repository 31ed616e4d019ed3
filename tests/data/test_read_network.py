import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spml_explore.data import InputError, Network, _links, read_network
from tests.data.uploads import links_in, upload, workbook

LINKS = "source,target,weight\nann,bob,1.5\nbob,cy,2\ncy,ann,3\ncy,di,4\n"
WEIGHTS = {"ann bob": 1.5, "bob cy": 2, "ann cy": 3, "cy di": 4}
NODES = "id,team,age\nann,red,30\nbob,red,41\ncy,blue,\ndi,blue,25\n"
BODY = LINKS.split("\n", 1)[1]


def read(links, nodes=None, **options):
    return read_network(upload(links), nodes and upload(nodes, "people.csv"), **options)


LINK_FILES = {
    "no header": BODY,
    "plain columns": BODY.replace(",", " "),
    "plain columns, title and header": "Who went from where to which target\n"
    + LINKS.replace(",", " "),
    "plain columns, decimal commas": LINKS.replace(",", " ").replace(".", ","),
    "mixed tabs and spaces": "ann\tbob 1.5\nbob\tcy\t2\ncy ann 3\ncy\tdi\t4\n",
    "european": LINKS.replace(",", ";").replace(".", ","),
    "capitals": "FROM,TO,Weight\n" + BODY,
    "unknown names": "wer,mit wem,Anzahl\n" + BODY,
    "title with a comma": "Contacts, March 2024\n" + LINKS,
    "two-cell title": "Exported on,2024-03-01\n" + LINKS,
    "titles over unknown names": "Export\nMay, by admin\nwer,wen,oft\n" + BODY,
    "snap": "# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\tWeight\n" + BODY.replace(",", "\t"),
    "konect": "% sym weighted\n% 4 4 4\n" + BODY.replace(",", " "),
    "networkx": "ann bob {'weight': 1.5}\nbob cy {'weight': 2}\n"
    "cy ann {'kind': 'x', 'weight': 3}\ncy di {'weight': 4}\n",
    "gephi": "Source,Target,Type,Id,Label,timeset,Weight\nann,bob,Undirected,0,,,1.5\n"
    "bob,cy,Undirected,1,,,2\ncy,ann,Undirected,2,,,3\ncy,di,Undirected,3,,,4\n",
    "pandas index": ",0,1,2\n0,ann,bob,1.5\n1,bob,cy,2\n2,cy,ann,3\n3,cy,di,4\n",
    "r row names": '"a" "b" "w"\n"1" "ann" "bob" 1.5\n"2" "bob" "cy" 2\n'
    '"3" "cy" "ann" 3\n"4" "cy" "di" 4\n',
    "ends last": "day,weight,caller,callee\nMon,1.5,ann,bob\nMon,2,bob,cy\n"
    "Tue,3,cy,ann\nTue,4,cy,di\n",
    "matrix": ",ann,bob,cy,di\nann,0,1.5,3,0\nbob,1.5,0,2,0\ncy,3,2,0,4\ndi,0,0,4,0\n",
    "matrix, shuffled": "name;di;Ann;cy;bob\nann;;;3;1,5\nbob;;1,5;2;\ncy;4;3;;2\ndi;-;;4;\n",
    "matrix, one triangle": ",ann,bob,cy,di\nann,,1.5,3,\nbob,,,2,\ncy,,,,4\ndi,,,,\n",
    "matrix from r": "ann bob cy di\nann 0 1.5 3 0\nbob 1.5 0 2 0\ncy 3 2 0 4\ndi 0 0 4 0\n",
    "matrix, header only": "ann,bob,cy,di\n0,1.5,3,0\n1.5,0,2,0\n3,2,0,4\n0,0,4,0\n",
    "matrix, row labels only": "ann,0,1.5,3,0\nbob,1.5,0,2,0\ncy,3,2,0,4\ndi,0,0,4,0\n",
    "matrix, no labels": "0 1.5 3 0\n1.5 0 2 0\n3 2 0 4\n0 0 4 0\n",
}
NODE_FILES = {
    "id last": "team,age,Person\nred,30,ann\nred,41,bob\nblue,,cy\nblue,25,di\n",
    "title": "Staff list\n\n" + NODES.replace(",", ";"),
    "title with a comma": "Staff, 2024\n" + NODES,
    "title as wide as the table": "Staff, London, 2024\n" + NODES,
    "marked blank": NODES.replace("blue,\n", "blue,N/A\n"),
    "repeated row": NODES + "bob,red,41\n",
    "row with no id": NODES + ",green,50\n",
    "unnamed ids": NODES.removeprefix("id"),
    "padded": NODES.replace(",", " , "),
}


def assert_is_the_clean_network(net):
    assert links_in(net) == WEIGHTS
    assert not net.directed
    assert net.ids == ["ann", "bob", "cy", "di"]
    assert net.attributes.iloc[:, 0].tolist() == ["red", "red", "blue", "blue"]
    np.testing.assert_array_equal(net.attributes.iloc[:, 1].astype(float), [30, 41, np.nan, 25])
    assert net.attributes.shape == (4, 2)


@pytest.mark.parametrize("variation", LINK_FILES)
def test_variations_of_the_links_give_the_same_network(variation):
    assert_is_the_clean_network(read(LINK_FILES[variation], NODES))
    if "no labels" not in variation:
        assert links_in(read(LINK_FILES[variation])) == WEIGHTS


@pytest.mark.parametrize("variation", NODE_FILES)
def test_variations_of_the_nodes_give_the_same_network(variation):
    assert_is_the_clean_network(read(LINKS, NODE_FILES[variation]))


def test_files_with_no_headers_in_the_wrong_order_or_gzipped(tmp_path):
    assert_is_the_clean_network(read(BODY, NODES.split("\n", 1)[1]))
    assert_is_the_clean_network(read(NODES, LINKS))
    (tmp_path / "links.csv.gz").write_bytes(gzip.compress(LINKS.encode()))
    (tmp_path / "people.csv").write_text(NODES)
    assert_is_the_clean_network(
        read_network(str(tmp_path / "links.csv.gz"), nodes=tmp_path / "people.csv")
    )


def test_one_workbook_holds_links_and_nodes():
    links, nodes = ([line.split(",") for line in text.splitlines()] for text in (LINKS, NODES))
    book = workbook(About=[["Made in 2024"]], Staff=nodes, Sheet3=links, Empty=[])
    net = read_network(book)
    assert_is_the_clean_network(net)
    assert "Did not read book.xlsx [About]" in str(net.report)
    assert_is_the_clean_network(read_network(book, book))
    links[0] = ["wer", "wen", "oft"]
    assert_is_the_clean_network(read_network(workbook(Sheet1=nodes, Sheet2=links)))


def test_ids_are_spelled_as_given():
    net = read("\ufeffSource; Target\r\n007;NA\r\n7;Zoë\r\n")
    assert net.ids == ["007", "NA", "7", "Zoë"]
    assert links_in(net) == {"007 NA": 1, "7 Zoë": 1}


def test_repeated_links_add_up_and_are_reported():
    rows = "a,b,1\na,b,2\nb,a,4\n"
    directed, undirected = read(rows, directed=True), read(rows)
    assert links_in(directed) == {"a b": 3, "b a": 4}
    assert links_in(undirected) == {"a b": 7}
    assert "Merged 1 repeated link" in str(directed.report)
    assert "Merged 2 repeated links" in str(undirected.report)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a,b\n", 1),
        ("a,b\nc,d\n", 2),
        ("1 2\n2 3\n", 2),
        ("0 1\n2 3\n3 4\n", 3),
        ("0,1\nann,bob\nbob,cy\n", 2),
        ("1 2 1\n2 3 1\n1 3 2\n", 3),
        ("x,y\na,b\nb,c\nc,a\n", 3),
        ("a,b\nc,a\nd,c\n", 3),
        ("wer,wen\n1,2\n3,4\n", 2),
        ("#a #b\n#b #c\n", 2),
        ("Ann Lee,Bo Li\nBo Li,Cy Young\n", 2),
        ("a b\nb c 2\n", 2),
        ("Total,a,3\nb,c,1\nc,a,1\nTotal,b,2\n", 4),
    ],
)
def test_the_first_row_is_a_link_unless_it_is_a_header(text, count):
    assert read(text).n_links == count


def test_the_user_settles_what_the_reader_would_guess():
    text = "a,b,c,calls,mails\nx,y,z,1,5\ny,z,x,2,6\n"
    net = read(text, source="C", target=0, weight="mails", directed=True)
    assert links_in(net) == {"z x": 5, "x y": 6}
    assert set(read(LINKS, weight=False).adjacency.data) == {1}
    assert read("x,y\na,b\nb,c\nc,a\n", header=False).n_links == 4


def test_gephis_type_column_gives_the_direction():
    net = read("Source,Target,Type\na,b,Directed\nb,c,Undirected\n")
    assert links_in(net) == {"a b": 1, "b c": 1, "c b": 1}
    assert read("0,1,0\n0,0,1\n1,0,0\n").directed


def test_a_time_is_not_taken_for_a_weight():
    net = read("from,to,timestamp\na,b,1700000000\n")
    assert links_in(net) == {"a b": 1}
    assert "left out the links' timestamp" in str(net.report)


def test_the_least_weight_applies_after_merging_and_keeps_the_nodes():
    net = read("a,b,1\nb,a,1\nb,c,1\nc,d,-3\n", min_weight=2)
    assert links_in(net) == {"a b": 2}
    assert net.ids == ["a", "b", "c", "d"]
    assert "Left out 1 of 2 links" in str(net.report)


def test_nothing_is_dropped_or_shifted_in_silence():
    net = read(LINKS + "di,eve,1\nann,,2\nBOB,di,\ndi,di,2\nann,di,0\n", NODES + "fay,red,60\n")
    assert links_in(net) == WEIGHTS | {"di eve": 1, "bob di": 1, "di di": 2}
    assert net.attributes.loc["eve"].isna().all()
    assert net.attributes.loc["fay", "age"] == 60
    for told in (
        "lacks 1 linked node (eve)",
        "empty end (row 7: 'ann')",
        "read 'BOB' as 'bob'",
        "blank weights as 1 (row 8)",
        "to itself (di)",
        "1 link of weight 0",
        "1 node with no link (fay)",
    ):
        assert told in str(net.report)


def test_row_numbers_are_not_taken_for_whole_number_ids():
    net = read("from,to\n1,2\n2,3\n", ",who,team\n1,3,red\n2,1,blue\n3,2,blue\n")
    assert net.attributes["team"].to_dict() == {"3": "red", "1": "blue", "2": "blue"}


def test_columns_are_typed_and_names_are_shown():
    people = "id;Name;zip;pay;since\n1;Ann;02139;1.200,5;13.01.2020\n2;Ann;10001;900;1.2.2021\n"
    net = read("1 2\n2 3\n3 4\n", people + "3;Cy;;;\n4;Di;;;\n")
    assert net.names == ["Ann (1)", "Ann (2)", "Cy", "Di"]
    assert net.attributes.iloc[0].tolist() == ["Ann", "02139", 1200.5, pd.Timestamp(2020, 1, 13)]


@pytest.mark.parametrize(
    ("links", "nodes", "options", "message"),
    [
        ("source,target\n", None, {}, "header but no rows"),
        ("who,whom\n", NODES, {}, "header but no rows"),
        ("ann\nbob\n", None, {}, "only one column"),
        (NODES, None, {}, "looks like a table of nodes"),
        (LINKS, LINKS, {}, "Both .* list links"),
        (LINKS, NODES + "bob,blue,41\n", {}, r"'bob' appears more than once.*rows 3, 6"),
        (LINKS, "id,team\n1,red\n2,blue\n", {}, "No column of people.csv holds the nodes"),
        (LINKS + "a,b,-1\n", None, {}, "row 6: the weight -1 is negative"),
        (LINKS + "a,b,lots\n", None, {}, "row 6, weight: 'lots' is not a number"),
        (LINKS, None, {"min_weight": 9}, "the heaviest is 4"),
        (LINKS, None, {"min_weight": float("nan")}, "must be 0 or more"),
        (LINKS, None, {"weight": "calls"}, "no column 'calls' for weight"),
        ("source,weight\na,1\nb,2\n", None, {}, "a column for each end"),
        ("a,b\nLee, Ann,b\nb,c\n", None, {}, "row 2: there are more cells"),
        ("1 2 3 4\n2 3\n3 4 5\n4 5\n5 1\n", None, {}, "Give one link a row"),
        ('from,to\na,"b\nb,c"\n', None, {}, "row 2: the id .* runs over several lines"),
        (",x,y,z\na,1,0,1\nb,0,1,1\n", None, {}, "rows and columns name different nodes"),
        (",a,b\na,0,-1\nb,1,0\n", None, {}, "row 2: '-1' is no weight"),
        ("<!DOCTYPE html><html>", None, {}, "a web page"),
        ('{"nodes": []}', None, {}, "is JSON"),
        ("*Vertices 3\n", None, {}, "Pajek"),
    ],
)
def test_a_bad_file_gets_its_cause(links, nodes, options, message):
    with pytest.raises(InputError, match=message):
        read(links, nodes, **options)


def test_too_many_nodes_are_refused(monkeypatch):
    monkeypatch.setattr(_links, "MAX_NODES", 3)
    with pytest.raises(InputError, match="4 nodes, and the limit is 3"):
        read(LINKS)


@pytest.mark.parametrize("index", [None, "id", "unnamed"])
def test_frames_keep_their_types_and_are_not_modified(index):
    edges, nodes = (
        pd.read_csv(upload(LINKS)),
        pd.read_csv(upload(NODES), dtype={"team": "category"}),
    )
    if index:
        nodes = nodes.set_index("id").rename_axis(None if index == "unnamed" else "id")
    before = edges.copy(), nodes.copy()
    net = Network.from_frames(edges, nodes)
    assert_is_the_clean_network(net)
    assert net.attributes["team"].dtype == "category"
    assert edges.equals(before[0])
    assert nodes.equals(before[1])


def test_a_square_frame_is_an_adjacency_matrix():
    matrix = pd.read_csv(upload(LINK_FILES["matrix"]), index_col=0)
    assert links_in(Network.from_frames(matrix)) == WEIGHTS


def test_frames_of_numbers_use_the_index_not_a_column_that_happens_to_match():
    edges = pd.DataFrame([[0, 1], [1, 2]])
    net = Network.from_frames(edges, pd.DataFrame({"year": [2, 0, 1, 1, 2]}))
    assert links_in(net) == {"0 1": 1, "1 2": 1}
    assert net.attributes["year"].tolist() == [2, 0, 1, 1, 2]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6), st.integers(1, 9)), min_size=1),
    st.booleans(),
)
def test_merging_agrees_with_networkx(rows, directed):
    net = read(
        "source,target,weight\n" + "".join(f"{a},{b},{w}\n" for a, b, w in rows), directed=directed
    )
    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    graph.add_weighted_edges_from((str(a), str(b), w) for a, b, w in rows)
    np.testing.assert_array_equal(net.adjacency.toarray(), nx.to_numpy_array(graph, net.ids))
