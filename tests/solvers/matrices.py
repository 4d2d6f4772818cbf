import numpy as np

from coref_opt.solvers.dense.matrix import Matrix
from coref_opt.solvers.graphs.branch_and_bound import Part
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph
from tests.solvers.random_problems import all_partitions


def random_matrix(seed):
    """Ties, zeros, forbidden pairs, and now and then weights over twelve orders of magnitude."""
    draw = np.random.default_rng(seed)
    size, spread = draw.integers(3, 9), draw.choice([1, 3, 1000])
    weights = draw.integers(-spread, spread + 1, (size, size)) + (draw.random((size, size)) < 0.3)
    if seed % 4 == 0:
        weights *= 10 ** draw.integers(0, 11, (size, size))
    is_forbidden = np.triu(draw.random((size, size)) < draw.choice([0, 0.2]), 1)
    weights = np.triu(weights, 1) * ~is_forbidden
    return Matrix(weights + weights.T, is_forbidden | is_forbidden.T)


def all_gains(matrix):
    """Each partition as a matrix of joined pairs, and its gain."""
    labels = all_partitions(len(matrix.weights))
    together = labels[:, :, None] == labels[:, None, :]
    gains = (together * matrix.weights).sum(axis=(1, 2)) // 2
    return together, np.where((together & matrix.is_forbidden).any(axis=(1, 2)), FORBIDDEN, gains)


def part_of(matrix):
    """The matrix as a part of which nothing is known yet."""
    size = len(matrix.weights)
    nodes, neighbours = np.nonzero(~np.eye(size, dtype=bool))
    weights = np.where(matrix.is_forbidden, FORBIDDEN, matrix.weights)[nodes, neighbours]
    no_needs = np.zeros(size + 1, np.int64), np.zeros(0, np.int64)
    graph = Graph(np.arange(size), np.arange(size + 1) * (size - 1), neighbours, weights, *no_needs)
    return Part(graph, FORBIDDEN, 2**55)
