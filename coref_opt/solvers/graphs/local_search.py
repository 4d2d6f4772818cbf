"""A good clustering of a graph, fast: greedy contraction, then Kernighan–Lin moves (Keuper et al. 2015)."""

from __future__ import annotations

import heapq
from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import (
    END,
    FORBIDDEN,
    Graph,
    added,
    gain_of,
    index_arcs,
    is_overdue,
    mirrors,
    record,
    reweighted,
    unmet_need,
)
from coref_opt.solvers.primitives import NONE, copied, filled, find, flatten, group_by, identity

_LEAST_PATIENCE = 12  # moves without a new best, after which a chain is given up
_MORE_STARTS_FOR_NEEDS = 7
_HUB = 2000  # neighbouring clusters
_MOST_LOOKS = 50_000_000  # at nodes, by one chain, which reads no clock


class _Sweep(NamedTuple):
    """Arrays by cluster, for one sweep over all pairs of clusters."""

    starts: Ints
    members: Ints
    was_fresh: Ints  # changed in the sweep before
    is_fresh: Ints
    seen_by: Ints


class _Chain(NamedTuple):
    """Room to work for a chain of moves between two clusters."""

    nodes: Ints  # the moved ones first
    change: Ints  # by node: what moving it would gain


@kernel
def improve(graph: Graph, guide: Ints, merged_into: Ints, gain: int, ceiling: int, deadline: float) -> int:
    """Replace the graph's clustering in `merged_into` if one is found that beats `gain`. Return the best gain."""
    labels, found = good_clustering(graph, guide, 1, ceiling, deadline)
    if found > gain:
        record(graph, labels, merged_into)
    return max(found, gain)


@inner
def good_clustering(graph: Graph, guide: Ints, starts: int, ceiling: int, deadline: float) -> tuple[Ints, int]:
    """Return labels, each a node of its cluster, and their gain: FORBIDDEN if a need is left unmet.

    The first contraction follows the weights in `guide`, and later ones shaken weights. Needs are courted,
    not enforced: each start makes one more edge of each unmet need irresistible.
    """
    lured = reweighted(graph, copied(graph.weights))
    best, best_gain, attempts = identity(len(graph.names)), FORBIDDEN, filled(len(graph.candidates), 0)
    for start in range(starts + _MORE_STARTS_FOR_NEEDS):
        leading = copied(lured.weights if start else guide)
        if 0 < start < starts:
            _shake(lured, leading, start)
        labels = _contract_greedily(graph, leading)
        for is_moved in (False, True):
            if is_moved:
                labels = _kernighan_lin(lured, copied(labels), deadline)
            gain = gain_of(graph, labels)
            if gain >= best_gain:  # Of inconsistent ones, the last is the nearest to a repair.
                best, best_gain = labels, gain
            if gain >= ceiling:
                return best, best_gain
        if start + 1 >= starts and best_gain != FORBIDDEN:
            break
        _lure_needs(graph, lured, labels, attempts)
    return best, best_gain


@in_place
def _shake(graph: Graph, weights: Ints, seed: int) -> None:
    """Scale each node's positive weights by its own pseudo-random factor."""
    for node in range(len(graph.names)):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            if weights[arc] > 0:
                weights[arc] = weights[arc] * _factor(node, seed) * _factor(graph.neighbours[arc], seed)


@in_place
def _factor(node: int, seed: int) -> float:
    return 0.25 + 1.5 * (((node + 31 * seed) ** 2 * 0.6180339887498949) % 1)


@inner
def _lure_needs(graph: Graph, lured: Graph, labels: Ints, attempts: Ints) -> None:
    """For each unmet need, drop the lure of its last attempt and put one on its next heaviest edge."""
    if not len(graph.candidates):
        return
    arc_to, mirror = filled(len(labels), NONE), mirrors(graph)
    for node in range(len(labels)):
        index_arcs(graph, node, arc_to)
        first, lure = unmet_need(graph, labels, node, graph.need_starts[node]), 2 * _stake(graph, node) + 1
        while first != NONE:
            stop = first
            while graph.candidates[stop] != END:
                stop += 1
            chosen = _ranked_arc(graph, arc_to, graph.candidates[first:stop], attempts[first] % (stop - first))
            for entry in range(first, stop):
                arc = arc_to[graph.candidates[entry]]
                lured.weights[arc] = lured.weights[mirror[arc]] = graph.weights[arc] + (lure if arc == chosen else 0)
            attempts[first] += 1
            first = unmet_need(graph, labels, node, stop + 1)


