"""The views that question the model of the whole network: a pair, a field, a newcomer.

Each is a small class that can draw its cards and write the code that reproduces them.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spml_explore.data import InputError
from spml_explore.plots import links as plots

from .._content import Form, Options, Sentence, Table
from .._newcomer import NewcomerForm, as_text
from ._settings import LinksSettings

if TYPE_CHECKING:
    from spml_explore.metric import LinkModel

_ROWS = 20
_SHOWN_ATTRIBUTES = 4
_PRINT = '.to_string({}float_format="{{:.2f}}".format)'


class Pair:
    def __init__(self, settings: LinksSettings, model: "LinkModel", node: str) -> None:
        self.model, self.node = model, node
        net = model.network_
        self.neighbours = [net.names[i] for i in net.adjacency[[net.index_of(node)]].indices]
        self.suggestions = model.suggest(node, _ROWS)
        friends = (name for name in [*self.neighbours, *self.suggestions["node"]] if name != node)
        self.other = settings.other if settings.other in net.names else next(friends, node)

    def draw(self) -> dict[str, Any]:
        node, other, net = self.node, self.other, self.model.network_
        terms = self.model.explain(node, other).sort_values(ascending=False, kind="stable")
        status = "linked" if other in self.neighbours else "not linked"
        sentence = Sentence(f"{{}} and {{}}, {status}, score {{:.2f}}.", node, other, terms.sum())
        if terms.max() > 0:
            sentence += Sentence("Their difference in {} draws them together.", terms.idxmax())
        if terms.min() < 0:
            sentence += Sentence("What holds them apart most is {}.", terms.idxmin())
        if not terms.any():
            sentence += "They agree in every field."
        described = net.attributes.iloc[[net.index_of(node), net.index_of(other)]].astype(object)
        values = described.T.map(as_text).reindex(terms.index).to_numpy()
        table = pd.DataFrame(
            {
                "field": terms.index,
                # The spaces keep these headings apart, whatever the nodes are called.
                f"{node} ": values[:, 0],
                f"{other}  ": values[:, 1],
                "part of the score": terms.to_numpy(),
            }
        )
        candidates = self.suggestions
        return {
            "sentence": sentence,
            "terms": lambda: plots.plot_explanation(terms),
            "attributes": Table(table, formats={"part of the score": ".2f"}),
            "candidates": Table(
                _ranked(candidates).drop(columns="links"),
                formats={"score": ".2f"},
                picks=candidates["node"],
                marked=candidates["node"] == other,
            ),
            "candidates.title": f"New links for {node}",
        }

    def code(self) -> str:
        return (
            f"terms = model.explain({self.node!r}, {self.other!r})\nprint(terms{_PRINT.format('')})"
        )


class Values:
    def __init__(self, settings: LinksSettings, model: "LinkModel", by_importance: Any) -> None:
        self.fields = _fields_in_order(model, by_importance)
        self.field = settings.field if settings.field in self.fields else self.fields[0]
        self.table = model.affinities(self.field)

    def draw(self) -> dict[str, Any]:
        first, second = np.triu_indices(len(self.table))
        labels = self.table.index
        pairs = pd.DataFrame(
            {
                "value": labels[first],
                "with": labels[second],
                "affinity": self.table.to_numpy()[first, second],
            }
        ).sort_values("affinity", ascending=False, kind="stable")
        return {
            "sentence": Sentence(
                "In {}, the strongest pull is {} with {} ({:+.2f}), "
                "and the strongest push is {} with {} ({:+.2f}).",
                self.field,
                *pairs.iloc[0],
                *pairs.iloc[-1],
            ),
            "affinities": lambda: plots.plot_affinities(self.table),
            "affinities.note": "A pair's score, less what each value scores on average. "
            "A field with many values shows its commonest.",
            "pairs": Table(pairs, formats={"affinity": "+.2f"}),
            "field": Options(self.fields, shown=self.field),
        }

    def code(self) -> str:
        return (
            f"table = model.affinities({self.field!r})\n"
            'print(f"from {table.min(axis=None):+.2f} to {table.max(axis=None):+.2f}")'
        )


class Newcomer(NewcomerForm):
    def __init__(self, settings: LinksSettings, model: "LinkModel", by_importance: Any) -> None:
        super().__init__(model, settings.newcomer)
        self.fields = _fields_in_order(model, by_importance)
        self.favour_popular = settings.popular

    def suggest(self, k: int = _ROWS) -> pd.DataFrame:
        return self.model.suggest(self.values, k, favour_popular=self.favour_popular)

    def draw(self) -> dict[str, Any]:
        form = {"newcomer": Form(self.questions)}
        try:
            found = self.suggest()
        except InputError as error:
            return form | {"sentence": str(error), "matches": "Correct the form to see them."}
        best = found.iloc[0]
        sentence = Sentence("The newcomer's likeliest link is {}.", best["node"])
        if best["tied"] > 1:
            sentence = Sentence(
                "{:,} nodes tie for first place; the best linked of them is {}.",
                best["tied"],
                best["node"],
            )
        table = _ranked(found)
        attributes = self.model.network_.attributes
        columns = [field for field in self.fields if field in attributes] or attributes
        for column in list(columns)[:_SHOWN_ATTRIBUTES]:
            values = attributes.loc[found.index, column].astype(object).map(as_text)
            table.insert(len(table.columns) - 3, f"{column} ", values)
        return form | {
            "sentence": sentence,
            "matches": Table(table, formats={"score": ".2f"}),
            "matches.note": "The score is −D"
            + (" + log(1 + links)" if self.favour_popular else "")
            + ". Tied nodes share a rank, the best linked first.",
        }

    def code(self) -> str:
        options = ", favour_popular=True" * self.favour_popular
        return (
            f"found = model.suggest({self.values!r}, k={_ROWS}{options})\n"
            f'print(found[["rank", "node", "score"]]{_PRINT.format("index=False, ")})'
        )


def _fields_in_order(model: "LinkModel", by_importance: Any) -> list[str]:
    ranked = [field for field in by_importance if field in model.fields_]
    return list(dict.fromkeys([*ranked, *model.fields_]))


def _ranked(suggestions: pd.DataFrame) -> pd.DataFrame:
    ties = suggestions["tied"].astype("Int64").where(suggestions["tied"] > 1)
    return suggestions.assign(tied=ties)[["rank", "node", "links", "tied", "score"]]
