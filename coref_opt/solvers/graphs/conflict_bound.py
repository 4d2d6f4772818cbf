"""An upper bound on the gain, from conflicts packed greedily into the weights.

No clustering can honour all edges of a *conflict*: a path of positive edges whose ends have a negative one
(Lange, Karrenbauer and Andres 2018), a star of them, or the negative edges to all candidates of a need.
Each conflict takes the same amount from the weight of each of its edges. A clustering then loses at least
what the conflicts took, and on top of that the *slack* that is left on each edge it does not honour.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import END, FORBIDDEN, Graph, index_arcs, is_overdue, mirrors
from coref_opt.solvers.primitives import NONE, filled

_MOST_VISITS = 1000  # of one search, which keeps the work linear in a long document


class Packing(NamedTuple):
    """The state of a packing, with room to work."""

    slack: Ints  # by arc
    mirror: Ints  # by arc: the same edge, the other way
    positive_stop: Ints  # by node: its positive arcs come first, up to this one
    back: Ints  # by node: the arc toward the source of a search; NONE between searches
    reached: Ints
    marks: Ints  # by node; 0 between uses


@inner
def pack(graph: Graph, packs_conflicts: bool, deadline: float) -> tuple[int, Ints]:
    """Return a ceiling on the gain, and each arc's slack. This reorders each node's arcs."""
    size = len(graph.names)
    positive_stop = filled(size, 0)
    ceiling = _sort_arcs(graph, positive_stop)
    slack, back = filled(len(graph.weights), 0), filled(size, NONE)
    packing = Packing(slack, mirrors(graph), positive_stop, back, filled(size, 0), filled(size, 0))
    for arc in range(len(graph.weights)):
        packing.slack[arc] = abs(graph.weights[arc])
    if not packs_conflicts:
        return ceiling, packing.slack
    ceiling -= _pack_needs(graph, packing)
    for length in (0, 2, 3, 4, size):
        for node in range(size):
            if is_overdue(graph, deadline):
                break
            ceiling -= _pack_cycles(graph, packing, node, length) if length else _pack_stars(graph, packing, node)
    return ceiling, packing.slack


@in_place
def _sort_arcs(graph: Graph, positive_stop: Ints) -> int:
    """Put each node's positive arcs first, heaviest first. Return the weight of all positive edges."""
    _, starts, neighbours, weights, _, _ = graph
    total = 0
    for node in range(len(positive_stop)):
        stop = starts[node]
        for arc in range(starts[node], starts[node + 1]):
            neighbour, weight = neighbours[arc], weights[arc]
            if weight > 0:
                total += weight
                neighbours[arc], weights[arc] = neighbours[stop], weights[stop]
                neighbours[stop], weights[stop] = neighbour, weight
                stop += 1
        positive_stop[node] = stop
        _sort_by_weight(graph, starts[node], stop)
    return total // 2


@in_place
def _sort_by_weight(graph: Graph, first: int, stop: int) -> None:
    """Shell's sort, which for all but a hub is a single pass of insertion."""
    neighbours, weights = graph.neighbours, graph.weights
    gap = (stop - first) // 3 if stop - first > _MOST_VISITS else 1
    while gap:
        for arc in range(first + gap, stop):
            neighbour, weight, place = neighbours[arc], weights[arc], arc
            while place >= first + gap and weights[place - gap] < weight:
                neighbours[place], weights[place] = neighbours[place - gap], weights[place - gap]
                place -= gap
            neighbours[place], weights[place] = neighbour, weight
        gap = gap // 3 | 1 if gap > 1 else 0


@in_place
def _take(packing: Packing, arc: int, amount: int) -> None:
    packing.slack[arc] -= amount
    packing.slack[packing.mirror[arc]] -= amount


@in_place
def _pack_needs(graph: Graph, packing: Packing) -> int:
    loss, arc_to = 0, packing.reached
    for node in range(len(graph.names) if len(graph.candidates) else 0):
        index_arcs(graph, node, arc_to)
        first, amount = graph.need_starts[node], -FORBIDDEN
        for entry in range(first, graph.need_starts[node + 1]):
            if graph.candidates[entry] != END:
                arc = arc_to[graph.candidates[entry]]
                amount = min(amount, packing.slack[arc] if graph.weights[arc] < 0 else 0)
                continue
            if amount:
                for member in range(first, entry):
                    _take(packing, arc_to[graph.candidates[member]], amount)
            loss += amount
            first, amount = entry + 1, -FORBIDDEN
    return loss


