"""What ``Panel.draw`` may return, and how each kind is sent to the browser."""

import html
import numbers
import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

MAX_TABLE_ROWS = 200
MAX_MATCHES = 30
_WIDEST_COLUMN = 24  # letters


def escape(value: object) -> str:
    return html.escape(str(value))


@dataclass(frozen=True)
class Html:
    """Markup written by a panel. Any text from a user must go through ``escape``."""

    markup: str

    def payload(self) -> dict[str, Any]:
        return {"html": self.markup}


class Sentence:
    """A format string whose values are shown in bold: ``Sentence("AUC {:.2f}.", auc)``.

    Users' text goes in the values, never in the template. Sentences join with ``+``.
    """

    def __init__(self, template: str, *values: object) -> None:
        self._markup = ""
        remaining = iter(values)
        for literal, name, spec, _ in string.Formatter().parse(template):
            self._markup += escape(literal)
            if name is not None:
                self._markup += f"<b>{escape(format(next(remaining), spec or ''))}</b>"

    def __add__(self, other: "Sentence | str") -> "Sentence":
        joined = Sentence("")
        tail = other._markup if isinstance(other, Sentence) else escape(other)
        joined._markup = f"{self._markup} {tail}".strip()
        return joined

    def payload(self) -> dict[str, Any]:
        return {"html": self._markup}


@dataclass(frozen=True)
class Table:
    """A DataFrame's columns, shown as text."""

    frame: "pd.DataFrame"
    _: KW_ONLY
    formats: Mapping[str, str] = field(default_factory=dict)  # column → format spec
    picks: Sequence[str] | None = None  # for each row, the value that a click on it picks
    marked: Sequence[bool] | None = None  # the rows to highlight
    bars: str = ""  # a column of numbers to draw as bars as well

    def payload(self) -> dict[str, Any]:
        frame = self.frame.head(MAX_TABLE_ROWS)
        head = _headings(frame)
        columns = [self._cells(frame[column]) for column in frame.columns]
        picks = None if self.picks is None else list(self.picks)
        marked = [False] * len(frame) if self.marked is None else list(self.marked)
        body = ""
        for row, cells in enumerate(zip(*columns, strict=True)):
            pick = "" if picks is None else f' tabindex=0 data-pick="{escape(picks[row])}"'
            body += f"<tr{' class=marked' * bool(marked[row])}{pick}>{''.join(cells)}</tr>"
        rest = len(self.frame) - len(frame)
        foot = f"<p class=muted>and {rest:,} more rows</p>" if rest else ""
        return {"html": f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{foot}"}

    def _cells(self, column: "pd.Series") -> list[str]:
        longest = column.abs().max() if column.name == self.bars else 0
        cells = []
        for value, is_blank in zip(column, column.isna(), strict=True):
            if is_blank:
                cells.append("<td></td>")
            elif isinstance(value, bool) or not isinstance(value, numbers.Real):
                cells.append(f'<td title="{escape(value)}">{escape(value)}</td>')
            else:
                usual = "d" if isinstance(value, numbers.Integral) else ".3g"
                shown = format(value, self.formats.get(column.name, usual))
                bar = f' style="--bar:{abs(float(value)) / longest:.0%}"' if longest else ""
                cells.append(f"<td class=number{bar}>{escape(shown)}</td>")
        return cells


def _headings(frame: "pd.DataFrame") -> str:
    """Columns of text share, by their lengths, the room that the numbers leave."""
    letters = {
        name: min(max(len(str(value)) for value in [name, *column]), _WIDEST_COLUMN) + 2
        for name, column in frame.items()
        if column.dtype.kind not in "iuf"
    }
    # Each column of numbers asks for 1%, and a total above 100% would starve the last column.
    percent = max(100 - len(frame.columns), 1) / max(sum(letters.values()), 1)
    looks = {name: f'style="width:{count * percent:.1f}%"' for name, count in letters.items()}
    return "".join(
        f"<th {looks.get(name, 'class=number')} title='{escape(name)}'>{escape(name)}</th>"
        for name in frame.columns
    )


@dataclass(frozen=True)
class Options:
    """What a ``choice`` or ``search`` control offers: values, or ``{value: label}``.

    ``shown`` is the value in use when it differs from the setting, such as the default node.
    """

    values: Iterable[str] | Mapping[str, str]
    shown: str | None = None

    @cached_property
    def labels(self) -> Mapping[str, str]:
        if isinstance(self.values, Mapping):
            return self.values
        return {str(value): str(value) for value in self.values}

    def matches(self, query: str) -> list[str]:
        """The values that the query could mean, the likeliest first."""
        wanted = query.strip().casefold()
        found = [value for value, label in self.labels.items() if wanted in label.casefold()]

        def unlikeliness(value: str) -> tuple[bool, bool, bool]:
            label = self.labels[value]
            return label != query, label.casefold() != wanted, label.casefold().find(wanted) > 0

        return sorted(found, key=unlikeliness)[:MAX_MATCHES] or [query] * (query in self.labels)

    def listed(self, limit: int | None = None) -> list[dict[str, str]]:
        return [{"value": v, "label": label} for v, label in islice(self.labels.items(), limit)]


@dataclass(frozen=True)
class Question:
    """A row of a ``Form``: a list to choose from, or a box to type in when there are no options."""

    name: str
    options: Sequence[str] = ()
    _: KW_ONLY
    unanswered: str = ""  # what stands there until it is answered
    note: str = ""


@dataclass(frozen=True)
class Form:
    """The rows of a ``form`` control."""

    questions: Sequence[Question]

    def listed(self) -> list[dict[str, Any]]:
        return [{**vars(q), "options": [str(o) for o in q.options]} for q in self.questions]


def as_payload(content: Any) -> dict[str, Any]:
    """A card's content, as the browser takes it."""
    if content is None or isinstance(content, str):
        return {"html": escape(content or ""), "plain": True}
    if hasattr(content, "to_plotly_json"):
        return {"figure": content.to_json(validate=False)}
    return dict(content.payload())


def as_file(content: "bytes | pd.DataFrame") -> bytes:
    """A download's bytes. A table becomes CSV in which no text is a formula."""
    from spml_explore.data._export import csv_bytes

    return content if isinstance(content, bytes) else csv_bytes(content)
