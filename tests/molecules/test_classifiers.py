import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from spml_explore.data import InputError, load_dataset
from spml_explore.molecules import PathKernel, VotedPerceptron, evaluate_kernel
from tests.molecules import naive


@pytest.fixture(scope="module")
def problem():
    """Overlapping classes of unequal size, with some points repeated."""
    random = np.random.default_rng(0)
    points = random.normal(size=(30, 3))[np.arange(36) % 30]
    return rbf_kernel(points), np.where(points[:, 0] + random.normal(size=36) > 0.4, 1, -1)


def test_worked_example():
    points = np.array([[1, 0], [0, 1], [1, 1]])
    model = VotedPerceptron(n_epochs=2, shuffle=False).fit(points @ points.T, [1, -1, 1])
    assert model.mistakes_.tolist() == [0, 1, 2, 1]
    assert model.votes_.tolist() == [1, 1, 2, 2]
    assert model.decision_function([points @ [0, 1]]).tolist() == [-3]
    assert model.predict([points @ [0, 1], [0, 0, 0]]).tolist() == [-1, -1]
    assert not model.converged_
    assert model.set_params(n_epochs=6).fit(points @ points.T, [1, -1, 1]).converged_


def test_perceptron_equals_its_definition(problem):
    gram, signs = problem
    model = VotedPerceptron(n_epochs=3, shuffle=False).fit(gram[:24, :24], signs[:24])
    expected = [naive.voted_score(gram, signs, range(24), 3, row) for row in gram[24:]]
    assert model.decision_function(gram[24:, :24]).tolist() == expected
    assert model.votes_.sum() == 3 * 24


def test_perceptron_is_seeded_and_survives_clone_and_pickle(problem):
    model = VotedPerceptron(random_state=3).fit(*problem)
    expected = model.decision_function(problem[0])
    for copy in (clone(model).fit(*problem), pickle.loads(pickle.dumps(model))):
        assert (copy.decision_function(problem[0]) == expected).all()
    assert VotedPerceptron(random_state=4).fit(*problem).votes_.tolist() != model.votes_.tolist()


def test_one_against_the_rest_handles_three_labels():
    smiles = [f"{'C' * n}{end}" for n in (1, 2, 3) for end in ("O", "N", "S")]
    model = make_pipeline(PathKernel(), OneVsRestClassifier(VotedPerceptron(random_state=0)))
    assert model.fit(smiles, [*"ONS"] * 3).predict(["CCCCS", "CCCCN"]).tolist() == ["S", "N"]


def test_perceptron_leaves_each_one_out(problem):
    gram, signs = problem
    order = np.random.RandomState(5).permutation(36)
    expected = [naive.voted_score(gram, signs, order[order != i], 2, gram[i]) for i in range(36)]
    result = evaluate_kernel(gram, signs, n_epochs=2, random_state=5)
    np.testing.assert_allclose(result.scores * 2 * 35, expected, atol=1e-9)


@pytest.mark.parametrize("C", [0.01, 1, 10, 1000])
def test_svm_leave_one_out_equals_refitting(problem, C):
    model = SVC(kernel="precomputed", C=C, tol=1e-6)
    expected = cross_val_predict(model, *problem, cv=LeaveOneOut(), method="decision_function")
    result = evaluate_kernel(*problem, classifier="svm", C=C)
    np.testing.assert_allclose(result.scores, expected, atol=0.01, rtol=0.01)


@pytest.mark.parametrize("classifier", ["perceptron", "svm"])
@pytest.mark.parametrize("n_folds", [None, 4])
def test_a_label_never_reaches_its_own_score(classifier, n_folds):
    """With nothing in common, any molecule that was trained on would be recalled."""
    labels = ["a", "b"] * 10
    result = evaluate_kernel(np.eye(20), labels, classifier=classifier, n_folds=n_folds)
    assert result.accuracy <= 0.6


def test_the_summary_describes_the_scores(problem):
    gram, signs = problem
    labels = np.where(signs > 0, "yes", "no")
    result = evaluate_kernel(gram, labels, n_folds=3, random_state=0)
    assert result.accuracy == (result.predictions == labels).mean()
    assert result.auc == pytest.approx(roc_auc_score(signs, result.scores))
    assert result.baseline_accuracy == pytest.approx((signs < 0).mean())
    repeated = evaluate_kernel(gram, labels, n_folds=3, n_repeats=4, random_state=0)
    assert repeated.repeats.accuracy[0] == result.accuracy
    assert len(repeated.repeats.drop_duplicates()) == 4


@pytest.mark.parametrize(
    ("gram", "labels", "options", "message"),
    [
        (np.ones((4, 3)), [0, 0, 1, 1], {}, "square"),
        (["CCO", "CC"], [0, 1], {}, "not numbers"),
        (np.full((4, 4), np.nan), [0, 0, 1, 1], {}, "NaN"),
        (np.eye(4), None, {}, "no labels"),
        (np.eye(4), [0, 1, 1], {}, "one label a molecule"),
        (np.eye(4), [0, 1, np.nan, 1], {}, "missing at positions 2"),
        (np.eye(4), [1, 1, 1, 1], {}, "two values"),
        (np.eye(4), [5.1, 6.2, 7, 8], {}, "threshold"),
        (np.eye(4), [0, 1, 1, 1], {}, "at least 2 molecules, but 0 has 1"),
        (np.eye(4), [0, 0, 1, 1], {"n_folds": 3}, "fewer folds"),
        (np.eye(4), [0, 0, 1, 1], {"classifier": "tree"}, "classifier must be"),
        (np.eye(4), [0, 0, 1, 1], {"C": 0}, "C must be"),
    ],
)
def test_bad_input_is_named(gram, labels, options, message):
    with pytest.raises(InputError, match=message):
        evaluate_kernel(gram, labels, **options)


def test_predict_refuses_similarities_of_the_wrong_width(problem):
    with pytest.raises(InputError, match="36 similarities"):
        VotedPerceptron().fit(*problem).predict(np.eye(3))


def test_accuracy_on_mutag(data_folder):
    mutag = load_dataset("mutag")
    gram = PathKernel(kind="minmax", depth=10).fit_transform(mutag)
    assert evaluate_kernel(gram, mutag.labels, n_repeats=5, random_state=0).accuracy >= 0.88
    assert evaluate_kernel(gram, mutag.labels, classifier="svm", C=10).accuracy >= 0.91
