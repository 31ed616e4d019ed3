"""What can be set in the Walks tab."""

from dataclasses import dataclass

from .._layout import Preset
from .._network_files import FileSettings
from .._settings import Settings, choice, form, in_views, search, slider, stops, switch
from .._sources import Example, source

EXAMPLES = {
    "les-miserables": Example(
        "Les Misérables",
        "load_les_miserables",
        note="Characters, linked by the chapters they share. Knuth, 1993.",
    ),
    "digits": Example(
        "Handwritten digits",
        "load_digits_graph",
        note="Each image is linked to its ten nearest in pixels. Alpaydin and Kaynak, 1998.",
    ),
    "campus": Example(
        "Generated campus", "make_campus", note="Generated students, with attributes."
    ),
}
DATASETS = ["cora", "facebook-pages", "caltech", "harvard", "graph-theory", "congress-influence"]
RANKS = (5, 20, 50, 100, 200)
PARTITIONS = (2, 5, 10, 20, 50, 100)


@dataclass(frozen=True)
class _Picker(Settings):
    network: str = source("Network", EXAMPLES, DATASETS)


@dataclass(frozen=True)
class WalkSettings(FileSettings, _Picker):
    node: str = search("Start from", when=in_views("walk", "guided"), help="Or click a node.")
    restart: float = slider(
        "Restart probability", 0.15, 0.01, 0.99, 0.01, help="The higher, the nearer the walk stays."
    )
    top: int = slider("Neighbours listed", 20, 5, 100, 5, redraw=True, when=in_views("walk"))
    vary: str = choice(
        "Vary", {"rank": "The rank", "partitions": "The partitions"}, when=in_views("solvers")
    )
    rank: int = stops(
        "Rank",
        50,
        RANKS,
        when=in_views("solvers"),
        help="Of the low-rank part of B_LIN and NB_LIN.",
    )
    partitions: int = stops(
        "Partitions", 10, PARTITIONS, when=in_views("solvers"), help="The parts of Blk and B_LIN."
    )
    guidance: float = slider(
        "Guidance",
        0.5,
        0,
        3,
        0.25,
        when=in_views("guided"),
        help="How strongly the walker prefers links that are short under the metric.",
    )
    is_newcomer: bool = switch("Start from the newcomer", redraw=True, when=in_views("guided"))
    newcomer: dict[str, str] = form("The newcomer's attributes", redraw=True, card="profile")
    measure: str = choice(
        "By", {"auc": "AUC", "precision_at_10": "precision at 10"}, redraw=True, card="test"
    )
    roles: dict = form("The role of each column", when=in_views())

    @property
    def damping(self) -> float:
        return round(1 - self.restart, 10)


PRESETS = (
    Preset("Stay near", "Restarting often finds a node's own circle.", node="Myriel", restart=0.6),
    Preset(
        "Wander far",
        "A walk that seldom restarts forgets its seed, and finds the hubs.",
        node="Myriel",
        restart=0.02,
    ),
    Preset(
        "Image search",
        "An image for which the walk stays true where pixel distance strays.",
        network="digits",
        node="Image 1580",
    ),
    Preset(
        "Speed for quality",
        "More partitions cost less, and lose more.",
        view="solvers",
        network="digits",
        vary="partitions",
    ),
    Preset(
        "A newcomer",
        "With no links yet, a walk starts from the nearest nodes.",
        view="guided",
        network="campus",
        is_newcomer=True,
    ),
)
