"""From a table of attributes to a matrix of features."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._errors import InputError
from ._fields import CategoryField, Encoded, Field, QuantityField, fit_field, restore_field
from ._layout import simplified
from ._report import some_of
from ._roles import guess_roles, value_counts
from ._values import cell_text, is_blank

MAX_FEATURES = 50_000
_STATE_VERSION = 1


class AttributeEncoder(TransformerMixin, BaseEstimator):
    """Turn a table of attributes, a row a node, into a sparse matrix of features.

    Each column has a role, which is guessed unless ``roles={column: role}`` gives it:

    - ``"category"``: an indicator for each value.
    - ``"number"`` or ``"date"``: the standardised value, and an indicator for each quantile bin
      (for each value, if there are few). A column of 0s and 1s is left as it is.
    - ``"code"``: the standardised value, and an indicator for each value.
    - ``"text"``: the tf-idf of the words that nodes share.
    - ``"ignore"``: left out, as names, ids, drawings and measures of the graph are by default.

    A blank, or a category unseen in fitting, sets no indicator; a blank number takes the mean.

    Attributes
    ----------
    roles_, reasons_ : dict
        Every column's role, and why it has it.
    columns_ : list of str
        The columns that are used.
    groups_ : ndarray of str
        The column that each feature comes from.
    slices_ : dict
        Each used column's features, as a slice.
    """

    def __init__(self, *, roles: Mapping[str, str] | None = None) -> None:
        self.roles = roles

    guess_roles = staticmethod(guess_roles)

    def fit(self, X: Any, y: Any = None) -> "AttributeEncoder":
        attributes = _as_frame(X)
        guesses = guess_roles(attributes, self.roles)
        fields = {}
        for column, role in guesses["role"].items():
            if role == "ignore":
                continue
            fields[column] = field = fit_field(attributes[column], role)
            unread = isinstance(field, QuantityField) and not field.points
            if unread and (examples := value_counts(attributes[column])):
                kind = "date" if role == "date" else "number"
                raise InputError(
                    f"The column {column!r} holds no {kind} ({some_of(examples, 3)}). "
                    "Give it another role."
                )
        self._set_fields(guesses["role"].to_dict(), guesses["reason"].to_dict(), fields)
        if not self.columns_:
            raise InputError(no_usable_column(self.reasons_))
        if len(self.groups_) > MAX_FEATURES:
            raise InputError(
                f"The columns make {len(self.groups_):,} features, and the limit is "
                f"{MAX_FEATURES:,}. Give some of them the role 'ignore'."
            )
        return self

    def _set_fields(
        self, roles: dict[str, str], reasons: dict[str, str], fields: dict[str, Field]
    ) -> None:
        self.roles_, self.reasons_ = roles, reasons
        widths = {column: len(field.feature_names(column)) for column, field in fields.items()}
        self._fields = {column: field for column, field in fields.items() if widths[column]}
        self.columns_ = list(self._fields)
        ends = np.cumsum([widths[column] for column in self.columns_]).tolist()
        self.slices_ = {
            column: slice(end - widths[column], end)
            for column, end in zip(self.columns_, ends, strict=True)
        }
        self.groups_ = np.repeat(np.array(list(widths), dtype=object), list(widths.values()))
        self.feature_names_in_ = np.array(list(roles), dtype=object)
        self.n_features_in_ = len(roles)

    def transform(self, X: Any) -> sparse.csr_array:
        """The features of a table, or of one node given as a dict whose missing keys are blank."""
        features = sparse.hstack([block for block, _ in self._encode(X)], format="csr")
        # scikit-learn's linear models take 32-bit indices only.
        features.indices, features.indptr = sparse.safely_cast_index_arrays(features, np.int32)
        return features

    def blanks(self, X: Any) -> np.ndarray:
        """Which cells tell nothing: a row a node, and a column for each of ``columns_``."""
        return np.column_stack([blank for _, blank in self._encode(X)])

    def _encode(self, X: Any) -> list[Encoded]:
        check_is_fitted(self)
        is_one_node = isinstance(X, Mapping | pd.Series)
        attributes = self._one_row(dict(X)) if is_one_node else _as_frame(X)
        if missing := [column for column in self.columns_ if column not in attributes]:
            raise InputError(f"These columns are missing: {some_of(missing)}. They may be blank.")
        return [field.encode(attributes[column]) for column, field in self._fields.items()]

    def _one_row(self, node: Mapping[str, Any]) -> pd.DataFrame:
        by_name = {simplified(column): column for column in self.roles_}
        row: dict[str, Any] = dict.fromkeys(self.columns_)
        for key, value in node.items():
            column = key if key in self.roles_ else by_name.get(simplified(key))
            if column is None:
                raise InputError(
                    f"There is no column {key!r}. The columns are: {some_of(self.columns_, 20)}."
                )
            row[column] = value
            field, text = self._fields.get(column), cell_text(value)
            if field is None or is_blank(text) or not field.encode(pd.Series([value]))[1][0]:
                continue
            if isinstance(field, QuantityField):
                kind = "date" if field.is_date else "number"
                raise InputError(f"{column} must be a {kind} or blank, but it is {text!r}.")
            if isinstance(field, CategoryField):
                message = f"No node has {column} {text!r}, so it counts as blank."
                warnings.warn(f"{message} Known values: {some_of(field.values)}.", stacklevel=4)
        return pd.DataFrame([row])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        names = [n for column, field in self._fields.items() for n in field.feature_names(column)]
        return np.array(names, dtype=object)

    def levels(self, column: str) -> tuple[list[str], sparse.csr_array]:
        """A column's values, bins or words, and a row of its own features for each."""
        check_is_fitted(self)
        if column not in self._fields:
            raise InputError(f"{column!r} is not among the columns used: {some_of(self.columns_)}.")
        return self._fields[column].levels()

    def to_state(self) -> dict[str, Any]:
        """The fitted encoding as plain JSON values, which every later release can read."""
        check_is_fitted(self)
        columns = [
            {
                "name": column,
                "role": role,
                "reason": self.reasons_[column],
                "field": asdict(self._fields[column]) if column in self._fields else None,
            }
            for column, role in self.roles_.items()
        ]
        return {"version": _STATE_VERSION, "columns": columns}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "AttributeEncoder":
        """The fitted encoder that ``to_state`` described."""
        try:
            if state["version"] > _STATE_VERSION:
                raise InputError("This encoding comes from a later spml-explore. Upgrade it.")
            columns = state["columns"]
            roles = {column["name"]: column["role"] for column in columns}
            encoder = cls(roles=dict(roles))
            encoder._set_fields(
                roles,
                {column["name"]: column["reason"] for column in columns},
                {c["name"]: restore_field(c["role"], c["field"]) for c in columns if c["field"]},
            )
        except (KeyError, TypeError) as error:
            raise InputError("The saved encoding is damaged. Fit and save it again.") from error
        return encoder


def no_usable_column(reasons: Mapping[str, str]) -> str:
    if not reasons:
        return "The nodes have no attributes to learn from. Add a table with a row for each node."
    columns_by_reason: dict[str, list[str]] = {}
    for column, reason in reasons.items():
        columns_by_reason.setdefault(reason, []).append(column)
    causes = "; ".join(f"{some_of(c, 8)}: {reason}" for reason, c in columns_by_reason.items())
    return (
        f"There is no usable column to learn from ({causes}). "
        "Add columns that describe the nodes, or give one of these a role."
    )


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X.rename(columns=str)
    try:
        return pd.DataFrame(X).rename(columns=str)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Expected a table of attributes such as net.attributes, not a {type(X).__name__}."
        ) from error
