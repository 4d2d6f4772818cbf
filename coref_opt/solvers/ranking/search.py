"""Branch and bound under `ranking`. It decides pairs, not antecedents, of which many lead to the same cluster.

A *piece* is a part of the problem with its constraints. A pair is decided by adding it to these, as a must-link or as
an exclusive pair. An *option* is one choice that a mention can make, and a *cut* is a set of options of which every
solution takes one. The *incumbent* is the best clustering found so far.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.solvers.cutting.rows import Rows, empty_rows
from coref_opt.solvers.pieces import NO_PAIRS, Piece
from coref_opt.solvers.ranking.ascent import ascend
from coref_opt.solvers.ranking.choices import BARRED, choices_of
from coref_opt.solvers.ranking.forests import follow_cuts, follow_scores
from coref_opt.solvers.ranking.node import Node, blank_partitions, restrict
from coref_opt.solvers.search_tree import SearchTree

_MOST_PAIRS_TRIED = 32
_MOST_OPEN_NODES = 500_000
_NO_ROWS = empty_rows(0, 0)


class Branch(NamedTuple):
    """A node of the search."""

    bound: int  # a lower bound on the piece's cost
    piece: Piece  # Its constraints include the decisions made so far.


class Found(NamedTuple):
    """A piece's best clustering; its cost, which is BARRED if it is not consistent; and a lower bound on any cost."""

    labels: Ints
    cost: int
    bound: int = 0


class Search:
    """A best-first search for a clustering that is cheaper than `start`, with strong branching."""

    def __init__(self, piece: Piece, start: Found, deadline: float, may_float: Flags | bool = True) -> None:
        """`may_float` marks the mentions that may be put with earlier ones of which they score none."""
        self._piece = piece
        self._best = start
        self._deadline = deadline
        self._choices = choices_of(piece, may_float)
        self._partitions = blank_partitions(piece.mentions)

    def run(self) -> Found:
        """Return the incumbent with a lower bound. The two meet unless time or room for open nodes ran out."""
        root = Branch(self._bound(self._piece), self._piece)
        tree = SearchTree(root, priority=lambda branch: branch.bound)
        tree.explore(
            is_promising=lambda branch: branch.bound < self._best.cost,
            children_of=lambda branch: self._children(branch.piece, branch.bound),
            may_go_on=lambda: len(tree) < _MOST_OPEN_NODES and not is_past(self._deadline),
        )
        lower_bound = self._best.cost
        if tree:
            lower_bound = min(lower_bound, tree.next_node.bound)
        return self._best._replace(bound=lower_bound)

    def _children(self, piece: Piece, bound: int) -> list[Branch]:
        """Try each candidate pair both ways, and return the two branches of the pair that raises the bounds most.

        A pair with a branch that cannot beat the incumbent is taken at once, since it does not make the tree wider.
        """
        best_children: list[Branch] = []
        best_merit = -1
        for pair in self._candidate_pairs(piece):
            decided = np.array([pair])
            apart = self._bounded(piece.deciding(NO_PAIRS, decided), bound)
            together = self._bounded(piece.deciding(decided, NO_PAIRS), bound)
            children = [apart, together]
            if max(apart.bound, together.bound) >= self._best.cost or is_past(self._deadline):
                return children
            merit = self._merit(apart, together, bound)
            if merit > best_merit:
                best_children = children
                best_merit = merit
        return best_children

    def _candidate_pairs(self, piece: Piece) -> list[tuple[int, ...]]:
        """Let each mention take its cheapest option, and return the undecided pairs that bear on what goes wrong.

        If there are none, that clustering is the piece's optimum or the piece has no solution: it needs no children.
        """
        node, _ = restrict(self._choices, self._partitions, piece.constraints)
        pairs = np.empty((_MOST_PAIRS_TRIED, 2), np.int64)
        cost, labels, count = follow_scores(node, pairs)
        self._update_incumbent(cost, labels)
        with_repeats = map(tuple, pairs[:count].tolist())
        return list(dict.fromkeys(with_repeats))

    def _bounded(self, child: Piece, parent_bound: int) -> Branch:
        """Bound a child. Its solutions are among its parent's, so the parent's bound holds for it too."""
        bound = max(parent_bound, self._bound(child))
        return Branch(bound, child)

    def _merit(self, apart: Branch, together: Branch, parent_bound: int) -> int:
        """Multiply the rises of the two bounds, which favours a pair that raises both (Achterberg 2007).

        A little is added to each rise, so that a rise of 0 does not hide the other.
        """
        has_incumbent = self._best.cost < BARRED
        little = (self._best.cost - parent_bound) // 1000 if has_incumbent else 1000
        rise_apart = apart.bound - parent_bound
        rise_together = together.bound - parent_bound
        return (rise_apart + little) * (rise_together + little)

    def _bound(self, piece: Piece) -> int:
        """Return a lower bound: the least that each mention pays, plus what the dual ascent on cuts adds to that.

        If that leaves room to beat the incumbent, the clustering that the cuts point to is tried.
        """
        node, bound = restrict(self._choices, self._partitions, piece.constraints)
        if bound < self._best.cost:
            bound += self._ascend(node, piece, self._best.cost - bound, _NO_ROWS)
        if bound < self._best.cost:
            self._update_incumbent(*follow_cuts(node))
        return bound

    def _ascend(self, node: Node, piece: Piece, enough: int, rows: Rows) -> int:
        """Return what the dual ascent adds to the bound. It stops at `enough`, and writes its cuts into `rows`."""
        return ascend(node, piece.constraints.must_link, enough, rows, self._deadline)

    def _update_incumbent(self, cost: int, labels: Ints) -> None:
        """Make a clustering the incumbent, if it is cheaper."""
        if cost < self._best.cost:
            self._best = Found(labels, cost)
