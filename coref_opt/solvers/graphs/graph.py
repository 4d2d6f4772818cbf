"""The graph that the exact solvers and the local search work on.

Solving it means choosing clusters with the largest *gain*: the sum of the weights within clusters. A pair's
weight is its cost apart less its cost together, so cost = (cost of all singletons) − gain.

Nodes stand for groups of mentions, and are named after one of them. Every contraction is written into one
union–find forest over the mentions, `merged_into`, which thereby becomes the solution.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.primitives import NONE, filled, find, group_by, identity, unite

FORBIDDEN = -(2**60)
"""The weight of a pair that may not share a cluster, and the gain of a clustering that breaks a constraint."""

END = -1
_ARCS_WORTH_A_CLOCK_READ = 20_000  # Work on a smaller graph ends soon enough by itself.


class Graph(NamedTuple):
    names: Ints
    starts: Ints  # node u has the arcs from starts[u] up to starts[u + 1]; each edge is two arcs
    neighbours: Ints
    weights: Ints
    need_starts: Ints  # node u has the entries of `candidates` from need_starts[u] up to need_starts[u + 1]
    candidates: Ints  # for each need, the neighbours that would meet it, then END


@in_place
def added(first: int, second: int) -> int:
    """Add two weights or gains, either of which may be FORBIDDEN."""
    return FORBIDDEN if first == FORBIDDEN or second == FORBIDDEN else first + second


@inner
def reweighted(graph: Graph, weights: Ints) -> Graph:
    return Graph(graph.names, graph.starts, graph.neighbours, weights, graph.need_starts, graph.candidates)


@in_place
def is_overdue(graph: Graph, deadline: float) -> bool:
    """Tell whether a pass over the graph should give up."""
    return len(graph.weights) > _ARCS_WORTH_A_CLOCK_READ and is_past(deadline)


@in_place
def gain_of(graph: Graph, labels: Ints) -> int:
    """Return the gain of the clustering in which nodes with equal labels share a cluster."""
    gain = 0
    for node in range(len(graph.names)):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.neighbours[arc]
            if other < node and labels[other] == labels[node]:
                gain = added(gain, graph.weights[arc])
        if unmet_need(graph, labels, node, graph.need_starts[node]) != NONE:
            return FORBIDDEN
    return gain


@in_place
def unmet_need(graph: Graph, labels: Ints, node: int, start: int) -> int:
    """Return the first entry of the node's first need, from entry `start` on, that is not met; or NONE."""
    is_met = False
    for entry in range(start, graph.need_starts[node + 1]):
        if graph.candidates[entry] != END:
            is_met |= labels[graph.candidates[entry]] == labels[node]
        elif is_met:
            start, is_met = entry + 1, False
        else:
            return start
    return NONE


@in_place
def arc_between(graph: Graph, node: int, other: int) -> int:
    for arc in range(graph.starts[node], graph.starts[node + 1]):
        if graph.neighbours[arc] == other:
            return arc
    return NONE


@in_place
def index_arcs(graph: Graph, node: int, arc_to: Ints) -> None:
    """Note the node's arc to each neighbour. For a hub, one search each would be quadratic."""
    for arc in range(graph.starts[node], graph.starts[node + 1]):
        arc_to[graph.neighbours[arc]] = arc


@inner
def mirrors(graph: Graph) -> Ints:
    """Return for each arc the arc that runs the other way."""
    size = len(graph.names)
    _, incoming = group_by(graph.neighbours, size)
    source, mirror, arc_to = filled(len(incoming), 0), filled(len(incoming), 0), filled(size, 0)
    for node in range(size):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            source[arc] = node
    for node in range(size):
        index_arcs(graph, node, arc_to)
        for k in range(graph.starts[node], graph.starts[node + 1]):
            mirror[incoming[k]] = arc_to[source[incoming[k]]]
    return mirror


@in_place
def record(graph: Graph, labels: Ints, merged_into: Ints) -> None:
    """Write a clustering, in which each label is a node of its cluster, into the solution."""
    for node in range(len(graph.names)):
        merged_into[graph.names[node]] = graph.names[labels[node]]


@inner
def contract(graph: Graph, joined: Ints, merged_into: Ints) -> tuple[Graph, int]:
    """Make one node of each set of the union–find forest `joined`. Return the graph and the gain made."""
    group_of, groups = _number_sets(joined)
    member_starts, members = group_by(group_of, groups)
    for node in range(len(joined)):
        merged_into[graph.names[node]] = graph.names[members[member_starts[group_of[node]]]]
    return _regroup(graph, member_starts, members, group_of)


