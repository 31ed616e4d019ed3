"""The saved form of a LinkModel: a zip of one JSON record and plain NumPy arrays.

Files of every earlier version must keep opening: add to the format, and change nothing in it.
"""

import io
import json
import math
import os
import zipfile
import zlib
from dataclasses import dataclass
from importlib import import_module
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline

from spml_explore.data import AttributeEncoder, InputError, Network

from ._link_scorer import LinkScorer
from ._node_features import ColumnEncoding, Encoding, MatrixEncoding, NodeFeatures, dense

FORMAT = "spml-explore link model"
VERSION = 1
MOST_BYTES = 4 * 2**30
_RECORD = "model.json"

# A file names its steps by these keys, and nothing else can be built from one.
_OWN_STEPS = {"SPML": "._spml", "DDML": "._ddml", "Interactions": "._interactions"}
_PROJECTIONS = {
    "PCA": "sklearn.decomposition",
    "TruncatedSVD": "sklearn.decomposition",
    "GaussianRandomProjection": "sklearn.random_projection",
    "SparseRandomProjection": "sklearn.random_projection",
}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RuntimeError,
    ArithmeticError,
    OSError,
)


class _UnreadableError(InputError):
    """A refusal that already gives its cause."""


@dataclass(eq=False, repr=False)
class StoredProjection(TransformerMixin, BaseEstimator):
    """A fitted projection as the affine map that it is, so no scikit-learn version is stored."""

    matrix: np.ndarray
    offset: np.ndarray
    origin: dict[str, Any]  # the record of the step that it stands for

    def fit(self, X: Any, y: Any = None) -> "StoredProjection":
        return self

    def transform(self, X: Any) -> np.ndarray:
        return X @ self.matrix + self.offset

    def __sklearn_is_fitted__(self) -> bool:
        return True


def pack(model: Any) -> bytes:
    net, nodes = model.network_, model._nodes
    arrays: dict[str, np.ndarray] = {}
    estimator = model.estimator_
    named = estimator.steps if isinstance(estimator, Pipeline) else [("", estimator)]
    steps: list[dict[str, Any]] = []
    for name, step in named:
        if step not in (None, "passthrough"):
            step_record, step_arrays = _step_to_stored(step)
            arrays |= {f"step{len(steps)}/{key}": array for key, array in step_arrays.items()}
            steps.append(step_record | {"name": name})

    encoding = model._encoding
    encoding_record: dict[str, Any]
    if isinstance(encoding, ColumnEncoding):
        encoding_record = {"columns": encoding.encoder.to_state()}
    else:
        encoding_record = {"names": [str(name) for name in encoding.names]}
        arrays |= {} if encoding.idf is None else {"idf": encoding.idf}
    arrays |= _matrix_to_stored("nodes", nodes.matrix) | _matrix_to_stored("links", model._links)
    arrays["blanks"] = np.array(list(nodes.blanks.values()), dtype=bool)
    record = {
        "format": FORMAT,
        "version": VERSION,
        "roles": None if model.roles is None else dict(model.roles),
        "random_state": _plain(model.random_state),
        "pipeline": isinstance(estimator, Pipeline),
        "steps": steps,
        "encoding": encoding_record,
        "blank_penalties": model._scorer.blank_penalties,
        "ids": net.ids,
        "names": net.names,
        "directed": net.directed,
        # Only the columns that the model uses: what was left out stays out of the file.
        "attributes": {
            field: [None if pd.isna(value) else str(value) for value in net.attributes[field]]
            for field in nodes.blanks
        },
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_RECORD, json.dumps(record))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise InputError(f"The model is too large to save: the limit is {MOST_BYTES >> 30} GB.")
    return content.getvalue()


def unpack(kind: Any, source: Any) -> Any:
    is_path = isinstance(source, str | os.PathLike)
    name = os.fspath(source) if is_path else getattr(source, "name", "The file")
    try:
        with zipfile.ZipFile(source) as archive:
            return _build(kind, *_read(archive, name))
    except _UnreadableError as error:
        raise InputError(str(error)) from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}.") from error
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged, or is not a model written by LinkModel.save ({error}). "
            "Save the model again."
        ) from error


def _read(archive: zipfile.ZipFile, name: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise _UnreadableError(f"{name} unpacks to more than the limit of {MOST_BYTES >> 30} GB.")
    record = json.loads(archive.read(_RECORD))
    if record["format"] != FORMAT:
        raise ValueError("it has another format")
    if record["version"] > VERSION:
        raise _UnreadableError(
            f"{name} is in format {record['version']}, from a later release; this one reads up to "
            f"format {VERSION}. Upgrade spml-explore to open it."
        )
    members = [member for member in archive.namelist() if member.endswith(".npy")]
    return record, {m.removesuffix(".npy"): _read_array(archive.read(m)) for m in members}


def _read_array(content: bytes) -> np.ndarray:
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    if math.prod(shape) * dtype.itemsize > len(content):
        raise ValueError("an array is shorter than its header says")
    return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)


