"""Who follows whom, and who posted what and when."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ._errors import InputError
from ._network import Network
from ._report import Report, count_of, some_of


@dataclass(frozen=True, eq=False, repr=False)
class SocialLog:
    """A follow network and its users' posts, as ``read_posts`` returns them.

    Attributes
    ----------
    follows : Network
        Every user. The arc i → j says that i follows j. It may have no arcs.
    posts : pandas.DataFrame
        A row a post. ``user`` is an id of ``follows``. The other columns are there when known:
        ``item`` (the link or tag shared), ``time``, ``repost_of`` (the id of the user who is
        reposted; missing in an original post) and ``text``.
    report : Report
        What was skipped, merged or guessed on the way in.
    """

    follows: Network
    posts: pd.DataFrame
    report: Report = field(default_factory=Report)

    def __post_init__(self) -> None:
        if "user" not in self.posts or self.posts["user"].isna().any():
            raise InputError("Every post needs a user, in a column named 'user'.")
        for column in {"user", "repost_of"}.intersection(self.posts):
            unknown = self.posts[column].notna() & (self.positions(column) < 0)
            if unknown.any():
                raise InputError(
                    f"The posts' column {column!r} names users that the follow network lacks: "
                    f"{some_of(self.posts[column][unknown].unique())}. read_posts adds them."
                )

    def has(self, column: str) -> bool:
        """Whether any post has a value in this column."""
        return column in self.posts and bool(self.posts[column].notna().any())

    def positions(self, column: str = "user") -> np.ndarray:
        """Where each post's ``user`` or ``repost_of`` stands in ``follows``; −1 if missing."""
        return np.asarray(pd.Index(self.follows.ids, dtype=object).get_indexer(self.posts[column]))

    def __repr__(self) -> str:
        counts = {
            "user": len(self.follows),
            "follow": self.follows.adjacency.nnz,
            "post": len(self.posts),
        }
        return f"<SocialLog: {', '.join(count_of(n, noun) for noun, n in counts.items())}>"
