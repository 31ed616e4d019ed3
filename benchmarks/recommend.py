"""Recommendation: precision on a split in time, the choice of defaults, and speed.

python -m benchmarks.recommend [quality] [tuning] [speed]
"""

import itertools
import sys

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from benchmarks._measure import peak_megabytes, print_table, seconds
from spml_explore.data import Events, load_dataset
from spml_explore.walks import AdsorptionRecommender, evaluate_recommendations

EASE_PENALTIES = (30, 100, 300, 1000)


class Ease(BaseEstimator):
    """Steck's closed-form recommender (2019). It holds items × items densely."""

    def __init__(self, penalty=300):
        self.penalty = penalty

    def fit(self, views):
        self.views_ = views.astype(np.float32).toarray()
        return self

    def recommend(self, users, k):
        # Woodbury's identity, as there are fewer users than items.
        X = self.views_
        solved = np.linalg.solve(X @ X.T + self.penalty * np.eye(len(X), dtype=X.dtype), X)
        scores = -solved[users] / (1 - (X * solved).sum(axis=0))
        return np.argsort(np.where(X[users] > 0, np.inf, -scores), axis=1)[:, :k]


def first_half(events):
    """The views that the evaluation fits on. Cut in half again, they choose every setting."""
    order = events.table.groupby("source", observed=True)["time"]
    return Events(events.table[order.rank(method="first") <= order.transform("size") // 2])


def logs():
    movielens = load_dataset("movielens")
    thinned = movielens.table.sample(frac=0.15, random_state=0).sort_index()
    posts = load_dataset("twitter-cascades").posts
    posts = posts[posts.groupby("user")["item"].transform("size") > 1]
    table = pd.DataFrame({"source": posts["user"], "target": posts["item"], "time": posts["time"]})
    return {"movielens": movielens, "15% of movielens": Events(thinned), "cascades": Events(table)}


def precision(models, events, **options):
    return evaluate_recommendations(models, events, max_k=10, **options).scores["precision"]


def quality():
    results = {}
    for name, events in logs().items():
        candidates = {penalty: Ease(penalty) for penalty in EASE_PENALTIES}
        penalty = precision(candidates, first_half(events), baselines=[]).idxmax()
        models = {
            "Adsorption (default)": AdsorptionRecommender(),
            "Adsorption, focus 1": AdsorptionRecommender(focus=1),
            **{
                each: AdsorptionRecommender.named(each) for each in ("Adsorption-N", "Adsorption-D")
            },
            "EASE": Ease(penalty),
        }
        results[name] = result = evaluate_recommendations(models, events, max_k=10)
        print(f"{name}: {len(events.table):,} views; EASE's penalty {penalty}\n{result.report}")
    scores = [result.scores for result in results.values()]
    print_table(
        ["precision@10 ± standard error (recall@10)", *results],
        (
            [
                method,
                *(
                    "{precision:.3f} ± {error:.3f} ({recall:.3f})".format(**s.loc[method])
                    for s in scores
                ),
            ]
            for method in scores[0].index
        ),
    )
    groups = results["movielens"].by_activity
    table = groups.pivot_table("precision", "method", ["views", "users"], sort=False, observed=True)
    print_table(
        ["precision@10 by earlier views", *(f"{views} ({n} users)" for views, n in table.columns)],
        ([method, *(f"{value:.3f}" for value in row)] for method, row in table.iterrows()),
    )


def tuning():
    grid = list(itertools.product((1, 2, 2.5, 3), (0, 0.15), (0.5, 0.75)))
    models = {
        f"{focus} | {damping} | {dummy}": AdsorptionRecommender(
            focus=focus, hub_damping=damping, dummy=dummy
        )
        for focus, damping, dummy in grid
    }
    table = pd.DataFrame(
        {
            name: precision(models, first_half(events), baselines=[])
            for name, events in logs().items()
        }
    )
    print_table(
        ["focus", "hub_damping", "dummy", *table],
        ([setting, *(f"{value:.4f}" for value in row)] for setting, row in table.iterrows()),
    )


def generated_views(n_views, n_users, n_items):
    """Distinct views, with a few very active users and very popular items."""
    rng = np.random.default_rng(0)
    users = (rng.random(int(1.05 * n_views), np.float32) ** 1.5 * (n_users - 1)).astype(np.int32)
    items = (rng.random(len(users), np.float32) ** 3 * (n_items - 1)).astype(np.int32)
    return sparse.csr_array((np.ones(len(users), dtype=bool), (users, items)), (n_users, n_items))


def time_one_user(name, views):
    model = AdsorptionRecommender()
    fit = seconds(lambda: model.fit(views), repeats=1)
    matrix = model.views_
    by_activity = np.argsort(np.diff(matrix.indptr))
    typical, busiest = by_activity[len(by_activity) // 2], by_activity[-1]
    times = [
        fit,
        seconds(lambda: model.recommend(typical)),
        seconds(lambda: model.recommend(busiest)),
        seconds(lambda: model.explain(typical), repeats=1),
        seconds(lambda: (matrix @ matrix[[typical]].toarray()[0]) @ matrix),
    ]
    size = f"{name}: {matrix.nnz:,} views, {matrix.shape[0]:,} × {matrix.shape[1]:,}"
    return [size, *(f"{1000 * time:,.1f}" for time in times), f"{peak_megabytes():,.0f}"]


def speed():
    header = ["ms", "fit", "median user", "busiest user", "explain", "local popularity", "peak MB"]
    rows = [
        time_one_user("movielens", load_dataset("movielens")),
        time_one_user("generated", generated_views(10_000_000, 500_000, 100_000)),
    ]
    print_table(header, rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "quality"]:
        {"quality": quality, "tuning": tuning, "speed": speed}[part]()
