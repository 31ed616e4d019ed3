"""What the Unscramble tab says: its live sentence, its explanation and its script."""

from .._content import Sentence
from .._scripts import assignment
from ._recovery import ONLINE_CHANGE_AT, ONLINE_MEMORY, Frame
from ._settings import UnscrambleSettings

HOW_IT_WORKS = """
<p>Points are drawn at random and linked by a rule that looks only at distances. Their coordinates
are then multiplied by a random matrix <i>R</i>, so the same rule now picks other links.
Given only the scrambled points and the true links, SPML looks for a matrix <i>M</i> under which
the rule picks the true links again.</p>
<p class="formula"><i>D</i>(<i>i</i>, <i>j</i>) = (<i>x<sub>i</sub></i> − <i>x<sub>j</sub></i>)ᵀ
<i>M</i> (<i>x<sub>i</sub></i> − <i>x<sub>j</sub></i>), &emsp; <i>M</i> = <i>L</i>ᵀ<i>L</i></p>
<p>The <b>exact</b> solver finds the graph that the current <i>M</i> prefers, adds a constraint (a
cut) that the true graph must beat it, and solves again. The <b>stochastic</b> solver draws a point,
a neighbour and a non-neighbour, and nudges <i>M</i> whenever the non-neighbour is not clearly
farther. Such a non-neighbour is an <b>impostor</b>. The <b>online</b> solver does the same with a
step that never fades, so it can follow a change.</p>
<p>Links say nothing of rotation, reflection or scale, so the recovered points <i>LRX</i> are turned
to match the true ones before they are drawn.</p>
"""


def sentence(settings: UnscrambleSettings, frame: Frame) -> Sentence:
    n_links, plain = frame.scramble.n_links, frame.plain.n_wrong
    count = f"{frame.learned.n_wrong} of {n_links} links wrong"
    if frame.is_final and frame.learned.n_wrong == 0:
        if frame.step == 0:
            return Sentence("There is nothing to undo: plain distance already has {}.", count)
        return Sentence(
            "The links alone undid the scramble: plain distance gets {} wrong, and the metric "
            f"learned in {_steps(settings, frame)} has {{}}.",
            plain,
            count,
        )
    if frame.is_final:
        best = Sentence(
            "The best metric found has {}, against {} for plain distance.", count, plain
        )
        return best + _why_some_stay_wrong(settings, frame)
    if frame.step == 0:
        return Sentence("After the scramble, plain distance has {}. Can a metric undo it?", count)
    so_far = Sentence(
        f"After {_steps(settings, frame)}: {{}}, against {{}} for plain distance.", count, plain
    )
    if settings.solver != "online":
        return so_far
    tense = "changed" if frame.step > ONLINE_CHANGE_AT else "will change"
    return so_far + f"The scramble {tense} at step {ONLINE_CHANGE_AT:,}, unknown to the learner."


def step_name(settings: UnscrambleSettings) -> str:
    return "cut" if settings.solver == "exact" else "step"


def _steps(settings: UnscrambleSettings, frame: Frame) -> str:
    return f"{frame.step:,} {step_name(settings)}{'s' * (frame.step != 1)}"


def _why_some_stay_wrong(settings: UnscrambleSettings, frame: Frame) -> str:
    if settings.noise > 0:
        verdict = "no metric can get them all" if frame.is_impossible else "a metric cannot undo it"
        return f"Noise moved each point its own way, so {verdict}."
    if settings.solver == "exact":
        return "The solver reached its limit of cuts."
    reason = "This solver only pulls neighbours closer than non-neighbours, on average"
    followed = "It followed the change of scramble. " * (settings.solver == "online")
    return f"{followed}{reason}; it never checks the whole graph."


def script(settings: UnscrambleSettings, frame: Frame, *, is_passed_in: bool) -> str:
    making = assignment("scramble", "examples", "make_scramble", **settings.scramble_arguments())
    solver = "ExactSPML" if settings.solver == "exact" else "SPML"
    return f"""
from spml_explore.metric import {solver}

{"scramble = panel.data" if is_passed_in else making}
{_learning(settings, frame)}
print(scramble.compare(embedding).n_wrong, "of", scramble.n_links, "links wrong")
"""


def _learning(settings: UnscrambleSettings, frame: Frame) -> str:
    if frame.step == 0:
        return "embedding = scramble.features"
    graph = "scramble.features, scramble.adjacency"
    if settings.solver == "exact":
        return (
            f"steps = ExactSPML(connectivity=scramble.rule).iter_fit({graph})\n"
            f"embedding = next(step.embedding for step in steps if step.cut == {frame.step})"
        )
    is_online = settings.solver == "online"
    memory = f"memory={ONLINE_MEMORY}, " * is_online
    before = min(frame.step, ONLINE_CHANGE_AT) if is_online else frame.step
    lines = [
        f'spml = SPML(metric="full", {memory}random_state={settings.seed})',
        f"spml.partial_fit({graph}, n_steps={before})",
    ]
    if before < frame.step:
        lines += [
            f"scramble = scramble.remixed(random_state={settings.seed + 1})",
            f"spml.partial_fit({graph}, n_steps={frame.step - before})",
        ]
    return "\n".join([*lines, "embedding = spml.transform(scramble.features)"])
