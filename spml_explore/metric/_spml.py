"""The SPML estimator."""

import warnings
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from ..data._errors import InputError
from ._base import MetricLearner
from ._descent import Descent, Plan
from ._forms import FORMS
from ._triplets import TripletSampler, compact, differences, stream_differences
from ._tuning import settle

_AUTO = StrOptions({"auto"})


def draw_seed(random_state: Any) -> int:
    """One number that stands for all the randomness of a fit."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31))


class SPML(MetricLearner):
    """Structure preserving metric learning: a distance under which linked nodes are near."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "metric": [StrOptions({"auto", *FORMS})],
        "rank": [Interval(Integral, 1, None, closed="left"), None],
        "alpha": [Interval(Real, 0, None, closed="neither"), _AUTO],
        "prior": [Interval(Real, 0, None, closed="left"), _AUTO],
        "scale": ["array-like", "boolean", _AUTO],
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
        self.n_steps = n_steps
        self.batch_size = batch_size
        self.psd = psd
        self.average = average
        self.memory = memory
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, A: Any) -> Self:
        X, sampler = self._prepare(X, A, restart=True)
        self._advance(X, sampler, self.planned_steps_)
        self._publish()
        return self

    def partial_fit(self, X: Any, A: Any, n_steps: int | None = None) -> Self:
        X, sampler = self._prepare(X, A, restart=not self.__sklearn_is_fitted__())
        self._advance(X, sampler, self.planned_steps_ if n_steps is None else n_steps)
        self._publish()
        return self

    def _prepare(self, X: Any, A: Any, *, restart: bool) -> tuple[Any, TripletSampler]:
        self._validate_params()
        X, links = self._check_graph(X, A, reset=restart)
        X = compact(X)
        seed = draw_seed(self.random_state) if restart else self._descent.plan.seed
        sampler = TripletSampler(links, seed)
        if restart:
            plan, self.planned_steps_ = settle(X, sampler, self.get_params())
            self._descent = Descent(plan)
        return X, sampler

    def _advance(self, X: Any, sampler: TripletSampler, n_steps: int) -> None:
        descent, plan = self._descent, self._descent.plan
        steps = range(descent.n_steps, descent.n_steps + n_steps)
        for chunk in stream_differences(X, sampler, plan.scale, steps, plan.batch_size):
            descent.advance(chunk)

    def _publish(self) -> None:
        plan = self._descent.plan
        self._metric = self._descent.metric()
        self.metric_, self.scale_ = plan.form, plan.scale
        self.alpha_, self.prior_ = plan.alpha, plan.prior
        self.n_steps_ = self._descent.n_steps
        self.converged_ = self.n_steps_ >= self.planned_steps_

    def _to_stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The fitted model as JSON values and arrays. Saved models hold these: only add to them."""
        check_is_fitted(self)
        options = {name: np.asarray(value).tolist() for name, value in self.get_params().items()}
        if not isinstance(self.random_state, Integral):
            options["random_state"] = None
        plan = self._descent.plan
        record = {
            "options": options,
            "plan": {k: np.asarray(v).tolist() for k, v in vars(plan).items() if k != "scale"},
            "n_steps": self.n_steps_,
            "planned_steps": int(self.planned_steps_),
            "converged": bool(self.converged_),
        }
        return record, {"values": self._metric.values, "scale": plan.scale}

    @classmethod
    def _from_stored(cls, record: dict[str, Any], arrays: Any) -> Self:
        model = cls(**record["options"])
        plan = Plan(scale=arrays["scale"], **record["plan"])
        metric = FORMS[plan.form](arrays["values"], plan.scale)
        model.n_features_in_ = len(plan.scale)
        model.planned_steps_ = record["planned_steps"]
        model._descent = Descent.resume(plan, metric, record["n_steps"])
        model._publish()
        model._metric, model.converged_ = metric, record["converged"]
        return model
