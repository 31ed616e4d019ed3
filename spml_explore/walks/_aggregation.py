"""The weights of a log of events at each step: all so far, a sliding window, or fading."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from spml_explore.data import Events
from spml_explore.data._options import check_choice, check_number

AGGREGATIONS = ("global", "window", "exponential")
_MOST_DOUBLINGS = 64
_FADED = 1e-100  # of the newest weight


@dataclass(frozen=True)
class Aggregation:
    kind: str
    window: int
    half_life: float

    def __post_init__(self) -> None:
        check_choice(self.kind, "aggregation", AGGREGATIONS)
        check_number(self.window, "window", at_least=1, whole=True)
        check_number(self.half_life, "half_life", at_least=0.1)

    def changes(self, events: Events) -> Iterator[tuple[sparse.csr_array | None, sparse.csr_array]]:
        """For each step, the change since the last, and the weights.

        The change is None where the weights start afresh. Rather than the past fading, which would
        touch every link, the present weighs ever more, until that has to be scaled back.
        """
        order = np.argsort(events.steps, kind="stable")
        ends = np.searchsorted(events.steps[order], np.arange(len(events.times) + 1))

        def during(first: int, last: int) -> sparse.csr_array:
            matrix = events.matrix(order[ends[max(first, 0)] : ends[max(last + 1, 0)]])
            matrix.eliminate_zeros()
            return matrix

        total, doublings = during(0, 0), 0.0
        yield None, total
        for step in range(1, len(events.times)):
            change = during(step, step)
            if self.kind == "window":
                last, total = total, during(step - self.window + 1, step)
                yield total - last, total
                continue
            doublings += 1 / self.half_life if self.kind == "exponential" else 0
            if doublings <= _MOST_DOUBLINGS:
                change = change * 2**doublings
                total = total + change
                yield change, total
            else:
                total, doublings = total * 2**-doublings + change, 0.0
                total.data[total.data < _FADED * events.table["weight"].max()] = 0
                total.eliminate_zeros()
                yield None, total
