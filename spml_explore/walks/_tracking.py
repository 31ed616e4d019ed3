"""pTrack and cTrack: rankings by proximity, and by centrality, at every step of a history."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from spml_explore.data import Events, InputError
from spml_explore.data._options import check_choice, check_number

from ._aggregation import Aggregation
from ._degrees import DEGREES, FixedDegrees
from ._fixed_point import FixedPoint, reciprocal
from ._seeds import ranked
from ._tracker import ProximityTracker

# Past this many nodes on the smaller side, iterating afresh at each step beats a dense core.
_LARGEST_CORE = 500
_MOST_ROWS = 20_000_000
_RESIDUE = 1e-11  # a score under this share of its side's best is rounding, not a path

Progress = Callable[[int, int], None] | None


def track_proximity(
    events: Events,
    query: Any,
    *,
    side: str = "target",
    query_side: str | None = None,
    aggregation: str = "global",
    window: int = 3,
    half_life: float = 1.0,
    damping: float = 0.85,
    degrees: str = "actual",
    degree_scale: float = 1000.0,
    top: int | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """pTrack: who is closest to the query at each step?

    Parameters
    ----------
    query : str
        The name of a source or a target. If both sides have it, ``query_side`` says which.
    side : str
        The side to rank: "source", "target", or the events' own name for it, such as "venue".
    aggregation : "global", "window" or "exponential"
        What counts at a step: everything so far, the last ``window`` steps, or everything with
        its weight halving every ``half_life`` steps.
    damping, degrees, degree_scale
        As in ``ProximityTracker``.
    top : int, optional
        Keep only this many nodes a step.
    progress : callable, optional
        Called with the steps done and their total.

    Returns
    -------
    DataFrame
        ``time``, ``node``, ``score`` and ``rank``, by time and then rank. Ties share a rank. The
        query is left out, as is any node that it cannot reach at that step.
    """
    history = _History(
        events, Aggregation(aggregation, window, half_life), damping, degrees, degree_scale
    )
    found_on, position = events.locate(query, side=query_side)
    start = position + (len(events.sources) if found_on == "target" else 0)
    return history.rankings(start, side, top, progress)


def track_centrality(
    events: Events,
    *,
    side: str = "target",
    aggregation: str = "global",
    window: int = 3,
    half_life: float = 1.0,
    damping: float = 0.85,
    degrees: str = "actual",
    degree_scale: float = 1000.0,
    top: int | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """cTrack: who is most central at each step? Options and result are ``track_proximity``'s.

    A node's centrality is its mean score from all the nodes that have links at that step.
    """
    history = _History(
        events, Aggregation(aggregation, window, half_life), damping, degrees, degree_scale
    )
    return history.rankings(None, side, top, progress)


@dataclass(frozen=True)
class _History:
    """Nodes are numbered sources first. A ``start`` of None walks from all of them."""

    events: Events
    aggregation: Aggregation
    damping: float
    degrees: str
    degree_scale: float

    def __post_init__(self) -> None:
        if not isinstance(self.events, Events):
            kind = type(self.events).__name__
            raise InputError(f"Expected Events, not {kind}. Make them with read_events.")
        check_number(self.damping, "damping", at_least=0, below=1)
        check_choice(self.degrees, "degrees", DEGREES)
        check_number(self.degree_scale, "degree_scale", at_least=1)
        if self.degrees == "fixed" and self.aggregation.kind == "exponential":
            raise InputError(
                "Exponential weights soon outgrow any fixed degree. Use actual degrees with them."
            )

    def rankings(
        self, start: int | None, side: str, top: int | None, progress: Progress
    ) -> pd.DataFrame:
        events, n_sources = self.events, len(self.events.sources)
        is_source = events.side(side) == "source"
        names = pd.Index(events.sources if is_source else events.targets)
        wanted = slice(n_sources) if is_source else slice(n_sources, None)
        if top is not None:
            check_number(top, "top", at_least=1, whole=True)
        if len(events.times) * min(top or len(names), len(names)) > _MOST_ROWS:
            raise InputError(
                f"Ranking {len(names):,} nodes at {len(events.times):,} steps could give over "
                f"{_MOST_ROWS:,} rows. Pass top=, or choose a longer period."
            )
        parts = []
        for step, (matrix, scores) in enumerate(self._scores(start)):
            listed = np.append(matrix.sum(axis=1), matrix.sum(axis=0)) > 0
            if start is None:
                scores /= max(listed.sum(), 1)
            else:
                listed &= listed[start] & (scores > _RESIDUE * scores[wanted].max())
                listed[start] = False
            nodes, ranks = (a[:top] for a in ranked(scores[wanted], np.flatnonzero(listed[wanted])))
            parts.append((np.full(nodes.size, step), nodes, scores[wanted][nodes], ranks))
            if progress is not None:
                progress(step + 1, len(events.times))
        steps, nodes, values, ranks = map(np.concatenate, zip(*parts, strict=True))
        return pd.DataFrame(
            {"time": events.times[steps], "node": names[nodes], "score": values, "rank": ranks}
        )

    def _scores(self, start: int | None) -> Iterator[tuple[sparse.csr_array, np.ndarray]]:
        n_sources, n_targets = len(self.events.sources), len(self.events.targets)
        steps = self.aggregation.changes(self.events)
        if min(n_sources, n_targets) > _LARGEST_CORE:
            yield from self._by_iteration((matrix for _, matrix in steps), start)
            return
        tracker = ProximityTracker(
            damping=self.damping, degrees=self.degrees, degree_scale=self.degree_scale
        )
        for change, matrix in steps:
            tracker.fit(matrix) if change is None else tracker.update(change)
            if start is None:
                yield matrix, tracker.centrality() * (n_sources + n_targets)
            elif start < n_sources:
                yield matrix, tracker.proximity(row=start)
            else:
                yield matrix, tracker.proximity(column=start - n_sources)

    def _by_iteration(
        self, matrices: Iterator[sparse.csr_array], start: int | None
    ) -> Iterator[tuple[sparse.csr_array, np.ndarray]]:
        fixed: list[FixedDegrees] = []
        for matrix in matrices:
            degrees = [matrix.sum(axis=1), matrix.sum(axis=0)]
            if self.degrees == "fixed":
                fixed = fixed or FixedDegrees.of(matrix, self.degree_scale)
                for held, name, actual in zip(fixed, ("row", "column"), degrees, strict=True):
                    held.check(name, np.arange(actual.size), actual)
                degrees = [held.values for held in fixed]
            graph = sparse.block_array([[None, matrix], [matrix.T, None]], format="csr")
            system = FixedPoint(graph, columns=self.damping * reciprocal(np.concatenate(degrees)))
            restart = np.zeros(graph.shape[0])
            restart[slice(None) if start is None else start] = 1 - self.damping
            solution = system.solve(restart, tol=1e-14)
            solution.warn_unless_converged("Tracking")
            yield matrix, solution.x
