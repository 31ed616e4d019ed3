"""Fit metric-learn's ITML and SCML. It needs an older scikit-learn, so spml_speed.py runs this
file with another interpreter: it reads problem.npz in the given folder and writes metrics.npz.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
from metric_learn import ITML, SCML


def main(folder):
    warnings.simplefilter("ignore")
    problem = np.load(folder / "problem.npz")
    X, triplets = problem["X"], problem["triplets"]
    pairs = np.vstack([triplets[:4000, [0, 1]], triplets[:4000, [0, 2]]])
    # The most accurate of the few settings tried for each.
    fits = {
        "ITML": lambda: ITML(gamma=0.01, max_iter=10).fit(X[pairs], np.repeat([1, -1], 4000)),
        "SCML": lambda: SCML(n_basis=2000, random_state=0).fit(X[triplets]),
    }
    results = {}
    for name, fit in fits.items():
        start = time.perf_counter()
        results[name] = fit().get_mahalanobis_matrix()
        results[f"{name} seconds"] = time.perf_counter() - start
    np.savez(folder / "metrics.npz", **results)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
