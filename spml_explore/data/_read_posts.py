"""Reading a table of posts and a table of follows."""

import numpy as np
import pandas as pd
from scipy import sparse

from ._edge_lists import edge_table
from ._errors import InputError, NeedsOption
from ._layout import simplified
from ._link_ends import KNOWN_NAMES, end_columns
from ._links import LinkOptions
from ._matrix_tables import links_of_matrix
from ._network import Network
from ._posts import SocialLog
from ._report import Report, count_of, some_of
from ._tables import Source, Table, read_grid, read_table, table_from_frame
from ._values import loose

_USER = ("user", "username", "screen name", "handle", "author", "account", "poster", "user id")
_POST_NAMES = {
    "user": (*_USER, "author id", "from", "name"),
    "item": ("item", "url", "link", "hashtag", "tag", "story", "cascade", "item id"),
    "time": ("time", "timestamp", "datetime", "created at", "date", "posted", "posted at", "day"),
    "repost_of": (
        *("repost of", "retweet of", "reposted from", "retweeted from", "retweeted user"),
        *("original author", "original user", "via"),
    ),
    "text": ("text", "full text", "content", "message", "body", "tweet", "post"),
}
_FOLLOWER = ("follower", "follower id", "source", "from", *_USER)
_FOLLOWED = (
    *("followed", "followee", "followee id", "follows", "following", "friend"),
    *("followed id", "following id", "friend id", "target", "to"),
)
_FOLLOWED_BY = ("follower", "follower id", "followers", "followed by")
_NOBODY = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "NULL", "null", "-")


def read_posts(
    posts: Source,
    follows: Source | Network | None = None,
    *,
    user: str | None = None,
    item: str | None = None,
    time: str | None = None,
    repost_of: str | None = None,
    text: str | None = None,
    dayfirst: bool | None = None,
) -> SocialLog:
    """Read posts and, if known, follows, from CSV or Excel files or from DataFrames.

    Parameters
    ----------
    posts
        A row a post, under a header. It needs the user, and an item (the link or tag shared) for
        Influence-Passivity or text for TwitterRank.
    follows
        A row a follow: the follower, then the user followed, unless the header says otherwise.
        Or a Network whose arc i → j says that i follows j.
    user, item, time, repost_of, text : str, optional
        The posts' columns, where their names do not give them away. ``repost_of`` holds the user
        who is reposted, and is empty in an original post.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February, where the dates leave that open.
    """
    table = read_table(posts, known=[name for names in _POST_NAMES.values() for name in names])
    chosen = {"user": user, "item": item, "time": time, "repost_of": repost_of, "text": text}
    columns = _choose_columns(table, chosen)
    frame = pd.DataFrame({role: table.frame[column] for role, column in columns.items()})
    report = table.report
    if "time" in columns:
        frame["time"] = _times(table, columns["time"], dayfirst)
        if n_undated := int(frame["time"].isna().sum()):
            report.add(f"{table.name}: found no time for {count_of(n_undated, 'post')}.")
    if "repost_of" in columns and (key := table.find("id", "post id", "tweet id", "status id")):
        _credit_authors(frame, table.frame[key], report)
    if (anonymous := frame["user"] == "").all():
        raise InputError(f"{table.name}: the users' column, {columns['user']!r}, is empty.")
    if anonymous.any():
        rows = some_of(frame.index[anonymous])
        report.add(f"{table.name}: skipped posts without a user (row {rows}).")
    frame = frame[~anonymous].reset_index(drop=True)
    for role in {"item", "repost_of", "text"}.intersection(frame):
        # A user may really be called NA.
        blanks = set(_NOBODY) - set(frame["user"].unique()) if role == "repost_of" else _NOBODY
        frame[role] = frame[role].mask(frame[role].isin(blanks))
    if "item" in frame:
        frame = _a_row_a_tag(frame, report)
        # Tags ignore case, but links do not.
        is_tag = frame["item"].fillna("").astype(str).str.startswith("#")
        frame.loc[is_tag, "item"] = _respelled(frame["item"][is_tag], {}, report)

    if follows is not None and not isinstance(follows, Network):
        follows = _read_follows(follows, set(frame["user"].unique()), report)
    return SocialLog(_with_every_user(follows, frame, report), frame, report)


