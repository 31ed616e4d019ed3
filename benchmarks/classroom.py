"""The Binder set-up on one core: each tab's first result, and memory over ten reloads.

Linux only. Run binder/postBuild first, so that Numba's cache is warm.
"""

import contextlib
import os
import threading
import time

import psutil

from benchmarks._measure import print_table
from spml_explore.app._dashboard import TABS
from tests.browser.session import App, chromium, serving_as_on_binder

FIRST_RESULT = ".spml-page:not(.spml-stale) .spml-figure .main-svg"


class PeakMemory(threading.Thread):
    """The most resident memory that a server and its kernels hold together."""

    def __init__(self, server):
        super().__init__(daemon=True)
        self.server, self.megabytes = psutil.Process(server.pid), 0.0

    def run(self):
        while self.server.is_running():
            with contextlib.suppress(psutil.Error):
                family = [self.server, *self.server.children(recursive=True)]
                held = sum(process.memory_info().rss for process in family)
                self.megabytes = max(self.megabytes, held / 1e6)
            time.sleep(0.2)


def rows(browser, server):
    memory = PeakMemory(server)
    memory.start()
    app = App(browser, server.address)
    app.open(wait=False).page.wait_for_selector(".spml-tabs")
    for label, _ in TABS.values():
        start = time.perf_counter()
        app.tab(label, wait=False).page.wait_for_selector(FIRST_RESULT)
        yield f"{label}, first result", f"{time.perf_counter() - start:.1f} s"
        app.settle()
    yield "Peak memory after all seven tabs", f"{memory.megabytes:,.0f} MB"
    for _ in range(10):
        app.page.reload()
        app.page.wait_for_selector(FIRST_RESULT)
    yield "Peak memory after ten reloads as well", f"{memory.megabytes:,.0f} MB"
    app.close()


if __name__ == "__main__":
    # The server gets one core, and the browser, which would be the student's, gets the rest.
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with serving_as_on_binder() as running:
        os.sched_setaffinity(0, cores - {min(cores)} or cores)
        with chromium() as launched:
            print_table(["Measure", "Result"], rows(launched, running))
