"""The tab's computation: the chosen kernel first, then its rivals, then the other depths."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from spml_explore import molecules as methods
from spml_explore.data import InputError

from ._dataset import LabelledSet
from ._settings import CLASSIFIERS, KERNELS, MoleculeSettings

if TYPE_CHECKING:
    from spml_explore.molecules import KernelEvaluation, PathKernel

CURVE_DEPTHS = (0, 1, 2, 4, 6, 8, 10)
LEAVE_ONE_OUT_BY_DEFAULT = 500  # molecules, at most
MAX_LEAVE_ONE_OUT = 1_500
_MAX_REMEMBERED = 400
_QUICK_SET = 500  # molecules; so few that the depth curves are not worth drawing piece by piece


@dataclass(frozen=True, eq=False)
class Study:
    labelled: LabelledSet
    n_folds: int | None
    kernel: "PathKernel"  # these three are fitted on every molecule
    model: Any
    projection: Any
    points: np.ndarray
    share_shown: float  # of the variance, by the map
    evaluations: dict[tuple[str, int, str], "KernelEvaluation"]  # by kind, depth and classifier
    too_deep: int | None = None  # the depth at which some molecule's paths pass the limit


def run_study(
    labelled: LabelledSet, settings: MoleculeSettings, progress: Callable[[str, float], None]
) -> Iterator[Study]:
    n_folds = _choose_folds(labelled, settings)
    depths = [settings.depth, *(depth for depth in CURVE_DEPTHS if depth != settings.depth)]
    evaluations: dict[tuple[str, int, str], KernelEvaluation] = {}

    def evaluate(kind: str, depth: int, gram: np.ndarray | None = None) -> None:
        kernel = settings.kernel_arguments(kind, depth)
        for classifier in CLASSIFIERS if depth == settings.depth else [settings.classifier]:
            options = settings.evaluation_arguments(classifier, n_folds)
            key = (*kernel.items(), *options.items())
            if key not in labelled.evaluations:
                done = len(evaluations) / (len(KERNELS) * (len(depths) + 1))
                progress(f"Testing {KERNELS[kind]} at depth {depth}", done)
                if gram is None:
                    gram = methods.PathKernel(**kernel).fit_transform(labelled.molecules)
                labelled.evaluations[key] = methods.evaluate_kernel(
                    gram, labelled.molecules.labels, **options
                )
            evaluations[kind, depth, classifier] = labelled.evaluations[key]

    if len(labelled.evaluations) > _MAX_REMEMBERED:
        labelled.evaluations.clear()
    progress("Counting paths", 0)
    kernel = methods.PathKernel(**settings.kernel_arguments(settings.kernel, settings.depth))
    gram = kernel.fit_transform(labelled.molecules)
    evaluate(settings.kernel, settings.depth, gram)
    model = _classifier(settings).fit(gram, labelled.molecules.labels)
    study = Study(labelled, n_folds, kernel, model, *_project(gram), dict(evaluations))
    is_quick = len(gram) <= _QUICK_SET
    if not is_quick:
        yield study

    for depth in depths:
        try:
            for kind in KERNELS:
                evaluate(kind, depth)
        except InputError:  # all else has been checked, so a cage has too many longer paths
            study = replace(study, too_deep=depth)
            break
        if depth != depths[-1] and (not is_quick or depth == settings.depth):
            yield replace(study, evaluations=dict(evaluations))
    yield replace(study, evaluations=evaluations)


def _choose_folds(labelled: LabelledSet, settings: MoleculeSettings) -> int | None:
    labels = labelled.molecules.labels
    if settings.folds == "auto":
        rarer = int(np.unique(labels, return_counts=True)[1].min())
        return None if len(labels) <= LEAVE_ONE_OUT_BY_DEFAULT else min(5, rarer)
    if settings.folds == "loo" and len(labels) > MAX_LEAVE_ONE_OUT:
        raise InputError(
            f"Leaving one out is for sets of up to {MAX_LEAVE_ONE_OUT:,} molecules here, and this "
            f"one has {len(labels):,}. Under More settings, hold out 5 or 10 folds."
        )
    return None if settings.folds == "loo" else int(settings.folds)


def _classifier(settings: MoleculeSettings) -> Any:
    from sklearn.svm import SVC

    if settings.classifier == "svm":
        return SVC(kernel="precomputed", C=settings.penalty)
    return methods.VotedPerceptron(n_epochs=settings.epochs, random_state=settings.seed)


def _project(gram: np.ndarray) -> tuple[Any, np.ndarray, float]:
    from sklearn.decomposition import KernelPCA

    variance = np.trace(gram) - gram.sum() / len(gram)
    projection = KernelPCA(2, kernel="precomputed", eigen_solver="randomized", random_state=0)
    points = projection.fit_transform(gram)
    return projection, points, projection.eigenvalues_.sum() / variance if variance > 1e-9 else 1.0
