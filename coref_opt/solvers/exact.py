"""The solvers that prove an optimum on the graph: `balas`, `ilp`, and `exact`, which combines them.

No method is best on every component, so `exact` interleaves them. A *turn* is one method's run on a budget of
*effort*. Effort is counted in work, not in seconds, so that the same input gives the same clusters.
"""

from __future__ import annotations

from coref_opt.compiling.clock import is_past, paused
from coref_opt.problem.arrays import Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.branch_and_bound import EVERYTHING, Ingredients, Part, search
from coref_opt.solvers.graphs.from_problem import connected_within, graph_of
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.graphs.solve import solve_on_graph
from coref_opt.solvers.outcome import INFEASIBLE, Outcome
from coref_opt.solvers.pieces import Piece

_UNLIMITED = 2**62
_FIRST_TURN = 2_000_000  # arcs that the branch and bound may see: about a twentieth of a second
_SIMPLEX_WORK_PER_ARC = 4
_ARCS_PER_STAR_WORK = 4
_GROWTH = 4  # of the effort, from one round of turns to the next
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
    constraints = piece.constraints
    graph, merged_into, cost, is_complete = graph_of(piece.mentions, piece.edges, constraints, constraints.exclusive)
    if cost == FORBIDDEN:
        return INFEASIBLE
    gain, unfinished = search(graph, merged_into, EVERYTHING, _FIRST_TURN, deadline)
    if gain == FORBIDDEN:
        return INFEASIBLE
    if unfinished or not is_complete:
        return None
    labels = connected_within(merged_into, piece.edges, constraints)
    return Outcome(labels, bound=cost - gain)


def _cut(part: Part, merged_into: Ints, deadline: float) -> Part:
    """Run branch and cut on a part, until it is solved or the time is up."""
    with paused():
        from coref_opt.solvers.cutting.branch_and_cut import BranchAndCut

    return BranchAndCut(part, merged_into, deadline).run()


def _take_turns(part: Part, merged_into: Ints, deadline: float) -> Part:
    """Give the methods that suit a part ever longer turns, until its gain meets its upper bound or the time is up.

    Annealing looks for a better incumbent, if the part fits a matrix. The proof is left to the dense search if most
    pairs have a weight, and else to branch and cut and to branch and bound.
    """
    with paused():
        from coref_opt.solvers.cutting.branch_and_cut import BranchAndCut
        from coref_opt.solvers.dense.matrix import fits_matrix
        from coref_opt.solvers.dense.search import DenseSearch

    dense = DenseSearch(part, merged_into, deadline) if fits_matrix(part.graph) else None
    proves_densely = dense is not None and _is_dense(part)
    if not proves_densely and _has_trivial_bound(part):  # The first turn was too short to bound it.
        part = _search_again(part, merged_into, 0, deadline)

    cutter = None
    effort = _FIRST_TURN
    while _is_open(part, deadline):
        effort *= _GROWTH
        if dense is not None:
            part = dense.anneal(part, effort)
        if dense is not None and proves_densely:
            part = dense.prove(part, effort // _ARCS_PER_STAR_WORK)
            continue
        if _is_open(part, deadline):
            if cutter is None:
                cutter = BranchAndCut(part, merged_into, deadline)
            part = cutter.run(part.gain, _SIMPLEX_WORK_PER_ARC * effort)
        if _is_open(part, deadline):
            part = _search_again(part, merged_into, effort, deadline)
    return part


def _is_open(part: Part, deadline: float) -> bool:
    """Tell whether the part may still have a better solution, and there is time to look."""
    return part.gain < part.upper_bound and not is_past(deadline)


def _is_dense(part: Part) -> bool:
    """Tell whether enough of the part's pairs of nodes have an edge."""
    return len(part.graph.weights) >= _LEAST_DENSITY * len(part.graph.names) ** 2


def _has_trivial_bound(part: Part) -> bool:
    """Tell whether the upper bound is still the weight of all positive edges, each of which is two arcs."""
    positive_weight = int(part.graph.weights.clip(min=0).sum()) // 2
    return part.upper_bound == positive_weight


def _search_again(part: Part, merged_into: Ints, effort: int, deadline: float) -> Part:
    """Run branch and bound on a part from the start. Keep the better solution, and the tighter upper bound."""
    names = part.graph.names
    fresh = merged_into.copy()
    fresh[names] = names  # Each of the part's nodes is a cluster of its own again.
    settled_gain, unfinished = search(part.graph, fresh, EVERYTHING, min(effort, _UNLIMITED), deadline)
    gain = _total([settled_gain, *(rest.gain for rest in unfinished)])
    upper_bound = _total([settled_gain, *(rest.upper_bound for rest in unfinished)])
    if gain > part.gain:
        merged_into[names] = fresh[names]
    return Part(part.graph, max(gain, part.gain), min(upper_bound, part.upper_bound))


def _total(gains: list[int]) -> int:
    """Add up gains. If one is FORBIDDEN, so is the sum."""
    return FORBIDDEN if FORBIDDEN in gains else sum(gains)
