"""A graph as a full matrix.

A *forbidden* pair may not share a cluster. A *need*, which asks that a node be joined to one of several others, is no
property of a pair, and so has no place in a matrix.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from coref_opt.problem.arrays import Flags, Ints
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph

MOST_NODES = 1500  # A pass over the matrix, which cannot be stopped, then takes hundredths of a second.
_MOST_WEIGHT = 2**50  # in all, so that its multiple by twice the number of nodes fits in 64 bits


class Matrix(NamedTuple):
    """Both are symmetric, and empty on the diagonal."""

    weights: Ints  # 0 for a forbidden pair
    is_forbidden: Flags

    def gain_of(self, labels: Ints) -> int:
        """Return the sum of the weights within clusters, or FORBIDDEN if a cluster holds a forbidden pair."""
        is_together = labels[:, None] == labels
        if self.is_forbidden[is_together].any():
            return FORBIDDEN
        return int(self.weights[is_together].sum()) // 2  # Each pair stands twice.

    def typical_weight(self) -> float:
        """Return the mean of the positive weights, or 1 if there are none."""
        count = np.count_nonzero(self.weights > 0)
        if count == 0:
            return 1.0
        return float(self.weights.clip(min=0).sum() / count)

    def contracted(self, group_of: Ints) -> Matrix:
        """Make one node of each group. Weights add up, and two groups are forbidden if any pair across them is."""
        weights = summed(self.weights, group_of)
        is_forbidden = summed(self.is_forbidden, group_of) > 0
        np.fill_diagonal(weights, 0)
        np.fill_diagonal(is_forbidden, False)
        return Matrix(np.where(is_forbidden, 0, weights), is_forbidden)


def fits_matrix(graph: Graph) -> bool:
    """Tell whether the graph has no needs, and is small enough in nodes and in weight."""
    has_needs = len(graph.candidates) > 0
    if has_needs or len(graph.names) > MOST_NODES:
        return False
    weights = graph.weights[graph.weights != FORBIDDEN]
    return bool(np.abs(weights).sum() < _MOST_WEIGHT)


def matrix_of(graph: Graph) -> tuple[Matrix, int]:
    """Return the matrix in units of the weights' greatest common divisor, and that step."""
    size = len(graph.names)
    tails = np.repeat(np.arange(size), np.diff(graph.starts))
    weights = np.zeros((size, size), np.int64)
    weights[tails, graph.neighbours] = graph.weights
    is_forbidden = weights == FORBIDDEN
    weights[is_forbidden] = 0
    step = int(np.gcd.reduce(weights, axis=None)) or 1
    return Matrix(weights // step, is_forbidden), step


def membership(group_of: Ints) -> csr_array:
    """Return a 0–1 matrix by node and group. Groups are numbered from 0, without gaps."""
    row_starts = np.arange(len(group_of) + 1)
    return csr_array((np.ones_like(group_of), group_of, row_starts))


def summed(table: np.ndarray, group_of: Ints) -> np.ndarray:
    """Add up a symmetric table by pair of groups."""
    members = membership(group_of).T
    by_group_and_node = members @ table
    return np.ascontiguousarray(members @ by_group_and_node.T)
