import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from spml_explore.data import InputError, load_dataset
from spml_explore.metric import SPML, Interactions, LinkModel, evaluate_links
from spml_explore.metric._products import guess_fields
from tests.metric.naive_spml import dense, held_out_auc, planted

GROUPS = np.repeat(["club", "dorm", "year"], [3, 4, 4])
NAMES = [f"{group} {column}" for column, group in enumerate(GROUPS)]


def school(together, seed=0):
    """Links follow dorm and year: only the two together, or each of them alone."""
    rng = np.random.default_rng(seed)
    club, dorm, year = (rng.integers(size, size=300) for size in (3, 4, 4))
    same_dorm, same_year = dorm[:, None] == dorm, year[:, None] == year
    if together:
        chance = np.select([same_dorm & same_year, same_dorm | same_year], [0.3, 0.002], 0.03)
    else:
        chance = 0.01 * 4.0**same_dorm * 3.0**same_year
    links = np.triu(rng.random(chance.shape) < chance, 1)
    X = np.hstack([np.eye(3)[club], np.eye(4)[dorm], np.eye(4)[year]])
    return X, sparse.csr_array(links | links.T)


@pytest.fixture(scope="module")
def fitted():
    X, A = school(together=True)
    return Interactions(groups=GROUPS, random_state=0).fit(X[60:], A[60:][:, 60:])


def test_the_planted_pair_is_found_and_helps_new_nodes(fitted):
    X, A = school(together=True)
    assert fitted.pairs_ == [("dorm", "year")]
    plain = held_out_auc(SPML(random_state=0), X, A, 60)
    assert held_out_auc(SPML(random_state=0), fitted.transform(X), A, 60) > plain + 0.05


@pytest.mark.parametrize("seed", range(2))
def test_nothing_is_added_when_the_fields_act_alone(seed):
    X, A = school(together=False, seed=seed)
    model = Interactions(groups=GROUPS, random_state=0).fit(X, A)
    assert model.pairs_ == []
    np.testing.assert_array_equal(model.transform(X), X)


@pytest.mark.parametrize("layout", [np.asarray, sparse.coo_matrix])
def test_each_new_column_is_the_product_that_its_name_says(fitted, layout):
    X = np.random.default_rng(0).integers(-1, 3, (9, 11))
    wider = fitted.transform(layout(X))
    assert sparse.issparse(wider) == (layout is not np.asarray)
    frame = pd.DataFrame(dense(wider), columns=fitted.get_feature_names_out(NAMES))
    np.testing.assert_array_equal(frame[NAMES], X)
    assert list(fitted.groups_) == [*GROUPS, *["dorm × year"] * 16]
    for name in frame.columns[11:]:
        np.testing.assert_array_equal(frame[name], frame[name.split(" × ")].prod(axis=1))


def test_fields_are_recognised_without_groups():
    X, A = school(together=True)
    model = Interactions(max_pairs=1, random_state=0).fit(pd.DataFrame(X, columns=NAMES), A)
    assert model.pairs_ == [("dorm 3…dorm 6", "year 7…year 10")]


def test_a_number_is_a_field_of_its_own():
    X = [[1, 0, 0, 1, 0.5, 0], [0, 1, 0, 1, 0, 0], [0, 0, 1, 0, 0, 1]]
    assert guess_fields(sparse.csr_array(X)).tolist() == [0, 0, 0, 1, 2, 3]


def test_a_product_of_numbers_is_found():
    X = np.random.default_rng(0).standard_normal((200, 3))
    product = X[:, 0] * X[:, 2]
    model = Interactions(max_pairs=1, random_state=0).fit(X, abs(product[:, None] - product) < 0.1)
    assert model.products_.tolist() == [[0, 2]]


@pytest.mark.filterwarnings("error")
def test_clones_pickles_and_stored_copies_agree(fitted):
    X, A = school(together=True)
    record, arrays = fitted._to_stored()
    stored = Interactions._from_stored(json.loads(json.dumps(record)), arrays)
    for copy in (
        clone(fitted).fit(X[60:], A[60:][:, 60:]),
        pickle.loads(pickle.dumps(fitted)),
        stored,
    ):
        np.testing.assert_array_equal(copy.transform(X), fitted.transform(X))
        assert (copy.pairs_, list(copy.groups_)) == (fitted.pairs_, list(fitted.groups_))


@pytest.mark.parametrize(
    ("X", "A"),
    [
        planted(10),
        planted(60, 2),
        (planted()[0][:, :1], planted()[1]),
        (np.zeros((60, 3)), planted()[1]),
    ],
)
def test_with_little_to_go_on_the_features_pass_through(X, A):
    np.testing.assert_array_equal(Interactions(random_state=0).fit_transform(X, A), X)


def test_bad_input_names_its_cause(fitted):
    X, A = school(together=True)
    with pytest.raises(InputError, match="2 columns, but X has 11"):
        Interactions(groups=["a", "b"]).fit(X, A)
    with pytest.raises(InputError, match="11 features"):
        fitted.transform(X[:, :5])
    with pytest.raises(NotFittedError):
        Interactions().transform(X)


def test_products_help_on_a_real_school(data_folder):
    def auc(estimator):
        options = {"n_splits": 1, "baselines": (), "n_shuffles": 0}
        return evaluate_links(LinkModel(estimator), load_dataset("mit"), **options).auc

    spml = SPML(random_state=0)
    assert auc(make_pipeline(Interactions(random_state=0), spml)) > auc(spml) + 0.004
