"""Odd wheel rows (Chopra and Rao 1993): with a rim of odd length k, joined spokes less joined rim ≤ (k − 1) / 2.

A spoke may be a whole path, joined by 1 less its length, which is what makes wheels bite on sparse graphs.
With a rim edge's length set to 1 − its two spokes + 2 · itself, a wheel is violated if its rim is shorter
than 1. The shortest odd rim through a node is a shortest path between its two copies in a doubled graph.
"""

from __future__ import annotations

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.paths import HOP, Tree, add_path, empty_tree, forget, grow
from coref_opt.solvers.cutting.rows import ONE, Point, Rows, add_term, end_row, is_full
from coref_opt.solvers.primitives import NONE, filled

_MARGIN = ONE // 20
_MOST_SPOKES = 100
_WHEELS_PER_HUB = 8


@kernel
def separate_wheels(point: Point, paths: Point, lengths: Ints, hubs: Ints, horizon: int, rows: Rows) -> None:
    size, arcs = len(point.starts) - 1, 2 * _MOST_SPOKES**2
    spokes, place_of, tips = empty_tree(size, horizon), filled(size, NONE), filled(_MOST_SPOKES, 0)
    # The doubled graph; its `joined` holds the lengths.
    doubled = Point(filled(2 * _MOST_SPOKES + 1, 0), filled(arcs, 0), filled(arcs, 0), filled(arcs, 0))
    rim = empty_tree(2 * _MOST_SPOKES, arcs)
    for hub in hubs:
        reached = grow(spokes, paths.starts, paths.neighbours, lengths, hub, size, ONE - _MARGIN)
        count, left = _double(point, spokes, reached, tips, place_of, doubled), _WHEELS_PER_HUB
        is_covered, offset = filled(count, 0), rows.used[1]
        for k in range(count):
            start = 2 * ((k + offset) % count)
            if left == 0 or is_covered[start // 2]:
                continue
            rim.is_wanted[start + 1] = 1
            seen = grow(rim, doubled.starts, doubled.neighbours, doubled.joined, start, 1, ONE - 2 * _MARGIN)
            rim.is_wanted[start + 1] = 0
            if rim.distance[start + 1] < ONE:
                copy, length, steps = start + 1, 0, 0
                while copy != start:
                    steps += add_path(rows, paths, spokes, hub, tips[copy // 2])
                    add_term(rows, doubled.variable[rim.arc[copy]], -1)
                    is_covered[copy // 2], copy, length = 1, rim.previous[copy], length + 1
                end_row(rows, length // 2 + steps - length)
                left -= 1
            forget(rim, seen)
        forget(spokes, reached)
        if is_full(rows):
            break


@in_place
def _double(point: Point, spokes: Tree, reached: int, tips: Ints, place_of: Ints, doubled: Point) -> int:
    """Write the doubled graph of the tips of fractional spokes, and count the tips."""
    count = stop = 0
    for node in spokes.reached[:reached]:
        if spokes.distance[node] > _MARGIN and count < len(tips):
            tips[count], place_of[node] = node, count
            count += 1
    for copy in range(2 * count):
        node = tips[copy // 2]
        for arc in range(point.starts[node], point.starts[node + 1]):
            other = point.neighbours[arc]
            if place_of[other] != NONE:
                length = spokes.distance[node] + spokes.distance[other] - ONE + 2 * point.joined[arc]
                if length < ONE:
                    doubled.neighbours[stop], doubled.joined[stop] = (
                        2 * place_of[other] + 1 - copy % 2,
                        max(length, 0) + HOP,
                    )
                    doubled.variable[stop] = point.variable[arc]
                    stop += 1
        doubled.starts[copy + 1] = stop
    for place in range(count):
        place_of[tips[place]] = NONE
    return count
