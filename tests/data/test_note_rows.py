"""Notes at the ends of a table of nodes are skipped, and odd nodes there are not."""

import pandas as pd
import pytest

from spml_explore.data import read_network
from tests.data.uploads import upload

LINKS = "source,target\n" + "".join(f"p{i},p{i + 1}\n" for i in range(19))
PEOPLE = [f"p{i},{('Sales', 'Design')[i % 2]},{20 + i}" for i in range(20)]
QUALTRICS = [
    "Response ID,Which team are you in?,How old are you?",
    '"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"',
]


def read(above=(), below=(), links=LINKS):
    lines = ["id,team,age", *above, *PEOPLE, *below]
    return read_network(upload(links), upload("\n".join(lines), "people.csv"))


@pytest.mark.parametrize(
    ("above", "below", "rows"),
    [
        (QUALTRICS, [], "rows 2, 3"),
        (["(text),(text),(years)"], [], "row 2"),
        ([], ["(20 rows)"], "row 22"),
        ([], ["Source: HR system"], "row 22"),
        (["string,string,int"], ["Exported by HR, 3 May 2024"], "rows 2, 23"),
    ],
)
def test_notes_give_the_clean_network_and_are_reported(above, below, rows):
    net, clean = read(above, below), read()
    assert list(net.ids) == list(clean.ids)
    pd.testing.assert_frame_equal(net.attributes, clean.attributes)
    assert f"skipped notes ({rows}:" in str(net.report)


@pytest.mark.parametrize(
    ("above", "below", "node"),
    [
        (["p99,Sales,about forty"], [], "p99"),
        (["p99,Legal,"], [], "p99"),
        (["p99,Legal,40ish"], [], "p99"),
        ([], ["Ludwig van Beethoven"], "Ludwig van Beethoven"),
        ([], ["Desk: north wing,Sales,"], "Desk: north wing"),
    ],
)
def test_an_odd_node_with_no_link_is_kept(above, below, node):
    net = read(above, below)
    assert len(net) == 21 and node in list(net.ids)


def test_a_linked_row_is_a_node_whatever_it_says():
    net = read(["p99,Legal,forty"], links=LINKS + "P99,p0\n")
    assert net.attributes["team"].iloc[0] == "Legal" and len(net) == 21
