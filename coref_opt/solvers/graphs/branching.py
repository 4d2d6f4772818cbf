"""Implicit enumeration after Balas (1965): safest decision first, constraints checked as it goes.

Each decision is followed by reductions and a new split into components, which are then solved one by one.
The stack of open components is explicit, so the depth of the search is not limited by the call stack.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiled import in_place, inlined, inner, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.clock import is_past
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph, added, arc_between, contract, split
from coref_opt.solvers.graphs.improvement import good_clustering
from coref_opt.solvers.graphs.packing import pack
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
    """A component whose search was cut short, with the best gain found and a ceiling on any gain."""

    graph: Graph
    gain: int
    ceiling: int


class _Frame(NamedTuple):
    graph: Graph
    slack: Ints
    best: Ints  # `merged_into` of the graph's names in the best solution so far
    state: Ints


# Fields of a frame's state.
_PARENT = 0  # place on the stack
_CEILING = 1  # no clustering of the graph gains more
_GAIN = 2  # of the best solution so far, or FORBIDDEN
_BAR = 3  # only solutions that gain more are of use
_HOPE = 4  # the most that the branch under way may still come to
_STAGE = 5
_ARC = 6  # the pair that is branched on
_FIELDS = 7
_NEW, _JOINED, _LAST = 0, 1, 2

_ARCS_BETWEEN_CLOCK_READS = 20_000
_MOST_ARCS_HELD = 50_000_000  # by the stack, at 24 bytes each
_MOST_ARCS_FOR_SUPPORT = 1_000_000  # Counting it is cubic, and cannot be stopped.


@kernel
def search(graph: Graph, merged_into: Ints, uses: Ingredients, effort: int, deadline: float) -> tuple[int, list[Part]]:
    """Write the best clustering found into `merged_into`.

    Return the gain outside the unfinished parts (FORBIDDEN if there is no solution), and those parts.
    A part is left unfinished at the deadline, once its search has seen `effort` arcs, or if its stack grows
    too large. The graph's arcs may be reordered.
    """
    graph, gain = reduce(graph, merged_into, uses.reductions)
    unfinished = [Part(graph, gain, gain) for _ in range(0)]
    parts = split(graph) if gain != FORBIDDEN else [graph for _ in range(0)]
    while parts and gain != FORBIDDEN:
        part = parts.pop()
        found, ceiling = _solve(part, merged_into, uses, effort, deadline)
        if found == ceiling:
            gain = added(gain, found)
        else:
            unfinished.append(Part(part, found, ceiling))
    return gain, unfinished


@inlined
def _solve(graph: Graph, merged_into: Ints, uses: Ingredients, effort: int, deadline: float) -> tuple[int, int]:
    """Search one component. Return the best gain and a ceiling, which meet if the search was finished."""
    stack = [_frame(graph, NONE, uses, True, deadline)]
    root = stack[0].state
    next_clock_read, is_stopped = effort, False
    while stack:
        frame = stack[-1]
        state = frame.state
        if state[_STAGE] == _NEW and state[_PARENT] != NONE:
            parent = stack[state[_PARENT]].state
            if parent[_HOPE] <= parent[_BAR]:
                stack.pop()
                continue
            state[_BAR] = max(state[_GAIN], state[_CEILING] - (parent[_HOPE] - parent[_BAR]))
        elif state[_HOPE] > state[_BAR]:
            state[_GAIN] = state[_BAR] = state[_HOPE]
            for node in range(len(frame.best)):
                frame.best[node] = merged_into[frame.graph.names[node]]
        is_open = state[_STAGE] != _LAST and state[_BAR] < state[_CEILING]
        if is_open and not is_stopped:
            effort -= len(frame.slack)
            if effort <= next_clock_read:
                next_clock_read = max(effort - _ARCS_BETWEEN_CLOCK_READS, 0)
                is_stopped = effort < 0 or is_past(deadline) or _arcs_held(stack) > _MOST_ARCS_HELD
        if is_open and not is_stopped:
            _open_next_branch(stack, merged_into, uses, deadline)
            continue
        stack.pop()
        for node in range(len(frame.best)):
            merged_into[frame.graph.names[node]] = frame.best[node]
        if state[_PARENT] != NONE:
            parent = stack[state[_PARENT]].state
            parent[_HOPE] = added(parent[_HOPE] - state[_CEILING], state[_GAIN])
    return root[_GAIN], root[_CEILING] if is_stopped else root[_GAIN]


@inner
def _arcs_held(stack: list[_Frame]) -> int:
    arcs = 0
    for frame in stack:
        arcs += len(frame.slack)
    return arcs


@inner
def _frame(graph: Graph, parent: int, uses: Ingredients, seeks_solution: bool, deadline: float) -> _Frame:
    state, best = filled(_FIELDS, FORBIDDEN), copied(graph.names)
    state[_CEILING], slack = pack(graph, uses.packing, deadline)
    state[_PARENT], state[_STAGE] = parent, _NEW
    if seeks_solution and uses.starts:
        labels, state[_GAIN] = good_clustering(graph, graph.weights, uses.starts, state[_CEILING], deadline)
        for node in range(len(labels)):
            best[node] = graph.names[labels[node]]
    state[_BAR] = state[_GAIN]
    return _Frame(graph, slack, best, state)


@inlined
def _open_next_branch(stack: list[_Frame], merged_into: Ints, uses: Ingredients, deadline: float) -> None:
    """Make the top frame's next decision, and push the components that are left after it."""
    place = len(stack) - 1
    graph, slack, _, state = stack[place]
    names, starts, neighbours, weights, need_starts, candidates = graph
    decided, joined = (
        Graph(names, starts, neighbours, copied(weights), need_starts, candidates),
        identity(len(names)),
    )
    joins = _fix_by_slack(decided, slack, state[_CEILING] - state[_BAR], joined) if uses.fixing else 0
    if state[_STAGE] == _NEW and joins:
        state[_STAGE] = _LAST
    else:
        if state[_STAGE] == _NEW:
            state[_ARC] = _safest_arc(
                graph, filled(len(names), 0), uses.triangle_support and len(weights) < _MOST_ARCS_FOR_SUPPORT
            )
        _decide(decided, state[_ARC], state[_STAGE] == _NEW, joined)
        state[_STAGE] += 1
    smaller, gain = contract(decided, joined, merged_into)
    if gain != FORBIDDEN:
        smaller, more = reduce(smaller, merged_into, uses.reductions)
        gain = added(gain, more)
    if gain != FORBIDDEN:
        parts = split(smaller)
        for part in parts:
            stack.append(_frame(part, place, uses, len(parts) > 1, deadline))
            gain += stack[-1].state[_CEILING]
    state[_HOPE] = gain


@in_place
def _fix_by_slack(graph: Graph, slack: Ints, room: int, joined: Ints) -> int:
    """Honour each edge whose slack alone would use up the room between ceiling and bar. Count the joins."""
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
            for onward in range(starts[other], starts[other + 1] if counts_support and other < node else 0):
                if weights[onward] <= 0:
                    break
                merit += min(weights[onward], weight_to[neighbours[onward]])
            if merit > best_merit:
                best, best_merit = arc, merit
        for arc in range(starts[node], stop):
            weight_to[neighbours[arc]] = 0
    for node in range(len(weight_to) if best == NONE else 0):
        if need_starts[node] < need_starts[node + 1]:
            return arc_between(graph, node, candidates[need_starts[node]])
    return best
