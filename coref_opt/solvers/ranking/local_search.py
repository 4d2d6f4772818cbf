"""Greedy decoding under `ranking`, and a local search over the order in which the mentions choose.

A *link* is a pair that scores no less than opening a cluster. A mention *pays* if it does not get its best score. A
*need* asks that a mention share its cluster with one of its *candidates*.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.solvers.incremental.greedy import antecedent_steps, follow, need_steps
from coref_opt.solvers.pieces import Piece, is_within_cluster
from coref_opt.solvers.ranking.search import Found


def greedy_labels(piece: Piece, position: Ints, needs_first: bool) -> Ints | None:
    """Let the mentions, by rising `position`, each take their best link that breaks no constraint.

    The needs are met after that or before it, as far as they can be. None if the must-links break a constraint.
    """
    for_links = antecedent_steps(piece.edges, position)
    for_needs = need_steps(piece, np.zeros_like(piece.edges.is_link))  # No pair is preferred.
    if needs_first:
        return follow(piece, for_needs, for_links)
    return follow(piece, for_links, for_needs)


def needs_met(piece: Piece, labels: Ints) -> Flags:
    """Tell for each need whether this clustering meets it."""
    return piece.constraints.needs.met_by(is_within_cluster(piece.edges, labels))


def reordered(piece: Piece, incumbent: Found, deadline: float) -> Found:
    """Let a mention that pays choose before all others, and keep that order if the clustering gets cheaper."""
    position = np.arange(piece.mentions)
    has_needs = len(piece.constraints.needs.mentions) > 0
    settings = (False, True) if has_needs else (False,)
    # Mention 0 is first already. It stands for the order as it is, which may do better with the needs first.
    untried = _paying_mentions(piece, incumbent.labels) | {0}
    while untried and not is_past(deadline):
        trial_position = _moved_to_front(position, untried.pop())
        for needs_first in settings:
            labels = greedy_labels(piece, trial_position, needs_first)
            if labels is None or not needs_met(piece, labels).all():
                continue
            cost = Ranking().cost(piece.edges, labels)
            if cost < incumbent.cost:
                incumbent = Found(labels, cost)
                position = trial_position
                untried = _paying_mentions(piece, labels)
    return incumbent


def _paying_mentions(piece: Piece, labels: Ints) -> set[int]:
    """Return the mentions that do not get their best score."""
    regrets = Ranking().regrets(piece.edges, labels)
    return set(np.flatnonzero(regrets).tolist())


def _moved_to_front(position: Ints, mention: int) -> Ints:
    """Return the positions with this mention before all others."""
    moved = position.copy()
    moved[mention] = position.min() - 1
    return moved
