"""A ranking at every step, and what the tab reads from it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spml_explore.data import Events

_MOVERS = 4
_NOTABLE = 20  # a move counts only if it starts or ends within this many places of the top


@dataclass(frozen=True, eq=False)
class History:
    events: Events
    query: tuple[str, str] | None  # its name and its side; None ranks by centrality
    side: str
    options: dict[str, Any]
    table: pd.DataFrame

    @cached_property
    def _starts(self) -> np.ndarray:
        steps = self.events.times.get_indexer(self.table["time"])
        return np.searchsorted(steps, np.arange(len(self.events.times) + 1))

    @cached_property
    def filled_steps(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self._starts))

    @property
    def noun(self) -> str:
        return self.events.source_name if self.side == "source" else self.events.target_name

    def at(self, step: int) -> pd.DataFrame:
        return self.table.iloc[self._starts[step] : self._starts[step + 1]]

    def first_leader(self, step: int) -> tuple[str, Any]:
        """Who led at the start, and since when up to this step it has not; None if it leads now."""
        leaders = self.table.iloc[self._starts[self.filled_steps[self.filled_steps <= step]]]
        first = leaders["node"].iloc[0]
        after = leaders["time"].iloc[np.flatnonzero(leaders["node"] == first)[-1] + 1 :]
        return first, after.iloc[0] if len(after) else None

    def score_format(self, step: int) -> str:
        """Three digits of the best score, and as many decimals for the rest."""
        best = self.at(step)["score"].to_numpy().max(initial=0) or 1
        return f".{2 - math.floor(math.log10(best))}f"

    def movers(self, earlier: int, step: int) -> pd.DataFrame:
        """The biggest risers, then the biggest fallers. A blank rank is none at all."""
        before, now = (self.at(s).set_index("node")["rank"] for s in (earlier, step))
        notable = now.index[:_NOTABLE].union(before.index[:_NOTABLE], sort=False)
        ranks = pd.DataFrame({"before": before.reindex(notable), "now": now.reindex(notable)})
        # Moves are ratios of ranks: 10th to 1st is more than 40th to 20th.
        filled = ranks.fillna(max(len(before), len(now)) + 1)
        gains = np.log(filled["before"] / filled["now"]).sort_values(ascending=False, kind="stable")
        chosen = [*gains[gains > 0].index[:_MOVERS], *gains[gains < 0].index[-_MOVERS:]]
        return ranks.loc[chosen].astype("Int64").assign(rose=gains[chosen] > 0)

    def counts(self, step: int, nodes: pd.Series) -> np.ndarray | None:
        """The plain baseline: the nodes' own events, or those with the query, that count now."""
        if self.query is not None and self.query[1] == self.side:
            return None
        ages = step - self.events.steps
        counted = (ages >= 0) & (ages < self.options.get("window", np.inf))
        if self.query is not None:
            counted &= (self.events.table[self.query[1]] == self.query[0]).to_numpy()
        return self.events.table[self.side][counted].value_counts()[nodes].to_numpy()
