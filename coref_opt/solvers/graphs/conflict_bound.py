"""An upper bound on the gain, from conflicts packed greedily into the weights.

A clustering *honours* a positive edge by joining it, and a negative one by cutting it. None can honour all edges
of a *conflict*: a path of positive edges whose ends have a negative one (Lange, Karrenbauer and Andres 2018),
a star of them, or the negative edges to all candidates of a need.
Each conflict takes the same amount from the weight of each of its edges. A clustering then loses at least
what the conflicts took, and on top of that the *slack* that is left on each edge it does not honour.

The *gain* is the weight of the edges within clusters. Each edge is two *arcs*, one from either end. A *need* asks that
a node share its cluster with one of its *candidates*. Two nodes are *forbidden* to each other if they may not share a
cluster.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph, end_of_need, index_arcs, mirrors
from coref_opt.solvers.graphs.timer import Timer, is_overdue, spend, timer_for
from coref_opt.solvers.primitives import NONE, filled

_MOST_VISITS = 1000  # of one search, which keeps the work linear in a long document
_MOST_ARCS_FOR_INSERTION_SORT = 1000
_FEWEST_LEAVES = 3  # A star with two is a path.
_UNLIMITED = -FORBIDDEN


class Packing(NamedTuple):
    """The state of a packing, with room to work."""

    slack: Ints  # by arc: what no conflict has taken of its absolute weight
    mirror: Ints  # by arc: the same edge, the other way
    positive_stop: Ints  # by node: its positive arcs come first, up to this one
    back: Ints  # by node: the arc toward the source of a search; NONE between searches
    scratch: Ints  # one cell for each node, for any step to use
    marks: Ints  # by node; 0 between uses
    timer: Timer


@inner
def pack(graph: Graph, packs_conflicts: bool, deadline: float) -> tuple[int, Ints]:
    """Return an upper bound on the gain, and each arc's slack. This puts each node's positive arcs first.

    The bound is the weight of all positive edges, less what the conflicts must lose. It holds after every
    conflict, so the packing may stop at the deadline.
    """
    size = len(graph.names)
    positive_stop = filled(size, 0)
    upper_bound = _sort_arcs(graph, positive_stop)
    slack = filled(len(graph.weights), 0)
    for arc in range(len(graph.weights)):
        slack[arc] = abs(graph.weights[arc])
    if not packs_conflicts:
        return upper_bound, slack

    packing = Packing(
        slack=slack,
        mirror=mirrors(graph),
        positive_stop=positive_stop,
        back=filled(size, NONE),
        scratch=filled(size, 0),
        marks=filled(size, 0),
        timer=timer_for(graph, deadline),
    )
    if len(graph.candidates) > 0:
        upper_bound -= _pack_needs(graph, packing)
    for centre in range(size):
        upper_bound -= _pack_stars(graph, packing, centre)
    for longest in (2, 3, 4, size):  # A short path uses up less slack for the same loss.
        for source in range(size):
            upper_bound -= _pack_paths(graph, packing, source, longest)
    return upper_bound, slack


@in_place
def _sort_arcs(graph: Graph, positive_stop: Ints) -> int:
    """Put each node's positive arcs first, heaviest first, and note where they stop. Return the edges' total."""
    neighbours = graph.neighbours
    weights = graph.weights
    twice_the_total = 0
    for node in range(len(graph.names)):
        stop = graph.starts[node]
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            if weights[arc] > 0:
                twice_the_total += weights[arc]
                neighbours[arc], neighbours[stop] = neighbours[stop], neighbours[arc]
                weights[arc], weights[stop] = weights[stop], weights[arc]
                stop += 1
        positive_stop[node] = stop
        _sort_by_weight(graph, graph.starts[node], stop)
    return twice_the_total // 2


@in_place
def _sort_by_weight(graph: Graph, first: int, stop: int) -> None:
    """Sort a run of arcs, heaviest first, by Shell's method: insertion sorts with a stride that shrinks to 1."""
    count = stop - first
    stride = count // 3 if count > _MOST_ARCS_FOR_INSERTION_SORT else 1
    while stride > 1:
        _insertion_sort(graph, first, stop, stride)
        stride = (stride // 3) | 1  # An odd stride, so never 0.
    _insertion_sort(graph, first, stop, stride)


@in_place
def _insertion_sort(graph: Graph, first: int, stop: int, stride: int) -> None:
    """Sort the arcs that lie `stride` apart among themselves, heaviest first."""
    neighbours = graph.neighbours
    weights = graph.weights
    for arc in range(first + stride, stop):
        neighbour = neighbours[arc]
        weight = weights[arc]
        place = arc
        while place >= first + stride and weights[place - stride] < weight:
            neighbours[place] = neighbours[place - stride]
            weights[place] = weights[place - stride]
            place -= stride
        neighbours[place] = neighbour
        weights[place] = weight


@in_place
def _take(packing: Packing, arc: int, amount: int) -> None:
    """Take an amount from the slack of an edge, in both directions."""
    packing.slack[arc] -= amount
    packing.slack[packing.mirror[arc]] -= amount


@in_place
def _pack_needs(graph: Graph, packing: Packing) -> int:
    """Pack every need, and return the loss."""
    arc_to = packing.scratch
    loss = 0
    for node in range(len(graph.names)):
        index_arcs(graph, node, arc_to)
        first = graph.need_starts[node]
        while first < graph.need_starts[node + 1]:
            end = end_of_need(graph, first)
            loss += _pack_need(graph, packing, graph.candidates[first:end], arc_to)
            first = end + 1
    return loss


@in_place
def _pack_need(graph: Graph, packing: Packing, candidates: Ints, arc_to: Ints) -> int:
    """Return what meeting a need must lose: if the edges to all candidates are negative, the least of their slacks."""
    amount = _UNLIMITED
    for candidate in candidates:
        arc = arc_to[candidate]
        if graph.weights[arc] >= 0:
            return 0
        amount = min(amount, packing.slack[arc])
    for candidate in candidates:
        _take(packing, arc_to[candidate], amount)
    return amount


@in_place
def _pack_stars(graph: Graph, packing: Packing, centre: int) -> int:
    """Pack the stars of positive edges around `centre`, and return the loss.

    The k leaves of a star are forbidden to each other, so the centre joins at most one, and loses k − 1 edges.
    """
    spokes = packing.scratch
    first = graph.starts[centre]
    stop = packing.positive_stop[centre]
    loss = 0
    while first + _FEWEST_LEAVES <= stop and not is_overdue(packing.timer):
        leaves = _grow_star(graph, packing, first, stop, spokes)
        if leaves < _FEWEST_LEAVES:
            first += 1
            continue
        amount = _UNLIMITED
        for leaf in range(leaves):
            amount = min(amount, packing.slack[spokes[leaf]])
        for leaf in range(leaves):
            _take(packing, spokes[leaf], amount)  # One spoke is used up, so the next star is another.
        loss += (leaves - 1) * amount
    return loss


@in_place
def _grow_star(graph: Graph, packing: Packing, first: int, stop: int, spokes: Ints) -> int:
    """List in `spokes` the arc `first`, and each later one whose end is forbidden to all leaves so far.

    Only arcs with slack count. Return how many were listed.
    """
    if packing.slack[first] == 0:
        return 0
    forbidding_leaves = packing.marks  # by node: how many leaves it is forbidden to
    leaves = 0
    stop = min(first + _MOST_VISITS, stop)
    spend(packing.timer, stop - first)
    for arc in range(first, stop):
        node = graph.neighbours[arc]
        if packing.slack[arc] > 0 and forbidding_leaves[node] == leaves:
            spokes[leaves] = arc
            leaves += 1
            _mark_forbidden(graph, packing, node, 1)
    for leaf in range(leaves):
        _mark_forbidden(graph, packing, graph.neighbours[spokes[leaf]], -1)
    return leaves


@in_place
def _mark_forbidden(graph: Graph, packing: Packing, node: int, change: int) -> None:
    """Add `change` to the mark of each node that is forbidden to `node`."""
    spend(packing.timer, graph.starts[node + 1] - packing.positive_stop[node])
    for arc in range(packing.positive_stop[node], graph.starts[node + 1]):
        if graph.weights[arc] == FORBIDDEN:
            packing.marks[graph.neighbours[arc]] += change


@in_place
def _pack_paths(graph: Graph, packing: Packing, source: int, longest: int) -> int:
    """Pack the paths of up to `longest` positive edges from `source` to its *targets*, and return the loss.

    The targets are its later neighbours by a negative edge with slack. A clustering that joins all of such a path
    joins the negative edge too, so it loses one edge either way.
    """
    first_negative = packing.positive_stop[source]
    stop = graph.starts[source + 1]
    targets = 0
    for arc in range(first_negative, stop):
        if packing.slack[arc] > 0 and graph.neighbours[arc] > source:
            packing.marks[graph.neighbours[arc]] = arc + 1  # 0 is for nodes that are no target.
            targets += 1

    loss = 0
    while targets > 0 and not is_overdue(packing.timer):
        packed, targets, was_blocked = _search_paths(graph, packing, source, longest, targets)
        loss += packed
        # A new search may find a way round an edge that was used up. Paths of two edges have no such way.
        if not was_blocked or longest <= 2:
            break

    for arc in range(first_negative, stop):
        packing.marks[graph.neighbours[arc]] = 0
    return loss


@in_place
def _search_paths(graph: Graph, packing: Packing, source: int, longest: int, targets: int) -> tuple[int, int, bool]:
    """Search breadth first along positive edges with slack, and pack a conflict at each arc into a target.

    A target's mark is 1 more than the negative arc to it from `source`. Return the loss, the number of targets
    whose negative edge still has slack, and whether the search was blocked by an edge of its tree that it used up.

    No conflict takes from an edge twice, since its target is never an ancestor of `node`. When a target was put into
    the tree, a conflict was packed there that left slack on the arc into it. So that conflict used up either the
    negative edge, which ends it as a target, or an edge further up, which gives all below it a bottleneck of 0.
    """
    slack, mirror, positive_stop, back, queue, marks, timer = packing
    queue[0] = source
    back[source] = graph.starts[source]  # Any arc will do to show that it has been reached.
    queued = 1
    visited = 0
    level_stop = 0  # where in the queue the nodes of the next level begin
    length = 0  # of the paths that end with an arc from the current level
    loss = 0
    was_blocked = False
    while visited < min(queued, _MOST_VISITS) and targets > 0:
        if visited == level_stop:
            length += 1
            level_stop = queued
        node = queue[visited]
        visited += 1
        spend(timer, length + positive_stop[node] - graph.starts[node])
        bottleneck = _least_slack_back(graph, packing, source, node)  # the most that the path to here can give
        for arc in range(graph.starts[node], positive_stop[node]):
            if bottleneck == 0:
                was_blocked = True
                break
            if slack[arc] == 0:
                continue
            other = graph.neighbours[arc]
            closing_arc = marks[other] - 1  # NONE if `other` is no target
            if closing_arc != NONE and slack[closing_arc] > 0:
                amount = min(bottleneck, slack[arc], slack[closing_arc])
                _take_back(graph, packing, source, node, amount)
                _take(packing, arc, amount)
                _take(packing, closing_arc, amount)
                loss += amount
                bottleneck -= amount
                if slack[closing_arc] == 0:
                    targets -= 1
            if back[other] == NONE and slack[arc] > 0 and length < longest:
                back[other] = mirror[arc]
                queue[queued] = other
                queued += 1
    for place in range(queued):
        back[queue[place]] = NONE
    return loss, targets, was_blocked


@in_place
def _least_slack_back(graph: Graph, packing: Packing, source: int, node: int) -> int:
    """Return the least slack on the search tree's path from `node` back to `source`."""
    least = _UNLIMITED
    while node != source:
        arc = packing.back[node]
        least = min(least, packing.slack[arc])
        node = graph.neighbours[arc]
    return least


@in_place
def _take_back(graph: Graph, packing: Packing, source: int, node: int, amount: int) -> None:
    """Take an amount from each edge on the search tree's path from `node` back to `source`."""
    while node != source:
        arc = packing.back[node]
        _take(packing, arc, amount)
        node = graph.neighbours[arc]
