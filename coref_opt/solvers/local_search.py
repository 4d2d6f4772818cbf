"""Greedy contraction, then Kernighan–Lin moves, within the constraints."""

from __future__ import annotations

from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.branching import Ingredients
from coref_opt.solvers.graphs.harness import solve_on_graph
from coref_opt.solvers.outcome import Outcome

_NO_BOUND = Ingredients(packing=False, starts=3)


def local_search(problem: Problem, deadline: float) -> Outcome:
    """This is how the branch and bound finds its first solution, here with more starts and no decision after."""
    return solve_on_graph(problem, deadline, _NO_BOUND, 0, proves=False)
