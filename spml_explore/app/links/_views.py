"""The Links tab's screenfuls."""

from .._layout import Card, View
from ._columns import COLUMNS_VIEW

LEARNING = View(
    "learning",
    "Learning",
    ("roc steps importance", "embedding suggestions features"),
    (
        Card("roc", "Links of held-out nodes"),
        Card("steps", "AUC, step by step", lags=True),
        Card("importance", "Importance", picks="field"),
        Card("embedding", "Embedding", picks="node", lags=True),
        Card("suggestions", "Suggested links", picks="node", lags=True),
        Card("features", "Single features", lags=True),
    ),
    transport="live",
)
PAIR = View(
    "pair",
    "Why these two?",
    ("terms candidates", "attributes candidates"),
    (
        Card("terms", "Each field's part of the score", "Equal values cost nothing."),
        Card("attributes", "Side by side"),
        Card("candidates", "Suggested links", "Click one to ask why.", picks="other"),
    ),
    columns=(1.7, 1),
    rows=(1.15, 1),
)
VALUES = View(
    "values",
    "What goes with what?",
    ("affinities pairs",),
    (
        Card("affinities", "Which values attract"),
        Card("pairs", "Pairs of values", "From the most attracted to the most repelled."),
    ),
    columns=(1.9, 1),
)
NEWCOMER = View(
    "newcomer",
    "A newcomer",
    ("profile matches",),
    (
        Card("profile", "Who is arriving?", "A list starts on its commonest value."),
        Card("matches", "Whom they should meet"),
    ),
    columns=(1, 2),
)
COMPARE = View(
    "compare",
    "Compare networks",
    ("falls weights", "scores scores"),
    (
        Card("falls", "Fall in held-out AUC", "When a field is shuffled, with 95% intervals."),
        Card("weights", "Weight in M", "The paper's measure: the mean of M's diagonal in a field."),
        Card("scores", "How predictable the links are"),
    ),
    rows=(2.3, 1),
    job="compare",
)
VIEWS = (LEARNING, PAIR, VALUES, NEWCOMER, COMPARE, COLUMNS_VIEW)
