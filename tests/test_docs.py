"""The manual's examples run, and its links lead somewhere."""

import re
import sys
import types
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), flags=re.M | re.S)
    return [block for block in blocks if not block.startswith("# needs: your files")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), flags=re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(page, request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("plotly.io.show", lambda *_, **__: None)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for block in examples(page):
        if block.startswith("# needs: data"):
            request.getfixturevalue("data_folder")
        exec(compile(block, page.name, "exec"), vars(module))
    assert any(not name.startswith("_") for name in vars(module))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize(
    "package", ["data", "metric", "walks", "molecules", "influence", "examples", "app"]
)
def test_every_public_name_imports_and_is_in_the_api_page(package):
    module = __import__(f"spml_explore.{package}", fromlist=["__all__"])
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert all(getattr(module, name).__doc__ for name in module.__all__)
    assert [name for name in module.__all__ if f"`{name}" not in page] == []
