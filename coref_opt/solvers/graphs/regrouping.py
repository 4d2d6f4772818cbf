"""Smaller graphs from a graph: contracting sets of nodes, and splitting into components.

A clustering's *gain* is the weight of the edges within its clusters. FORBIDDEN stands for −∞, as a gain and as the
weight of a pair that must be apart. Each edge is two *arcs*, one from either end. A *need* asks that a node share its
cluster with one of its *candidates*. These are its neighbours, and END closes their list.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import END, FORBIDDEN, Graph, added, end_of_need
from coref_opt.solvers.primitives import NONE, filled, find, group_by, identity, unite


@inner
def contract(graph: Graph, joined: Ints, merged_into: Ints) -> tuple[Graph, int]:
    """Make one node of each set of the union–find forest `joined`, and note that in the solution `merged_into`.

    Return the new graph and the gain within the sets, which is FORBIDDEN if they break a constraint.
    """
    group_of, groups = _number_sets(joined)
    member_starts, members = group_by(group_of, groups)
    for node in range(len(joined)):
        first_member = members[member_starts[group_of[node]]]
        merged_into[graph.names[node]] = graph.names[first_member]
    return _regroup(graph, member_starts, members, group_of)


@inner
def split(graph: Graph) -> list[Graph]:
    """Return the components of positive edges and needs that have two nodes or more, the largest first.

    Cutting a cluster along components only gives up edges that are not positive, and keeps needs met.
    """
    size = len(graph.names)
    connected = identity(size)
    _connect(graph, connected)
    component_of, count = _number_sets(connected)
    if count == 1 and size > 1:
        return [graph]

    starts, nodes = group_by(component_of, count)
    components = [graph for _ in range(0)]  # Thus numba learns the type of an empty list.
    place_of = filled(size, NONE)
    counting = identity(size + 1)
    for component in range(count):
        members = nodes[starts[component] : starts[component + 1]]
        if len(members) == 1:
            continue
        components.append(_subgraph(graph, members, place_of, counting))
        if len(members) > len(components[0].names):
            components[0], components[-1] = components[-1], components[0]
    return components


@in_place
def _connect(graph: Graph, connected: Ints) -> None:
    """In a union–find forest, unite the ends of each positive edge, and each node with its needs' candidates."""
    for node in range(len(graph.names)):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            if graph.weights[arc] > 0 and graph.neighbours[arc] < node:
                unite(connected, node, graph.neighbours[arc])
        for entry in range(graph.need_starts[node], graph.need_starts[node + 1]):
            if graph.candidates[entry] != END:
                unite(connected, node, graph.candidates[entry])


@inner
def _number_sets(forest: Ints) -> tuple[Ints, int]:
    """Flatten a union–find forest. Return the number of each node's set, in the order of the roots, and how many."""
    number_of = filled(len(forest), NONE)
    count = 0
    for node in range(len(forest)):
        if forest[node] == node:
            number_of[node] = count
            count += 1
    for node in range(len(forest)):
        forest[node] = find(forest, node)
        number_of[node] = number_of[forest[node]]
    return number_of, count


@inner
def _subgraph(graph: Graph, members: Ints, place_of: Ints, counting: Ints) -> Graph:
    """Return the graph on `members` alone, by making each a group of its own.

    `place_of` is NONE throughout, before and after, and `counting` is 0, 1, 2, …. The caller lends both, so that
    the work does not grow with the size of the whole graph.
    """
    for place in range(len(members)):
        place_of[members[place]] = place
    subgraph, _ = _regroup(graph, counting[: len(members) + 1], members, place_of)
    for node in members:
        place_of[node] = NONE
    return subgraph


@inner
def _regroup(graph: Graph, member_starts: Ints, members: Ints, group_of: Ints) -> tuple[Graph, int]:
    """Build the graph with one node for each group, and return it with the gain within the groups.

    Group g is `members[member_starts[g]:member_starts[g + 1]]`, and takes the name of its first member.
    Nodes whose group is NONE are left out. The gain is FORBIDDEN if the groups break a constraint.
    """
    groups = len(member_starts) - 1
    grouped = _blank_graph(graph, members, groups)
    has_needs = len(grouped.candidates) > 0
    arc_to = filled(groups, NONE)
    twice_the_gain = 0  # An edge within a group is met from both ends.
    for group in range(groups):
        own = members[member_starts[group] : member_starts[group + 1]]
        grouped.names[group] = graph.names[own[0]]
        within = _gather_arcs(graph, own, group_of, grouped, arc_to)
        twice_the_gain = added(twice_the_gain, within)
        if has_needs:
            can_be_met = _gather_needs(graph, own, group_of, grouped, arc_to)
            if not can_be_met:
                twice_the_gain = FORBIDDEN
    gain = FORBIDDEN if twice_the_gain == FORBIDDEN else twice_the_gain // 2
    return _trimmed(grouped), gain


