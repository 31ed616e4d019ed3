import numpy as np
import pytest
from scipy import sparse

from spml_explore.data import InputError
from spml_explore.data._matrices import check_weights


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, sparse.csr_array, sparse.coo_array])
@pytest.mark.parametrize("dtype", [bool, int, float])
def test_any_matrix_becomes_a_copy_in_floats(kind, dtype):
    matrix = kind(np.array([[0, 1], [0, 0]], dtype))
    weights = check_weights(matrix)
    assert (weights.dtype, weights.toarray().tolist()) == (np.float64, [[0, 1], [0, 0]])
    weights.data[:] = 5
    assert matrix.sum() == 1


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 0], [-2, 0]], r"A\[1, 0\] is -2"),
        ([[0, np.nan], [0, 0]], r"A\[0, 1\] is nan"),
        ([[0, 1]], "1 × 2"),
        ([0, 1], "must be a matrix"),
        ([["a"]], "matrix of numbers"),
    ],
)
def test_a_bad_matrix_gets_its_cause(matrix, message):
    with pytest.raises(InputError, match=message):
        check_weights(matrix)
