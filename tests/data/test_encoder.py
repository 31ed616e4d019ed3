import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer

from spml_explore.data import AttributeEncoder, InputError, _encoder

N = 60
RANDOM = np.random.default_rng(0)
WORDS = ["graphs", "poetry", "cooking", "sailing", "chess", "opera", "hiking", "films", "maps"]
COLUMNS = {
    "team": (["red", "blue", "Red "] * 20, "category"),
    "label": (["yes", "no"] * 30, "category"),
    "degree": (["BSc", "PhD"] * 30, "category"),
    "zip": (["02139", "10001"] * 30, "category"),
    "class": (["1", "2", "3", "graduate"] * 15, "category"),
    "manager": (["x", None, None] * 20, "category"),
    "remote": ([0, 1] * 30, "number"),
    "latitude": (RANDOM.normal(40, 5, N), "number"),
    "pay": ([f"{pay:,}" for pay in RANDOM.integers(900, 90_000, N - 1)] + ["unknown"], "number"),
    "body mass index": (np.linspace(18, 31, N), "number"),
    "rank": (np.roll(range(N), 7), "number"),
    "size": (RANDOM.random(N), "number"),
    "dorm": (RANDOM.integers(1, 15, N), "code"),
    "joined": (pd.date_range("2020", periods=N, freq="11D").strftime("%d/%m/%Y"), "date"),
    "bio": ([f"likes {' and '.join(RANDOM.choice(WORDS, 3))}" for _ in range(N)], "text"),
    "tags": (["a1;b1", "b1;c1", "a1"] * 20, "text"),
    "who": ([f"Person Number{i}" for i in range(N)], "ignore"),
    "contact": ([f"p{i}@example.org" for i in range(N)], "ignore"),
    "first_name": (["A", "B"] * 30, "ignore"),
    "badgeId": (RANDOM.permutation(10**4)[:N], "ignore"),
    "row": (range(N), "ignore"),
    "country": (["UK"] * N, "ignore"),
    "notes": ([None] * N, "ignore"),
    "born": (["01/02/1990", "03/04/1991"] * 30, "ignore"),
    "modularity_class": (RANDOM.integers(0, 4, N), "ignore"),
    "Weighted Degree": (RANDOM.integers(0, 9, N), "ignore"),
    "betweenesscentrality": (RANDOM.random(N), "ignore"),
    "fill": (["#ff0000", "#00ff00"] * 30, "ignore"),
}
PEOPLE = pd.DataFrame({name: list(values) for name, (values, _) in COLUMNS.items()})


@pytest.fixture(scope="module")
def encoder():
    return AttributeEncoder().fit(PEOPLE)


def test_each_kind_of_column_gets_its_role_and_a_reason(encoder):
    assert encoder.roles_ == {name: role for name, (_, role) in COLUMNS.items()}
    assert "computed from the links" in encoder.reasons_["modularity_class"]
    assert "'01/02/1990' could have the day or the month first" in encoder.reasons_["born"]
    assert "read as blank: unknown" in encoder.reasons_["pay"]


def test_a_worked_case():
    table = pd.DataFrame(
        {"team": ["b", "A", "a", None], "year": [1, 3, None, 3], "on": [0, 1, 1, 1]}
    )
    encoder = AttributeEncoder().fit(table)
    names = ["team = A", "team = b", "year", "year = 1", "year = 3", "on"]
    assert encoder.get_feature_names_out().tolist() == names
    assert encoder.groups_.tolist() == ["team"] * 2 + ["year"] * 3 + ["on"]
    low, high = -(2**0.5), 2**-0.5
    expected = [
        [0, 1, low, 1, 0, 0],
        [1, 0, high, 0, 1, 1],
        [1, 0, 0, 0, 0, 1],
        [0, 0, high, 0, 1, 1],
    ]
    np.testing.assert_allclose(encoder.transform(table).toarray(), expected)
    assert np.argwhere(encoder.blanks(table)).tolist() == [[2, 1], [3, 0]]


