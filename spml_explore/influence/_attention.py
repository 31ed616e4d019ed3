"""How well each measure of influence predicts the attention that later items get."""

import numpy as np
import pandas as pd
from scipy import stats

from ..data._errors import InputError
from ..data._options import check_number
from ..data._posts import SocialLog
from ..data._report import count_of
from ._constructions import influence_graph
from ._ranking import rank_influence

_FEWEST_ITEMS = 10
_N_BINS = 10
_CEILING = 0.999
_N_RESAMPLES = 200


def evaluate_influence(
    log: SocialLog,
    *,
    construction: str = "auto",
    min_items: int = 3,
    smoothing: float = 0.0,
    test_size: float = 0.3,
    n_early: int = 1,
    random_state: int | None = 0,
) -> pd.DataFrame:
    """Score users on the past, and predict how many users will post each of the newest items.

    The newest ``test_size`` of the items are held out, and scores are fitted to the posts made
    before the first of them. An item's prediction is the mean score of its first ``n_early``
    posters; its attention is the number of users who post it after them. The first three
    options are ``influence_graph``'s.

    Returns
    -------
    pandas.DataFrame
        A row a measure. ``spearman`` is the rank correlation of prediction and attention, and
        ``low`` and ``high`` bound its 95% bootstrap interval. ``ceiling_r2`` is the R² of the log
        99.9th percentile of attention on the log prediction, over ten bins: it says how well a
        measure predicts the most that an item can get. ``items`` counts the held-out items.
    """
    check_number(test_size, "test_size", above=0, below=1)
    check_number(n_early, "n_early", at_least=1, whole=True)
    if not (log.has("item") and log.has("time")):
        raise InputError("Holding out the newest items needs each post's item and time.")
    posts = log.posts.assign(position=log.positions()).dropna(subset=["item", "time"])
    if log.has("repost_of"):
        # Times are often whole days, and within one an original precedes its reposts.
        posts = posts.sort_values("repost_of", key=pd.notna, kind="stable")
    posts = posts.sort_values("time", kind="stable")
    births = posts.drop_duplicates("item").set_index("item")["time"]
    cut = births.iloc[min(int(len(births) * (1 - test_size)), len(births) - 1)]
    held_out = births.index[births >= cut]
    if min(len(held_out), len(births) - len(held_out)) < _FEWEST_ITEMS:
        raise InputError(
            f"Of the log's {count_of(len(births), 'item')}, {len(held_out):,} would be held out. "
            f"An evaluation needs at least {_FEWEST_ITEMS} on each side of the cut in time."
        )

    past = SocialLog(log.follows, posts[posts["time"] < cut])
    graph = influence_graph(
        past, construction=construction, min_items=min_items, smoothing=smoothing
    )
    scores = rank_influence(graph).drop(columns=["Passivity", "Component"])
    future = posts[posts["item"].isin(held_out)].drop_duplicates(["item", "user"])
    early = future.groupby("item").head(n_early)
    predictions = scores.iloc[early["position"]].groupby(early["item"].to_numpy()).mean()
    attention = (future.groupby("item").size() - n_early).clip(lower=0)[predictions.index]
    rows = {
        measure: _judge(predicted.to_numpy(), attention.to_numpy(), random_state)
        for measure, predicted in predictions.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("measure")


def _judge(predicted: np.ndarray, attention: np.ndarray, seed: int | None) -> dict[str, float]:
    # Scores that differ only by the solver's rounding are ties.
    ranks = stats.rankdata(predicted.astype(np.float32)), stats.rankdata(attention)
    rng, n = np.random.default_rng(seed), len(attention)
    draws = (rng.integers(n, size=n) for _ in range(_N_RESAMPLES))
    resampled = [_correlation(ranks[0][draw], ranks[1][draw]) for draw in draws]
    low, high = np.quantile(resampled, [0.025, 0.975])
    return {
        "spearman": _correlation(*ranks),
        "low": low,
        "high": high,
        "ceiling_r2": _ceiling_r2(predicted, attention),
        "items": n,
    }


def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's r, and 0 for a constant, which predicts nothing."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) > 0 and np.ptp(y) > 0 else 0.0


def _ceiling_r2(predicted: np.ndarray, attention: np.ndarray) -> float:
    scored = predicted > 0
    items = pd.DataFrame({"score": np.log(predicted[scored]), "attention": attention[scored]})
    bins = items.groupby(np.ceil(items["score"].rank(pct=True) * _N_BINS))
    if bins.ngroups < 3:
        return np.nan
    ceilings = np.log1p(bins["attention"].quantile(_CEILING))
    return _correlation(bins["score"].mean().to_numpy(), ceilings.to_numpy()) ** 2
