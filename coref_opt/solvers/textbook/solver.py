"""`ilp-full`: the textbook ILP, handed to a general solver."""

from __future__ import annotations

import numpy as np

from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.from_problem import connected_within
from coref_opt.solvers.incremental.greedy import balas_first
from coref_opt.solvers.outcome import INFEASIBLE, Outcome
from coref_opt.solvers.textbook.model import Answer, TooLargeError, labels_joining, textbook_model


def ilp_full(problem: Problem, deadline: float, backend: str = "cbc") -> Outcome:
    """Solve with `cbc` or `cp-sat`. Out of time, fall back on `balas-first` if that is better."""
    try:
        model = textbook_model(problem)
    except TooLargeError as error:
        return Outcome(message=str(error))
    fallback = balas_first(problem, deadline).labels
    if backend == "cbc":
        from coref_opt.solvers.textbook.cbc import solve
    else:
        from coref_opt.solvers.textbook.cp_sat import solve
    answer = solve(model, deadline) if model.costs else Answer([], 0)
    if answer.is_infeasible:
        return INFEASIBLE
    edges, constraints = problem.edges, problem.constraints
    bound = int(np.minimum(edges.together, edges.apart).sum())
    if answer.bound is not None:
        bound = max(bound, model.constant + answer.bound)
    candidates = [] if fallback is None else [fallback]
    if answer.joined is not None:
        labels = connected_within(labels_joining(problem.mentions, answer.joined), edges, constraints)
        # A backend that was stopped may leave values that are no solution.
        if problem.judge.accepts(labels):
            candidates.insert(0, labels)
    return Outcome(min(candidates, key=problem.judge.cost, default=None), bound, answer.message)
