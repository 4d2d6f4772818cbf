"""Odd wheel rows (Chopra and Rao 1993): with a rim of odd length k, joined spokes less joined rim ≤ (k − 1) / 2.

With a rim edge's length set to 1 − its two spokes + 2 · itself, a wheel is violated if its rim is shorter
than 1. The shortest odd rim through a node is a shortest path between its two copies in a doubled graph.
"""

from __future__ import annotations

from coref_opt.compiled import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.paths import HOP, empty_tree, forget, grow
from coref_opt.solvers.cutting.rows import LEAST_VIOLATION, ONE, Point, Rows, add_term, end_row, is_full
from coref_opt.solvers.primitives import NONE, filled

_RADIUS = ONE - ONE // 10


@kernel
def separate_wheels(point: Point, hubs: Ints, rows: Rows) -> None:
    size, arcs = len(point.starts) - 1, len(point.joined)
    spokes, place_of, tree = filled(size, 0), filled(size, NONE), empty_tree(2 * size)
    # The doubled graph; its `joined` holds the lengths.
    rims = Point(filled(2 * size + 1, 0), filled(2 * arcs, 0), filled(2 * arcs, 0), filled(2 * arcs, 0))
    for hub in hubs:
        count = _double(point, hub, spokes, place_of, rims)
        is_covered = filled(count, 0)
        for place in range(count):
            if is_covered[place] or is_full(rows):
                continue
            copy = 2 * place + 1
            tree.is_wanted[copy] = 1
            reached = grow(tree, rims.starts, rims.neighbours, rims.joined, 2 * place, 1, _RADIUS)
            tree.is_wanted[copy] = 0
            if tree.distance[copy] < _RADIUS:
                length = 0
                while copy != 2 * place:
                    add_term(rows, point.variable[spokes[copy // 2]], 1)
                    add_term(rows, rims.variable[tree.arc[copy]], -1)
                    is_covered[copy // 2], copy, length = 1, tree.previous[copy], length + 1
                end_row(rows, length // 2)
            forget(tree, reached)


@in_place
def _double(point: Point, hub: int, spokes: Ints, place_of: Ints, rims: Point) -> int:
    """Write the doubled graph of the hub's fractional spokes into `rims`, and count the spokes."""
    count = stop = 0
    for arc in range(point.starts[hub], point.starts[hub + 1]):
        if LEAST_VIOLATION < point.joined[arc] < ONE - LEAST_VIOLATION:
            spokes[count], place_of[point.neighbours[arc]] = arc, count
            count += 1
    for copy in range(2 * count):
        node = point.neighbours[spokes[copy // 2]]
        for arc in range(point.starts[node], point.starts[node + 1]):
            other = place_of[point.neighbours[arc]]
            if other != NONE:
                length = ONE - point.joined[spokes[copy // 2]] - point.joined[spokes[other]] + 2 * point.joined[arc]
                if length < _RADIUS:
                    rims.neighbours[stop], rims.variable[stop] = 2 * other + 1 - copy % 2, point.variable[arc]
                    rims.joined[stop] = max(length, 0) + HOP
                    stop += 1
        rims.starts[copy + 1] = stop
    for place in range(count):
        place_of[point.neighbours[spokes[place]]] = NONE
    return count
