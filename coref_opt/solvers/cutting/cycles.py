"""Transitivity and exclusiveness: if a path is joined all along, so are its ends (Chopra and Rao 1993)."""

from __future__ import annotations

import numpy as np

from coref_opt.compiled import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.paths import FAR, Tree, empty_tree, forget, grow
from coref_opt.solvers.cutting.rows import LEAST_VIOLATION, ONE, Point, Rows, add_term, end_row, is_full
from coref_opt.solvers.primitives import NONE, filled

_HOP = 100  # prefers short paths
_WEAR = 1000  # prefers edges that this round's rows have used little for their weight


@kernel
def separate_cycles(ends: Point, paths: Point, component: Ints, weights: Ints, sources: Ints, rows: Rows, quota: int) -> None:
    """Add violated rows for arcs of `ends`, up to `quota` for each source, along the arcs of `paths`."""
    tree, wear = empty_tree(len(component)), filled(len(weights), 0)
    lengths = filled(len(paths.joined), 0)
    for arc in range(len(lengths)):
        lengths[arc] = ONE - paths.joined[arc] + _HOP
    for source in sources:
        wanted = 0
        for arc in range(ends.starts[source], ends.starts[source + 1]):
            if component[ends.neighbours[arc]] == component[source] and ends.joined[arc] < ONE - LEAST_VIOLATION:
                tree.is_wanted[ends.neighbours[arc]] = 1
                wanted += 1
        count, left = grow(tree, paths.starts, paths.neighbours, lengths, source, wanted, np.int64(ONE)), quota
        for arc in range(ends.starts[source], ends.starts[source + 1]):
            target = ends.neighbours[arc]
            tree.is_wanted[target] = 0
            if left and tree.distance[target] + ends.joined[arc] < ONE - LEAST_VIOLATION:
                add_term(rows, ends.variable[arc], np.int64(-1))
                end_row(rows, _add_path(paths, lengths, tree, source, target, weights, wear, rows) - 1)
                left -= 1
        forget(tree, count)
        if is_full(rows):
            break


@in_place
def _add_path(paths: Point, lengths: Ints, tree: Tree, source: int, node: int, weights: Ints, wear: Ints, rows: Rows) -> int:
    """Add a shortest path back to the source, the least worn where there are several. Count its edges."""
    steps = 0
    while node != source:
        previous, variable, least = tree.previous[node], paths.variable[tree.arc[node]], FAR
        for arc in range(paths.starts[node], paths.starts[node + 1]):
            other = paths.neighbours[arc]
            if tree.distance[other] + lengths[arc] <= tree.distance[node]:
                worn = wear[paths.variable[arc]] + (0 if other == source else wear[paths.variable[tree.arc[other]]])
                if worn < least:
                    previous, variable, least = other, paths.variable[arc], worn
        wear[variable] += weights[variable]
        add_term(rows, variable, np.int64(1))
        node, steps = previous, steps + 1
    return steps
