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
N_RUNS = 5

IS_LEARNING = """!document.querySelector(".spml-stale") &&
  /^Step [1-9]/.test(document.querySelector(".spml-step").innerText)"""
COUNT_FRAMES = """async ([cards, seconds]) => {
  const counts = cards.map(() => 0);
  const figures = cards.map((card) => document.querySelector(`[data-card=${card}] .spml-figure`));
  figures.forEach((figure, index) => figure.on("plotly_react", () => counts[index]++));
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  return Math.min(...counts) / seconds;
}"""
# From the click until the page shows Play and the live figures have stopped, and until the
# figures that lag have caught up too.
TIME_PAUSE = """async (cards) => {
  const [page, start] = [document.querySelector(".spml-page"), performance.now()];
  const play = page.querySelector("[aria-label=Play]");
  let [stopped, caughtUp] = [start, start];
  const note = (isLive) => {
    caughtUp = performance.now();
    if (isLive) stopped = caughtUp;
  };
  for (const figure of page.querySelectorAll(".js-plotly-plot")) {
    const isLive = cards.includes(figure.closest("[data-card]").dataset.card);
    figure.on("plotly_react", () => note(isLive));
  }
  page.querySelector("[aria-label=Pause]").click();
  while (play.hidden) await new Promise(requestAnimationFrame);
  note(true);
  while (page.dataset.state !== "idle") await new Promise(requestAnimationFrame);
  return [stopped, caughtUp].map((time) => (time - start) / 1000);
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
    for _ in range(N_RUNS):
        with tempfile.TemporaryDirectory() as folder:
            with slider_server(folder) as server:
                slider.append(seconds_until(browser, server.address, ".noUi-handle"))
            with serving(environment={"NUMBA_CACHE_DIR": folder}) as server:
                figure.append(seconds_until(browser, server.address, ".spml-figure .point"))
    slider, figure = statistics.median(slider), statistics.median(figure)
    yield "A page with one slider", f"{slider:.1f} s"
    yield "First figure, cold Numba cache", f"{figure:.1f} s ({figure - slider:+.1f} s)"


def live_rows(app, title, cards):
    """Measure runs that are still computing. A new seed starts each."""
    rates, pauses = [], []
    for seed in range(1, 1 + N_RUNS):
        app.press("Reset").set("seed", seed, wait=False)
        app.page.wait_for_function(IS_LEARNING)
        rates.append(app.page.evaluate(COUNT_FRAMES, [cards, FRAME_SECONDS]))
        assert app.page.get_by_label("Pause").is_visible(), "the run ended too soon to be measured"
        pauses.append(app.page.evaluate(TIME_PAUSE, cards))
    yield f"{title}, frames a second", f"{statistics.median(rates):.1f} (least {min(rates):.1f})"
    for name, times in zip(
        ("Pause", "until all cards catch up"), zip(*pauses, strict=True), strict=True
    ):
        yield f"{title}, {name}", f"{statistics.median(times):.2f} s (most {max(times):.2f})"


def rows(browser):
    yield from first_figure_rows(browser)
    with serving() as server:
        app = App(browser, server.address).open()
        app.set("solver", "stochastic")
        yield from live_rows(app, "Unscramble's recovered view", ["recovered"])
        app.tab("Links").set("network", "harvard")
        yield from live_rows(app, "Harvard's ROC and bars", ["roc", "importance"])
        app.press("Play")
        (kernel,) = psutil.Process(server.pid).children()
        yield "Kernel memory after both", f"{kernel.memory_info().rss / 1e6:.0f} MB"
        yield "Console errors", len(app.problems)
        app.close()


if __name__ == "__main__":
    with chromium() as launched:
        print_table(["Measure", "Result"], rows(launched))
