"""Checks of the Gram matrix and the labels that a classifier is given."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..data import InputError
from ..data._report import count_of, some_of


def check_gram(matrix: Any) -> np.ndarray:
    remedy = "Pass a square Gram matrix, such as PathKernel().fit_transform(molecules)."
    try:
        gram = np.ascontiguousarray(matrix.toarray() if sparse.issparse(matrix) else matrix, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The similarities are not numbers. {remedy}") from error
    if gram.ndim != 2 or gram.shape[0] != gram.shape[1]:
        raise InputError(f"The similarities have the shape {gram.shape}. {remedy}")
    if not np.isfinite(gram.sum()):
        raise InputError(f"The similarities hold NaN or infinity. {remedy}")
    return gram


def two_classes(labels: Any, n_examples: int) -> tuple[np.ndarray, np.ndarray]:
    """The two labels in sorted order, and −1 or +1 for each example."""
    if labels is None:
        raise InputError("There are no labels. Name their column: read_molecules(path, label=…).")
    labels = np.asarray(labels)
    if labels.shape != (n_examples,):
        raise InputError(
            f"There are {count_of(n_examples, 'molecule')}, but the labels have the shape "
            f"{labels.shape}. Give one label a molecule."
        )
    if len(missing := np.flatnonzero(pd.isna(labels))):
        raise InputError(f"Labels are missing at positions {some_of(missing)}. Leave those out.")
    codes, classes = pd.factorize(labels, sort=True)
    if len(classes) != 2:
        raise InputError(
            f"The labels must take two values, but take {len(classes):,}: {some_of(classes)}. "
            "For a measurement, split it at a threshold, as in labels > 6.5."
        )
    return classes, 2.0 * codes - 1
