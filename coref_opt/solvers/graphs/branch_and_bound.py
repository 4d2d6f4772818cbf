"""Implicit enumeration after Balas (1965): safest decision first, constraints checked as it goes.

Each decision is followed by reductions and a new split into components, which are then solved one by one.
The stack of open components is explicit, so the depth of the search is not limited by the call stack.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.conflict_bound import pack
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph, added, arc_between, contract, reweighted, split
from coref_opt.solvers.graphs.local_search import good_clustering
from coref_opt.solvers.graphs.reductions import reduce
from coref_opt.solvers.primitives import NONE, copied, filled, identity, unite


class Ingredients(NamedTuple):
    """What the search uses. Benchmarks turn them off one by one, to show what each buys."""

    reductions: bool = True
    starts: int = 1  # of the local search, for a first solution
    packing: bool = True
    fixing: bool = True
    triangle_support: bool = True


EVERYTHING = Ingredients()


class Part(NamedTuple):
    """A component whose search was cut short, with the best gain found and an upper bound on any gain."""

    graph: Graph
    gain: int
    upper_bound: int


class _Frame(NamedTuple):
    """An open component."""

    graph: Graph
    slack: Ints
    best: Ints  # `merged_into` of the graph's names in the best solution so far


class _State(NamedTuple):
    """How far the search of each open component has come, by its place on the stack."""

    parent: Ints  # the place of the component that it was split from
    ceiling: Ints  # no clustering of it gains more
    incumbent: Ints  # the gain of its best solution so far, or FORBIDDEN
    cutoff: Ints  # only solutions that gain more are of use
    branch_ceiling: Ints  # that of the branch under way; exact once the branch's components are solved
    branches_opened: Ints
    branching_arc: Ints


_ROOT = 0
_BOTH_BRANCHES = 2
_ARCS_BETWEEN_CLOCK_READS = 20_000
_SPARSEST = 8  # One pair in so many is positive in a graph that counts as dense.
_PATHS_PER_ARC_OF_WORK = 4
_MOST_ARCS_HELD = 50_000_000  # by the stack, at 24 bytes each
_MOST_ARCS_FOR_SUPPORT = 1_000_000  # Counting it is cubic, and cannot be stopped.
_MOST_SUPPORTERS = 1000  # of a hub's arcs, the heaviest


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
    parts = split(graph)
    # Each level of the search decides an edge, and each component that waits has nodes of its own.
    rows = np.empty((7, len(graph.weights) + len(graph.names) + 1), np.int64)
    state = _State(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6])
    while parts and gain != FORBIDDEN:
        part = parts.pop()
        found, ceiling = _solve(part, state, merged_into, uses, effort, deadline)
        if found == ceiling:
            gain = added(gain, found)
        else:
            unfinished.append(Part(part, found, ceiling))
    return gain, unfinished


@inner
def _solve(
    graph: Graph, state: _State, merged_into: Ints, uses: Ingredients, effort: int, deadline: float
) -> tuple[int, int]:
    """Search one component. Return the best gain and a ceiling, which meet if the search was finished."""
    toll = _work_per_arc(graph)
    is_hurried = toll > 1 and 0 < effort < toll * len(graph.weights)
    stack = [_open(graph, state, _ROOT, uses, True, -np.inf if is_hurried else deadline)]
    next_clock_read, is_stopped = effort, False
    while stack:
        top, frame = len(stack) - 1, stack[-1]
        parent = state.parent[top]
        if state.branches_opened[top] == 0 and top != _ROOT:
            room = state.branch_ceiling[parent] - state.cutoff[parent]
            if room <= 0:  # The components before it have lost too much already.
                stack.pop()
                continue
            state.cutoff[top] = max(state.incumbent[top], state.ceiling[top] - room)
        elif state.branch_ceiling[top] > state.cutoff[top]:  # The finished branch has a better solution.
            state.incumbent[top] = state.cutoff[top] = state.branch_ceiling[top]
            for node in range(len(frame.best)):
                frame.best[node] = merged_into[frame.graph.names[node]]
        if not is_stopped and state.branches_opened[top] < _BOTH_BRANCHES and state.cutoff[top] < state.ceiling[top]:
            effort -= toll * len(frame.slack)
            if effort <= next_clock_read:
                next_clock_read = max(effort - _ARCS_BETWEEN_CLOCK_READS, 0)
                is_stopped = effort < 0 or is_past(deadline) or _arcs_held(stack) > _MOST_ARCS_HELD
            if not is_stopped:
                _open_next_branch(stack, state, merged_into, uses, deadline)
                continue
        stack.pop()
        for node in range(len(frame.best)):
            merged_into[frame.graph.names[node]] = frame.best[node]
        if top != _ROOT:
            others = state.branch_ceiling[parent] - state.ceiling[top]
            state.branch_ceiling[parent] = added(others, state.incumbent[top])
    return state.incumbent[_ROOT], state.ceiling[_ROOT] if is_stopped else state.incumbent[_ROOT]


@in_place
def _work_per_arc(graph: Graph) -> int:
    """Bounding a graph looks at each path of two positive edges, and a dense graph has many more than arcs."""
    size, positive = len(graph.names), 0
    for weight in graph.weights:
        positive += weight > 0
    if positive * _SPARSEST < size * size:
        return 1
    return 1 + positive * positive // (size * len(graph.weights) * _PATHS_PER_ARC_OF_WORK)


@inner
def _arcs_held(stack: list[_Frame]) -> int:
    arcs = 0
    for frame in stack:
        arcs += len(frame.slack)
    return arcs


@inner
def _open(graph: Graph, state: _State, place: int, uses: Ingredients, seeks_solution: bool, deadline: float) -> _Frame:
    """Bound a component that will stand at `place` on the stack, and perhaps give it a first solution."""
    best, gain = copied(graph.names), FORBIDDEN
    state.ceiling[place], slack = pack(graph, uses.packing, deadline)
    if seeks_solution and uses.starts:
        labels, gain = good_clustering(graph, graph.weights, uses.starts, state.ceiling[place], deadline)
        for node in range(len(labels)):
            best[node] = graph.names[labels[node]]
    state.incumbent[place] = state.cutoff[place] = gain
    state.branch_ceiling[place], state.branches_opened[place] = FORBIDDEN, 0
    return _Frame(graph, slack, best)


@inner
def _open_next_branch(
    stack: list[_Frame], state: _State, merged_into: Ints, uses: Ingredients, deadline: float
) -> None:
    """Make the top component's next decision, and push the components that are left after it."""
    top = len(stack) - 1
    graph, slack, _ = stack[top]
    decided, joined = reweighted(graph, copied(graph.weights)), identity(len(graph.names))
    joins = _fix_by_slack(decided, slack, state.ceiling[top] - state.cutoff[top], joined) if uses.fixing else 0
    is_first = state.branches_opened[top] == 0
    if is_first and joins:  # Fixing has made the graph smaller, which leaves no choice to make here.
        state.branches_opened[top] = _BOTH_BRANCHES
    else:
        if is_first:
            counts_support = uses.triangle_support and len(slack) < _MOST_ARCS_FOR_SUPPORT
            state.branching_arc[top] = _safest_arc(graph, filled(len(joined), 0), counts_support)
        _decide(decided, state.branching_arc[top], is_first, joined)
        state.branches_opened[top] += 1
    smaller, gain = contract(decided, joined, merged_into)
    if gain != FORBIDDEN:
        smaller, more = reduce(smaller, merged_into, uses.reductions)
        gain = added(gain, more)
    if gain != FORBIDDEN:
        parts = split(smaller)
        for part in parts:
            place = len(stack)
            stack.append(_open(part, state, place, uses, len(parts) > 1, deadline))
            state.parent[place] = top
            gain += state.ceiling[place]
    state.branch_ceiling[top] = gain


