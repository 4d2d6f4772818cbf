"""Greedy additive edge contraction (Keuper et al. 2015), on linked lists of arcs.

Each edge is two *arcs*, one from either end. A FORBIDDEN weight stays so whatever is `added` to it, which keeps the
clusters at its ends apart.
"""

from __future__ import annotations

import heapq
from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph, added
from coref_opt.solvers.primitives import NONE, filled, find, flatten, identity

_HUB = 2000  # A cluster with more neighbouring clusters is a hub.


class _Clusters(NamedTuple):
    """The clusters so far, each with a linked list of its arcs. A merge appends one list to the other."""

    parent: Ints  # by node: a union–find forest, whose roots stand for the clusters
    first_arc: Ints  # by root; NONE if it has no arc
    next_arc: Ints  # by arc; NONE at the end of a list
    neighbours: Ints  # by arc: some node of the cluster that it leads to
    weights: Ints  # by arc


@inner
def contract_greedily(graph: Graph, weights: Ints) -> Ints:
    """Merge the two clusters with the heaviest total between them, while that is positive. Return the labels.

    `weights` stands in for the graph's own, and is overwritten. The heap is lazy: a cluster's key is minus the weight
    of its heaviest edge when it was last read. Every edge has an end whose key promises at least its weight, so a
    cluster whose heaviest edge lives up to the top key has the heaviest edge of all.
    """
    size = len(graph.names)
    clusters = _singletons(graph, weights)
    arc_to = filled(size, NONE)
    total_to = filled(size, 0)
    heap = [(FORBIDDEN, node) for node in range(size)]  # This key comes before any other, so each is read once.
    while heap:
        _, cluster = heapq.heappop(heap)
        if clusters.parent[cluster] != cluster:  # Another has absorbed it since.
            continue
        while True:
            last_arc = _sum_parallel_arcs(clusters, cluster, arc_to)
            heaviest, arcs = _heaviest_arc(clusters, cluster, arc_to)
            if heaviest == NONE:
                break
            if arcs > _HUB:
                _absorb_many(clusters, cluster, weights[heaviest] // 2, total_to)
                continue
            key = -weights[heaviest]
            if heap and key > heap[0][0]:  # Another cluster may have a heavier edge.
                heapq.heappush(heap, (key, cluster))
                break
            _absorb(clusters, cluster, last_arc, _target(clusters, heaviest))
    return flatten(clusters.parent)


@inner
def _singletons(graph: Graph, weights: Ints) -> _Clusters:
    """Make each node a cluster, with its arcs linked in their order."""
    size = len(graph.names)
    first_arc = filled(size, NONE)
    next_arc = filled(len(weights), NONE)
    for node in range(size):
        first = graph.starts[node]
        stop = graph.starts[node + 1]
        if first < stop:
            first_arc[node] = first
        for arc in range(first, stop - 1):
            next_arc[arc] = arc + 1
    return _Clusters(identity(size), first_arc, next_arc, graph.neighbours, weights)


@in_place
def _target(clusters: _Clusters, arc: int) -> int:
    """Return the cluster that an arc leads to."""
    return find(clusters.parent, clusters.neighbours[arc])


@in_place
def _absorb(clusters: _Clusters, cluster: int, last_arc: int, other: int) -> None:
    """Merge `other` into a cluster whose list of arcs ends with `last_arc`."""
    clusters.parent[other] = cluster
    clusters.next_arc[last_arc] = clusters.first_arc[other]


@in_place
def _sum_parallel_arcs(clusters: _Clusters, cluster: int, arc_to: Ints) -> int:
    """Leave a cluster one arc to each neighbouring cluster, with the total weight. Return the last of its list.

    Arcs within the cluster are dropped, but for the head of the list. `arc_to` is NONE throughout before, and
    holds the arc to each neighbouring cluster after.
    """
    weights = clusters.weights
    first = clusters.first_arc[cluster]
    last: int = first
    arc = first
    while arc != NONE:
        other = _target(clusters, arc)
        if other != cluster and arc_to[other] == NONE:
            arc_to[other] = arc
            last = arc
        else:
            if other != cluster:
                weights[arc_to[other]] = added(weights[arc_to[other]], weights[arc])
            if arc != first:
                clusters.next_arc[last] = clusters.next_arc[arc]
        arc = clusters.next_arc[arc]
    return last


@in_place
def _heaviest_arc(clusters: _Clusters, cluster: int, arc_to: Ints) -> tuple[int, int]:
    """Return the heaviest positive arc out of a cluster, or NONE, and the length of its list.

    The same pass sets the cells of its neighbours in `arc_to` back to NONE.
    """
    heaviest = NONE
    most_weight = 0
    count = 0
    arc = clusters.first_arc[cluster]
    while arc != NONE:
        other = _target(clusters, arc)
        arc_to[other] = NONE
        if other != cluster and clusters.weights[arc] > most_weight:
            heaviest = arc
            most_weight = clusters.weights[arc]
        count += 1
        arc = clusters.next_arc[arc]
    return heaviest, count


@in_place
def _absorb_many(clusters: _Clusters, hub: int, least: int, total_to: Ints) -> None:
    """Merge into a hub each neighbour whose total is above `least`, in one pass: one at a time would be quadratic.

    The arcs that a merge brings are counted before the next neighbour is judged, so each merge gains, and none
    joins a forbidden edge. `total_to` is 0 before and after.
    """
    arc = clusters.first_arc[hub]
    uncounted = arc
    last_arc = arc
    while arc != NONE:
        while uncounted != NONE:
            other = _target(clusters, uncounted)
            total_to[other] = added(total_to[other], clusters.weights[uncounted])
            last_arc = uncounted
            uncounted = clusters.next_arc[uncounted]
        other = _target(clusters, arc)
        if other != hub and total_to[other] > least:
            _absorb(clusters, hub, last_arc, other)
            uncounted = clusters.first_arc[other]
        arc = clusters.next_arc[arc]

    arc = clusters.first_arc[hub]
    while arc != NONE:
        total_to[_target(clusters, arc)] = 0
        arc = clusters.next_arc[arc]
