"""2-partition rows (Grötschel and Wakabayashi 1990), found greedily.

For disjoint S and T: joined pairs across, less joined pairs within S and within T, are at most min(|S|, |T|).
A pair across may be left out. A pair within needs an edge, since nothing else says that it is apart.
S and T are called sides 0 and 1 here, and their nodes *members*.

A pair is *joined* by its value in the LP's solution, with ONE standing for 1. A row's *violation* is its left side less
its limit. `in_first` and `in_second` count the members of the two sides.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.rows import ONE, Point, Rows, add_term, end_row, is_full
from coref_opt.solvers.primitives import NONE, filled

_LEAST_VIOLATION = ONE // 20
_MOST_MEMBERS = 24
_MOST_ADDED_IN_VAIN = 3  # members in a row that do not raise the violation, after which one more is tried


class _Sides(NamedTuple):
    members: Ints  # in the order in which they were added; the first two are the seeds of sides 0 and 1
    side_of: Ints  # by node: 0, 1 or NONE
    joined_to: Ints  # at 2 · node + side: the sum of the node's variables to that side


@kernel
def separate_two_partitions(point: Point, support: Point, seeds: Ints, rows: Rows) -> None:
    """Grow S and T from each two nodes of `seeds`. `support` holds the arcs of `point` that are not 0."""
    size = len(point.starts) - 1
    sides = _Sides(filled(_MOST_MEMBERS, 0), filled(size, NONE), filled(2 * size, 0))
    for seed in range(0, len(seeds), 2):
        count, best_count = _grow(point, support, sides, seeds[seed], seeds[seed + 1])
        if best_count > 0:
            _add_row(point, sides, best_count, rows)
        for k in range(count):
            _leave(support, sides, sides.members[k])
        if is_full(rows):
            break


@in_place
def _grow(point: Point, support: Point, sides: _Sides, first_seed: int, second_seed: int) -> tuple[int, int]:
    """Add members while that is promising.

    Return their number, and how many of the first make the most violated row: 0 if no row is violated enough.
    """
    count = 0
    in_second = 0
    violation = 0
    count_at_last_rise = 0
    best_count = 0
    best_violation = _LEAST_VIOLATION
    node = first_seed
    side = 0
    while node != NONE and count < _MOST_MEMBERS and count - count_at_last_rise <= _MOST_ADDED_IN_VAIN:
        change = _change(sides, node, side, count - in_second, in_second)
        _enter(support, sides, node, side)
        sides.members[count] = node
        count += 1
        in_second += side
        violation += change
        if change > 0:
            count_at_last_rise = count
        if violation > best_violation:
            best_violation = violation
            best_count = count
        if count == 1:
            node = second_seed
            side = 1
        else:
            node, side = _best_addition(point, support, sides, count, in_second)
    return count, best_count


@in_place
def _change(sides: _Sides, node: int, side: int, in_first: int, in_second: int) -> int:
    """Return how the violation changes if `node` is added to `side`. Adding to the smaller side raises the limit."""
    across = sides.joined_to[2 * node + 1 - side]
    within = sides.joined_to[2 * node + side]
    is_smaller_side = in_second < in_first if side == 1 else in_first < in_second
    rise_of_limit = ONE if is_smaller_side else 0
    return int(across - within - rise_of_limit)


@in_place
def _best_addition(point: Point, support: Point, sides: _Sides, count: int, in_second: int) -> tuple[int, int]:
    """Return the node and side that change the violation for the best, or NONE if there is no candidate.

    A side's candidates are the nodes that are partly, but not wholly, joined to the other side's seed.
    """
    best = NONE
    best_side = 0
    best_change = -ONE
    for side in range(2):
        seed = sides.members[1 - side]
        for arc in range(support.starts[seed], support.starts[seed + 1]):
            node = support.neighbours[arc]
            change = _change(sides, node, side, count - in_second, in_second)
            if change <= best_change or sides.side_of[node] != NONE or support.joined[arc] == ONE:
                continue
            if _has_edges_to_side(point, sides, count, node, side):
                best = node
                best_side = side
                best_change = change
    return best, best_side


@in_place
def _has_edges_to_side(point: Point, sides: _Sides, count: int, node: int, side: int) -> bool:
    """Tell whether the node has an edge to every member of the side, as the row needs of a pair within."""
    for k in range(count):
        member = sides.members[k]
        if sides.side_of[member] == side and _arc_between(point, node, member) == NONE:
            return False
    return True


@in_place
def _add_row(point: Point, sides: _Sides, count: int, rows: Rows) -> None:
    """Write the row of the first `count` members: pairs across, less pairs within, are at most the smaller side."""
    in_second = 0
    for k in range(count):
        member = sides.members[k]
        in_second += sides.side_of[member]
        for j in range(k):
            earlier = sides.members[j]
            arc = _arc_between(point, member, earlier)
            if arc != NONE:
                is_within = sides.side_of[earlier] == sides.side_of[member]
                add_term(rows, point.variable[arc], -1 if is_within else 1)
    end_row(rows, min(in_second, count - in_second))


@in_place
def _enter(support: Point, sides: _Sides, node: int, side: int) -> None:
    """Put a node on a side, and add its variables to its neighbours' sums."""
    sides.side_of[node] = side
    for arc in range(support.starts[node], support.starts[node + 1]):
        sides.joined_to[2 * support.neighbours[arc] + side] += support.joined[arc]


@in_place
def _leave(support: Point, sides: _Sides, node: int) -> None:
    """Undo `_enter`."""
    side = sides.side_of[node]
    sides.side_of[node] = NONE
    for arc in range(support.starts[node], support.starts[node + 1]):
        sides.joined_to[2 * support.neighbours[arc] + side] -= support.joined[arc]


@in_place
def _arc_between(point: Point, node: int, other: int) -> int:
    """Return the arc from `node` to `other`, or NONE. A node's arcs are sorted, so this is a binary search."""
    low = point.starts[node]
    high = point.starts[node + 1] - 1
    while low < high:
        middle = (low + high) // 2
        if point.neighbours[middle] < other:
            low = middle + 1
        else:
            high = middle
    if low == high and point.neighbours[low] == other:
        return int(low)
    return NONE
