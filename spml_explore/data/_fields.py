"""How one column becomes features. A field's attributes are plain JSON values: models save them."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from ._roles import FEW_VALUES, MAX_LEVELS, value_counts
from ._values import (
    AmbiguousValues,
    day_comes_first,
    decimal_mark,
    distinct_texts,
    loose,
    parse_dates,
    parse_numbers,
)

MAX_WORDS = 1000
_MAX_BINS = 10
_NODES_PER_BIN = 20
_MAX_DEVIATIONS = 4  # so that one mistyped number cannot outweigh every other column
_EPOCH = np.datetime64("1970-01-01")
_WORD = re.compile(r"\w\w+")

Encoded = tuple[sparse.csr_array, np.ndarray]  # the features, and which rows are blank


def _indicators(positions: np.ndarray, width: int) -> sparse.csr_array:
    """A 1 at each row's position, and nothing where that is negative."""
    known = positions >= 0
    starts = np.r_[0, np.cumsum(known)]
    return sparse.csr_array(
        (np.ones(starts[-1]), positions[known], starts), shape=(len(positions), width)
    )


def _natural_order(text: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text.lower())]


@dataclass
class CategoryField:
    """An indicator for each value, whatever its letter case or spacing."""

    values: list[str]

    @classmethod
    def fit(cls, column: pd.Series) -> "CategoryField":
        spellings: dict[str, str] = {}
        for text in value_counts(column):
            spellings.setdefault(loose(text), text)
        return cls(sorted(list(spellings.values())[:MAX_LEVELS], key=_natural_order))

    def encode(self, column: pd.Series) -> Encoded:
        known = {loose(value): position for position, value in enumerate(self.values)}
        codes, texts = distinct_texts(column)
        positions = np.array([known.get(loose(text), -1) for text in texts], dtype=int)[codes]
        return _indicators(positions, len(self.values)), positions < 0

    def feature_names(self, column: str) -> list[str]:
        return [f"{column} = {value}" for value in self.values]

    def levels(self) -> tuple[list[str], sparse.csr_array]:
        return list(self.values), sparse.eye_array(len(self.values), format="csr")


