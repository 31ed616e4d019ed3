"""SPML's speed on Harvard, beside boosted trees and metric-learn, and as the nodes grow.

python -m benchmarks.spml_speed [--metric-learn PYTHON]

metric-learn needs an older scikit-learn. Unless it is given an interpreter that has both, the
benchmark installs them in an environment of their own in the temporary folder.
"""

import argparse
import subprocess
import tempfile
import venv
import warnings
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from spml_explore.data import load_dataset
from spml_explore.examples import make_word_network
from spml_explore.metric import SPML, LinkModel
from spml_explore.metric._baselines import BoostedTrees
from spml_explore.metric._forms import FullMetric
from spml_explore.metric._ranking import rank_links
from spml_explore.metric._trial import LinkTrial
from spml_explore.metric._triplets import TripletSampler

from ._measure import print_table, seconds


class Harvard:
    """The first split of the usual protocol."""

    def __init__(self):
        self.trial = LinkTrial(LinkModel(), load_dataset("harvard"), split=0)
        self.training = self.trial._training
        self.all_features = sparse.csr_array(self.training.nodes.matrix)
        self.X, self.A = self.all_features[self.training.rows], self.training.links

    def auc(self, scorer):
        return rank_links(scorer, self.trial._links, self.trial._queries).auc.mean()

    def auc_under(self, M):
        X = self.all_features
        return self.auc(lambda queries: -FullMetric(M).distances(X[queries], X))

    def run(self, model):
        """The time of a warm fit, and its AUC."""
        M = model.fit(self.X, self.A).get_mahalanobis_matrix()
        return seconds(lambda: model.fit(self.X, self.A)), self.auc_under(M)


def against_trees(harvard):
    fit_time, auc = harvard.run(SPML(random_state=0))
    trees = []
    trees_time = seconds(lambda: trees.append(BoostedTrees(harvard.training)), repeats=1)
    print_table(
        ["Harvard", "AUC", "Fit, s", "Share of the trees' time"],
        [
            [
                "SPML, search included",
                f"{auc:.3f}",
                f"{fit_time:.2f}",
                f"{fit_time / trees_time:.2f}",
            ],
            ["Boosted trees", f"{harvard.auc(trees[0]):.3f}", f"{trees_time:.2f}", 1],
        ],
    )


def metric_learn_python(folder):
    builder = venv.EnvBuilder(with_pip=True)
    builder.create(folder)
    python = builder.ensure_directories(folder).env_exe
    packages = ["metric-learn==0.7.0", "scikit-learn==1.5.*"]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def against_metric_learn(harvard, python):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        triplets = TripletSampler(harvard.A.sorted_indices(), seed=0).draw(0, 20_000)
        np.savez(folder / "problem.npz", X=harvard.X.toarray(), triplets=triplets)
        script = Path(__file__).with_name("_metric_learn.py")
        subprocess.run([python or metric_learn_python(folder / "env"), script, folder], check=True)
        fitted = dict(np.load(folder / "metrics.npz"))
    peers = {
        name: (float(fitted[f"{name} seconds"]), harvard.auc_under(fitted[name]))
        for name in ("ITML", "SCML")
    }
    for n_steps in 200 * 2 ** np.arange(9):
        fit_time, auc = harvard.run(SPML(alpha=0.01, n_steps=n_steps, random_state=0))
        if auc >= max(peer_auc for _, peer_auc in peers.values()):
            break
    rows = {f"SPML, λ = 0.01, {n_steps:,} steps": (fit_time, auc), **peers}
    print_table(
        ["Harvard", "AUC", "Fit, s", "Times SPML's time"],
        ([name, f"{a:.3f}", f"{t:.3f}", f"{t / fit_time:.0f}"] for name, (t, a) in rows.items()),
    )


def as_nodes_grow():
    def times(n_nodes):
        net = make_word_network(n_nodes, n_links=10 * n_nodes, n_words=200, words_per_node=6)
        models = SPML(alpha=0.01, n_steps=50_000, random_state=0), SPML(random_state=0)
        return [seconds(lambda m=model: m.fit(net.features, net.adjacency)) for model in models]

    print_table(
        ["Nodes, with ten links each", "50,000 steps, s", "Default fit, s"],
        ([f"{n:,}", *(f"{t:.2f}" for t in times(n))] for n in (1_000, 10_000, 100_000, 1_000_000)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--metric-learn", metavar="PYTHON")
    python = parser.parse_args().metric_learn
    warnings.simplefilter("ignore", ConvergenceWarning)  # Some fits are cut short on purpose.
    harvard = Harvard()
    against_trees(harvard)
    against_metric_learn(harvard, python)
    as_nodes_grow()


if __name__ == "__main__":
    main()
