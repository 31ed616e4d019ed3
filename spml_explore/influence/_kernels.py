"""Compiled loops over a log of posts."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def count_co_mentions(
    leaders: np.ndarray,
    followers: np.ndarray,
    starts: np.ndarray,
    items: np.ndarray,
    times: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each follow, the items that the follower posted later and those that both posted; and
    for each post, the followers who posted its item later.

    A user's posts are ``starts[user]:starts[user + 1]``, sorted by item.
    """
    later, common = np.zeros(len(leaders), np.int64), np.zeros(len(leaders), np.int64)
    reposts = np.zeros(len(items), np.int64)
    for arc in range(len(leaders)):
        # Look the shorter list up in the longer, so that a prolific user costs little a follower.
        short, long = leaders[arc], followers[arc]
        if starts[short + 1] - starts[short] > starts[long + 1] - starts[long]:
            short, long = long, short
        low = starts[long]
        for post in range(starts[short], starts[short + 1]):
            high = starts[long + 1]
            while low < high:
                middle = (low + high) // 2
                if items[middle] < items[post]:
                    low = middle + 1
                else:
                    high = middle
            if low < starts[long + 1] and items[low] == items[post]:
                led, followed = (post, low) if short == leaders[arc] else (low, post)
                common[arc] += 1
                if times[followed] > times[led]:
                    later[arc] += 1
                    reposts[led] += 1
    return later, common, reposts
