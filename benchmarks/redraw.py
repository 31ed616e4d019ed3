"""In headless Chromium, from a changed control to the redrawn figures: dblp and MUTAG."""

import statistics

from benchmarks._measure import print_table
from tests.browser.session import App, chromium, serving

QUERIES = ["KDD", "PVLDB", "SIGIR", "ICDE", "EDBT", "Jiawei Han 0001", "Christos Faloutsos"]

# Timed in the page, because Playwright looks for a change only every half second.
START_CLOCK = """() => {
  const page = document.querySelector(".spml-page");
  globalThis.redrawn = new Promise((done) => {
    let start, first;
    const seconds = () => (performance.now() - start) / 1000;
    const firstFigure = page.querySelector(".js-plotly-plot");
    firstFigure.once("plotly_react", () => requestAnimationFrame(() => (first = seconds())));
    const watcher = new MutationObserver(() => {
      if (page.dataset.state !== "idle") start ??= performance.now();
      else if (start) requestAnimationFrame(() => done([first, seconds()]));
    });
    watcher.observe(page, { attributeFilter: ["data-state"] });
  });
}"""


def seconds_to_redraw(app, name, value):
    app.page.evaluate(START_CLOCK)
    app.set(name, value, wait=False)
    return app.page.evaluate("redrawn")


def seconds_to_answer(app, query):
    """Typing brings up matches, which is not the redraw: that starts with Enter."""
    box = app.control("query")
    box.fill(query)
    app.settle().page.evaluate(START_CLOCK)
    box.press("Enter")
    seconds = app.page.evaluate("redrawn")
    assert f"closest to {query}" in app.sentence
    return seconds


def row(change, times):
    columns = zip(*times, strict=True)
    return change, *(f"{statistics.median(each):.2f} (most {max(each):.2f})" for each in columns)


def dblp_rows(app):
    app.tab("Over time").set("events", "dblp").set("aggregation", "global")
    for side, ranked in (("target", "6 venues"), ("source", "20,225 authors")):
        app.set("side", side)
        times = [seconds_to_answer(app, query) for query in QUERIES]
        yield row(f"dblp, a new query that ranks {ranked}", times)


def mutag_rows(app):
    app.tab("Molecules").set("set", "mutag")
    for classifier in ("perceptron", "svm"):
        app.set("classifier", classifier)
        times = [seconds_to_redraw(app, "depth", depth) for depth in (3, 5, 7, 9, 11)]
        yield row(f"MUTAG, {classifier}, a new depth", times)
        times = []
        for _ in range(3):
            app.set("set", "ptc-mm")  # the tab remembers only one set's results
            times.append(seconds_to_redraw(app, "set", "mutag"))
        yield row(f"MUTAG, {classifier}, choosing the set", times)


if __name__ == "__main__":
    with chromium() as browser, serving() as server:
        page = App(browser, server.address).open()
        rows = [*dblp_rows(page), *mutag_rows(page)]
        print_table(["Change", "Main figure, s", "Every card, s"], rows)
        page.close()
