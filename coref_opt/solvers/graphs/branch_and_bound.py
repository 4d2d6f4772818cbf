"""Implicit enumeration after Balas (1965): safest decision first, constraints checked as it goes.

A component is searched in two branches: the ends of one edge are joined, or else kept apart. Each decision is
followed by reductions and a new split into components, which are then solved one by one. A branch starts with
the sum of their upper bounds, and each that is solved puts its gain in the place of its bound. So the bound of
a finished branch is its gain.

The stack of open components is explicit, so the depth of the search is not limited by the call stack.

A clustering's *gain* is the weight of the edges within its clusters. FORBIDDEN stands for −∞, as a gain and as the
weight of a pair that must be apart. Each edge is two *arcs*, one from either end. `merged_into` is the solution, as a
union–find forest over the mentions, in which the nodes go by their `names`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.branching import decide, fix_by_slack, safest_arc
from coref_opt.solvers.graphs.conflict_bound import pack
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph, added, reweighted
from coref_opt.solvers.graphs.local_search import good_clustering
from coref_opt.solvers.graphs.reductions import reduce
from coref_opt.solvers.graphs.regrouping import contract, split
from coref_opt.solvers.primitives import copied, identity


class Ingredients(NamedTuple):
    """What the search uses. Benchmarks turn them off one by one, to show what each buys."""

    reductions: bool = True
    starts: int = 1  # of the local search, for a first solution
    packing: bool = True
    fixing: bool = True
    triangle_support: bool = True


EVERYTHING = Ingredients()


class Part(NamedTuple):
    """A component whose search was cut short."""

    graph: Graph
    gain: int  # that of the incumbent, the best clustering found; FORBIDDEN if there is none
    upper_bound: int  # no clustering gains more


class _Frame(NamedTuple):
    """An open component."""

    graph: Graph
    slack: Ints  # by arc: how far below the upper bound a clustering falls, at least, if it goes against the arc
    best: Ints  # by node: its entry of `merged_into` in the incumbent


class _State(NamedTuple):
    """How far the search of each open component has come, by its place on the stack."""

    parent: Ints  # the place of the component that it was split from
    upper_bound: Ints  # no clustering of it gains more
    incumbent: Ints  # the gain of its best solution so far, or FORBIDDEN
    cutoff: Ints  # only solutions that gain more are of use
    branch_bound: Ints  # the upper bound of the branch under way; its gain once the branch's components are solved
    branches_opened: Ints
    branching_arc: Ints


_ROOT = 0
_BOTH_BRANCHES = 2
_ARCS_BETWEEN_CLOCK_READS = 20_000
_SPARSEST = 8  # One pair in so many is positive in a graph that counts as dense.
_PATHS_PER_ARC_OF_WORK = 4
_MOST_ARCS_HELD = 50_000_000  # by the stack, at 24 bytes each


@kernel
def search(graph: Graph, merged_into: Ints, uses: Ingredients, effort: int, deadline: float) -> tuple[int, list[Part]]:
    """Write the best clustering found into `merged_into`.

    Return the gain outside the unfinished parts (FORBIDDEN if there is no solution), and those parts.
    A part is left unfinished at the deadline, once its search has seen `effort` arcs, or if its stack grows
    too large. A dense part that some `effort` does not even suffice to bound only gets a greedy solution.
    The graph's arcs may be reordered.
    """
    graph, gain = reduce(graph, merged_into, uses.reductions)
    unfinished = [Part(graph, gain, gain) for _ in range(0)]  # Thus numba learns the type of an empty list.
    if gain == FORBIDDEN:
        return gain, unfinished
    components = split(graph)
    state = _blank_state(graph)
    while components and gain != FORBIDDEN:
        component = components.pop()
        found, upper_bound = _solve(component, state, merged_into, uses, effort, deadline)
        if found == upper_bound:
            gain = added(gain, found)
        else:
            unfinished.append(Part(component, found, upper_bound))
    return gain, unfinished


@inner
def _blank_state(graph: Graph) -> _State:
    """Make room for the highest stack: each level decides an edge, and each waiting component has nodes of its own."""
    height = len(graph.weights) + len(graph.names) + 1
    rows = np.empty((7, height), np.int64)
    return _State(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6])


@inner
def _solve(
    graph: Graph, state: _State, merged_into: Ints, uses: Ingredients, effort: int, deadline: float
) -> tuple[int, int]:
    """Search one component depth first. Return the best gain and an upper bound, which meet if it was finished.

    Once the search is stopped it opens no more branches, but still unwinds the stack, which collects the incumbents.
    """
    work_per_arc = _work_per_arc(graph)
    is_too_dense_to_bound = work_per_arc > 1 and 0 < effort < work_per_arc * len(graph.weights)
    root_deadline = -np.inf if is_too_dense_to_bound else deadline
    stack = [_open(graph, state, _ROOT, uses, True, root_deadline)]
    next_clock_read = effort  # as effort left
    is_stopped = False
    while stack:
        top = len(stack) - 1
        frame = stack[top]
        is_first_visit = state.branches_opened[top] == 0
        if is_first_visit and top != _ROOT:
            gap = _gap_of_branch(state, state.parent[top])
            if gap <= 0:  # The components before it have lost too much already.
                stack.pop()
                continue
            # If it falls short of its own bound by the whole gap, its branch is of no use.
            state.cutoff[top] = max(state.incumbent[top], state.upper_bound[top] - gap)
        elif _gap_of_branch(state, top) > 0:
            _make_branch_the_incumbent(frame, state, top, merged_into)

        if not is_stopped and _has_useful_branch(state, top):
            effort -= work_per_arc * len(frame.slack)
            if effort <= next_clock_read:
                next_clock_read = max(effort - _ARCS_BETWEEN_CLOCK_READS, 0)
                is_stopped = effort < 0 or is_past(deadline) or _arcs_held(stack) > _MOST_ARCS_HELD
            if not is_stopped:
                _open_next_branch(stack, state, merged_into, uses, deadline)
                continue
        stack.pop()
        _close(frame, state, top, merged_into)

    gain = state.incumbent[_ROOT]
    upper_bound = state.upper_bound[_ROOT] if is_stopped else gain
    return gain, upper_bound


@in_place
def _gap_of_branch(state: _State, place: int) -> int:
    """Return how far the bound of a component's current branch lies above the gain that it has to beat."""
    return int(state.branch_bound[place] - state.cutoff[place])