@in_place
def _fix_by_slack(graph: Graph, slack: Ints, room: int, joined: Ints) -> int:
    """Honour each edge whose slack alone would use up the room between ceiling and cutoff. Count the joins."""
    joins = 0
    for node in range(len(joined)):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            if slack[arc] >= room and graph.weights[arc] > 0:
                unite(joined, node, graph.neighbours[arc])
                joins += 1
            elif slack[arc] >= room:
                graph.weights[arc] = FORBIDDEN
    return joins


@in_place
def _decide(graph: Graph, arc: int, is_joined: bool, joined: Ints) -> None:
    node, other = 0, graph.neighbours[arc]
    while graph.starts[node + 1] <= arc:
        node += 1
    if is_joined:
        unite(joined, node, other)
    else:
        graph.weights[arc] = graph.weights[arc_between(graph, other, node)] = FORBIDDEN


@in_place
def _safest_arc(graph: Graph, weight_to: Ints, counts_support: bool) -> int:
    """Return the positive arc with the most weight plus support from triangles, or else an arc of a need.

    `pack` has put each node's positive arcs first.
    """
    _, starts, neighbours, weights, need_starts, candidates = graph
    best, best_merit = NONE, 0
    for node in range(len(weight_to)):
        stop = starts[node]
        while stop < starts[node + 1] and weights[stop] > 0:
            weight_to[neighbours[stop]] = weights[stop]
            stop += 1
        for arc in range(starts[node], stop):
            other, merit = neighbours[arc], weights[arc]
            if counts_support and other < node:
                for onward in range(starts[other], min(starts[other + 1], starts[other] + _MOST_SUPPORTERS)):
                    if weights[onward] <= 0:
                        break
                    merit += min(weights[onward], weight_to[neighbours[onward]])
            if merit > best_merit:
                best, best_merit = arc, merit
        for arc in range(starts[node], stop):
            weight_to[neighbours[arc]] = 0
    if best == NONE:
        for node in range(len(weight_to)):
            if need_starts[node] < need_starts[node + 1]:
                return arc_between(graph, node, candidates[need_starts[node]])
    return best