@dataclass
class QuantityField:
    """A scaled number or date, then an indicator for each of its values or quantile bins."""

    is_date: bool
    decimal: str
    dayfirst: bool
    mean: float
    scale: float  # 0 for a column of 0s and 1s, which is left as it is and has no indicators
    points: list[float]  # each value, or the median of each bin
    edges: list[float] | None  # between the bins
    labels: list[str]

    @classmethod
    def fit(cls, column: pd.Series, role: str) -> "QuantityField":
        texts = [] if column.dtype.kind in "biufM" else distinct_texts(column)[1]
        try:
            dayfirst = role == "date" and day_comes_first(texts)
        except AmbiguousValues:  # the user asked for dates all the same
            dayfirst = False
        field = cls(role == "date", decimal_mark(texts) or ".", dayfirst, 0.0, 1.0, [], None, [])
        numbers = field._numbers(column)
        numbers = np.sort(numbers[~np.isnan(numbers)])
        if not numbers.size:
            return field
        distinct, counts = np.unique(numbers, return_counts=True)
        field.mean, field.scale = float(numbers.mean()), float(numbers.std()) or 1.0
        if set(distinct[:3]) == {0, 1}:
            field.scale = 0.0
        if role == "code" or len(distinct) <= FEW_VALUES:
            commonest = np.argsort(-counts, kind="stable")[:MAX_LEVELS]
            field.points = np.sort(distinct[commonest]).tolist()
            field.labels = [field._label(point, digits=15) for point in field.points]
        else:
            field._fit_bins(numbers)
        return field

    def _fit_bins(self, ordered: np.ndarray) -> None:
        count = int(np.clip(len(ordered) // _NODES_PER_BIN, 3, _MAX_BINS))
        edges = np.unique(ordered[len(ordered) * np.arange(1, count) // count])
        edges = edges[edges > ordered[0]]
        cuts = [0, *np.searchsorted(ordered, edges), len(ordered)]
        bins = [ordered[start:end] for start, end in pairwise(cuts)]
        self.edges = edges.tolist()
        self.points = [float(np.median(members)) for members in bins]
        for digits in (4, 15):
            ends = [(self._label(b[0], digits), self._label(b[-1], digits)) for b in bins]
            self.labels = [low if low == high else f"{low} to {high}" for low, high in ends]
            if len(set(self.labels)) == len(bins):
                break

    def _label(self, number: float, digits: int) -> str:
        if self.is_date:
            moment = str(_EPOCH + np.timedelta64(round(number * 86_400), "s"))
            return moment[:10] if digits < 15 else moment.removesuffix("T00:00:00")
        return f"{number:.0f}" if 10**digits <= abs(number) < 1e15 else f"{number:.{digits}g}"

    def _numbers(self, column: pd.Series) -> np.ndarray:
        if self.is_date:
            dates = parse_dates(column, dayfirst=self.dayfirst).to_numpy("datetime64[us]")
            return (dates - _EPOCH) / np.timedelta64(1, "D")
        numbers = parse_numbers(column, decimal=self.decimal).to_numpy()
        if np.isnan(numbers).any():  # a newcomer's 1,5 can only mean one thing
            other = parse_numbers(column, decimal="," if self.decimal == "." else ".")
            return np.where(np.isnan(numbers), other, numbers)
        return numbers

    def encode(self, column: pd.Series) -> Encoded:
        return self._encode_numbers(self._numbers(column))

    def _encode_numbers(self, numbers: np.ndarray) -> Encoded:
        blank = np.isnan(numbers)
        filled = np.where(blank, self.mean, numbers)
        if not self.scale:
            return sparse.csr_array(filled[:, None]), blank
        scaled = np.clip((filled - self.mean) / self.scale, -_MAX_DEVIATIONS, _MAX_DEVIATIONS)
        if self.edges is None:
            positions = pd.Index(self.points, dtype=float).get_indexer(numbers)
        else:
            positions = np.where(blank, -1, np.searchsorted(self.edges, numbers, side="right"))
        parts = [sparse.csr_array(scaled[:, None]), _indicators(positions, len(self.points))]
        return sparse.hstack(parts, format="csr"), blank

    def feature_names(self, column: str) -> list[str]:
        return [column, *(f"{column} = {label}" for label in self.labels if self.scale)]

    def levels(self) -> tuple[list[str], sparse.csr_array]:
        return list(self.labels), self._encode_numbers(np.array(self.points, dtype=float))[0]


@dataclass
class TextField:
    """Sublinear tf-idf of the words that nodes share, in rows of length 1."""

    words: list[str]  # the commonest first
    idf: list[float]

    @classmethod
    def fit(cls, column: pd.Series) -> "TextField":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        counts = value_counts(column)
        uses: Counter[str] = Counter()
        for text, count in counts.items():
            uses.update(dict.fromkeys(_WORD.findall(text.casefold()), count))
        ranked = sorted(uses, key=lambda word: (-uses[word], word))
        shared = [word for word in ranked if uses[word] > 1 and word not in ENGLISH_STOP_WORDS]
        words = (shared or ranked)[:MAX_WORDS]
        texts = sum(counts.values())
        return cls(words, [float(np.log((1 + texts) / (1 + uses[word])) + 1) for word in words])

    def encode(self, column: pd.Series) -> Encoded:
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.preprocessing import normalize

        if not self.words or column.empty:
            return sparse.csr_array((len(column), len(self.words))), np.ones(len(column), bool)
        codes, texts = distinct_texts(column)
        counter = CountVectorizer(vocabulary=self.words, preprocessor=str.casefold, dtype=float)
        weights = sparse.csr_array(counter.transform(texts))
        weights.data = (1 + np.log(weights.data)) * np.array(self.idf)[weights.indices]
        features = sparse.csr_array(normalize(weights))[codes]
        return features, np.diff(features.indptr) == 0

    def feature_names(self, column: str) -> list[str]:
        return [f"{column} has {word}" for word in self.words]

    def levels(self) -> tuple[list[str], sparse.csr_array]:
        return list(self.words), sparse.eye_array(len(self.words), format="csr")


Field = CategoryField | QuantityField | TextField


def fit_field(column: pd.Series, role: str) -> Field:
    if role == "category":
        return CategoryField.fit(column)
    return TextField.fit(column) if role == "text" else QuantityField.fit(column, role)


def restore_field(role: str, state: dict) -> Field:
    if role == "category":
        return CategoryField(**state)
    return TextField(**state) if role == "text" else QuantityField(**state)
