import io

import pandas as pd
import pytest

from spml_explore.app import RecommendPanel
from spml_explore.examples import make_tastes
from tests.app.driver import Driver


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_advice_is_for_a_user_or_for_titles_whichever_came_last():
    views = make_tastes(n_users=150, random_state=0)
    driver = Driver(RecommendPanel(views, user=views.sources[3]))
    assert driver.sentence.startswith(f"For {views.sources[3]}, try")
    driver.send("pick", name="titles", value="Western 4").send(
        "pick", name="titles", value="Western 5"
    )
    assert driver.sentence.startswith("For those titles, try Western")
    second = pd.read_csv(io.BytesIO(driver.download("recommendations.csv")))["item"][1]
    assert (
        driver.send("pick", name="item", value=second).parts["card:reasons"]["title"]
        == f"Why {second}?"
    )
    assert driver.set(user=views.sources[0]).sentence.startswith(f"For {views.sources[0]}")
    assert len(pd.read_csv(io.BytesIO(driver.download("for-every-user.csv")))) == 1500


def test_a_tiny_file_is_recommended_from_but_not_tested(tmp_path):
    rows = ["user,item,time", "ann,a,1", "ann,<b>b,2", "bo,<b>b,1", "bo,=1+1,2"]
    (tmp_path / "views.csv").write_text("\n".join(rows))
    driver = Driver(RecommendPanel(views="file")).upload("file", "views.csv")
    assert driver.sentence == "For ann, try =1+1, mostly because they viewed <b>b."
    assert "<b>" not in driver.markup("recommended")
    assert b"'=1+1" in driver.download("recommendations.csv")
    assert "nothing is left" in driver.set(titles=["a", "<b>b", "=1+1"]).sentence

    (tmp_path / "empty.csv").write_text(rows[0])
    assert "no rows" in driver.upload("file", "empty.csv").error
    assert driver.panel.settings.file[0].name == "views.csv"


def test_a_file_without_times_is_split_in_the_order_of_its_rows():
    table = make_tastes(n_users=100, random_state=0).table
    table[["source", "target"]].to_csv("views.csv", index=False)
    driver = Driver(RecommendPanel(views="file", untimed=True)).upload("file", "views.csv")
    assert "Precision at 10" in driver.sentence
    driver.assert_python_matches()


def test_dates_that_could_be_either_way_are_read_once_the_order_is_set(tmp_path):
    (tmp_path / "views.csv").write_text("user,item,time\nann,a,01/02/2024\nbo,b,03/04/2024\n")
    driver = Driver(RecommendPanel(views="file")).upload("file", "views.csv")
    assert "01/02/2024" in driver.sentence
    driver.set(dayfirst="True")
    assert driver.panel.result.events.table["time"].dt.month.tolist() == [2, 4]
