"""Exact minimum-cost b-matching on a general graph.

A linear program over each node's cheapest pairs is tightened by blossom inequalities, and every
other pair is priced against its duals. That nearly always ends on a whole-number solution, which
the duals prove optimal. Otherwise branch and bound finishes on the pairs that could still matter.

Costs count as tied within 1e-7 of a likely link's cost, or 1e-12 of the greatest cost.
"""

from typing import Any

import highspy
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

_TOLERANCE = 1e-9
_TIE_BREAK = 1e-7
_WIDEST_RANGE = 1e5
_SPARE_CANDIDATES = 4
_MAX_BLOSSOM_ROUNDS = 200
_OPTIONS: dict[str, Any] = {
    "output_flag": False,
    "presolve": "off",
    "dual_feasibility_tolerance": _TOLERANCE,
    "mip_rel_gap": 0.0,
    "mip_abs_gap": _TIE_BREAK,
}


def cheapest_b_matching(costs: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """The links (i < j, a row each) of least total cost that give node i ``degrees[i]`` links.

    ``costs`` is symmetric, and some graph must have these degrees.
    """
    if not degrees.any():
        return np.empty((0, 2), dtype=np.intp)
    allowed = ~np.tri(len(degrees), dtype=bool) & np.outer(degrees > 0, degrees > 0)
    least, unit = _level_and_unit(costs[allowed], degrees.sum())
    return _optimise(_Program((costs - least) / unit, allowed, degrees, degrees))


def cheapest_graph(costs: np.ndarray, gains: np.ndarray, n_links: int) -> np.ndarray:
    """The ``n_links`` links of least cost less gain, where node i's bth link gains ``gains[i, b]``.

    No row of ``gains`` may rise. This is a b-matching with one extra node: each link that a node
    goes without is a link to that node, at the cost of the gain forgone.
    """
    if not n_links:
        return np.empty((0, 2), dtype=np.intp)
    n, most = gains.shape
    allowed = np.pad(~np.tri(n, dtype=bool), (0, 1))
    least, unit = _level_and_unit(costs[allowed[:n, :n]], 2 * n_links)
    level = np.quantile(gains, 1 - 2 * n_links / gains.size)
    unit = max(unit, np.ptp(gains) / _WIDEST_RANGE)
    program = _Program(
        np.pad((costs - least) / unit, (0, 1)),
        allowed,
        degrees=np.append(np.full(n, most), gains.size - 2 * n_links),
        likely=np.append((gains > level).sum(axis=1), 0),
    )
    forgone = np.column_stack([np.repeat(np.arange(n), most), np.full(gains.size, n)])
    program.add_columns(forgone, (gains.ravel() - level) / unit)
    links = _optimise(program)
    return links[links[:, 1] < n]


def _optimise(program: "_Program") -> np.ndarray:
    for _ in range(_MAX_BLOSSOM_ROUNDS):
        program.solve()
        if not program.add_blossoms() and not program.add_underpriced_pairs():
            break
    else:
        program.solve()
        while program.add_underpriced_pairs():
            program.solve()
    if program.fractional().any():
        program.branch_and_bound()
    return program.pairs[program.values > 0.5]


class _Program:
    """The relaxation: a column for each pair let in; a row for each node, then each blossom."""

    def __init__(
        self, costs: np.ndarray, allowed: np.ndarray, degrees: np.ndarray, likely: np.ndarray
    ) -> None:
        """``allowed`` flags pairs i < j. ``likely`` is about how many of them each node takes."""
        n = len(degrees)
        # Among tied pairs, as categories give, each cut would only move the fraction elsewhere.
        jitter = np.random.default_rng(0).random((n, n))
        self.costs = costs + _TIE_BREAK * (jitter + jitter.T)
        self.outside, self.degrees = allowed, degrees
        self.batch = likely + _SPARE_CANDIDATES
        self.pairs = np.empty((0, 2), dtype=np.intp)
        self.values, self.cost = np.empty(0), -np.inf
        self.blossoms = np.empty((0, n), dtype=bool)
        self.highs = highspy.Highs()
        for option, value in _OPTIONS.items():
            self.highs.setOptionValue(option, value)
        self._add_rows(degrees, degrees, sparse.csr_array((n, 0)))
        self._add_cheapest(self.costs, self.outside, self.batch)

    def solve(self) -> None:
        """Solve, letting more pairs in for as long as those inside cannot meet the degrees."""
        more = _SPARE_CANDIDATES
        while not self._run():
            more *= 2
            if not self._add_cheapest(self.costs, self.outside, np.full(len(self.costs), more)):
                raise RuntimeError(f"HiGHS found no b-matching: {self.highs.getModelStatus()}.")

    def fractional(self) -> np.ndarray:
        return np.abs(self.values - np.round(self.values)) > 1e-6

    def add_blossoms(self) -> bool:
        """Cut off the fractional solution. False if there is none, or no cut was found."""
        loose = self.fractional()
        if not loose.any():
            return False
        n = len(self.degrees)
        clumps = _clumps(n, self.pairs[loose])
        # Nesting new blossoms round the binding ones, as Edmonds does, saves most of the rounds.
        binding = self.blossoms[self.duals[n:] != 0]
        nested = clumps | (clumps @ binding.T @ binding)
        candidates = [*clumps, *nested]
        if self.stalled:
            # Among tied pairs the fraction moves at no cost, so cut round all of them at once.
            free = np.abs(self.highs.getSolution().col_dual) < 100 * _TIE_BREAK
            tied = _clumps(n, self.pairs[free | loose])
            candidates.extend(tied[tied @ clumps.any(axis=0)])
        return self._add_violated(np.array(list({c.tobytes(): c for c in candidates}.values())))

    def _add_violated(self, members: np.ndarray) -> bool:
        """For nodes W and pairs F that leave them: x(within W) + x(F) ≤ ⌊(b(W) + |F|) / 2⌋."""
        first, second = members[:, self.pairs[:, 0]], members[:, self.pairs[:, 1]]
        crossing = first ^ second
        leaving = crossing & (self.values > 0.5)
        # The rounding gains nothing unless b(W) + |F| is odd, so flip the pair that costs least.
        even = np.flatnonzero((members @ self.degrees + leaving.sum(axis=1)) % 2 == 0)
        flipped = np.where(crossing[even], np.abs(self.values - 0.5), 1).argmin(axis=1)
        leaving[even, flipped] ^= crossing[even, flipped]
        rows = (first & second) | leaving
        limits = (members @ self.degrees + leaving.sum(axis=1)) // 2
        violated = rows @ self.values > limits + 1e-4
        if violated.any():
            lower = np.full(violated.sum(), -np.inf)
            self._add_rows(lower, limits[violated], sparse.csr_array(rows[violated]))
            self.blossoms = np.vstack([self.blossoms, members[violated]])
        return bool(violated.any())

    def add_underpriced_pairs(self) -> bool:
        reduced = self._reduced_costs()
        return self._add_cheapest(reduced, self.outside & (reduced < -_TOLERANCE), self.batch)

    def branch_and_bound(self) -> None:
        """A pair whose reduced cost exceeds the gap to the relaxation is in no better matching."""
        reduced, bound = self._reduced_costs(), self.cost
        self.highs.setOptionValue("presolve", "on")
        while True:
            count = len(self.pairs)
            self.highs.changeColsIntegrality(
                count, np.arange(count, dtype=np.int32), np.ones(count, dtype=np.uint8)
            )
            self.solve()
            if len(self.pairs) > count:  # solve() let pairs in, which are not yet whole numbers
                continue
            gap = self.cost - bound
            promising = np.argwhere(self.outside & (reduced < gap - _TOLERANCE))
            if not len(promising):
                return
            self._add_pairs(promising)

    def _run(self) -> bool:
        self.highs.run()
        solution = self.highs.getSolution()
        self.values, self.duals = np.array(solution.col_value), np.array(solution.row_dual)
        previous, self.cost = self.cost, self.highs.getObjectiveValue()
        self.stalled = abs(self.cost - previous) < 1000 * _TIE_BREAK
        return self.highs.getModelStatus() == highspy.HighsModelStatus.kOptimal

    def _reduced_costs(self) -> np.ndarray:
        """By how much each pair outside the program would raise its cost."""
        of_nodes, of_blossoms = np.split(self.duals, [len(self.degrees)])
        reduced = self.costs - of_nodes[:, None] - of_nodes
        for blossom in np.flatnonzero(of_blossoms):
            members = np.flatnonzero(self.blossoms[blossom])
            reduced[members[:, None], members] -= of_blossoms[blossom]
        return reduced

    def _add_cheapest(self, costs: np.ndarray, allowed: np.ndarray, counts: np.ndarray) -> bool:
        """Let in each node's ``counts`` cheapest allowed pairs. False if none is allowed."""
        if not allowed.any():
            return False
        n = len(costs)
        order = np.argsort(np.where(allowed | allowed.T, costs, np.inf), axis=1)
        chosen = np.zeros((n, n), dtype=bool)
        np.put_along_axis(chosen, order, np.arange(n) < counts[:, None], axis=1)
        self._add_pairs(np.argwhere((chosen | chosen.T) & allowed))
        return True

    def _add_pairs(self, pairs: np.ndarray) -> None:
        self.add_columns(pairs, self.costs[*pairs.T])
        self.outside[*pairs.T] = False

    def add_columns(self, pairs: np.ndarray, costs: np.ndarray) -> None:
        count, (first, second) = len(pairs), pairs.T
        inside, blossom = np.nonzero((self.blossoms[:, first] & self.blossoms[:, second]).T)
        columns = np.concatenate([np.arange(count), np.arange(count), inside])
        rows = np.concatenate([first, second, len(self.degrees) + blossom])
        order = np.argsort(columns, kind="stable")
        starts = np.searchsorted(columns[order], np.arange(count))
        lower, upper, ones = np.zeros(count), np.ones(count), np.ones(len(rows))
        self.highs.addCols(count, costs, lower, upper, len(rows), starts, rows[order], ones)
        self.pairs = np.vstack([self.pairs, pairs])

    def _add_rows(self, lower: np.ndarray, upper: np.ndarray, rows: sparse.csr_array) -> None:
        entries = rows.nnz, rows.indptr[:-1], rows.indices, np.ones(rows.nnz)
        self.highs.addRows(len(lower), lower.astype(float), upper.astype(float), *entries)


def _clumps(n: int, pairs: np.ndarray) -> np.ndarray:
    """The sets of nodes that the pairs connect, as a row of flags each."""
    graph = sparse.csr_array((np.ones(len(pairs)), pairs.T), shape=(n, n))
    _, labels = connected_components(graph, directed=False)
    return np.unique(labels[pairs[:, 0]])[:, None] == labels


def _level_and_unit(costs: np.ndarray, count: int) -> tuple[float, float]:
    """A shift and a scale after which likely links cost about 1, as the tolerances assume."""
    least = costs.min()
    above = costs[costs > least] - least
    if not len(above):
        return least, 1.0
    # If the likely links nearly tie, the others must not grow beyond what HiGHS can add up.
    return least, max(np.quantile(above, min(count / len(costs), 1)), above.max() / _WIDEST_RANGE)