@in_place
def _ranked_arc(graph: Graph, arc_to: Ints, candidates: Ints, rank: int) -> int:
    """Return the arc to the candidate that has `rank` heavier ones."""
    above = (-FORBIDDEN, NONE)
    for _ in range(rank + 1):
        best = (FORBIDDEN, NONE)
        for candidate in candidates:
            arc = arc_to[candidate]
            if best < (graph.weights[arc], arc) < above:
                best = (graph.weights[arc], arc)
        above = best
    return above[1]


@in_place
def _stake(graph: Graph, node: int) -> int:
    stake = 0
    for arc in range(graph.starts[node], graph.starts[node + 1]):
        stake += abs(graph.weights[arc]) if graph.weights[arc] != FORBIDDEN else 0
    return stake


@inner
def _contract_greedily(graph: Graph, weights: Ints) -> Ints:
    """Merge the two clusters with the heaviest total between them, while that is positive."""
    size = len(graph.names)
    summed, parent, arc_to = reweighted(graph, weights), identity(size), filled(size, NONE)
    first, last, following = filled(size, NONE), filled(size, NONE), filled(len(weights), NONE)
    for node in range(size):
        for arc in range(graph.starts[node + 1] - 1, graph.starts[node] - 1, -1):
            following[arc], first[node] = first[node], arc
    # The key of one of its ends is at least as good as any edge, so a cluster that lives up to the top key is next.
    heap, total_to = [(FORBIDDEN, node) for node in range(size)], filled(size, 0)
    while heap:
        _, cluster = heapq.heappop(heap)
        while parent[cluster] == cluster:
            best, last[cluster], count = _tidy_arcs(summed, following, first[cluster], parent, cluster, arc_to)
            if best == NONE:
                break
            if count > _HUB:
                _absorb_many(summed, following, first, parent, cluster, weights[best] // 2, total_to)
                continue
            if heap and -weights[best] > heap[0][0]:
                heapq.heappush(heap, (-weights[best], cluster))
                break
            other = find(parent, graph.neighbours[best])
            parent[other], following[last[cluster]] = cluster, first[other]
    return flatten(parent)


@in_place
def _absorb_many(
    graph: Graph, following: Ints, first: Ints, parent: Ints, hub: int, least: int, total_to: Ints
) -> None:
    """Merge each neighbour whose total is above `least` into a hub, in one pass: one at a time would be quadratic."""
    offered = uncounted = last = first[hub]
    while offered != NONE:
        while uncounted != NONE:
            other = find(parent, graph.neighbours[uncounted])
            total_to[other] = added(total_to[other], graph.weights[uncounted])
            last, uncounted = uncounted, following[uncounted]
        other = find(parent, graph.neighbours[offered])
        if other != hub and total_to[other] > least:
            parent[other], following[last], uncounted = hub, first[other], first[other]
        offered = following[offered]
    offered = first[hub]
    while offered != NONE:
        total_to[find(parent, graph.neighbours[offered])], offered = 0, following[offered]


@in_place
def _tidy_arcs(
    graph: Graph, following: Ints, first: int, parent: Ints, cluster: int, arc_to: Ints
) -> tuple[int, int, int]:
    """Sum up a cluster's list of arcs by neighbouring cluster. Return the heaviest positive, the last, and how many."""
    neighbours, weights, arc, last = graph.neighbours, graph.weights, first, first
    while arc != NONE:
        other = find(parent, neighbours[arc])
        if other != cluster and arc_to[other] == NONE:
            arc_to[other], last = arc, arc
        else:
            if other != cluster:
                weights[arc_to[other]] = added(weights[arc_to[other]], weights[arc])
            if arc != first:
                following[last] = following[arc]
        arc = following[arc]
    arc, best, count = first, NONE, 0
    while arc != NONE:
        other = find(parent, neighbours[arc])
        arc_to[other] = NONE
        if other != cluster and weights[arc] > (0 if best == NONE else weights[best]):
            best = arc
        arc, count = following[arc], count + 1
    return best, last, count


@inner
def _kernighan_lin(graph: Graph, labels: Ints, deadline: float) -> Ints:
    """Run chains of moves between neighbouring clusters, and from each to a new one, while that gains."""
    size = len(labels)
    soft, chain = _softened(graph), _Chain(filled(size, 0), filled(size, 0))
    is_fresh, is_improving = filled(size, 1), True
    while is_improving:
        starts, members = group_by(labels, size)
        sweep = _Sweep(starts, members, is_fresh, filled(size, 0), filled(size, NONE))
        is_fresh, is_improving = sweep.is_fresh, _sweep(soft, labels, sweep, chain, deadline)
    first_of = filled(size, NONE)
    for node in range(size):
        if first_of[labels[node]] == NONE:
            first_of[labels[node]] = node
        labels[node] = first_of[labels[node]]
    return labels


@inner
def _softened(graph: Graph) -> Graph:
    """Give each forbidden edge a weight that outweighs all positive edges at its lighter end.

    Setting that end alone then always gains, so no local optimum has such an edge in a cluster.
    """
    names, starts, neighbours, weights, _, _ = graph
    mass, soft = filled(len(names), 1), copied(weights)
    for arc in range(len(weights)):
        mass[neighbours[arc]] += max(weights[arc], 0)
    for node in range(len(names)):
        for arc in range(starts[node], starts[node + 1]):
            if weights[arc] == FORBIDDEN:
                soft[arc] = -min(mass[node], mass[neighbours[arc]])
    return reweighted(graph, soft)


@in_place
def _sweep(graph: Graph, labels: Ints, sweep: _Sweep, chain: _Chain, deadline: float) -> bool:
    """Try each pair of clusters of which one has changed. One that changes now waits for the next sweep."""
    starts, members, was_fresh, is_fresh, seen_by = sweep
    unused, is_improving = 0, False
    for cluster in range(len(labels)):
        own = members[starts[cluster] : starts[cluster + 1]]
        for node in own:
            for arc in range(graph.starts[node], graph.starts[node + 1]):
                other = labels[graph.neighbours[arc]]
                if graph.weights[arc] <= 0 or other <= cluster or seen_by[other] == cluster:
                    continue
                if is_overdue(graph, deadline):
                    return False
                seen_by[other] = cluster
                is_due = (was_fresh[cluster] or was_fresh[other]) and not (is_fresh[cluster] or is_fresh[other])
                if is_due and _run_chain(graph, labels, own, members[starts[other] : starts[other + 1]], other, chain):
                    is_fresh[cluster] = is_fresh[other] = is_improving = True
        while unused < len(labels) and (starts[unused] < starts[unused + 1] or is_fresh[unused]):
            unused += 1
        is_due = len(own) > 1 and was_fresh[cluster] and not is_fresh[cluster] and unused < len(labels)
        if is_due and _run_chain(graph, labels, own, own[:0], unused, chain):
            is_fresh[cluster] = is_fresh[unused] = is_improving = True
    return is_improving


@in_place
def _run_chain(graph: Graph, labels: Ints, own: Ints, others: Ints, other: int, chain: _Chain) -> bool:
    """Move the best unmoved node across, again and again; keep the best prefix, or merge the two clusters."""
    nodes, change = chain
    cluster, count, twice_between = labels[own[0]], len(own) + len(others), 0
    for k in range(count):
        node = nodes[k] = own[k] if k < len(own) else others[k - len(own)]
        change[node] = 0
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            label = labels[graph.neighbours[arc]]
            if label == labels[node]:
                change[node] -= graph.weights[arc]
            elif label == cluster + other - labels[node]:
                change[node] += graph.weights[arc]
                twice_between += graph.weights[arc]
    # In a dense graph a whole group must cross before that gains, and the moves cost no more than the set-up did.
    patience = max(_LEAST_PATIENCE, len(graph.weights) // len(labels))
    moves = best_moves = gain = best_gain = 0
    while moves < min(count - 1, best_moves + patience, _MOST_LOOKS // count):
        for k in range(moves + 1, count):
            if change[nodes[k]] > change[nodes[moves]]:
                nodes[k], nodes[moves] = nodes[moves], nodes[k]
        node = nodes[moves]
        moves, gain, labels[node] = moves + 1, gain + change[node], cluster + other - labels[node]
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            neighbour = graph.neighbours[arc]
            change[neighbour] += (-2 if labels[neighbour] == labels[node] else 2) * graph.weights[arc]
        if gain > best_gain:
            best_moves, best_gain = moves, gain
    for k in range(best_moves, moves):
        labels[nodes[k]] = cluster + other - labels[nodes[k]]
    if twice_between > 2 * best_gain:
        for k in range(count):
            labels[nodes[k]] = cluster
    return best_gain > 0 or twice_between > 0
