"""Transitivity and exclusiveness: if a path is joined all along, so are its ends (Chopra and Rao 1993)."""

from __future__ import annotations

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.paths import Tree, add_path, empty_tree, forget, grow
from coref_opt.solvers.cutting.rows import LEAST_VIOLATION, ONE, Point, Rows, add_term, end_row, is_full


@kernel
def separate_cycles(
    ends: Point, paths: Point, lengths: Ints, sources: Ints, quota: int, horizon: int, rows: Rows
) -> None:
    """Add about `quota` violated rows for each source's arcs in `ends`, along the arcs of `paths`."""
    tree = empty_tree(len(ends.starts) - 1, horizon)
    for source in sources:
        first, stop = ends.starts[source], ends.starts[source + 1]
        for arc in range(first, stop):
            tree.is_wanted[ends.neighbours[arc]] = 1
        reached = grow(tree, paths.starts, paths.neighbours, lengths, source, stop - first, ONE)
        least, violated, left = LEAST_VIOLATION, 0, quota
        for arc in range(first, stop):
            tree.is_wanted[ends.neighbours[arc]] = 0
            least = max(least, _violation(ends, tree, arc) // 2)
        for arc in range(first, stop):
            violated += _violation(ends, tree, arc) >= least
        # Loops start where the buffer happens to stand, so that no arc is always first.
        offset = rows.used[1]
        for k in range(stop - first):
            arc = first + (k + offset) % (stop - first)
            if left > 0 and _violation(ends, tree, arc) >= least:
                left -= _add_rows(ends, arc, paths, lengths, tree, max(1, quota // violated), rows)
        forget(tree, reached)
        if is_full(rows):
            break


@in_place
def _violation(ends: Point, tree: Tree, arc: int) -> int:
    return int(ONE - ends.joined[arc] - tree.distance[ends.neighbours[arc]])


@in_place
def _add_rows(ends: Point, arc: int, paths: Point, lengths: Ints, tree: Tree, quota: int, rows: Rows) -> int:
    """Close `arc` with up to `quota` short paths that differ in their last step. Return their number."""
    source, target, added, offset = tree.reached[0], ends.neighbours[arc], 0, rows.used[1]
    first, degree = paths.starts[target], paths.starts[target + 1] - paths.starts[target]
    detour = _violation(ends, tree, arc) // 2 if quota > 1 else 0
    for k in range(degree):
        last = first + (k + offset) % degree
        node = paths.neighbours[last]
        is_short = tree.distance[node] + lengths[last] <= tree.distance[target] + detour
        if added < quota and is_short and (node == source or tree.previous[node] != target):
            add_term(rows, ends.variable[arc], -1)
            add_term(rows, paths.variable[last], 1)
            end_row(rows, add_path(rows, paths, tree, source, node))
            added += 1
    return added
