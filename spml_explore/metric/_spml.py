"""The SPML estimator."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from ..data._errors import InputError
from ..data._report import count_of
from ._base import MetricLearner, check_features
from ._crawl import Crawl
from ._descent import Descent, Plan
from ._forms import FORMS
from ._posing import NODES_A_WHITENED_FEATURE, Request
from ._triplets import TripletSampler, chunks, compact
from ._tuning import settle, settle_without_graph
from ._units import find_whitener
from ._validation import draw_panels, panel_aucs

_AUTO = StrOptions({"auto"})
_CRAWL_TRIPLETS = 200

# A fit has converged if the second half of its steps raised the training AUC by less than this.
_SETTLED_GAIN = 0.01
_PROBE_TRIPLETS = 3000
_FEWEST_TRIPLETS = 1000


def _check_steps(n_steps: object) -> None:
    if n_steps is not None and not (isinstance(n_steps, Integral) and int(n_steps) >= 0):
        raise InputError(f"n_steps must be a whole number, 0 or more, but it is {n_steps!r}.")


def draw_seed(random_state: Any) -> int:
    """One number that stands for all the randomness of a fit."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31))


class SPML(MetricLearner):
    """Structure preserving metric learning: a distance under which linked nodes are near.

    It learns M in D(i,j) = (xᵢ − xⱼ)ᵀM(xᵢ − xⱼ) by stochastic descent on

        (λ/2)‖M − cI‖² + mean max(0, D(i,j) − D(i,k) + 1)

    over triplets of a node i, a neighbour j and a non-neighbour k (Shaw, Huang and Jebara, 2011).
    X and A may be dense, sparse or memory-mapped.

    Parameters
    ----------
    metric : "auto", "full", "diagonal" or "low_rank"
        The form of M. "auto" is full where that is affordable, and low rank if ``rank`` is given.
    rank : int or None
        The rows of L in a low-rank M = LᵀL; by default 16. Its penalty is (λ/2)‖L‖², with no prior.
    alpha : float or "auto"
        λ. "auto" chooses it, and whatever else is "auto", on held-out training nodes. Given a
        number, nothing is searched.
    prior : float or "auto"
        c, the weight of the plain distance that M is drawn towards.
    scale : "auto", bool or array
        What to divide each feature by while learning; M is returned in the original units. True
        puts the columns on a common scale. "auto" does so if it ranks held-out links better, and
        never when ``alpha`` is given.
    whiten : "auto" or bool
        Whether to decorrelate the features too while learning. "auto" tries that for up to 128
        dense features, and never when ``alpha`` is given.
    n_steps : int or "auto"
    batch_size : int
        Triplets a step.
    psd : bool
        Whether to keep M positive semidefinite. If not, opposites can attract.
    average : bool
        Whether to return an average of the iterates, the latest weighing most, or the last one.
    memory : int or None
        Holds the step 1/(λt) at 1/(λ · memory) from then on, so that M forgets in about that many
        steps and can follow a network that changes.
    n_jobs : int or None
        Workers for the search, through joblib. The result does not depend on it.
    random_state : int, Generator, RandomState or None

    Attributes
    ----------
    metric_, alpha_, prior_, scale_, whiten_, planned_steps_
        The settled options. Passing them back, with the same seed, repeats the fit.
    n_steps_ : int
        The steps taken so far.
    converged_ : bool
        After ``fit``, whether the training AUC had stopped rising. After a partial fit, whether
        the planned steps have been taken.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "metric": [StrOptions({"auto", *FORMS})],
        "rank": [Interval(Integral, 1, None, closed="left"), None],
        "alpha": [Interval(Real, 0, None, closed="neither"), _AUTO],
        "prior": [Interval(Real, 0, None, closed="left"), _AUTO],
        "scale": ["array-like", "boolean", _AUTO],
        "whiten": ["boolean", _AUTO],
        "n_steps": [Interval(Integral, 1, None, closed="left"), _AUTO],
        "batch_size": [Interval(Integral, 1, None, closed="left")],
        "psd": ["boolean"],
        "average": ["boolean"],
        "memory": [Interval(Integral, 2, None, closed="left"), None],
        "n_jobs": [Integral, None],
        "random_state": ["random_state", np.random.Generator],
    }

    def __init__(
        self,
        *,
        metric: str = "auto",
        rank: int | None = None,
        alpha: float | str = "auto",
        prior: float | str = "auto",
        scale: Any = "auto",
        whiten: bool | str = "auto",
        n_steps: int | str = "auto",
        batch_size: int = 10,
        psd: bool = False,
        average: bool = True,
        memory: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.metric = metric
        self.rank = rank
        self.alpha = alpha
        self.prior = prior
        self.scale = scale
        self.whiten = whiten
        self.n_steps = n_steps
        self.batch_size = batch_size
        self.psd = psd
        self.average = average
        self.memory = memory
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, A: Any) -> Self:
        """Learn M from features X, a row a node, and the adjacency matrix A.

        Any weight above 0 is a link, loops are ignored, and row i lists i's neighbours.
        """
        X, sampler = self._prepare(X, A, restart=True)
        n_steps = self.planned_steps_
        rng = np.random.default_rng([sampler.seed, 3])
        panels = draw_panels(sampler, sampler.anchors, _PROBE_TRIPLETS, rng)
        self._advance(X, sampler, n_steps // 2)
        halfway = panel_aucs(X, panels, [self._descent])[0]
        self._advance(X, sampler, n_steps - n_steps // 2)
        gains = panel_aucs(X, panels, [self._descent])[0] - halfway
        self._publish()
        sampling_error = 3 * gains.std() / np.sqrt(len(gains))
        enough = n_steps * self.batch_size >= _FEWEST_TRIPLETS
        self.converged_ = bool(enough and gains.mean() <= _SETTLED_GAIN + sampling_error)
        if not self.converged_:
            warnings.warn(
                f"SPML had not settled after {count_of(n_steps, 'step')}. "
                "Raise n_steps, or go on with partial_fit.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def partial_fit(self, X: Any, A: Any, n_steps: int | None = None) -> Self:
        """Take ``n_steps`` more steps, or else ``planned_steps_``. Twice 50 equal 100.

        The first call settles whatever is "auto", even with ``n_steps=0``. Later calls may bring
        other nodes, links and feature values. Options changed since then wait for the next ``fit``.
        """
        _check_steps(n_steps)
        X, sampler = self._prepare(X, A, restart=not self.__sklearn_is_fitted__())
        self._advance(X, sampler, self.planned_steps_ if n_steps is None else n_steps)
        self._publish()
        return self

    def partial_fit_crawl(
        self,
        features: Callable[[Any], Any],
        neighbour: Callable[[Any], Any],
        random_node: Callable[[], Any],
        *,
        linked: Callable[[Any, Any], bool] | None = None,
        n_steps: int | None = None,
    ) -> Self:
        """Like ``partial_fit``, for a graph that can only be asked about. It is never held.

        ``features(node)`` returns a vector, dense or sparse. ``neighbour(node)`` returns a random
        neighbour, or None if there is none. ``random_node()`` returns any node. Without
        ``linked(node, other)`` a random node passes for a non-neighbour, which in a sparse graph
        it nearly always is.

        No node can be held out, so "auto" means fixed defaults, scaled to the first 200 triplets.
        """
        _check_steps(n_steps)
        crawl = Crawl(features, neighbour, random_node, linked)
        if not self.__sklearn_is_fitted__():
            request = self._request()
            if request.memory and request.whiten == "auto":
                request = replace(request, whiten=False)  # The first triplets would soon mislead.
            X, triplets = crawl.draw(_CRAWL_TRIPLETS)
            X = check_features(self, X, reset=True)
            plan, self.planned_steps_ = settle_without_graph(X, triplets, request)
            self._descent = Descent(plan)
        plan = self._descent.plan
        n_steps = self.planned_steps_ if n_steps is None else n_steps
        chunk = max(1, _CRAWL_TRIPLETS // plan.batch_size)
        try:
            for done in range(0, n_steps, chunk):
                X, triplets = crawl.draw(min(chunk, n_steps - done) * plan.batch_size)
                X = check_features(self, X, reset=False)
                self._descent.advance(plan.differences(X, triplets))
        finally:
            # A crawl is slow and may fail or be interrupted. What it has taught is kept.
            self._publish()
        return self

    def _request(self) -> Request:
        self._validate_params()
        options = {name: getattr(self, name) for name in SPML._parameter_constraints}
        return Request(seed=draw_seed(options.pop("random_state")), **options)

    def _prepare(self, X: Any, A: Any, *, restart: bool) -> tuple[Any, TripletSampler]:
        if not restart:
            features, links = self._check_graph(X, A, reset=False)
            features, sampler = compact(features), TripletSampler(links, self._descent.plan.seed)
            self._follow_features(features)
            return features, sampler
        request = self._request()
        # Nothing of an earlier fit is touched until the input has proved usable.
        features, links = SPML()._check_graph(X, A)
        features, sampler = compact(features), TripletSampler(links, request.seed)
        plan, self.planned_steps_ = settle(features, sampler, request)
        validate_data(self, X, reset=True, skip_check_array=True)
        self._descent = Descent(plan)
        return features, sampler

    def _follow_features(self, X: Any) -> None:
        """Under drift the old whitener would come to hinder. M itself carries over as it is."""
        plan = self._descent.plan
        too_few_nodes = X.shape[0] < NODES_A_WHITENED_FEATURE * X.shape[1]
        if plan.whitener is None or not plan.memory or too_few_nodes:
            return
        whitener = find_whitener(X, plan.scale, plan.seed)
        if not np.array_equal(whitener, plan.whitener):
            plan = replace(plan, whitener=whitener)
            self._descent = Descent.resume(plan, self._metric, self.n_steps_)

    def _advance(self, X: Any, sampler: TripletSampler, n_steps: int) -> None:
        descent, batch = self._descent, self._descent.plan.batch_size
        for run in chunks(X, range(descent.n_steps, descent.n_steps + n_steps), batch):
            triplets = sampler.draw(run.start * batch, len(run) * batch)
            descent.advance(descent.plan.differences(X, triplets))

    def _publish(self) -> None:
        plan = self._descent.plan
        self._metric = self._descent.metric()
        self.metric_, self.scale_, self.whiten_ = plan.form, plan.scale, plan.whitener is not None
        self.alpha_, self.prior_ = plan.alpha, plan.prior
        self.n_steps_ = self._descent.n_steps
        self.converged_ = self.n_steps_ >= self.planned_steps_

    def _to_stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The fitted model as JSON values and arrays. Saved models hold these: only add to them."""
        check_is_fitted(self)
        options = {name: np.asarray(value).tolist() for name, value in self.get_params().items()}
        if not isinstance(self.random_state, Integral):
            options["random_state"] = None
        plan = dict(vars(self._descent.plan))
        arrays = {name: plan.pop(name) for name in ("scale", "whitener")}
        record = {
            "options": options,
            "plan": {name: np.asarray(value).tolist() for name, value in plan.items()},
            "n_steps": self.n_steps_,
            "planned_steps": int(self.planned_steps_),
            "converged": bool(self.converged_),
        }
        arrays["values"] = self._metric.values
        return record, {name: array for name, array in arrays.items() if array is not None}

    @classmethod
    def _from_stored(cls, record: dict[str, Any], arrays: Any) -> Self:
        model = cls(**record["options"])
        plan = Plan(scale=arrays["scale"], whitener=arrays.get("whitener"), **record["plan"])
        metric = FORMS[plan.form](arrays["values"], plan.scale)
        model.n_features_in_ = len(plan.scale)
        model.planned_steps_ = record["planned_steps"]
        model._descent = Descent.resume(plan, metric, record["n_steps"])
        model._publish()
        model._metric, model.converged_ = metric, record["converged"]
        return model
