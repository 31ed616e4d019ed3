"""Data sets for influence and recommendation."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from .._events import Events
from .._network import Network
from .._posts import SocialLog
from .._report import Report
from ._dataset import Dataset, RemoteFile


def _read_congress_influence(path: Path) -> Network:
    (lists,) = json.loads(path.read_bytes())
    names = lists["usernameList"]
    row_starts = np.cumsum([0, *map(len, lists["outList"])])
    weights, heads = (np.hstack(lists[key]) for key in ("outWeight", "outList"))
    shares = sparse.csr_array((weights, heads.astype(int), row_starts), (len(names),) * 2)
    return Network(shares, ids=names, directed=True)


def _read_congress_tweets(
    accounts: Path, follows: Path, retweets: Path, *tweets: Path
) -> SocialLog:
    people, pairs, counts = (
        pd.read_csv(path, sep="\t", dtype=str) for path in (accounts, follows, retweets)
    )
    posts = pd.concat(pd.read_csv(path, dtype=str) for path in tweets)
    people = people[people["twitter_id"].isin(posts["user_id"])].set_index("twitter_id")
    posts = posts[posts["user_id"].isin(people.index)]
    arcs = np.array([people.index.get_indexer(pairs[end]) for end in ("follower", "followee")])
    arcs = arcs[:, (arcs >= 0).all(axis=0)]
    counts = counts[counts["user_id"] != counts["retweeted"]].astype({"count": int})
    retweeted = counts.groupby("retweeted")["count"].sum().reindex(people.index, fill_value=0)
    network = Network(
        sparse.csr_array((np.ones(arcs.shape[1]), tuple(arcs)), (len(people),) * 2).sign(),
        ids=people.index,
        names=people["name"],
        attributes=people[["party"]].assign(retweeted=retweeted),
        directed=True,
    )
    table = pd.DataFrame(
        {"user": posts["user_id"], "time": pd.to_datetime(posts["time"]), "text": posts["text"]}
    )
    note = (
        f"Kept the {len(people)} accounts that have both follows, from 2019, and tweets, from "
        "January 2021. 'retweeted' counts other politicians' retweets of an account up to 2019."
    )
    return SocialLog(network, table.reset_index(drop=True), Report([note]))


def _read_twitter_cascades(graph: Path, *cascades: Path) -> SocialLog:
    from .._read_posts import read_posts

    rows = []
    lines = (line for path in cascades for line in path.read_text().splitlines())
    for number, line in enumerate(lines, 1):
        first, *later = line.split()
        times = [int(time) for time in later[1::2]]
        posts = zip([first, *later[::2]], [min(times) - 1, *times], strict=True)
        rows += [(f"User {user}", f"Link {number}", time) for user, time in posts]
    follows = pd.read_csv(graph, sep=" ", names=["follower", "followed"], dtype=str)
    log = read_posts(pd.DataFrame(rows, columns=["user", "item", "time"]), "User " + follows)
    log.report.add("A link's first post has no time, so it is put one second before the next.")
    log.report.add(
        "The source does not say who follows whom. A row 'a b' is read as a follows b, because b "
        "more often posts a link before a than after."
    )
    return log


def _read_movielens(ratings: Path, movies: Path) -> Events:
    table = pd.read_csv(ratings)
    titles = pd.read_csv(movies, index_col="movieId")["title"].str.strip()
    titles = titles.mask(titles.duplicated(), titles + " #" + titles.index.astype(str))
    views = pd.DataFrame(
        {
            "source": "User " + table["userId"].astype(str),
            "target": table["movieId"].map(titles),
            "time": pd.to_datetime(table["timestamp"], unit="s"),
        }
    )
    report = Report(["Every rating counts as one view, whatever its stars."])
    return Events(views, source_name="user", target_name="film", report=report)


DATASETS = [
    Dataset(
        name="congress-influence",
        title="US Congress on Twitter, 2022",
        kind="social",
        citation="Fink et al., Physica A, 2023",
        terms="MIT licence",
        files=(
            RemoteFile(
                "congress_network_2022/congress_network_data.json",
                "ee6d2fc1a2ac07e6481d41c0df463e2e7c5c0db4ae964980b43233e5c7253712",
                "gsprint23/CongressionalTwitterNetwork/205ca40d973e13944051e1e44240d005a9b1a1bc/"
                "congress_network_data.json",
            ),
        ),
        read=_read_congress_influence,
    ),
    Dataset(
        name="congress-tweets",
        title="US Congress tweets, January 2021",
        kind="social",
        citation="Follows: Xiao et al., TIMME, 2020. Tweets: Niccolo901/congress_tweets",
        terms="Not stated; the follows' authors ask to be cited",
        files=(
            RemoteFile(
                "timme_purep/dict.csv",
                "0f6d83373f7cbb70c6a4be52c6b1466462862e57ecf45dc6b473a37bbe537020",
                "PatriciaXiao/TIMME/11a181a8e33a5509b1c35a021a72cebfcb2ddfeb/data/PureP/dict.csv",
            ),
            RemoteFile(
                "timme_purep/friend_list.csv",
                "6a34772b68e55acc44ed4cef949cdfc412896b1bf0e22b5b50ccf0ca50216628",
                "PatriciaXiao/TIMME/11a181a8e33a5509b1c35a021a72cebfcb2ddfeb/"
                "data/PureP/friend_list.csv",
            ),
            RemoteFile(
                "timme_purep/retweet_list.csv",
                "aa2579fa8551a09735d1c2fd54a8e6b72f48b5a6377e43d118f8ddc08b3d59b6",
                "PatriciaXiao/TIMME/11a181a8e33a5509b1c35a021a72cebfcb2ddfeb/"
                "data/PureP/retweet_list.csv",
            ),
            RemoteFile(
                "congress_tweets_2021/tweets_2021-01-02_2021-01-05.csv",
                "b8458ef63069edfe55022d59255328c0ab6e4503a2122c465eb3a31439f20787",
                "Niccolo901/congress_tweets/cd48974e18119caae23024e44d59318bafa23f84/"
                "df_clean/tweets_2021-01-02_2021-01-05.csv",
            ),
            RemoteFile(
                "congress_tweets_2021/tweets_2021-01-05_2021-01-06_19to19.csv",
                "0c46d82f78a4ec6e95e0ab904276718b2c518c84e421b7e0678989816f00dde5",
                "Niccolo901/congress_tweets/cd48974e18119caae23024e44d59318bafa23f84/"
                "df_clean/tweets_2021-01-05_2021-01-06_19to19.csv",
            ),
            RemoteFile(
                "congress_tweets_2021/tweets_2021-01-06_2021-01-07_19to5.csv",
                "4a11e257ddb3159d6e536e2dfeb91cb50e8d395114be750505920f93502fb425",
                "Niccolo901/congress_tweets/cd48974e18119caae23024e44d59318bafa23f84/"
                "df_clean/tweets_2021-01-06_2021-01-07_19to5.csv",
            ),
            RemoteFile(
                "congress_tweets_2021/tweets_2021-01-07_2021-01-10.csv",
                "2596c0ea80f12126ee312aa144b7eeccaba1fcd69e8c6c34a171e11c16d91637",
                "Niccolo901/congress_tweets/cd48974e18119caae23024e44d59318bafa23f84/"
                "df_clean/tweets_2021-01-07_2021-01-10.csv",
            ),
        ),
        read=_read_congress_tweets,
    ),
    Dataset(
        name="twitter-cascades",
        title="Links spreading on Twitter",
        kind="social",
        citation="Wang, Zheng, Liu and Chang, ICDM 2017",
        terms="Not stated; the authors ask to be cited",
        files=(
            RemoteFile(
                "topolstm_twitter/graph.txt",
                "378df419712c79f6b759e10c809b64d9658de0b3314018b9f5b340153f47234a",
                "vwz/topolstm/518b78943c4cf8de63ab9f1850cc103503612e6b/datasets/twitter/graph.txt",
            ),
            RemoteFile(
                "topolstm_twitter/train.txt",
                "774b74abab886ea853a31dbba392518b6a8554c6fd838d0e3b36ed6b16631555",
                "vwz/topolstm/518b78943c4cf8de63ab9f1850cc103503612e6b/datasets/twitter/train.txt",
            ),
            RemoteFile(
                "topolstm_twitter/test.txt",
                "a16fed82c34aa61e570f484750744df99061aeb5262b13f1bd1f6ec8bad75fa5",
                "vwz/topolstm/518b78943c4cf8de63ab9f1850cc103503612e6b/datasets/twitter/test.txt",
            ),
        ),
        read=_read_twitter_cascades,
    ),
    Dataset(
        name="movielens",
        title="MovieLens film ratings",
        kind="events",
        citation="Harper and Konstan, ACM TiiS 5(4), 2015",
        terms="GroupLens licence: research use with acknowledgement; no commercial use",
        files=(
            RemoteFile(
                "ml-latest-small/ratings.csv",
                "b4239649fbf90ebf405c56c3ae1d929d9e7c86fc1a3a80cbef1c884df593ef73",
                "lenskit/lkpy/3bd1c175d6dae4e30da906e4f986797f214d1fe8/"
                "data/ml-latest-small/ratings.csv",
            ),
            RemoteFile(
                "ml-latest-small/movies.csv",
                "43d1736d3c688eb5b7856473c36d86a1c345676cab256c91720c1f6984d263b5",
                "lenskit/lkpy/3bd1c175d6dae4e30da906e4f986797f214d1fe8/"
                "data/ml-latest-small/movies.csv",
            ),
        ),
        read=_read_movielens,
    ),
]
