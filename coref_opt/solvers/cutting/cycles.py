"""Transitivity and exclusiveness: if a path is joined all along, so are its ends (Chopra and Rao 1993).

For a path of k edges and a *closing* arc between its ends, the row says: Σ path − closing ≤ k − 1. With 1 − joined as
an edge's length, it is violated by 1 − closing − the path's length. So the shortest path gives the most violated row.

`joined` is an edge's value in the LP's solution, with ONE standing for 1, and the edge is *cut* by the rest. The
*source* is the node from which a tree of shortest paths grows. That search ends once it has reached `horizon` nodes.
"""

from __future__ import annotations

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.paths import Network, PathTree, add_path, empty_tree, forget, grow
from coref_opt.solvers.cutting.rows import LEAST_VIOLATION, ONE, Point, Rows, add_term, end_row, is_full, terms_written


@kernel
def separate_cycles(closing: Point, network: Network, sources: Ints, quota: int, horizon: int, rows: Rows) -> None:
    """For each source, add about `quota` violated rows, each of a path in `network` and an arc in `closing`."""
    tree = empty_tree(len(closing.starts) - 1, horizon)
    for source in sources:
        targets = closing.neighbours[closing.starts[source] : closing.starts[source + 1]]
        for target in targets:
            tree.is_wanted[target] = 1
        reached = grow(tree, network, source, len(targets), ONE)
        for target in targets:
            tree.is_wanted[target] = 0
        _add_rows_of_source(closing, network, tree, source, quota, rows)
        forget(tree, reached)
        if is_full(rows):
            break


@in_place
def _add_rows_of_source(closing: Point, network: Network, tree: PathTree, source: int, quota: int, rows: Rows) -> None:
    """Share the quota out among the source's closing arcs that are at least half as violated as the worst."""
    first = closing.starts[source]
    stop = closing.starts[source + 1]
    threshold = LEAST_VIOLATION
    for arc in range(first, stop):
        threshold = max(threshold, _violation(closing, tree, arc) // 2)
    violated_arcs = 0
    for arc in range(first, stop):
        if _violation(closing, tree, arc) >= threshold:
            violated_arcs += 1

    rows_left = quota
    offset = terms_written(rows)  # an arbitrary start, so that no arc is always first
    for k in range(stop - first):
        arc = first + (k + offset) % (stop - first)
        if rows_left > 0 and _violation(closing, tree, arc) >= threshold:
            share = max(1, quota // violated_arcs)
            rows_left -= _add_rows_of_arc(closing, arc, network, tree, share, rows)


@in_place
def _violation(closing: Point, tree: PathTree, arc: int) -> int:
    """Return how much further a closing arc of the source is cut than the whole of the tree's path between its ends."""
    return int(ONE - closing.joined[arc] - tree.distance[closing.neighbours[arc]])


@in_place
def _add_rows_of_arc(closing: Point, arc: int, network: Network, tree: PathTree, quota: int, rows: Rows) -> int:
    """Add rows for a closing arc with up to `quota` short paths that differ in their last edge. Return their number.

    A path may be longer than the shortest by half the violation, which leaves its row violated.
    """
    source = tree.reached[0]
    target = closing.neighbours[arc]
    longest = tree.distance[target]
    if quota > 1:
        longest += _violation(closing, tree, arc) // 2

    first = network.starts[target]
    degree = network.starts[target + 1] - first
    offset = terms_written(rows)  # an arbitrary start, so that no edge is always first
    added = 0
    for k in range(degree):
        last_edge = first + (k + offset) % degree
        node = network.neighbours[last_edge]
        is_short = tree.distance[node] + network.lengths[last_edge] <= longest
        doubles_back = node != source and tree.previous[node] == target
        if added < quota and is_short and not doubles_back:
            add_term(rows, closing.variable[arc], -1)
            add_term(rows, network.variable[last_edge], 1)
            other_edges = add_path(rows, network, tree, node)
            end_row(rows, other_edges)  # With the last edge the path has one more, so this is k − 1.
            added += 1
    return added
