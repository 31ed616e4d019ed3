import numpy as np
import pandas as pd
import pytest

from spml_explore.data import InputError
from spml_explore.examples import make_campus
from spml_explore.metric import LinkModel, LinkTrial
from spml_explore.plots import links as plots
from tests.metric.naive_links import quick_spml, with_attributes

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
TAG = "<img src=x>"


@pytest.fixture(scope="module")
def trial():
    net = make_campus(200)
    attributes = net.attributes.rename(columns={"year": TAG}).astype(str)
    return LinkTrial(
        LinkModel(quick_spml()), with_attributes(net, attributes.replace("1st year", TAG))
    ).fit()


@pytest.fixture(scope="module")
def result(trial):
    return trial.evaluate(n_shuffles=4)


def test_the_roc_figure_names_each_method_with_its_auc(result):
    names = {trace.name for trace in plots.plot_roc(result).data if trace.name}
    assert names == {f"{auc:.3f} {method}" for method, auc in result.summary()["auc"].items()}


@pytest.mark.parametrize("measure", ["fall", "weight"])
def test_each_field_has_a_bar_in_its_own_row(result, measure):
    figure = plots.plot_importance(result, measure=measure)
    bars = {
        field: (x, y)
        for trace in figure.data
        for field, x, y in zip(trace.customdata, trace.x, trace.y, strict=True)
    }
    expected = result.importance[measure].items()
    assert bars == {field: (value, row) for row, (field, value) in enumerate(expected)}
    with pytest.raises(InputError, match="measure"):
        plots.plot_importance(result, measure="size")


def test_a_long_explanation_still_adds_up():
    terms = pd.Series(np.random.default_rng(0).normal(size=30), [f"f{i}" for i in range(30)])
    bars = plots.plot_explanation(terms, max_fields=5).data[0]
    assert len(bars.x) == 6
    assert sum(bars.x) == pytest.approx(terms.sum())


@pytest.mark.parametrize(
    "colour",
    [
        None,
        pd.Series([np.nan] * 40),
        pd.Series(np.r_[np.nan, np.arange(39)]),
        pd.Series([None, *"abcdefghijklm" * 3]),
        pd.Series([1, "a", None, True] * 10),
    ],
)
def test_the_embedding_draws_each_sampled_node_once_and_says_that_it_samples(colour):
    points = pd.DataFrame(np.ones((40, 2)), [f"n{i}" for i in range(40)])
    figure = plots.plot_embedding(points, colour=colour, max_nodes=30)
    drawn = [node for trace in figure.data for node in trace.customdata]
    assert len(drawn) == len(set(drawn)) == 30
    assert "30 of 40" in figure.layout.xaxis.title.text


def test_users_text_is_never_markup(trial, result):
    model = trial.model
    for figure in [
        plots.plot_importance(result),
        plots.plot_comparison({TAG: result}),
        plots.plot_feature_weights(model.feature_weights(), TAG),
        plots.plot_affinities(model.affinities(TAG)),
        plots.plot_explanation(model.explain("Student 1", "Student 2")),
        plots.plot_embedding(model.embedding(), colour=model.network_.attributes[TAG]),
    ]:
        figure.update_traces(customdata=None)  # what a click picks, which is never shown
        shown = str(figure.to_dict())
        assert "&lt;img" in shown
        assert TAG not in shown
