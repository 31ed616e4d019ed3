"""The cards of the Learning and Compare views, and the code that reproduces them."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from spml_explore.data import Network
from spml_explore.plots import links as plots

from .._content import Html, Options, Sentence, Table, escape
from ._learning import Comparison, Frame
from ._settings import LinksSettings

_SHOWN_FEATURES = 12
_ANSWERS = re.compile(r"“(.+?)”|(\d\.\d\d)")


def answer(frame: Frame) -> Sentence:
    result = frame.result
    if not frame.splits_done:
        return Sentence(
            "Learning… Held-out AUC is {:.2f} at step {:,}, against {:.2f} for plain distance.",
            result.auc,
            frame.history[-1].step,
            result.baseline_auc,
        )
    values = [field or number for field, number in _ANSWERS.findall(result.headline)]
    plain_parts = _ANSWERS.split(result.headline)[::3]
    template = "{}".join(part.replace("{", "{{").replace("}", "}}") for part in plain_parts)
    sentence = Sentence(template, *values)
    # The headline gives the gravest warning itself.
    return sentence + " ".join(w for w in result.warnings if w[:20] != result.headline[:20])


def default_node(frame: Frame) -> str:
    """A held-out node with enough links to be worth looking at."""
    net, names = frame.recipe.net, frame.trials[0].held_out[:50]
    degrees = {name: net.adjacency[[net.index_of(name)]].nnz for name in names}
    return sorted(names, key=degrees.__getitem__)[len(names) * 3 // 4]


def draw_learning(settings: LinksSettings, frame: Frame, node: str) -> dict[str, Any]:
    net, trial, result = frame.recipe.net, frame.trials[0], frame.result
    model, importance = trial.model, result.importance
    weights = model.feature_weights()
    sizes = weights["field"].value_counts()
    fields = [field for field in importance.index if field in sizes]
    field = settings.field if settings.field in fields else fields[0]
    colours = _columns_to_colour_by(net, fields)
    colour = settings.colour if settings.colour in colours else next(iter(colours), "")
    n_splits = len(frame.trials)
    queries = result.scores.loc[result.scores["method"] == result.method, "queries"]
    solver, step = frame.solver, frame.history[-1].step
    later = f"At step {solver.n_steps_:,}. " * (solver.n_steps_ != step)
    of_first = "First split. " * (n_splits > 1)
    return {
        "step": f"Step {step:,}" if n_splits == 1 else f"{n_splits} splits",
        "roc": lambda: plots.plot_roc(result),
        "roc.note": (
            f"Mean ROC and AUC of {queries.iloc[0]:,} {'sampled ' * bool(result.notes)}nodes."
            if n_splits == 1
            else f"Mean ROC and AUC over {n_splits} splits."
        ),
        "steps": lambda: plots.plot_learning_curve(
            *zip(*frame.history, strict=True),
            baseline=result.scores.query("method == 'Euclidean'")["auc"].iloc[0],
            last_step=frame.last_step,
        ),
        "steps.note": f"{of_first}M is {solver.metric_.replace('_', ' ')}, "
        f"on {solver.n_features_in_:,} features; λ = {solver.alpha_:.2g}.",
        "importance": lambda: plots.plot_importance(result, measure=settings.measure),
        "importance.note": "Click a bar to open it."
        + " Lines are 95% intervals." * (frame.splits_done > 0 and settings.measure == "fall"),
        "features": lambda: plots.plot_feature_weights(
            weights, field, max_features=_SHOWN_FEATURES
        ),
        "features.title": f"Inside {field}",
        "features.note": (later or of_first)
        + (
            f"The {_SHOWN_FEATURES} heaviest of {sizes[field]:,} features."
            if sizes[field] > _SHOWN_FEATURES
            else "Below 0, opposites attract."
        ),
        "embedding": lambda: plots.plot_embedding(
            model.embedding(),
            colour=net.attributes[colour] if colour else None,
            selected=node,
            max_nodes=800 if frame.splits_done else 400,
        ),
        "embedding.note": f"{later}The learned space, projected." + " Click a node." * (not later),
        "suggestions": lambda: _two_lists(trial.suggest(node), trial.suggest(node, plain=True)),
        "suggestions.title": f"Suggested for {node}",
        "suggestions.note": later
        + ("Held out" if node in trial.held_out else "Not a tested node")
        + f". ✓ marks its {net.adjacency[[net.index_of(node)]].nnz:,} true links; = a tie.",
        "colour": Options(colours or {"": "nothing"}, shown=colour),
    }


def learning_code(frame: Frame) -> str:
    if not frame.splits_done:
        return (
            f"trial = LinkTrial(model, net, split={frame.recipe.seed + frame.split})\n"
            f"result = trial.partial_fit({frame.history[-1].step}).evaluate()\n"
            'print(f"AUC {result.auc:.2f}, against {result.baseline_auc:.2f} for plain distance")'
        )
    baselines = ["euclidean", "degree", "svm", *frame.rivals]
    options = {"baselines": baselines} if frame.rivals else {}
    return (
        f"result = {frame.recipe.evaluation_code(frame.splits_done, **options)}\n"
        "print(result.headline)  # the tables are result.scores, .roc and .importance"
    )


def draw_comparison(comparison: Comparison, titles: Mapping[str, str]) -> dict[str, Any]:
    results = {titles[name]: result for name, result in comparison.results.items()}
    leaders = {name: next(iter(result.explains), "nothing") for name, result in results.items()}
    table = pd.DataFrame(
        {
            "network": list(results),
            "explained best by": list(leaders.values()),
            "nodes": [len(recipe.net) for recipe in comparison.recipes.values()],
            "links": [recipe.net.n_links for recipe in comparison.recipes.values()],
            "SPML's AUC": [result.auc for result in results.values()],
            "plain distance's": [result.baseline_auc for result in results.values()],
        }
    )
    where = table.groupby("explained best by", sort=False)["network"].agg(", ".join)
    template = "; ".join(["{} in {}"] * len(where))
    formats = {"nodes": ",", "links": ",", "SPML's AUC": ".3f", "plain distance's": ".3f"}
    return {
        "sentence": Sentence(
            f"What explains links best: {template}.", *(x for item in where.items() for x in item)
        ),
        "falls": lambda: plots.plot_comparison(results),
        "weights": lambda: plots.plot_comparison(results, measure="weight"),
        "scores": Table(table, formats=formats),
    }


def _columns_to_colour_by(net: Network, fields: list[str]) -> list[str]:
    """The columns of attributes, the most important first."""
    columns = net.attributes.columns
    return list(dict.fromkeys([*(field for field in fields if field in columns), *columns]))


def _two_lists(learned: pd.DataFrame, plain: pd.DataFrame) -> Html:
    def cell(row: Any) -> str:
        name = escape(row.node)
        rank = f'<span class="muted">{row.rank}{"=" * (row.tied > 1)}</span>'
        marks = f'tabindex=0 title="{name}" data-pick="{name}"{" class=marked" * row.linked}'
        return f"<td {marks}>{rank} {'✓ ' * row.linked}{name}</td>"

    head = "".join(
        f"<th width=50%>{label}: {table['linked'].sum()} of {len(table)}</th>"
        for label, table in [("Learned", learned), ("Plain distance", plain)]
    )
    rows = zip(learned.itertuples(), plain.itertuples(), strict=True)
    body = "".join(f"<tr>{cell(left)}{cell(right)}</tr>" for left, right in rows)
    parts = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    return Html(f'<table style="line-height:1.1;table-layout:fixed">{parts}</table>')
