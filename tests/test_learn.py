import io
import json
import sys

import pandas as pd
import pytest

from spml_explore.cli import main
from spml_explore.data import read_network
from spml_explore.metric import LinkModel, evaluate_links
from tests.data.company import FORMULA, MARKUP, SIZE, write_company


@pytest.fixture
def learn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    links, people = write_company(tmp_path)
    return lambda *options: main(["learn", links.name, f"--nodes={people}", "--splits=1", *options])


def test_json_gives_the_answer_and_every_file_is_written(learn, capsys, tmp_path):
    questions = ["--newcomer=team=sales", "--top=40", "--explain", "p0", "p1", "--affinities=team"]
    files = ["--report=r.html", "--save=m.spml", "--embedding=e.csv", "--suggestions=s.csv"]
    assert learn("--json", *questions, *files) == 0
    printed = capsys.readouterr()
    answer = json.loads(printed.out)
    assert printed.err == ""
    assert (answer["nodes"], answer["links"]) == (SIZE, len(pd.read_csv("p-links.csv")))
    assert answer["auc"] > max(0.75, answer["baseline_auc"])
    assert answer["explains"] == ["team"]
    assert answer["importance"]["team"] > 0.15
    assert answer["affinities"]["Sales"]["Sales"] > 0 > answer["affinities"]["Sales"]["Design"]

    model = LinkModel.load("m.spml")
    assert sum(answer["explanation"].values()) == pytest.approx(model.score_pair("p0", "p1"))
    assert FORMULA in [row["node"] for row in answer["suggestions"]]
    for name in ("e.csv", "s.csv"):
        assert {f"'{FORMULA}", MARKUP} <= set(pd.read_csv(name)["node"])
    report = (tmp_path / "r.html").read_text("utf-8")
    assert f"AUC {answer['auc']:.2f}" in report
    assert MARKUP not in report


def test_splits_run_side_by_side_give_the_librarys_answer(learn, capsys):
    assert learn("--json", "--splits=3") == 0
    answer = json.loads(capsys.readouterr().out)
    result = evaluate_links(LinkModel(), read_network("p-links.csv", "p-people.csv"), n_splits=3)
    assert (answer["auc"], answer["importance"]) == (result.auc, dict(result.importance["fall"]))


def test_text_shows_the_overrides_and_a_terminal_gets_a_progress_bar(learn, capsys, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    assert learn("--role=team=ignore", "--min-weight=2", "--suggest=Person 1") == 0
    text = capsys.readouterr().out
    for told in (
        "team: ignore (as chosen)",
        "lighter than 2",
        "no better than shuffled",
        "Suggest",
    ):
        assert told in text
    assert "Testing" in terminal.getvalue()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--nodes=absent.csv", "Cannot open absent.csv"),
        ("--weight=calls", "no column 'calls'"),
        ("--role=team=colour", "'colour' is no role"),
        ("--suggest=Nobody", "no node 'Nobody'"),
        ("--report=absent/r.html", "a folder that exists"),
        ("--embedding=p-links.csv", "would overwrite p-links.csv"),
        ("--suggestions=s.csv", "needs --suggest"),
    ],
)
def test_bad_input_exits_2_with_one_line(learn, capsys, option, message):
    assert learn(option) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
