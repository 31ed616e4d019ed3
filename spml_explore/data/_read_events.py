"""Reading a table of events: who, what, when and perhaps how much."""

import re

import numpy as np
import pandas as pd

from ._errors import InputError, NeedsOption
from ._events import Events
from ._read_network import _note_lookalikes
from ._report import count_of, some_of
from ._tables import Source, Table, read_table
from ._values import is_blank, looks_like_date, loose, parse_dates

_USUAL_NAMES = {
    "time": (
        *("time", "timestamp", "datetime", "date", "created at", "when", "year", "month", "day"),
        *("week", "period", "step"),
    ),
    "weight": ("weight", "count"),
    "source": (
        *("source", "from", "author", "user", "user id", "customer", "customer id", "person"),
        *("member", "student", "sender", "viewer"),
    ),
    "target": (
        *("target", "to", "venue", "item", "item id", "product", "product id", "movie", "movie id"),
        *("film", "book", "paper", "title", "conference", "journal", "recipient"),
    ),
}
_YEARS, _RECENT_YEARS = (1000, 2200), (1900, 2100)
# The least number that is read as a time since 1970, in each unit. All are in March 1973.
_EPOCH_UNITS = {"nanoseconds": 1e17, "microseconds": 1e14, "milliseconds": 1e11, "seconds": 1e8}
_SPREADSHEET_DAYS = (20_000, 70_000)  # since the end of 1899: from 1954 to 2091
_CODE = re.compile(r"\S*\d\S*")

Column = str | int | None


def read_events(
    file: Source,
    *,
    source: Column = None,
    target: Column = None,
    time: Column | bool = None,
    weight: Column | bool = None,
    period: str | float | None = None,
    dayfirst: bool | None = None,
) -> Events:
    """Read a CSV or Excel file, or a DataFrame, with a row for each event.

    Parameters
    ----------
    source, target, time, weight : name or position of a column, optional
        Each is guessed if left out, and ``events.report`` says how. ``time=False`` takes the order
        of the rows as the time. ``weight=False`` makes every event weigh 1. Times may be years or
        other plain numbers, dates, or seconds or milliseconds since 1970.
    period : str or number, optional
        The length of a step, as in ``Events``.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February, where the dates leave that open.
    """
    chosen = {"source": source, "target": target, "time": time, "weight": weight}
    known = [name for name in chosen.values() if isinstance(name, str)]
    table = read_table(file, known=known + [n for names in _USUAL_NAMES.values() for n in names])
    columns = _choose_columns(table, chosen)
    _skip_incomplete_rows(table, columns)
    frame = pd.DataFrame({side: _names(table, columns[side]) for side in ("source", "target")})
    if "time" in columns:
        frame["time"] = _times(table, columns["time"], dayfirst)
    else:
        frame["time"] = np.arange(len(frame))
    if "weight" in columns:
        frame["weight"] = _weights(table, columns["weight"])
    source_name, target_name = (
        columns[side] if table.has_header else side for side in ("source", "target")
    )
    return Events(
        frame, source_name=source_name, target_name=target_name, period=period, report=table.report
    )


def _choose_columns(table: Table, chosen: dict[str, Column | bool]) -> dict[str, str]:
    columns = {
        role: table.column(choice, role)
        for role, choice in chosen.items()
        if choice is not None and not isinstance(choice, bool)
    }
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{some_of(columns)} must each be a different column of {table.name}.")
    wanted = [role for role in _USUAL_NAMES if role not in columns and chosen[role] is not False]

    def free() -> list[str]:
        return [name for name in table.frame.columns if name not in columns.values()]

    for role in wanted:
        found = [name for name in map(table.find, _USUAL_NAMES[role]) if name in free()]
        if role == "time":  # a column named time may hold only the time of day
            found = [name for name in found if ":" not in table.frame[name].iloc[0][:3]] or found
            found = found or _holding_times(table, free())
        if found:
            columns[role] = str(found[0])
    for role in ("source", "target"):
        if role not in columns and free():
            repeating = [name for name in free() if not _numbers_the_rows(table.frame[name])]
            columns[role] = (repeating or free())[0]
    if missing := [role for role in wanted if role not in columns and role != "weight"]:
        raise NeedsOption(
            f"Found no column for the {' or '.join(missing)} in {table.name}. Its columns are: "
            f"{some_of(table.frame.columns, 20)}. Say which is the source, target and time."
        )
    if guessed := [role for role in chosen if role in wanted and role in columns]:
        readings = ", ".join(f"{columns[role]!r} as the {role}" for role in guessed)
        table.report.add(f"{table.name}: read {readings}.")
    if free():
        table.report.add(f"{table.name}: did not use {some_of(free())}.")
    return columns


