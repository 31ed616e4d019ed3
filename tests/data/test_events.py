import pandas as pd
import pytest

from spml_explore.data import Events, InputError, read_events

CLEAN = "author,venue,year\nAda,KDD,2010\n007,NA,2012\nAda,NA,2012\nAda,NA,2012\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "events.csv").write_bytes(text.encode())
        return read_events(tmp_path / "events.csv", **options)

    return read_text


def with_times(*times):
    return "user,item,date\n" + "".join(f"u{i},x,{time}\n" for i, time in enumerate(times))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", "; ").replace("\n", "\r\n"),
        "Papers we read\n\n" + CLEAN.replace("\n007", "\n,,\n007"),
        CLEAN.replace("author,venue,year", "WHO,Where,Published"),
        CLEAN.removesuffix("Ada,NA,2012\n") + "ADA,na.,2012\n",
        CLEAN.removeprefix("author,venue,year\n"),
        "Year,Venue,Author\n2010,KDD,Ada\n2012,NA,007\n2012,NA,Ada\n2012.0,NA,Ada\n",
        ",who,what,when\n0,Ada,KDD,2010\n1,007,NA,2012\n2,Ada,NA,2012\n3,Ada,NA,2012\n",
        "author,venue,year,weight\nAda,KDD,2010,\n007,NA,2012,1\nAda,NA,2012,2\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, text):
    events = read(text)
    assert (events.sources, events.targets) == (["Ada", "007"], ["KDD", "NA"])
    assert events.times.tolist() == [2010, 2011, 2012]
    assert events.matrix().toarray().tolist() == [[1, 2], [0, 1]]


@pytest.mark.parametrize(
    "times",
    [
        ("2024-01-15", "2024-03-20 10:30"),
        ("15/01/2024", "20/03/2024"),
        ("1/15/24", "3/20/24"),
        ("15 Jan 2024", "20 March 2024"),
        (20240115, 20240320),
        (202401, 202403),
        (45306, 45371.5),
        (1705312800, 1710930600),
        (1705312800000, 1710930600000),
    ],
)
def test_every_spelling_of_a_time_falls_in_the_same_month(read, times):
    events = read(with_times(*times), period="month")
    assert events.times.tolist() == ["2024-01", "2024-02", "2024-03"]
    assert events.steps.tolist() == [0, 2]


@pytest.mark.parametrize(
    ("times", "period", "labels"),
    [
        (("2020-01-01", "2022-01-01"), None, [2020, 2021, 2022]),
        (
            ("2024-01-01", "2024-01-02", "2024-01-03"),
            None,
            ["2024-01-01", "2024-01-02", "2024-01-03"],
        ),
        (("2024-01-07", "2024-01-08"), "Week", ["2024-01-01", "2024-01-08"]),
        ((2004, 2005, 2011), 5, [2000, 2005, 2010]),
        ((0.1, 0.3), 0.1, [0.1, 0.2, 0.3]),
    ],
)
def test_periods(read, times, period, labels):
    assert read(with_times(*times), period=period).times.tolist() == labels


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("author,venue,year\n", {}, "no rows"),
        ("who,what\nAda,KDD\n", {"source": "who"}, "no column for the time"),
        (CLEAN, {"time": "date"}, "no column 'date'"),
        (CLEAN, {"source": "venue", "target": "venue"}, "different column"),
        (CLEAN, {"period": "month"}, "plain numbers"),
        (with_times(2010, 2011, "soon"), {}, "row 4.*'soon'"),
        (with_times("01/02/2024", "03/04/2024"), {}, "day or the month first"),
        (with_times("2000-01-01", "2024-01-01"), {"period": "hour"}, "limit is 10,000"),
        (with_times(2010, 2011, 20122), {}, "row 4.*20122"),
        ("author,venue,year,weight\nAda,KDD,2010,-1\n", {}, "row 2.*negative"),
    ],
)
def test_the_cause_of_a_refusal_is_named(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_what_is_skipped_or_doubtful_is_reported(read):
    report = str(read(CLEAN + "Bo,,2011\nBo,kdd,n/a\na7X,kdd,2011\nA7x,KDD,2011\n").report)
    assert "no venue (row 6)" in report
    assert "no year (row 7)" in report
    assert "'kdd' as 'KDD'" in report
    assert "Kept apart ids that are spelled nearly alike: 'a7X' and 'A7x'" in report


def test_a_frame_with_no_times_is_taken_in_order():
    events = read_events(pd.DataFrame({"user": [7, 8, 7], "item": [8, 1, 1]}), time=False)
    assert events.table["time"].tolist() == [0, 1, 2]
    assert events.locate(8, side="item") == ("target", 0)
    with pytest.raises(InputError, match="both sides"):
        events.locate(8)


def test_the_constructor_checks_its_table():
    table = pd.DataFrame({"source": ["a", None], "target": ["x", "y"], "time": [1, 2]})
    with pytest.raises(InputError, match="Row 1 has no source"):
        Events(table)
    with pytest.raises(InputError, match="no column time"):
        Events(table[["source", "target"]])