@inner
def _blank_graph(graph: Graph, members: Ints, size: int) -> Graph:
    """Return a graph of `size` nodes that is yet to be filled, with room for all arcs and needs of `members`."""
    arcs = 0
    entries = 0
    for node in members:
        arcs += graph.starts[node + 1] - graph.starts[node]
        entries += graph.need_starts[node + 1] - graph.need_starts[node]
    return Graph(
        names=filled(size, 0),
        starts=filled(size + 1, 0),
        neighbours=np.empty(arcs, np.int64),
        weights=np.empty(arcs, np.int64),
        need_starts=filled(size + 1, 0),
        candidates=filled(entries, 0),
    )


@inner
def _trimmed(graph: Graph) -> Graph:
    """Cut off the room that no arc and no need has taken."""
    arcs = graph.starts[-1]
    entries = graph.need_starts[-1]
    return Graph(
        names=graph.names,
        starts=graph.starts,
        neighbours=graph.neighbours[:arcs],
        weights=graph.weights[:arcs],
        need_starts=graph.need_starts,
        candidates=graph.candidates[:entries],
    )


@in_place
def _gather_arcs(graph: Graph, own: Ints, group_of: Ints, grouped: Graph, arc_to: Ints) -> int:
    """Give the group of the nodes `own` one arc to each neighbouring group. Return the weight of the arcs within it.

    `arc_to` holds the latest arc to each group. Those of earlier groups lie before `first`, so it needs no clearing.
    """
    group = group_of[own[0]]
    first = grouped.starts[group]
    stop = first
    within = 0
    for node in own:
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            other = group_of[graph.neighbours[arc]]
            weight = graph.weights[arc]
            if other == NONE:
                continue
            if other == group:
                within = added(within, weight)
            elif arc_to[other] >= first:
                grouped.weights[arc_to[other]] = added(grouped.weights[arc_to[other]], weight)
            else:
                arc_to[other] = stop
                grouped.neighbours[stop] = other
                grouped.weights[stop] = weight
                stop += 1
    grouped.starts[group + 1] = stop
    return within


@in_place
def _gather_needs(graph: Graph, own: Ints, group_of: Ints, grouped: Graph, arc_to: Ints) -> bool:
    """Give the group of the nodes `own` those of their needs that it does not meet itself.

    Return False if one of them has no candidate left. `arc_to` holds the group's arc to each neighbour.
    """
    group = group_of[own[0]]
    stop = grouped.need_starts[group]
    can_be_met = True
    for node in own:
        first = graph.need_starts[node]
        while first < graph.need_starts[node + 1]:
            end = end_of_need(graph, first)
            candidates = graph.candidates[first:end]
            if not _has_member(group, candidates, group_of):
                count = _list_allowed_groups(candidates, group_of, grouped.weights, arc_to, grouped.candidates[stop:])
                grouped.candidates[stop + count] = END
                stop += count + 1
                if count == 0:
                    can_be_met = False
            first = end + 1
    grouped.need_starts[group + 1] = stop
    return can_be_met


@in_place
def _has_member(group: int, nodes: Ints, group_of: Ints) -> bool:
    """Tell whether one of the nodes is in the group."""
    for node in nodes:  # noqa: SIM110 (numba compiles no generators here)
        if group_of[node] == group:
            return True
    return False


@in_place
def _list_allowed_groups(candidates: Ints, group_of: Ints, weights: Ints, arc_to: Ints, listed: Ints) -> int:
    """List the candidates' groups once each, but for those whose arc is forbidden. Return how many.

    Meanwhile a group that is listed has its cell of `arc_to` inverted, which makes it negative.
    """
    count = 0
    for candidate in candidates:
        group = group_of[candidate]
        if arc_to[group] >= 0 and weights[arc_to[group]] != FORBIDDEN:
            arc_to[group] = ~arc_to[group]
            listed[count] = group
            count += 1
    for group in listed[:count]:
        arc_to[group] = ~arc_to[group]
    return count
