import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.random_projection import GaussianRandomProjection

from spml_explore.data import InputError, Network
from spml_explore.examples import make_campus, make_word_network
from spml_explore.metric import DDML, Interactions, LinkModel, _model_file, evaluate_links
from tests.metric.naive_links import quick_spml, with_attributes

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SAVED = Path(__file__).with_name("saved")
ESTIMATORS = {
    "full": quick_spml(),
    "diagonal": quick_spml(metric="diagonal"),
    "low rank": quick_spml(metric="low_rank", rank=3),
    "pca": make_pipeline(PCA(8, whiten=True), quick_spml()),
    "products": make_pipeline(Interactions(max_pairs=1), GaussianRandomProjection(9), quick_spml()),
    "ddml": DDML(alpha=0.05, prior=0.1, n_steps=500),
}


@pytest.fixture(scope="module")
def campus():
    net = make_campus(300, weights={"dorm": -1, "year × dorm": 4})
    attributes = net.attributes.assign(height=np.random.default_rng(0).normal(170, 9, 300))
    attributes.loc[attributes.index[::4], "dorm"] = np.nan
    return with_attributes(net, attributes)


@pytest.fixture(scope="module")
def model(campus):
    return LinkModel(quick_spml()).fit(campus)


@pytest.fixture(scope="module", params=ESTIMATORS)
def any_model(request, campus):
    return LinkModel(ESTIMATORS[request.param]).fit(campus)


def test_suggestions_are_the_nearest_nodes_not_yet_linked(model, campus):
    X = model.encoder_.transform(campus.attributes).toarray()
    gaps = X - X[1]
    distances = np.einsum("ij,jk,ik->i", gaps, model.estimator_.get_mahalanobis_matrix(), gaps)
    distances[[1, *campus.adjacency[[1]].indices]] = np.inf
    found = model.suggest("Student 2", k=5)
    assert found["score"].tolist() == pytest.approx(-np.sort(distances)[:5])
    assert found["node"].iloc[0] == campus.ids[distances.argmin()]


def test_a_newcomer_scores_as_the_node_with_the_same_attributes_does(model, campus):
    twin = campus.attributes.loc["Student 2"].to_dict()
    assert model.score_pair(twin, "Student 7") == model.score_pair("Student 2", "Student 7")
    assert "Student 2" in model.suggest(twin, k=300).index


def test_ties_share_a_rank_and_are_counted_past_the_cut(campus):
    years = campus.attributes[["year"]]
    model = LinkModel(quick_spml()).fit(with_attributes(campus, years))
    found = model.suggest({"year": "2nd year"}, k=4)
    assert found["rank"].tolist() == [1] * 4
    assert found["tied"].tolist() == [(years["year"] == "2nd year").sum()] * 4
    assert found["links"].is_monotonic_decreasing
    assert (
        model.suggest({"year": "2nd year"}, k=300)["rank"].unique()[1] == found["tied"].iloc[0] + 1
    )


def test_favouring_popular_nodes_adds_the_log_of_their_links(model):
    plain, popular = (model.suggest("Student 2", 300, favour_popular=on) for on in (False, True))
    expected = plain["score"] + np.log1p(plain["links"])
    assert popular["score"].to_numpy() == pytest.approx(expected[popular.index].to_numpy())
    assert popular["score"].is_monotonic_decreasing


def test_a_term_is_the_fields_share_of_the_quadratic_form(model, campus):
    X = model.encoder_.transform(campus.attributes).toarray()
    gap = X[1] - X[6]
    by_feature = pd.Series(-gap * (model.estimator_.get_mahalanobis_matrix() @ gap))
    expected = by_feature.groupby(model.encoder_.groups_).sum()
    assert model.explain("Student 2", "Student 7").to_dict() == pytest.approx(expected.to_dict())


def test_terms_add_up_to_the_suggested_score_even_for_two_blanks(any_model):
    scores = any_model.suggest("Student 1", k=300)["score"]
    blank = any_model.network_.attributes["dorm"].isna()[scores.index]
    for other in (blank.idxmax(), blank.idxmin()):
        terms = any_model.explain("Student 1", other)
        assert terms.sum() == pytest.approx(scores[other], abs=1e-10)
        assert set(terms.index) == set(any_model.feature_weights()["field"])


