"""Influence: the speed of Influence-Passivity, and how both methods do on real data.

python -m benchmarks.influence
"""

import numpy as np
from scipy import sparse, stats

from benchmarks._measure import print_table, seconds
from spml_explore.data import load_dataset
from spml_explore.examples import make_social_log
from spml_explore.influence import (
    InfluencePassivity,
    TwitterRank,
    evaluate_followees,
    evaluate_influence,
    find_topics,
    influence_graph,
    measure_homophily,
)


def print_frame(title, frame, digits=2):
    rows = (
        [name, *(f"{round(value, digits):g}" for value in row)] for name, row in frame.iterrows()
    )
    print_table([title, *frame.columns], rows)


def time_iteration(n_nodes, n_arcs=1_000_000):
    rng = np.random.default_rng(0)
    ends = (rng.random((2, int(1.01 * n_arcs))) ** [[3], [1.5]] * n_nodes).astype(np.int32)
    shares = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), (n_nodes, n_nodes))
    shares.data = rng.uniform(0.01, 0.5, shares.nnz)
    steps = InfluencePassivity(tol=0).iter_fit(shares)
    next(steps)
    iteration = seconds(lambda: next(steps), repeats=15)
    vector = rng.random(n_nodes)
    products = seconds(lambda: shares @ (shares.T @ vector), repeats=15)
    return [f"{n_nodes:,}", f"{shares.nnz:,}", f"{1000 * iteration:.1f}", f"{1000 * products:.1f}"]


def attention():
    logs = {
        "twitter-cascades": load_dataset("twitter-cascades"),
        "generated": make_social_log(random_state=0),
    }
    for name, log in logs.items():
        scores = evaluate_influence(log)
        scores.loc["Influence, smoothing 1"] = evaluate_influence(log, smoothing=1).loc["Influence"]
        print_frame(name, scores)
        graph = influence_graph(log)
        print(graph, InfluencePassivity().fit(graph).report_)


def topics():
    log = load_dataset("congress-tweets")
    found = find_topics(log, random_state=0)
    inputs = log.follows, found.counts, found.post_counts
    ranks = TwitterRank().fit(*inputs).compare()
    retweets = log.follows.attributes["retweeted"]
    agreement = ranks.corr(method="kendall")
    agreement["Times retweeted"] = [stats.kendalltau(ranks[name], retweets)[0] for name in ranks]
    print_frame("Kendall's tau", agreement)
    print_frame("homophily", measure_homophily(log.follows, found.counts))
    outranking = evaluate_followees(*inputs)
    outranking.loc["Mean"] = outranking.mean()
    print_frame("strangers ranked higher, of 10", outranking, digits=1)


if __name__ == "__main__":
    header = ["nodes", "arcs", "ms an iteration", "ms for two SciPy products"]
    print_table(header, map(time_iteration, (100_000, 500_000)))
    attention()
    topics()
