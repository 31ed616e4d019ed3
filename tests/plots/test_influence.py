import numpy as np
import pandas as pd

from spml_explore.plots.influence import plot_agreement, plot_influence


def test_zeros_stay_on_the_log_axes_and_other_components_are_hollow():
    columns = {"Influence": [0.9, 0.1, 0], "Followers": [100, 0, 3], "Component": [0, 1, -1]}
    table = pd.DataFrame(columns, ["a", "<b>", "c"])
    figure = plot_influence(table, against="Followers", selected="<b>")
    points, ring = figure.data
    assert points.x[0] == 2 and points.x[1] == ring.x[0] == figure.layout.xaxis.tickvals[0]
    assert points.y[2] == figure.layout.yaxis.tickvals[0]
    assert figure.layout.xaxis.ticktext == ("0", "1", "10", "100")
    assert list(points.marker.symbol) == ["circle", "circle-open", "circle"]
    assert points.text[1] == "&lt;b&gt;"


def test_agreement_shows_each_pair_once():
    taus = pd.DataFrame([[1, 0.1, 0.2], [0.1, 1, 0.3], [0.2, 0.3, 1]], list("abc"), list("abc"))
    np.testing.assert_array_equal(plot_agreement(taus).data[0].z, [[0.1, np.nan], [0.2, 0.3]])
