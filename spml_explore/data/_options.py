"""Checking the options that users pass in."""

import math
import numbers
import operator
from collections.abc import Collection
from typing import Any

import numpy as np

from ._errors import InputError


def check_number(
    value: Any,
    name: str,
    *,
    at_least: float | None = None,
    above: float | None = None,
    at_most: float | None = None,
    below: float | None = None,
    whole: bool = False,
) -> None:
    """Refuse anything but a finite number within the bounds."""
    bounds = [
        (words, holds, bound)
        for words, holds, bound in (
            ("at least", operator.ge, at_least),
            ("above", operator.gt, above),
            ("at most", operator.le, at_most),
            ("below", operator.lt, below),
        )
        if bound is not None
    ]
    is_number = isinstance(value, numbers.Integral if whole else numbers.Real)
    if not (is_number and math.isfinite(value) and all(holds(value, b) for _, holds, b in bounds)):
        limits = " and ".join(f"{words} {bound:,}" for words, _, bound in bounds)
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind}{f', {limits}' if limits else ''}, not {value!r}.")


def check_choice(value: object, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def as_random_state(random_state: Any) -> Any:
    """scikit-learn's ``check_random_state``, which also takes a NumPy ``Generator``."""
    from sklearn.utils import check_random_state

    if isinstance(random_state, np.random.Generator):
        return np.random.RandomState(random_state.bit_generator)
    return check_random_state(random_state)
