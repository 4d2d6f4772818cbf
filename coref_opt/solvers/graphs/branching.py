"""The decisions of the branch and bound: which edges are forced, and which edge to branch on.

To join an edge is to unite its ends in the union–find forest `joined`. To cut it is to make its weight FORBIDDEN.

Each edge is two *arcs*, one from either end. An edge's *support* is what the triangles on it lose if it is cut. A
*need* asks that a node share its cluster with one of its *candidates*.
"""

from __future__ import annotations

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph, arc_between
from coref_opt.solvers.primitives import NONE, filled, unite

_MOST_ARCS_FOR_SUPPORT = 1_000_000  # Counting it is cubic, and cannot be stopped.
_MOST_SUPPORTERS = 1000  # Of a node's arcs, only so many of the heaviest are read.


@in_place
def fix_by_slack(graph: Graph, slack: Ints, gap: int, joined: Ints) -> int:
    """Decide the edges that every better clustering decides alike. Return the number of arcs joined.

    A clustering that cuts a positive edge, or joins another, falls short of the upper bound by at least the edge's
    slack. It is no better if that is the whole `gap` between the upper bound and the gain to beat.
    """
    joins = 0
    for node in range(len(joined)):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            if slack[arc] < gap:
                continue
            if graph.weights[arc] > 0:
                unite(joined, node, graph.neighbours[arc])
                joins += 1
            else:
                graph.weights[arc] = FORBIDDEN
    return joins


@in_place
def decide(graph: Graph, arc: int, is_joined: bool, joined: Ints) -> None:
    """Join the ends of an arc, or else forbid it in both directions."""
    source = 0  # An arc does not name the node that it leaves, so that is found from where each node's arcs start.
    while graph.starts[source + 1] <= arc:
        source += 1
    target = graph.neighbours[arc]
    if is_joined:
        unite(joined, source, target)
    else:
        graph.weights[arc] = FORBIDDEN
        graph.weights[arc_between(graph, target, source)] = FORBIDDEN


@inner
def safest_arc(graph: Graph, uses_support: bool) -> int:
    """Return the arc to branch on: the positive one with the most weight plus support, or else an arc of a need.

    To cut that arc loses the most, so the branch that does is soon pruned. Each node's positive arcs must
    come first, heaviest first, as the bound leaves them.
    """
    counts_support = uses_support and len(graph.weights) < _MOST_ARCS_FOR_SUPPORT
    arc = _best_positive_arc(graph, filled(len(graph.names), 0), counts_support)
    if arc == NONE:
        return _arc_of_first_need(graph)
    return arc


@in_place
def _best_positive_arc(graph: Graph, weight_to: Ints, counts_support: bool) -> int:
    """Return the positive arc with the most weight plus support, or NONE. `weight_to` is 0 before and after."""
    best = NONE
    best_merit = 0
    for node in range(len(graph.names)):
        first = graph.starts[node]
        stop = first
        while stop < graph.starts[node + 1] and graph.weights[stop] > 0:
            weight_to[graph.neighbours[stop]] = graph.weights[stop]
            stop += 1
        for arc in range(first, stop):
            other = graph.neighbours[arc]
            merit = graph.weights[arc]
            if counts_support and other < node:  # Once for each edge is enough.
                merit += _support(graph, other, weight_to)
            if merit > best_merit:
                best = arc
                best_merit = merit
        for arc in range(first, stop):
            weight_to[graph.neighbours[arc]] = 0
    return best


@in_place
def _support(graph: Graph, other: int, weight_to: Ints) -> int:
    """Return what the triangles on an edge lose if it is cut: each at least the lighter of its two other edges.

    The edge runs to `other`, from the node whose positive weights are in `weight_to`.
    """
    first = graph.starts[other]
    stop = min(graph.starts[other + 1], first + _MOST_SUPPORTERS)
    support = 0
    for arc in range(first, stop):
        if graph.weights[arc] <= 0:  # The positive arcs come first.
            break
        support += min(graph.weights[arc], weight_to[graph.neighbours[arc]])
    return support


@in_place
def _arc_of_first_need(graph: Graph) -> int:
    """Return the arc from the first node with a need to its first candidate, or NONE."""
    for node in range(len(graph.names)):
        first = graph.need_starts[node]
        if first < graph.need_starts[node + 1]:
            return arc_between(graph, node, graph.candidates[first])
    return NONE
