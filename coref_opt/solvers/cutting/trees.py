"""Tree rows: in a tree that connects k terminals, edges cut plus pairs of terminals joined are at least k − 1.

Cutting c edges leaves at most c + 1 clusters for the terminals, and so at least k − 1 − c pairs of them joined.
Every two terminals must have an edge between them.

This is the 2-partition row with a single node on one side, the *hub*, for graphs too sparse to have its edges.

The *terminals* are any nodes chosen for the row. An edge is *joined* by its value in the LP's solution, with ONE
standing for 1, and *cut* by the rest, which is its length in a path. The *open row* is the one being written.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.paths import Network, PathTree, empty_tree, forget, grow
from coref_opt.solvers.cutting.rows import ONE, Point, Rows, add_term, end_row, is_full, take_back_terms, terms_written
from coref_opt.solvers.primitives import NONE, filled

_MARGIN = ONE // 20  # A row that is violated by less is not worth having.
_TREES_PER_HUB = 6


class _Choice(NamedTuple):
    """The row's tree and terminals so far, as seen from each node."""

    in_tree: Ints
    is_terminal: Ints
    adjacent_terminals: Ints  # how many it has an edge to
    joined_to_terminals: Ints  # the sum of those edges' variables


@kernel
def separate_trees(point: Point, network: Network, hubs: Ints, horizon: int, rows: Rows) -> None:
    """Pick terminals greedily among the ends of the shortest paths from each hub, from a few different first ones."""
    size = len(point.starts) - 1
    paths = empty_tree(size, horizon)
    choice = _Choice(filled(size, 0), filled(size, 0), filled(size, 0), filled(size, 0))
    for hub in hubs:
        count = grow(paths, network, hub, size, ONE - _MARGIN)
        reached = paths.reached[:count]
        stride = 1 + count // _TREES_PER_HUB
        for place in range(count - 1, 0, -stride):
            _try_tree(point, network, paths, reached, reached[place], choice, rows)
        forget(paths, count)
        if is_full(rows):
            break


@in_place
def _try_tree(
    point: Point, network: Network, paths: PathTree, reached: Ints, terminal: int, choice: _Choice, rows: Rows
) -> None:
    """Grow a tree from the hub, `reached[0]`, and a first terminal, while more terminals raise the violation.

    The row, Σ tree edges − Σ pairs of terminals ≤ edges − terminals + 1, is written as the tree grows, and taken back
    if it is not violated.
    """
    for node in reached:
        choice.in_tree[node] = 0
        choice.is_terminal[node] = 0
        choice.adjacent_terminals[node] = 0
        choice.joined_to_terminals[node] = 0
    choice.in_tree[reached[0]] = 1
    row_start = terms_written(rows)
    terminals = 0
    edges = 0
    violation = -ONE  # That is terminals − 1, less edges cut and pairs joined, with nothing chosen yet.
    rise = ONE - paths.distance[terminal]
    while terminal != NONE:
        _add_terminal(point, terminal, choice, rows)
        edges += _connect(network, paths, terminal, choice.in_tree, rows)
        terminals += 1
        violation += rise
        terminal, rise = _next_terminal(paths, reached, terminals, choice)
    for node in reached:
        choice.is_terminal[node] = 0
    if violation > _MARGIN:
        end_row(rows, edges - terminals + 1)
    else:
        take_back_terms(rows, row_start)


@in_place
def _add_terminal(point: Point, terminal: int, choice: _Choice, rows: Rows) -> None:
    """Write the new terminal's pairs with the earlier ones into the open row, and tell its neighbours of it."""
    for arc in range(point.starts[terminal], point.starts[terminal + 1]):
        other = point.neighbours[arc]
        choice.adjacent_terminals[other] += 1
        choice.joined_to_terminals[other] += point.joined[arc]
        if choice.is_terminal[other]:
            add_term(rows, point.variable[arc], -1)
    choice.is_terminal[terminal] = 1


@in_place
def _connect(network: Network, paths: PathTree, node: int, in_tree: Ints, rows: Rows) -> int:
    """Follow the node's path toward the hub until it meets the tree. Add its edges to tree and row, and count them."""
    edges = 0
    while not in_tree[node]:
        add_term(rows, network.variable[paths.arc[node]], 1)
        in_tree[node] = 1
        node = paths.previous[node]
        edges += 1
    return edges


@in_place
def _next_terminal(paths: PathTree, reached: Ints, terminals: int, choice: _Choice) -> tuple[int, int]:
    """Return the node that would raise the violation most, and by how much; or NONE, if none is worth adding.

    A terminal adds 1, less how far its path to the tree is cut, less how far it is joined to the other terminals.
    """
    best = NONE
    best_rise = _MARGIN // 2
    for node in reached:
        if choice.adjacent_terminals[node] == terminals and not choice.is_terminal[node]:
            fork = node
            while not choice.in_tree[fork]:
                fork = paths.previous[fork]
            path_length = paths.distance[node] - paths.distance[fork]
            rise = ONE - path_length - choice.joined_to_terminals[node]
            if rise > best_rise:
                best = node
                best_rise = rise
    return best, best_rise
