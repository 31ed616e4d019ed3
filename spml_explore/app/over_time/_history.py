"""A ranking at every step, and what the tab reads from it."""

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

    def change_of_lead(self, step: int) -> tuple[Any, str] | None:
        """When this step's leader first led, and who led just before; None if it led first."""
        steps = self.filled_steps[self.filled_steps <= step]
        leaders = self.table.iloc[self._starts[steps]]
        first = int((leaders["node"] == leaders["node"].iloc[-1]).argmax())
        return (leaders["time"].iloc[first], leaders["node"].iloc[first - 1]) if first else None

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
