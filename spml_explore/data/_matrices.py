"""Checking the matrices that users pass in."""

from typing import Any

import numpy as np
from scipy import sparse

from ._errors import InputError


def check_weights(matrix: Any, name: str = "A", *, square: bool = True) -> sparse.csr_array:
    """A float64 CSR copy of the matrix, with sorted indices and no stored zeros.

    Refuses weights that are negative or not finite.
    """
    try:
        source = matrix if sparse.issparse(matrix) else np.asarray(matrix, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a matrix of numbers ({error}).") from error
    if source.ndim != 2:
        raise InputError(f"{name} must be a matrix, but its shape is {source.shape}.")
    rows, columns = source.shape
    if square and rows != columns:
        raise InputError(
            f"{name} must be square, a row and a column a node, but it is {rows} × {columns}."
        )
    weights = sparse.csr_array(source, dtype=np.float64, copy=True)
    weights.sum_duplicates()
    bad = np.flatnonzero(~np.isfinite(weights.data) | (weights.data < 0))
    if bad.size:
        row = np.searchsorted(weights.indptr, bad[0], side="right") - 1
        raise InputError(
            f"{name}[{row}, {weights.indices[bad[0]]}] is {weights.data[bad[0]]:g}. "
            "Weights must be finite and not negative."
        )
    weights.eliminate_zeros()
    return weights
