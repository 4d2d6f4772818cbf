"""The solvers that prove an optimum on the graph: `balas`, `ilp`, and `exact`, which combines them."""

from __future__ import annotations

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.branch_and_bound import EVERYTHING, Ingredients, Part, search
from coref_opt.solvers.graphs.from_problem import connected_within, graph_of
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.graphs.solve import solve_on_graph
from coref_opt.solvers.outcome import INFEASIBLE, Outcome
from coref_opt.solvers.pieces import Piece

# Turns are measured in work, not in seconds, so that the same input gives the same clusters.
_UNLIMITED = 2**62
_FIRST_TURN = 2_000_000  # arcs that the branch and bound may see: about a twentieth of a second
_SIMPLEX_WORK_PER_ARC = 4
_ARCS_PER_STAR_WORK = 4
_GROWTH = 4
_LEAST_DENSITY = 0.5  # Stars need a variable for every pair, which pays only where most have a weight.


def balas(problem: Problem, deadline: float, uses: Ingredients = EVERYTHING) -> Outcome:
    """Branch and bound alone."""
    return solve_on_graph(problem, deadline, uses, _UNLIMITED)


def ilp(problem: Problem, deadline: float) -> Outcome:
    """Branch and cut on each component that the reductions and the first bound leave open."""
    return solve_on_graph(problem, deadline, EVERYTHING, 0, _cut)


def exact(problem: Problem, deadline: float) -> Outcome:
    """Branch and bound first, which settles nearly every component at once. On the rest, methods take turns."""
    return solve_on_graph(problem, deadline, EVERYTHING, _FIRST_TURN, _take_turns)


def at_once(piece: Piece, deadline: float) -> Outcome | None:
    """Return what the first turn of `exact` proves, without its other set-up; None if that is not everything."""
    edges, constraints = piece.edges, piece.constraints
    graph, merged_into, cost, is_complete = graph_of(piece.mentions, edges, constraints, constraints.exclusive)
    gain, parts = (
        (FORBIDDEN, []) if cost == FORBIDDEN else search(graph, merged_into, EVERYTHING, _FIRST_TURN, deadline)
    )
    if gain == FORBIDDEN:
        return INFEASIBLE
    return (
        Outcome(connected_within(merged_into, edges, constraints), cost - gain) if is_complete and not parts else None
    )


def _cut(part: Part, merged_into: Ints, deadline: float) -> Part:
    from coref_opt.solvers.cutting.branch_and_cut import BranchAndCut

    return BranchAndCut(part, merged_into, deadline).run()


def _take_turns(part: Part, merged_into: Ints, deadline: float) -> Part:
    """Alternate between annealing and the ways to a proof that suit the part."""
    from coref_opt.solvers.cutting.branch_and_cut import BranchAndCut
    from coref_opt.solvers.dense.matrix import fits_matrix
    from coref_opt.solvers.dense.search import DenseSearch

    def is_open() -> bool:
        return part.gain < part.upper_bound and not is_past(deadline)

    dense = DenseSearch(part, merged_into, deadline) if fits_matrix(part.graph) else None
    is_dense = len(part.graph.weights) >= _LEAST_DENSITY * len(part.graph.names) ** 2
    if not (dense and is_dense) and part.upper_bound == part.graph.weights.clip(min=0).sum() // 2:
        part = _search_again(part, merged_into, 0, deadline)  # The first turn was too short to bound it.
    cutter, effort = None, _FIRST_TURN
    while is_open():
        effort *= _GROWTH
        if dense:
            part = dense.anneal(part, effort)
        if dense and is_dense:
            part = dense.prove(part, effort // _ARCS_PER_STAR_WORK)
        elif is_open():
            cutter = cutter or BranchAndCut(part, merged_into, deadline)
            part = cutter.run(part.gain, _SIMPLEX_WORK_PER_ARC * effort)
            if is_open():
                part = _search_again(part, merged_into, effort, deadline)
    return part


def _search_again(part: Part, merged_into: Ints, effort: int, deadline: float) -> Part:
    names, fresh = part.graph.names, merged_into.copy()
    fresh[names] = names
    settled, unfinished = search(part.graph, fresh, EVERYTHING, min(effort, _UNLIMITED), deadline)
    gain = _total([settled, *(rest.gain for rest in unfinished)])
    if gain > part.gain:
        merged_into[names] = fresh[names]
    ceiling = _total([settled, *(rest.upper_bound for rest in unfinished)])
    return Part(part.graph, max(gain, part.gain), min(ceiling, part.upper_bound))


def _total(gains: list[int]) -> int:
    return FORBIDDEN if FORBIDDEN in gains else sum(gains)
