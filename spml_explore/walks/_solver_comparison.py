"""What each solver costs on a graph, and what it keeps of the exact answer."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from spml_explore.data import InputError
from spml_explore.data._options import check_choice

from ._random_walk import SOLVERS, RandomWalk, sample_seeds, usual_partitions

_TIMED_QUERIES = 9
_QUALITY_SEEDS = 48


def compare_solvers(
    A: Any,
    *,
    damping: float = 0.85,
    solvers: Iterable[str] = tuple(SOLVERS),
    ranks: Iterable[int] = (100,),
    partitions: Iterable[int | str] = ("auto",),
    max_gigabytes: float = 0.5,
    progress: Callable[[int, int], None] | None = None,
) -> pd.DataFrame:
    """Fit each of ``RandomWalk``'s solvers, at each rank and number of partitions that it takes.

    A row has the ``solver``, ``rank``, ``partitions``, ``setup_seconds``, ``query_seconds`` (the
    median for one seed), ``megabytes`` and ``quality``. A solver that cannot take the graph has
    blanks, and its reason in ``note``. ``progress`` is called with the fits done and their total.
    """
    exact = RandomWalk(damping=damping).fit(A)
    A = exact._problem.weights
    seeds = sample_seeds(A, _QUALITY_SEEDS)
    if seeds.size == 0:
        raise InputError("The graph has no links, so there is nothing to compare.")
    n = exact.n_nodes_
    ranks = list(dict.fromkeys(min(rank, n) for rank in ranks))
    counts = list(dict.fromkeys(usual_partitions(n) if p == "auto" else p for p in partitions))
    trials: list[dict[str, Any]] = []
    for solver in solvers:
        check_choice(solver, "Each solver", SOLVERS)
        by_rank = [{"rank": r} for r in ranks] if solver in ("b_lin", "nb_lin") else [{}]
        by_parts = [{"partitions": p} for p in counts] if solver in ("b_lin", "blk") else [{}]
        trials += [{"solver": solver, **parts, **rank} for parts in by_parts for rank in by_rank]
    _warm_up()
    rows: list[dict[str, Any]] = []
    for options in trials:
        if progress is not None:
            progress(len(rows), len(trials))
        walk = RandomWalk(damping=damping, max_gigabytes=max_gigabytes, **options)
        rows.append(options | {"solver": SOLVERS[walk.solver]} | _measure(walk, A, seeds))
    measures = ["setup_seconds", "query_seconds", "megabytes", "quality"]
    table = pd.DataFrame(rows, columns=["solver", "rank", "partitions", *measures, "note"])
    return table.astype({"rank": "Int64", "partitions": "Int64"})


def _measure(walk: RandomWalk, A: Any, seeds: np.ndarray) -> dict[str, Any]:
    try:
        setup = _seconds(walk.fit, A)
    except InputError as error:
        return {"note": str(error)}
    queries = [_seconds(walk.proximity, seed) for seed in np.resize(seeds, _TIMED_QUERIES)]
    return {
        "setup_seconds": setup,
        "query_seconds": statistics.median(queries),
        "megabytes": walk.nbytes_ / 1e6,
        "quality": walk.quality(seeds),
        "note": "",
    }


def _seconds(work: Callable[[Any], Any], argument: Any) -> float:
    start = time.perf_counter()
    work(argument)
    return time.perf_counter() - start


def _warm_up() -> None:
    """Keep imports and compilation out of the set-up times."""
    for solver in ("b_lin", "nb_lin"):
        RandomWalk(solver=solver, partitions=2).fit(np.ones((9, 9)))
