"""The record of what a reader did to its input."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field


@dataclass
class Report:
    """What was skipped, merged, guessed or left out: a sentence each. Print it to read it."""

    notes: list[str] = field(default_factory=list)

    def add(self, note: str) -> None:
        self.notes.append(note)

    def __iter__(self) -> Iterator[str]:
        return iter(self.notes)

    def __len__(self) -> int:
        return len(self.notes)

    def __str__(self) -> str:
        return "\n".join(self.notes) or "Nothing was skipped, merged or guessed."


def count_of(count: int, noun: str, plural: str | None = None) -> str:
    """``1 link`` or ``2,500 links``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def some_of(values: Iterable[object], limit: int = 5) -> str:
    """The first few values, and how many more there are: ``a, b and 7 more``."""
    texts = [str(value) for value in values]
    shown = ", ".join(texts[:limit])
    return shown if len(texts) <= limit else f"{shown} and {len(texts) - limit:,} more"
