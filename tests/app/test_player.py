import asyncio
import threading

import pytest

from tests.app.driver import Driver
from tests.app.toy import ToyPanel


@pytest.fixture
def toy():
    return Driver(ToyPanel())


def while_grinding(toy, action):
    """Start work that never ends by itself, and act once it is under way."""

    async def act():
        await asyncio.to_thread(toy.panel.is_grinding.wait)
        action()

    tasks = []
    toy.do(lambda: (toy.panel.update(mood="slow"), tasks.append(asyncio.create_task(act()))))


def test_it_plays_every_result_and_rests_on_the_last(toy):
    assert toy.panel.drawn[:5] == [0, 1, 2, 3, 4]
    assert toy.sentence == "At 4 with nobody."
    assert not toy.parts["state"]["playing"]


def test_reset_step_and_play_replay_without_computing_again(toy):
    assert toy.send("seek", position=0).panel.result == 0
    assert toy.send("step").send("step").panel.result == 2
    assert toy.send("play").panel.result == 4
    assert toy.send("step").send("seek", position=99).panel.result == 4
    assert toy.panel.runs == 1


def test_a_replay_view_opens_on_its_last_result(toy):
    toy.panel.drawn.clear()
    assert toy.set(view="replay").panel.drawn == [4]
    assert toy.send("play").panel.drawn[1:6] == [0, 1, 2, 3, 4]


def test_only_settings_that_matter_restart_the_computation(toy):
    assert toy.set(node="Ada", view="same").panel.runs == 1
    assert toy.set(start=10).panel.runs == 2
    assert toy.sentence == "At 14 with Ada."


def test_a_retired_run_is_never_drawn(toy):
    toy.panel.drawn.clear()
    while_grinding(toy, lambda: toy.panel.update(mood="fine", start=20))
    assert min(toy.panel.drawn) == 20
    assert toy.sentence == "At 24 with nobody."


def test_stop_goes_back_to_the_last_result(toy):
    while_grinding(toy, toy.panel._stage.player.stop)
    assert (toy.panel.settings.mood, toy.panel.result) == ("fine", 4)
    assert not toy.parts["state"]["stale"]


def test_a_hidden_panel_leaves_the_worker_and_starts_again_when_shown(toy):
    player = toy.panel._stage.player
    while_grinding(toy, player.suspend)
    assert not player.is_busy
    assert toy.panel.settings.mood == "slow"
    assert not player.wanted.run.is_finished


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mood": "refuse"}, "Row 3 is empty."),
        ({"mood": "crash"}, "Something went wrong (KeyError: 'oops')."),
        ({"node": "Zoë"}, "Zoë cannot be drawn."),
    ],
)
def test_an_error_is_shown_and_the_last_good_state_stays(toy, changes, message):
    before = toy.panel.settings
    assert toy.set(**changes).error == message
    assert (toy.panel.settings, toy.sentence) == (before, "At 4 with nobody.")
    assert toy.set(start=1).error == ""


def test_an_error_in_mid_run_keeps_what_was_computed(toy):
    assert toy.set(mood="late").error == "It broke halfway."
    assert toy.panel.result == 1


def test_settings_that_fail_from_the_start_give_way_to_the_defaults():
    toy = Driver(ToyPanel(mood="refuse", start=7))
    assert (toy.error, toy.panel.result) == ("Row 3 is empty.", 4)


def test_waiting_keeps_the_settings_and_clears_the_cards(toy):
    toy.set(mood="wait")
    assert (toy.sentence, toy.error, toy.markup("names")) == ("Choose a file.", "", "")
    assert toy.panel.result is None
    assert toy.set(mood="refuse").panel.settings.mood == "wait"


def test_a_download_is_of_the_result_on_screen(toy):
    assert toy.send("seek", position=2).download("count.txt") == b"2"


def test_search_takes_part_of_a_name_in_any_case(toy):
    assert toy.send("find", name="node", query="ada").panel.settings.node == "Ada"
    assert toy.send("find", name="node", query="dam").panel.settings.node == "Adam"
    assert "Nothing here is named 'Bob'" in toy.send("find", name="node", query="Bob").error
    toy.send("find", name="team", query="adam").send("pick", name="team", value="Ada")
    assert toy.panel.settings.team == ("Adam", "Ada")


@pytest.mark.parametrize(
    ("name", "value"),
    [("start", 101), ("start", 1.5), ("start", "nan"), ("start", None), ("mood", "x"),
     ("view", "x"), ("node", ["a"]), ("team", "a"), ("answers", 3), ("file", ["a"]), ("self", 1)],
)  # fmt: skip
def test_values_from_the_browser_are_checked(toy, name, value):
    before = toy.panel.settings
    assert toy.send("set", name=name, value=value).error
    assert toy.panel.settings == before


def test_names_stay_text(toy):
    toy.set(node="<img src=x onerror=alert(1)>")
    assert "<img" not in toy.parts["sentence"]["html"] + toy.markup("names")
    assert toy.sentence == "At 4 with <img src=x onerror=alert(1)>."


def test_a_download_outlives_a_change_of_setting(toy):
    def build():
        loop.call_soon_threadsafe(lambda: (toy.panel.update(start=9), changed.set()))
        changed.wait()
        toy.panel.progress("Building")
        return b"done"

    def request():
        nonlocal loop
        loop = asyncio.get_running_loop()
        toy.panel._stage.player.send_on_errand(build, received.append)

    loop, changed, received = None, threading.Event(), []
    toy.do(request)
    assert (received, toy.panel.result) == ([b"done"], 13)