def test_affinities_show_what_was_planted():
    model = LinkModel(quick_spml()).fit(make_campus())
    roles, majors = model.affinities("role"), model.affinities("major")
    assert roles.loc["mentor", "mentee"] > 0 > roles.loc["mentor", "mentor"]
    assert majors["Physics"].nlargest(2).index.tolist() == ["Physics", "Computing"]
    assert majors.sum().to_numpy() == pytest.approx(0)
    commonest = model.network_.attributes["dorm"].value_counts().index[:3]
    assert set(model.affinities("dorm", max_values=3)) == set(commonest)


def test_every_field_has_affinities_and_every_node_a_place(any_model):
    for field in any_model.fields_:
        table = any_model.affinities(field)
        assert table.index.tolist() == table.columns.tolist()
        assert np.isfinite(table.to_numpy()).all()
    spreads = any_model.embedding(3).std()
    assert spreads.is_monotonic_decreasing
    assert spreads.iloc[-1] > 0


def test_the_embedding_keeps_the_metrics_distances(campus):
    model = LinkModel(quick_spml(metric="low_rank", rank=3)).fit(campus)
    points = model.embedding(5)
    distance = np.square(points.loc["Student 2"] - points.loc["Student 7"]).sum()
    assert distance == pytest.approx(-model.score_pair("Student 2", "Student 7"))


@pytest.mark.parametrize("as_numbers", [False, True])
def test_blanks_fill_no_more_of_a_blank_nodes_suggestions_than_of_its_links(as_numbers):
    net = make_campus()
    blank = pd.Series(np.random.default_rng(0).random(len(net)) < 0.3, net.ids)
    years = net.attributes["year"].cat.codes if as_numbers else net.attributes["year"]
    blanked = with_attributes(net, net.attributes.assign(year=years.mask(blank)))
    model = LinkModel(quick_spml()).fit(blanked)
    shares = [blank[model.suggest(node).index].mean() for node in blank.index[blank][:50]]
    assert 0.2 <= np.mean(shares) <= 0.45
    assert model.explain({}, {})["year"] < 0


def test_ready_features_take_newcomers_and_survive_saving():
    words = make_word_network(80, n_words=200, words_per_node=20)
    points = Network(words.adjacency, features=np.random.default_rng(0).normal(size=(80, 3)))
    for net, newcomer in [(words, {words.feature_names[0]: 2}), (points, {"feature 2": 0.5})]:
        model = LinkModel(quick_spml()).fit(net)
        loaded = LinkModel.load(io.BytesIO(model.to_bytes()))
        pd.testing.assert_frame_equal(loaded.suggest(newcomer), model.suggest(newcomer))
        assert len(loaded.affinities(loaded.fields_[0])) > 2
        assert loaded.embedding().shape == (80, 2)
        with pytest.raises(InputError, match="no feature 'nonsense'"):
            model.suggest({"nonsense": 1})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: m.suggest("Studnet 2"), "Did you mean 'Student 2'"),
        (lambda m: m.suggest({"hight": 3}), "no column 'hight'"),
        (lambda m: m.suggest("Student 2", k=0), "k is how many"),
        (lambda m: m.affinities("colour"), "no field 'colour'"),
        (lambda m: m.embedding(0), "n_components"),
        (lambda m: clone(m).fit(np.eye(3)), "Expected a Network"),
        (lambda m: LinkModel(PCA()).fit(m.network_), "PCA has no score_links"),
        (lambda m: LinkModel(make_pipeline(PCA(99), quick_spml())).fit(m.network_), "PCA cannot"),
        (lambda m: m.fit(Network(m.network_.adjacency)), "no attributes"),
        (lambda m: m.fit(Network(np.eye(2, k=1), features=[[1], [np.nan]])), "NaN"),
    ],
)
def test_a_mistake_is_named_and_costs_nothing(model, call, cause):
    with pytest.raises(InputError, match=cause):
        call(model)
    assert len(model.suggest("Student 2")) == 10


