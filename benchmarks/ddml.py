"""Whole graphs predicted for new nodes: DDML against SPML given the mean degree."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from spml_explore.data import AttributeEncoder, Network, load_dataset
from spml_explore.examples import make_degree_network
from spml_explore.metric import DDML, SPML, connect

from ._measure import print_table

N_SEEDS = 5


def chance_network(n_nodes=300, *, random_state):
    """Links drawn by chance, likelier between near and sociable nodes. No matching made them."""
    rng = np.random.default_rng(random_state)
    features = rng.random((n_nodes, 4))
    sociability = np.exp(2.5 * features[:, 2])
    nearness = np.exp(-100 * cdist(features[:, :2], features[:, :2], "sqeuclidean"))
    odds = np.triu(np.outer(sociability, sociability) * nearness, 1)
    links = rng.random(odds.shape) < 4 * n_nodes * odds / odds.sum()
    return Network(links | links.T, features=features)


def generated(make, seed):
    """A network to learn from and another, of the same law, to predict."""
    nets = make(random_state=seed), make(random_state=N_SEEDS + seed)
    return [(net.features, net.adjacency) for net in nets]


def harvard(seed):
    """Two separate sets of 600 students, each with the friendships inside it."""
    net = load_dataset("harvard")
    halves = np.random.default_rng(seed).permutation(len(net))[:1200].reshape(2, -1)
    X = AttributeEncoder().fit(net.attributes.iloc[halves[0]]).transform(net.attributes)
    return [(sparse.csr_array(X)[rows], net.adjacency[rows][:, rows]) for rows in halves]


def errors(predicted, truth):
    f1 = 2 * predicted.multiply(truth).sum() / (predicted.sum() + truth.sum())
    return np.abs(predicted.sum(axis=1) - truth.sum(axis=1)).mean(), f1


def compare(training, new, seed):
    (X, A), (X_new, truth) = training, new
    metric = SPML(random_state=seed).fit(X, A).get_mahalanobis_matrix()
    uniform = connect(X_new, "b_matching", round(A.sum(axis=1).mean()), metric=metric)
    predicted = DDML(random_state=seed).fit(X, A).predict_graph(X_new)
    return np.column_stack([errors(uniform, truth), errors(predicted, truth)]).ravel()


def main():
    cases = {
        "`make_degree_network`": lambda seed: generated(make_degree_network, seed),
        "Generated, links by chance": lambda seed: generated(chance_network, seed),
        "Harvard, 600 students": harvard,
    }
    means = (
        (name, np.mean([compare(*draw(seed), seed) for seed in range(N_SEEDS)], axis=0))
        for name, draw in cases.items()
    )
    print_table(
        ["Network", "Degree error: SPML", "Degree error: DDML", "Link F1: SPML", "Link F1: DDML"],
        ([name, *(f"{value:.2f}" for value in values)] for name, values in means),
    )


if __name__ == "__main__":
    main()