@in_place
def _has_useful_branch(state: _State, place: int) -> bool:
    """Tell whether a component has a branch left, and its bound allows a gain above its cutoff."""
    return bool(state.branches_opened[place] < _BOTH_BRANCHES and state.cutoff[place] < state.upper_bound[place])


@in_place
def _make_branch_the_incumbent(frame: _Frame, state: _State, place: int, merged_into: Ints) -> None:
    """Save the solution that a finished branch has left in `merged_into`, before the next branch overwrites it."""
    state.incumbent[place] = state.branch_bound[place]
    state.cutoff[place] = state.branch_bound[place]
    for node in range(len(frame.best)):
        frame.best[node] = merged_into[frame.graph.names[node]]


@in_place
def _close(frame: _Frame, state: _State, place: int, merged_into: Ints) -> None:
    """Write a component's incumbent into the solution. In its parent's branch, its gain replaces its bound."""
    for node in range(len(frame.best)):
        merged_into[frame.graph.names[node]] = frame.best[node]
    if place != _ROOT:
        parent = state.parent[place]
        bound_of_the_rest = state.branch_bound[parent] - state.upper_bound[place]
        state.branch_bound[parent] = added(bound_of_the_rest, state.incumbent[place])


@in_place
def _work_per_arc(graph: Graph) -> int:
    """Estimate the effort of bounding a graph, for each of its arcs.

    Bounding looks at each path of two positive edges, and a dense graph has many more of those than arcs.
    """
    size = len(graph.names)
    positive_arcs = 0
    for weight in graph.weights:
        if weight > 0:
            positive_arcs += 1
    if positive_arcs * _SPARSEST < size * size:
        return 1
    paths = positive_arcs * positive_arcs // size
    return 1 + paths // (len(graph.weights) * _PATHS_PER_ARC_OF_WORK)


@inner
def _arcs_held(stack: list[_Frame]) -> int:
    """Count the arcs of all open components, as a measure of the memory in use."""
    arcs = 0
    for frame in stack:
        arcs += len(frame.slack)
    return arcs


@inner
def _open(graph: Graph, state: _State, place: int, uses: Ingredients, seeks_solution: bool, deadline: float) -> _Frame:
    """Bound a component that will stand at `place` on the stack, and perhaps give it a first incumbent."""
    upper_bound, slack = pack(graph, uses.packing, deadline)
    best = copied(graph.names)
    gain = FORBIDDEN
    if seeks_solution and uses.starts > 0:
        labels, gain = good_clustering(graph, graph.weights, uses.starts, upper_bound, deadline)
        for node in range(len(labels)):
            best[node] = graph.names[labels[node]]
    state.upper_bound[place] = upper_bound
    state.incumbent[place] = gain
    state.cutoff[place] = gain
    state.branch_bound[place] = FORBIDDEN
    state.branches_opened[place] = 0
    return _Frame(graph, slack, best)


@inner
def _open_next_branch(
    stack: list[_Frame], state: _State, merged_into: Ints, uses: Ingredients, deadline: float
) -> None:
    """Make the top component's next decision, push the components that are left after it, and bound the branch."""
    top = len(stack) - 1
    decided, joined = _next_decisions(stack[top], state, top, uses)
    smaller, bound = contract(decided, joined, merged_into)
    if bound != FORBIDDEN:
        smaller, gain_of_reductions = reduce(smaller, merged_into, uses.reductions)
        bound = added(bound, gain_of_reductions)
    if bound != FORBIDDEN:
        components = split(smaller)
        seeks_solutions = len(components) > 1  # A single component gets a good cutoff from its parent.
        for component in components:
            place = len(stack)
            stack.append(_open(component, state, place, uses, seeks_solutions, deadline))
            state.parent[place] = top
            bound += state.upper_bound[place]
    state.branch_bound[top] = bound


@inner
def _next_decisions(frame: _Frame, state: _State, place: int, uses: Ingredients) -> tuple[Graph, Ints]:
    """Return a component's next branch: a graph that forbids the edges it cuts, and a union–find forest of its joins.

    The first branch joins the ends of the branching arc, and the second keeps them apart. Both also make every
    decision that a gain above the cutoff requires.
    """
    graph = frame.graph
    decided = reweighted(graph, copied(graph.weights))
    joined = identity(len(graph.names))
    forced_joins = 0
    if uses.fixing:
        gap = state.upper_bound[place] - state.cutoff[place]
        forced_joins = fix_by_slack(decided, frame.slack, gap, joined)

    is_first_branch = state.branches_opened[place] == 0
    if is_first_branch and forced_joins > 0:  # The graph shrinks without a choice, so this is the only branch.
        state.branches_opened[place] = _BOTH_BRANCHES
        return decided, joined
    if is_first_branch:
        state.branching_arc[place] = safest_arc(graph, uses.triangle_support)
    decide(decided, state.branching_arc[place], is_first_branch, joined)
    state.branches_opened[place] += 1
    return decided, joined
