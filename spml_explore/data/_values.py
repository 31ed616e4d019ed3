"""Blanks, numbers and dates, as people write them. A column is read under one convention."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from ._errors import NeedsOption

_BLANKS = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "-", "--", "–", "—", "?"}
_BLANKS |= {"#value!", "#ref!", "#div/0!", "#name?", "#num!", "#null!", "(blank)", "\\n", "."}

_UNITS = re.compile(
    r"^(?:[ACR]|US)\$|[$€£¥₹%]|^(?:USD|EUR|GBP|CHF)|(?:USD|EUR|GBP|CHF)$"
    r"|(?<=\d )(?:kr|zł|years?|yrs?|cm|kg)$"
)
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_NUMBER = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|\d+)"
        rf"(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for decimal, group in (".,", ",.")
}

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?![\d.])|(\d{4})[-/](\d\d)$")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)((?:[ ,T].*)?)")
_DIGITS_ONLY = re.compile(r"[12]\d{3}(?:[01]\d[0-3]\d)?")
_MONTH_NAME = re.compile(
    r"(?:[a-z]+,? )?(?:\d{1,4}(?:st|nd|rd|th|\.)?[-/ ]?)?"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[-/ ,]*\d.*",
    re.IGNORECASE,
)
_HAS_YEAR = re.compile(r"\d{4}|\d[-/ ][a-z]+[-/ ]\d\d", re.IGNORECASE)


class AmbiguousValues(NeedsOption):
    """Values that can be read in two ways. ``value`` is one of them."""

    def __init__(self, message: str, value: str = "") -> None:
        super().__init__(message)
        self.value = value


def is_blank(text: str) -> bool:
    """Whether the text is empty or a usual mark for a missing value, such as N/A."""
    return text.strip().lower() in _BLANKS


def loose(text: str) -> str:
    """A name or category without the differences that typing and spreadsheets add."""
    if text.endswith(".0") and text[:-2].isdigit():
        return text[:-2]
    plain = unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("’", "'")
    return " ".join(plain.casefold().split()).rstrip(".") or text


def loose_id(text: str) -> str:
    """As ``loose``, and also without the zeros and quotes that programs add to ids or drop."""
    text = loose(text.removeprefix("=").strip("'\"") or text)
    if re.fullmatch(r"\d\.\d{18}e\+(0\d|1[0-4])", text):  # numpy.savetxt
        return cell_text(float(text))
    return text.lstrip("0") or "0" if text.isdigit() else text


def distinct_texts(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's position in a list of the distinct cells, and that list, as stripped text."""
    try:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
    except TypeError:  # lists or dicts in cells
        codes, distinct = pd.factorize(values.map(cell_text))
    return codes, [cell_text(value) for value in distinct.tolist()]


def cell_text(value: Any) -> str:
    """A cell as a spreadsheet shows it: 2008 for 2008.0, and nothing for a missing value."""
    if isinstance(value, str):
        return value.strip()
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if (
        isinstance(value, float | np.floating)
        and float(value).is_integer()
        and abs(float(value)) < 1e16
    ):
        return str(int(value))
    return str(value).removesuffix(" 00:00:00")


def _bare_number(text: str) -> str:
    if not text.strip("0123456789.,-"):
        return text
    text = unicodedata.normalize("NFKC", text)
    text = _SPACED_THOUSANDS.sub("", _UNITS.sub("", text).strip()).replace("−", "-")
    return f"-{text[1:-1].strip()}" if text.startswith("(") and text.endswith(")") else text


def _to_float(text: str, decimal: str) -> float:
    if not _NUMBER[decimal].fullmatch(text):
        return np.nan
    return float(
        text.replace(",", "") if decimal == "." else text.replace(".", "").replace(",", ".")
    )


def decimal_mark(texts: list[str]) -> str | None:
    """The decimal mark that the numbers among these texts show, if any of them settles it."""
    votes = 0
    for text in texts:
        if "," in text or "." in text:
            bare = _bare_number(text)
            votes += bool(_NUMBER["."].fullmatch(bare)) - bool(_NUMBER[","].fullmatch(bare))
    return None if votes == 0 else "." if votes > 0 else ","


