"""The graph that the exact solvers and the local search work on.

Solving it means choosing clusters with the largest *gain*: the sum of the weights within clusters. A pair's
weight is its cost apart less its cost together, so cost = (cost of all singletons) − gain. A node may have
*needs*: each is a list of neighbours, its *candidates*, of which one must share the node's cluster.

Nodes stand for groups of mentions, and are named after one of them. Every contraction is written into one
union–find forest over the mentions, `merged_into`, which thereby becomes the solution.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.primitives import NONE, filled, group_by

FORBIDDEN = -(2**60)
"""The weight of a pair that may not share a cluster, and the gain of a clustering that breaks a constraint."""

END = -1
"""Ends the candidates of a need."""


class Graph(NamedTuple):
    """A weighted graph as adjacency lists. Each edge is two arcs, one from either end."""

    names: Ints  # by node: the mention that it is named after
    starts: Ints  # node u has the arcs from starts[u] up to starts[u + 1]
    neighbours: Ints  # by arc: the node that it leads to
    weights: Ints  # by arc
    need_starts: Ints  # node u has the entries of `candidates` from need_starts[u] up to need_starts[u + 1]
    candidates: Ints  # for each need, the neighbours that would meet it, then END


@in_place
def added(first: int, second: int) -> int:
    """Add two weights or gains. If either is FORBIDDEN, so is the sum."""
    if first == FORBIDDEN or second == FORBIDDEN:
        return FORBIDDEN
    return first + second


@inner
def reweighted(graph: Graph, weights: Ints) -> Graph:
    """Return a graph that has other weights, and shares all other arrays."""
    return Graph(graph.names, graph.starts, graph.neighbours, weights, graph.need_starts, graph.candidates)


@in_place
def gain_of(graph: Graph, labels: Ints) -> int:
    """Return the gain of the clustering in which nodes with equal labels share a cluster, or FORBIDDEN."""
    gain = 0
    for node in range(len(graph.names)):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.neighbours[arc]
            if other < node and labels[other] == labels[node]:  # Each edge counts at its later end.
                gain = added(gain, graph.weights[arc])
        if unmet_need(graph, labels, node, graph.need_starts[node]) != NONE:
            return FORBIDDEN
    return gain


@in_place
def end_of_need(graph: Graph, first: int) -> int:
    """Return the entry with the END of the need whose candidates begin at entry `first`."""
    entry = first
    while graph.candidates[entry] != END:
        entry += 1
    return entry


@in_place
def unmet_need(graph: Graph, labels: Ints, node: int, first: int) -> int:
    """Go through the node's needs from entry `first` on. Return the entry where an unmet one begins, or NONE."""
    while first < graph.need_starts[node + 1]:
        end = end_of_need(graph, first)
        is_met = False
        for candidate in graph.candidates[first:end]:
            if labels[candidate] == labels[node]:
                is_met = True
        if not is_met:
            return first
        first = end + 1
    return NONE


@in_place
def arc_between(graph: Graph, node: int, other: int) -> int:
    """Return the arc from `node` to `other`, or NONE."""
    for arc in range(graph.starts[node], graph.starts[node + 1]):
        if graph.neighbours[arc] == other:
            return arc
    return NONE


@in_place
def index_arcs(graph: Graph, node: int, arc_to: Ints) -> None:
    """Note in `arc_to` the node's arc to each neighbour. With many neighbours, one search each would be quadratic."""
    for arc in range(graph.starts[node], graph.starts[node + 1]):
        arc_to[graph.neighbours[arc]] = arc


@inner
def mirrors(graph: Graph) -> Ints:
    """Return for each arc the arc that runs the other way."""
    size = len(graph.names)
    source = filled(len(graph.weights), 0)
    for node in range(size):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            source[arc] = node

    # The mirror of an arc into a node is the node's own arc to the source of that one.
    incoming_starts, incoming = group_by(graph.neighbours, size)
    mirror = filled(len(graph.weights), 0)
    arc_to = filled(size, 0)
    for node in range(size):
        index_arcs(graph, node, arc_to)
        for entry in range(incoming_starts[node], incoming_starts[node + 1]):
            arc = incoming[entry]
            mirror[arc] = arc_to[source[arc]]
    return mirror


@in_place
def record(graph: Graph, labels: Ints, merged_into: Ints) -> None:
    """Write a clustering, in which each label is a node of its cluster, into the solution."""
    for node in range(len(graph.names)):
        merged_into[graph.names[node]] = graph.names[labels[node]]
