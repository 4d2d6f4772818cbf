"""The solvers that prove an optimum on the graph: `balas`, `ilp`, and `exact`, which combines them."""

from __future__ import annotations

from coref_opt.problem.arrays import Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.cutting.branch_and_cut import BranchAndCut
from coref_opt.solvers.graphs.branching import Ingredients, Part, search
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph
from coref_opt.solvers.graphs.harness import solve_on_graph
from coref_opt.solvers.outcome import Outcome

_UNLIMITED = 2**62
_ALL = Ingredients()


def balas(problem: Problem, deadline: float, uses: Ingredients = _ALL) -> Outcome:
    """Branch and bound alone."""
    return solve_on_graph(problem, deadline, lambda graph, merged_into: search(graph, merged_into, uses, _UNLIMITED, deadline))


def ilp(problem: Problem, deadline: float) -> Outcome:
    """Branch and cut on each component that reductions and the first bound leave open."""
    return _search_then_cut(problem, deadline, 0)


def exact(problem: Problem, deadline: float) -> Outcome:
    return _search_then_cut(problem, deadline, 3_000_000)


def _search_then_cut(problem: Problem, deadline: float, effort: int) -> Outcome:
    def method(graph: Graph, merged_into: Ints) -> tuple[int, list[Part]]:
        gain, parts = search(graph, merged_into, _ALL, effort, deadline)
        return gain, [BranchAndCut(part, merged_into, deadline).run() for part in parts if gain != FORBIDDEN]

    return solve_on_graph(problem, deadline, method)
