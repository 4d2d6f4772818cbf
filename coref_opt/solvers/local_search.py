"""Greedy contraction, then Kernighan–Lin moves, within the constraints."""

from __future__ import annotations

from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.branching import Ingredients, search
from coref_opt.solvers.graphs.harness import solve_on_graph
from coref_opt.solvers.outcome import Outcome

_WITHOUT_BOUND = Ingredients(packing=False)


def local_search(problem: Problem, deadline: float) -> Outcome:
    """Stop the branch and bound before its first decision: reductions and first solution are all it has done."""
    found = solve_on_graph(problem, deadline, lambda graph, merged_into: search(graph, merged_into, _WITHOUT_BOUND, 0, deadline), proves=False)
    return found
