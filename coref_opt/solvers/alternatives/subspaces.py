"""The few pairs that tell a clustering from all others."""

from __future__ import annotations

from coref_opt.compiling.kernels import kernel
from coref_opt.problem.arrays import Constraints, Edges, Ints
from coref_opt.solvers.primitives import NONE, filled, find, group_by, identity, unite


@kernel
def deciding_edges(
    edges: Edges, constraints: Constraints, labels: Ints, order: Ints, together: Ints, apart: Ints
) -> Ints:
    """Return edges that span each cluster, then one between each two neighbouring clusters, the first in `order`.

    What the given pairs and the constraints decide already is left out. Any other clustering that hangs together by
    ties, and keeps those, decides one of these edges otherwise.
    """
    is_tie, joined = filled(len(order), 0), identity(len(labels))
    for edge in constraints.needs.edges:
        is_tie[edge] = 1
    for pairs in (constraints.must_link, together):
        for pair in range(len(pairs)):
            unite(joined, pairs[pair, 0], pairs[pair, 1])
    # A crossing is a pair that is known to be apart, or else a tie, with the labels of its two clusters.
    size = len(constraints.exclusive) + len(apart) + len(order)
    lower, higher, crossing, crossings = filled(size, 0), filled(size, 0), filled(size, NONE), 0
    for pairs in (constraints.exclusive, apart):
        for pair in range(len(pairs)):
            one, other = labels[pairs[pair, 0]], labels[pairs[pair, 1]]
            lower[crossings], higher[crossings] = min(one, other), max(one, other)
            crossings += 1
    deciding, count = filled(len(order), 0), 0
    for edge in order:
        if edges.counts[edge] or is_tie[edge]:
            i, j = edges.left[edge], edges.right[edge]
            if labels[i] != labels[j]:
                lower[crossings], higher[crossings] = min(labels[i], labels[j]), max(labels[i], labels[j])
                crossing[crossings] = edge
                crossings += 1
            elif find(joined, i) != find(joined, j):
                unite(joined, i, j)
                deciding[count] = edge
                count += 1
    seen_from = filled(len(labels), NONE)
    for place in group_by(lower[:crossings], len(labels))[1]:
        if seen_from[higher[place]] != lower[place]:
            seen_from[higher[place]] = lower[place]
            if crossing[place] != NONE:
                deciding[count] = crossing[place]
                count += 1
    return deciding[:count]