def _a_row_a_tag(frame: pd.DataFrame, report: Report) -> pd.DataFrame:
    """A cell such as "#tide #moon" is a post of each tag. Its text counts once."""
    cells = frame["item"].fillna("").astype(str)
    several = cells.str.fullmatch(r"#[^\s,;#]+(?:[\s,;]+#[^\s,;#]+)+")
    if not several.any():
        return frame
    report.add(f"Gave each tag its own row where a post has several ({several.sum():,} of them).")
    tags = frame["item"].astype(object).mask(several, cells.str.split(r"[\s,;]+", regex=True))
    frame = frame.assign(item=tags).explode("item")
    if "text" in frame:
        frame["text"] = frame["text"].mask(frame.index.duplicated())
    return frame.reset_index(drop=True)


def _choose_columns(table: Table, chosen: dict[str, str | None]) -> dict[str, str]:
    given = {role: table.column(name, role) for role, name in chosen.items() if name is not None}
    columns = {}
    for role, names in _POST_NAMES.items():
        found = table.find(*names)
        if role in given or (found is not None and found not in given.values()):
            columns[role] = given.get(role) or str(found)
    if "user" not in columns or not {"item", "text"} & set(columns):
        raise NeedsOption(
            f"{table.name} needs a column named user, and one named item or text. Its columns "
            f"are: {some_of(table.frame.columns, 20)}. Rename them, or pass user=, item= or text=."
        )
    if renamed := [
        f"{name!r} as {r}" for r, name in columns.items() if simplified(name) != simplified(r)
    ]:
        table.report.add(f"{table.name}: read {', '.join(renamed)}.")
    if unused := [name for name in table.frame.columns if name not in columns.values()]:
        table.report.add(f"{table.name}: did not use {some_of(unused)}.")
    return columns


def _credit_authors(posts: pd.DataFrame, post_ids: pd.Series, report: Report) -> None:
    """Some exports name the post that is reposted, not its author."""
    reposted = posts["repost_of"].mask(posts["repost_of"].isin(_NOBODY))
    if reposted.isin(post_ids).any() and not reposted.isin(posts["user"]).any():
        authors = reposted.map(dict(zip(post_ids, posts["user"], strict=True)))
        posts["repost_of"] = authors.fillna(posts["repost_of"])
        report.add("Read the id of a reposted post as its author.")


def _times(table: Table, column: str, dayfirst: bool | None) -> pd.Series:
    """Only the order of times matters, so plain numbers stay as they are."""
    day = table.find("date", "day")
    if (
        day not in (None, column)
        and table.frame[column].head(100).str.fullmatch(r"(\d\d?:\d\d.*)?").all()
    ):
        table.report.add(f"{table.name}: joined {day!r} and {column!r}.")
        table.frame[column] = (table.frame[day] + " " + table.frame[column]).str.strip()
    filled = table.frame[column][~table.frame[column].isin(_NOBODY)]
    if table.numbers(column, errors="coerce").notna().sum() * 2 >= len(filled):
        return table.numbers(column)
    return table.dates(column, dayfirst=dayfirst)


def _follows_table(source: Source, users: set[str]) -> Table:
    if isinstance(source, pd.DataFrame):
        return table_from_frame(source)
    known = {*_FOLLOWER, *_FOLLOWED, *_FOLLOWED_BY, *KNOWN_NAMES}
    grid = read_grid(source, known)
    if matrix := links_of_matrix(grid):
        ids = np.array(matrix.ids, dtype=object)
        ends = pd.DataFrame({"follower": ids[matrix.sources], "followed": ids[matrix.targets]})
        if matrix.one_way is not None and not matrix.one_way.any():  # symmetric, so listed once
            ends = pd.concat([ends, ends.set_axis(ends.columns[::-1], axis=1)], ignore_index=True)
        return Table(grid.name, ends, True, grid.report)
    return edge_table(grid, users, grid.guess_header(known))


