"""Held-out AUC of SPML with nothing set per network, and of its variants.

python -m benchmarks.spml_accuracy           # the defaults
python -m benchmarks.spml_accuracy --full    # also the options, and Interactions
"""

import argparse

from sklearn.pipeline import make_pipeline

from spml_explore.data import load_dataset
from spml_explore.metric import SPML, Interactions, LinkModel, evaluate_links

from ._measure import print_table

SCHOOLS = ["harvard", "mit", "stanford", "columbia"]
WIKIPEDIA = ["graph-theory", "philosophy-concepts", "search-engines"]


def aucs(estimator, name, baselines=()):
    """The estimator's mean AUC over five splits, and then each baseline's."""
    result = evaluate_links(
        LinkModel(estimator), load_dataset(name), baselines=baselines, n_shuffles=0
    )
    means = result.scores.groupby("method", sort=False).auc.mean()
    return [f"{auc:.4f}" for auc in [result.auc, *means.drop(result.method)]]


def variants(name):
    options = [{"psd": True}, {"average": False}, {"metric": "diagonal"}, {"rank": 16}]
    with_products = make_pipeline(Interactions(random_state=0), SPML(random_state=0))
    return [
        name,
        *(aucs(SPML(random_state=0, **option), name)[0] for option in options),
        *aucs(with_products, name),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--full", action="store_true")
    full = parser.parse_args().full
    print_table(
        ["Network", "SPML", "Euclidean"],
        ([name, *aucs(SPML(random_state=0), name, ["euclidean"])] for name in SCHOOLS + WIKIPEDIA),
    )
    if full:
        header = ["PSD", "Last iterate", "Diagonal", "Rank 16", "Interactions"]
        print_table(["Network", *header], map(variants, SCHOOLS))


if __name__ == "__main__":
    main()
