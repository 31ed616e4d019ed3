"""What can be set in the Influence tab."""

from dataclasses import dataclass
from typing import Any

from .._files import column, day_first, given, is_your_file
from .._layout import Preset
from .._settings import Settings, choice, search, seed, slider, upload
from .._sources import YOUR_FILE, Example, source

EXAMPLES = {
    "generated": Example(
        "Generated community",
        "make_social_log",
        note="Generated users, named after the role planted in them.",
        random_state=0,
    )
}
CONSTRUCTIONS = {
    "auto": "Reposts, or else later posts",
    "retweet": "Reposts",
    "retweet-follower": "Reposts by followers",
    "co-mention": "Later posts by followers",
}


def _in_topics(settings: Any) -> bool:
    return bool(settings.view == "topics")


def _builds_graph(settings: Any) -> bool:
    is_ready = settings.log == "congress-influence" or settings.reads_shares
    return not (_in_topics(settings) or is_ready)


@dataclass(frozen=True)
class InfluenceSettings(Settings):
    log: str = source(
        "Posts",
        EXAMPLES,
        ["congress-influence", "twitter-cascades"],
        when=lambda s: not _in_topics(s),
    )
    texts: str = source("Posts with text", EXAMPLES, ["congress-tweets"], when=_in_topics)
    posts_file: tuple = upload("Table of posts", hint="CSV or Excel.", when=is_your_file)
    follows_file: tuple = upload("Table of follows", hint="Follower, followed.", when=is_your_file)
    shares_file: tuple = upload(
        "Or a ready graph",
        hint="Source, target, and a weight up to 1.",
        when=lambda s: is_your_file(s) and not (_in_topics(s) or s.posts_file),
    )
    construction: str = choice("What counts as influence", CONSTRUCTIONS, when=_builds_graph)
    min_items: int = slider(
        "Fewest links posted", 3, 1, 20, help="Quieter users are left out.", when=_builds_graph
    )
    smoothing: int = slider(
        "Smoothing",
        1,
        0,
        5,
        help="Extra links counted as ignored on every arc. The paper has none.",
        when=_builds_graph,
    )
    n_topics: int = slider("Number of topics", 4, 2, 20, when=_in_topics)
    topic: str = choice("Topic", redraw=True, when=_in_topics)
    user: str = search("User", redraw=True, help="Or click one.")
    damping: float = slider(
        "Damping", 0.85, 0.05, 0.95, 0.05, help="The chance of following an arc.", when=_in_topics
    )
    seed: int = seed(folded=True, when=_in_topics)
    user_column: str = column("Column of users")
    item_column: str = column("Column of links or tags")
    time_column: str = column("Column of times")
    repost_of_column: str = column("Column of users reposted")
    text_column: str = column("Column of text")
    dayfirst: bool | None = day_first()

    @property
    def source_field(self) -> str:
        return "texts" if _in_topics(self) else "log"

    @property
    def reads_shares(self) -> bool:
        is_only_file = bool(self.shares_file) and not self.posts_file
        return self.log == YOUR_FILE and is_only_file and not _in_topics(self)

    def reading_options(self) -> dict[str, Any]:
        roles = ("user", "item", "time", "repost_of", "text")
        columns = {role: getattr(self, f"{role}_column") for role in roles}
        return given(**columns, dayfirst=self.dayfirst)


PRESETS = (
    Preset(
        "Fame is not influence", "The most followed are not the most heeded.", user="Celebrity 1"
    ),
    Preset(
        "A passive user", "Passivity is seeing much and passing little on.", user="Passive user 13"
    ),
    Preset(
        "No repost marks",
        "Who posts a link after whom tells much the same story.",
        construction="co-mention",
    ),
    Preset("Topic leaders", "Each topic has its own leader.", view="topics", topic="2"),
    Preset(
        "Too few topics",
        "With two topics for four communities, leaders share a list.",
        view="topics",
        n_topics=2,
    ),
)
