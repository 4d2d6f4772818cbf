"""Kernighan–Lin moves with joins (Keuper et al. 2015).

A *chain* moves nodes between two clusters one by one, even at a loss, and keeps the moves up to its best total.
A *sweep* runs a chain for each pair of neighbouring clusters, and for each cluster with an empty one.

The *gain*, which is maximised, is the weight of the edges within clusters. A *forbidden* edge may not lie in one.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph, reweighted
from coref_opt.solvers.graphs.timer import Timer, is_overdue, spend
from coref_opt.solvers.primitives import NONE, copied, filled, group_by

_LEAST_LOOKAHEAD = 12  # moves without a new best, after which a chain is given up
_MOST_LOOKS = 50_000_000  # at nodes, by one chain, which reads no clock


class _Sweep(NamedTuple):
    """Arrays by cluster, for one sweep."""

    starts: Ints  # when the sweep began, cluster c had members[starts[c]:starts[c + 1]]
    members: Ints
    changed_before: Ints  # whether the sweep before changed it
    changed_now: Ints  # whether this one has
    last_paired_with: Ints


class _Chain(NamedTuple):
    """Room to work for a chain."""

    nodes: Ints  # of both clusters, the moved ones first
    gain_of_move: Ints  # by node: what moving it to the other cluster would gain
    timer: Timer


@inner
def kernighan_lin(graph: Graph, labels: Ints, timer: Timer) -> Ints:
    """Improve `labels` by sweeps until one gains nothing. Return them, with each cluster named by its first node."""
    size = len(labels)
    softened = _softened(graph)
    chain = _Chain(filled(size, 0), filled(size, 0), timer)
    changed = filled(size, 1)
    is_improving = True
    while is_improving and not is_overdue(timer):
        spend(timer, size + len(graph.weights))
        starts, members = group_by(labels, size)
        sweep = _Sweep(starts, members, changed, filled(size, 0), filled(size, NONE))
        is_improving = _run_sweep(softened, labels, sweep, chain)
        changed = sweep.changed_now

    first_node_of = filled(size, NONE)
    for node in range(size):
        if first_node_of[labels[node]] == NONE:
            first_node_of[labels[node]] = node
        labels[node] = first_node_of[labels[node]]
    return labels


@inner
def _softened(graph: Graph) -> Graph:
    """Give each forbidden edge a finite weight that outweighs all positive edges at its lighter end.

    Setting that end alone then always gains, so no local optimum has such an edge in a cluster.
    """
    penalty = filled(len(graph.names), 1)  # by node: 1 more than the weight of its positive edges
    for arc in range(len(graph.weights)):
        penalty[graph.neighbours[arc]] += max(graph.weights[arc], 0)
    weights = copied(graph.weights)
    for node in range(len(graph.names)):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            if weights[arc] == FORBIDDEN:
                weights[arc] = -min(penalty[node], penalty[graph.neighbours[arc]])
    return reweighted(graph, weights)


@in_place
def _run_sweep(graph: Graph, labels: Ints, sweep: _Sweep, chain: _Chain) -> bool:
    """Run the chains that are due, and tell whether another sweep should follow: if one gained, and time is left."""
    starts, members, _, changed_now, last_paired_with = sweep
    is_improving = False
    empty = 0
    for cluster in range(len(labels)):
        own = members[starts[cluster] : starts[cluster + 1]]

        # Pair it, once each, with the later clusters that a positive edge leads to.
        for node in own:
            for arc in range(graph.starts[node], graph.starts[node + 1]):
                other = labels[graph.neighbours[arc]]
                if graph.weights[arc] <= 0 or other <= cluster or last_paired_with[other] == cluster:
                    continue
                if is_overdue(chain.timer):
                    return False
                last_paired_with[other] = cluster
                if not _is_due(sweep, cluster, other):
                    continue
                others = members[starts[other] : starts[other + 1]]
                if _run_chain(graph, labels, own, others, other, chain):
                    changed_now[cluster] = True
                    changed_now[other] = True
                    is_improving = True

        # Pair it with an empty cluster, which may split it.
        if is_overdue(chain.timer):
            return False
        empty = _next_empty_cluster(sweep, empty)
        may_split = len(own) > 1 and empty < len(labels) and _is_due(sweep, cluster, cluster)
        if may_split and _run_chain(graph, labels, own, own[:0], empty, chain):
            changed_now[cluster] = True
            changed_now[empty] = True
            is_improving = True
    return is_improving


@in_place
def _is_due(sweep: _Sweep, cluster: int, other: int) -> bool:
    """Tell whether two clusters should have a chain in this sweep.

    If the last sweep changed neither, the chain would fail again. If this one has changed either, its list of
    members is out of date, and it waits for the next.
    """
    if sweep.changed_now[cluster] or sweep.changed_now[other]:
        return False
    return bool(sweep.changed_before[cluster] or sweep.changed_before[other])


@in_place
def _next_empty_cluster(sweep: _Sweep, cluster: int) -> int:
    """Return the first label from `cluster` on that no node has had in this sweep, or else the number of labels."""
    while cluster < len(sweep.changed_now):
        began_empty = sweep.starts[cluster] == sweep.starts[cluster + 1]
        if began_empty and not sweep.changed_now[cluster]:
            break
        cluster += 1
    return cluster


@in_place
def _run_chain(graph: Graph, labels: Ints, own: Ints, others: Ints, other: int, chain: _Chain) -> bool:
    """Improve two clusters, and tell whether that gained. One has the nodes `own`; the other, `other`, has `others`.

    The best unmoved node moves across, again and again. Then the moves after the best total are taken back.
    If merging the two clusters gains more than that total, they are merged instead.
    """
    cluster = labels[own[0]]
    count = len(own) + len(others)
    nodes = chain.nodes[:count]
    for place in range(len(own)):
        nodes[place] = own[place]
    for place in range(len(others)):
        nodes[len(own) + place] = others[place]
    gain_of_merge = _price_moves(graph, labels, nodes, cluster, other, chain)

    # In a dense graph a whole group must cross before that gains, and the moves cost no more than pricing them did.
    lookahead = max(_LEAST_LOOKAHEAD, len(graph.weights) // len(labels))
    most_moves = min(count - 1, _MOST_LOOKS // count)
    moves = 0
    gain = 0
    best_moves = 0
    best_gain = 0
    while moves < min(most_moves, best_moves + lookahead):
        node = _bring_best_forward(nodes, moves, chain.gain_of_move)
        gain += chain.gain_of_move[node]
        _move(graph, labels, node, _opposite(labels[node], cluster, other), chain.gain_of_move)
        moves += 1
        if gain > best_gain:
            best_moves = moves
            best_gain = gain
    spend(chain.timer, moves * count)

    for node in nodes[best_moves:moves]:
        labels[node] = _opposite(labels[node], cluster, other)
    if gain_of_merge > best_gain:
        for node in nodes:
            labels[node] = cluster
    return best_gain > 0 or gain_of_merge > 0


@in_place
def _opposite(label: int, cluster: int, other: int) -> int:
    """Return whichever of the two clusters `label` is not."""
    return other if label == cluster else cluster


@in_place
def _price_moves(graph: Graph, labels: Ints, nodes: Ints, cluster: int, other: int, chain: _Chain) -> int:
    """Note what each node of two clusters gains by moving across. Return what merging the two gains.

    A move gains the node's edges into the opposite cluster, and loses those into its own.
    """
    gain_of_move = chain.gain_of_move
    twice_between = 0
    for node in nodes:
        spend(chain.timer, graph.starts[node + 1] - graph.starts[node])
        opposite = _opposite(labels[node], cluster, other)
        gain_of_move[node] = 0
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            label = labels[graph.neighbours[arc]]
            if label == labels[node]:
                gain_of_move[node] -= graph.weights[arc]
            elif label == opposite:
                gain_of_move[node] += graph.weights[arc]
                twice_between += graph.weights[arc]
    return twice_between // 2


@in_place
def _bring_best_forward(nodes: Ints, first: int, gain_of_move: Ints) -> int:
    """Of the nodes from place `first` on, swap the one whose move gains most to that place, and return it."""
    for place in range(first + 1, len(nodes)):
        if gain_of_move[nodes[place]] > gain_of_move[nodes[first]]:
            nodes[place], nodes[first] = nodes[first], nodes[place]
    return int(nodes[first])


@in_place
def _move(graph: Graph, labels: Ints, node: int, target: int, gain_of_move: Ints) -> None:
    """Move a node to the cluster `target`, and update what its neighbours gain by moving.

    For a neighbour there, an edge that its move would have won is now one that it would lose: a change of twice
    the weight. For one left behind it is the reverse. The cells of nodes in other clusters are never read.
    """
    labels[node] = target
    for arc in range(graph.starts[node], graph.starts[node + 1]):
        neighbour = graph.neighbours[arc]
        sign = -1 if labels[neighbour] == target else 1
        gain_of_move[neighbour] += sign * 2 * graph.weights[arc]
