"""The Interactions transformer."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from ..data._errors import InputError
from ._base import check_features, check_links
from ._products import find_pairs, guess_fields, with_products
from ._spml import SPML, draw_seed
from ._triplets import TripletSampler
from ._tuning import FEWEST_ANCHORS


class Interactions(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Appends the products of features, such as dorm × year, that help SPML to rank links.

    A distance adds up what each field says, so it cannot tell that sharing a dorm matters only
    within a year. A product can. Pairs of fields are tried on held-out training nodes, and a pair
    that helps adds a column for each combination of its values.

    Parameters
    ----------
    groups : sequence or None
        The field of each column of X, such as ``AttributeEncoder.groups_``. By default each run of
        one-hot columns is a field, and so is every other column.
    max_pairs : int
        The most pairs of fields to add.
    random_state : int, Generator, RandomState or None

    Attributes
    ----------
    pairs_ : list of (str, str)
        The pairs of fields that were added, in order. It may be empty.
    products_ : array of shape (n_products, 2)
        The two columns of X behind each new column.
    groups_ : array of str
        The field of each output column; for a product, "dorm × year".
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "groups": ["array-like", None],
        "max_pairs": [Interval(Integral, 0, None, closed="left")],
        "random_state": ["random_state", np.random.Generator],
    }

    def __init__(self, *, groups: Any = None, max_pairs: int = 5, random_state: Any = None) -> None:
        self.groups = groups
        self.max_pairs = max_pairs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, A: Any) -> Self:
        """Choose the products from features X and the adjacency matrix A."""
        self._validate_params()
        X = sparse.csr_array(check_features(self, X, reset=True), dtype=np.float64, copy=True)
        X.sum_duplicates()
        links = check_links(A, X.shape[0])
        labels, fields = self._fields(X)
        seed = draw_seed(self.random_state)
        sampler = TripletSampler(links, seed)
        pairs = []
        if len(labels) > 1 and self.max_pairs and len(sampler.anchors) >= FEWEST_ANCHORS:
            settled = SPML(whiten=False, random_state=seed).partial_fit(X, links, n_steps=0)
            pairs = find_pairs(X, fields, sampler, settled._descent.plan, self.max_pairs)
        self.pairs_ = [(labels[pair.fields[0]], labels[pair.fields[1]]) for pair in pairs]
        self.products_ = np.vstack([np.empty((0, 2), np.int64), *(pair.columns for pair in pairs)])
        added = [f"{labels[fields[a]]} × {labels[fields[b]]}" for a, b in self.products_]
        self.groups_ = np.array([labels[field] for field in fields] + added, dtype=object)
        return self

    def transform(self, X: Any) -> Any:
        """X's columns and then the products: sparse if X is."""
        check_is_fitted(self, "products_")
        X = check_features(self, X, reset=False)
        wider = with_products(sparse.csr_array(X), self.products_)
        return wider if sparse.issparse(X) else wider.toarray()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The input's names, and then such as "dorm = 3 × year = 2008"."""
        check_is_fitted(self, "products_")
        names = super().get_feature_names_out(input_features)
        added = [f"{names[a]} × {names[b]}" for a, b in self.products_]
        return np.array([*names, *added], dtype=object)

    def _fields(self, X: sparse.csr_array) -> tuple[list[str], np.ndarray]:
        """The fields' labels, and the number of each column's field."""
        if self.groups is None:
            fields = guess_fields(X)
            names = super().get_feature_names_out()
            runs = np.split(names, np.flatnonzero(np.diff(fields)) + 1)
            return [run[0] if len(run) == 1 else f"{run[0]}…{run[-1]}" for run in runs], fields
        if len(self.groups) != X.shape[1]:
            raise InputError(
                f"groups names the field of {len(self.groups):,} columns, but X has {X.shape[1]:,}."
            )
        numbers: dict[str, int] = {}
        fields = np.array([numbers.setdefault(str(group), len(numbers)) for group in self.groups])
        return list(numbers), fields

    def _to_stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The fitted model as JSON values and arrays. Saved models hold these: only add to them."""
        check_is_fitted(self, "products_")
        options = {
            "groups": None if self.groups is None else [str(group) for group in self.groups],
            "max_pairs": int(self.max_pairs),
            "random_state": (
                int(self.random_state) if isinstance(self.random_state, Integral) else None
            ),
        }
        record = {"options": options, "pairs": self.pairs_, "groups": self.groups_.tolist()}
        return record, {"products": self.products_}

    @classmethod
    def _from_stored(cls, record: dict[str, Any], arrays: Any) -> Self:
        model = cls(**record["options"])
        model.pairs_ = [(first, second) for first, second in record["pairs"]]
        model.products_ = np.asarray(arrays["products"], dtype=np.int64)
        model.groups_ = np.array(record["groups"], dtype=object)
        model.n_features_in_ = len(model.groups_) - len(model.products_)
        return model
