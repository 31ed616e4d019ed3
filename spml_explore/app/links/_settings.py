"""What can be set in the Links tab."""

from dataclasses import dataclass

from .._layout import Preset
from .._network_files import FileSettings
from .._settings import Settings, choice, form, in_views, search, seed, stops, switch
from .._sources import Example, source

EXAMPLES = {
    "campus": Example(
        "Generated campus",
        "make_campus",
        note="Planted: year, then dorm, then major; and mentors seek mentees.",
    ),
    "corridors": Example(
        "Generated corridors",
        "make_campus",
        note="Planted: friends share both year and dorm. Sharing only one keeps them apart.",
        weights={"year": -1.5, "dorm": -1.5, "year × dorm": 5.5},
    ),
    "strangers": Example(
        "Generated strangers",
        "make_campus",
        note="Planted: nothing. The links are random.",
        weights={"year": 0, "dorm": 0, "major": 0, "role": 0},
    ),
}
SCHOOLS = ["harvard", "mit", "stanford", "columbia"]
DATASETS = [
    *SCHOOLS,
    *("caltech", "graph-theory", "philosophy-concepts", "search-engines", "cora", "facebook-pages"),
]
GROUPS = {"campuses": list(EXAMPLES), "schools": SCHOOLS}

FORMS = {"auto": "Automatic", "full": "Full", "diagonal": "Diagonal", "low_rank": "Low rank"}
REDUCTIONS = {"none": "Nothing", "pca": "PCA", "random": "Random projection"}
ALPHAS = ("auto", 0.00001, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 1)
RIVALS = ("trees", "ddml", "rtm")


@dataclass(frozen=True)
class _Picker(Settings):
    network: str = source("Network", EXAMPLES, DATASETS)


# A base's fields come first, the last base's before the others: the uploads follow the picker.
@dataclass(frozen=True)
class LinksSettings(FileSettings, _Picker):
    group: str = choice(
        "Compare it with",
        {"campuses": "The generated campuses", "schools": "The paper's four schools"},
        when=in_views("compare"),
    )
    metric: str = choice("Form of M", FORMS, help="A diagonal M only weighs each feature.")
    alpha: float | str = stops(
        "Regularisation λ", "auto", ALPHAS, help="The larger λ is, the plainer the metric stays."
    )
    interactions: bool = switch(
        "Add products of fields", help="Such as year × dorm, where sharing both counts extra."
    )
    node: str = search(
        "Node",
        redraw=True,
        when=in_views("learning", "pair"),
        help="Or click one in the embedding.",
    )
    other: str = search(
        "Other node", redraw=True, when=in_views("pair"), help="Or click a suggestion."
    )
    field: str = choice("Field", redraw=True, when=in_views("values"))
    trees: bool = switch("Compare with boosted trees", when=in_views("learning"))
    ddml: bool = switch("Compare with DDML", when=in_views("learning"))
    rtm: bool = switch(
        "Compare with RTM", when=in_views("learning"), help="A relational topic model."
    )
    reduce: str = choice("Reduce the features first by", REDUCTIONS, folded=True)
    dimensions: int = stops(
        "Dimensions kept",
        16,
        (2, 4, 8, 16, 32, 64, 128),
        folded=True,
        when=lambda settings: settings.reduce != "none" or settings.metric == "low_rank",
    )
    splits: int | str = stops(
        "Splits to test on",
        "auto",
        ("auto", 1, 2, 3, 4, 5),
        folded=True,
        help="Each holds out a fifth of the nodes. A small network needs more of them.",
    )
    seed: int = seed(folded=True)
    measure: str = choice(
        "By", {"fall": "fall in AUC", "weight": "weight in M"}, redraw=True, card="importance"
    )
    colour: str = choice("Colour", redraw=True, card="embedding")
    newcomer: dict[str, str] = form("The newcomer's attributes", redraw=True, card="profile")
    popular: bool = switch("Favour well-linked nodes", redraw=True, card="matches")


PRESETS = (
    Preset("Planted order", "SPML finds the weights that made the campus."),
    Preset("Opposites attract", "Mentors seek mentees.", view="values", field="role"),
    Preset("Nothing to find", "On random links, it says so.", network="strangers"),
    Preset(
        "Fields in pairs",
        "A product of two fields catches what neither does alone.",
        network="corridors",
        interactions=True,
        splits=1,
    ),
    Preset(
        "Too few dimensions",
        "PCA keeps what varies, which need not be what links.",
        reduce="pca",
        dimensions=4,
        splits=1,
    ),
)
