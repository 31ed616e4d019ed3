import pytest

from spml_explore.app import UnscramblePanel
from spml_explore.examples import make_scramble
from tests.app.driver import Driver


@pytest.mark.parametrize("rule", ["b_matching", "knn", "epsilon", "spanning_tree"])
def test_every_rule_ends_with_no_wrong_link(rule):
    driver = Driver(UnscramblePanel(rule=rule))
    assert driver.sentence.endswith(f"0 of {driver.panel.result.scramble.n_links} links wrong.")


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"noise": 0.03}, "Noise moved"), ({"solver": "stochastic", "seed": 3}, "never checks")],
)
def test_it_ends_on_the_best_metric_and_says_why_links_stay_wrong(settings, reason):
    driver = Driver(UnscramblePanel(**settings))
    frame = driver.panel.result
    counts = [n_wrong for _, n_wrong, _ in frame.history]
    assert 0 < frame.scramble.compare(frame.embedding).n_wrong == min(counts) < counts[0]
    assert f"{min(counts)} of 100 links wrong" in driver.sentence
    assert reason in driver.sentence


def test_the_online_solver_recovers_from_a_change_of_scramble():
    frame = Driver(UnscramblePanel(solver="online", strength=3)).panel.result
    later = [(n_wrong, n_plain) for step, n_wrong, n_plain in frame.history if step > 1_000]
    (just_after, _), (at_the_end, plain) = later[0], later[-1]
    assert at_the_end < just_after
    assert at_the_end < plain / 2


@pytest.mark.parametrize("solver", ["exact", "stochastic", "online"])
def test_the_script_reproduces_any_frame(solver):
    driver = Driver(UnscramblePanel(solver=solver, nodes=30))
    for position in (0, 2, 70):
        driver.send("seek", position=position).assert_python_matches()


def test_a_picked_point_lists_its_neighbours():
    driver = Driver(UnscramblePanel()).send("pick", name="node", value="Point 7")
    neighbours = ", ".join(map(str, driver.panel.result.scramble.adjacency[[7]].indices))
    assert f"neighbours ○ {neighbours};" in driver.parts["card:recovered"]["note"]


def test_it_takes_a_scramble_passed_in():
    driver = Driver(UnscramblePanel(make_scramble(n_nodes=20, degree=3, random_state=1)))
    assert driver.sentence.endswith("0 of 30 links wrong.")
    driver.assert_python_matches()