def test_it_clones_and_pickles(model, campus):
    with pytest.raises(NotFittedError):
        clone(model).suggest("Student 2")
    for copy in (clone(model).fit(campus), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(copy.suggest("Student 1"), model.suggest("Student 1"))


def test_a_saved_model_answers_as_before_and_can_be_saved_again(any_model, tmp_path):
    any_model.save(tmp_path / "a.spml")
    LinkModel.load(tmp_path / "a.spml").save(tmp_path / "a.spml")
    loaded = LinkModel.load(str(tmp_path / "a.spml"))
    assert [path.name for path in tmp_path.iterdir()] == ["a.spml"]
    for ask in [
        lambda m: m.suggest("Student 1"),
        lambda m: m.suggest({"year": "3rd year", "height": "181"}, favour_popular=True),
        lambda m: m.explain("Student 1", "Student 5").to_frame(),
        lambda m: m.affinities("height"),
        lambda m: m.embedding(),
    ]:
        pd.testing.assert_frame_equal(ask(loaded), ask(any_model))


def test_a_loaded_pipeline_can_be_tested_on_another_network(campus):
    model = LinkModel(ESTIMATORS["pca"]).fit(campus)
    loaded, other = LinkModel.load(io.BytesIO(model.to_bytes())), make_campus(100)
    aucs = [evaluate_links(m, other, n_splits=1, n_shuffles=0).auc for m in (model, loaded)]
    assert aucs[0] == aucs[1]


def test_a_column_that_was_left_out_is_not_saved(campus):
    model = LinkModel(quick_spml(), roles={"major": "ignore"}).fit(campus)
    assert b"Physics" not in zipfile.ZipFile(io.BytesIO(model.to_bytes())).read("model.json")


def test_a_model_that_cannot_be_stored_is_refused_and_the_old_file_stays(campus, tmp_path):
    (tmp_path / "a.spml").write_text("old")
    model = LinkModel(make_pipeline(MaxAbsScaler(), quick_spml())).fit(campus)
    with pytest.raises(InputError, match="MaxAbsScaler cannot be saved"):
        model.save(tmp_path / "a.spml")
    assert (tmp_path / "a.spml").read_text() == "old"


def test_a_file_of_format_1_still_opens():
    model = LinkModel.load(SAVED / "format-1.spml")
    expected = json.loads((SAVED / "format-1.json").read_text())
    assert model.explain(*expected["pair"]).to_dict() == pytest.approx(expected["terms"])
    assert model.suggest(expected["newcomer"], k=3)["node"].tolist() == expected["suggested"]


def rewritten(content, member, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return out.getvalue()


def saved_array(array):
    out = io.BytesIO()
    np.save(out, array)
    return out.getvalue()


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: b"source,target\na,b\n",
        lambda content: content[: len(content) // 2],
        lambda content: content[:500] + bytes(50) + content[550:],
        lambda content: rewritten(content, "model.json", lambda _: b"[]"),
        lambda content: rewritten(content, "model.json", lambda j: j.replace(b'"SPML"', b'"os"')),
        lambda content: rewritten(content, "nodes/indices.npy", lambda a: a[:-4] + b"\x7f" * 4),
        lambda content: rewritten(content, "step0/values.npy", lambda _: saved_array(np.eye(2))),
        lambda content: rewritten(content, "blanks.npy", lambda _: saved_array(np.array([{}]))),
    ],
)
def test_a_damaged_file_is_refused_by_name(model, tmp_path, damage):
    (tmp_path / "a.spml").write_bytes(damage(model.to_bytes()))
    with pytest.raises(InputError, match=r"a\.spml is damaged"):
        LinkModel.load(tmp_path / "a.spml")


def test_a_later_missing_or_oversized_file_says_so(model, tmp_path, monkeypatch):
    content = model.to_bytes()
    later = rewritten(
        content, "model.json", lambda j: j.replace(b'"version": 1', b'"version": 2', 1)
    )
    with pytest.raises(InputError, match="from a later release"):
        LinkModel.load(io.BytesIO(later))
    with pytest.raises(InputError, match=r"none\.spml cannot be opened"):
        LinkModel.load(tmp_path / "none.spml")
    monkeypatch.setattr(_model_file, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="more than the limit"):
        LinkModel.load(io.BytesIO(content))
