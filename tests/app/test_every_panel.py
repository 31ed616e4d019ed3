"""What every tab promises, checked on each."""

import pytest

from spml_explore.app import Dashboard
from spml_explore.app._dashboard import TABS, _panel_type
from spml_explore.app._sources import YOUR_FILE, SourceControl
from tests.app.driver import Driver


@pytest.fixture(scope="module", params=TABS)
def driver(request):
    return Driver(_panel_type(request.param)())


def assert_answers(driver):
    assert driver.error == ""
    assert driver.sentence
    view = driver.panel._stage.view_of(driver.panel.settings)
    assert {card.name for card in view.cards} == set(" ".join(view.grid).split())
    driver.assert_python_matches()


def test_each_view_opens_on_a_result_that_its_script_reproduces(driver):
    for view in driver.panel.views:
        assert_answers(driver.set(view=view.name))


def test_each_preset_works_offline_and_travels_in_a_link(driver, monkeypatch, tmp_path):
    monkeypatch.setenv("SPML_EXPLORE_DATA", str(tmp_path))
    assert len(driver.panel.presets) >= 3
    for preset in driver.panel.presets:
        assert_answers(driver.preset(preset.label))
        reopened = Dashboard(link=driver.panel.to_link()).panels[driver.panel.name]
        assert reopened.settings == driver.panel.settings


def test_names_do_not_collide(driver):
    settings = set(driver.panel.settings.controls())
    cards = {card.name for view in driver.panel.views for card in view.cards}
    assert not settings & (cards | {"v", "tab", "token", "theme", "template", "sentence", "step"})


def test_your_file_without_a_file_asks_for_one(driver):
    for name, control in driver.panel.settings.controls().items():
        if isinstance(control, SourceControl):
            driver.set(**{name: YOUR_FILE})
            assert driver.error == ""
            assert driver.sentence
