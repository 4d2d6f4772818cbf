"""The heaviest one-to-one matching of a sparse bipartite graph.

SciPy's dense solver cannot hold a book's entities, its sparse one can take exponential time on chain-like
graphs (scipy/scipy#26147), and either takes longer to import than most corpora take to score.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from heapq import heappop, heappush


def heaviest_matching(weights: Mapping[tuple[int, int], float]) -> list[tuple[int, int]]:
    """Return pairs `(row, column)` of greatest total weight that use no row and no column twice.

    Rows and columns are numbers from 0, and weights are positive.

    >>> sorted(heaviest_matching({(0, 0): 3, (0, 1): 2, (1, 0): 2}))
    [(0, 1), (1, 0)]
    """
    assignment = _Assignment(weights)
    for row in assignment.edges:
        assignment.place(row)
    return [(row, column) for column, row in assignment.row_of.items() if column >= 0]


class _Assignment:
    """The Hungarian method by shortest paths, each of which stays within one connected block.

    Every placed row holds a column of greatest profit (weight less price), and free columns cost nothing.
    Together these make the assignment optimal. A row that takes its private column, `~row`, stays unmatched.
    """

    def __init__(self, weights: Mapping[tuple[int, int], float]) -> None:
        self.edges: dict[int, dict[int, float]] = {}
        for (row, column), weight in weights.items():
            self.edges.setdefault(row, {~row: 0})[column] = weight
        self.price: dict[int, float] = defaultdict(int)
        self.row_of: dict[int, int] = {}
        self.column_of: dict[int, int] = {}

    def place(self, new_row: int) -> None:
        """Give the row a column, moving other rows along the path that loses least."""
        reached = self._search(new_row)
        column = next(reversed(reached))
        total_loss, row = reached[column]
        for visited, (loss, _) in reached.items():
            self.price[visited] += total_loss - loss
        while row != new_row:
            self.row_of[column] = row
            self.column_of[row], column = column, self.column_of[row]
            row = reached[column][1]
        self.row_of[column], self.column_of[row] = row, column

    def _search(self, row: int) -> dict[int, tuple[float, int]]:
        """Return the columns up to the nearest free one, each with its loss and the row that moves to it."""
        reached: dict[int, tuple[float, int]] = {}
        # Among equal losses, free columns come first and the others breadth first: both end the search early.
        frontier: list[tuple[float, bool, int, int, int]] = []
        loss_if_unmatched: float = 0
        while True:
            for column, weight in self.edges[row].items():
                if column not in reached:
                    loss = loss_if_unmatched - weight + self.price[column]
                    heappush(frontier, (loss, column in self.row_of, len(reached), column, row))
            loss, is_taken, _, column, row = heappop(frontier)
            while column in reached:
                loss, is_taken, _, column, row = heappop(frontier)
            reached[column] = loss, row
            if not is_taken:
                return reached
            row = self.row_of[column]
            loss_if_unmatched = loss + self.edges[row][column] - self.price[column]
