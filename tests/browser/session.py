"""A dashboard server and a page of it in Chromium, for tests and benchmarks."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

PATIENCE_MS = 180_000  # the first run of a solver compiles it


def find_chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(*command, environment=None, folder=None):
    """Run a server (the dashboard, by default) until it prints its address with a token."""
    command = command or (Path(sys.executable).with_name("spml-explore"), "--no-browser")
    with tempfile.NamedTemporaryFile("w+") as log:
        server = subprocess.Popen(
            [*command, f"--port={free_port()}"],
            stdout=log,
            stderr=subprocess.STDOUT,
            env={**os.environ, **(environment or {})},
            cwd=folder,
        )
        server.log = Path(log.name)
        try:
            pattern = r"http://127\.0\.0\.1:\d+/\S*\?token=\w+"
            while not (found := re.search(pattern, server.log.read_text())):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    server.wait(0.1)
                    raise RuntimeError(server.log.read_text())
            server.address = found.group()
            yield server
        finally:
            server.terminate()
            server.wait(30)


@contextlib.contextmanager
def serving_as_on_binder():
    """JupyterLab with binder/'s own files, and Voilà as its extension."""
    root = Path(__file__).parents[2]
    command = [root / "binder" / "start", sys.executable, "-m", "jupyterlab", "--no-browser"]
    options = ["--ip=127.0.0.1", "--allow-root"]
    with tempfile.TemporaryDirectory() as settings:
        shutil.copy(root / "binder" / "jupyter_server_config.py", settings)
        environment = {"JUPYTER_CONFIG_DIR": settings}
        with serving(*command, *options, environment=environment, folder=root) as server:
            server.address = server.address.replace("/lab?", "/voila/render/app.ipynb?")
            yield server


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        # Nothing but loopback resolves, so a page that needs the network fails here too.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=find_chromium(), args=[offline])


class App:
    """One page of the dashboard. Every action waits until the page has settled."""

    def __init__(self, browser, address, width=1280, height=800):
        self.address = address
        self.page = browser.new_context(viewport={"width": width, "height": height}).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.problems = []
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on(
            "dialog", lambda dialog: (self.problems.append("a script ran"), dialog.dismiss())
        )
        self.page.on("console", self._note_console)

    def _note_console(self, message):
        # Voilà's own page asks CDNs for icons and MathJax, which the dashboard does not use.
        source = message.location.get("url", "")
        if message.type == "error" and not re.search("/fontawesome-free|/mathjax/", source):
            self.problems.append(f"{message.text} {source}")

    def open(self, tab=None, *, wait=True, **settings):
        query = urlencode({**({"tab": tab} if tab else {}), **settings})
        self.page.goto(f"{self.address}&{query}".rstrip("&"))
        return self.settle() if wait else self

    def close(self):
        self.page.goto("about:blank")  # lets Voilà end the kernel
        self.page.context.close()

    def settle(self):
        self.page.wait_for_selector(".spml-page[data-state=idle]")
        return self

    def tab(self, label, *, wait=True):
        """Open a tab of the dashboard."""
        button = self.page.get_by_role("tablist", name="Questions").get_by_role("tab", name=label)
        if button.get_attribute("aria-selected") != "true":
            old = self.page.query_selector(".spml-page")
            button.click()
            if old:
                old.wait_for_element_state("hidden")
        return self.settle() if wait else self

    def view(self, label):
        views = self.page.get_by_role("tablist", name="Views")
        views.get_by_role("tab", name=label, exact=True).click()
        return self.settle()

    def press(self, label, *, wait=True):
        """Press a button: a preset, Play, Share and so on."""
        self.page.get_by_role("button", name=label, exact=True).click()
        return self.settle() if wait else self

    def control(self, name):
        box = self.page.locator(f"[data-setting={name}]")
        if not box.is_visible() and box.locator("xpath=parent::details[not(@open)]").count():
            self.page.get_by_text("More settings").click()
        return box.locator("input, select").first

    def set(self, name, value, *, wait=True):
        """Work the control of a setting. An upload takes paths; ``stops`` take a position."""
        control = self.control(name)
        match control.evaluate("input => input.type"):
            case "select-one":
                control.select_option(str(value))
            case "checkbox":
                control.set_checked(value)
            case "file":
                self.page.evaluate("document.querySelector('.spml-page').dataset.state = 'busy'")
                control.set_input_files(value)
            case "range":
                control.fill(str(value))
            case _:
                control.fill(str(value))
                control.blur()
        return self.settle() if wait else self

    def card(self, name):
        return self.page.locator(f"[data-card={name}]")

    def click_point(self, card, index=0):
        """Click a marker or a bar in a card's figure."""
        box = self.card(card).locator(".point").nth(index).bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.card(card).locator(".hovertext").first.wait_for()
        self.page.mouse.click(x, y)
        return self.settle()

    def download(self, filename):
        self.press("Download")
        with self.page.expect_download() as started:
            self.press(filename)
        return Path(started.value.path()).read_bytes()

    @property
    def sentence(self):
        return self.page.locator(".spml-sentence").inner_text()

    @property
    def error(self):
        return self.page.locator(".spml-error span").text_content()

    def screenshot(self, path):
        self.page.wait_for_timeout(400)  # figures follow a resize a moment later
        self.page.screenshot(path=path)
