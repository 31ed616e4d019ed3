import io

import numpy as np
import pandas as pd
import pytest

from spml_explore.app import LinksPanel
from spml_explore.app._settings import Upload
from spml_explore.data import Network
from spml_explore.examples import make_campus, make_word_network
from spml_explore.metric import LinkModel
from tests.app.driver import Driver

QUICK = {"splits": 1, "alpha": 0.03}


@pytest.fixture(autouse=True)
def few_frames(monkeypatch):
    monkeypatch.setattr("spml_explore.app.links._learning._MOST_FRAMES", 3)


@pytest.fixture
def driver():
    return Driver(LinksPanel(make_campus(120, mean_degree=10), **QUICK))


def test_any_step_can_be_replayed_and_reproduced(driver):
    final = driver.sentence
    driver.send("seek", position=1)
    assert driver.sentence.startswith("Learning…")
    assert len(driver.figure("steps")["data"][0]["x"]) == 2
    driver.assert_python_matches()
    assert driver.send("play").sentence == final


def test_a_rival_joins_the_roc_figure_without_learning_again(driver):
    trial = driver.panel.result.trials[0]
    driver.set(ddml=True)
    names = [trace.get("name", "") for trace in driver.figure("roc")["data"]]
    assert any(name.endswith("DDML") for name in names)
    assert driver.panel.result.trials[0] is trial
    assert "'ddml'" in driver.panel.to_python()


def test_a_newcomers_suggestions_follow_the_form_and_download(driver):
    driver.set(view="newcomer", newcomer={"year": "2nd year", "dorm": "(blank)", "gone": "x"})
    driver.assert_python_matches()
    table = pd.read_csv(io.BytesIO(driver.download("suggestions.csv")))
    model = LinkModel.load(io.BytesIO(driver.download("model.spml")))
    usual = model.network_.attributes.mode().iloc[0].drop("dorm").to_dict()
    assert (
        table["node"].tolist() == model.suggest(usual | {"year": "2nd year"}, 100)["node"].tolist()
    )
    assert len(pd.read_csv(io.BytesIO(driver.download("embedding.csv")))) == 120


def test_a_newcomers_matches_show_the_fields_that_matter_wherever_their_columns_are():
    net = make_campus(120, mean_degree=10)
    year_last = Network(net.adjacency, ids=net.ids, attributes=net.attributes.iloc[:, ::-1])
    driver = Driver(LinksPanel(year_last, view="newcomer", **QUICK))
    assert ">year </th>" in driver.markup("matches")


@pytest.mark.parametrize(
    "net",
    [
        make_word_network(60, n_words=100, words_per_node=15),
        Network(np.eye(12, k=1), features=np.arange(12.0)[:, None]),
    ],
    ids=["words", "a directed path of points"],
)
def test_each_view_works_on_ready_features(net):
    driver = Driver(LinksPanel(net, **QUICK))
    for view in ("pair", "values", "newcomer", "columns"):
        assert driver.set(view=view).error == ""
    driver.set(view="newcomer", newcomer=dict.fromkeys(["words", "feature 1"], "nonsense"))
    assert "nonsense" in driver.sentence
    assert driver.error == ""


def test_links_with_no_node_table_are_kept_until_one_arrives(driver):
    links = "".join(f"p{i},p{i + 2}\n" for i in range(38))
    nodes = "".join(f"p{i},{'ab'[i % 2]}\n" for i in range(40))
    driver.set(network="file")
    assert driver.panel.settings.view == "columns"
    driver.set(links_file=[Upload("links.csv", f"source,target\n{links}".encode())])
    assert "no attributes" in driver.sentence
    driver.set(nodes_file=[Upload("nodes.csv", f"id,side\n{nodes}".encode())])
    assert "too small to tell" in driver.sentence
    assert driver.error == ""


def test_a_full_metric_too_large_to_watch_is_refused_and_the_last_result_stays():
    net = make_word_network(60, n_words=3000, words_per_node=15)
    driver = Driver(LinksPanel(net, **QUICK))
    before = driver.sentence
    assert "3,000 features is too large" in driver.set(metric="full").error
    assert driver.sentence == before
