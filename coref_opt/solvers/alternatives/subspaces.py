"""The few pairs that tell a clustering from all others.

A *tie* is an edge that the objective counts, or that could meet a *need*: a demand that a mention share its cluster
with one of some others. Two clusters are *neighbours* if a tie runs between them.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import inner, kernel
from coref_opt.problem.arrays import Constraints, Edges, Ints
from coref_opt.solvers.primitives import NONE, filled, find, group_by, identity, unite


@kernel
def deciding_edges(
    edges: Edges, constraints: Constraints, labels: Ints, order: Ints, together: Ints, apart: Ints
) -> Ints:
    """Return edges that span each cluster, then one between each two neighbouring clusters, the first in `order`.

    Only *ties* are taken: edges that count, or that could meet a need. What the given pairs and the constraints decide
    already is left out. Another clustering that hangs together by ties either splits one of these clusters or joins
    two neighbours, so it decides one of these edges otherwise.
    """
    ties = _ties_in_order(edges, constraints, order)
    deciding = filled(len(ties), 0)
    spanning = _write_spanning_edges(edges, labels, ties, _stacked(constraints.must_link, together), deciding)
    crossing = _write_crossing_edges(edges, labels, ties, _stacked(constraints.exclusive, apart), deciding[spanning:])
    return deciding[: spanning + crossing]


@inner
def _ties_in_order(edges: Edges, constraints: Constraints, order: Ints) -> Ints:
    """Return those edges of `order` that count, or that could meet a need."""
    is_of_need = filled(len(order), 0)
    for edge in constraints.needs.edges:
        is_of_need[edge] = 1
    ties = filled(len(order), 0)
    count = 0
    for edge in order:
        if edges.counts[edge] or is_of_need[edge]:
            ties[count] = edge
            count += 1
    return ties[:count]


@inner
def _stacked(upper: Ints, lower: Ints) -> Ints:
    """Return two tables of pairs as one. This compiles much faster than `np.concatenate`."""
    pairs = np.empty((len(upper) + len(lower), 2), np.int64)
    for column in range(2):
        for row in range(len(upper)):
            pairs[row, column] = upper[row, column]
        for row in range(len(lower)):
            pairs[len(upper) + row, column] = lower[row, column]
    return pairs


@inner
def _write_spanning_edges(edges: Edges, labels: Ints, ties: Ints, together: Ints, output: Ints) -> int:
    """Write the ties that extend the pairs `together` to a spanning tree of each cluster, and return their number.

    This is Kruskal's algorithm: a tie is taken if its ends are not connected yet.
    """
    forest = identity(len(labels))
    for pair in range(len(together)):
        unite(forest, together[pair, 0], together[pair, 1])
    count = 0
    for edge in ties:
        i = edges.left[edge]
        j = edges.right[edge]
        if labels[i] == labels[j] and find(forest, i) != find(forest, j):
            unite(forest, i, j)
            output[count] = edge
            count += 1
    return count


@inner
def _write_crossing_edges(edges: Edges, labels: Ints, ties: Ints, apart: Ints, output: Ints) -> int:
    """Write the first tie between each two clusters that no pair of `apart` separates, and return their number."""
    lower, higher = _clusters_at_ends(edges, labels, ties, apart)
    _, rows_by_lower = group_by(lower, len(labels))
    # The rows of one lower cluster come in a run. So two clusters have met before if the higher last met this lower.
    last_met = filled(len(labels), NONE)
    count = 0
    for row in rows_by_lower:
        if lower[row] == higher[row] or last_met[higher[row]] == lower[row]:
            continue
        last_met[higher[row]] = lower[row]
        is_tie = row >= len(apart)
        if is_tie:
            output[count] = ties[row - len(apart)]
            count += 1
    return count


@inner
def _clusters_at_ends(edges: Edges, labels: Ints, ties: Ints, apart: Ints) -> tuple[Ints, Ints]:
    """Return the lower and the higher label at the ends of each pair of `apart`, and after these of each tie."""
    rows = len(apart) + len(ties)
    lower = filled(rows, 0)
    higher = filled(rows, 0)
    for row in range(rows):
        if row < len(apart):
            one = labels[apart[row, 0]]
            other = labels[apart[row, 1]]
        else:
            edge = ties[row - len(apart)]
            one = labels[edges.left[edge]]
            other = labels[edges.right[edge]]
        lower[row] = min(one, other)
        higher[row] = max(one, other)
    return lower, higher