@in_place
def _pack_stars(graph: Graph, packing: Packing, centre: int) -> int:
    """Pack stars whose k ≥ 3 leaves are forbidden to each other: the centre keeps one, and loses k − 1."""
    slack, spokes, forbidden_to_leaves = packing.slack, packing.reached, packing.marks
    loss, first = 0, graph.starts[centre]
    while first + 2 < packing.positive_stop[centre]:
        leaves, amount = 0, -FORBIDDEN
        for spoke in range(first, min(first + _MOST_VISITS, packing.positive_stop[centre])):
            if slack[spoke] and forbidden_to_leaves[graph.neighbours[spoke]] == leaves and (leaves or spoke == first):
                spokes[leaves], amount = spoke, min(amount, slack[spoke])
                leaves += 1
                _count_forbidden(graph, packing, graph.neighbours[spoke], 1)
        for leaf in range(leaves):
            _count_forbidden(graph, packing, graph.neighbours[spokes[leaf]], -1)
            _take(packing, spokes[leaf], amount if leaves >= 3 else 0)
        if leaves >= 3:
            loss += (leaves - 1) * amount
        else:
            first += 1
    return loss


@in_place
def _count_forbidden(graph: Graph, packing: Packing, node: int, step: int) -> None:
    for arc in range(packing.positive_stop[node], graph.starts[node + 1]):
        if graph.weights[arc] == FORBIDDEN:
            packing.marks[graph.neighbours[arc]] += step


@in_place
def _pack_cycles(graph: Graph, packing: Packing, source: int, longest: int) -> int:
    """Pack the paths of up to `longest` positive edges from `source` to its negative neighbours."""
    slack, mirror, positive_stop, back, reached, closing = packing
    targets = 0
    for arc in range(positive_stop[source], graph.starts[source + 1]):
        if slack[arc] and graph.neighbours[arc] > source:
            closing[graph.neighbours[arc]] = arc + 1
            targets += 1
    loss, is_stale = 0, targets > 0
    while is_stale:
        # Breadth first. A path that uses up an edge of the tree spoils it, and the search starts again.
        is_stale, done, count, length = False, 0, 1, 0
        reached[0], back[source], level_stop = source, graph.starts[source], 0
        while done < min(count, _MOST_VISITS) and targets:
            if done == level_stop:
                length, level_stop = length + 1, count
            node = reached[done]
            done += 1
            room = _room(graph, packing, source, node)
            for arc in range(graph.starts[node], positive_stop[node]):
                if room == 0:
                    is_stale = True
                    break
                other = graph.neighbours[arc]
                if slack[arc] == 0:
                    continue
                if closing[other] and slack[closing[other] - 1]:
                    amount = min(room, slack[arc], slack[closing[other] - 1])
                    _take(packing, arc, amount)
                    _take(packing, closing[other] - 1, amount)
                    step = node
                    while step != source:
                        _take(packing, back[step], amount)
                        step = graph.neighbours[back[step]]
                    loss, room = loss + amount, room - amount
                    targets -= slack[closing[other] - 1] == 0
                if back[other] == NONE and slack[arc] and length < longest:
                    back[other], reached[count] = mirror[arc], other
                    count += 1
        for k in range(count):
            back[reached[k]] = NONE
        is_stale &= longest > 2 and targets > 0
    for arc in range(positive_stop[source], graph.starts[source + 1]):
        closing[graph.neighbours[arc]] = 0
    return loss


@in_place
def _room(graph: Graph, packing: Packing, source: int, node: int) -> int:
    """Return the least slack on the search tree's path from `node` back to `source`."""
    room = -FORBIDDEN
    while node != source:
        room = min(room, packing.slack[packing.back[node]])
        node = graph.neighbours[packing.back[node]]
    return room