@inner
def split(graph: Graph) -> list[Graph]:
    """Return the components of positive edges and needs that have two nodes or more, the largest first.

    Cutting a cluster along components only gives up edges that are not positive, and keeps needs met.
    """
    size = len(graph.names)
    connected = identity(size)
    _connect(graph, connected)
    part_of, count = _number_sets(connected)
    if count == 1 and size > 1:
        return [graph]
    starts, nodes = group_by(part_of, count)
    parts = [graph for _ in range(0)]
    place_of, one_each = filled(size, NONE), identity(size + 1)
    for part in range(count):
        members = nodes[starts[part] : starts[part + 1]]
        if len(members) > 1:
            for place in range(len(members)):
                place_of[members[place]] = place
            parts.append(_regroup(graph, one_each[: len(members) + 1], members, place_of)[0])
            for node in members:
                place_of[node] = NONE
            if len(members) > len(parts[0].names):
                parts[0], parts[-1] = parts[-1], parts[0]
    return parts


@in_place
def _connect(graph: Graph, connected: Ints) -> None:
    for node in range(len(graph.names)):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            if graph.weights[arc] > 0 and graph.neighbours[arc] < node:
                unite(connected, node, graph.neighbours[arc])
        for entry in range(graph.need_starts[node], graph.need_starts[node + 1]):
            if graph.candidates[entry] != END:
                unite(connected, node, graph.candidates[entry])


@inner
def _number_sets(forest: Ints) -> tuple[Ints, int]:
    """Flatten a union–find forest, and number its sets in the order of their roots."""
    number_of, count = filled(len(forest), NONE), 0
    for node in range(len(forest)):
        if forest[node] == node:
            number_of[node] = count
            count += 1
    for node in range(len(forest)):
        forest[node] = find(forest, node)
        number_of[node] = number_of[forest[node]]
    return number_of, count


@inner
def _regroup(graph: Graph, member_starts: Ints, members: Ints, group_of: Ints) -> tuple[Graph, int]:
    """Build the graph of the given groups of nodes, and return it with the gain within them.

    Nodes whose group is NONE are left out. A group takes the name of its first member.
    """
    groups, arcs, entries = len(member_starts) - 1, 0, 0
    for node in members:
        arcs += graph.starts[node + 1] - graph.starts[node]
        entries += graph.need_starts[node + 1] - graph.need_starts[node]
    neighbours, weights = np.empty(arcs, np.int64), np.empty(arcs, np.int64)
    names, starts, need_starts = filled(groups, 0), filled(groups + 1, 0), filled(groups + 1, 0)
    candidates = filled(entries, 0)
    grouped = Graph(names, starts, neighbours, weights, need_starts, candidates)
    arc_to, twice_the_gain = filled(groups, NONE), 0
    for group in range(groups):
        own = members[member_starts[group] : member_starts[group + 1]]
        grouped.names[group] = graph.names[own[0]]
        twice_the_gain = added(twice_the_gain, _gather_arcs(graph, own, group_of, grouped, arc_to))
        if entries and not _gather_needs(graph, own, group_of, grouped, arc_to):
            twice_the_gain = FORBIDDEN
    arcs, entries = starts[-1], need_starts[-1]
    trimmed = Graph(names, starts, neighbours[:arcs], weights[:arcs], need_starts, candidates[:entries])
    return trimmed, FORBIDDEN if twice_the_gain == FORBIDDEN else twice_the_gain // 2


@in_place
def _gather_arcs(graph: Graph, own: Ints, group_of: Ints, grouped: Graph, arc_to: Ints) -> int:
    """Give a group one arc to each neighbouring group. Return the weight of the arcs within it."""
    group = group_of[own[0]]
    first = stop = grouped.starts[group]
    within = 0
    for node in own:
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            other, weight = group_of[graph.neighbours[arc]], graph.weights[arc]
            if other == NONE:
                continue
            if other == group:
                within = added(within, weight)
            elif arc_to[other] >= first:
                grouped.weights[arc_to[other]] = added(grouped.weights[arc_to[other]], weight)
            else:
                arc_to[other], grouped.neighbours[stop], grouped.weights[stop] = stop, other, weight
                stop += 1
    grouped.starts[group + 1] = stop
    return within


@in_place
def _gather_needs(graph: Graph, own: Ints, group_of: Ints, grouped: Graph, arc_to: Ints) -> bool:
    """Give a group its members' open needs, less forbidden candidates. False if one has none left."""
    group = group_of[own[0]]
    first = stop = grouped.need_starts[group]
    is_met, is_possible = False, True
    for node in own:
        for entry in range(graph.need_starts[node], graph.need_starts[node + 1]):
            if graph.candidates[entry] == END:
                is_possible &= is_met or stop > first
                grouped.candidates[stop] = END
                first = stop = first if is_met else stop + 1
                is_met = False
                continue
            other = group_of[graph.candidates[entry]]
            if other == group:
                is_met = True
            elif grouped.weights[arc_to[other]] != FORBIDDEN:
                is_new = True
                for earlier in range(first, stop):
                    is_new &= grouped.candidates[earlier] != other
                grouped.candidates[stop] = other
                stop += is_new
    grouped.need_starts[group + 1] = stop
    return is_possible
