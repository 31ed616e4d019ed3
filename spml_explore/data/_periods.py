"""Cutting times into steps of equal length."""

from numbers import Real

import numpy as np
import pandas as pd

from ._errors import InputError

MAX_STEPS = 10_000
_READABLE_STEPS = 60
_CALENDAR = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}

Binned = tuple[str | float, pd.Index, np.ndarray]


def bin_times(times: pd.Series, period: str | float | None) -> Binned:
    """The period used, a label for each step from the first time to the last, and each time's
    step."""
    if pd.api.types.is_datetime64_any_dtype(times):
        return _by_calendar(times.dt.tz_localize(None), period)
    if pd.api.types.is_numeric_dtype(times) and np.isfinite(times).all():
        return _by_width(times.to_numpy(float), period)
    raise InputError("Times must be finite numbers or datetimes. read_events reads them from text.")


def _by_calendar(times: pd.Series, period: str | float | None) -> Binned:
    def span(name: str) -> int:
        first, last = (time.to_period(_CALENDAR[name]) for time in (times.min(), times.max()))
        return int(last.ordinal - first.ordinal + 1)

    if period is None:
        period = _readable_period(times, {name: span(name) for name in _CALENDAR})
    name = str(period).strip().lower()
    if name not in _CALENDAR:
        raise InputError(f"period is {period!r}. For dates, choose one of: {', '.join(_CALENDAR)}.")
    _check_steps(span(name), name)
    periods = times.dt.to_period(_CALENDAR[name])
    steps = pd.period_range(periods.min(), periods.max())
    if name == "year":
        labels = pd.Index(steps.year, dtype=np.int64)
    else:
        labels = steps.start_time.strftime("%Y-%m-%d") if name == "week" else steps.astype(str)
    return name, labels, periods.array.asi8 - steps[0].ordinal


def _readable_period(times: pd.Series, spans: dict[str, int]) -> str:
    """The finest period with few enough steps, but no finer than the times themselves."""
    distinct = pd.DatetimeIndex(times.unique())
    fitting = [name for name, span in spans.items() if span <= _READABLE_STEPS] or ["year"]
    filled = {name: distinct.to_period(_CALENDAR[name]).nunique() for name in fitting}
    as_sharp = [name for name in fitting if filled[name] == filled[fitting[0]]]
    return as_sharp[-1] if len(distinct) > 1 else "day"


def _by_width(times: np.ndarray, period: str | float | None) -> Binned:
    if period is None or str(period).strip().lower() == "year":
        width = _readable_width(times) if period is None else 1.0
    elif isinstance(period, Real) and 0 < float(period) < np.inf:
        width = float(period)
    else:
        raise InputError(
            f"period is {period!r}, but the times are plain numbers, such as years. "
            "Give the length of a step as a positive number."
        )
    # Rounding first keeps 0.3 in the step that starts at 3 × 0.1.
    steps = np.floor(np.round(times / width, 9))
    _check_steps(steps.max() - steps.min() + 1, f"{width:g}")
    starts = np.round(np.arange(steps.min(), steps.max() + 1) * width, 9)
    whole = width.is_integer()
    labels = pd.Index(starts.astype(np.int64) if whole else starts)
    return int(width) if whole else width, labels, (steps - steps.min()).astype(np.int64)


def _readable_width(times: np.ndarray) -> float:
    span = np.ptp(times)
    if span == 0 or (span <= 5 * _READABLE_STEPS and (times == np.round(times)).all()):
        return 1.0
    return float(10 ** np.ceil(np.log10(span / _READABLE_STEPS)))


def _check_steps(count: float, period: str) -> None:
    if count > MAX_STEPS:
        raise InputError(
            f"A period of {period} gives {count:,.0f} steps, and the limit is {MAX_STEPS:,}. "
            "Choose a longer period, or look for a mistyped time."
        )
