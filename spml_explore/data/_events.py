"""Timed links between two kinds of node: authors and venues, users and items."""

import difflib
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ._errors import InputError
from ._periods import bin_times
from ._report import Report, count_of, some_of

_SIDES = ("source", "target")
_MOST_COMPARED = 20_000


class Events:
    """A log of links from sources to targets, such as authors to venues, each with its time.

    Parameters
    ----------
    table : DataFrame
        A row an event, with the columns ``source``, ``target``, ``time`` (numbers such as years,
        or datetimes) and, if wanted, ``weight``. For any other table use ``read_events``.
    source_name, target_name : str
        What the two sides are, such as "author" and "venue".
    period : str or number, optional
        The length of a step: "year", "quarter", "month", "week", "day" or "hour" for datetimes,
        a number for numeric times. By default, one that gives a readable number of steps.

    Attributes
    ----------
    table : DataFrame
        ``source`` and ``target`` as categories, ``time`` and ``weight``, in the order given.
    sources, targets : list of str
        Each side's names in order of first appearance: the rows and columns of ``matrix()``.
    times : Index
        The label of every step from the first event to the last, empty steps included.
    steps : ndarray
        Each event's position in ``times``.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        *,
        source_name: str = "source",
        target_name: str = "target",
        period: str | float | None = None,
        report: Report | None = None,
    ) -> None:
        self.table = _checked(table)
        self.source_name, self.target_name = source_name, target_name
        self.sources: list[str] = self.table["source"].cat.categories.tolist()
        self.targets: list[str] = self.table["target"].cat.categories.tolist()
        self.period, self.times, self.steps = bin_times(self.table["time"], period)
        self.report = Report() if report is None else report

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return (
            f"Events({count_of(len(self), 'event')}, {len(self.sources):,} {self.source_name} × "
            f"{len(self.targets):,} {self.target_name}, {self.times[0]} to {self.times[-1]})"
        )

    def with_period(self, period: str | float | None) -> "Events":
        """The same events in steps of another length."""
        names: dict[str, Any] = {"source_name": self.source_name, "target_name": self.target_name}
        return Events(self.table, period=period, report=self.report, **names)

    def matrix(self, which: Any = slice(None)) -> sparse.csr_array:
        """Sources × targets, summing the weights of all events, or of a mask or positions."""
        rows, columns = (self.table[side].cat.codes.to_numpy()[which] for side in _SIDES)
        weights = self.table["weight"].to_numpy()[which]
        shape = len(self.sources), len(self.targets)
        return sparse.csr_array((weights, (rows, columns)), shape=shape)

    def side(self, name: str) -> str:
        """Whether a side's name, such as "venue", means "source" or "target"."""
        sides = {self.source_name: "source", self.target_name: "target"}
        sides = {key.casefold(): side for key, side in sides.items()} | {s: s for s in _SIDES}
        if str(name).casefold() not in sides:
            raise InputError(f"There is no side {name!r}. Choose one of: {', '.join(sides)}.")
        return sides[name.casefold()]

    def locate(self, name: object, *, side: str | None = None) -> tuple[str, int]:
        """The side ("source" or "target") and the position of the node with this name."""
        sides = _SIDES if side is None else (self.side(side),)
        names = {side: self.table[side].cat.categories for side in sides}
        found = [side for side in sides if str(name) in names[side]]
        if len(found) == 2:
            raise InputError(
                f"{name!r} is on both sides. Say which is meant: {self.source_name!r} or "
                f"{self.target_name!r}."
            )
        if not found:
            known = [node for side in sides for node in names[side][:_MOST_COMPARED]]
            close = difflib.get_close_matches(str(name), known)
            hint = f" Did you mean {some_of(map(repr, close))}?" if close else ""
            raise InputError(f"No event involves {name!r}.{hint}")
        return found[0], int(names[found[0]].get_loc(str(name)))


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    if missing := [name for name in (*_SIDES, "time") if name not in table]:
        raise InputError(f"The events have no column {some_of(missing)}. Try read_events.")
    if table.empty:
        raise InputError("There are no events. Give at least one row.")
    for name in (*_SIDES, "time"):
        if (blank := table[name].isna()).any():
            raise InputError(f"Row {blank.idxmax()} has no {name}. Fill it in or drop the row.")
    given = table["weight"] if "weight" in table else pd.Series(1.0, table.index)
    weights = pd.to_numeric(given, errors="coerce").to_numpy(float)
    if (bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))).size:
        raise InputError(
            f"Row {table.index[bad[0]]} has the weight {given.iloc[bad[0]]}. "
            "Weights must be finite and not negative."
        )
    sides = {side: _in_order_of_appearance(table[side]) for side in _SIDES}
    return pd.DataFrame({**sides, "time": table["time"].array, "weight": weights})


def _in_order_of_appearance(values: pd.Series) -> pd.Categorical:
    codes, distinct = pd.factorize(values)
    merged, names = pd.factorize(distinct.astype(str))  # 7 and "7" are one node
    return pd.Categorical.from_codes(merged[codes], names)
