"""Guessing what each column of a node table is. The links are never consulted."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ._errors import InputError
from ._layout import simplified
from ._report import Report, count_of, some_of
from ._values import (
    AmbiguousValues,
    distinct_texts,
    is_blank,
    looks_like_date,
    looks_numeric,
    loose,
    parse_dates,
    parse_numbers,
)

ROLES = ("category", "number", "code", "date", "text", "ignore")

FEW_VALUES = 12
MAX_LEVELS = 1000
_SAMPLE = 2000
_MOSTLY = 0.9
_FEW_MARKS = 3  # such as unknown and TBD, however often they stand among numbers or dates

_FROM_ANY_GRAPH_TOOL = re.compile(r"modularity|louvain|leiden|infomap|walktrap|centrality|pagerank")
_GRAPH_MEASURE = re.compile(
    r"(weighted|total|node)?(in|out)?(degree|deg|strength)(undirected|unweighted)?"
    r"|.*(betweenn?ess|closenn?ess|eigenvector|eccentricity|clusteringcoef).*"
    r"|(community|cluster|component|partition)(id|number|num|label)?"
    r"|clustering|(numberof)?triangles|strongcompnum|authority|hub|(hub|authority)score"
    r"|coreness|kcore|corenumber|statinfclass|averageshortestpathlength|neighborhoodconnectivity"
)
_ALWAYS_DRAWING = {"viz", "graphics", "labelgraphics", "pos", "fillcolor", "fontsize", "shapetype"}
_DRAWING_BESIDE_A_LAYOUT = {"size", "color", "colour", "shape", "width", "height", "z", "alpha"}
_COLOUR = re.compile(r"#[0-9a-f]{3,8}$|rgba?\(", re.IGNORECASE)
_PERSONAL_NAME = re.compile(r"(first|last|given|family|middle|sur|fore|nick)name")
_NAME_WORDS = {"name", "label", "username", "fullname", "email", "mail", "url", "handle"}
_ID_WORDS = {"id", "uid", "uuid", "guid", "phone", "tel", "unnamed", "isbn", "mobile", "ssn"}
_ID_NAME = re.compile(
    r"index|key|.*(user|node)id"
    r"|(employee|emp|staff|student|member|customer|badge|account)(no|nr|num|number)"
)
_CODE_WORDS = {"id", "code", "zip", "postcode", "class", "group", "team", "dept", "department"}
_WORD = re.compile(r"\w\w+")

_DRAWING = "it looks like part of a drawing of the network"
_USED, _UNUSED = "Guessed the role", "Left out by default:"

Guess = tuple[str, str]  # a role, and the reason for it


def guess_roles(attributes: pd.DataFrame, roles: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Each column's ``role`` and the ``reason`` for it. ``roles`` overrides the guesses."""
    columns = [str(column) for column in attributes.columns]
    if len(set(columns)) < len(columns):
        repeated = {column for column in columns if columns.count(column) > 1}
        raise InputError(f"Each column needs its own name: {some_of(sorted(repeated))} repeats.")
    chosen = _checked_roles(roles or {}, columns)
    siblings = {simplified(column) for column in columns}
    guesses = [
        (chosen[column], "as chosen")
        if column in chosen
        else _guess(column, attributes.iloc[:, position], siblings)
        for position, column in enumerate(columns)
    ]
    return pd.DataFrame(guesses, index=pd.Index(columns, name="column"), columns=["role", "reason"])


def note_roles(attributes: pd.DataFrame, report: Report) -> None:
    guesses = guess_roles(attributes)
    unused = guesses["role"] == "ignore"
    for role, group in guesses[~unused].groupby("role", sort=False):
        described = (f"{column} ({reason})" for column, reason in group["reason"].items())
        report.add(f"{_USED} {role} for {some_of(described, 20)}.")
    for reason, group in guesses[unused].groupby("reason", sort=False):
        report.add(f"{_UNUSED} {some_of(group.index, 20)} ({reason}).")


def notes_apart_from_roles(report: Report) -> list[str]:
    """For a page that lists the roles in use, which may differ from the guesses."""
    return [note for note in report if not note.startswith((_USED, _UNUSED))]


