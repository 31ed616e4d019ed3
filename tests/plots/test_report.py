import pytest
from bs4 import BeautifulSoup

from spml_explore.data import Network
from spml_explore.examples import make_campus
from spml_explore.metric import SPML, LinkModel, evaluate_links
from spml_explore.plots.report import link_report


def page_for(net, title="A title", **options):
    model = LinkModel(SPML(alpha=0.01, n_steps=500)).fit(net)
    result = evaluate_links(model, net, n_splits=1, **options)
    return BeautifulSoup(link_report(model, result, title=title), "html.parser"), result


@pytest.fixture(scope="module")
def campus():
    return make_campus(150)


def test_it_holds_the_answer_and_loads_nothing(campus):
    page, result = page_for(campus, title="<b>$ & co</b>")
    assert page.h1.text == page.title.text == "<b>$ & co</b>"
    assert page.select_one(".headline").text == result.headline
    assert [warning.text for warning in page.select(".warning")] == result.warnings
    first_row = [cell.text for cell in page.tbody.tr]
    assert first_row[:2] == [result.explains[0], f"{result.importance['fall'].iloc[0]:.3f}"]
    assert len(page.select("[data-figure]")) == 5
    assert not page.select("[src], [href]")


def test_it_leaves_out_what_was_not_measured(campus):
    points = Network(campus.adjacency, features=campus.attributes.apply(lambda c: c.cat.codes))
    page, _ = page_for(points, n_shuffles=0, baselines=[])
    headings = [heading.text for heading in page.select("h2")]
    assert headings == ["How well does it predict?", "Who is close to whom?"]
    assert "nan" not in page.select_one(".tiles").text
