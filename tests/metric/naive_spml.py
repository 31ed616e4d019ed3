"""Algorithm 3 as it is written, on dense matrices, and small networks to try it on."""

import numpy as np
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import kneighbors_graph


def clip_to_psd(M):
    values, vectors = np.linalg.eigh(M)
    return (vectors * np.maximum(values, 0)) @ vectors.T


def naive_descent(X, batches, alpha, prior, *, diagonal, average, memory=None, project_every=None):
    centre = prior * np.eye(X.shape[1])
    M = mean = centre
    for t, batch in enumerate(batches, start=1):
        gradient = alpha * (M - centre)
        for i, j, k in batch:
            near, far = X[i] - X[j], X[i] - X[k]
            if near @ M @ near - far @ M @ far + 1 > 0:
                G = np.outer(near, near) - np.outer(far, far)
                gradient = gradient + (np.diag(G.diagonal()) if diagonal else G) / len(batch)
        age = min(t, memory or t)
        M = M - gradient / (alpha * age)
        mean = mean + 3 / (age + 2) * (M - mean)
        if project_every and t % project_every == 0:
            M = clip_to_psd(M)
    result = mean if average else M
    return clip_to_psd(result) if project_every else result


def naive_low_rank_descent(X, batches, L, alpha, offset, *, average):
    mean = L
    for t, batch in enumerate(batches, start=1):
        step = 1 / (alpha * (t + offset))
        change = -step * alpha * L
        for i, j, k in batch:
            near, far = X[i] - X[j], X[i] - X[k]
            if np.sum((L @ near) ** 2) - np.sum((L @ far) ** 2) + 1 > 0:
                for sign, delta in (-1, near), (1, far):
                    size = min(2 * step / len(batch), 1 / (delta @ delta))
                    change = change + sign * size * L @ np.outer(delta, delta)
        L = L + change
        mean = mean + 3 / (t + 2) * (L - mean)
    return mean if average else L


def naive_distances(M, queries, candidates):
    return np.array([[(q - c) @ M @ (q - c) for c in candidates] for q in queries])


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def planted(n_nodes=60, n_features=5, seed=0):
    """Points linked to their five nearest in the first two features. The rest are noise."""
    X = np.random.default_rng(seed).standard_normal((n_nodes, n_features))
    return X, sparse.csr_array(kneighbors_graph(X[:, :2], 5))


def ranking_auc(model, X, A, nodes=range(30)):
    """The mean AUC with which these nodes rank all the others."""
    nodes = list(nodes)
    scores, links = model.score_links(X[nodes], X), dense(A[nodes]) > 0
    rows = zip(nodes, links, scores, strict=True)
    return np.mean([roc_auc_score(np.delete(y, i), np.delete(s, i)) for i, y, s in rows if y.any()])


def held_out_auc(model, X, A, n_held_out=30):
    model.fit(X[n_held_out:], A[n_held_out:][:, n_held_out:])
    return ranking_auc(model, X, A, range(n_held_out))