def _checked_roles(roles: Mapping[str, str], columns: list[str]) -> dict[str, str]:
    by_name = {simplified(column): column for column in columns} | {c: c for c in columns}
    checked = {}
    for name, role in roles.items():
        column = by_name.get(str(name), by_name.get(simplified(name)))
        if column is None:
            raise InputError(
                f"There is no column {name!r} to give a role. "
                f"The columns are: {some_of(columns, 20) or 'none'}."
            )
        if str(role).lower() not in ROLES:
            raise InputError(f"{role!r} is no role for {column}. Choose from: {', '.join(ROLES)}.")
        checked[column] = role.lower()
    return checked


def value_counts(values: pd.Series) -> dict[str, int]:
    """How often each value occurs, as text, the commonest first and without blanks."""
    codes, texts = distinct_texts(values)
    counts: dict[str, int] = {}
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
        counts[text] = counts.get(text, 0) + count
    # Among two-letter codes, NA is North America or Namibia.
    filled = [text for text in counts if not is_blank(text)]
    if "NA" in counts and filled and all(re.fullmatch("[A-Z]{2}", text) for text in filled):
        filled.append("NA")
    return {
        text: counts[text] for text in sorted(sorted(filled), key=counts.__getitem__, reverse=True)
    }


def _guess(column: str, values: pd.Series, siblings: set[str]) -> Guess:
    if values.dtype.kind in "iufM" and (distinct := values.nunique()) > 1:
        filled, is_date = values.count(), values.dtype.kind == "M"
        if reason := _why_not_an_attribute(column, distinct / filled, not is_date, siblings):
            return "ignore", reason
        return _guess_date(values, filled) if is_date else _guess_number(column, values)
    return _guess_from_text(column, values, siblings)


def _guess_from_text(column: str, values: pd.Series, siblings: set[str]) -> Guess:
    counts = value_counts(values)
    if not counts:
        return "ignore", "it is empty"
    filled = sum(counts.values())
    sample = list(counts)[:_SAMPLE]
    sampled = sum(counts[text] for text in sample)
    words = [text for text in sample if not looks_numeric(text)]
    strays = sum(counts[text] for text in words)
    if len(sample) > FEW_VALUES:
        numeric = len(words) <= _FEW_MARKS or strays <= (1 - _MOSTLY) * sampled
    else:  # 1, 2, 3 and "graduate" are categories, but one slip does not spoil a column
        numeric = strays == 0 or (strays == 1 and len(sample) > 3)
    if reason := _why_not_an_attribute(column, len(counts) / filled, numeric, siblings):
        return "ignore", reason
    if all(map(_COLOUR.match, sample)):
        return "ignore", _DRAWING
    if len(set(map(loose, sample))) == 1:
        if filled == len(values) or numeric:
            return "ignore", f"its only value is {sample[0][:40]!r}"
        return "category", f"marked {sample[0][:40]!r} or left blank"
    if isinstance(values.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(values):
        return "category", count_of(len(counts), "value")
    if numeric and not any(re.fullmatch(r"0\d+", text) for text in sample):
        role, reason = _guess_number(column, values)
        return role, reason + (f"; read as blank: {some_of(words, 3)}" if words else "")
    undated = [counts[text] for text in sample if not looks_like_date(text)]
    few_marks = len(undated) <= _FEW_MARKS and len(sample) > FEW_VALUES
    if few_marks or sum(undated) <= (1 - _MOSTLY) * sampled:
        return _guess_date(values, filled)
    return _guess_words(column, counts)


def _words_of(column: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()))


def _why_not_an_attribute(
    column: str, distinct_share: float, numeric: bool, siblings: set[str]
) -> str | None:
    name = simplified(column)
    if _FROM_ANY_GRAPH_TOOL.search(name) or (numeric and _GRAPH_MEASURE.fullmatch(name)):
        return "it looks computed from the links, so it would give the answer away"
    has_layout, has_rgb = {"x", "y"} <= siblings, {"r", "g", "b"} <= siblings
    if (
        name in _ALWAYS_DRAWING
        or (has_layout and numeric and name in ("x", "y"))
        or (has_rgb and name in ("r", "g", "b", "a"))
        or ((has_layout or has_rgb) and name in _DRAWING_BESIDE_A_LAYOUT)
    ):
        return _DRAWING
    mostly_distinct = distinct_share > 0.8
    may_name = mostly_distinct and (not numeric or name in _NAME_WORDS)
    if _PERSONAL_NAME.fullmatch(name) or (may_name and _words_of(column) & _NAME_WORDS):
        return "it names the nodes"
    if mostly_distinct and (_words_of(column) & _ID_WORDS or _ID_NAME.fullmatch(name)):
        return "it is an identifier"
    return None