def test_bins_hold_equal_shares_and_each_level_sets_its_own(encoder):
    features = encoder.transform(PEOPLE)[:, encoder.slices_["latitude"]].toarray()
    assert features[:, 1:].sum(axis=0).tolist() == [20, 20, 20]
    assert (features[:, 0].mean(), features[:, 0].std()) == pytest.approx((0, 1))
    labels, rows = encoder.levels("latitude")
    assert len(labels) == 3
    np.testing.assert_array_equal(rows.toarray()[:, 1:], np.eye(3))


def test_text_is_scikit_learns_sublinear_tf_idf(encoder):
    words = encoder.levels("bio")[0]
    assert set(words) == {"likes", *WORDS}
    expected = TfidfVectorizer(vocabulary=words, sublinear_tf=True).fit_transform(PEOPLE["bio"])
    features = encoder.transform(PEOPLE)[:, encoder.slices_["bio"]]
    np.testing.assert_allclose(features.toarray(), expected.toarray())


def test_a_newcomer_is_encoded_as_the_same_row_of_a_table(encoder):
    typed = {name: str(value) for name, value in PEOPLE.iloc[3].items()}
    np.testing.assert_allclose(
        encoder.transform(typed).toarray(), encoder.transform(PEOPLE)[[3]].toarray()
    )
    assert encoder.blanks({"Team": "RED"})[0].tolist() == [c != "team" for c in encoder.columns_]
    with pytest.warns(UserWarning, match="No node has team 'green'"):
        assert encoder.blanks({"team": "green"}).all()
    with pytest.raises(InputError, match="latitude must be a number"):
        encoder.transform({"latitude": "north"})
    with pytest.raises(InputError, match="no column 'height'"):
        encoder.transform({"height": 2})


def test_na_is_a_region_among_two_letter_codes_and_otherwise_blank():
    table = pd.DataFrame({"region": ["EU", "NA"] * 3, "pet": ["cat", "dog", "NA"] * 2})
    names = AttributeEncoder().fit(table).get_feature_names_out()
    assert names.tolist() == ["region = EU", "region = NA", "pet = cat", "pet = dog"]


def test_roles_guessed_once_hold_for_any_few_rows(encoder):
    few = AttributeEncoder(roles=encoder.roles_).fit(PEOPLE.iloc[[1, 2]])
    assert few.roles_ == encoder.roles_
    assert np.isfinite(few.transform(PEOPLE).data).all()


def test_it_survives_json_pickle_and_clone(encoder):
    expected = encoder.transform(PEOPLE)
    state = json.loads(json.dumps(encoder.to_state(), allow_nan=False))
    copies = AttributeEncoder.from_state(state), pickle.loads(pickle.dumps(encoder))
    for copy in (*copies, clone(encoder).fit(PEOPLE)):
        assert (copy.transform(PEOPLE) != expected).nnz == 0
    with pytest.raises(InputError, match="later spml-explore"):
        AttributeEncoder.from_state(state | {"version": 2})
    with pytest.raises(InputError, match="damaged"):
        AttributeEncoder.from_state({"version": 1, "columns": [{}]})


def test_a_role_can_be_overridden():
    roles = {"Modularity Class": "category", "team": "ignore"}
    used = AttributeEncoder(roles=roles).fit(PEOPLE).columns_
    assert "modularity_class" in used
    assert "team" not in used


@pytest.mark.parametrize(
    ("columns", "roles", "message"),
    [
        ([], None, "no attributes"),
        (["who", "row"], None, "no usable column .*row: it numbers the rows"),
        (["team"], {"tean": "text"}, "no column 'tean'"),
        (["team"], {"team": "colour"}, "'colour' is no role"),
        (["team"], {"team": "number"}, "'team' holds no number"),
    ],
)
def test_what_cannot_be_encoded_gets_its_cause(columns, roles, message):
    with pytest.raises(InputError, match=message):
        AttributeEncoder(roles=roles).fit(PEOPLE[columns])


def test_too_many_features_are_refused(monkeypatch):
    monkeypatch.setattr(_encoder, "MAX_FEATURES", 10)
    with pytest.raises(InputError, match="the limit is 10"):
        AttributeEncoder().fit(PEOPLE)
