"""Branch and bound under `ranking`. It decides pairs, not antecedents, of which many lead to the same cluster."""

from __future__ import annotations

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.rows import Rows, empty_rows
from coref_opt.solvers.pieces import NO_PAIRS, Piece
from coref_opt.solvers.ranking.choices import BARRED, choices_of
from coref_opt.solvers.ranking.cuts import Node, ascend, blank_partitions, restrict
from coref_opt.solvers.ranking.forests import follow_cuts, follow_scores

_MOST_PAIRS_TRIED = 32
_MOST_OPEN_NODES = 500_000
_NO_ROWS = empty_rows(0, 0)


class Found(NamedTuple):
    """A piece's best clustering; its cost, which is BARRED if it is not consistent; and a floor for any cost."""

    labels: Ints
    cost: int
    bound: int = 0


class Search:
    """Lowest bound first. Each pair that is worth deciding is tried both ways, and the most telling one is taken."""

    def __init__(self, piece: Piece, start: Found, deadline: float, may_float: bool = True) -> None:
        self._piece, self._best, self._deadline = piece, start, deadline
        self._choices, self._partitions = choices_of(piece, may_float), blank_partitions(piece.mentions)

    def run(self) -> Found:
        age = count()
        nodes = [(self._bound(self._piece), 0, self._piece)]
        while nodes and nodes[0][0] < self._best.cost and len(nodes) < _MOST_OPEN_NODES and self._has_time():
            bound, _, piece = heapq.heappop(nodes)
            for child_bound, child in self._children(piece, bound):
                if child_bound < self._best.cost:
                    heapq.heappush(nodes, (child_bound, -next(age), child))
        return self._best._replace(bound=min([self._best.cost, *(node[0] for node in nodes[:1])]))

    def _children(self, piece: Piece, bound: int) -> list[tuple[int, Piece]]:
        node, _ = restrict(self._choices, self._partitions, piece.constraints)
        pairs = np.empty((_MOST_PAIRS_TRIED, 2), np.int64)
        cost, labels, found = follow_scores(node, pairs)
        self._offer(cost, labels)
        best, best_merit = [], -1
        for pair in dict.fromkeys(map(tuple, pairs[:found].tolist())):
            decided = np.array([pair])
            both = piece.deciding(NO_PAIRS, decided), piece.deciding(decided, NO_PAIRS)
            children = [(min(max(bound, self._bound(child)), self._best.cost), child) for child in both]
            (low, _), (high, _) = sorted(children, key=lambda child: child[0])
            if high >= self._best.cost or not self._has_time():
                return children
            # The product favours a pair that raises both bounds. The share keeps a rise of 0 from hiding the other.
            share = (self._best.cost - bound) // 1000 if self._best.cost < BARRED else 1000
            if (merit := (low - bound + share) * (high - bound + share)) > best_merit:
                best, best_merit = children, merit
        return best

    def _bound(self, piece: Piece) -> int:
        node, bound = restrict(self._choices, self._partitions, piece.constraints)
        if bound < self._best.cost:
            bound += self._ascend(node, piece, self._best.cost - bound, _NO_ROWS)
        if bound < self._best.cost:
            self._offer(*follow_cuts(node))
        return bound

    def _ascend(self, node: Node, piece: Piece, room: int, rows: Rows) -> int:
        return ascend(node, piece.constraints.must_link, room, rows, self._deadline)

    def _offer(self, cost: int, labels: Ints) -> None:
        if cost < self._best.cost:
            self._best = Found(labels, cost)

    def _has_time(self) -> bool:
        return not is_past(self._deadline)
