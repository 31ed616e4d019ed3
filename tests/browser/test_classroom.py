"""The two ways that students arrive: Binder's Voilà, and the lessons in JupyterLab."""

import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.session import App, serving, serving_as_on_binder
from tests.browser.test_shell import eventually, kernels


def test_a_link_opens_under_binders_settings_and_its_kernel_ends_with_the_page(browser):
    with serving_as_on_binder() as server:
        app = App(browser, server.address).open("unscramble", v=1, nodes=20, degree=3)
        assert app.sentence.endswith("0 of 30 links wrong.")
        assert app.problems == []
        assert len(kernels(server)) == 1
        app.close()
        assert eventually(lambda: not kernels(server))


def test_lab_opens_a_lesson_whose_panel_works_in_its_cell(browser, tmp_path):
    command = [Path(sys.executable).with_name("spml-explore"), "lab", "--no-browser"]
    private = {"JUPYTER_CONFIG_DIR": str(tmp_path / "settings")}
    with serving(*command, environment=private, folder=tmp_path) as server:
        app = App(browser, server.address.replace("/lab?", "/lab/tree/01-unscrambling.ipynb?"))
        page = app.open(wait=False).page
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_role("menu").get_by_text("Run All Cells", exact=True).click()
        page.locator(".jp-mod-active", has_text="Exercises").wait_for()
        page.locator(".spml-page").scroll_into_view_if_needed()
        assert app.settle().sentence.endswith("0 of 100 links wrong.")
        assert "After the scramble" in app.press("Reset").sentence
        app.card("recovered").locator(".point").first.wait_for()

        page.get_by_role("menuitem", name="Settings", exact=True).click()
        for entry in ("Theme", "JupyterLab Dark"):
            page.get_by_role("menu").get_by_text(entry, exact=True).click()
        legend = page.locator(".spml-page .legendtext").first
        expect(legend).to_have_css("fill", "rgb(196, 202, 212)", timeout=30_000)
        page.context.close()
