"""What a solver hands back, before it is priced and verified."""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.problem.arrays import Flags, Ints

OUT_OF_TIME = "the time limit was reached"
OTHER_LIMIT = "the proof needs more memory, or more precision, than this solver has"
UNMET_NEED = "the links taken leave a need that cannot be met"


class Outcome(NamedTuple):
    labels: Ints | None = None  # mentions with equal labels share a cluster
    bound: int | None = None  # a lower bound on the cost, in millionths
    message: str | None = None
    is_infeasible: bool = False
    is_proved: Flags | None = None  # by mention: the clusters that are marked stand together in some optimum


INFEASIBLE = Outcome(message="no clustering keeps all constraints", is_infeasible=True)
