"""What can be set in the Unscramble tab."""

from dataclasses import dataclass
from typing import Any

from .._layout import Preset
from .._settings import Settings, choice, search, seed, slider

RULES = {
    "b_matching": "b-matching",
    "knn": "k nearest neighbours",
    "epsilon": "ε-neighbourhood",
    "spanning_tree": "Spanning tree",
}
SOLVERS = {
    "exact": "Exact",
    "stochastic": "Stochastic",
    "online": "Online, with drift",
}


@dataclass(frozen=True)
class UnscrambleSettings(Settings):
    solver: str = choice("Solver", SOLVERS)
    rule: str = choice("Rule that links the points", RULES)
    strength: float = slider(
        "Strength of the scramble", 2.0, 0, 5, 0.25, help="Each unit doubles the stretch."
    )
    noise: float = slider(
        "Noise", 0.0, 0, 0.1, 0.005, help="A jitter added after linking. No metric can undo it."
    )
    useless: int = slider("Useless extra features", 0, 0, 5)
    node: str = search("Point to inspect", redraw=True, help="Or click one in any figure.")
    nodes: int = slider("Nodes", 50, 10, 150, 10, folded=True)
    dimensions: int = slider("Dimensions", 2, 2, 5, folded=True)
    degree: int = slider("Degree", 4, 1, 8, folded=True, when=lambda s: s.rule != "spanning_tree")
    seed: int = seed(folded=True)

    def scramble_arguments(self) -> dict[str, Any]:
        return {
            "n_nodes": self.nodes,
            "n_dimensions": self.dimensions,
            "degree": self.degree,
            "rule": self.rule,
            "strength": self.strength,
            "noise": self.noise,
            "n_useless": self.useless,
            "random_state": self.seed,
        }


PRESETS = (
    Preset("Exact recovery", "The links alone are enough to undo the scramble."),
    Preset("Useless features", "M learns to ignore features that explain nothing.", useless=3),
    Preset("A little noise", "With any noise, no metric gets every link right.", noise=0.02),
    Preset("Stochastic", "The solver that scales gets close, not exact.", solver="stochastic"),
    Preset("Drift", "An online learner follows a metric that changes.", solver="online"),
)
