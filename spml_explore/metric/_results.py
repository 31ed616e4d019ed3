"""What holding nodes out showed: scores, curves, importance, and how far to trust them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from spml_explore.data._report import count_of

from ._importance import Fall
from ._ranking import FALSE_POSITIVE_RATES, Ranking

# A 95% interval reaches this many standard errors to either side.
_REACH = 1.96
_FEWEST_QUERIES = 10
_FEW_QUERIES = 50


@dataclass(frozen=True)
class SplitResult:
    """One split's measurements, by method. ``fields`` and ``shuffled`` come with importance."""

    split: int
    rankings: dict[str, Ranking]
    fields: pd.DataFrame | None = None
    shuffled: Fall | None = None
    notes: list[str] = field(default_factory=list)


class LinkEvaluation:
    """The result of ``evaluate_links``. Print it to read it.

    Attributes
    ----------
    method : str
        The model's name in ``scores`` and ``roc``.
    notes : list of str
        What was sampled or skipped.
    """

    def __init__(self, method: str, splits: list[SplitResult], notes: Iterable[str] = ()) -> None:
        self.method = method
        self._splits = splits
        self.notes = list(dict.fromkeys([*notes, *(n for split in splits for n in split.notes)]))

    @classmethod
    def combine(cls, results: Iterable["LinkEvaluation"]) -> "LinkEvaluation":
        """One result from several on one network: further splits, or further baselines."""
        parts = list(results)
        merged: dict[int, SplitResult] = {}
        for new in (split for part in parts for split in part._splits):
            old = merged.get(new.split, new)
            shuffled = old if new.fields is None else new
            rankings = old.rankings | new.rankings
            merged[new.split] = SplitResult(new.split, rankings, shuffled.fields, shuffled.shuffled)
        notes = [note for part in parts for note in part.notes]
        return cls(parts[0].method, list(merged.values()), notes)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """``auc``, ``precision_at_10`` and the number of ``queries``, by method and split."""
        rows = [
            (method, split, ranking.auc.mean(), ranking.precision.mean(), ranking.auc.size)
            for method, rankings in self._rankings.items()
            for split, ranking in rankings.items()
        ]
        return pd.DataFrame(rows, columns=["method", "split", "auc", "precision_at_10", "queries"])

    @cached_property
    def roc(self) -> pd.DataFrame:
        """Each method's curve: the mean over held-out nodes, then over splits."""
        curves = [
            pd.DataFrame(
                {
                    "method": method,
                    "false_positive_rate": np.append(0, FALSE_POSITIVE_RATES),
                    "true_positive_rate": np.append(0, np.mean([r.curve for r in by.values()], 0)),
                }
            )
            for method, by in self._rankings.items()
        ]
        return pd.concat(curves, ignore_index=True)

    @cached_property
    def importance(self) -> pd.DataFrame:
        """A row for each field, the most important first. Empty if nothing was shuffled.

        ``fall`` is the fall in held-out AUC when the field is shuffled, and ``low`` and ``high``
        bound its 95% interval. ``explains`` says that it beats chance. ``direction`` is whether
        ``"alike"`` or ``"opposites"`` attract. ``weight`` is the paper's measure: the mean of M's
        diagonal in the field, scaled so that the fields' sizes sum to 1.
        """
        tables = [split.fields for split in self._splits if split.fields is not None]
        empty = pd.DataFrame(columns=["fall", "error", "pull", "weight"], dtype=float)
        fields = pd.concat(tables or [empty]).rename_axis("field")
        # A product of fields that a split did not choose counts as 0 there.
        means = fields.groupby("field", sort=False).sum() / max(len(tables), 1)
        # Splits share most of their nodes, so more of them do not narrow the interval.
        reach = _REACH * fields["error"].groupby("field", sort=False).mean()
        table = pd.DataFrame(
            {
                "fall": means["fall"],
                "low": means["fall"] - reach,
                "high": means["fall"] + reach,
                "explains": (means["fall"] > reach + 1e-9) & (self._queries >= _FEWEST_QUERIES),
                "direction": np.where(means["pull"] < 0, "opposites", "alike"),
                "weight": means["weight"] / (means["weight"].abs().sum() or 1),
            }
        )
        return table.sort_values("fall", ascending=False, kind="stable")

    def summary(self) -> pd.DataFrame:
        """Each method's mean ``auc`` and ``precision_at_10``."""
        return self.scores.groupby("method", sort=False)[["auc", "precision_at_10"]].mean()

    @property
    def auc(self) -> float:
        """The model's held-out AUC."""
        return self._mean_auc(self.method)

    @property
    def baseline_auc(self) -> float:
        """The AUC of plain distance on the same features; NaN if that baseline was not run."""
        return self._mean_auc("Euclidean")

    @property
    def shuffled_auc(self) -> float:
        """The model's AUC when held-out nodes swap attributes at random. It can be above 0.5."""
        return self.auc - self._shuffled.size

    @property
    def explains(self) -> list[str]:
        """The fields that beat chance, the most important first."""
        return self.importance.index[self.importance["explains"]].tolist()

    @property
    def warnings(self) -> list[str]:
        """Reasons not to trust the result, in plain words."""
        held_out = f"each split tests only {count_of(round(self._queries), 'linked node')}"
        if self._queries < _FEWEST_QUERIES:
            return [f"The network is too small to tell what explains its links: {held_out}."]
        found = []
        if self._no_better_than_shuffled:
            found.append(
                "The attributes predict links no better than shuffled ones: "
                f"AUC {self.auc:.2f}, against {self.shuffled_auc:.2f}, is within chance."
            )
        if self._queries < _FEW_QUERIES:
            found.append(f"The network is small: {held_out}, so only strong effects can show.")
        return found

    @property
    def headline(self) -> str:
        """The answer in two sentences."""
        against = f", against {self.baseline_auc:.2f} for plain distance"
        score = f"AUC {self.auc:.2f}{against if 'Euclidean' in self._rankings else ''}."
        if self._queries < _FEWEST_QUERIES:
            return f"The network is too small to tell. {score}"
        if np.isnan(self._shuffled.error):
            return score
        if self._no_better_than_shuffled:
            return f"The attributes predict links no better than shuffled ones. {score}"
        if not self.explains:
            return f"The attributes predict links, but no single column stands out. {score}"
        best = self.explains[0]
        direction = self.importance.loc[best, "direction"]
        falls = self.importance["fall"]
        for product in self.explains[1:]:
            # Where a product does much of the work, the field alone has no one direction.
            if best in product.split(" × ") and falls[product] > falls[best] / 4:
                return f"“{best}” explains links best, partly through “{product}”. {score}"
        if len(self.importance) == 1:
            return f"Links follow “{best}”: {direction} attract. {score}"
        return f"“{best}” explains links best: {direction} attract. {score}"

    def __str__(self) -> str:
        tables = [table for table in (self.summary(), self.importance) if len(table)]
        parts = [table.to_string(float_format="{:.3f}".format) for table in tables]
        return "\n\n".join([self.headline, *parts, *self.warnings, *self.notes])

    def __repr__(self) -> str:
        return f"<LinkEvaluation of {count_of(len(self._splits), 'split')}: {self.headline}>"

    @cached_property
    def _rankings(self) -> dict[str, dict[int, Ranking]]:
        by_method: dict[str, dict[int, Ranking]] = {}
        for split in self._splits:
            for method, ranking in split.rankings.items():
                by_method.setdefault(method, {})[split.split] = ranking
        return by_method

    @property
    def _queries(self) -> float:
        return float(np.mean([r.auc.size for r in self._rankings[self.method].values()]))

    @cached_property
    def _shuffled(self) -> Fall:
        falls = [(s.shuffled.size, s.shuffled.error) for s in self._splits if s.shuffled]
        return Fall(*pd.DataFrame(falls or [(np.nan, np.nan)]).mean())

    @property
    def _no_better_than_shuffled(self) -> bool:
        return not self.explains and self._shuffled.size <= _REACH * self._shuffled.error + 1e-9

    def _mean_auc(self, method: str) -> float:
        aucs = [ranking.auc.mean() for ranking in self._rankings.get(method, {}).values()]
        return float(np.mean(aucs)) if aucs else np.nan
