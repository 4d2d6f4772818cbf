"""The order in which exact pricing takes the nodes. Any order is correct, but this one saves most of the search."""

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
    weights = np.where(matrix.is_forbidden, -matrix.typical_weight(), matrix.weights) / matrix.typical_weight()
    left = list(range(len(weights)))
    order = []
    while left:
        shares = _shares_in_large_eigenvalues(weights[np.ix_(left, left)])
        order.append(left.pop(shares.round(_DIGITS).argmax()))
    return np.array(order, np.int64)


def _shares_in_large_eigenvalues(weights: Floats) -> Floats:
    eigenvalues, eigenvectors = np.linalg.eigh(weights)
    shares: Floats = eigenvectors**2 @ eigenvalues.clip(min=0) ** _POWER
    return shares
