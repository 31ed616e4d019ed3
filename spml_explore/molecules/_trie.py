"""Compiled depth-first search that interns each labelled path in a trie as it grows.

A trie node is a row of an integer table. It stands for the label sequence from the root (row 0)
down to it; a step packs a bond's label with the label of the atom that the bond leads to.
"""

import numpy as np
from numba import njit

# The columns of the trie. Row 0 is nobody's child or sibling, so 0 also means "none".
PARENT, STEP, FIRST_CHILD, SIBLING, HALVES = range(5)
# The columns of the search's log, which has a row for each path in each direction.
NODE, PREVIOUS, ATOM, BOND = range(4)

ATOM_BITS = 17
ATOM_MASK = (1 << ATOM_BITS) - 1
HYDROGEN = 1
OUT_OF_ROOM = -1


@njit(cache=True, nogil=True, inline="always")
def _child(trie: np.ndarray, parent: int, step: int) -> int:
    node = trie[parent, FIRST_CHILD]
    while node != 0 and trie[node, STEP] != step:
        node = trie[node, SIBLING]
    return node


@njit(cache=True, nogil=True, inline="always")
def _halves(steps: np.ndarray, length: int) -> int:
    """What one meeting with this sequence adds to its count, in halves.

    A path is met from both ends. Only the direction that sorts first is counted, and a
    palindrome gets half from each end.
    """
    for i in range(length):
        j = length - i
        forward, backward = steps[i] & ATOM_MASK, steps[j] & ATOM_MASK
        if forward == backward:
            forward, backward = steps[i + 1] >> ATOM_BITS, steps[j] >> ATOM_BITS
        if forward != backward:
            return 2 if forward < backward else 0
    return 1 if length else 2


@njit(cache=True, nogil=True)
def search(
    atoms: np.ndarray, bonds: np.ndarray, depth: int, trie: np.ndarray, size: int, log: np.ndarray
) -> tuple[int, int]:
    """Log every path of up to ``depth`` bonds that repeats no bond and avoids hydrogen.

    ``bonds`` has rows (atom, atom, label). Returns the rows now used in the trie and in the log;
    the second is OUT_OF_ROOM if either filled up.
    """
    # Bond b leaves its two atoms by the exits 2b and 2b + 1, chained in a list for each atom.
    first_exit = np.full(len(atoms), -1, np.int64)
    next_exit = np.full(2 * len(bonds), -1, np.int64)
    for way in range(2 * len(bonds)):
        origin, end = bonds[way >> 1, way & 1], bonds[way >> 1, 1 - (way & 1)]
        if atoms[end] != HYDROGEN:
            next_exit[way] = first_exit[origin]
            first_exit[origin] = way

    in_use = np.full(len(bonds), 0, np.int64)
    steps = np.full(depth + 1, 0, np.int64)
    visits = np.full(depth + 1, 0, np.int64)
    untried = np.full(depth + 1, 0, np.int64)
    logged = 0
    for start in range(len(atoms)):
        if atoms[start] == HYDROGEN:
            continue
        length, atom, bond, previous, parent = 0, start, -1, -1, 0
        steps[0] = atoms[start]
        while True:
            if logged == len(log) or size == len(trie):
                return size, OUT_OF_ROOM
            node = _child(trie, parent, steps[length])
            if node == 0:
                node = size
                size += 1
                trie[node, PARENT], trie[node, STEP] = parent, steps[length]
                trie[node, FIRST_CHILD], trie[node, SIBLING] = 0, trie[parent, FIRST_CHILD]
                trie[node, HALVES] = _halves(steps, length)
                trie[parent, FIRST_CHILD] = node
            log[logged, NODE], log[logged, PREVIOUS] = node, previous
            log[logged, ATOM], log[logged, BOND] = atom, bond
            visits[length] = logged
            logged += 1
            untried[length] = first_exit[atom] if length < depth else -1

            # Back up to the nearest atom that still has an unused bond to try.
            way = -1
            while length >= 0:
                way = untried[length]
                if way >= 0:
                    untried[length] = next_exit[way]
                    if not in_use[way >> 1]:
                        break
                else:
                    if length > 0:
                        in_use[log[visits[length], BOND]] = 0
                    length -= 1
            if length < 0:
                break
            bond, previous = way >> 1, visits[length]
            atom, parent = bonds[bond, 1 - (way & 1)], log[previous, NODE]
            in_use[bond] = 1
            length += 1
            steps[length] = (bonds[bond, 2] << ATOM_BITS) | atoms[atom]
    return size, logged


@njit(cache=True, nogil=True)
def tally(trie: np.ndarray, log: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """Rows (node, count) for the paths in a log. ``scratch`` is all zeros, before and after."""
    found = np.empty((len(log), 2), np.int32)
    distinct = 0
    for visit in range(len(log)):
        node = log[visit, NODE]
        if trie[node, HALVES]:
            if scratch[node] == 0:
                found[distinct, 0] = node
                distinct += 1
            scratch[node] += trie[node, HALVES]
    for row in range(distinct):
        found[row, 1] = scratch[found[row, 0]] // 2
        scratch[found[row, 0]] = 0
    return found[:distinct].copy()


@njit(cache=True, nogil=True)
def locate(trie: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each node of ``trie``, the node of ``other`` with the same sequence, or −1."""
    twins = np.full(len(trie), -1, np.int64)
    twins[0] = 0
    for node in range(1, len(trie)):  # a parent always comes before its children
        parent = twins[trie[node, PARENT]]
        if parent >= 0:
            twin = _child(other, parent, trie[node, STEP])
            if twin != 0:
                twins[node] = twin
    return twins


@njit(cache=True, nogil=True, inline="always")
def _splitmix(state: np.uint64) -> np.uint64:
    state += np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@njit(cache=True, nogil=True)
def hash_draws(trie: np.ndarray, n_draws: int) -> np.ndarray:
    """Pseudo-random 64-bit draws for each node, which depend on its label sequence alone."""
    draws = np.zeros((len(trie), n_draws), np.uint64)
    for node in range(1, len(trie)):
        state = draws[trie[node, PARENT], 0] ^ np.uint64(trie[node, STEP])
        for draw in range(n_draws):
            state = _splitmix(state)
            draws[node, draw] = state
    return draws
