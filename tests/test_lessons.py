from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from spml_explore.app._server import copy_lessons

LESSONS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)


@each_lesson
def test_it_is_stored_without_outputs_and_folds_its_answers(lesson):
    cells = nbformat.read(lesson, as_version=4).cells
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
    assert any("<details>" in cell.source for cell in cells)
    assert any("Panel(" in cell.source for cell in cells if cell.cell_type == "code")


@each_lesson
def test_it_runs_with_no_downloads(lesson, monkeypatch, tmp_path):
    monkeypatch.setenv("SPML_EXPLORE_DATA", str(tmp_path))
    notebook = nbformat.read(lesson, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert any("application/vnd.jupyter.widget-view+json" in o.get("data", {}) for o in outputs)


def test_copying_them_never_touches_a_students_work(tmp_path):
    work = tmp_path / LESSONS[0].name
    work.write_text("mine")
    assert [path.name for path in copy_lessons(tmp_path)] == [path.name for path in LESSONS[1:]]
    assert work.read_text() == "mine"
    assert copy_lessons(tmp_path) == []
