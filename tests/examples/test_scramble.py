import subprocess
import sys

import numpy as np
import pytest

from spml_explore.data import InputError
from spml_explore.examples import Scramble, make_scramble
from spml_explore.metric import connect


def test_the_default_has_a_hundred_links_and_the_scramble_breaks_many():
    scramble = make_scramble(random_state=0)
    assert scramble.n_links == 100
    assert scramble.features == pytest.approx(scramble.points @ scramble.mixing.T)
    assert np.linalg.cond(scramble.mixing) == pytest.approx(4)
    implied = scramble.compare(scramble.features)
    assert implied.n_wrong == len(implied.missing) == 100 - len(implied.right) > 20
    undo = np.linalg.inv(scramble.mixing @ scramble.mixing.T)
    assert scramble.compare(scramble.features, metric=undo).n_wrong == 0


@pytest.mark.parametrize("rule", ["knn", "epsilon", "b_matching", "spanning_tree"])
def test_a_rotation_breaks_no_link(rule):
    scramble = make_scramble(n_nodes=31, rule=rule, strength=0, random_state=0)
    assert scramble.compare(scramble.features).n_wrong == 0


def test_noise_and_useless_features_leave_the_points_alone():
    plain = make_scramble(random_state=3)
    harder = make_scramble(noise=0.1, n_useless=3, strength=1, random_state=3)
    assert np.array_equal(plain.points, harder.points)
    assert harder.features.shape == (50, 5)
    jitter = harder.features[:, :2] @ np.linalg.inv(harder.mixing.T) - harder.points
    assert jitter.std() == pytest.approx(0.1, rel=0.2)


def test_remixing_changes_only_the_scramble():
    scramble = make_scramble(n_useless=1, random_state=0)
    other = scramble.remixed(random_state=1)
    assert not np.allclose(other.mixing, scramble.mixing)
    assert other.features[:, :2] == pytest.approx(other.points @ other.mixing.T)
    assert np.array_equal(other.features[:, 2], scramble.features[:, 2])


def test_aligning_undoes_a_similarity_in_any_dimension():
    scramble = make_scramble(random_state=0)
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 2)))[0]
    assert scramble.align(7 * scramble.points @ turn.T + 3) == pytest.approx(scramble.points)
    assert scramble.align(np.zeros((50, 1))) == pytest.approx(np.zeros((50, 2)))


def test_impostors_are_strangers_nearer_than_the_farthest_neighbour():
    points = np.array([[0.0], [2], [3], [7]])
    scramble = Scramble(points, points, np.eye(1), connect(points, "b_matching", 1), "b_matching")
    assert scramble.impostors(points, 2).tolist() == [1, 0]
    assert scramble.impostors(points, 0).tolist() == []


@pytest.mark.parametrize(
    "options", [{"n_nodes": 2}, {"n_dimensions": 0}, {"strength": -1}, {"noise": np.nan}]
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        make_scramble(**options)


def test_the_first_figure_needs_no_heavy_package():
    script = (
        "import sys; from spml_explore.examples import make_scramble; make_scramble();"
        "print({'sklearn', 'numba', 'pandas', 'cvxpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
