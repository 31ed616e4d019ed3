"""The Links tab: which attributes explain who links to whom?"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from spml_explore import metric
from spml_explore.data import InputError, Network

from .._content import Options
from .._network_files import read_files, reading_code
from .._panel import Panel
from .._sources import PASSED_IN, YOUR_FILE
from .._worker import Waiting
from . import _asking, _learning, _watching
from ._columns import COLUMNS_VIEW, WHAT_TO_BRING, draw_columns
from ._learning import Comparison, Frame
from ._recipe import Recipe
from ._settings import GROUPS, PRESETS, RIVALS, LinksSettings
from ._views import COMPARE, LEARNING, NEWCOMER, PAIR, VALUES, VIEWS

if TYPE_CHECKING:
    from spml_explore.metric import LinkEvaluation, LinkModel

HOW_IT_WORKS = """
<p>Each node's attributes become a vector <i>x</i>. SPML learns a matrix <i>M</i>, and so a
distance under which a node's neighbours are nearer than the nodes it does not link to.</p>
<p class="formula"><i>D</i>(<i>i</i>, <i>j</i>) = (<i>x<sub>i</sub></i> − <i>x<sub>j</sub></i>)ᵀ
<i>M</i> (<i>x<sub>i</sub></i> − <i>x<sub>j</sub></i>)</p>
<p>Each step draws a few triplets of a node <i>i</i>, a neighbour <i>j</i> and a non-neighbour
<i>k</i>, and nudges <i>M</i> wherever <i>D</i>(<i>i</i>, <i>k</i>) is not at least
<i>D</i>(<i>i</i>, <i>j</i>) + 1. The larger λ is, the closer <i>M</i> stays to plain distance.</p>
<p>A fifth of the nodes are <b>held out</b> with all their links. Each then ranks every other node.
<b>AUC</b> is the chance that a true neighbour outranks a non-neighbour: 1 is perfect, and about
0.5 is a guess. A field's <b>importance</b> is how far AUC falls when the held-out nodes swap
that field's values at random. It shows what predicts links, not what causes them.</p>
<p>The other views, and the downloads, use a model fitted on the whole network.</p>
"""
_DOWNLOADED_SUGGESTIONS = 100
_DOWNLOADED_AXES = 16


class LinksPanel(Panel[LinksSettings, Frame | Comparison]):
    """Learn what makes a network's nodes link. ``data`` is a ``Network``."""

    name = "links"
    question = "What makes these nodes link?"
    how_it_works = HOW_IT_WORKS
    settings_type = LinksSettings
    views = VIEWS
    presets = PRESETS
    _is_catching_up = False

    def update(self, /, **changes: Any) -> None:
        """Change settings, as the controls do. Picking "Your file…" opens the Columns view."""
        if changes.get("network") == YOUR_FILE and self.settings.network != YOUR_FILE:
            changes.setdefault("view", COLUMNS_VIEW.name)
        super().update(**changes)

    def compute(self, settings: LinksSettings) -> Iterator[Frame | Comparison]:
        self._is_catching_up = False
        net = self._network(settings)
        if settings.view == COMPARE.name:
            yield from self._compare(settings, net)
            return
        try:
            frame = yield from self._learn(Recipe.of(settings, net))
        except InputError as error:
            if settings.network != YOUR_FILE:
                raise
            # Going back would drop the files, when all they may need is a node table or a role.
            raise Waiting(str(error), **draw_columns(settings, net)) from error
        rivals = [rival for rival in RIVALS if getattr(settings, rival)]
        yield from _learning.add_rivals(frame, rivals, self.progress)

    def pace(self, settings: LinksSettings) -> float:
        return 0 if self._is_catching_up or settings.view != LEARNING.name else 0.15

    def draw(self, settings: LinksSettings, result: Frame | Comparison) -> dict[str, Any]:
        if isinstance(result, Comparison):
            return _watching.draw_comparison(result, self._titles(settings))
        net = result.recipe.net
        names = self.remember("names", net, lambda: Options(net.names).labels)
        node = self._node(settings, result)
        offers = {"node": Options(names, shown=node)}
        if asked := self._asked(settings, result):
            other = Options(names, shown=getattr(asked, "other", None))
            return offers | {"other": other} | asked.draw()
        if settings.view == COLUMNS_VIEW.name:
            cards = self.remember("columns", result.recipe, lambda: draw_columns(settings, net))
        else:
            cards = _watching.draw_learning(settings, result, node)
        return offers | cards | {"sentence": _watching.answer(result)}

    def python(self, settings: LinksSettings, result: Frame | Comparison) -> str:
        if isinstance(result, Comparison):
            recipes = result.recipes
            parts = [
                f"{self._loading_code(settings, name)}\n"
                f"model = {recipe.code()}\nresult = {recipe.evaluation_code(recipe.n_splits)}\n"
                'print(f"AUC {result.auc:.3f}, against {result.baseline_auc:.3f}")'
                for name, recipe in recipes.items()
            ]
            return "\n".join([*next(iter(recipes.values())).imports("evaluate_links"), *parts])
        recipe, loading = result.recipe, self._loading_code(settings, settings.network)
        if asked := self._asked(settings, result):
            body = f"model = {recipe.code()}.fit(net)\n{asked.code()}"
            return "\n".join([*recipe.imports(), loading, body])
        imports = recipe.imports("evaluate_links" if result.splits_done else "LinkTrial")
        body = f"model = {recipe.code()}\n{_watching.learning_code(result)}"
        return "\n".join([*imports, loading, body])

    def downloads(
        self, settings: LinksSettings, result: Frame | Comparison
    ) -> dict[str, Callable[[], Any]]:
        if isinstance(result, Comparison):
            return {}
        model = partial(self._whole_model, result.recipe)

        def suggestions() -> Any:
            if settings.view == NEWCOMER.name:
                newcomer = _asking.Newcomer(settings, model(), result.result.importance.index)
                return newcomer.suggest(_DOWNLOADED_SUGGESTIONS)
            node = self._node(settings, result)
            table = model().suggest(node, _DOWNLOADED_SUGGESTIONS)
            return table.assign(suggested_for=node)

        def report() -> bytes:
            from spml_explore.plots.report import link_report

            recipe, evaluation = result.recipe, result.result
            if result.splits_done < recipe.n_splits:
                evaluation = self._evaluate(recipe, "Finishing the test")
            title = self._titles(settings)[settings.network]
            return link_report(model(), evaluation, title=title).encode()

        return {
            "report.html": report,
            "suggestions.csv": suggestions,
            "embedding.csv": lambda: model().embedding(_DOWNLOADED_AXES),
            "model.spml": lambda: model().to_bytes(),
        }

    def _network(self, settings: LinksSettings) -> Network:
        read = partial(read_files, settings, WHAT_TO_BRING)
        net = self.load(settings, "network", lambda: self.remember("files", settings.reading, read))
        if not isinstance(net, Network):
            raise InputError(f"This panel takes a Network, not a {type(net).__name__}.")
        return net

    def _learn(self, recipe: Recipe) -> Generator[Frame, None, Frame]:
        """Yield the recipe's frames, at once if they were seen before, and return the last."""
        seen: list[Frame] = self.remember("frames", recipe, list)
        if seen:
            self._is_catching_up = True
            yield from seen
            self._is_catching_up = False
        else:
            frames = []
            for frame in _learning.learn(recipe, self.progress):
                frames.append(frame)
                yield frame
            seen += frames
        return seen[-1]

    def _compare(self, settings: LinksSettings, chosen: Network) -> Iterator[Comparison]:
        group, titles = GROUPS[settings.group], self._titles(settings)
        # A generated example is only there because some network must be chosen.
        is_idle = settings.network in GROUPS["campuses"]
        recipes, results = {}, {}
        for name in dict.fromkeys([settings.network] * (not is_idle) + group):
            self.progress(f"Loading {titles[name]}")
            net = chosen
            if name != settings.network:
                net = self.remember(f"network {name}", name, partial(self._load, name))
            recipes[name] = recipe = Recipe.of(settings, net, is_chosen=net is chosen)
            evaluate = partial(self._evaluate, recipe, f"Learning {titles[name]}")
            results[name] = self.remember(f"comparison {name}", recipe, evaluate)
            yield Comparison(dict(recipes), dict(results))

    def _evaluate(self, recipe: Recipe, doing: str) -> "LinkEvaluation":
        self.progress(doing)
        return metric.evaluate_links(
            recipe.build(),
            recipe.net,
            n_splits=recipe.n_splits,
            random_state=recipe.seed,
            progress=self.progress_of(doing),
        )

    def _whole_model(self, recipe: Recipe) -> "LinkModel":
        def fit() -> "LinkModel":
            self.progress("Fitting on the whole network")
            return recipe.build().fit(recipe.net)

        return self.remember("model", recipe, fit)

    def _asked(self, settings: LinksSettings, frame: Frame) -> Any:
        """The question that the open view puts to the model, if it puts one."""
        if settings.view not in (PAIR.name, VALUES.name, NEWCOMER.name):
            return None
        model = self._whole_model(frame.recipe)
        if settings.view == PAIR.name:
            return _asking.Pair(settings, model, self._node(settings, frame))
        if settings.view == VALUES.name:
            return _asking.Values(settings, model, frame.result.importance.index)
        return _asking.Newcomer(settings, model, frame.result.importance.index)

    def _node(self, settings: LinksSettings, frame: Frame) -> str:
        if settings.node in frame.recipe.net.names:
            return settings.node
        return self.remember("node", frame.recipe, lambda: _watching.default_node(frame))

    def _load(self, name: str) -> Network:
        net: Network = self._source("network").load(name)
        return net

    def _loading_code(self, settings: LinksSettings, network: str) -> str:
        reading = reading_code(settings) if network == YOUR_FILE else ""
        return self.loading_code(replace(settings, network=network), "network", "net", reading)

    def _titles(self, settings: LinksSettings) -> dict[str, str]:
        titles = {o["value"]: o["label"] for o in self._source("network").drawing["options"]}
        own = settings.links_file[0].name if settings.links_file else "Your file"
        return titles | {YOUR_FILE: own, PASSED_IN: "Your network"}
