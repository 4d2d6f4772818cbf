"""What a solver's run on one problem comes to."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from coref_opt.problem.arrays import Flags, Ints
from coref_opt.problem.judge import clusters_of, labels_of
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem


class Status(StrEnum):
    """How a run ended. Members equal their names in lower case."""

    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INCONSISTENT = "inconsistent"
    INFEASIBLE = "infeasible"
    UNKNOWN = "unknown"
    ERROR = "error"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Result:
    """A status and, where there is one, a clustering of all mentions with its cost.

    Attributes:
        status: "optimal" (proved), "feasible", "inconsistent" (breaks a constraint), "infeasible" (proved to have
            no consistent clustering), "unknown" or "error".
        clusters: Lists of mention numbers, singletons included; None if none was found.
        cost: The cost of `clusters` under the problem's objective.
        bound: A proved lower bound on the cost of every consistent clustering, from the solvers that give one.
        seconds: The time of the search alone.
        message: Why the status is not "optimal", where there is something to say.
        uncompiled: Whether the search ran as plain Python, which makes `seconds` up to some hundred times as long.
        proved_clusters: An exact solver that ends "feasible" may still have proved some clusters. These are their
            indices in `clusters`. Some optimum has all of them, exactly as they are. For other results it is None.
    """

    status: Status
    clusters: list[list[int]] | None = None
    cost: float | None = None
    bound: float | None = None
    seconds: float = 0.0
    message: str | None = None
    uncompiled: bool = False
    proved_clusters: list[int] | None = None


def judge(problem: Problem, clusters: Iterable[Iterable[int]]) -> Result:
    """Check, price and verify `clusters`. A mention left out is a singleton."""
    return judge_labels(problem, labels_of(clusters, problem.mentions))


def judge_labels(
    problem: Problem,
    labels: Ints,
    *,
    bound_units: int | None = None,
    seconds: float = 0.0,
    message: str | None = None,
    is_proved: Flags | None = None,
) -> Result:
    """Price and verify a solver's clustering. It is optimal only if the lower bound meets that price.

    Args:
        problem: The problem that was solved.
        labels: The clustering.
        bound_units: A proved lower bound in millionths, if the solver has one.
        seconds: The time of the search.
        message: What to say if the clustering is consistent, but not proved optimal.
        is_proved: For each mention, whether the solver has settled its cluster.
    """
    clusters = clusters_of(labels)
    cost_units, violation = problem.judge.price(labels)
    cost = cost_units / UNITS
    bound = None if bound_units is None else bound_units / UNITS
    if violation is not None:
        return Result(Status.INCONSISTENT, clusters, cost, bound, seconds, violation)
    if bound_units is not None and bound_units > cost_units:
        raise AssertionError(f"the bound {bound} is above the cost {cost} of a consistent clustering")
    if bound_units == cost_units:
        return Result(Status.OPTIMAL, clusters, cost, bound, seconds)

    proved_clusters = None
    if is_proved is not None:
        first_mentions = [cluster[0] for cluster in clusters]
        proved_clusters = np.flatnonzero(is_proved[first_mentions]).tolist()
    return Result(Status.FEASIBLE, clusters, cost, bound, seconds, message, proved_clusters=proved_clusters)
