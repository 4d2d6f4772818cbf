"""Tree rows: in a tree that connects k terminals, edges cut plus pairs of terminals joined are at least k − 1.

This is the 2-partition row with a single node on one side, for graphs too sparse to have its edges.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.paths import Tree, empty_tree, forget, grow
from coref_opt.solvers.cutting.rows import ONE, Point, Rows, add_term, end_row, is_full
from coref_opt.solvers.primitives import NONE, filled

_MARGIN = ONE // 20
_TREES_PER_HUB = 6


class _Choice(NamedTuple):
    """The terminals chosen so far, as seen from each node."""

    in_tree: Ints
    is_terminal: Ints
    edges_to: Ints
    joined_to: Ints


@kernel
def separate_trees(point: Point, paths: Point, lengths: Ints, hubs: Ints, horizon: int, rows: Rows) -> None:
    """Pick terminals greedily among the ends of the shortest paths from each hub."""
    size = len(point.starts) - 1
    tree = empty_tree(size, horizon)
    choice = _Choice(filled(size, 0), filled(size, 0), filled(size, 0), filled(size, 0))
    for hub in hubs:
        count = grow(tree, paths.starts, paths.neighbours, lengths, hub, size, ONE - _MARGIN)
        for first in range(count - 1, 0, -1 - count // _TREES_PER_HUB):
            _try_tree(point, paths, tree, tree.reached[:count], tree.reached[first], choice, rows)
        forget(tree, count)
        if is_full(rows):
            break


@in_place
def _try_tree(
    point: Point, paths: Point, tree: Tree, reached: Ints, terminal: int, choice: _Choice, rows: Rows
) -> None:
    """Write the row while the tree grows, and take it back if it is not violated."""
    in_tree, is_terminal, edges_to, joined_to = choice
    for node in reached:
        in_tree[node] = is_terminal[node] = edges_to[node] = joined_to[node] = 0
    in_tree[reached[0]], row_start = 1, rows.used[1]
    terminals = steps = 0
    violation, gain = -ONE, ONE - tree.distance[terminal]
    while terminal != NONE:
        for arc in range(point.starts[terminal], point.starts[terminal + 1]):
            other = point.neighbours[arc]
            edges_to[other], joined_to[other] = edges_to[other] + 1, joined_to[other] + point.joined[arc]
            if is_terminal[other]:
                add_term(rows, point.variable[arc], -1)
        is_terminal[terminal], terminals, violation = 1, terminals + 1, violation + gain
        while not in_tree[terminal]:
            add_term(rows, paths.variable[tree.arc[terminal]], 1)
            in_tree[terminal], terminal, steps = 1, tree.previous[terminal], steps + 1
        terminal, gain = NONE, _MARGIN // 2
        for node in reached:
            if edges_to[node] == terminals and not is_terminal[node]:
                fork = node
                while not in_tree[fork]:
                    fork = tree.previous[fork]
                offer = ONE - (tree.distance[node] - tree.distance[fork]) - joined_to[node]
                if offer > gain:
                    terminal, gain = node, offer
    for node in reached:
        is_terminal[node] = 0
    if violation > _MARGIN:
        end_row(rows, steps - terminals + 1)
    else:
        rows.used[1] = row_start
