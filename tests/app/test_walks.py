import numpy as np
import pytest

from spml_explore.app import WalksPanel
from spml_explore.data import Network
from tests.app.driver import Driver

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_walk_spreads_from_the_seed_alone():
    driver = Driver(WalksPanel(node="Javert")).send("seek", position=0)
    assert "Javert with probability 100.0%" in driver.sentence
    driver.send("step").assert_python_matches()
    assert "probability 15.0%, and could be at 17 other nodes" in driver.sentence


def test_your_own_file_stays_text_and_survives_a_bad_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "links.csv").write_text(f"source,target\nhub,{MARKUP}\nhub,=1+1\nhub,b\nx,y\n")
    (tmp_path / "empty.csv").write_text("source,target\n")
    driver = Driver(WalksPanel(network="file")).upload("links_file", "links.csv")
    assert f"Closest to hub is {MARKUP} (tied with 2 more)" in driver.sentence
    assert MARKUP not in driver.markup("ranking") + str(driver.figure("graph")["layout"])
    assert "'=1+1" in driver.download("proximity.csv").decode()
    driver.assert_python_matches()
    assert "no rows" in driver.upload("links_file", "empty.csv").error
    assert "Closest to x is y" in driver.set(node="x").sentence
    assert "needs attributes" in driver.set(view="guided").sentence


@pytest.mark.parametrize("adjacency", [np.zeros((1, 1)), np.zeros((3, 3)), np.eye(4, k=1)])
def test_a_node_with_no_way_out(adjacency):
    driver = Driver(WalksPanel(Network(adjacency), node=str(len(adjacency) - 1)))
    assert (driver.error, "never leaves" in driver.sentence) == ("", True)


def test_a_directed_network_says_why_solvers_did_not_run():
    driver = Driver(WalksPanel(Network(np.eye(4, k=1)), view="solvers"))
    assert "needs an undirected graph" in driver.markup("table")
    driver.assert_python_matches()


def test_the_guided_view_and_a_network_without_attributes_give_way_to_each_other():
    panel = WalksPanel(view="guided")
    assert panel.settings.network == "campus"
    driver = Driver(panel).set(newcomer={"dorm": "Maple"})
    assert "Closest to the newcomer" in driver.sentence
    assert "Closest to Student 3 " in driver.set(node="Student 3").sentence
    assert driver.set(network="les-miserables").panel.settings.view == "walk"
