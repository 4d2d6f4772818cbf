"""`ilp-full`: the textbook ILP, handed to a general solver."""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.clock import paused
from coref_opt.problem.arrays import Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.anchors.mending import by_mending
from coref_opt.solvers.incremental.greedy import balas_first
from coref_opt.solvers.outcome import INFEASIBLE, Outcome
from coref_opt.solvers.pieces import connected, least_cost, whole
from coref_opt.solvers.primitives import components
from coref_opt.solvers.textbook.formulation import TooLargeError, textbook_model
from coref_opt.solvers.textbook.model import Answer, Model, Variable, is_pair

# CBC works in floating point, with tolerances near 1e-7 of a value. It cannot be trusted with the last unit of a larger
# cost than this, counted in the costs' common divisor. CP-SAT works in whole numbers.
_LARGEST_COST_FOR_CBC = 2 * 10**7


def ilp_full(problem: Problem, deadline: float, backend: str = "cbc") -> Outcome:
    """Solve with `cbc` or `cp-sat`. Out of time, fall back on `balas-first` if that is better."""
    try:
        model = textbook_model(problem)
    except TooLargeError as error:
        return Outcome(message=str(error))
    fallback = _greedy_labels(problem, deadline)
    answer = _solve(model, backend, deadline)
    if answer.is_infeasible:
        return INFEASIBLE

    bound = least_cost(problem.edges)  # Every clustering pays the cheaper of each pair's two costs.
    if answer.bound is not None:
        bound = max(bound, model.constant + answer.bound)

    candidates = []
    if answer.ones is not None:
        labels = _labels(problem, answer.ones)
        # A backend that was stopped may leave values that are no solution.
        if problem.judge.accepts(labels):
            candidates.append(labels)
    if fallback is not None:
        candidates.append(fallback)
    best = min(candidates, key=problem.judge.cost, default=None)
    return Outcome(best, bound, answer.message)


def _greedy_labels(problem: Problem, deadline: float) -> Ints | None:
    """Return the clustering of `balas-first`, mended for anchors, or None if it finds none."""
    if problem.need_anchor:
        return by_mending(balas_first, problem, deadline).labels
    return balas_first(problem, deadline).labels


def _solve(model: Model, backend: str, deadline: float) -> Answer:
    """Hand the model to its backend, or to CP-SAT if its costs are too fine for CBC."""
    if not model.costs:
        return Answer(ones=[], bound=0)
    largest_cost = max(abs(cost) for cost in model.costs.values())
    suits_cbc = largest_cost <= _LARGEST_COST_FOR_CBC * model.cost_divisor()
    with paused():
        if backend == "cbc" and suits_cbc:
            from coref_opt.solvers.textbook.cbc import solve
        else:
            from coref_opt.solvers.textbook.cp_sat import solve
    return solve(model, deadline)


def _labels(problem: Problem, ones: list[Variable]) -> Ints:
    """Return the clustering of a solution, with each cluster split into the parts that ties hold together.

    A backend is free to join pairs that cost nothing. Splitting these again keeps F-scores from being arbitrary.
    A *tie* is a pair that can be a reason to share a cluster: by its score, as a must-link, or to meet a need.
    """
    joined = np.array([variable for variable in ones if is_pair(variable)], np.int64).reshape(-1, 2)
    left = joined[:, 0].copy()  # The kernel is compiled for contiguous arrays.
    right = joined[:, 1].copy()
    labels = components(problem.mentions, left, right, np.ones(len(joined), np.bool_))
    return connected(whole(problem), problem.is_tie, labels)
