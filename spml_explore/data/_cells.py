"""Cutting delimited text or a workbook into a rectangle of cells."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ._errors import InputError
from ._files import check_size
from ._values import cell_text

MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000

SPACES = " "
_SEPARATORS = "\t;|,"  # the rarer a mark is inside cells, the earlier it comes
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1_000_000
_COMMA_OUTSIDE_NUMBER = re.compile(r"(?<!\d),|,(?!\d)")


@dataclass
class Cells:
    """Every row of a file or sheet as stripped text, padded to one width."""

    name: str
    texts: np.ndarray
    separator: str | None = None
    lengths: tuple[int, ...] = ()  # of the first rows, before padding
    prose_rows: int = 0  # at the top, with a space after each separator, which the table lacks


def _check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} has {rows:,} rows and {columns:,} columns. The limits are "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells: keep fewer."
        )


def _first_rows(sample: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(sample)
    if separator == SPACES:
        lines = io.StringIO("\n".join(" ".join(line.split()) for line in islice(lines, 1000)))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for row in islice(reader, _SAMPLE_ROWS):
            rows.append(row)
    except csv.Error:  # an endless cell: the wrong separator, or a quote that the parser will name
        pass
    return rows


def _regularity(sample: str, separator: str) -> tuple[float, int]:
    """The share of rows that have the usual number of cells, and that number."""
    rows = [row for row in _first_rows(sample, separator) if any(row)]
    rows = [row for row in rows if not row[0].startswith(("# ", "% "))] or rows
    widths = Counter(len(row) for row in rows if len(row) > 1)
    # Up to three lines of titles may come without the separator.
    titles = next((i for i, row in enumerate(rows[:4]) if len(row) > 1), 0)
    if 2 * widths.total() < len(rows) - titles * (widths.total() > 1) or not widths:
        return 0, 1
    width, times = widths.most_common(1)[0]
    return times / len(rows), width


def _choose_separator(sample: str) -> str:
    found = {separator: _regularity(sample, separator) for separator in _SEPARATORS}
    best = max(_SEPARATORS, key=lambda separator: found[separator][0])
    share, width = found[best]
    spaced_share, spaced_width = _regularity(sample, SPACES)
    if share == 0:
        return SPACES if spaced_share else ","
    tabs_among_spaces = best == "\t" and spaced_width == width
    decimal_commas = best == "," and not _COMMA_OUTSIDE_NUMBER.search(sample)
    return SPACES if spaced_share > share and (tabs_among_spaces or decimal_commas) else best


def cells_of_text(name: str, text: str) -> Cells:
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if declared := re.match(r'"?sep=([^\w\n"])"?.*', text):  # Excel's way to name the separator
        separator, text = declared[1], text[declared.end() :]
    sample = text[:_SAMPLE_CHARACTERS]
    if not declared:
        separator = _choose_separator(sample.lstrip("\n"))
    lengths = tuple(map(len, _first_rows(sample, separator)))
    width = max(lengths, default=0) + 1  # one spare, to catch a later row that is too long
    _check_shape(name, text.count("\n"), width - 1)
    numbered = separator.join(map(str, range(width)))
    try:
        frame = pd.read_csv(
            io.BytesIO(f"{numbered}\n{text}".encode()),
            sep=r"\s+" if separator == SPACES else separator,
            usecols=range(width),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        if row := re.search(r"inside string starting at row (\d+)", str(error)):
            raise InputError(
                f'{name}, row {row[1]}: a quote (") opens and never closes. Close or remove it.'
            ) from error
        raise InputError(f"{name} cannot be read as a table ({str(error).strip()}).") from error
    return Cells(
        name, _stripped(frame.to_numpy()), separator, lengths, _count_prose(sample, separator)
    )


def _count_prose(sample: str, separator: str) -> int:
    lines = sample.split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS]
    tight = re.compile(re.escape(separator) + r"[^\s,;|]")
    return next((row for row, line in enumerate(lines) if tight.search(line)), 0)


def _stripped(cells: np.ndarray) -> np.ndarray:
    # Equal cells end up as one string, which saves most of an edge list's memory.
    codes, distinct = pd.factorize(cells.ravel())
    return np.array([text.strip() for text in distinct], dtype=object)[codes].reshape(cells.shape)


def cells_of_workbook(name: str, content: bytes) -> list[Cells]:
    """The visible sheets, with the last computed value of each formula."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(name, sum(member.file_size for member in archive.infolist()))
            if "xl/workbook.xml" not in archive.namelist():
                raise InputError(
                    f"{name} is an archive, but no Excel workbook. "
                    "Unpack it, or save it as CSV or .xlsx."
                )
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return [
                _cells_of_sheet(f"{name} [{sheet.title}]" if len(sheets) > 1 else name, sheet)
                for sheet in sheets
            ]
    except InputError:
        raise
    except Exception as error:  # openpyxl raises whatever its zip and XML parsers do
        raise InputError(f"{name} is a damaged workbook ({error}). Save it again.") from error


def _cells_of_sheet(name: str, sheet: Any) -> Cells:
    sheet.reset_dimensions()
    rows, width = [], 0
    for row in sheet.iter_rows(values_only=True):
        rows.append(["" if value is None else cell_text(value) for value in row])
        width = max(width, len(row))
        _check_shape(name, len(rows), max(width, 1))
    texts = np.full((len(rows), width), "", dtype=object)
    for padded, row in zip(texts, rows, strict=True):
        padded[: len(row)] = row
    return Cells(name, texts)
