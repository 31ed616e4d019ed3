import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from spml_explore.data import InputError
from spml_explore.walks import ProximityTracker
from tests.walks.naive_walks import aggregated, all_proximities, random_weights


def edge(row, column, weight, shape):
    return sparse.coo_array(([weight], ([row], [column])), shape=shape)


def assert_matches(tracker, matrix, *fixed):
    expected = all_proximities(matrix, tracker.damping, *fixed)
    n, m = matrix.shape
    found = [tracker.proximity(row=i) for i in range(n)]
    found += [tracker.proximity(column=j) for j in range(m)]
    assert np.abs(found - expected).sum(axis=1).max() < 1e-9
    assert np.abs(tracker.centrality() - expected.mean(axis=0)).sum() < 1e-9


def test_worked_example():
    tracker = ProximityTracker(damping=0.5).fit([[1, 0], [1, 1]])
    assert_allclose(tracker.proximity(row=0), np.array([26, 4, 14, 1]) / 45)
    assert_allclose(tracker.centrality(), [0.2, 0.3, 0.3, 0.2])
    tracker.update(edge(0, 1, 1, (2, 2)))
    assert tracker.last_update_ == "single"
    assert_allclose(tracker.proximity(column=0)[2:], np.array([7, 1]) / 12)


@pytest.mark.parametrize("aggregation", ["global", "window", "exponential"])
def test_a_thousand_steps_of_each_aggregation_match_recomputation(aggregation):
    rng = np.random.default_rng(0)
    slices = np.array([random_weights(rng, 30, 12, rng.choice([0.003, 0.02])) for _ in range(1001)])
    tracker = ProximityTracker(damping=0.9, method="update").fit(slices[0])
    ways = set()
    for step in range(1, 1001):
        change = slices[step] * (2 ** (step / 20) if aggregation == "exponential" else 1)
        if aggregation == "window" and step >= 8:
            change = change - slices[step - 8]
        ways.add(tracker.update(change).last_update_)
        if step % 250 == 0:
            assert_matches(tracker, aggregated(slices, step, aggregation, 8, 20))
    assert {"single", "batch"} <= ways


@pytest.mark.parametrize("degrees", ["actual", "fixed"])
def test_a_thousand_additions_removals_and_new_nodes_match_recomputation(degrees):
    rng = np.random.default_rng(1)
    matrix = random_weights(rng, 14, 9, 0.3)
    first = [20 * matrix.sum(axis=1), 20 * matrix.sum(axis=0)]
    tracker = ProximityTracker(damping=0.9, degrees=degrees, degree_scale=20).fit(matrix)
    for step in range(1, 1001):
        # The columns grow faster, and overtake the rows.
        matrix = np.pad(matrix, [(0, int(step % 150 == 0)), (0, int(step % 50 == 0))])
        change = random_weights(rng, *matrix.shape, rng.choice([0.002, 0.01])) / 10
        change -= matrix * (rng.random(matrix.shape) < 0.03)
        if step % 7 == 0:
            change[:, step % 9] = -matrix[:, step % 9] if step % 2 else 0.01
        matrix += change
        tracker.update(sparse.csr_matrix(change))
        if step % 200 == 0:
            held = [np.pad(d, (0, n - len(d))) for d, n in zip(first, matrix.shape, strict=True)]
            held = [np.where(d > 0, d, np.median(d[d > 0])) for d in held]
            assert_matches(tracker, matrix, *(held if degrees == "fixed" else ()))
    assert_allclose(tracker.matrix_.toarray(), matrix, atol=1e-12)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_the_scale_of_the_weights_does_not_matter(scale):
    matrix = np.array([[1.0, 2, 0], [0, 1, 0], [3, 0, 0], [0, 0, 0]])
    tracker = ProximityTracker().fit(scale * matrix)
    for row, column, weight in [(3, 2, 1), (0, 2, 2), (1, 1, -1), (2, 0, 1e9), (2, 0, -1e9)]:
        tracker.update(edge(row, column, scale * weight, (4, 3)))
        assert_matches(tracker, tracker.matrix_.toarray())


def test_rounding_residue_is_not_left_as_a_link():
    tracker = ProximityTracker().fit([[1, 1], [0, 0]])
    for weight in (1e6, 0.1, 0.2, -1e6, -0.3):
        tracker.update(edge(1, 0, weight, (2, 2)))
    assert tracker.matrix_.nnz == 2
    assert_allclose(tracker.proximity(row=1), [0, 0.15, 0, 0])


def test_the_way_is_chosen_by_cost():
    rng = np.random.default_rng(2)
    tracker = ProximityTracker().fit(random_weights(rng, 900, 200, 0.02))
    changes = [edge(1, 2, 1, (900, 200)), *(random_weights(rng, 900, 200, d) for d in (1e-4, 0.05))]
    ways = [tracker.update(change).last_update_ for change in [*changes, np.zeros((1, 1))]]
    assert ways == ["single", "batch", "recompute", None]


def test_under_fixed_degrees_no_score_falls():
    rng = np.random.default_rng(3)
    tracker = ProximityTracker(degrees="fixed").fit(random_weights(rng, 8, 5, 0.4))
    for _ in range(20):
        before = tracker.proximity(row=0)
        tracker.update(random_weights(rng, 8, 5, 0.1))
        assert (tracker.proximity(row=0) >= before - 1e-15).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (edge(0, 2, -2, (5, 4)), r"M\[0, 2\] at -1"),
        (edge(0, 1, np.nan, (2, 3)), r"delta\[0, 1\] is nan"),
        (edge(1, 0, 50, (2, 3)), "above its fixed degree"),
        (edge(0, 0, 1, (10**6, 10**6)), "GB of memory"),
        ([1, 2], "must be a matrix"),
        ("text", "matrix of numbers"),
    ],
)
def test_a_refused_change_leaves_the_tracker_as_it_was(change, message):
    tracker = ProximityTracker(degrees="fixed", degree_scale=2).fit([[1, 0, 1], [1, 1, 0]])
    before = tracker.centrality()
    with pytest.raises(InputError, match=message):
        tracker.update(change)
    assert tracker.shape_ == (2, 3)
    assert_allclose(tracker.centrality(), before)


def test_it_can_start_from_nothing():
    tracker = ProximityTracker().fit(np.zeros((0, 0))).update([[1, 0, 2], [0, 0, 1]])
    assert_matches(tracker, np.array([[1.0, 0, 2], [0, 0, 1]]))


def test_queries_are_checked():
    with pytest.raises(NotFittedError):
        ProximityTracker().centrality()
    tracker = ProximityTracker().fit([[1, 2]])
    for query, message in [({}, "either"), ({"row": 1}, "no row 1"), ({"column": -1}, "no column")]:
        with pytest.raises(InputError, match=message):
            tracker.proximity(**query)


def test_it_clones_and_pickles_and_leaves_its_input_alone():
    matrix, change = sparse.csr_array([[1.0, 0], [1, 1]]), edge(0, 1, 2.0, (1, 2))
    tracker = clone(ProximityTracker(damping=0.7)).fit(matrix)
    copy = pickle.loads(pickle.dumps(tracker))
    assert_allclose(copy.update(change).centrality(), tracker.update(change).centrality())
    assert matrix.toarray().tolist() == [[1, 0], [1, 1]]
    assert change.shape == (1, 2)
