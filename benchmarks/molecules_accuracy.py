"""Held-out accuracy of the path kernels, beside Morgan fingerprints and the paper's two rivals.

Nothing is tuned: every set gets depth 10, ten epochs and C = 10. Name sets to run only those.
"""

import sys
from functools import partial

from spml_explore.data import load_dataset
from spml_explore.molecules import PathKernel, evaluate_kernel

from . import _molecule_rivals as rivals
from ._measure import print_table

DEPTH = 10
N_ORDERS = 5
PUBLISHED = {
    "mutag": "91.5",
    **dict.fromkeys(["ptc-mm", "ptc-fm", "ptc-mr", "ptc-fr"], "65–67"),
    "nci-1": "72",
}
METHODS = {
    "Tanimoto": PathKernel("tanimoto", depth=DEPTH).fit_transform,
    "MinMax": PathKernel("minmax", depth=DEPTH).fit_transform,
    "Hybrid": PathKernel("hybrid", depth=DEPTH).fit_transform,
    "Morgan, Tanimoto": partial(rivals.morgan, counts=False),
    "Morgan, MinMax": partial(rivals.morgan, counts=True),
}
SMALL_SETS_ONLY = {
    "Marginalised walks": rivals.marginalised,
    "Frequent patterns": rivals.frequent_patterns,
}


def cell(method, name, molecules):
    if name == "nci-1" and method in SMALL_SETS_ONLY:
        return "–"
    gram = (METHODS | SMALL_SETS_ONLY)[method](molecules)
    options = {"n_folds": 10 if name == "nci-1" else None, "random_state": 0}
    perceptron = evaluate_kernel(gram, molecules.labels, n_repeats=N_ORDERS, **options)
    svm = evaluate_kernel(gram, molecules.labels, classifier="svm", **options)
    return f"{100 * perceptron.accuracy:.1f} / {100 * svm.accuracy:.1f}"


def rows(sets):
    for method in METHODS | SMALL_SETS_ONLY:
        yield [method, *(cell(method, name, molecules) for name, molecules in sets.items())]
    shares = [(molecules.labels == 1).mean() for molecules in sets.values()]
    yield ["The commoner label", *(f"{100 * max(share, 1 - share):.1f}" for share in shares)]
    yield ["Published, best setting", *(PUBLISHED[name] for name in sets)]


def main():
    sets = {name: load_dataset(name) for name in sys.argv[1:] or PUBLISHED}
    print(f"Accuracy in %: voted perceptron (mean of {N_ORDERS} orders) / SVM.")
    print("Leave-one-out, but 10-fold on nci-1.")
    print_table(["Method", *sets], rows(sets))


if __name__ == "__main__":
    main()
