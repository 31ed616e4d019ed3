import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from spml_explore.walks._fixed_point import FixedPoint, reciprocal
from tests.walks.naive_walks import random_graph


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("n_sides", [1, 2, 3, 8, 17])
def test_any_block_matches_a_dense_solve_and_the_residual_is_a_true_bound(directed, n_sides):
    rng = np.random.default_rng(n_sides)
    weights = random_graph(n_sides, directed=directed)
    rows = rng.uniform(0.5, 1, 40) * reciprocal(weights.sum(axis=1))
    columns = rng.uniform(0.8, 1, 40)
    system = FixedPoint(sparse.csr_array(weights), rows=rows, columns=columns)
    assert system.symmetric is not directed
    step, b = rows[:, None] * weights * columns, rng.normal(size=(40, n_sides))
    assert_allclose(system.solve(b, tol=1e-13).x, np.linalg.solve(np.eye(40) - step, b), atol=1e-10)
    rough = system.solve(b, max_iter=2)
    residuals = np.abs(b + step @ rough.x - rough.x).sum(axis=0) / np.abs(b).sum(axis=0)
    assert not rough.converged
    assert residuals.max() <= rough.residual * (1 + 1e-9)


def test_a_zero_side_and_a_zero_scale_are_solved():
    path = sparse.csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    assert FixedPoint(path, rows=0.4).solve(np.zeros(3)).x.tolist() == [0, 0, 0]
    absorbing = FixedPoint(path, rows=np.array([0, 0.5, 1]))
    assert_allclose(absorbing.solve(np.array([1.0, 0, 0])).x, [1, 1, 1])


def test_an_acyclic_graph_takes_one_sweep_in_any_numbering():
    order = np.random.default_rng(0).permutation(500)
    chain = sparse.csr_array((np.ones(499), (order[1:], order[:-1])), shape=(500, 500))
    solution = FixedPoint(chain, rows=0.99).solve(np.ones(500))
    assert solution.n_iter == 1
    assert_allclose(solution.x[order[-1]], (1 - 0.99**500) / 0.01)
