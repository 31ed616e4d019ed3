import numpy as np
import pytest

from spml_explore.data import InputError
from spml_explore.examples import make_campus


@pytest.mark.parametrize("n_nodes", [600, 4000])
def test_sharing_a_value_multiplies_the_chance_of_a_link_as_planted(n_nodes):
    net = make_campus(n_nodes, mean_degree=10, weights={"year": 0, "major": 0, "dorm": 1.5})
    assert net.n_links == pytest.approx(5 * n_nodes, rel=0.01)
    assert not net.directed
    assert not net.adjacency.diagonal().any()
    first, second = net.adjacency.nonzero()
    for field, weight, n_values in [("dorm", 1.5, 8), ("role", -0.7, 2), ("birth month", 0, 12)]:
        codes = net.attributes[field].cat.codes.to_numpy()
        shared = np.mean(codes[first] == codes[second])
        assert np.log(shared / (1 - shared) * (n_values - 1)) == pytest.approx(weight, abs=0.15)


def test_the_seed_decides_the_campus():
    one, same, other = (make_campus(60, random_state=seed).adjacency for seed in (1, 1, 2))
    assert (one != same).nnz == 0 < (one != other).nnz


@pytest.mark.parametrize(
    ("options", "cause"), [({"weights": {"club": 1}}, "no club"), ({"n_nodes": 9}, "mean_degree")]
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        make_campus(**options)
