"""Improving and bounding a large graph piece by piece, where its relaxation and its best solution differ.

Under the relaxation's prices, the gap between the two is a sum over rows and variables, so it has places.
Small pieces around those are solved exactly, as in CombiLP (Savchynskyy, Kappes, Swoboda and Schnörr 2013).
"""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.cutting.separation import Separator
from coref_opt.solvers.graphs.branch_and_bound import Part
from coref_opt.solvers.graphs.graph import END, FORBIDDEN, Graph
from coref_opt.solvers.primitives import NONE

_WHOLE_TOTAL = 2**48  # to which a piece's priced weights are scaled, so that rounding them loses next to nothing

Solve: TypeAlias = Callable[[Graph, Ints], Part]
"""Writes a good clustering of a small graph into `merged_into`, and returns its gain with a ceiling."""


class Pieces:
    """Works on the solution in `merged_into`, which must be consistent, and on a relaxation without fixed variables."""

    def __init__(
        self, separator: Separator, relaxation: Relaxation, merged_into: Ints, solve: Solve, deadline: float
    ) -> None:
        self._separator, self._graph, self._relaxation = separator, separator.graph, relaxation
        self._merged_into, self._solve, self._deadline = merged_into, solve, deadline
        self._place_of = np.full(separator.size, NONE)

    def settle(self, joined: Floats, size: int) -> Part:
        """Work through disjoint pieces of up to `size` nodes. `joined` is the relaxation's solution."""
        labels = self._merged_into[self._graph.names]
        while not np.array_equal(labels, above := self._merged_into[labels]):
            labels = above
        for nodes in self._choose(joined, labels, size):
            if not is_past(self._deadline):
                self._improve(nodes, labels)
        self._merged_into[self._graph.names] = labels
        separator = self._separator
        gain = int(separator.weights[labels[separator.left] == labels[separator.right]].sum())
        return Part(self._graph, gain, self._ceiling(self._choose(joined, labels, size)))

    def _excess(self, joined: Flags) -> Floats:
        """Share the gap between a solution and the bound out among the nodes, in steps."""
        separator, relaxation = self._separator, self._relaxation
        terms, reduced = abs(relaxation.matrix), relaxation.bound().reduced / relaxation.step
        of_rows = relaxation.prices * (relaxation.limits - relaxation.matrix @ joined)
        excess = np.maximum(reduced, 0) - reduced * joined + terms.T @ (of_rows / terms.sum(axis=1).clip(1))
        ends = np.append(separator.left, separator.right)
        return np.asarray(np.bincount(ends, np.tile(excess / 2, 2), separator.size), np.float64)

    def _choose(self, joined: Floats, labels: Ints, size: int) -> list[Ints]:
        """Grow a piece from the node with the most excess, and so on until the rest has too little to bar a proof."""
        is_together = labels[self._separator.left] == labels[self._separator.right]
        excess, priced = self._excess(is_together), abs(self._relaxation.matrix).T @ self._relaxation.prices
        # What either solution joins comes first, so that a piece can go over from one to the other.
        ties = priced + (priced.max() + 1) * np.maximum(joined > 0, is_together)
        ties = np.append(ties, 0)[self._separator.variable_of_arc]
        is_taken, left_over, pieces = np.zeros(len(excess), np.bool_), excess.sum(), []
        for seed in np.argsort(-excess, kind="stable").tolist():
            if left_over < 0.5 or is_past(self._deadline):
                break
            if not is_taken[seed]:
                pieces.append(self._grow(seed, size, ties, is_taken))
                left_over -= excess[pieces[-1]].sum()
        return [nodes for nodes in pieces if len(nodes) > 1]

    def _grow(self, seed: int, size: int, ties: Floats, is_taken: Flags) -> Ints:
        """Add the node that is tied most to the piece, again and again."""
        starts, neighbours = self._graph.starts, self._graph.neighbours
        nodes: list[int] = []
        offers, tie_to = [(0.0, seed)], defaultdict[int, float](float)
        while offers and len(nodes) < size:
            _, node = heapq.heappop(offers)
            if not is_taken[node]:
                is_taken[node] = True
                nodes.append(node)
                arcs = starts[node] + ties[starts[node] : starts[node + 1]].nonzero()[0]
                for other, tie in zip(neighbours[arcs].tolist(), ties[arcs].tolist(), strict=True):
                    tie_to[other] += tie
                    heapq.heappush(offers, (-tie_to[other], other))
        return np.array(nodes)

    def _improve(self, nodes: Ints, labels: Ints) -> None:
        """Cluster anew all members of the clusters that the piece touches. The others lose nothing by that."""
        members = np.flatnonzero(np.isin(labels, labels[nodes]))
        piece, _ = self._induced(members, is_relaxed=False)
        tails = np.repeat(members, np.diff(piece.starts))
        before = int(piece.weights[labels[tails] == labels[members[piece.neighbours]]].sum()) // 2
        merged_into = np.arange(len(members))
        if self._solve(piece, merged_into).gain > before:
            while not np.array_equal(merged_into, above := merged_into[merged_into]):
                merged_into = above
            labels[members] = self._graph.names[members[merged_into]]

    def _ceiling(self, pieces: list[Ints]) -> int:
        """Bound the gain by weak duality, but leave the rows within a piece unpriced, and solve it instead.

        That holds because any clustering of the graph is also one of each piece, and no two pieces share an edge.
        """
        separator, relaxation = self._separator, self._relaxation
        matrix, prices, rest = relaxation.matrix, relaxation.prices, len(pieces)
        of_node = np.full(separator.size, rest)
        for piece, nodes in enumerate(pieces):
            of_node[nodes] = piece
        of_variable = np.where(of_node[separator.left] == of_node[separator.right], of_node[separator.left], rest)
        of_row, entries = np.full(len(prices), rest), matrix.tocoo()
        of_row[entries.row] = of_variable[entries.col]
        of_row[entries.row[of_row[entries.row] != of_variable[entries.col]]] = rest
        # Each share bounds what its variables gain under the prices of the rest's rows.
        weights = relaxation.gains - matrix.T @ (prices * (of_row == rest))
        shares = np.bincount(of_variable, np.maximum(relaxation.gains - matrix.T @ prices, 0), rest + 1)
        shares += np.bincount(of_row, prices * relaxation.limits, rest + 1)
        for piece, nodes in enumerate(pieces):
            if not is_past(self._deadline):
                shares[piece] = min(shares[piece], self._most_gain(nodes, weights))
        magnitude = np.abs(relaxation.gains).sum() + prices @ (abs(matrix).sum(axis=1) + np.abs(relaxation.limits))
        # The margin is more than floating point can have lost.
        return math.floor(math.fsum(shares) + 1e-6 + 1e-13 * float(magnitude)) * relaxation.step

    def _most_gain(self, nodes: Ints, weights: Floats) -> float:
        piece, variables = self._induced(nodes, is_relaxed=True)
        own = np.where(variables == NONE, 0, weights[variables])
        scale = _WHOLE_TOTAL / (np.abs(own).sum() + 1)
        rounded_up = np.where(variables == NONE, FORBIDDEN, np.ceil(own * scale).astype(np.int64))
        return float(self._solve(piece._replace(weights=rounded_up), np.arange(len(nodes))).upper_bound / scale)

    def _induced(self, nodes: Ints, is_relaxed: bool) -> tuple[Graph, Ints]:
        """Return the graph on `nodes`, and the variable of each of its arcs.

        A need with a candidate outside is dropped if `is_relaxed`, and else has to be met inside.
        """
        graph, place_of = self._graph, self._place_of
        place_of[nodes] = places = np.arange(len(nodes))
        degrees = graph.starts[nodes + 1] - graph.starts[nodes]
        tails = np.repeat(places, degrees)
        arcs = np.arange(len(tails)) + (graph.starts[nodes + 1] - degrees.cumsum())[tails]
        is_inside = place_of[graph.neighbours[arcs]] != NONE
        arcs, starts = arcs[is_inside], np.searchsorted(tails[is_inside], np.arange(len(nodes) + 1))
        need_starts, candidates = [0], []
        for first, stop in zip(graph.need_starts[nodes].tolist(), graph.need_starts[nodes + 1].tolist(), strict=True):
            for entry in range(first, stop):
                if graph.candidates[entry] == END:
                    need, first = place_of[graph.candidates[first:entry]], entry + 1
                    if not is_relaxed or NONE not in need:
                        candidates += [*need[need != NONE], END]
            need_starts.append(len(candidates))
        neighbours, place_of[nodes] = place_of[graph.neighbours[arcs]], NONE
        needs = np.array(need_starts), np.array(candidates, np.int64)
        return Graph(places, starts, neighbours, graph.weights[arcs], *needs), self._separator.variable_of_arc[arcs]
