"""Testing a link model on nodes that it has never seen."""

from collections.abc import Callable, Iterable
from typing import Any

from joblib import Parallel, delayed
from sklearn.base import clone

from spml_explore.data import InputError, Network
from spml_explore.data._options import check_number

from ._baselines import check_baselines
from ._link_model import LinkModel
from ._results import LinkEvaluation
from ._trial import DEFAULT_BASELINES, LinkTrial, UnusableSplitError, check_shuffles


def evaluate_links(
    model: Any,
    net: Network,
    *,
    n_splits: int = 5,
    test_size: float = 0.2,
    baselines: Iterable[str] = DEFAULT_BASELINES,
    n_shuffles: int | str = "auto",
    max_queries: int | str | None = "auto",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> LinkEvaluation:
    """Hold nodes out, refit the model on the rest, and see how well it ranks their links.

    Split s holds out the first ``test_size`` of ``default_rng(s).permutation(n)``. Each held-out
    node with a link ranks all other nodes, and its AUC counts a tie as half.

    Parameters
    ----------
    model : LinkModel, or an estimator to put in one
        It is cloned for each split, and need not be fitted.
    baselines : iterable of str
        Any of "euclidean", "degree", "svm", "trees", "rtm" and "ddml".
    n_shuffles : int or "auto"
        How often each field is shuffled to measure its importance. 0 skips that, and 1 is a
        quick glance on a small sample, with no interval.
    max_queries : int, "auto" or None
        The most held-out nodes to test in a split. "auto" tests all of them in a network of up to
        10,000 nodes, and a random sample of at least 200 in a larger one. None tests all.
    random_state : int
        The first split's s; the others count up from it.
    n_jobs : int, optional
        How many splits to run at once. ``joblib.parallel_config`` chooses where they run.
    progress : callable, optional
        Called with the number of splits done and their total.
    """
    check_number(n_splits, "n_splits", at_least=1, whole=True)
    check_number(random_state, "random_state", at_least=0, whole=True)
    check_shuffles(n_shuffles)
    settings = clone(model) if isinstance(model, LinkModel) else LinkModel(model)
    split_options = {"test_size": test_size, "max_queries": max_queries}
    test_options = {"baselines": check_baselines(baselines), "n_shuffles": n_shuffles}
    outcomes = Parallel(n_jobs, return_as="generator")(
        delayed(_run_split)(
            settings, net, split_options | {"split": random_state + split}, test_options
        )
        for split in range(n_splits)
    )
    results, skipped = [], {}
    for split, outcome in enumerate(outcomes):
        if isinstance(outcome, str):
            skipped[split] = outcome
        else:
            results.append(outcome)
        if progress is not None:
            progress(split + 1, n_splits)
    if not results:
        raise InputError(f"The network has too few nodes or links to test a model. {skipped[0]}")
    result = LinkEvaluation.combine(results)
    result.notes += [f"Split {split} was skipped. {reason}" for split, reason in skipped.items()]
    return result


def _run_split(
    model: LinkModel, net: Network, split_options: dict[str, Any], test_options: dict[str, Any]
) -> LinkEvaluation | str:
    """The split's result, or why it has none."""
    try:
        trial = LinkTrial(model, net, **split_options)
    except UnusableSplitError as error:
        return str(error)
    return trial.fit().evaluate(**test_options)