def _read_follows(source: Source, users: set[str], report: Report) -> Network:
    table = _follows_table(source, users)
    if table.frame.shape[1] < 2:
        raise InputError(f"{table.name} needs two columns: the follower and the user followed.")
    report.notes += table.report.notes
    follower, followed = table.find(*_FOLLOWER), table.find(*_FOLLOWED)
    if follower is None or followed is None:
        first, second = end_columns(table, LinkOptions())
        if table.find(*_POST_NAMES["item"], *_POST_NAMES["text"]) in (first, second):
            raise InputError(
                f"{table.name} lists posts, not follows. "
                "It needs two columns: the follower and the user followed."
            )
        is_reversed = followed == first or table.find(*_FOLLOWED_BY) == second
        follower, followed = (second, first) if is_reversed else (first, second)
        report.add(f"{table.name}: took it that {follower!r} follows {followed!r}.")
    pairs = table.frame[[follower, followed]]
    if (incomplete := (pairs == "").any(axis=1)).any():
        rows = some_of(pairs.index[incomplete])
        report.add(f"{table.name}: skipped follows that lack a user (row {rows}).")
    if incomplete.all():
        raise InputError(f"{table.name}: no row names both a follower and a user followed.")
    ends = pd.Series(pairs[~incomplete].to_numpy().ravel())
    codes, ids = pd.factorize(_respelled(ends, {}, report))
    arcs = sparse.csr_array((np.ones(len(ends) // 2), (codes[::2], codes[1::2])), (len(ids),) * 2)
    return Network(arcs.sign(), ids=ids, directed=True)


def _respelled(names: pd.Series, known: dict[str, str], report: Report) -> pd.Series:
    """One spelling for ada, Ada and @ada: what ``known`` maps it to, or else the commonest."""

    def key(name: str) -> str:
        return loose(name.removeprefix("@"))

    spellings = {key(name): kept for name, kept in known.items()}
    usual = {
        name: known.get(name) or spellings.setdefault(key(name), name)
        for name in names.value_counts().index
    }
    if merged := [
        f"{n!r} as {kept!r}" for n, kept in usual.items() if n != kept and n not in known
    ]:
        report.add(f"Read {some_of(merged)}.")
    return names.map(usual)


def _with_every_user(follows: Network | None, posts: pd.DataFrame, report: Report) -> Network:
    """The follow network, and after its users those who occur only in the posts.

    The posts' users are replaced by their ids in it.
    """
    known = follows or Network(np.zeros((0, 0)))
    people = [column for column in ("user", "repost_of") if column in posts]
    ids_by_name = dict(zip(known.names + known.ids, known.ids * 2, strict=True))
    mentioned = _respelled(
        pd.concat([posts[column] for column in people], keys=people), ids_by_name, report
    )
    for column in people:
        posts[column] = mentioned[column]
    users = pd.Index(mentioned.dropna().unique())
    new = list(users[~users.isin(known.ids)])
    if len(known) and len(new) == len(users):
        raise InputError(
            f"No user in the posts ({some_of(new, 3)}) is among the follows "
            f"({some_of(known.ids, 3)}). Name the users alike in both, or pass user=."
        )
    if len(known) and new:
        report.add(f"Found no follows for {count_of(len(new), 'user')}: {some_of(new)}.")
    ids, arcs = known.ids + new, known.adjacency.copy()
    arcs.resize(len(ids), len(ids))
    attributes = known.attributes.reindex(ids)
    return Network(arcs, ids=ids, names=known.names + new, attributes=attributes, directed=True)