def _holding_times(table: Table, columns: list[str]) -> list[str]:
    """Columns of dates, then those of years or epoch times, the last first."""
    dated, numbered = [], []
    for column in columns:
        cells = [cell for cell in table.frame[column].head(200) if not is_blank(cell)]
        numbers = pd.to_numeric(pd.Series(cells), errors="coerce")
        if cells and all(map(looks_like_date, cells)):
            dated.append(column)
        elif cells and (numbers.between(*_YEARS).all() or numbers.ge(1e8).all()):
            numbered.append(column)
    return dated + numbered[::-1]


def _numbers_the_rows(cells: pd.Series) -> bool:
    numbers = pd.to_numeric(cells.head(200), errors="coerce")
    return len(numbers) > 2 and bool((numbers.diff().iloc[1:] == 1).all())


def _skip_incomplete_rows(table: Table, columns: dict[str, str]) -> None:
    for role in ("source", "target", "time"):
        if role not in columns:
            continue
        cells = table.frame[columns[role]]
        # A node may really be called NA.
        blanks = [cell for cell in cells.unique() if is_blank(cell)] if role == "time" else [""]
        if (lacking := cells.isin(blanks)).all():
            raise InputError(
                f"{table.name}: the column {columns[role]!r} is empty. Choose another."
            )
        if lacking.any():
            table.report.add(
                f"{table.name}: skipped {count_of(int(lacking.sum()), 'event')} with no "
                f"{columns[role]} (row {some_of(cells.index[lacking])})."
            )
            table.frame = table.frame[~lacking]


def _names(table: Table, column: str) -> pd.Series:
    """Names that differ only as typing does, such as KDD and kdd, take the commonest spelling.

    Codes such as a7X and A7x may well be different things, so they stay apart.
    """
    cells = table.frame[column]
    counts = cells.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    codes, first, usual = [], dict[str, str](), {}
    for name in sorted(counts.index, key=lambda name: not name.isprintable()):
        if _CODE.fullmatch(name):
            codes.append(name)
        elif (spelling := first.setdefault(loose(name), name)) != name:
            usual[name] = spelling
    _note_lookalikes(codes, table.report)
    if usual:
        merges = some_of(f"{name!r} as {spelling!r}" for name, spelling in usual.items())
        table.report.add(f"{table.name}, {column}: read {merges}.")
    return cells.map(usual).fillna(cells) if usual else cells


def _times(table: Table, column: str, dayfirst: bool | None) -> pd.Series:
    if table.numbers(column, errors="coerce").notna().mean() < 0.5:
        return table.dates(column, dayfirst=dayfirst)
    numbers = table.numbers(column)
    if numbers.between(*_RECENT_YEARS).mean() > 0.5:
        _refuse_strays(table, column, ~numbers.between(*_YEARS), "a year")
    for unit, least in _EPOCH_UNITS.items():
        if numbers.median() >= least:
            seconds = numbers * (_EPOCH_UNITS["seconds"] / least)
            _refuse_strays(table, column, seconds.abs() > 1e11, f"a time in {unit} since 1970")
            table.report.add(f"{table.name}: read {column!r} as {unit} since 1970, in UTC.")
            return pd.to_datetime((seconds * 1e6).round().astype(np.int64), unit="us")
    if "date" in column.casefold() and numbers.between(*_SPREADSHEET_DAYS).all():
        table.report.add(f"{table.name}: read {column!r} as a spreadsheet's day numbers.")
        return pd.to_datetime(numbers, unit="D", origin="1899-12-30").dt.round("s")
    for digits, suffix, spelling in ((8, "", "YYYYMMDD"), (6, "01", "YYYYMM")):
        if (numbers / 10 ** (digits - 4)).between(*_YEARS).all():
            dates = parse_dates(table.frame[column] + suffix)
            if dates.notna().all():
                table.report.add(f"{table.name}: read {column!r} as dates written {spelling}.")
                return dates
    return numbers


def _refuse_strays(table: Table, column: str, strays: pd.Series, kind: str) -> None:
    if strays.any():
        row = strays.idxmax()
        raise InputError(
            f"{table.name}, row {row}, {column}: {table.frame[column][row]} is not {kind}, as the "
            "others are. Correct it, or leave the cell empty."
        )


def _weights(table: Table, column: str) -> pd.Series:
    weights = table.numbers(column)
    if (negative := weights < 0).any():
        row = negative.idxmax()
        raise InputError(
            f"{table.name}, row {row}, {column}: the weight {weights[row]:g} is negative. "
            "Correct it, or leave the row out."
        )
    if (blank := weights.isna()).any():
        rows = some_of(weights.index[blank])
        table.report.add(f"{table.name}: an event with no {column} weighs 1 (row {rows}).")
    return weights.fillna(1.0)
