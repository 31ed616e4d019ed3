import pytest

from tests.browser.session import App, chromium, find_chromium, serving
from tests.conftest import unavailable


@pytest.fixture(scope="module")
def browser():
    # Playwright keeps an event loop running, so it must not outlive the module that uses it.
    if not find_chromium():
        unavailable("install Chromium, or name it in CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server():
    with serving() as running:
        yield running


@pytest.fixture
def app(browser, server):
    """A page not yet opened. The test fails on any console error or traceback."""
    logged = len(server.log.read_text())
    page = App(browser, server.address)
    yield page
    problems = list(page.problems)
    page.close()
    assert problems == []
    assert "A panel failed" not in server.log.read_text()[logged:]
