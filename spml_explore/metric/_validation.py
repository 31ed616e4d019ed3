"""Scoring candidate plans on nodes held out of the training graph.

No subgraph is built: a fold trains on the triplets that touch none of its nodes, and is scored on
triplets that its nodes anchor.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import prod
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from ._descent import Descent, Plan
from ._triplets import TripletSampler, chunks

FOLDS = 5
# A held-out node is scored on this many neighbours, each against as many non-neighbours.
PANEL = 8
_ENTRIES_AT_ONCE = 2**21


class Fold(NamedTuple):
    training: np.ndarray
    validation: np.ndarray


def draw_panels(
    sampler: TripletSampler, anchors: np.ndarray, n_triplets: int, rng: np.random.Generator
) -> np.ndarray:
    """About this many triplets for ``panel_aucs``, spread evenly over the anchors."""
    nodes = np.resize(rng.permutation(anchors), -(-n_triplets // PANEL)).repeat(PANEL)
    return sampler.around(nodes, rng.random((len(nodes), 3)))


def make_folds(
    sampler: TripletSampler, n_folds: int, n_training: int, n_validation: int
) -> list[Fold]:
    """The first ``n_folds`` of the five folds, less any that leaves nothing to train on."""
    rng = np.random.default_rng([sampler.seed, 2])
    n_nodes = sampler.links.shape[0]
    fold_of = rng.permutation(n_nodes) % FOLDS
    # The three nodes of a triplet all miss a fold about half the time.
    pool = sampler.draw(0, 2 * n_training)
    folds = []
    for fold in range(n_folds):
        held_out = fold_of == fold
        kept = pool[~(held_out[pool[:, 0]] | held_out[pool[:, 1]] | held_out[pool[:, 2]])]
        anchors = sampler.anchors[held_out[sampler.anchors]]
        if len(kept) >= 0.1 * n_training and len(anchors):
            training = np.resize(kept, (n_training, 3))
            folds.append(Fold(training, draw_panels(sampler, anchors, n_validation, rng)))
    return folds


def panel_aucs(X: Any, panels: np.ndarray, descents: Sequence[Descent]) -> np.ndarray:
    """The AUC of each panel (a column) under each descent (a row). They share one scale."""
    rulers = [descent.ruler() for descent in descents]
    aucs = np.empty((len(descents), len(panels) // PANEL))
    for run in chunks(X, range(aucs.shape[1]), PANEL):
        triplets = panels[run.start * PANEL : run.stop * PANEL]
        deltas = descents[0].plan.differences(X, triplets)
        for row, ruler in zip(aucs, rulers, strict=True):
            near, far = ruler(deltas).T.reshape(2, -1, PANEL)
            # Rounding depends on the order of a sum, and must not break a tie.
            near, far = near.astype(np.float32), far.astype(np.float32)
            signs = np.sign(far[:, None, :] - near[:, :, None])
            row[run.start : run.stop] = 0.5 + 0.5 * signs.mean(axis=(1, 2))
    return aucs


def train(X: Any, triplets: np.ndarray, plans: Sequence[Plan]) -> list[Descent]:
    """Train plans of one scale side by side, so that each difference is computed once."""
    descents = [Descent(plan) for plan in plans]
    batch = plans[0].batch_size
    for run in chunks(X, range(len(triplets) // batch), batch):
        deltas = plans[0].differences(X, triplets[run.start * batch : run.stop * batch])
        for descent in descents:
            descent.advance(deltas)
    return descents


def _score_fold(X: Any, fold: Fold, plans: Sequence[Plan]) -> np.ndarray:
    return panel_aucs(X, fold.validation, train(X, fold.training, plans)).mean(axis=1)


def score_plans(
    X: Any, folds: Sequence[Fold], plans: Sequence[Plan], n_steps: int, n_jobs: int | None
) -> np.ndarray:
    """Each plan's held-out AUC after this many steps. How the work is spread changes nothing."""
    n_triplets = n_steps * plans[0].batch_size
    groups = list(_groups(plans, -(-effective_n_jobs(n_jobs) // len(folds))))
    scores = Parallel(n_jobs=n_jobs, prefer="threads")(
        delayed(_score_fold)(X, Fold(fold.training[:n_triplets], fold.validation), group)
        for fold in folds
        for group in groups
    )
    return np.concatenate(scores).reshape(len(folds), len(plans)).mean(axis=0)


def _groups(plans: Sequence[Plan], at_least: int) -> Iterator[list[Plan]]:
    """Runs of plans that share a scale and fit in memory together."""
    for _, run in groupby(plans, key=lambda plan: (id(plan.scale), id(plan.whitener))):
        alike = list(run)
        fits = max(1, _ENTRIES_AT_ONCE // max(prod(plan.shape) for plan in alike))
        size = min(fits, -(-len(alike) // at_least))
        for start in range(0, len(alike), size):
            yield alike[start : start + size]
