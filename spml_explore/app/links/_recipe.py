"""The model that the settings ask for, both as an object and as the code that makes it."""

import math
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

from spml_explore import data, metric
from spml_explore.data import InputError, Network

from .._network_files import chosen_roles
from .._scripts import call
from ._settings import LinksSettings

MOST_FULL_FEATURES = 2048
_NODES_TO_TEST = 240
_METRIC = "spml_explore.metric"
_REDUCERS = {
    "pca": ("sklearn.decomposition", "PCA"),
    "random": ("sklearn.random_projection", "GaussianRandomProjection"),
}


class Step(NamedTuple):
    module: str
    kind: str
    options: dict[str, Any]

    def build(self) -> Any:
        return getattr(import_module(self.module), self.kind)(**self.options)

    def code(self) -> str:
        return call(self.kind, **self.options)


@dataclass(frozen=True)
class Recipe:
    """Everything that a fit and its test depend on. Equal recipes give equal results."""

    net: Network
    steps: tuple[Step, ...]
    roles: dict[str, str]
    seed: int
    n_splits: int

    @classmethod
    def of(cls, settings: LinksSettings, net: Network, *, is_chosen: bool = True) -> "Recipe":
        """The roles in the settings are those of the chosen network, and of no other."""
        roles = chosen_roles(settings, net) if is_chosen else {}
        steps = [Step(_METRIC, "Interactions", {})] * settings.interactions
        options: dict[str, Any] = {"metric": settings.metric, "alpha": settings.alpha}
        if settings.reduce != "none":
            # A split's training nodes may lack some rare values, and so some features.
            most = max(1, min(_count_features(net, roles), len(net)) * 2 // 3)
            kept = {"n_components": min(settings.dimensions, most)}
            steps.append(Step(*_REDUCERS[settings.reduce], kept))
        elif settings.metric == "full" and (d := _count_features(net, roles)) > MOST_FULL_FEATURES:
            raise InputError(
                f"A full M of {d:,} features is too large to watch: the limit here is "
                f"{MOST_FULL_FEATURES:,}. Choose another form, or reduce the features first."
            )
        if settings.metric == "low_rank":
            options["rank"] = settings.dimensions
        steps.append(Step(_METRIC, "SPML", {k: v for k, v in options.items() if v != "auto"}))
        enough = min(5, math.ceil(_NODES_TO_TEST / max(len(net) // 5, 1)))
        n_splits = enough if settings.splits == "auto" else int(settings.splits)
        return cls(net, tuple(steps), roles, settings.seed, n_splits)

    def build(self) -> "metric.LinkModel":
        from sklearn.pipeline import make_pipeline

        steps = [step.build() for step in self.steps]
        estimator = make_pipeline(*steps) if len(steps) > 1 else steps[0]
        return metric.LinkModel(estimator, roles=self.roles or None, random_state=self.seed)

    def imports(self, *names: str) -> list[str]:
        """The import lines for ``code``, and for these other names of the metric package."""
        own = sorted({"LinkModel", *names, *(s.kind for s in self.steps if s.module == _METRIC)})
        lines = [f"from {s.module} import {s.kind}" for s in self.steps if s.module != _METRIC]
        lines += ["from sklearn.pipeline import make_pipeline"] * (len(self.steps) > 1)
        return [*lines, f"from {_METRIC} import {', '.join(own)}"]

    def code(self) -> str:
        estimator = ", ".join(step.code() for step in self.steps)
        estimator = f"make_pipeline({estimator})" if len(self.steps) > 1 else estimator
        roles = f", roles={self.roles!r}" if self.roles else ""
        return f"LinkModel({estimator}{roles}, random_state={self.seed})"

    def evaluation_code(self, n_splits: int, **options: Any) -> str:
        options = {"n_splits": n_splits, **options, "random_state": self.seed}
        return call("evaluate_links", "model", "net", **options)


def _count_features(net: Network, roles: dict[str, str]) -> int:
    if net.features is not None:
        return int(net.features.shape[1])
    return len(data.AttributeEncoder(roles=roles).fit(net.attributes).groups_)
