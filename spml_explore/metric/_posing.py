"""The ways to pose a problem that are worth trying: the form of M, and the axes to learn in."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ..data._errors import InputError
from ._triplets import row_size
from ._units import Units, column_scales, find_whitener

DEFAULT_RANK = 16
_MOST_FULL_FEATURES = 2048
NODES_A_WHITENED_FEATURE = 5

_FULL_FEATURES_LIMIT = 10_000
_MOST_FULL_WORK = 30
_FEW_FEATURES = 16
_MOST_WHITENED_FEATURES = 128
_FEWEST_WORDS = 500


@dataclass(frozen=True)
class Request:
    """The estimator's options, with the seed drawn."""

    metric: str
    rank: int | None
    alpha: Any
    prior: Any
    scale: Any
    whiten: Any
    n_steps: Any
    batch_size: int
    psd: bool
    average: bool
    memory: int | None
    n_jobs: int | None
    seed: int

    @property
    def is_in_given_units(self) -> bool:
        """A λ or a c that the user gives is meant in the features' own units."""
        return self.alpha != "auto" or self.prior not in ("auto", 0)

    def work(self, units: Units) -> float:
        return units.work(self.rank or DEFAULT_RANK)


def ways_to_pose(X: Any, triplets: np.ndarray, request: Request) -> list[Units]:
    """The safest way comes first, and is taken when nothing can be held out."""
    scales = _scales(X, request)
    forms = _forms(X, triplets, scales[0], request)
    if sparse.issparse(X) and row_size(X) < 0.1 * X.shape[1] and X.shape[1] > _FEWEST_WORDS:
        scales.reverse()  # In text the columns' sizes are deliberate weights.
    ways = [Units.of(X, triplets, form, scale) for scale in scales for form in forms]
    if not (_may_whiten(X, ways[0], request) if request.whiten == "auto" else request.whiten):
        return ways
    if forms[0] == "diagonal" or X.shape[1] > _MOST_FULL_FEATURES:
        raise InputError(
            f"whiten=True needs a full or low-rank M and at most {_MOST_FULL_FEATURES:,} features."
        )
    whitener = find_whitener(X, scales[0], request.seed)
    whitened = Units.of(X, triplets, forms[0], scales[0], whitener)
    # Features that drift may become correlated, so they are whitened whether they are yet or not.
    if request.whiten != "auto" or request.memory:
        return [whitened]
    return [whitened, *ways] if np.linalg.cond(whitener) > 2 else ways


def _may_whiten(X: Any, plain: Units, request: Request) -> bool:
    """Whitening fills every difference in, so it is for features that are dense already."""
    return (
        plain.form != "diagonal"
        and not request.is_in_given_units
        and (isinstance(request.scale, str) or request.scale is True)
        and 1 < X.shape[1] <= min(_MOST_WHITENED_FEATURES, X.shape[0] / NODES_A_WHITENED_FEATURE)
        and plain.entries > 0.6 * X.shape[1]
    )


def _forms(X: Any, triplets: np.ndarray, scale: np.ndarray, request: Request) -> list[str]:
    n_features = X.shape[1]
    if request.metric == "full" and n_features > _FULL_FEATURES_LIMIT:
        raise InputError(
            f"A full M takes at most {_FULL_FEATURES_LIMIT:,} features, but X has {n_features:,}. "
            'Use metric="diagonal" or "low_rank", or reduce the features first.'
        )
    if request.metric != "auto":
        return [request.metric]
    if request.rank is not None:
        return ["low_rank"]
    if n_features > _MOST_FULL_FEATURES:
        return ["diagonal"]
    if request.whiten not in ("auto", False):
        return ["full"]
    work = request.work(Units.of(X, triplets, "full", scale))
    if work > _MOST_FULL_WORK:
        return ["diagonal"]
    # Among many useless features, a full M has too many entries to learn from a small graph.
    return ["full", "diagonal"] if n_features > _FEW_FEATURES else ["full"]


def _scales(X: Any, request: Request) -> list[np.ndarray]:
    as_given = np.ones(X.shape[1])
    if isinstance(request.scale, str):
        if request.is_in_given_units:
            return [as_given]
        own = column_scales(X, request.seed)
        return [own, as_given] if own.max() > 2 * own.min() else [as_given]
    if isinstance(request.scale, bool | np.bool_):
        return [column_scales(X, request.seed) if request.scale else as_given]
    scale = np.array(request.scale, dtype=np.float64)
    if scale.shape != as_given.shape or not (np.isfinite(scale) & (scale > 0)).all():
        raise InputError(f"scale must hold {len(as_given):,} positive numbers, one a feature.")
    return [scale]
