"""The DDML estimator."""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.optimize import isotonic_regression
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted

from ..data._errors import InputError
from ..data._report import count_of
from ._base import MetricLearner
from ._connectivity import adjacency_of
from ._degree_descent import DegreeDescent, DegreePlan, in_degrees
from ._forms import Metric
from ._matching import cheapest_graph
from ._spml import SPML, _check_steps, draw_seed
from ._triplets import TripletSampler, compact

MAX_PREDICTED_NODES = 1_000
MAX_PREDICTED_LINKS = 10_000
# S has a column a degree, up to these sizes. A hub's further links all count as the last.
_MOST_DEGREES, _MOST_PREFERENCES = 1_000, 2**24
# The traits' size, over the mean squared distance. Larger, and S learns the nodes by heart;
# smaller, and it cannot hold them to their degrees. It shrinks as features outnumber nodes.
_REACH = 0.3
_BLOCK = 1_000
# A fit has converged if its second half put less than this share more triplets in order.
_SETTLED_GAIN = 0.01
_PROBE_TRIPLETS = 1_000


class DDML(MetricLearner):
    """Degree distributional metric learning: a metric, and how many links each node wants.

    A graph costs the sum of its links' distances D, less each node's gains: xᵀs₁ for its first
    link, xᵀs₂ for its second, and so on. M and the vectors s are learned so that moving one end
    of a true link would raise that cost (Huang, Shaw and Jebara, 2011).

    Parameters
    ----------
    metric : "auto", "full" or "diagonal"
    alpha, prior, n_steps, batch_size, random_state
        As in :class:`SPML`, which chooses whatever is "auto".

    Attributes
    ----------
    metric_, alpha_, prior_, planned_steps_, n_steps_, converged_
        As in :class:`SPML`.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **{
            name: SPML._parameter_constraints[name]
            for name in ["alpha", "prior", "n_steps", "batch_size", "random_state"]
        },
        "metric": [StrOptions({"auto", "full", "diagonal"})],
    }

    def __init__(
        self,
        *,
        metric: str = "auto",
        alpha: float | str = "auto",
        prior: float | str = "auto",
        n_steps: int | str = "auto",
        batch_size: int = 10,
        random_state: Any = None,
    ) -> None:
        self.metric = metric
        self.alpha = alpha
        self.prior = prior
        self.n_steps = n_steps
        self.batch_size = batch_size
        self.random_state = random_state

    def fit(self, X: Any, A: Any) -> Self:
        """Learn M and S from features X and adjacency A. In a directed A, degree is in-degree."""
        X, sampler = self._prepare(X, A, restart=True)
        n_steps, probe = self.planned_steps_, sampler.draw(0, _PROBE_TRIPLETS)
        self._descent.advance(X, sampler, n_steps // 2)
        halfway = _in_order(self._descent.metric(), X, probe)
        self._descent.advance(X, sampler, n_steps - n_steps // 2)
        self._publish()
        self._price_links(X, sampler)
        gains = _in_order(self._metric, X, probe) * 1.0 - halfway
        allowed = _SETTLED_GAIN + 3 * gains.std() / np.sqrt(len(gains))
        enough = n_steps * self.batch_size >= _PROBE_TRIPLETS
        self.converged_ = bool(enough and gains.mean() <= allowed)
        if not self.converged_:
            message = f"DDML had not settled after {count_of(n_steps, 'step')}. Raise n_steps."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: Any, A: Any, n_steps: int | None = None) -> Self:
        """Take more steps. Twice 50 equal 100, and the first call settles what is "auto"."""
        _check_steps(n_steps)
        X, sampler = self._prepare(X, A, restart=not self.__sklearn_is_fitted__())
        self._descent.advance(X, sampler, self.planned_steps_ if n_steps is None else n_steps)
        self._publish()
        self._price_links(X, sampler)
        return self

    def score_links(self, X_query: Any, X_candidates: Any, *, degrees: Any = None) -> np.ndarray:
        """−D from each query (a row) to each candidate (a column). Higher is likelier.

        Given the candidates' present ``degrees``, what each gains from one more link is added.
        """
        scores = super().score_links(X_query, X_candidates)
        if degrees is not None:
            degrees = np.asarray(degrees)
            if degrees.shape != scores.shape[1:] or not np.all(degrees >= 0):
                raise InputError(f"degrees must hold {scores.shape[1]:,} counts, one a candidate.")
            next_link = degrees.clip(max=self._preferences.shape[1] - 1).astype(np.intp)
            for rows, gains in self._gains_in_blocks(self._check_rows(X_candidates)):
                scores[:, rows] += gains[np.arange(len(gains)), next_link[rows]]
        return scores

    def link_gains(self, X: Any) -> np.ndarray:
        """What each node (a row) gains from its first link, its second and so on, never rising."""
        return np.vstack([gains for _, gains in self._gains_in_blocks(self._check_rows(X))])

    def predict_degrees(self, X: Any) -> np.ndarray:
        """How many links each node wants, from its own features alone."""
        blocks = self._gains_in_blocks(self._check_rows(X))
        return np.concatenate([(gains > self._prices).sum(axis=1) for _, gains in blocks])

    def predict_graph(self, X: Any, *, n_links: int | None = None) -> sparse.csr_array:
        """The undirected graph on these nodes with the least total distance less total gain.

        It has ``n_links`` links: by default, as many as ``predict_degrees`` adds up to. The
        optimum is exact, and the limits are 1,000 nodes and 10,000 links.
        """
        X = self._check_rows(X)
        n = X.shape[0]
        if n > MAX_PREDICTED_NODES:
            raise InputError(
                f"predict_graph's limit is {MAX_PREDICTED_NODES:,} nodes, but X has {n:,}. "
                "Use predict_degrees and score_links, which have no limit."
            )
        gains = self.link_gains(X)[:, : n - 1]
        most = min(gains.size // 2, MAX_PREDICTED_LINKS)
        if n_links is None:
            n_links = int((gains > self._prices[: n - 1]).sum()) // 2
        if not isinstance(n_links, Integral) or not 0 <= n_links <= most:
            raise InputError(
                f"On these nodes predict_graph's limit is {most:,} links, so it cannot place "
                f"{n_links!r}. Pass a whole number from 0 to {most:,} as n_links."
            )
        distances = self._metric.distances(X, X)
        links = cheapest_graph((distances + distances.T) / 2, gains, n_links)
        return adjacency_of(links, n, directed=False)

    def _prepare(self, X: Any, A: Any, *, restart: bool) -> tuple[Any, TripletSampler]:
        X, links = self._check_graph(X, A, reset=restart)
        if restart:
            self._validate_params()
            plan, self.planned_steps_ = _settle(X, links, self.get_params())
            self._descent = DegreeDescent(plan)
        return compact(X), TripletSampler(links, self._descent.plan.seed)

    def _publish(self) -> None:
        plan = self._descent.plan
        self._metric, self._preferences = self._descent.metric(), self._descent.preferences()
        self.metric_, self.alpha_, self.prior_ = plan.form, plan.alpha, plan.prior
        self.n_steps_ = self._descent.n_steps
        self.converged_ = self.n_steps_ >= self.planned_steps_

    def _gains_in_blocks(self, X: Any) -> Iterator[tuple[slice, np.ndarray]]:
        for start in range(0, X.shape[0], _BLOCK):
            rows = slice(start, start + _BLOCK)
            # Training projects one node at a time, which leaves the others only nearly concave.
            raw = self._descent.plan.traits(X[rows]) @ self._preferences
            yield rows, np.array([isotonic_regression(row, increasing=False).x for row in raw])

    def _price_links(self, X: Any, sampler: TripletSampler) -> None:
        """Set the gain at which a node takes its bth link, so that as many take it as have it."""
        sample = np.random.default_rng(sampler.seed).permutation(X.shape[0])[:_BLOCK]
        _, gains = next(self._gains_in_blocks(X[sample]))
        nth_link = np.arange(gains.shape[1])
        without = (in_degrees(sampler.links)[sample, None] <= nth_link).sum(axis=0)
        rising = np.pad(np.sort(gains, axis=0), [(1, 0), (0, 0)], constant_values=-np.inf)
        self._prices = rising[without, nth_link]

    def _to_stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The fitted model as JSON values and arrays. Saved models hold these: only add to them."""
        check_is_fitted(self)
        options = {name: np.asarray(value).tolist() for name, value in self.get_params().items()}
        if not isinstance(self.random_state, Integral):
            options["random_state"] = None
        plan = dict(vars(self._descent.plan))
        arrays = {
            "scale": plan.pop("scale"),
            "centre": plan.pop("centre"),
            "metric_sums": self._descent.metric_sums,
            "preference_sums": self._descent.preference_sums,
            "prices": self._prices,
        }
        progress = [int(self.n_steps_), int(self.planned_steps_), bool(self.converged_)]
        return {"options": options, "plan": plan, "progress": progress}, arrays

    @classmethod
    def _from_stored(cls, record: dict[str, Any], arrays: Any) -> Self:
        model = cls(**record["options"])
        plan = DegreePlan(scale=arrays["scale"], centre=arrays["centre"], **record["plan"])
        descent = model._descent = DegreeDescent(plan)
        descent.metric_sums[:] = arrays["metric_sums"]
        descent.preference_sums[:] = arrays["preference_sums"]
        descent.n_steps, model.planned_steps_, converged = record["progress"]
        model._publish()
        model.n_features_in_, model.converged_ = len(plan.scale), converged
        model._prices = arrays["prices"]
        return model


