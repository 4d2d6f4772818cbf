"""The order in which exact pricing takes the nodes. Any order is correct, but this one saves most of the search.

Exact pricing looks for the clusters with the most *gain*, which is the weight within them. It works through the *tails*
of the order, the last node, the last two, and so on. For each it finds *tail prices*: a number for each node, such that
no cluster in the tail gains more than the sum over its nodes. They bound the searches of the longer tails, so the lower
they are, the more is pruned.

A node's *share* in an eigenvector of length 1 is the square of its entry. The shares of all nodes add up to 1.
"""

from __future__ import annotations

import numpy as np

from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.dense.matrix import Matrix

_POWER = 3  # The higher it is, the more the largest eigenvalues count. From 2 to 8 it makes little difference.
_DIGITS = 9  # Shares that differ by rounding alone are equal, so that the earlier node goes first on every machine.


def strongest_first(matrix: Matrix) -> Ints:
    """Order the nodes so that the later ones hold few good clusters, which keeps their tail prices low.

    A cluster's gain is a quadratic form in the weights, so good clusters lie along the eigenvectors with large
    eigenvalues. The next node is always the one with the largest share in those, among the nodes that are left.
    """
    typical_weight = matrix.typical_weight()
    # A forbidden pair counts as an ordinary negative one. A huge weight would drown all others.
    weights = np.where(matrix.is_forbidden, -typical_weight, matrix.weights) / typical_weight
    left = list(range(len(weights)))
    order = []
    while left:
        shares = _shares_in_large_eigenvalues(weights[np.ix_(left, left)])
        strongest = shares.round(_DIGITS).argmax()
        order.append(left.pop(strongest))
    return np.array(order, np.int64)


def _shares_in_large_eigenvalues(weights: Floats) -> Floats:
    """Return, by node, the sum of its shares in the eigenvectors, each times a power of its eigenvalue.

    A negative eigenvalue counts as 0, since a cluster can only lose along its eigenvector.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(weights)
    shares: Floats = eigenvectors**2 @ eigenvalues.clip(min=0) ** _POWER
    return shares
