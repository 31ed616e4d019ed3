import pytest

from spml_explore.app import LinksPanel
from tests.app.driver import Driver
from tests.data.company import write_company


@pytest.fixture
def tab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Driver(LinksPanel(network="file", view="columns", splits=1))


def test_both_files_in_one_box_in_any_order_and_copy_as_python(tab, tmp_path):
    assert "Choose a file of links" in tab.sentence
    tab.upload("links_file", *reversed(write_company(tmp_path)))
    tab.set(least_weight=2, directed=True)
    assert tab.sentence.startswith("team explains")
    assert "lighter than 2" in tab.markup("report")
    assert "directed=True, min_weight=2" in tab.panel.to_python()
    tab.assert_python_matches()


def test_a_second_pair_of_files_can_replace_the_first_one_at_a_time(tab, tmp_path):
    for prefix in "pq":
        links, people = write_company(tmp_path, prefix)
        tab.upload("links_file", links)
        assert ("no attributes" if prefix == "p" else "Use the same ids") in tab.sentence
        tab.upload("nodes_file", people)
        assert tab.sentence.startswith("team explains")
        assert f"{prefix}0, {prefix}1" in tab.markup("preview")
