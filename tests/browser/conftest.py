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
    page = App(browser, server.address)

    def note_traceback(frame):
        # The kernel's stderr travels over the websocket, though Voilà never shows it.
        text = frame if isinstance(frame, str) else frame.decode(errors="replace")
        if "Traceback (most recent call last)" in text or '"ename"' in text:
            page.problems.append(text[-3000:])

    page.page.on("websocket", lambda socket: socket.on("framereceived", note_traceback))
    yield page
    problems = list(page.problems)
    page.close()
    assert problems == []
