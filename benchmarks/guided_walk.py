"""Does a walk guided by the learned metric predict held-out links better than either alone?

The defaults of GuidedWalk were chosen on caltech and on generated networks, which are not here.
"""

from spml_explore.data import load_dataset
from spml_explore.walks import GuidedWalk, evaluate_guided_walk

from ._measure import print_table

NETWORKS = ["harvard", "mit", "cora", "graph-theory", "philosophy-concepts", "search-engines"]
METHODS = ["Guided walk", "Plain walk", "Metric"]


def rows():
    for name in NETWORKS:
        table = evaluate_guided_walk(GuidedWalk(), load_dataset(name), n_splits=3)
        for task, splits in table.groupby("task"):
            means = splits.groupby("method")[["auc", "precision_at_10"]].mean().loc[METHODS]
            yield [name, task, *(f"{auc:.3f} / {top:.3f}" for auc, top in means.to_numpy())]


if __name__ == "__main__":
    print_table(["AUC / precision at 10", "task", *METHODS], rows())
