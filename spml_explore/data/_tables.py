"""The one reader of tables. Cells stay text until a caller asks for numbers or dates."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from ._cells import Cells, cells_of_text, cells_of_workbook
from ._errors import InputError, NeedsOption
from ._files import File, as_text, read_bytes
from ._layout import Grid, check_row_lengths, find_grid, rows_named, simplified
from ._report import Report, some_of
from ._values import (
    AmbiguousValues,
    decimal_mark,
    distinct_texts,
    is_blank,
    parse_dates,
    parse_numbers,
)

__all__ = ["Source", "Table", "read_bytes", "read_table", "table_from_frame"]

Source: TypeAlias = File | pd.DataFrame


@dataclass
class Table:
    """Stripped text, "" in an empty cell, indexed by the row's number in its file."""

    name: str
    frame: pd.DataFrame
    has_header: bool
    report: Report = field(default_factory=Report)
    separator: str | None = None

    def find(self, *names: str) -> str | None:
        """The first of these names that a column has, in any case or spacing."""
        for name in names:
            if name in self.frame.columns:
                return name
            for column in self.frame.columns:
                if simplified(column) == simplified(name) != "":
                    return str(column)
        return None

    def column(self, choice: str | int, option: str = "this") -> str:
        """The column that the user chose by name or by position, counted from 0."""
        columns = self.frame.columns
        if isinstance(choice, int) and 0 <= choice < len(columns):
            return str(columns[choice])
        if (found := self.find(str(choice))) is None:
            raise NeedsOption(
                f"{self.name} has no column {choice!r} for {option}. "
                f"Its columns are: {some_of(columns, 20)}."
            )
        return found

    def numbers(
        self, column: str, *, errors: str = "raise", decimal: str | None = None
    ) -> pd.Series:
        """The column as floats, NaN where blank. ``errors="coerce"`` gives NaN for words too."""
        values = self.frame[column]
        # Semicolons are the mark of countries that write a thousand as 1.000.
        doubtful = ",." if self.separator == ";" else ","
        try:
            numbers = parse_numbers(values, decimal=decimal, doubtful=doubtful)
        except AmbiguousValues as error:
            decimal = decimal_mark(list(pd.unique(self.frame.head(1000).to_numpy().ravel())))
            if decimal is None:
                raise self._located(error, column) from None
            numbers = parse_numbers(values, decimal=decimal)
        if errors == "raise":
            self._refuse_unread(column, numbers, "a number")
        return numbers

    def dates(
        self, column: str, *, dayfirst: bool | None = None, errors: str = "raise"
    ) -> pd.Series:
        """The column as dates, NaT where blank. ``errors="coerce"`` gives NaT for words too."""
        try:
            dates = parse_dates(self.frame[column], dayfirst=dayfirst)
        except AmbiguousValues as error:
            raise self._located(error, column) from None
        if errors == "raise":
            self._refuse_unread(column, dates, "a date")
        return dates

    def _located(self, error: AmbiguousValues, column: str) -> AmbiguousValues:
        row = (self.frame[column] == error.value).idxmax()
        return AmbiguousValues(f"{self.name}, row {row}, {column}: {error}.", error.value)

    def _refuse_unread(self, column: str, parsed: pd.Series, kind: str) -> None:
        for row, text in self.frame[column][parsed.isna()].drop_duplicates().items():
            if not is_blank(text):
                raise InputError(
                    f"{self.name}, row {row}, {column}: {text[:60]!r} is not {kind} "
                    "written like the others. Correct it, or leave the cell empty."
                )


def read_table(source: Source, *, header: bool | None = None, known: Collection[str] = ()) -> Table:
    """Read CSV, TSV, plain columns or xlsx, gzipped or not, or take a DataFrame.

    ``header=None`` guesses whether there is one, helped by ``known``, the usual column names.
    """
    if isinstance(source, pd.DataFrame):
        return table_from_frame(source)
    grid = read_grid(source, known)
    if header is None:
        header = grid.guess_header(known) is not False
    return table_from_grid(grid, header)


