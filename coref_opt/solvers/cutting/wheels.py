"""Odd wheel rows (Chopra and Rao 1993): with a rim of odd length k, joined spokes less joined rim ≤ (k − 1) / 2.

A spoke leads from the *hub* to a *tip* on the rim. It may be a whole path, joined by 1 less its length, which is what
makes wheels bite on sparse graphs. With a rim edge's length set to 1 − its two spokes + 2 · itself, a wheel is violated
if its rim is shorter than 1.

In the *doubled graph*, tip t has the copies 2·t and 2·t + 1, and each edge leads from an even copy to an odd one or
back. So the shortest odd rim through a tip is a shortest path between its two copies.

An edge is *joined* by its value in the LP's solution, with ONE standing for 1. In a spoke, its length is the rest.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.paths import HOP, Network, PathTree, add_path, empty_tree, forget, grow
from coref_opt.solvers.cutting.rows import ONE, Point, Rows, add_term, end_row, is_full, terms_written
from coref_opt.solvers.primitives import NONE, filled

_MARGIN = ONE // 20  # A row that is violated by less is not worth having.
_MOST_SPOKES = 100
_WHEELS_PER_HUB = 8


class _Wheels(NamedTuple):
    """Room to look for the wheels around one hub."""

    spokes: PathTree  # from the hub
    node_of: Ints  # by tip
    tip_of: Ints  # by node: NONE, except while the doubled graph is written
    doubled: Network
    rim: PathTree  # in the doubled graph


@kernel
def separate_wheels(point: Point, network: Network, hubs: Ints, horizon: int, rows: Rows) -> None:
    """Add violated rows for wheels around each hub. Their spokes are shortest paths in `network`."""
    size = len(point.starts) - 1
    wheels = _room_for_wheels(size, horizon)
    for hub in hubs:
        reached = grow(wheels.spokes, network, hub, size, ONE - _MARGIN)
        tips = _choose_tips(wheels, reached)
        _write_doubled_graph(point, wheels, tips)
        _add_wheels(network, wheels, tips, rows)
        forget(wheels.spokes, reached)
        if is_full(rows):
            break


@inner
def _room_for_wheels(size: int, horizon: int) -> _Wheels:
    """Make the arrays that all hubs share. The doubled graph has room for an edge between every two tips."""
    copies = 2 * _MOST_SPOKES
    arcs = copies * _MOST_SPOKES
    spokes = empty_tree(size, horizon)
    doubled = Network(filled(copies + 1, 0), filled(arcs, 0), filled(arcs, 0), filled(arcs, 0))
    rim = empty_tree(copies, arcs)
    return _Wheels(spokes, filled(_MOST_SPOKES, 0), filled(size, NONE), doubled, rim)


@in_place
def _choose_tips(wheels: _Wheels, reached: int) -> int:
    """Take as tips the first nodes whose spokes are fractional, and count them."""
    tips = 0
    for node in wheels.spokes.reached[:reached]:
        if wheels.spokes.distance[node] > _MARGIN and tips < _MOST_SPOKES:
            wheels.node_of[tips] = node
            tips += 1
    return tips


@in_place
def _write_doubled_graph(point: Point, wheels: _Wheels, tips: int) -> None:
    """Write the edges between tips that are shorter than 1. No other can lie on the rim of a violated wheel."""
    spokes, node_of, tip_of, doubled, _ = wheels
    for tip in range(tips):
        tip_of[node_of[tip]] = tip
    written = 0
    for copy in range(2 * tips):
        node = node_of[copy // 2]
        other_parity = 1 - copy % 2
        for arc in range(point.starts[node], point.starts[node + 1]):
            other = point.neighbours[arc]
            if tip_of[other] == NONE:
                continue
            joined_spokes = 2 * ONE - spokes.distance[node] - spokes.distance[other]
            length = ONE - joined_spokes + 2 * point.joined[arc]
            if length < ONE:
                doubled.neighbours[written] = 2 * tip_of[other] + other_parity
                doubled.variable[written] = point.variable[arc]
                # Dijkstra's algorithm allows no negative length. HOP makes the rim with fewer edges win a tie.
                doubled.lengths[written] = max(length, 0) + HOP
                written += 1
        doubled.starts[copy + 1] = written
    for tip in range(tips):
        tip_of[node_of[tip]] = NONE


@inner
def _add_wheels(network: Network, wheels: _Wheels, tips: int, rows: Rows) -> None:
    """Look for a short odd rim through each tip that no rim has passed yet, until the hub has enough wheels."""
    rim = wheels.rim
    is_on_a_rim = filled(tips, 0)
    offset = terms_written(rows)  # an arbitrary start, so that no tip is always first
    found = 0
    for k in range(tips):
        tip = (k + offset) % tips
        if found == _WHEELS_PER_HUB or is_on_a_rim[tip]:
            continue
        even_copy = 2 * tip
        odd_copy = even_copy + 1
        rim.is_wanted[odd_copy] = 1
        reached = grow(rim, wheels.doubled, even_copy, 1, ONE - 2 * _MARGIN)
        rim.is_wanted[odd_copy] = 0
        if rim.distance[odd_copy] < ONE:
            _add_row(network, wheels, tip, is_on_a_rim, rows)
            found += 1
        forget(rim, reached)


@in_place
def _add_row(network: Network, wheels: _Wheels, tip: int, is_on_a_rim: Ints, rows: Rows) -> None:
    """Write the wheel whose rim is the path just found between the tip's two copies, and mark the tips on it.

    A spoke of m edges is joined by at least Σ its variables − (m − 1), so each spoke raises the limit by m − 1.
    """
    spokes, node_of, _, doubled, rim = wheels
    rim_edges = 0
    rise_of_limit = 0
    copy = 2 * tip + 1
    while copy != 2 * tip:
        spoke_edges = add_path(rows, network, spokes, node_of[copy // 2])
        rise_of_limit += spoke_edges - 1
        add_term(rows, doubled.variable[rim.arc[copy]], -1)
        rim_edges += 1
        is_on_a_rim[copy // 2] = 1
        copy = rim.previous[copy]
    end_row(rows, (rim_edges - 1) // 2 + rise_of_limit)
