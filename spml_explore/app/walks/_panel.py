"""The Walks tab: who is close to a node, by a random walk with restart."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from spml_explore import metric, walks
from spml_explore.data import InputError, Network
from spml_explore.plots.walks import layout_around

from .._content import Form, Options
from .._network_files import chosen_roles, network_samples, read_files, reading_code
from .._panel import Panel
from .._worker import Waiting
from . import _guided, _solvers, _spreading
from ._guided import Guided
from ._settings import PRESETS, WalkSettings
from ._solvers import Comparison
from ._spreading import Spread, hops_from, usual_seed

Result = Spread | Comparison | Guided

_MOST_NODES_DRAWN = 100
HOW_IT_WORKS = """
<p>A walker starts at the seed. At each step it either follows a link, chosen by weight, or
<b>restarts</b> at the seed. A node's score is the share of the time that the walker spends there.
Many short paths give a high score, and a path through a hub counts for little.</p>
<p class="formula"><i>r</i> = <i>c</i> <i>W r</i> + (1 − <i>c</i>) <i>e</i> &emsp; so &emsp;
<i>r</i> = (1 − <i>c</i>)(<i>I</i> − <i>cW</i>)⁻¹ <i>e</i></p>
<p>Here 1 − <i>c</i> is the restart probability, <i>W</i> holds the chance of each step, and
<i>e</i> marks the seed. Play applies the first equation again and again.</p>
<p>The <b>solvers</b> trade the time and memory of a set-up against the time of a query, and some
give up exactness. <b>Quality</b> is the true score of a solver's top 20, as a share of that of the
true top 20.</p>
<p>The <b>guided</b> walk first learns from the attributes which nodes tend to link, and then
prefers the links that are short under that metric.</p>
"""


class WalksPanel(Panel[WalkSettings, Result]):
    """Random walks with restart. ``data`` is a ``Network``."""

    name = "walks"
    question = "Who is close to this node?"
    how_it_works = HOW_IT_WORKS
    settings_type = WalkSettings
    views = (_spreading.VIEW, _solvers.VIEW, _guided.VIEW)
    presets = PRESETS

    def update(self, /, **changes: Any) -> None:
        """Change settings. A guided walk starts from the node or the newcomer, as last set."""
        if "node" in changes or "newcomer" in changes:
            changes = {"is_newcomer": "newcomer" in changes, **changes}
        super().update(**changes)

    def _checked(self, settings: WalkSettings, changes: dict[str, Any]) -> WalkSettings:
        checked = super()._checked(settings, changes)
        if (checked.view, checked.network) != ("guided", "les-miserables"):
            return checked
        # It has no attributes to learn from, so whichever of the two was not asked for gives way.
        return (
            replace(checked, network="campus")
            if "view" in changes
            else replace(checked, view="walk")
        )

    def compute(self, settings: WalkSettings) -> Iterator[Result]:
        net = self.load(settings, "network", partial(self._read, settings))
        if not isinstance(net, Network):
            raise InputError("This panel takes a Network, as read_network returns it.")
        if settings.view == "solvers":
            yield _solvers.compare(net, settings, self.remember, self.progress)
            return
        self.progress("Setting up the walk")
        fit = partial(walks.RandomWalk(damping=settings.damping).fit, net)
        walk = self.remember("walk", (net, settings.damping), fit)
        if settings.view == "guided":
            yield from self._guide(settings, net, walk)
            return
        seed = usual_seed(net, settings.node)
        limit = walk.proximity(net.ids[seed])
        # A graph that is drawn whole keeps its layout, so the eye can follow a change of seed.
        around = (seed, settings.damping) if len(net) > _MOST_NODES_DRAWN else None
        lay_out = partial(layout_around, net, limit, max_nodes=_MOST_NODES_DRAWN)
        layout = self.remember("layout", (net, around), lay_out)
        yield from Spread(net, seed, limit, hops_from(net, seed), layout, limit).frames(
            walk.spread(net.ids[seed])
        )

    def pace(self, settings: WalkSettings) -> float:
        return 0.5

    def draw(self, settings: WalkSettings, result: Result) -> dict[str, Any]:
        net = result.net
        shown = net.names[usual_seed(net, settings.node)]
        options = self.remember("names", (net, shown), lambda: Options(net.names, shown=shown))
        return result.draw(settings) | {"node": options}

    def python(self, settings: WalkSettings, result: Result) -> str:
        reading = reading_code(settings) if settings.links_file else ""
        return (
            f"{self.loading_code(settings, 'network', 'net', reading)}\n\n{result.code(settings)}"
        )

    def downloads(self, settings: WalkSettings, result: Result) -> dict[str, Callable[[], Any]]:
        return {name: table.copy for name, table in result.tables().items()}

    def _read(self, settings: WalkSettings) -> Network:
        samples = {
            "walk": network_samples("graph", "ranking"),
            "solvers": network_samples("setup", "table"),
            "guided": network_samples("map", "matches"),
        }
        read = partial(read_files, settings, samples[settings.view])
        return self.remember("file", settings.reading, read)

    def _guide(self, settings: WalkSettings, net: Network, plain: Any) -> Iterator[Guided]:
        from sklearn.frozen import FrozenEstimator

        roles = chosen_roles(settings, net)
        learner = metric.LinkModel(roles=roles)
        self.progress("Learning the metric")
        try:
            model = self.remember("metric", (net, roles), partial(learner.fit, net))
        except InputError as error:
            message = f"A guided walk needs attributes to learn from. {error}"
            raise Waiting(message, newcomer=Form([])) from error
        options: dict[str, Any] = {"damping": settings.damping, "strength": settings.guidance}
        walk, key = walks.GuidedWalk(learner, **options), (net, roles, options)
        fit = partial(walks.GuidedWalk(FrozenEstimator(model), **options).fit, net)
        untested = Guided(net, self.remember("guided", key, fit), plain, roles)
        yield untested

        report = self.progress_of("Testing on held-out links")

        def test() -> Guided:
            try:
                table = walks.evaluate_guided_walk(
                    walk, net, progress=report, **_guided.TEST_OPTIONS
                )
            except InputError as error:
                return replace(untested, why_untested=str(error))
            return replace(untested, test=table)

        yield self.remember("tested", key, test)
