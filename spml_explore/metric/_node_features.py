"""From a network's columns or word counts to features that remember their fields."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from spml_explore.data import AttributeEncoder, InputError, Network
from spml_explore.data._report import some_of

# A ready matrix with more columns than this is one field; with fewer, each column is a field.
_MOST_SEPARATE_COLUMNS = 32


@dataclass(frozen=True)
class NodeFeatures:
    """Encoded nodes, a row each."""

    matrix: Any
    groups: np.ndarray  # the field of each feature
    names: np.ndarray  # the name of each feature
    blanks: dict[str, np.ndarray]  # for each column of attributes, which nodes leave it blank

    def __len__(self) -> int:
        return self.matrix.shape[0]

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(self.groups.tolist()))

    def take(self, rows: Any) -> "NodeFeatures":
        blanks = {field: blank[rows] for field, blank in self.blanks.items()}
        return replace(self, matrix=self.matrix[rows], blanks=blanks)

    def with_field(self, field: str, donors: "NodeFeatures") -> "NodeFeatures":
        """These nodes, each with its donor's value of one field."""
        inside = self.groups == field
        matrix = scale_columns(self.matrix, ~inside) + scale_columns(donors.matrix, inside)
        blanks = {
            name: donors.blanks[name] if name == field else blank
            for name, blank in self.blanks.items()
        }
        return replace(self, matrix=matrix, blanks=blanks)


def scale_columns(matrix: Any, factors: np.ndarray) -> Any:
    if not sparse.issparse(matrix):
        return matrix * factors
    values = matrix.data * factors[matrix.indices]
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


@dataclass(frozen=True)
class ColumnEncoding:
    """Attributes, through an ``AttributeEncoder``."""

    encoder: AttributeEncoder

    def encode(self, net: Network) -> NodeFeatures:
        return self._encode(net.attributes)

    def encode_newcomer(self, values: Mapping[str, Any]) -> NodeFeatures:
        return self._encode(dict(values))

    def describe(self) -> tuple[np.ndarray, np.ndarray]:
        """The field and the name of each feature."""
        return (
            np.asarray(self.encoder.groups_, dtype=object),
            np.asarray(self.encoder.get_feature_names_out(), dtype=object),
        )

    def _encode(self, attributes: Any) -> NodeFeatures:
        blanks = dict(zip(self.encoder.columns_, self.encoder.blanks(attributes).T, strict=True))
        return NodeFeatures(self.encoder.transform(attributes), *self.describe(), blanks)


@dataclass(frozen=True)
class MatrixEncoding:
    """A ready matrix: as it is or, for word counts, as sublinear tf-idf with rows of length 1."""

    names: list[str]
    idf: np.ndarray | None

    def encode(self, net: Network) -> NodeFeatures:
        return self._encode(net.features)

    def encode_newcomer(self, values: Mapping[str, Any]) -> NodeFeatures:
        if unknown := sorted(set(values) - set(self.names), key=str):
            raise InputError(
                f"The network has no feature {some_of(map(repr, unknown))}. "
                f"Its features are {some_of(self.names)}."
            )
        try:
            row = np.array([[values.get(name, 0) for name in self.names]], dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"A newcomer's features must be numbers ({error}).") from error
        return self._encode(row)

    def describe(self) -> tuple[np.ndarray, np.ndarray]:
        """The field and the name of each feature."""
        names = np.array(self.names, dtype=object)
        if self.idf is None and names.size <= _MOST_SEPARATE_COLUMNS:
            return names, names
        return np.full(names.size, "features" if self.idf is None else "words", object), names

    def _encode(self, features: Any) -> NodeFeatures:
        if self.idf is not None:
            matrix = _checked_counts(features)
            matrix.data = (1 + np.log(matrix.data)) * self.idf[matrix.indices]
            matrix = sparse.csr_array(normalize(matrix, copy=False))
        else:
            matrix = features.astype(np.float64, copy=False)
            if not np.isfinite(matrix.data if sparse.issparse(matrix) else matrix).all():
                raise InputError("The features hold NaN or infinity. Fill or drop those values.")
        return NodeFeatures(matrix, *self.describe(), blanks={})


Encoding = ColumnEncoding | MatrixEncoding


def fit_encoding(net: Network, rows: Any, roles: Mapping[str, str] | None) -> Encoding:
    """The network's encoding, fitted on the nodes at ``rows``."""
    if net.features is None:
        attributes = net.attributes.iloc[rows]
        if len(attributes) < len(net):
            # Guessing sees no link, and done on all nodes it gives each split the same roles.
            roles = _roles_in_use(net, roles)
        return ColumnEncoding(AttributeEncoder(roles=roles).fit(attributes))

    if net.features.ndim != 2 or net.features.shape[1] == 0:
        raise InputError(f"The features must be a matrix, but their shape is {net.features.shape}.")
    width = net.features.shape[1]
    noun = "word" if net.features_are_counts else "feature"
    names = net.feature_names or [f"{noun} {column + 1}" for column in range(width)]
    if not net.features_are_counts:
        return MatrixEncoding(names, idf=None)
    counts = _checked_counts(net.features[rows])
    documents = np.bincount(counts.indices, minlength=width)
    return MatrixEncoding(names, idf=1 + np.log((1 + counts.shape[0]) / (1 + documents)))


def _roles_in_use(net: Network, roles: Mapping[str, str] | None) -> Mapping[str, str] | None:
    guessed = AttributeEncoder.guess_roles(net.attributes, roles)["role"]
    # With nothing usable, let the encoder guess again: its error gives the reason for each column.
    return roles if (guessed == "ignore").all() else guessed.to_dict()


def _checked_counts(features: Any) -> sparse.csr_array:
    counts = sparse.csr_array(features, dtype=np.float64, copy=True)
    counts.sum_duplicates()
    counts.eliminate_zeros()
    if not (np.isfinite(counts.data) & (counts.data > 0)).all():
        raise InputError("Word counts must be finite and not negative.")
    return counts
