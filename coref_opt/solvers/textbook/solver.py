"""`ilp-full`: the textbook ILP, handed to a general solver."""

from __future__ import annotations

import math

from coref_opt.problem.problem import Problem
from coref_opt.solvers.anchors import by_mending
from coref_opt.solvers.incremental.greedy import balas_first
from coref_opt.solvers.outcome import INFEASIBLE, Outcome
from coref_opt.solvers.pieces import connected, least_cost, whole
from coref_opt.solvers.textbook.model import Answer, TooLargeError, labels_joining, textbook_model

# CBC works in floating point, with tolerances near 1e-7 of a value. It cannot be trusted with the last unit of a larger
# cost than this, counted in the costs' common divisor. CP-SAT works in whole numbers.
_LARGEST_COST_FOR_CBC = 2 * 10**7


def ilp_full(problem: Problem, deadline: float, backend: str = "cbc") -> Outcome:
    """Solve with `cbc` or `cp-sat`. Out of time, fall back on `balas-first` if that is better."""
    try:
        model = textbook_model(problem)
    except TooLargeError as error:
        return Outcome(message=str(error))
    fallback = (
        by_mending(balas_first, problem, deadline) if problem.need_anchor else balas_first(problem, deadline)
    ).labels
    sizes = list(map(abs, model.costs.values()))
    if backend == "cbc" and max(sizes, default=0) <= _LARGEST_COST_FOR_CBC * math.gcd(*sizes):
        from coref_opt.solvers.textbook.cbc import solve
    else:
        from coref_opt.solvers.textbook.cp_sat import solve
    answer = solve(model, deadline) if model.costs else Answer([], 0)
    if answer.is_infeasible:
        return INFEASIBLE
    bound = least_cost(problem.edges)
    if answer.bound is not None:
        bound = max(bound, model.constant + answer.bound)
    candidates = [] if fallback is None else [fallback]
    if answer.ones is not None:
        labels = connected(whole(problem), problem.is_tie, labels_joining(problem.mentions, answer.ones))
        # A backend that was stopped may leave values that are no solution.
        if problem.judge.accepts(labels):
            candidates.insert(0, labels)
    return Outcome(min(candidates, key=problem.judge.cost, default=None), bound, answer.message)
