"""What a solver hands back, before it is priced and verified."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from coref_opt.problem.arrays import Flags, Ints
from coref_opt.problem.problem import Problem

OUT_OF_TIME = "the time limit was reached"
OTHER_LIMIT = "the proof needs more memory, or more precision, than this solver has"
UNMET_NEED = "the links taken leave a need that cannot be met"


class Outcome(NamedTuple):
    """A solver's claims. It may have labels, a bound, both or neither."""

    labels: Ints | None = None  # mentions with equal labels share a cluster
    bound: int | None = None  # a lower bound on the cost, in millionths
    message: str | None = None  # why it has no labels, or no proof
    is_infeasible: bool = False
    is_proved: Flags | None = None  # by mention: the clusters that are marked stand together in some optimum


INFEASIBLE = Outcome(message="no clustering keeps all constraints", is_infeasible=True)


def cheapest(problem: Problem, outcomes: Iterable[Outcome]) -> Outcome:
    """Return the first outcome with the least cost. One without labels comes after all others."""

    def cost(outcome: Outcome) -> float:
        return math.inf if outcome.labels is None else problem.judge.cost(outcome.labels)

    return min(outcomes, key=cost)
