import pytest

from spml_explore import __version__, cli


@pytest.fixture
def served(monkeypatch):
    calls = []
    for name in ("serve_dashboard", "serve_lessons"):
        monkeypatch.setattr(
            f"spml_explore.app._server.{name}", lambda *a, **k: calls.append((a, k))
        )
    return calls


def test_with_no_command_it_serves_the_dashboard(served):
    assert cli.main([]) == cli.main(["--port", "9000", "--no-browser"]) == 0
    assert served == [((8866,), {"open_browser": True}), ((9000,), {"open_browser": False})]


def test_lab_takes_its_options_on_either_side(served, tmp_path):
    assert cli.main(["--port", "9000", "lab", str(tmp_path), "--no-browser"]) == 0
    assert served == [((tmp_path, 9000), {"open_browser": False})]
    assert (tmp_path / "01-unscrambling.ipynb").exists()


def test_bad_input_exits_2_with_one_line(served, tmp_path, capsys):
    (tmp_path / "taken").write_text("")
    assert cli.main(["lab", str(tmp_path / "taken")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "Cannot copy the lessons" in line


@pytest.mark.parametrize(
    ("arguments", "code", "text"), [(["--version"], 0, __version__), (["--port", "0"], 2, "65535")]
)
def test_flags(arguments, code, text, capsys):
    with pytest.raises(SystemExit) as stopped:
        cli.main(arguments)
    assert stopped.value.code == code
    assert text in "".join(capsys.readouterr())
