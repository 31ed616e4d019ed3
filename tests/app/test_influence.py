import io

import pandas as pd
import pytest

from spml_explore.app import InfluencePanel
from spml_explore.data import Network, SocialLog
from spml_explore.examples import make_social_log
from tests.app.driver import Driver

MARKUP, FORMULA = "<img src=x onerror=alert(1)>", "=1+1"


@pytest.fixture(scope="module")
def log():
    return make_social_log(n_users=80, random_state=0)


@pytest.fixture
def files(log, tmp_path, monkeypatch):
    """posts.csv and follows.csv, in which the influencers have awkward names."""
    monkeypatch.chdir(tmp_path)
    names = {"Influencer 1": MARKUP, "Influencer 2": FORMULA}
    ids = pd.Series(log.follows.ids).replace(names).to_numpy()
    follower, followed = log.follows.adjacency.nonzero()
    pd.DataFrame({"follower": ids[follower], "followed": ids[followed]}).to_csv(
        "follows.csv", index=False
    )
    log.posts.replace(names).assign(likes=1).to_csv("posts.csv", index=False)


def test_stepping_shows_early_iterations_and_a_pick_reaches_every_card(log):
    driver = Driver(InfluencePanel(log))
    assert driver.sentence.startswith("Influencer") and "Fame is not influence" in driver.sentence
    driver.send("seek", position=0).send("step")
    assert driver.sentence.startswith("After 2 iterations")
    driver.assert_python_matches()
    driver.send("pick", name="user", value="Celebrity 2")
    assert "Celebrity 2 is" in driver.sentence
    assert 'class=marked tabindex=0 data-pick="Celebrity 2"' in driver.markup("ranking")
    for card in ("passivity", "followers"):
        assert "Celebrity 2" in str(driver.figure(card)["layout"]["annotations"])


def test_your_files_serve_both_views_and_names_stay_text(files):
    driver = Driver(InfluencePanel(log="file", texts="file"))
    assert "Choose a table of posts" in driver.sentence
    driver.upload("posts_file", "posts.csv")
    assert "audience" in driver.markup("ranking")
    assert "did not use likes" in driver.parts["card:passivity"]["note"]
    assert "needs a table of follows" in driver.set(view="topics").sentence
    driver.upload("follows_file", "follows.csv").set(user=MARKUP)
    assert "<img" not in driver.markup("leaders") and "&lt;img" in driver.markup("leaders")
    driver.assert_python_matches()
    driver.set(view="influence")
    assert "<img" not in driver.markup("ranking") + str(driver.figure("passivity")["layout"])
    assert f"'{FORMULA}" in set(pd.read_csv(io.BytesIO(driver.download("influence.csv")))["user"])
    driver.assert_python_matches()


def test_a_ready_graph_and_then_a_bad_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shares.csv").write_text("source,target,weight\na,b,0.5\na,c,0.2\nb,c,0.6\n")
    (tmp_path / "counts.csv").write_text("source,target,weight\na,b,5\n")
    driver = Driver(InfluencePanel(log="file")).upload("shares_file", "shares.csv")
    assert driver.sentence.startswith("b has the most influence, 64.9% of all")
    driver.assert_python_matches()
    driver.upload("shares_file", "counts.csv")
    assert "a → b weighs 5" in driver.error and "64.9%" in driver.sentence


def test_components_are_named_as_not_comparing():
    shares = Network([[0, 0.5, 0.5, 0], [0, 0, 0, 0.1], [0, 0, 0, 0], [0, 0, 0, 0]], ids="abcd")
    driver = Driver(InfluencePanel(shares, user="b"))
    assert "outside the main component" in driver.sentence
    assert "do not compare" in driver.parts["card:ranking"]["note"]
    assert "need posts with text" in driver.set(view="topics").sentence


def test_a_log_of_text_alone_opens_on_topics(log):
    driver = Driver(InfluencePanel(SocialLog(log.follows, log.posts[["user", "text"]])))
    assert "the leader is Topic leader" in driver.sentence
    assert driver.send("pick", name="topic", value="all").sentence.startswith("On all topics")