def read_grid(file: File, known: Collection[str]) -> Grid:
    """The table in a text file, or in the sheet that best fits the known column names."""
    grids = read_grids(*read_bytes(file), known, Report())
    grid = max(
        grids, key=lambda g: (g.guess_header(known) is True, len(g.texts) > 1, g.count_known(known))
    )
    if len(grids) > 1:
        others = [other.name for other in grids if other is not grid]
        grid.report.add(f"Read {grid.name}, and not {some_of(others)}.")
    return grid


def read_grids(name: str, content: bytes, known: Collection[str], report: Report) -> list[Grid]:
    """The table in a text file, or in each sheet of a workbook. There is at least one."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{name} is an old or password-protected Excel file. Save it as plain .xlsx or CSV."
        )
    if content.startswith(b"PK\x03\x04"):
        sheets = cells_of_workbook(name, content)
    else:
        sheets = [cells_of_text(name, as_text(name, content, report))]
    grids = [grid for cells in sheets if (grid := find_grid(_split(cells), known, report))]
    if not grids:
        raise InputError(f"{name} is empty. Choose a file with rows of data.")
    return grids


def _split(cells: Cells) -> Cells:
    """A spreadsheet that expects another separator puts each line of a CSV file in one cell."""
    if not cells.texts.size or (cells.texts[:, 1:] != "").any():
        return cells
    lines = cells.texts[:, 0]
    if all(re.search(r"[,;]\S", line) for line in lines if line):
        return cells_of_text(cells.name, "\n".join(lines))
    return cells


def table_from_grid(grid: Grid, header: bool) -> Table:
    texts, numbers = grid.texts, grid.row_numbers
    names = [""] * texts.shape[1]
    if header:
        names = list(texts[0])
        if _has_unnamed_row_labels(grid):
            names = ["", *names[:-1]]
        else:
            check_row_lengths(grid)
        is_header = texts[:, 0] == texts[0, 0]
        is_header[is_header] = (texts[is_header] == texts[0]).all(axis=1)
        if is_header.sum() > 1:
            again = rows_named(numbers[is_header][1:])
            grid.report.add(f"{grid.name}: skipped the header where it repeats ({again}).")
        texts, numbers = texts[~is_header], numbers[~is_header]
        if not len(texts):
            raise InputError(f"{grid.name} has a header but no rows. Choose a file with data.")
    else:
        grid.report.add(f"{grid.name}: found no header, so row {numbers[0]} is read as data.")
    frame = pd.DataFrame(texts, index=numbers, columns=_distinct(names), dtype=object)
    return Table(grid.name, frame, header, grid.report, grid.separator)


def _has_unnamed_row_labels(grid: Grid) -> bool:
    """R's write.table starts each row with its number, and gives that column no header."""
    labels = grid.texts[1:, 0]
    return (
        grid.first_length == grid.texts.shape[1] - 1
        and len(labels) > 2
        and all(label == str(number) for number, label in enumerate(labels, 1))
    )


def table_from_frame(frame: pd.DataFrame, name: str = "The table") -> Table:
    """A DataFrame as text, its rows numbered from 1. A named index becomes columns."""
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.empty:
        raise InputError(f"{name} is empty. Pass a table with rows of data.")
    columns = {}
    for position, column in enumerate(_distinct(frame.columns)):
        codes, texts = distinct_texts(frame.iloc[:, position])
        columns[column] = np.array(texts, dtype=object)[codes]
    return Table(name, pd.DataFrame(columns, index=range(1, len(frame) + 1), dtype=object), True)


def _distinct(names: Iterable[object]) -> list[str]:
    columns: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        column = " ".join(str(name).split()) or f"column {position}"
        while column in columns:
            column = f"{column} ({position})"
        columns[column] = None
    return list(columns)
