"""How well real files predict links with no option set, and what codes, blanks and noise do.

Needs SPML_EXPLORE_DATA to name a folder of the real data sets.
"""

import os
from pathlib import Path

import numpy as np

from benchmarks._measure import print_table
from spml_explore.data import Network, load_dataset, read_network
from spml_explore.metric import LinkModel, evaluate_links
from tests.data.real_files import REAL_FILES, blank_share_of_top_ten, harvard_as_csv

NOISE_TRIALS = 40


def aucs(net):
    result = evaluate_links(LinkModel(), net, baselines=["euclidean", "degree"], n_shuffles=0)
    return [f"{auc:.3f}" for auc in result.summary()["auc"]]


def noise_explains(net, seed):
    noise = np.random.default_rng(seed).normal(size=len(net))
    noisy = Network(net.adjacency, ids=net.ids, attributes=net.attributes.assign(noise=noise))
    return "noise" in evaluate_links(LinkModel(), noisy, baselines=[]).explains


def main():
    folder = Path(os.environ["SPML_EXPLORE_DATA"])
    nets = {
        name: read_network(*(folder / file for file in files))
        for name, (files, _) in REAL_FILES.items()
    }
    nets["harvard, from the catalogue"] = harvard = load_dataset("harvard")
    nets |= {
        f"harvard, CSV of {kind}": harvard_as_csv(harvard, kind) for kind in ("words", "codes")
    }
    rows = ((name, *aucs(net)) for name, net in nets.items())
    print_table(["Network", "SPML", "Euclidean", "Degree"], rows)
    share = blank_share_of_top_ten(harvard)
    print(
        f"\nWith 30% of Harvard's years blank, {share:.0%} of a blank person's top ten are blank."
    )
    alarms = sum(noise_explains(nets["quakers"], seed) for seed in range(NOISE_TRIALS))
    print(f"On quakers, a column of noise explains links in {alarms} of {NOISE_TRIALS} trials.")


if __name__ == "__main__":
    main()
