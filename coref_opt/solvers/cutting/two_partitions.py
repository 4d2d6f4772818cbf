"""2-partition rows (Grötschel and Wakabayashi 1990), found greedily.

For disjoint S and T: joined pairs across, less joined pairs within S and within T, are at most min(|S|, |T|).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiled import in_place, kernel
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
    edges_to: Ints  # likewise: how many of that side it has an edge to


@kernel
def separate_two_partitions(point: Point, seeds: Ints, rows: Rows) -> None:
    """Grow S and T from the two ends of each seed, given as a node followed by its neighbour."""
    size = len(point.starts) - 1
    sides = _Sides(filled(_MOST_MEMBERS, 0), filled(size, NONE), filled(2 * size, 0), filled(2 * size, 0))
    for seed in range(0, len(seeds), 2):
        _grow(point, sides, seeds[seed], seeds[seed + 1], rows)
        if is_full(rows):
            break


@in_place
def _grow(point: Point, sides: _Sides, node: int, partner: int, rows: Rows) -> None:
    count = in_second = side = violation = best_count = best_limit = np.int64(0)
    best_violation = _LEAST_VIOLATION
    last_rise = 0
    while node != NONE and count < min(_MOST_MEMBERS, last_rise + _PATIENCE + 1):
        change = _change(sides, node, side, count - in_second, in_second)
        _mark(point, sides, node, side, np.int64(1))
        sides.members[count], violation = node, violation + change
        count, in_second = count + 1, in_second + side
        if change > 0:
            last_rise = count
        if violation > best_violation:
            best_violation, best_count, best_limit = violation, count, min(count - in_second, in_second)
        node, side = (partner, np.int64(1)) if count == 1 else _best_addition(point, sides, count, in_second)
    for k in range(count - 1, -1, -1):
        node = sides.members[k]
        side = sides.side_of[node]
        for arc in range(point.starts[node], point.starts[node + 1] if k < best_count else 0):
            if sides.side_of[point.neighbours[arc]] != NONE:
                add_term(rows, point.variable[arc], -1 if sides.side_of[point.neighbours[arc]] == side else 1)
        _mark(point, sides, node, side, np.int64(-1))
    if best_count:
        end_row(rows, best_limit)


@in_place
def _change(sides: _Sides, node: int, side: int, in_first: int, in_second: int) -> int:
    """Return how the violation changes if `node` is added to `side`."""
    raises_limit = in_second < in_first if side else in_first < in_second
    return int(sides.joined_to[2 * node + 1 - side] - sides.joined_to[2 * node + side] - ONE * raises_limit)


@in_place
def _best_addition(point: Point, sides: _Sides, count: int, in_second: int) -> tuple[int, int]:
    """A pair within a side must have an edge: without one, nothing says that it is apart."""
    best, best_side, best_change = NONE, 0, -ONE
    for side in range(2):
        centre, needed = sides.members[1 - side], in_second if side else count - in_second
        for arc in range(point.starts[centre], point.starts[centre + 1]):
            node = point.neighbours[arc]
            if point.joined[arc] and sides.side_of[node] == NONE and sides.edges_to[2 * node + side] == needed:
                change = _change(sides, node, side, count - in_second, in_second)
                if change > best_change and sides.joined_to[2 * node + 1 - side] % ONE:
                    best, best_side, best_change = node, side, change
    return best, best_side


@in_place
def _mark(point: Point, sides: _Sides, node: int, side: int, sign: int) -> None:
    sides.side_of[node] = side if sign > 0 else NONE
    for arc in range(point.starts[node], point.starts[node + 1]):
        sides.joined_to[2 * point.neighbours[arc] + side] += sign * point.joined[arc]
        sides.edges_to[2 * point.neighbours[arc] + side] += sign
