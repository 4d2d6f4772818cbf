"""Solving a problem by way of its graph."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from coref_opt.problem.arrays import Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.branch_and_bound import Ingredients, Part, search
from coref_opt.solvers.graphs.from_problem import connected_within, graph_of
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.incremental.greedy import repaired
from coref_opt.solvers.outcome import INFEASIBLE, OTHER_LIMIT, OUT_OF_TIME, Outcome

Finish: TypeAlias = Callable[[Part, Ints, float], Part]
"""Goes on with a part, given `merged_into` and the deadline."""


def local_search(problem: Problem, deadline: float) -> Outcome:
    """This is how the branch and bound finds its first solution, here with more starts and no decision after."""
    return solve_on_graph(problem, deadline, Ingredients(packing=False, starts=3), 0, proves=False)


def solve_on_graph(
    problem: Problem,
    deadline: float,
    uses: Ingredients,
    effort: int,
    finish: Finish | None = None,
    *,
    proves: bool = True,
) -> Outcome:
    """Search the problem's graph with so much effort for each part, and hand unfinished parts to `finish`.

    A very large component has only its near disagreements as edges. That is a relaxation, so its bounds hold;
    those that its solution breaks are added, and it is solved again.
    """
    edges, constraints = problem.edges, problem.constraints
    exclusive, bound = constraints.exclusive, 0
    while True:
        graph, merged_into, cost, is_complete = graph_of(problem.mentions, edges, constraints, exclusive)
        gain, parts = (FORBIDDEN, []) if cost == FORBIDDEN else search(graph, merged_into, uses, effort, deadline)
        if finish is not None and gain != FORBIDDEN:
            parts.sort(key=lambda part: len(part.graph.weights))
            parts = [finish(part, merged_into, deadline) if time.perf_counter() < deadline else part for part in parts]
        if gain == FORBIDDEN or any(part.ceiling == FORBIDDEN for part in parts):
            return INFEASIBLE
        bound = max(bound, cost - gain - sum(part.ceiling for part in parts))
        labels = connected_within(merged_into, edges, constraints)
        broken = [] if is_complete else [b.mentions for b in problem.judge.breaches(labels) if b.attribute is not None]
        if not broken or not proves or time.perf_counter() >= deadline:
            break
        exclusive = np.concatenate([exclusive, broken])
    is_consistent = not broken and all(part.gain != FORBIDDEN for part in parts)
    found = Outcome(labels) if is_consistent else repaired(problem, labels)
    if not proves or found.is_infeasible:
        return found
    return Outcome(found.labels, bound, OUT_OF_TIME if time.perf_counter() >= deadline else OTHER_LIMIT)
