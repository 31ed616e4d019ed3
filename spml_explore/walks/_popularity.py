"""The three baselines of the Adsorption paper. ``views`` and ``histories`` hold only 1s."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ._unseen import batches

_PAIRS_AT_ONCE = 2_000_000


def global_popularity(views: sparse.csr_array, histories: sparse.csr_array) -> np.ndarray:
    """An item's number of viewers."""
    return np.broadcast_to(views.sum(axis=0), histories.shape)


def local_popularity(views: sparse.csr_array, histories: sparse.csr_array) -> np.ndarray:
    """The viewers that an item shares with each viewed item, summed."""
    return np.asarray((views.T @ (views @ histories.T).toarray()).T)


def local_rare(views: sparse.csr_array, histories: sparse.csr_array) -> np.ndarray:
    """The Jaccard overlap of an item's viewers with each viewed item's, summed."""
    n_viewers, viewed = views.sum(axis=0), np.unique(histories.indices)
    viewers, by_item = views.T.tocsr(), histories.tocsc()
    scores = np.zeros(histories.shape)
    for part in batches(len(viewed), views.shape[1], _PAIRS_AT_ONCE):
        shared = viewers[viewed[part]] @ views
        sizes = np.repeat(n_viewers[viewed[part]], np.diff(shared.indptr))
        shared.data /= sizes + n_viewers[shared.indices] - shared.data
        scores += by_item[:, viewed[part]] @ shared.toarray()
    return scores


BASELINES: dict[str, Callable[[sparse.csr_array, sparse.csr_array], np.ndarray]] = {
    "Global popularity": global_popularity,
    "Local popularity": local_popularity,
    "Local rare": local_rare,
}
