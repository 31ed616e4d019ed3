"""Choosing what was left to "auto"."""

from typing import Any

import numpy as np

from ._descent import Plan
from ._triplets import TripletSampler, differences, row_size


def settle(X: Any, sampler: TripletSampler, options: dict[str, Any]) -> tuple[Plan, int]:
    scale = np.ones(X.shape[1])
    far = differences(X, sampler.draw(0, 500), scale).matrix(X.shape[1])[1::2]
    spread = float((far**2).sum() / 500) or 1.0
    form = options["metric"]
    if form == "auto":
        form = "full" if X.shape[1] <= 1000 and row_size(X) <= 64 else "diagonal"
    alpha = 3e-5 * spread**2 if options["alpha"] == "auto" else options["alpha"]
    prior = 2 / spread if options["prior"] == "auto" else options["prior"]
    plan = Plan(
        form, scale, spread, float(alpha), 0.0 if form == "low_rank" else float(prior),
        options["rank"] or min(16, X.shape[1]), options["batch_size"], options["psd"],
        options["average"], options["memory"], sampler.seed,
    )  # fmt: skip
    return plan, 20_000 if options["n_steps"] == "auto" else options["n_steps"]
