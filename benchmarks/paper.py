"""Table 1 and Figures 1 to 3 of "Learning a Distance Metric from a Network" (NIPS 2011).

python -m benchmarks.paper [--splits N] writes them into benchmarks/output/.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from spml_explore.data import load_dataset
from spml_explore.examples import make_scramble
from spml_explore.metric import ExactSPML, LinkModel, LinkTrial, evaluate_links
from spml_explore.plots.links import plot_comparison, plot_learning_curve, plot_roc
from spml_explore.plots.unscramble import plot_points

from ._measure import print_table

OUTPUT = Path(__file__).parent / "output"
METHODS = ["Euclidean", "RTM", "SVM", "SPML", "DDML", "Boosted trees"]
SCHOOLS = {"harvard": "Harvard", "mit": "MIT", "stanford": "Stanford", "columbia": "Columbia"}

# The paper's Table 1, and DDML from its appendix, in the order of METHODS. It has no trees.
PUBLISHED = {
    "graph-theory": [0.624, 0.591, 0.610, 0.722, 0.691],
    "philosophy-concepts": [0.705, 0.571, 0.708, 0.707, 0.746],
    "search-engines": [0.662, 0.487, 0.611, 0.742, 0.725],
    "harvard": [0.764, 0.562, 0.839, 0.854, 0.848],
    "mit": [0.702, 0.494, 0.784, 0.801, 0.797],
    "stanford": [0.718, 0.532, 0.784, 0.808, 0.810],
    "columbia": [0.717, 0.519, 0.796, 0.818, 0.821],
}


def table_rows(n_splits, results):
    """Evaluate each network into ``results``, and yield its row: measured (published)."""
    for name, published in PUBLISHED.items():
        results[name] = evaluate_links(
            LinkModel(),
            load_dataset(name),
            n_splits=n_splits,
            baselines=[method for method in METHODS if method != "SPML"],
            n_shuffles="auto" if name in SCHOOLS else 0,
        )
        *compared, trees = results[name].summary().auc[METHODS]
        pairs = zip(compared, published, strict=True)
        yield [name, *(f"{ours:.3f} ({theirs:.3f})" for ours, theirs in pairs), f"{trees:.3f}"]


def scramble_panels():
    scramble = make_scramble(random_state=0)
    exact = ExactSPML().fit(scramble.features, scramble.adjacency)
    implied = scramble.compare(scramble.features)
    recovered = scramble.align(exact.transform(scramble.features))
    views = {
        "True points, true links": (scramble.points, scramble.links, ()),
        "Scrambled points, true links": (scramble.features, scramble.links, ()),
        f"Implied links: {implied.n_wrong} wrong": (
            scramble.features,
            implied.right,
            implied.wrong,
        ),
        f"Recovered points: {exact.n_wrong_} wrong": (recovered, scramble.links, ()),
    }
    return {
        title: plot_points(points, links, wrong=wrong, colours=scramble.points[:, 0])
        for title, (points, links, wrong) in views.items()
    }


def learning_curve(name):
    trial = LinkTrial(LinkModel(), load_dataset(name), split=0)
    planned = trial.partial_fit(0).model.estimator_.planned_steps_
    steps = np.unique(np.geomspace(1, planned, 25).round().astype(int))
    training, held_out = [], []
    for more in np.diff(steps, prepend=0):
        result = trial.partial_fit(int(more)).evaluate(baselines=["euclidean"], n_shuffles=0)
        training.append(trial.training_auc())
        held_out.append(result.auc)
    return plot_learning_curve(steps, training, held_out, baseline=result.baseline_auc)


def write_figure(number, caption, panels):
    cells = "".join(
        f"<div style='flex: 1; min-width: 0'><h4>{title}</h4>"
        f"{figure.to_html(full_html=False, include_plotlyjs=False, default_height=380)}</div>"
        for title, figure in panels.items()
    )
    (OUTPUT / f"figure{number}.html").write_text(
        "<!doctype html><meta charset='utf-8'><script src='plotly.min.js'></script>"
        f"<body style='font-family: system-ui'><h3>Figure {number}. {caption}</h3>"
        f"<div style='display: flex; gap: 24px'>{cells}</div>",
        encoding="utf-8",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=5)
    OUTPUT.mkdir(exist_ok=True)
    results = {}
    print("Held-out AUC, with the published figure in brackets.")
    print_table(["Network", *METHODS], table_rows(parser.parse_args().splits, results))
    scores = pd.concat({name: result.scores for name, result in results.items()}, names=["network"])
    scores.droplevel(1).to_csv(OUTPUT / "table1.csv")

    schools = {SCHOOLS[name]: results[name] for name in SCHOOLS}
    figures = {
        "Undoing a scramble, on generated points": scramble_panels(),
        "Predicting the links of Wikipedia's graph theory articles": {
            "Mean ROC curve of held-out articles": plot_roc(results["graph-theory"]),
            "SPML step by step, on the first split": learning_curve("graph-theory"),
        },
        "What explains friendships at four schools": {
            "The paper's measure": plot_comparison(schools, measure="weight"),
            "Measured on held-out students": plot_comparison(schools),
        },
    }
    (OUTPUT / "plotly.min.js").write_text(get_plotlyjs(), encoding="utf-8")
    for number, (caption, panels) in enumerate(figures.items(), start=1):
        write_figure(number, caption, panels)
    print(f"\nWrote table1.csv and figure1.html to figure3.html in {OUTPUT}")


if __name__ == "__main__":
    main()
