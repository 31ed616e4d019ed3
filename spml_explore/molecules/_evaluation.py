"""Held-out accuracy and ROC, all from one Gram matrix."""

from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import auc, roc_curve
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from spml_explore.data._options import as_random_state

from ..data import InputError
from . import _perceptron
from ._labels import check_gram, two_classes
from ._paths import check_whole
from ._svm import leave_one_out_scores

CLASSIFIERS = ("perceptron", "svm")


@dataclass(frozen=True, eq=False)
class KernelEvaluation:
    """How well a kernel and a classifier predict the labels of molecules they never saw."""

    accuracy: float  # the mean over the repeats
    auc: float  # likewise
    baseline_accuracy: float  # of always answering with the commoner label
    repeats: pd.DataFrame = field(repr=False)  # accuracy and auc, a row a repeat
    roc: pd.DataFrame = field(repr=False)  # false_positive_rate and true_positive_rate
    scores: np.ndarray = field(repr=False)  # each molecule's mean held-out score
    predictions: np.ndarray = field(repr=False)  # the labels that those scores point to
    classes: np.ndarray = field(repr=False)  # a positive score means the second


def evaluate_kernel(
    gram: Any,
    labels: Any,
    *,
    classifier: str = "perceptron",
    n_folds: int | None = None,
    n_repeats: int = 1,
    n_epochs: int = 10,
    C: float = 10.0,
    random_state: Any = 0,
) -> KernelEvaluation:
    """Score every molecule with a classifier that was trained without it.

    Parameters
    ----------
    gram : the molecules' similarities to each other, from any kernel.
    labels : one of two values for each molecule.
    classifier : "perceptron", the voted perceptron with ``n_epochs`` passes, whose scores are
        shares of the vote from −1 to 1; or "svm", with the penalty ``C``.
    n_folds : None leaves one out at a time. A number makes that many stratified folds, which
        are the same for both classifiers under one ``random_state``.
    n_repeats : how many training orders, and sets of folds, to average over.
    """
    gram = check_gram(gram)
    classes, signs = two_classes(labels, len(gram))
    _check_options(classes, signs, classifier, n_folds, C)
    check_whole("n_repeats", n_repeats, 1, 1000)
    check_whole("n_epochs", n_epochs, 1, _perceptron.MAX_EPOCHS)
    random = as_random_state(random_state)

    if classifier == "svm" and n_folds is None:  # nothing is random, so all repeats agree
        scores = np.tile(leave_one_out_scores(gram, signs, float(C)), (n_repeats, 1))
    else:
        scores = np.empty((n_repeats, len(signs)))
        for repeat in scores:
            order = random.permutation(len(signs))
            folds = _assign_folds(signs, n_folds, random)
            for fold in range(folds.max() + 1):
                train, test = order[folds[order] != fold], np.flatnonzero(folds == fold)
                if classifier == "svm":
                    model = SVC(kernel="precomputed", C=C)
                    model.fit(gram[np.ix_(train, train)], signs[train])
                    repeat[test] = model.decision_function(gram[np.ix_(test, train)])
                else:
                    mistakes, votes = _perceptron.train(gram, signs, train, int(n_epochs))
                    tally = _perceptron.vote(gram[test], signs, mistakes, votes)
                    repeat[test] = tally / (n_epochs * len(train))
    return _summarise(scores, signs > 0, classes)


def _check_options(
    classes: np.ndarray, signs: np.ndarray, classifier: str, n_folds: int | None, C: float
) -> None:
    if classifier not in CLASSIFIERS:
        raise InputError(f"classifier must be 'perceptron' or 'svm', not {classifier!r}.")
    if not (isinstance(C, Real) and 0 < C < np.inf):
        raise InputError(f"C must be a number above 0, not {C!r}.")
    if n_folds is not None:
        check_whole("n_folds", n_folds, 2, len(signs))
    sizes = np.bincount(signs > 0)
    if sizes.min() < (needed := n_folds or 2):
        remedy = "Use fewer folds, or leave one out." if sizes.min() > 1 else "Add some."
        raise InputError(
            f"Each label needs at least {needed} molecules, but {classes[sizes.argmin()]} has "
            f"{sizes.min()}. {remedy}"
        )


def _assign_folds(signs: np.ndarray, n_folds: int | None, random: Any) -> np.ndarray:
    folds = np.arange(len(signs))
    if n_folds is not None:
        splits = StratifiedKFold(n_folds, shuffle=True, random_state=random).split(signs, signs)
        for fold, (_, test) in enumerate(splits):
            folds[test] = fold
    return folds


def _summarise(scores: np.ndarray, positive: np.ndarray, classes: np.ndarray) -> KernelEvaluation:
    curves = [roc_curve(positive, repeat)[:2] for repeat in scores]
    accuracies = ((scores > 0) == positive).mean(axis=1)
    areas = [auc(*curve) for curve in curves]
    pooled = roc_curve(np.tile(positive, len(scores)), scores.ravel()) if curves[1:] else curves[0]
    mean_scores = scores.mean(axis=0)
    return KernelEvaluation(
        accuracy=float(accuracies.mean()),
        auc=float(np.mean(areas)),
        baseline_accuracy=float(max(positive.mean(), 1 - positive.mean())),
        repeats=pd.DataFrame({"accuracy": accuracies, "auc": areas}),
        roc=pd.DataFrame({"false_positive_rate": pooled[0], "true_positive_rate": pooled[1]}),
        scores=mean_scores,
        predictions=classes[(mean_scores > 0).astype(int)],
        classes=classes,
    )
