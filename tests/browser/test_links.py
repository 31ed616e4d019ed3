import numpy as np
import pandas as pd

from spml_explore.examples import make_campus

TAG, FORMULA = "<img src=x onerror=alert(1)>", "=1+1"


def write_campus(folder):
    net = make_campus(260, mean_degree=12)
    ids = np.array([TAG, FORMULA, *net.ids[2:]])
    first, second = net.adjacency.nonzero()
    links = pd.DataFrame({"source": ids[first], "target": ids[second]})[first < second]
    links.to_csv(folder / "links.csv", index=False)
    net.attributes.set_axis(pd.Index(ids, name="id")).to_csv(folder / "people.csv")


def test_two_files_become_an_answer_that_can_be_questioned(app, tmp_path):
    write_campus(tmp_path)
    app.open("links", network="file", view="columns", splits=1)
    assert "Choose a file" in app.sentence
    app.set("links_file", tmp_path / "links.csv").set("nodes_file", tmp_path / "people.csv")
    assert app.sentence.startswith("year explains links best")

    app.view("Learning").click_point("importance", 1)
    assert "Inside dorm" in app.card("features").inner_text()
    assert "SVM" in app.card("roc").inner_text()
    app.set("node", TAG)
    assert f"Suggested for {TAG}" in app.card("suggestions").inner_text()

    app.view("Why these two?").set("other", FORMULA)
    assert app.sentence.startswith(f"{TAG} and {FORMULA}")
    app.view("A newcomer").card("profile").get_by_label("dorm").select_option("Oak")
    assert "Oak" in app.settle().card("matches").locator("tbody tr").first.inner_text()


def test_a_newcomers_matches_keep_their_names_on_a_narrow_page(app):
    app.page.set_viewport_size({"width": 800, "height": 800})
    names = app.open("links", view="newcomer").card("matches").locator("td:nth-child(2)")
    cut_by = names.evaluate_all("cells => cells.map((c) => c.scrollWidth - c.clientWidth)")
    assert len(cut_by) == 20 and max(cut_by) <= 4  # a few pixels allow for other fonts
