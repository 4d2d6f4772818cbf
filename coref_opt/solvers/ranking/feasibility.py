"""Meeting the needs, where greed cannot.

A *need* asks that a mention share its cluster with one of its *candidates*.

Whether needs can be met does not depend on the scores. But a search by cost with no incumbent prunes nothing, and would
refute the needs again in each of its branches. So they are settled first, on a graph without weights, where needs that
share no mention are solved apart.
"""

from __future__ import annotations

import numpy as np

from coref_opt.problem.arrays import Edges, Ints
from coref_opt.solvers.graphs.branch_and_bound import EVERYTHING, search
from coref_opt.solvers.graphs.from_problem import connected_within, graph_of
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.pieces import NO_PAIRS, Piece, connected
from coref_opt.solvers.ranking.local_search import greedy_labels, needs_met

_UNLIMITED_EFFORT = 2**62


def with_needs_met(piece: Piece, labels: Ints, deadline: float) -> Ints | None:
    """Cluster anew each component of links and needs in which `labels` leave a need unmet. None if that is impossible.

    Needs stay unmet only if time runs out, or if the graph was too large to hold every disagreement.
    """
    still_in_need = piece.constraints.needs.mentions[~needs_met(piece, labels)]
    if len(still_in_need) == 0:
        return labels
    groups = _groups_that_meet_needs(piece, deadline)
    if groups is None:
        return None

    # The groups are held together, and then each mention takes its best link.
    everyone = np.arange(piece.mentions)
    held = piece.deciding(np.column_stack([groups, everyone]), NO_PAIRS)
    grown = greedy_labels(held, everyone, needs_first=False)
    if grown is None:
        return labels
    component = connected(piece, piece.edges.is_link)
    return np.where(np.isin(component, component[still_in_need]), grown, labels)


def _groups_that_meet_needs(piece: Piece, deadline: float) -> Ints | None:
    """Return labels that join nothing but must-links and pairs of needs, or None if the piece is infeasible."""
    edges = _without_scores(piece.edges)
    graph, merged_into, cost, _ = graph_of(piece.mentions, edges, piece.constraints, piece.constraints.exclusive)
    if cost == FORBIDDEN:  # What must be together breaks a constraint.
        return None
    # No weight is left to gain, so the search only looks for a consistent clustering. It writes it into `merged_into`.
    gain, _ = search(graph, merged_into, EVERYTHING, _UNLIMITED_EFFORT, deadline)
    if gain == FORBIDDEN:
        return None
    return connected_within(merged_into, edges, piece.constraints)


def _without_scores(edges: Edges) -> Edges:
    """Return the same pairs, free of cost whether they are together or apart."""
    free = np.zeros_like(edges.apart)
    return edges._replace(together=free, apart=free, is_link=np.zeros_like(edges.is_link))
