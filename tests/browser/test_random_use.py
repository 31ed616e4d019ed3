"""A few hundred seeded actions, faster than the app can follow."""

import random
from concurrent.futures import ThreadPoolExecutor

from spml_explore.app import Dashboard
from spml_explore.app._dashboard import TABS
from tests.app.driver import Driver

N_ACTIONS_A_VISIT = 20
CONTROLS = ".spml-control :is(select, input:is([type=range], [type=checkbox], [type=number]))"
BUTTONS = ":is(.spml-toolbar, .spml-presets) button, .spml-text [data-pick]:nth-child(2)"

# Both choose and act inside the page, so that the element cannot vanish in between.
CHANGE_A_CONTROL = """(all, [which, where]) => {
  const shown = all.filter((each) => !each.closest("[hidden]"));
  const input = shown[Math.floor(which * shown.length)];
  if (input.type === "checkbox") return input.click();
  if (input.options) {
    const isOffline = (option) => !["Downloads", "Yours"].includes(option.parentNode.label);
    const offline = [...input.options].filter(isOffline);
    input.value = offline[Math.floor(where * offline.length)]?.value;
  } else if (input.type === "number") input.value = +input.min + Math.floor(where * 9);
  else input.value = +input.min + where * (input.max - input.min);
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type));
}"""
PRESS_A_BUTTON = """(all, [which]) => {
  const shown = all.filter((each) => !each.closest("[hidden]"));
  shown[Math.floor(which * shown.length)].click();
}"""
DRAG_TO_THE_END = """(sliders) => sliders.forEach((slider) => {
  slider.max = 1e6;
  slider.value = 1e6;
  slider.dispatchEvent(new Event("input"));
})"""


def act_at_random(app, rng):
    selector, action = rng.choice([(CONTROLS, CHANGE_A_CONTROL), (BUTTONS, PRESS_A_BUTTON)])
    app.page.locator(selector).evaluate_all(action, [rng.random(), rng.random()])
    app.page.wait_for_timeout(rng.choice([0, 0, 30, 150]))


def run_to_the_end(app):
    """Drag the transport bar, if there is one, as far as it goes. Returns the sentence."""
    app.page.locator(".spml-transport:visible input").evaluate_all(DRAG_TO_THE_END)
    return app.settle().sentence


def fresh_sentence(link):
    def compute():
        (panel,) = Dashboard(link=link).panels.values()
        return Driver(panel).sentence

    with ThreadPoolExecutor(1) as thread:  # this thread's event loop is Playwright's
        return thread.submit(compute).result()


def test_random_use_leaves_no_traceback_stale_result_or_frozen_page(app):
    rng = random.Random(0)
    labels = [label for label, _ in TABS.values()]
    sockets = []
    app.page.on("websocket", lambda socket: sockets.append(socket))
    app.open(wait=False)
    for label in rng.sample(labels * 2, 2 * len(labels)):
        app.tab(label, wait=False)
        app.page.wait_for_selector(".spml-board")
        for _ in range(N_ACTIONS_A_VISIT):
            act_at_random(app, rng)
        assert "Something went wrong" not in app.error, label

    # Whatever came before, each tab must show what a new panel with its settings shows.
    for name, (label, _) in TABS.items():
        app.tab(label, wait=False).page.wait_for_selector(".spml-board")
        shown = run_to_the_end(app)
        assert "Something went wrong" not in app.error, label
        assert shown == fresh_sentence(app.page.url), name
    assert len(sockets) == 1, "the connection was dropped"
