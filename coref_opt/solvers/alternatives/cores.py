"""Splitting the proof of an optimum into small proofs that do not depend on each other.

A clustering *honours* an edge if it pays the cheaper of its two costs. *Cores* are disjoint sets of mentions such that
the optimum honours every edge that is not within one, and is optimal for each core taken alone: for the edges and
constraints that lie wholly within it. So whatever happens in some cores, nothing can be saved outside them.

Each edge that is not honoured begins as a core. A core that has a cheaper clustering of its own has *failed*. It grows,
until it holds the reason why the optimum does without that. It grows along *ties*: the pairs whose score favours
coreference, the must-links, and the pairs that could meet a need. A *layer* is all that one more tie reaches.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Edges, Flags, Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.alternatives.decisions import solve_piece
from coref_opt.solvers.pieces import Piece, is_within_cluster, needs_within
from coref_opt.solvers.primitives import components

_LAYERS_BY_ROUND = (1, 1, 2, 4, 8, 16)  # by which the cores that have failed grow
_LARGEST_SHARE = 0.3  # of the mentions, in one core. Beyond that, little is to be gained.


def cores_of(problem: Problem, piece: Piece, optimum: Ints, deadline: float) -> Ints:
    """Label each mention of a piece with the first of its core. If no small cores are found, all are in one."""
    edges = piece.edges
    is_dishonoured = _costs(edges, optimum) > np.minimum(edges.together, edges.apart)
    core = components(piece.mentions, edges.left, edges.right, is_dishonoured)
    has_failed = np.isin(core, core[edges.left[is_dishonoured]])
    ties = _ties(piece)
    for layers in _LAYERS_BY_ROUND:
        for _ in range(layers):
            core = _grown(core, has_failed, ties)
            has_failed = np.isin(core, core[has_failed])
        if np.bincount(core).max() > _LARGEST_SHARE * piece.mentions or is_past(deadline):
            break
        separate = _only_within(piece, core)
        best = solve_piece(problem, separate, deadline)
        if best.bound == _costs(separate.edges, optimum).sum():  # No core can do better alone.
            return core
        if best.labels is None:
            break
        has_failed = _savings_by_core(separate.edges, core, optimum, best.labels)[core] > 0
    return np.zeros(piece.mentions, np.int64)


def _costs(edges: Edges, labels: Ints) -> Ints:
    """Return what a clustering pays for each edge."""
    return np.where(is_within_cluster(edges, labels), edges.together, edges.apart)


def _ties(piece: Piece) -> Ints:
    """Return the links, the edges of needs and the must-links, as a row of first mentions and a row of second ones."""
    edges = piece.edges
    is_tie = piece.constraints.needs.added_to(edges.is_link)
    return np.hstack([[edges.left[is_tie], edges.right[is_tie]], piece.constraints.must_link.T])


def _grown(core: Ints, is_growing: Flags, ties: Ints) -> Ints:
    """Merge the cores of the marked mentions with all that a tie leads to."""
    first, second = ties
    merged = components(len(core), core[first], core[second], is_growing[first] | is_growing[second])
    return merged[core]


def _only_within(piece: Piece, core: Ints) -> Piece:
    """Drop the edges, must-links and needs that do not lie within one core, so that each core is solved alone."""
    kept_edges = np.flatnonzero(is_within_cluster(piece.edges, core))
    must_link = piece.constraints.must_link
    needs = piece.constraints.needs
    constraints = piece.constraints._replace(
        must_link=must_link[core[must_link[:, 0]] == core[must_link[:, 1]]],
        needs=needs_within(needs, np.arange(len(needs.mentions)), kept_edges),
    )
    return Piece(piece.members, piece.edges.take(kept_edges), constraints)


def _savings_by_core(edges: Edges, core: Ints, optimum: Ints, labels: Ints) -> Ints:
    """Return how much less than the optimum a clustering pays for the edges of each core."""
    savings = np.zeros(len(core), np.int64)
    np.add.at(savings, core[edges.left], _costs(edges, optimum) - _costs(edges, labels))
    return savings
