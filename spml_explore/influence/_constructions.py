"""From a log of posts to the weighted graph that Influence-Passivity reads."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..data._errors import InputError
from ..data._network import Network
from ..data._options import check_choice, check_number
from ..data._posts import SocialLog
from ..data._report import Report, count_of
from ..walks._fixed_point import reciprocal
from ._graphs import follow_arcs, tails

CONSTRUCTIONS = ("auto", "retweet", "retweet-follower", "co-mention")


def influence_graph(
    log: SocialLog, *, construction: str = "auto", min_items: int = 3, smoothing: float = 0.0
) -> Network:
    """The graph whose arc i → j weighs the share of i's items that j took up.

    Parameters
    ----------
    construction : str
        What taking up means. "retweet": j reposted it from i. "retweet-follower": the same, and j
        follows i. "co-mention": j follows i and posted the item later. "auto" is "retweet" if the
        log marks reposts, and otherwise "co-mention".
    min_items : int
        Users who posted fewer distinct items get no arcs.
    smoothing : float
        Counts this many more items as ignored on every arc. In a small log, 1 keeps weights off
        exactly 1, through which influence drains to a few users.

    Returns
    -------
    Network
        All the log's users, in order. Its attributes are the counts that serve as baselines:
        ``Followers`` (if the log has follows), ``H-index`` and ``Mean reposts``.
    """
    check_number(min_items, "min_items", at_least=1, whole=True)
    check_number(smoothing, "smoothing", at_least=0)
    follows = follow_arcs(log.follows)
    construction = _settle(construction, log, follows)
    n = len(log.follows)
    posts = _posts_with_items(log, construction)
    if construction == "co-mention":
        shares, reposts = _co_mentions(posts, follows, smoothing)
    else:
        among = follows if construction == "retweet-follower" else None
        shares, reposts = _retweets(posts, n, among, smoothing)

    n_items = _rows_each(reposts, n)
    active = n_items >= min_items
    shares.data *= active[tails(shares)] & active[shares.indices]
    report = Report([f"Built the graph by the {construction} construction."])
    if n_quiet := int(np.sum(~active)):
        report.add(
            f"Gave no arcs to {count_of(n_quiet, 'user')} with under {count_of(min_items, 'item')}."
        )
    baselines = {"Followers": np.bincount(follows.indices, minlength=n)} if follows.nnz else {}
    baselines["H-index"] = _h_index(reposts, n)
    total = np.bincount(reposts["user"], reposts["reposts"], minlength=n)
    baselines["Mean reposts"] = total * reciprocal(n_items)
    return Network(
        shares,
        ids=log.follows.ids,
        names=log.follows.names,
        attributes=pd.DataFrame(baselines),
        directed=True,
        report=report,
    )


def _settle(construction: str, log: SocialLog, follows: sparse.csr_array) -> str:
    check_choice(construction, "construction", CONSTRUCTIONS)
    if construction == "auto":
        construction = "retweet" if log.has("repost_of") else "co-mention"
    needs = {
        "the item (a link or tag) that each post shares": not log.has("item"),
        "the user whom each repost comes from": (
            construction != "co-mention" and not log.has("repost_of")
        ),
        "the posts' times": construction == "co-mention" and not log.has("time"),
        "who follows whom": construction != "retweet" and follows.nnz == 0,
    }
    if missing := [what for what, lacking in needs.items() if lacking]:
        raise InputError(
            f"The {construction} construction needs what this log lacks: {'; '.join(missing)}."
        )
    return construction


def _posts_with_items(log: SocialLog, construction: str) -> pd.DataFrame:
    """The posts that the construction can use, in whole numbers."""
    by_time = construction == "co-mention"
    posts = pd.DataFrame(
        {
            "user": log.positions(),
            "item": pd.factorize(log.posts["item"])[0],
            "time": pd.factorize(log.posts["time"], sort=True)[0] if by_time else 0,
            "repost_of": -1 if by_time else log.positions("repost_of"),
        }
    )
    return posts[(posts["item"] >= 0) & (posts["time"] >= 0)]


def _retweets(
    posts: pd.DataFrame, n: int, follows: sparse.csr_array | None, smoothing: float
) -> tuple[sparse.csr_array, pd.DataFrame]:
    """The shares, and the number of reposts of each user's each item."""
    taken = posts[(posts["repost_of"] >= 0) & (posts["repost_of"] != posts["user"])]
    taken = pd.DataFrame(
        {"user": taken["repost_of"], "item": taken["item"], "reader": taken["user"]}
    ).drop_duplicates()
    # A repost proves that its source posted the item, even if the log missed that post.
    posted = pd.concat([posts[["user", "item"]], taken[["user", "item"]]]).drop_duplicates()
    if follows is not None and len(taken):
        taken = taken[follows[taken["reader"].to_numpy(), taken["user"].to_numpy()] > 0]
    shares = sparse.csr_array((np.ones(len(taken)), (taken["user"], taken["reader"])), (n, n))
    shares.data /= _rows_each(posted, n)[tails(shares)] + smoothing
    reposts = taken.groupby(["user", "item"]).size().rename("reposts")
    return shares, posted.join(reposts, on=["user", "item"]).fillna(0).reset_index(drop=True)


def _co_mentions(
    posts: pd.DataFrame, follows: sparse.csr_array, smoothing: float
) -> tuple[sparse.csr_array, pd.DataFrame]:
    """The shares, and the number of followers who posted each user's each item later."""
    from ._kernels import count_co_mentions

    n = follows.shape[0]
    firsts = posts.groupby(["user", "item"], as_index=False)["time"].min()
    shares = follows.T.tocsr()
    n_items = _rows_each(firsts, n)
    columns = tails(shares), shares.indices, np.r_[0, n_items.cumsum()]
    later, common, reposts = count_co_mentions(
        *(np.array(column, np.int64) for column in (*columns, firsts["item"], firsts["time"]))
    )
    shares.data = later / np.maximum(later + n_items[tails(shares)] - common + smoothing, 1)
    return shares, firsts.assign(reposts=reposts)


def _rows_each(table: pd.DataFrame, n: int) -> np.ndarray:
    return np.bincount(table["user"], minlength=n)


def _h_index(reposts: pd.DataFrame, n: int) -> np.ndarray:
    """The largest h such that h of a user's items were each reposted at least h times."""
    place = reposts.groupby("user")["reposts"].rank(method="first", ascending=False)
    return _rows_each(reposts[reposts["reposts"] >= place], n)
