"""Finding where in a large graph the gap between the upper bound and a solution lies.

Under any prices, that gap is a sum of terms ≥ 0: price · slack of each row, and each reduced weight that the solution
goes against. Rows and variables belong to nodes, so the gap has places. A *piece* is a small set of nodes around one.

A row's *price* is its dual value, and a variable's *reduced weight* is its weight less Σ price · coefficient. A
solution *goes against* a positive one if it parts the edge, and against a negative one if it joins it. A *step* is the
greatest common divisor of the weights.
"""

from __future__ import annotations

import heapq
from collections import defaultdict

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.cutting.separation import Separator
from coref_opt.solvers.graphs.graph import Graph

_HARMLESS_GAP = 0.5  # in steps. Bounds are rounded down to whole steps, so this much bars no proof.


def pieces_around_gap(
    separator: Separator, relaxation: Relaxation, joined: Floats, labels: Ints, size: int, deadline: float
) -> list[Ints]:
    """Return disjoint pieces of up to `size` nodes that hold nearly all of the gap of the clustering `labels`.

    Each grows from the free node with the largest share. `joined` is the relaxation's solution.
    """
    is_together = separator.is_together(labels)
    gap_of_node = _gap_by_node(separator, relaxation, is_together)
    ties = separator.by_arc(_ties(relaxation, joined, is_together), 0)
    is_taken = np.zeros(separator.size, np.bool_)
    gap_left = gap_of_node.sum()
    pieces = []
    for seed in np.argsort(-gap_of_node, kind="stable").tolist():
        if gap_left < _HARMLESS_GAP or is_past(deadline):
            break
        if not is_taken[seed]:
            nodes = _grow(separator.graph, seed, size, ties, is_taken)
            gap_left -= gap_of_node[nodes].sum()
            if len(nodes) > 1:
                pieces.append(nodes)
    return pieces


def _gap_by_node(separator: Separator, relaxation: Relaxation, is_together: Flags) -> Floats:
    """Share the gap between a solution and the bound out among the nodes, in steps."""
    reduced = relaxation.bound().reduced / relaxation.step
    of_variables = np.maximum(reduced, 0) - reduced * is_together
    slack = relaxation.limits - relaxation.matrix @ is_together
    of_rows = relaxation.prices * slack

    # A row hands its gap on to its variables, by the size of their coefficients, and a variable to its two ends.
    sizes = abs(relaxation.matrix)
    of_rows_per_unit = of_rows / sizes.sum(axis=1).clip(min=1)
    halves = (of_variables + sizes.T @ of_rows_per_unit) / 2
    ends = np.append(separator.left, separator.right)
    return np.asarray(np.bincount(ends, np.tile(halves, 2), separator.size), np.float64)


def _ties(relaxation: Relaxation, joined: Floats, is_together: Flags) -> Floats:
    """Tell by variable how much its two ends belong in one piece: by the prices of the rows that it stands in.

    What either solution joins comes before all else, so that a piece can go over from one to the other.
    """
    priced = abs(relaxation.matrix).T @ relaxation.prices
    is_joined_in_either = (joined > 0) | is_together
    ties: Floats = priced + (priced.max() + 1) * is_joined_in_either
    return ties


def _grow(graph: Graph, seed: int, size: int, ties: Floats, is_taken: Flags) -> Ints:
    """Add the free node that is tied most to the piece, again and again, and mark it as taken. `ties` are by arc."""
    nodes: list[int] = []
    tie_to_piece = defaultdict[int, float](float)
    frontier = [(0.0, seed)]  # a heap of (−tie, node); a node's latest entry comes out before its older ones
    while frontier and len(nodes) < size:
        _, node = heapq.heappop(frontier)
        if is_taken[node]:
            continue
        is_taken[node] = True
        nodes.append(node)
        first = graph.starts[node]
        tied_arcs = first + ties[first : graph.starts[node + 1]].nonzero()[0]
        for other, tie in zip(graph.neighbours[tied_arcs].tolist(), ties[tied_arcs].tolist(), strict=True):
            tie_to_piece[other] += tie
            heapq.heappush(frontier, (-tie_to_piece[other], other))
    return np.array(nodes)
