import pandas as pd

from spml_explore.plots._theme import BLUE, GREY
from spml_explore.plots.recommend import plot_by_activity, plot_reasons


def test_reasons_are_shares_of_the_whole_score_largest_first():
    figure = plot_reasons(pd.Series({"a": 1.0, "<i>": 5.0, "c": 4.0}), top=2)
    assert list(figure.data[0].x) == [0.5, 0.4]
    assert figure.layout.yaxis.ticktext == ("&lt;i&gt;", "c")


def test_baselines_are_grey_and_tiny_groups_are_left_out():
    rows = [
        (method, *group)
        for method in ("Local rare", "Mine")
        for group in (("1", 2, 0.5), ("2–4", 9, 0.1))
    ]
    figure = plot_by_activity(pd.DataFrame(rows, columns=["method", "views", "users", "precision"]))
    assert [(trace.line.color, list(trace.x)) for trace in figure.data] == [
        (GREY, ["2–4"]),
        (BLUE, ["2–4"]),
    ]
