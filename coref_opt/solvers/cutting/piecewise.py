"""Improving and bounding a large graph piece by piece, where its relaxation and its incumbent differ.

The gap between the two lies in a few places. Small sets of nodes around those, the *pieces*, are solved exactly,
as in CombiLP (Savchynskyy, Kappes, Swoboda and Schnörr 2013).

A clustering's *gain* is the weight of the edges within its clusters. A row's *price* is its dual value. Any prices ≥ 0
bound the gain: by Σ price · limit, plus each weight that is still positive once Σ price · coefficient is taken from it.
`merged_into` holds a clustering as a union–find forest over the nodes' `names`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.cutting.gap_pieces import pieces_around_gap
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.cutting.separation import Separator
from coref_opt.solvers.cutting.subgraphs import Subgraphs
from coref_opt.solvers.graphs.branch_and_bound import Part
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph
from coref_opt.solvers.primitives import NONE

_WHOLE_TOTAL = 2**48  # to which a piece's priced weights are scaled, so that rounding them loses next to nothing

Solve: TypeAlias = Callable[[Graph, Ints], Part]
"""Writes a good clustering of a small graph into `merged_into`, and returns its gain with an upper bound."""


class Pieces:
    """Improves and bounds the solution in `merged_into`, which must keep all constraints.

    `separator` holds the graph, and numbers its edges as the relaxation's variables. No variable may be fixed by
    branching yet, since the bound lets each of them range from 0 to 1.
    """

    def __init__(
        self, separator: Separator, relaxation: Relaxation, merged_into: Ints, solve: Solve, deadline: float
    ) -> None:
        self._separator = separator
        self._graph = separator.graph
        self._subgraphs = Subgraphs(separator.graph)
        self._relaxation = relaxation
        self._merged_into = merged_into
        self._solve = solve
        self._deadline = deadline

    def settle(self, joined: Floats, size: int) -> Part:
        """Improve the solution in pieces of up to `size` nodes, and then bound it with pieces around the gap left.

        `joined` is the relaxation's solution.
        """
        labels = _roots(self._merged_into, self._graph.names)
        for nodes in self._choose(joined, labels, size):
            if not is_past(self._deadline):
                self._improve(nodes, labels)
        self._merged_into[self._graph.names] = labels
        gain = int(self._separator.weights[self._separator.is_together(labels)].sum())
        upper_bound = self._upper_bound(self._choose(joined, labels, size))
        return Part(self._graph, gain, upper_bound)

    def _choose(self, joined: Floats, labels: Ints, size: int) -> list[Ints]:
        """Return disjoint pieces of up to `size` nodes, around the places where `labels` fall short of the bound."""
        return pieces_around_gap(self._separator, self._relaxation, joined, labels, size, self._deadline)

    def _improve(self, nodes: Ints, labels: Ints) -> None:
        """Cluster anew all members of the clusters that the piece touches, and change `labels` if that gains.

        The other clusters stay as they are, and so lose nothing.
        """
        members = np.flatnonzero(np.isin(labels, labels[nodes]))
        subgraph, _ = self._subgraphs.induced(members, is_relaxed=False)
        tails = np.repeat(members, np.diff(subgraph.starts))
        heads = members[subgraph.neighbours]
        gain_before = int(subgraph.weights[labels[tails] == labels[heads]].sum()) // 2  # Each edge is two arcs.
        merged_into = np.arange(len(members))
        if self._solve(subgraph, merged_into).gain > gain_before:
            roots = _roots(merged_into, np.arange(len(members)))
            labels[members] = self._graph.names[members[roots]]

    def _upper_bound(self, pieces: list[Ints]) -> int:
        """Bound the gain by weak duality, but leave the rows within a piece unpriced, and solve it instead.

        That holds because any clustering of the graph is also one of each piece, and no two pieces share an edge.
        The variables and rows that lie in no single piece are the *rest*, which is numbered after the pieces.
        """
        relaxation = self._relaxation
        matrix = relaxation.matrix
        prices = relaxation.prices
        rest = len(pieces)
        piece_of_variable = self._piece_of_variable(pieces)
        piece_of_row = self._piece_of_row(piece_of_variable, rest)

        # Split the usual bound into a share for each piece, and one for the rest.
        reduced = relaxation.gains - matrix.T @ prices
        shares = np.bincount(piece_of_variable, np.maximum(reduced, 0), rest + 1)
        shares += np.bincount(piece_of_row, prices * relaxation.limits, rest + 1)

        # A piece's share bounds what its variables gain under the prices of the rest's rows. So does solving it.
        weights = relaxation.gains - matrix.T @ (prices * (piece_of_row == rest))
        for piece, nodes in enumerate(pieces):
            if not is_past(self._deadline):
                shares[piece] = min(shares[piece], self._most_gain(nodes, weights))

        magnitude = np.abs(relaxation.gains).sum() + prices @ (abs(matrix).sum(axis=1) + np.abs(relaxation.limits))
        # The margin is more than floating point can have lost.
        return math.floor(math.fsum(shares) + 1e-6 + 1e-13 * float(magnitude)) * relaxation.step

    def _piece_of_variable(self, pieces: list[Ints]) -> Ints:
        """Return by variable the piece that holds both its ends, or else the number after the last piece."""
        rest = len(pieces)
        piece_of_node = np.full(self._separator.size, rest)
        for piece, nodes in enumerate(pieces):
            piece_of_node[nodes] = piece
        at_left = piece_of_node[self._separator.left]
        at_right = piece_of_node[self._separator.right]
        return np.where(at_left == at_right, at_left, rest)

    def _piece_of_row(self, piece_of_variable: Ints, rest: int) -> Ints:
        """Return by row the piece that holds all its variables, or else `rest`."""
        terms = self._relaxation.matrix.tocoo()
        piece_of_term = piece_of_variable[terms.col]
        # Each row takes the piece of any one of its terms, and gives it up if another term differs.
        piece_of_row = np.full(len(self._relaxation.limits), rest)
        piece_of_row[terms.row] = piece_of_term
        differs = piece_of_row[terms.row] != piece_of_term
        piece_of_row[terms.row[differs]] = rest
        return piece_of_row

    def _most_gain(self, nodes: Ints, weights: Floats) -> float:
        """Bound what a clustering of the piece gains under `weights`, which are by variable.

        The search needs whole numbers, so they are scaled and rounded up, which can only raise the bound.
        """
        subgraph, arcs = self._subgraphs.induced(nodes, is_relaxed=True)
        variables = self._separator.variable_of_arc[arcs]
        is_forbidden = variables == NONE
        arc_weights = np.where(is_forbidden, 0, weights[variables])
        scale = _WHOLE_TOTAL / (np.abs(arc_weights).sum() + 1)
        rounded_up = np.ceil(arc_weights * scale).astype(np.int64)
        rounded_up[is_forbidden] = FORBIDDEN
        solved = self._solve(subgraph._replace(weights=rounded_up), np.arange(len(nodes)))
        return float(solved.upper_bound / scale)


def _roots(parent: Ints, nodes: Ints) -> Ints:
    """Return the root of each of `nodes` in a union–find forest, by moving all of them up until none moves."""
    current = parent[nodes]
    while True:
        above = parent[current]
        if np.array_equal(above, current):
            return current
        current = above