def looks_numeric(text: str) -> bool:
    bare = _bare_number(text)
    return bool(_NUMBER["."].fullmatch(bare) or _NUMBER[","].fullmatch(bare))


def parse_numbers(
    values: pd.Series, *, decimal: str | None = None, doubtful: str = ","
) -> pd.Series:
    """Floats, with NaN where a cell is not a finite number. Units such as % and € are dropped.

    Without ``decimal``, the column must show which mark it uses. If it does not, a number such
    as 1,234 that holds one of the ``doubtful`` marks raises ``AmbiguousValues``.
    """
    if pd.api.types.is_numeric_dtype(values):
        numbers = values.to_numpy(np.float64, na_value=np.nan)
    else:
        codes, texts = distinct_texts(values)
        decimal = decimal or decimal_mark(texts)
        if decimal is None:
            for text in texts:
                if any(mark in text for mark in doubtful) and looks_numeric(text):
                    raise AmbiguousValues(
                        f"{text!r} could have a decimal mark or a thousands mark. "
                        "Save the numbers without thousands marks and with a decimal point",
                        text,
                    )
        numbers = np.array([_to_float(_bare_number(text), decimal or ".") for text in texts])[codes]
    finite = np.where(np.isfinite(numbers), numbers, np.nan)
    return pd.Series(finite, index=values.index, name=values.name)


def day_comes_first(texts: list[str]) -> bool:
    """Whether dates such as 01/02/2024 put the day first. Raises if the texts do not tell."""
    dates = [match for text in texts if (match := _YEAR_LAST.fullmatch(text))]
    day_first = next((date[0] for date in dates if int(date[1]) > 12 >= int(date[3])), None)
    month_first = next((date[0] for date in dates if int(date[3]) > 12 >= int(date[1])), None)
    remedy = "Write the dates as year-month-day"
    if day_first and month_first:
        message = f"{day_first!r} has the day first, but {month_first!r} the month. {remedy}"
        raise AmbiguousValues(message, month_first)
    if not (day_first or month_first):
        for date in dates:
            # Nobody writes the month first with points.
            if date[2] != "." and int(date[1]) != int(date[3]):
                message = f"{date[0]!r} could have the day or the month first. {remedy}"
                raise AmbiguousValues(message, date[0])
    return month_first is None


def looks_like_date(text: str) -> bool:
    return bool(
        _YEAR_FIRST.match(text)
        or _YEAR_LAST.fullmatch(text)
        or (_MONTH_NAME.fullmatch(text) and _HAS_YEAR.search(text))
    )


def _standard_date(text: str, dayfirst: bool) -> str | None:
    if date := _YEAR_LAST.fullmatch(text):
        day, month = (date[1], date[3]) if dayfirst else (date[3], date[1])
        year = date[4] if len(date[4]) == 4 else ("20" if int(date[4]) < 40 else "19") + date[4]
        return f"{year}-{month:0>2}-{day:0>2} {date[5].lstrip(' ,T')}".strip()
    return text if looks_like_date(text) or _DIGITS_ONLY.fullmatch(text) else None


def parse_dates(values: pd.Series, *, dayfirst: bool | None = None) -> pd.Series:
    """Dates and times, with NaT where a cell is not one. Times with a zone become UTC."""
    if pd.api.types.is_datetime64_any_dtype(values):
        return pd.to_datetime(values, utc=True).dt.tz_localize(None)
    codes, texts = distinct_texts(values)
    if dayfirst is None:
        dayfirst = day_comes_first(texts)
    standard = pd.Series([_standard_date(text, dayfirst) for text in texts], dtype=object)
    dates = np.full(len(texts), np.datetime64("NaT", "us"))
    for spelling in ("ISO8601", "mixed"):  # the second is a hundred times slower
        left = standard[np.isnat(dates)].dropna()
        if spelling == "mixed":  # it would swap an impossible month with the day
            left = left[[not re.match(r"\d{4}\D(?:1[3-9]|[23]\d)", text) for text in left]]
        parsed = pd.to_datetime(left, format=spelling, errors="coerce", utc=True)
        dates[left.index] = parsed.dt.tz_localize(None).to_numpy("datetime64[us]")
    return pd.Series(dates[codes], index=values.index, name=values.name)
