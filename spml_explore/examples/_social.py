"""A generated social network with planted influencers, passive users and topics."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..data import Network, SocialLog
from ..data._options import check_number

_TOPICS = {
    "space": "orbit rocket telescope galaxy comet lunar planet launch nebula astronaut mars probe",
    "cooking": "recipe garlic oven sauce bread butter roast pasta spice soup dough lemon",
    "football": "goal striker league match penalty keeper coach season stadium transfer derby cup",
    "music": "album guitar concert chorus vinyl drummer melody band piano lyrics tour jazz",
}
_SMALL_TALK = "today great really week people think good love new time"
_WORDS_A_POST = 8
_PASSIVE_SHARE = 0.3
_DAYS = 60

# For each role: how much it draws follows, its mean number of posts, how likely a follower is to
# repost it, and the share of that likelihood left when it is the follower.
_ROLES = pd.DataFrame(
    [
        ("influencer", 5.0, 24, 0.45, 0.5),
        ("topic leader", 9.0, 60, 0.02, 0.5),
        ("celebrity", 16.0, 10, 0.015, 0.5),
        ("passive", 1.0, 6, 0.04, 0.25),
        ("regular", 1.0, 6, 0.04, 1.0),
    ],
    columns=["role", "pull", "posts", "appeal", "openness"],
).set_index("role")


def make_social_log(*, n_users: int = 300, random_state: Any = 0) -> SocialLog:
    """Follows and two months of posts, with links, reposts and text on four topics.

    ``follows.attributes`` holds what was planted: each user's ``topic`` and ``role``. Every topic
    has an *influencer*, whom followers often repost; a *topic leader*, who writes much and whom
    that topic's users follow; and a *celebrity*, whom everybody follows and few repost. *Passive*
    users follow many and seldom repost. The rest are *regular*.
    """
    check_number(n_users, "n_users", at_least=60, at_most=5000, whole=True)
    rng = np.random.default_rng(random_state)
    topics = np.arange(n_users) % len(_TOPICS)
    roles = np.where(rng.random(n_users) < _PASSIVE_SHARE, "passive", "regular").astype(object)
    stars = np.repeat(["influencer", "topic leader", "celebrity"], len(_TOPICS))
    roles[: len(stars)] = stars
    people = _ROLES.loc[roles].reset_index().assign(topic=topics)
    ids = people["role"].str.capitalize().mask(people["role"] == "regular", "User")
    ids = (
        ids.replace("Passive", "Passive user")
        + " "
        + (people.groupby("role").cumcount() + 1).astype(str)
    )

    follows = _make_follows(people, rng)
    posts = _make_posts(people, follows, rng)
    for column in ("user", "repost_of"):
        posts[column] = posts[column].map(ids)
    attributes = pd.DataFrame({"role": roles, "topic": np.array(list(_TOPICS))[topics]})
    return SocialLog(Network(follows, ids=ids, attributes=attributes, directed=True), posts)


def _make_follows(people: pd.DataFrame, rng: np.random.Generator) -> sparse.csr_array:
    n = len(people)
    topic, role = people["topic"].to_numpy(), people["role"].to_numpy()
    pull = people["pull"].to_numpy() * np.where(people["pull"] > 1, 1, rng.lognormal(0, 0.4, n))
    follows = np.zeros((n, n), dtype=bool)
    for user in range(n):
        odds = pull * np.where((topic == topic[user]) | (role == "celebrity"), 1, 0.06)
        odds[user] = 0
        count = rng.integers(35, 56) if role[user] == "passive" else rng.integers(8, 22)
        follows[user, rng.choice(n, count, replace=False, p=odds / odds.sum())] = True
    # Ordinary users follow back, mostly within their own topic.
    returns = np.where(topic[:, None] == topic, 0.3, 0.03) * (people[["pull"]].to_numpy() == 1)
    return sparse.csr_array(follows | (follows.T & (rng.random((n, n)) < returns)))


def _make_posts(
    people: pd.DataFrame, follows: sparse.csr_array, rng: np.random.Generator
) -> pd.DataFrame:
    authors = np.repeat(people.index, 3 + rng.poisson(people["posts"] - 3))
    days = rng.uniform(0, _DAYS, len(authors))
    texts = _make_texts(people["topic"].to_numpy()[authors], rng)
    post, reader = follows.T.tocsr()[authors].nonzero()
    chance = people["appeal"].to_numpy()[authors[post]] * people["openness"].to_numpy()[reader]
    reposted = rng.random(len(post)) < chance
    post, reader = post[reposted], reader[reposted]
    links = np.array([f"link-{number}" for number in days.argsort().argsort() + 1])
    originals = {"user": authors, "item": links, "time": days, "repost_of": -1, "text": texts}
    reposts = {
        "user": reader,
        "item": links[post],
        "time": days[post] + rng.uniform(0.01, 0.5, len(post)),
        "repost_of": authors[post],
    }
    posts = pd.concat([pd.DataFrame(originals), pd.DataFrame(reposts)])
    posts["time"] = pd.Timestamp("2024-03-01") + pd.to_timedelta(posts["time"], "D").dt.round("s")
    return posts.sort_values("time", ignore_index=True)


def _make_texts(topics: np.ndarray, rng: np.random.Generator) -> list[str]:
    """Most posts are on their author's topic, with some small talk."""
    vocabulary = np.array([words.split() for words in _TOPICS.values()])
    n, shape = len(topics), (len(topics), _WORDS_A_POST)
    subjects = np.where(rng.random(n) < 0.85, topics, rng.integers(len(_TOPICS), size=n))
    odds = 1 / np.arange(2, vocabulary.shape[1] + 2)
    on_topic = vocabulary[subjects[:, None], rng.choice(len(odds), shape, p=odds / odds.sum())]
    words = np.where(rng.random(shape) < 0.2, rng.choice(_SMALL_TALK.split(), shape), on_topic)
    return [" ".join(post) for post in words]
