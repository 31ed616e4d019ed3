import numpy as np
import pytest

from spml_explore.data import InputError
from spml_explore.data._options import check_choice, check_number


@pytest.mark.parametrize("value", [0, 3, 1.5, "1", None, np.nan, np.inf])
def test_a_number_out_of_bounds_is_refused_with_the_bounds(value):
    check_number(np.int32(2), "k", above=0, below=3, whole=True)
    with pytest.raises(InputError, match="k must be a whole number, above 0 and below 3, not"):
        check_number(value, "k", above=0, below=3, whole=True)


def test_an_unknown_choice_is_refused_with_the_choices():
    with pytest.raises(InputError, match="one of 'a', 'b', not 'c'"):
        check_choice("c", "letter", ["a", "b"])
