"""Holding nodes out, and drawing pairs of nodes that are not linked."""

import math

import numpy as np
from scipy import sparse

from spml_explore.data import InputError
from spml_explore.data._matrices import check_weights
from spml_explore.data._report import count_of

_PAIRS_TO_LIST = 1_000_000


def links_of(adjacency: object) -> sparse.csr_array:
    """A 1 for each link, whatever its weight, and no loops."""
    links = check_weights(adjacency, "The adjacency matrix")
    rows = np.repeat(np.arange(links.shape[0]), np.diff(links.indptr))
    links.data[:] = rows != links.indices
    links.eliminate_zeros()
    return links


def split_nodes(n_nodes: int, test_size: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The training nodes, sorted, and the held-out nodes, in random order."""
    if not 0 < test_size < 1:
        raise InputError(f"test_size is a share of the nodes, above 0 and below 1: {test_size}.")
    # Without the nudge, 0.29 × 100 would round down to 28.
    n_test = math.floor(n_nodes * test_size + 1e-9)
    if n_test == 0:
        raise InputError(
            f"A network of {count_of(n_nodes, 'node')} is too small to hold out {test_size:.0%} "
            f"of them. It needs at least {math.ceil(1 / test_size)} nodes."
        )
    order = np.random.default_rng(seed).permutation(n_nodes)
    return np.sort(order[n_test:]), order[:n_test]


def sample_non_links(
    linked: np.ndarray, n: int, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Distinct pairs i < j of n nodes, drawn uniformly from those whose keys are not ``linked``."""
    n_pairs = n * (n - 1) // 2
    available = n_pairs - linked.size
    if count > available:
        raise InputError(
            f"Asked for {count_of(count, 'unlinked pair')}, but the network has only {available:,}."
        )
    if n_pairs <= _PAIRS_TO_LIST or 2 * (count + linked.size) > n_pairs:
        first, second = np.triu_indices(n, 1)
        keys = np.setdiff1d(first * n + second, linked, assume_unique=True)
    else:
        # At least half of all pairs stay free, so a few rounds of rejection suffice.
        keys = np.empty(0, np.int64)
        while keys.size < count:
            first, second = rng.integers(n, size=(2, 2 * (count - keys.size) + 16))
            drawn = np.setdiff1d(pair_keys(first, second, n), linked, assume_unique=True)
            keys = np.union1d(keys, drawn)
    return np.divmod(rng.choice(keys, count, replace=False), n)


def labelled_pairs(
    links: sparse.csr_array, n_linked: int, n_unlinked: int | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At most so many links and unlinked pairs (None: as many): their ends, and which are links."""
    n = links.shape[0]
    rows, columns = links.nonzero()
    linked = pair_keys(rows, columns, n)
    n_linked = min(n_linked, linked.size)
    n_unlinked = min(n_unlinked or n_linked, n * (n - 1) // 2 - linked.size)
    if min(n_linked, n_unlinked) == 0:
        raise InputError("The training nodes must hold both a linked and an unlinked pair.")
    chosen = rng.choice(linked, n_linked, replace=False)
    unlinked = sample_non_links(linked, n, n_unlinked, rng)
    first, second = np.hstack([np.divmod(chosen, n), unlinked])
    return first, second, np.arange(first.size) < chosen.size


def pair_keys(first: np.ndarray, second: np.ndarray, n: int) -> np.ndarray:
    """One sorted number for each distinct unordered pair, loops aside."""
    low, high = np.minimum(first, second).astype(np.int64), np.maximum(first, second)
    keys = np.sort((low * n + high)[low != high])
    return keys[np.diff(keys, prepend=-1) > 0]
