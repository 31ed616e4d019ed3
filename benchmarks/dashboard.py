"""The dashboard in headless Chromium: first figure, frame rates, Pause and kernel memory.

The peer is a Voilà page that holds one slider. Harvard needs its data set.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import psutil

from benchmarks._measure import print_table
from tests.browser.session import App, chromium, serving

FRAME_SECONDS = 3

COUNT_FRAMES = """async ([cards, seconds]) => {
  const counts = cards.map(() => 0);
  const figures = cards.map((card) => document.querySelector(`[data-card=${card}] .spml-figure`));
  figures.forEach((figure, index) => figure.on("plotly_react", () => counts[index]++));
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  return Math.min(...counts) / seconds;
}"""
TIME_PAUSE = """async () => {
  const start = performance.now();
  document.querySelector("[aria-label=Pause]").click();
  const page = document.querySelector(".spml-page");
  while (page.dataset.state !== "idle") await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def seconds_until(browser, address, selector):
    app = App(browser, address)
    start = time.perf_counter()
    app.page.goto(address, wait_until="commit")
    app.page.wait_for_selector(selector)
    elapsed = time.perf_counter() - start
    app.close()
    return elapsed


def slider_server(folder):
    cell = nbformat.v4.new_code_cell("import ipywidgets\nipywidgets.IntSlider()")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = Path(folder, "slider.ipynb")
    nbformat.write(
        nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel}), notebook
    )
    options = ["--no-browser", "--Voila.ip=127.0.0.1", "--token"]
    denied = "--VoilaConfiguration.extension_denylist=jupyterlab-plotly"
    return serving(sys.executable, "-m", "voila", str(notebook), *options, denied)


def first_figure_rows(browser):
    slider, figure = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            with slider_server(folder) as server:
                slider.append(seconds_until(browser, server.address, ".noUi-handle"))
            with serving(environment={"NUMBA_CACHE_DIR": folder}) as server:
                figure.append(
                    seconds_until(browser, server.address, "[data-card=recovered] .point")
                )
    slider, figure = statistics.median(slider), statistics.median(figure)
    yield "A page with one slider", f"{slider:.1f} s"
    yield "First figures, cold Numba cache", f"{figure:.1f} s ({figure - slider:+.1f} s)"


def live_rows(app, title, cards):
    """Measure a run that has just been started, and is still computing."""
    app.page.wait_for_function("/^Step [1-9]/.test(document.querySelector('.spml-step').innerText)")
    app.page.wait_for_selector(".spml-page:not(.spml-stale)")
    rate = app.page.evaluate(COUNT_FRAMES, [cards, FRAME_SECONDS])
    yield f"{title}, frames a second", f"{rate:.1f}"
    assert app.page.get_by_label("Pause").is_visible(), "the run ended while it was being measured"
    yield f"{title}, Pause", f"{app.page.evaluate(TIME_PAUSE):.2f} s"


def rows(browser):
    yield from first_figure_rows(browser)
    with serving() as server:
        app = App(browser, server.address).open()
        app.set("solver", "stochastic", wait=False)
        yield from live_rows(app, "Unscramble's recovered view", ["recovered"])
        app.tab("Links").press("Reset").set("network", "harvard", wait=False)
        yield from live_rows(app, "Harvard's ROC and bars", ["roc", "importance"])
        app.press("Play")
        (kernel,) = psutil.Process(server.pid).children()
        yield "Kernel memory after both", f"{kernel.memory_info().rss / 1e6:.0f} MB"
        yield "Console errors", len(app.problems)
        app.close()


if __name__ == "__main__":
    with chromium() as launched:
        print_table(["Measure", "Result"], rows(launched))
