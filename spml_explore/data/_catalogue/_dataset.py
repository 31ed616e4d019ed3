"""A catalogue entry, and how its files are found."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._errors import InputError

DATA_FOLDER_VARIABLE = "SPML_EXPLORE_DATA"
HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class RemoteFile:
    """A file pinned to a commit of a public GitHub repository."""

    path: str  # within the cache, or the folder that SPML_EXPLORE_DATA names
    sha256: str
    location: str  # owner/repository/commit/path

    def fetch(self) -> Path:
        import pooch

        if folder := os.environ.get(DATA_FOLDER_VARIABLE):
            local = Path(folder, self.path)
            if not local.is_file():
                raise InputError(
                    f"{local} is missing. Put the file there, or unset {DATA_FOLDER_VARIABLE} "
                    "to download it."
                )
            if pooch.file_hash(local) != self.sha256:
                raise InputError(f"{local} differs from the published file. Copy it again.")
            return local
        cached = pooch.os_cache("spml-explore") / self.path
        url = f"{HOST}/{self.location}"
        try:
            pooch.retrieve(url, self.sha256, fname=cached.name, path=cached.parent)
        except (OSError, ValueError) as error:
            cause = "it arrived damaged" if type(error) is ValueError else type(error).__name__
            raise InputError(
                f"Could not download {url} ({cause}). Check the connection, or set "
                f"{DATA_FOLDER_VARIABLE} to a folder that holds {self.path}."
            ) from error
        return Path(cached)


@dataclass(frozen=True)
class Dataset:
    """A public data set that ``load_dataset`` knows, with its source and terms."""

    name: str
    title: str
    kind: str  # "network", "events", "molecules" or "social"
    citation: str
    terms: str
    files: tuple[RemoteFile, ...] = field(repr=False)
    read: Callable[..., Any] = field(repr=False)  # takes the files' paths, in order
