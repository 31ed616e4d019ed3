"""Reading a fitted metric: a pair's terms, a field's affinities, and a picture of all nodes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ._link_scorer import LinkScorer
from ._node_features import ColumnEncoding, Encoding, NodeFeatures, dense

REMAINDER = "(the rest)"
_CONTEXTS = 16
_NODES_TO_FIT_AXES = 5_000
_QUANTILES = 8
_FEWEST_HOLDERS = 5
_BLOCK_ROWS = 20_000


def pair_terms(scorer: LinkScorer, first: NodeFeatures, second: NodeFeatures) -> pd.Series:
    """−δ_gᵀ(Mδ)_g for each field g, less its penalty if both nodes leave it blank."""
    score = scorer.scores(scorer.prepare(first), scorer.prepare(second)).item()
    first, second = scorer.expand(first), scorer.expand(second)
    gap = dense(first.matrix - second.matrix)
    parts = gap * np.array([first.groups == field for field in first.fields])
    # 4·aᵀMb = (a + b)ᵀM(a + b) − (a − b)ᵀM(a − b): no need to form M, behind a projection or not.
    values = (scorer.score_gaps(gap + parts) - scorer.score_gaps(gap - parts)) / 4
    terms = pd.Series(np.where(parts.any(axis=1), values, 0.0), first.fields, name="term")
    for field, penalty in scorer.blank_penalties.items():
        terms[field] -= penalty * (first.blanks[field] & second.blanks[field]).item()
    remainder = score - terms.sum()
    if abs(remainder) > 1e-9 * max(terms.abs().sum(), 1):
        terms[REMAINDER] = remainder
    return terms.rename_axis("field")


def field_levels(
    encoding: Encoding, nodes: NodeFeatures, field: str, limit: int
) -> tuple[list[str], np.ndarray]:
    """A field's commonest values or its bins: their labels, and their features within the field."""
    inside = nodes.groups == field
    values = nodes.matrix[:, inside]
    if isinstance(encoding, ColumnEncoding):
        labels, rows = encoding.encoder.levels(field)
        kept = np.arange(len(labels))
        if len(labels) > limit:
            # A level's features that are its alone tell how many nodes hold it.
            marks = sparse.csr_array(rows != 0, dtype=np.float64)
            own = marks @ sparse.diags_array(1.0 * (marks.sum(axis=0) == 1))
            holders = own @ np.asarray((values != 0).sum(axis=0)).ravel()
            # Of a value that hardly anyone holds, M knows only its prior.
            count = min(limit, max(2, (holders >= _FEWEST_HOLDERS).sum()))
            kept = np.sort(np.argsort(-holders, kind="stable")[:count])
        return [str(labels[level]) for level in kept], dense(rows[kept])
    if inside.sum() == 1:
        shares = np.linspace(0, 1, 2 * min(limit, _QUANTILES) + 1)[1::2]
        points = np.unique(np.quantile(dense(values), shares, method="nearest"))
        return [f"{point:.6g}" for point in points], points[:, None]
    holders = np.asarray((values != 0).sum(axis=0)).ravel()
    commonest = np.argsort(-holders, kind="stable")[:limit]
    rows = np.zeros((commonest.size, inside.sum()))
    rows[np.arange(commonest.size), commonest] = 1
    return nodes.names[inside][commonest].tolist(), rows


def value_affinities(
    scorer: LinkScorer, nodes: NodeFeatures, field: str, levels: np.ndarray
) -> np.ndarray:
    """The score of each pair of values, less what each value scores with the others on average.

    That leaves what is particular to the pair. The other fields are borrowed from random nodes;
    they cancel out, except through products of fields.
    """

    def with_each_level(row: int) -> Any:
        matrix = np.repeat(dense(nodes.matrix[[row]]), len(levels), axis=0)
        matrix[:, nodes.groups == field] = levels
        return scorer.prepare(replace(nodes, matrix=sparse.csr_array(matrix))).matrix

    contexts = 1 if scorer.products is None else _CONTEXTS
    pairs = np.random.default_rng(0).integers(len(nodes), size=(contexts, 2))
    scores = np.mean(
        [scorer.metric.score_links(with_each_level(u), with_each_level(v)) for u, v in pairs], 0
    )
    scores = (scores + scores.T) / 2
    return scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()


def principal_embedding(metric: Any, X: Any, n_components: int) -> np.ndarray:
    """The metric's embedding on its principal axes. Axes that it lacks are zero."""
    from sklearn.decomposition import PCA

    n = X.shape[0]
    sample = metric.transform(X[np.random.default_rng(0).permutation(n)[:_NODES_TO_FIT_AXES]])
    count = min(n_components, *sample.shape)
    coordinates = np.zeros((n, n_components))
    if abs(sample[1:] - sample[:-1]).max() == 0:
        return coordinates
    if count == min(sample.shape):
        sample = dense(sample)
    axes = PCA(count, random_state=0).fit(sample)
    for start in range(0, n, _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        coordinates[block, :count] = axes.transform(metric.transform(X[block]))
    return coordinates
