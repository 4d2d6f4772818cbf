"""A graph as a full matrix. Needs have no place in it."""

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
        is_together = labels[:, None] == labels
        return FORBIDDEN if self.is_forbidden[is_together].any() else int(self.weights[is_together].sum()) // 2

    def typical_weight(self) -> float:
        """Return the mean of the positive weights."""
        return float(self.weights.clip(min=0).sum() / max(np.count_nonzero(self.weights > 0), 1)) or 1.0

    def contracted(self, group_of: Ints) -> Matrix:
        """Make one node of each group."""
        weights, barriers = (summed(table, group_of) for table in (self.weights, self.is_forbidden))
        np.fill_diagonal(weights, 0)
        np.fill_diagonal(barriers, 0)
        return Matrix(np.where(barriers, 0, weights), barriers > 0)


def fits_matrix(graph: Graph) -> bool:
    weights = graph.weights[graph.weights != FORBIDDEN]
    return len(graph.names) <= MOST_NODES and not len(graph.candidates) and np.abs(weights).sum() < _MOST_WEIGHT


def matrix_of(graph: Graph) -> tuple[Matrix, int]:
    """Return the matrix in units of the weights' greatest common divisor, and that step."""
    size = len(graph.names)
    weights = np.zeros((size, size), np.int64)
    weights[np.repeat(np.arange(size), np.diff(graph.starts)), graph.neighbours] = graph.weights
    is_forbidden = weights == FORBIDDEN
    weights[is_forbidden] = 0
    step = int(np.gcd.reduce(weights, axis=None)) or 1
    return Matrix(weights // step, is_forbidden), step


def membership(group_of: Ints) -> csr_array:
    """Return a 0–1 matrix by node and group. Groups are numbered from 0, without gaps."""
    return csr_array((np.ones_like(group_of), group_of, np.arange(len(group_of) + 1)))


def summed(table: np.ndarray, group_of: Ints) -> np.ndarray:
    """Add up a symmetric table by pair of groups."""
    members = membership(group_of).T
    return np.ascontiguousarray(members @ (members @ table).T)
