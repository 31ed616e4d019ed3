import time
import urllib.error
import urllib.request

import psutil
import pytest

from spml_explore.app._dashboard import TABS
from tests.browser.session import App


def kernels(server):
    children = psutil.Process(server.pid).children()
    return {child.pid for child in children if child.status() != psutil.STATUS_ZOMBIE}


def eventually(is_so, seconds=30):
    deadline = time.monotonic() + seconds
    while not is_so() and time.monotonic() < deadline:
        time.sleep(0.2)
    return is_so()


def test_a_shared_link_gives_the_same_result(app, browser):
    app.open().set("noise", 0.02).set("seed", 5).set("node", "Point 3").press("Share")
    link = app.page.get_by_role("dialog").locator("pre").inner_text()
    assert link == app.page.url
    assert "token" not in link

    student = App(browser, app.address)
    student.page.goto(f"{app.address}&{link.partition('?')[2]}")
    assert student.settle().sentence == app.sentence
    assert student.card("recovered").inner_text() == app.card("recovered").inner_text()

    student.open("unscramble", v=1, noise="<b>lots</b>")
    assert "Noise must be a number from 0 to 0.1, not '<b>lots</b>'" in student.error
    assert student.sentence.endswith("0 of 100 links wrong.")
    student.close()


def test_every_tab_fits_the_screen_and_plotly_comes_once(app):
    sizes = []
    app.page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda f: sizes.append(len(f)))
    )
    app.open()
    for label, _ in TABS.values():
        app.tab(label)
        assert app.sentence and not app.error
        for width, height in [(800, None), (1280, 800)]:
            app.page.set_viewport_size({"width": width, "height": 800})
            size = app.page.locator(".spml-dashboard").evaluate(
                "e => [e.scrollWidth, e.scrollHeight]"
            )
            assert size[0] <= width and size[1] <= (height or size[1]), label
        unlabelled = app.page.locator(".spml :is(input, select)").evaluate_all(
            "all => all.filter((e) => !e.labels.length && !e.ariaLabel).map((e) => e.outerHTML)"
        )
        assert unlabelled == []
    assert sum(size > 1_000_000 for size in sizes) == 1


def test_reloading_or_leaving_the_page_ends_its_kernel(app, server):
    before = kernels(server)
    app.open()
    (first,) = kernels(server) - before
    app.page.reload()
    app.settle()
    assert eventually(lambda: first not in kernels(server))
    (second,) = kernels(server) - before
    app.page.goto("about:blank")
    assert eventually(lambda: second not in kernels(server))


def test_the_server_wants_its_token_and_its_own_host_name(server):
    with urllib.request.urlopen(server.address.partition("?")[0]) as response:
        assert "/login" in response.url
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(
            urllib.request.Request(server.address, headers={"Host": "example.org"})
        )