def _guess_number(column: str, values: pd.Series) -> Guess:
    note = ""
    try:
        numbers = parse_numbers(values).dropna()
    except AmbiguousValues as error:
        numbers = parse_numbers(values, decimal=".").dropna()
        note = f"; the comma in {error.value} is read as a thousands mark"
    distinct = np.unique(numbers)
    if len(distinct) < 2:
        return "ignore", "it holds fewer than two different numbers"
    span = f"from {distinct[0]:.10g} to {distinct[-1]:.10g}{note}"
    if distinct[0] in (-9, -99, -999, -9999) and distinct[1] >= 0:
        span += f"; if {distinct[0]:g} means unknown, empty those cells"
    if set(distinct[:3]) == {0, 1}:
        return "number", "0 or 1"
    if (distinct == np.round(distinct)).all():
        consecutive = distinct[-1] - distinct[0] == len(values) - 1 == len(distinct) - 1
        if consecutive and numbers.is_monotonic_increasing and len(distinct) > FEW_VALUES:
            return "ignore", "it numbers the rows"
        repeats = len(numbers) >= 3 * len(distinct) and len(distinct) <= MAX_LEVELS / 2
        if repeats or _words_of(column) & _CODE_WORDS:
            return "code", f"{len(distinct):,} whole numbers {span}, which may be codes"
    return "number", span


def _guess_date(values: pd.Series, filled: int) -> Guess:
    try:
        dates = parse_dates(values).dropna()
    except AmbiguousValues as error:
        return "ignore", str(error)
    if dates.nunique() < 2:
        return "ignore", "it holds fewer than two different dates"
    unread = filled - len(dates)
    note = f"; {count_of(unread, 'other cell')} read as blank" if unread else ""
    return "date", f"from {dates.min().date()} to {dates.max().date()}{note}"


def _guess_words(column: str, counts: dict[str, int]) -> Guess:
    filled, distinct = sum(counts.values()), len(set(map(loose, counts)))
    sample = list(counts)[:_SAMPLE]
    words = [_WORD.findall(text) for text in sample]
    are_lists = _are_lists(sample)
    repeats = 2 * distinct <= filled or (distinct < filled and distinct <= FEW_VALUES)
    are_phrases = np.mean([len(row) for row in words]) >= 1.5 and not any(
        np.mean([bool(test(text)) for text in sample]) > _MOSTLY
        for test in (_looks_like_a_name, re.compile(r"\S+@\S+|https?:\S+|[\W\d]+$").match)
    )
    are_jobs = bool(_words_of(column) & {"job", "title", "position", "role", "occupation"})
    if are_lists or ((are_phrases or are_jobs) and not repeats):
        uses = pd.Series([word for row in words for word in {word.casefold() for word in row}])
        if uses.duplicated().any():
            return "text", "lists of words" if are_lists else "free text"
    if repeats or distinct <= 0.7 * filled:
        reason = count_of(distinct, "value")
        if distinct < len(counts):
            reason += ", ignoring letter case and spacing"
        if distinct > MAX_LEVELS:
            reason += f"; all but the commonest {MAX_LEVELS:,} are read as blank"
        return "category", reason
    return "ignore", "nearly every node has its own value, as with names and ids"


def _are_lists(sample: list[str]) -> bool:
    if np.mean([bool(re.search(r"\w ?[;|] ?\w", text)) for text in sample]) > 0.3:
        return True
    # An item of a list may come first or later, unlike the parts of "Paris, France".
    rows = [re.split(r"\s*,\s*", text) for text in sample if "," in text]
    firsts, later = {row[0] for row in rows}, {item for row in rows for item in row[1:]}
    return len(rows) > 0.3 * len(sample) and 2 * len(firsts & later) > len(firsts)


def _looks_like_a_name(text: str) -> bool:
    words = text.replace(",", " ").split()
    return len(words) <= 4 and all(not word[0].islower() for word in words[:1] + words[-1:])