def _settle(X: Any, links: sparse.csr_array, options: dict[str, Any]) -> tuple[DegreePlan, int]:
    """The plan and its number of steps. Whatever is "auto" is as SPML would choose it."""
    seed = draw_seed(options["random_state"])
    tuned = SPML(**options).set_params(whiten=False, random_state=seed)
    tuned.partial_fit(X, links, n_steps=0)
    # Only columns with no zeros are centred, so that sparse features stay sparse.
    filled = (X != 0).sum(axis=0) == X.shape[0]
    affordable = max(2, _MOST_PREFERENCES // X.shape[1])
    plan = DegreePlan(
        form=tuned.metric_,
        scale=tuned.scale_,
        centre=np.where(filled, X.mean(axis=0, dtype=np.float64), 0.0),
        reach=_REACH * tuned._descent.plan.spread * X.shape[0] / sum(X.shape),
        alpha=tuned.alpha_,
        prior=tuned.prior_,
        batch_size=int(options["batch_size"]),
        n_degrees=int(min(in_degrees(links).max() + 1, _MOST_DEGREES, affordable)),
        seed=seed,
    )
    return plan, tuned.planned_steps_


def _in_order(metric: Metric, X: Any, triplets: np.ndarray) -> np.ndarray:
    """For each triplet, whether the neighbour is nearer than the non-neighbour."""
    nodes, neighbours, others = (X[column] for column in triplets.T)
    return metric.lengths(nodes - neighbours) < metric.lengths(nodes - others)
