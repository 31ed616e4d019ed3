"""From a path or an upload to bytes, and from bytes to text."""

import gzip
import io
import os
import zlib
from pathlib import Path
from typing import IO

from ._errors import InputError
from ._report import Report

File = str | os.PathLike[str] | IO[bytes]

MAX_BYTES = 250_000_000


def read_bytes(file: File) -> tuple[str, bytes]:
    """The file's name and content, unpacked if it is gzipped. A path is never taken for a URL."""
    if isinstance(file, str | os.PathLike):
        name, content = Path(file).name, _read_path(Path(file).expanduser())
    elif hasattr(file, "read"):
        name = Path(str(getattr(file, "name", "The file"))).name
        if file.seekable():
            file.seek(0)
        content = file.read(MAX_BYTES + 1)
    else:
        raise InputError(f"Expected a path or an open file, not {type(file).__name__}.")
    if isinstance(content, str):
        content = content.encode()
    check_size(name, len(content))
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{name} is a damaged gzip file. Copy or pack it again.") from error
        check_size(name, len(content))
    return name[:-3] if name.lower().endswith(".gz") else name, content


def _read_path(path: Path) -> bytes:
    try:
        check_size(path.name, path.stat().st_size)
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error


def check_size(name: str, unpacked_bytes: int) -> None:
    if unpacked_bytes > MAX_BYTES:
        raise InputError(
            f"{name} is over the limit of {MAX_BYTES / 1e6:g} MB, unpacked. "
            "Keep fewer rows or columns."
        )


def as_text(name: str, content: bytes, report: Report) -> str:
    from bs4.dammit import UnicodeDammit

    if not content.strip(b"\xef\xbb\xbf\xff\xfe"):
        raise InputError(f"{name} is empty. Choose a file with rows of data.")
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Save it as CSV (UTF-8) or .xlsx.")
    if not (decoded.original_encoding or "utf").startswith("utf"):
        report.add(
            f"{name}: read as {decoded.original_encoding}. If letters look wrong, save it as UTF-8."
        )
    return text
