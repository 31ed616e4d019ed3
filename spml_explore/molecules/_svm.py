"""An SVM's leave-one-out scores, by repairing the solution on all examples.

Leaving out an example that is no support vector changes nothing. For the others, its weight is
handed to the rest, and sequential minimal optimisation resumes from there. The dual is written
in signed weights β = yα, which sum to 0; ``residuals`` is y − Kβ.
"""

import warnings

import numpy as np
from numba import njit
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

_TOLERANCE = 1e-3  # scikit-learn's own
_MAX_STEPS = 1_000_000


@njit(cache=True, nogil=True, inline="always")
def _transfer(
    gram: np.ndarray, weights: np.ndarray, residuals: np.ndarray, to: int, away: int, amount: float
) -> None:
    weights[to] += amount
    weights[away] -= amount
    for other in range(len(residuals)):
        residuals[other] -= amount * (gram[to, other] - gram[away, other])


@njit(cache=True, nogil=True)
def _score_without(
    left_out: int,
    gram: np.ndarray,
    diagonal: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
) -> tuple[float, bool]:
    """The left-out example's Kβ + b less its label, and whether the solver converged."""
    n, slack = len(weights), 1e-12 * (highest[0] - lowest[0])
    lowest[left_out] = highest[left_out] = 0.0
    for other in range(n):
        room_up, room_down = highest[other] - weights[other], lowest[other] - weights[other]
        amount = min(max(weights[left_out], room_down), room_up)
        if other != left_out and amount != 0:
            _transfer(gram, weights, residuals, other, left_out, amount)

    top, bottom = 0.0, 0.0
    for _ in range(_MAX_STEPS):
        rising, top = 0, -np.inf
        for i in range(n):
            if residuals[i] > top and weights[i] < highest[i] - slack:
                rising, top = i, residuals[i]
        # The partner that promises the largest gain (Fan, Chen and Lin, 2005).
        falling, bottom, gain, amount = 0, np.inf, 0.0, 0.0
        for j in range(n):
            if weights[j] > lowest[j] + slack:
                bottom = min(bottom, residuals[j])
                gap = top - residuals[j]
                curvature = max(diagonal[rising] + diagonal[j] - 2 * gram[rising, j], 1e-12)
                if gap > 0 and gap * gap > gain * curvature:
                    falling, gain, amount = j, gap * gap / curvature, gap / curvature
        if top - bottom < _TOLERANCE:
            break
        amount = min(amount, highest[rising] - weights[rising], weights[falling] - lowest[falling])
        _transfer(gram, weights, residuals, rising, falling, amount)
    return (top + bottom) / 2 - residuals[left_out], top - bottom < _TOLERANCE


def leave_one_out_scores(gram: np.ndarray, signs: np.ndarray, C: float) -> np.ndarray:
    model = SVC(kernel="precomputed", C=C, tol=_TOLERANCE).fit(gram, signs)
    weights = np.zeros(len(signs))
    weights[model.support_] = model.dual_coef_[0]
    outputs = gram @ weights
    scores = outputs + model.intercept_[0]
    diagonal, unfinished = gram.diagonal().copy(), 0
    for example in model.support_.tolist():
        bounds = np.minimum(C * signs, 0), np.maximum(C * signs, 0)
        error, converged = _score_without(
            example, gram, diagonal, weights.copy(), signs - outputs, *bounds
        )
        scores[example] = signs[example] + error
        unfinished += not converged
    if unfinished:
        message = f"The SVM did not converge in {unfinished:,} of the fits. Try a smaller C."
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
    return scores
