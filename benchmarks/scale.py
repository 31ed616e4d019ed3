"""SPML on a generated network of the paper's largest shape, and on one of a million nodes.

python -m benchmarks.scale           # 100,000 nodes
python -m benchmarks.scale --full    # also a million, which takes 8 GB to generate and 3 GB of disk

Each stage has a process of its own, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from spml_explore.metric import SPML
from spml_explore.metric._ranking import rank_links

from ._measure import peak_megabytes, print_table, seconds

N_WORDS, HELD_OUT = 7702, 500
PARTS = "data", "indices", "indptr"


def generate(folder, n_nodes):
    """Save the features, the links among training nodes, and the held-out nodes' links."""
    from spml_explore.examples import make_word_network

    net = make_word_network(n_nodes, n_links=45 * n_nodes, n_words=N_WORDS, words_per_node=150)
    n = n_nodes - HELD_OUT
    X = (
        TfidfTransformer(sublinear_tf=True)
        .fit(net.features[:n])
        .transform(net.features, copy=False)
    )
    matrices = {"X": X, "training": net.adjacency[:n, :n], "held_out": net.adjacency[n:]}
    for name, matrix in matrices.items():
        for part in PARTS:
            np.save(folder / f"{name}.{part}.npy", getattr(matrix, part))
    return net.n_links


def fit_and_score(folder, n_nodes, mmap_mode):
    def load(name, n_columns):
        arrays = [np.load(folder / f"{name}.{part}.npy", mmap_mode=mmap_mode) for part in PARTS]
        return sparse.csr_array(tuple(arrays), shape=(len(arrays[2]) - 1, n_columns))

    n = n_nodes - HELD_OUT
    X, A = load("X", N_WORDS), load("training", n)
    # Slicing X would copy it.
    X_training = sparse.csr_array((X.data, X.indices, X.indptr[: n + 1]), shape=(n, N_WORDS))
    links = sparse.vstack([sparse.csr_array((n, n_nodes)), load("held_out", n_nodes)], format="csr")

    def auc(model, queries):
        scores = model.score_links(X[queries], X)
        return rank_links(lambda block: scores[block - queries[0]], links, queries).auc.mean()

    options = {"metric": "diagonal", "random_state": 0}
    SPML(alpha=1, **options).partial_fit(X_training, A, n_steps=1)
    start = time.perf_counter()
    tuned = SPML(**options).fit(X_training, A)
    default_time = time.perf_counter() - start
    model = SPML(
        alpha=tuned.alpha_, prior=tuned.prior_, scale=tuned.scale_, n_steps=50_000, **options
    )
    fit_time = seconds(lambda: model.fit(X_training, A))
    start = time.perf_counter()
    learned_auc = np.mean([auc(model, block) for block in np.split(np.arange(n, n_nodes), 10)])
    score_time = time.perf_counter() - start
    return [
        *(f"{t:.1f}" for t in (fit_time, default_time, score_time)),
        f"{peak_megabytes():,.0f}",
        f"{learned_auc:.3f}",
    ]


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def row(n_nodes, mmap_mode):
    with tempfile.TemporaryDirectory() as folder:
        n_links = apart(generate, Path(folder), n_nodes)
        figures = apart(fit_and_score, Path(folder), n_nodes, mmap_mode)
    return [f"{n_nodes:,}", f"{n_links:,}", "mapped" if mmap_mode else "in memory", *figures]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--full", action="store_true")
    runs = [(100_000, None), (1_000_000, "r")][: 2 if parser.parse_args().full else 1]
    times = ["50,000 steps, s", "Default fit, s", f"Scoring {HELD_OUT} nodes, s"]
    print_table(
        ["Nodes", "Links", "Input", *times, "Peak memory, MB", "AUC"], (row(*run) for run in runs)
    )


if __name__ == "__main__":
    main()
