"""2-partition rows (Grötschel and Wakabayashi 1990), found greedily.

For disjoint S and T: joined pairs across, less joined pairs within S and within T, are at most min(|S|, |T|).
A pair across may be left out. A pair within needs an edge, since nothing else says that it is apart.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.rows import ONE, Point, Rows, add_term, end_row, is_full
from coref_opt.solvers.primitives import NONE, filled

_LEAST_VIOLATION = ONE // 20
_MOST_MEMBERS = 24
_PATIENCE = 3


class _Sides(NamedTuple):
    members: Ints
    side_of: Ints  # 0, 1 or NONE
    joined_to: Ints  # at 2 · node + side: the sum of the node's variables to that side


@kernel
def separate_two_partitions(point: Point, support: Point, seeds: Ints, rows: Rows) -> None:
    """Grow S and T from each two nodes of `seeds`. `support` holds the arcs of `point` that are not 0."""
    size = len(point.starts) - 1
    sides = _Sides(filled(_MOST_MEMBERS, 0), filled(size, NONE), filled(2 * size, 0))
    for seed in range(0, len(seeds), 2):
        count, best_count = _grow(point, support, sides, seeds[seed], seeds[seed + 1])
        _add_row(point, sides, best_count, rows)
        for k in range(count):
            _mark(support, sides, sides.members[k], sides.side_of[sides.members[k]], -1)
        if is_full(rows):
            break


@in_place
def _grow(point: Point, support: Point, sides: _Sides, node: int, partner: int) -> tuple[int, int]:
    """Add nodes while that is promising. Return their number, and how many of them make the best row."""
    count = in_second = side = violation = best_count = last_rise = 0
    best_violation = _LEAST_VIOLATION
    while node != NONE and count < min(_MOST_MEMBERS, last_rise + _PATIENCE + 1):
        change = _change(sides, node, side, count - in_second, in_second)
        _mark(support, sides, node, side, 1)
        sides.members[count], violation = node, violation + change
        count, in_second = count + 1, in_second + side
        if change > 0:
            last_rise = count
        if violation > best_violation:
            best_violation, best_count = violation, count
        node, side = (partner, 1) if count == 1 else _best_addition(point, support, sides, count, in_second)
    return count, best_count


@in_place
def _change(sides: _Sides, node: int, side: int, in_first: int, in_second: int) -> int:
    """Return how the violation changes if `node` is added to `side`."""
    raises_limit = in_second < in_first if side else in_first < in_second
    return int(sides.joined_to[2 * node + 1 - side] - sides.joined_to[2 * node + side] - ONE * raises_limit)


@in_place
def _best_addition(point: Point, support: Point, sides: _Sides, count: int, in_second: int) -> tuple[int, int]:
    best, best_side, best_change = NONE, 0, -ONE
    for side in range(2):
        seed = sides.members[1 - side]
        for arc in range(support.starts[seed], support.starts[seed + 1]):
            node = support.neighbours[arc]
            change = _change(sides, node, side, count - in_second, in_second)
            if change <= best_change or sides.side_of[node] != NONE or support.joined[arc] == ONE:
                continue
            for k in range(count):
                if sides.side_of[sides.members[k]] == side and _arc_between(point, node, sides.members[k]) == NONE:
                    break
            else:
                best, best_side, best_change = node, side, change
    return best, best_side


@in_place
def _add_row(point: Point, sides: _Sides, count: int, rows: Rows) -> None:
    in_second = 0
    for k in range(count):
        side = sides.side_of[sides.members[k]]
        in_second += side
        for earlier in range(k):
            arc = _arc_between(point, sides.members[k], sides.members[earlier])
            if arc != NONE:
                add_term(rows, point.variable[arc], -1 if sides.side_of[sides.members[earlier]] == side else 1)
    if count:
        end_row(rows, min(in_second, count - in_second))


@in_place
def _mark(support: Point, sides: _Sides, node: int, side: int, sign: int) -> None:
    sides.side_of[node] = side if sign > 0 else NONE
    for arc in range(support.starts[node], support.starts[node + 1]):
        sides.joined_to[2 * support.neighbours[arc] + side] += sign * support.joined[arc]


@in_place
def _arc_between(point: Point, node: int, other: int) -> int:
    low, high = point.starts[node], point.starts[node + 1] - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if point.neighbours[middle] < other else (low, middle)
    return int(low) if low == high and point.neighbours[low] == other else NONE
