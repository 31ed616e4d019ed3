"""Public data sets, downloaded on first use."""

from typing import Any

from .._errors import InputError
from . import _events, _molecules, _networks, _social
from ._dataset import Dataset

__all__ = ["Dataset", "list_datasets", "load_dataset"]

_BY_NAME = {
    dataset.name: dataset
    for family in (_networks, _events, _molecules, _social)
    for dataset in family.DATASETS
}


def list_datasets(*, kind: str | None = None) -> list[Dataset]:
    """The catalogue, or one kind of it: "network", "events", "molecules" or "social"."""
    return [dataset for dataset in _BY_NAME.values() if kind in (None, dataset.kind)]


def load_dataset(name: str) -> Any:
    """Load a public data set as a ``Network``, ``Events``, ``Molecules`` or ``SocialLog``.

    Its files are downloaded once, checked against their hashes and cached. When the environment
    variable ``SPML_EXPLORE_DATA`` names a folder, they are read from there and never downloaded.
    """
    dataset = _BY_NAME.get(str(name).strip().lower())
    if dataset is None:
        raise InputError(f"There is no data set {name!r}. Choose one of: {', '.join(_BY_NAME)}.")
    return dataset.read(*(file.fetch() for file in dataset.files))
