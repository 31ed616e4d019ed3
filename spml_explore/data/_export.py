"""Writing files: tables that are safe to open in a spreadsheet, and atomic replacement."""

import os
import uuid
from pathlib import Path

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _as_text(value: object) -> object:
    is_formula = isinstance(value, str) and value.startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def csv_bytes(table: pd.DataFrame) -> bytes:
    """The table as CSV. A named index becomes the first columns; an unnamed one is dropped."""
    table = table.reset_index(drop=all(name is None for name in table.index.names))
    safe = table.apply(
        lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_as_text)
    )
    # The byte-order mark tells Excel that the text is UTF-8.
    return safe.rename(columns=_as_text).to_csv(index=False).encode("utf-8-sig")


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file whole or not at all."""
    target = Path(path)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_csv(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table as CSV, with an apostrophe before text that a spreadsheet would run."""
    write_atomically(path, csv_bytes(table))
