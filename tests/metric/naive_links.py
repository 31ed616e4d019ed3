"""Slow and obvious twins of the link evaluation, and small models to test it with."""

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from spml_explore.data import Network
from spml_explore.metric import SPML


def quick_spml(**options):
    """No search, and few steps."""
    return SPML(**{"alpha": 0.05, "prior": 0.1, "n_steps": 3000} | options)


def with_attributes(net, attributes):
    return Network(net.adjacency, ids=net.ids, attributes=attributes)


def node_measures(scores, linked, node, rates):
    """One node's AUC, precision at 10 and curve, from its scores against every node."""
    scores, linked = np.delete(scores, node), np.delete(linked, node) > 0
    top = min(10, scores.size)
    cut = np.sort(scores)[-top]
    places_left = top - (scores > cut).sum()
    hits = linked[scores > cut].sum() + places_left * linked[scores == cut].mean()
    false_rate, true_rate, _ = roc_curve(linked, scores, drop_intermediate=False)
    curve = np.interp(rates + 1e-12, false_rate, true_rate)
    return roc_auc_score(linked, scores), hits / top, curve


def protocol_auc(A, seed, scores_given_training):
    """The mean AUC of one split; the function gets the training nodes and returns n × n scores."""
    n = len(A)
    held_out = np.random.default_rng(seed).permutation(n)[: n // 5]
    scores = scores_given_training(np.setdiff1d(np.arange(n), held_out)).round(9)
    aucs = [
        roc_auc_score(np.delete(A[node], node) > 0, np.delete(scores[node], node))
        for node in held_out
        if A[node].any()
    ]
    return np.mean(aucs)