def _build(kind: Any, record: dict[str, Any], arrays: dict[str, np.ndarray]) -> Any:
    fitted, unfitted = [], []
    for position, step in enumerate(record["steps"]):
        prefix = f"step{position}/"
        own = {key.removeprefix(prefix): a for key, a in arrays.items() if key.startswith(prefix)}
        step_kind = _step_class(step["kind"])
        if step["kind"] in _PROJECTIONS:
            fitted.append((step["name"], StoredProjection(own["matrix"], own["offset"], step)))
            known = step_kind().get_params()
            options = {key: value for key, value in step["options"].items() if key in known}
        else:
            fitted.append((step["name"], step_kind._from_stored(step["state"], own)))
            options = fitted[-1][1].get_params()
            # The groups belong to this fit's features; another fit fills in its own.
            options.pop("groups", None)
        unfitted.append((step["name"], step_kind(**options)))
    estimator, template = (
        Pipeline(steps) if record["pipeline"] else steps[0][1] for steps in (fitted, unfitted)
    )
    scorer = LinkScorer.from_estimator(estimator)
    scorer.blank_penalties = {field: float(p) for field, p in record["blank_penalties"].items()}

    encoding: Encoding
    if "columns" in record["encoding"]:
        encoding = ColumnEncoding(AttributeEncoder.from_state(record["encoding"]["columns"]))
    else:
        encoding = MatrixEncoding(record["encoding"]["names"], arrays.get("idf"))
    blanks = dict(zip(record["attributes"], arrays["blanks"], strict=True))
    nodes = NodeFeatures(_matrix_from_stored("nodes", arrays), *encoding.describe(), blanks)
    links = _matrix_from_stored("links", arrays)
    net = Network(
        links,
        ids=record["ids"],
        names=record["names"],
        attributes=pd.DataFrame(record["attributes"], index=range(links.shape[0])),
        directed=record["directed"],
    )
    if nodes.matrix.shape != (len(net), nodes.names.size):
        raise ValueError("its features do not match its nodes")
    model = kind(template, roles=record["roles"], random_state=record["random_state"])
    model._adopt(net, links, encoding, nodes, estimator, scorer)
    # Parts that do not fit together should fail here, not on first use.
    model.score_pair(net.ids[0], net.ids[-1])
    return model


def _step_class(kind: str) -> Any:
    return getattr(import_module((_OWN_STEPS | _PROJECTIONS)[kind], __package__), kind)


def _step_to_stored(step: Any) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    if isinstance(step, StoredProjection):
        return step.origin, {"matrix": step.matrix, "offset": step.offset}
    kind = type(step).__name__
    if kind not in _OWN_STEPS | _PROJECTIONS or type(step) is not _step_class(kind):
        raise InputError(
            f"A model that uses {kind} cannot be saved. "
            f"The steps that can are {', '.join(_OWN_STEPS | _PROJECTIONS)}."
        )
    if kind in _OWN_STEPS:
        state, arrays = step._to_stored()
        return {"kind": kind, "state": state}, arrays
    offset = dense(step.transform(np.zeros((1, step.n_features_in_))))
    matrix = dense(step.transform(sparse.eye_array(step.n_features_in_, format="csr"))) - offset
    options = {name: _plain(value) for name, value in step.get_params().items()}
    return {"kind": kind, "options": options}, {"matrix": matrix, "offset": offset}


def _plain(option: Any) -> Any:
    """An option as JSON holds it. A random generator is not kept."""
    if isinstance(option, bool | float | str):
        return option
    return int(option) if isinstance(option, Integral) else None


def _matrix_to_stored(name: str, matrix: Any) -> dict[str, np.ndarray]:
    if not sparse.issparse(matrix):
        return {name: matrix}
    parts = ("data", "indices", "indptr", "shape")
    return {f"{name}/{part}": np.asarray(getattr(matrix, part)) for part in parts}


def _matrix_from_stored(name: str, arrays: dict[str, np.ndarray]) -> Any:
    if name in arrays:
        return arrays[name]
    *parts, shape = (arrays[f"{name}/{part}"] for part in ("data", "indices", "indptr", "shape"))
    matrix = sparse.csr_array(tuple(parts), shape=tuple(shape))
    matrix.check_format(full_check=True)
    return matrix
