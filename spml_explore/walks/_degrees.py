"""Degrees held fixed, under which adding links never lowers a proximity."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from spml_explore.data import InputError

DEGREES = ("actual", "fixed")


@dataclass(frozen=True)
class FixedDegrees:
    """One side's degrees: a multiple of the first, or of their median for a node absent then."""

    values: np.ndarray
    usual: float

    @classmethod
    def of(cls, matrix: sparse.csr_array, scale: float) -> list["FixedDegrees"]:
        """Those of the rows, and those of the columns."""
        if matrix.nnz == 0:
            raise InputError("Fixed degrees come from the first matrix, so it must hold a link.")
        sides = scale * matrix.sum(axis=1), scale * matrix.sum(axis=0)
        medians = [float(np.median(side[side > 0])) for side in sides]
        return [cls(np.where(s > 0, s, m), m) for s, m in zip(sides, medians, strict=True)]

    def grown(self, size: int) -> "FixedDegrees":
        if size == self.values.size:
            return self
        extra = np.full(size - self.values.size, self.usual)
        return FixedDegrees(np.append(self.values, extra), self.usual)

    def check(self, side: str, nodes: np.ndarray, actual: np.ndarray) -> None:
        """Past its fixed degree a node passes on more than it gets, and scores lose all meaning."""
        if (over := np.flatnonzero(actual > self.values[nodes] * (1 + 1e-12))).size:
            node = nodes[over[0]]
            raise InputError(
                f"The degree of {side} {node} would be {actual[over[0]]:g}, above its fixed degree "
                f"of {self.values[node]:g}. Raise degree_scale, or use actual degrees."
            )
