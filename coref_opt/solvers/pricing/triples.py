"""Finding triples of nodes whose row the LP's solution violates: at most one cluster holds two of the three.

That holds because two such clusters would share a node. The LP chooses clusters in fractions, and violates the row if
the fractions of those clusters add up to more than 1. `joined` is the fraction to which two nodes share a cluster.
"""

from __future__ import annotations

import numpy as np

from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.pricing.master import Solution

NO_TRIPLES = np.empty((0, 3), np.int64)

_LEAST_VIOLATION = 0.05
_MOST_TRIPLES_PER_NODE = 3  # Rows on different nodes help more than many on the same.
_CANDIDATES_PER_NODE = 20


def violated_triples(solution: Solution) -> Ints:
    """Return some of the most violated triples, one a row."""
    size = solution.clusters.shape[1]
    joined = solution.joined()
    triples = []
    violations = []
    for first in range(size):
        violation = _row_sums(solution, joined, first) - 1
        # Each triple is taken once, as first < second < third.
        second, third = np.nonzero(np.triu(violation > _LEAST_VIOLATION, 1))
        is_in_order = first < second
        triples.append(np.column_stack([np.full(len(second), first), second, third])[is_in_order])
        violations.append(violation[second, third][is_in_order])
    worst_first = np.argsort(-np.concatenate(violations), kind="stable")[: _CANDIDATES_PER_NODE * size]
    return _spread_out(np.concatenate(triples)[worst_first], size)


def _row_sums(solution: Solution, joined: Floats, first: int) -> Floats:
    """Return, by second and third node, the sum of the fractions of the clusters that hold two of the triple.

    The sum over the three pairs counts a cluster with all three nodes thrice, so twice that is taken off.
    """
    fractions_with_first = solution.fractions * solution.clusters[:, first]
    all_three = (solution.clusters.T * fractions_with_first) @ solution.clusters
    sums: Floats = joined[first, :, None] + joined[first] + joined - 2 * all_three
    return sums


def _spread_out(triples: Ints, size: int) -> Ints:
    """Take triples in their order, passing over those with a node that is already in many."""
    uses = np.zeros(size, np.int64)
    is_taken = np.zeros(len(triples), np.bool_)
    for place, triple in enumerate(triples):
        if uses[triple].max() < _MOST_TRIPLES_PER_NODE:
            uses[triple] += 1
            is_taken[place] = True
    return triples[is_taken]
