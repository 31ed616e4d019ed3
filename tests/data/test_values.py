import numpy as np
import pandas as pd
import pytest

from spml_explore.data._values import AmbiguousValues, parse_dates, parse_numbers


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1.5", "-2", "+3e2", ".5"], [1.5, -2, 300, 0.5]),
        (["1,5", "1.234,5", "1.000"], [1.5, 1234.5, 1000]),
        (["1,234.5", "1,000", "12,34,567"], [1234.5, 1000, 1234567]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1 000", "2\u202f500", "3'000"], [1000, 2500, 3000]),
        (["$5", "6 €", "7%", "−8", "(9)"], [5, 6, 7, -8, -9]),
        (["", "N/A", "inf", "1e999", "1_0", "3 cats", "1.2.3"], [np.nan] * 7),
    ],
)
def test_numbers(texts, expected):
    np.testing.assert_array_equal(parse_numbers(pd.Series(texts)), expected)


@pytest.mark.parametrize(
    "texts",
    [
        ["2024-02-01", "2024-03-25"],
        ["2024/2/1", "2024/3/25"],
        ["01/02/2024", "25/03/2024"],
        ["2/1/24", "3/25/24"],
        ["1.2.2024", "25.3.2024"],
        ["1 Feb 2024", "March 25th, 2024"],
        ["01-Feb-24", "25-Mar-24"],
        ["20240201", "20240325"],
        ["2024-02-01T01:00:00+01:00", "3/25/2024 12:00 AM"],
    ],
)
def test_dates(texts):
    assert parse_dates(pd.Series(texts)).tolist() == [
        pd.Timestamp(2024, 2, 1),
        pd.Timestamp(2024, 3, 25),
    ]


def test_what_is_no_date_is_missing():
    assert parse_dates(pd.Series(["May", "today", "2024-13-01", "31/02/2024", ""])).isna().all()


def test_ambiguous_values_are_named_not_guessed():
    with pytest.raises(AmbiguousValues, match="'1,234'"):
        parse_numbers(pd.Series(["12", "1,234"]))
    with pytest.raises(AmbiguousValues, match="'01/02/2024'"):
        parse_dates(pd.Series(["03/03/2024", "01/02/2024"]))
    with pytest.raises(AmbiguousValues, match="day first, but '1/13/2024'"):
        parse_dates(pd.Series(["13/1/2024", "1/13/2024"]))
    assert parse_dates(pd.Series(["01/02/2024"]), dayfirst=False)[0] == pd.Timestamp(2024, 1, 2)
