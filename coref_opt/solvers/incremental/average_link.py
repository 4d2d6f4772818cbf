"""`average-link` (Sokal and Michener 1958): merge the two clusters with the highest mean p, while it reaches t.

Here p is a pair's probability, and t the problem's threshold. A *need* asks that a mention share its cluster with
one of its candidates. A cluster goes by its *root* in a union–find forest, the only one in `partitions`: slot 0.

An unlisted pair counts as p = 0, so only clusters with a listed pair between them can merge. A merged cluster's mean
to a third lies between those of its halves. So no cluster's best mean ever rises, and a heap can hold old values as
upper bounds, which are brought up to date only at its top (Müllner 2011).
"""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Constraints, Floats, Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.incremental.greedy import checked, follow, need_steps
from coref_opt.solvers.incremental.partition import (
    Partitions,
    Rules,
    join,
    labels_in,
    may_merge,
    merge_must_links,
    root_of,
    roots_by_size,
    rules_of,
    singletons,
)
from coref_opt.solvers.outcome import OUT_OF_TIME, Outcome
from coref_opt.solvers.pieces import NO_PAIRS, Piece, whole
from coref_opt.solvers.primitives import NONE, filled

_ROUNDING = 1e-12  # A mean that falls short of the threshold by this share of it does so only by rounding.
_ARCS_BETWEEN_CLOCK_READS = 1_000_000


class _Arcs(NamedTuple):
    """For each cluster, a linked list of arcs to others. At first, pair k is the arcs 2k and 2k + 1."""

    first: Ints  # by root: the head of its list, or NONE
    following: Ints  # by arc: the next in its list, or NONE
    target: Ints  # by arc: a mention of the other cluster
    total: Floats  # by arc: the sum of p over the pairs that it stands for


def average_link(problem: Problem, deadline: float) -> Outcome:
    """Merge by means, from the must-links on and within the constraints. Then meet the needs, or else before."""
    piece = whole(problem)
    needs = need_steps(problem, np.zeros_like(problem.edges.is_link))
    labels, is_finished = _merged_by_means(problem, piece, deadline)
    if labels is not None and problem.needs:
        labels = follow(_starting_from(piece, labels), needs)
    outcome = checked(problem, labels)

    if outcome.labels is None:
        with_needs_met = follow(piece, needs)
        if with_needs_met is not None:
            labels, is_finished = _merged_by_means(problem, _starting_from(piece, with_needs_met), deadline)
            outcome = checked(problem, labels)
    return outcome if is_finished else outcome._replace(message=OUT_OF_TIME)


def _starting_from(piece: Piece, labels: Ints) -> Piece:
    """Return the piece with must-links that state these clusters. Each label is a mention of its cluster."""
    return piece.deciding(np.column_stack([labels, np.arange(piece.mentions)]), NO_PAIRS)


def _merged_by_means(problem: Problem, piece: Piece, deadline: float) -> tuple[Ints | None, bool]:
    """Return the labels, or None if the must-links are not valid, and whether the time sufficed."""
    scores = problem.scores
    arcs = _Arcs(
        first=np.full(problem.mentions, NONE),
        following=np.full(2 * len(scores.left), NONE),
        target=np.column_stack([scores.right, scores.left]).ravel(),
        total=scores.probabilities().repeat(2),
    )
    partitions = singletons(1, problem.mentions)
    least_mean = problem.threshold * (1 - _ROUNDING)
    is_valid, is_finished = _agglomerate(partitions, arcs, piece.constraints, least_mean, deadline)
    labels = labels_in(partitions, 0) if is_valid else None
    return labels, is_finished


@kernel
def _agglomerate(
    partitions: Partitions, arcs: _Arcs, constraints: Constraints, least_mean: float, deadline: float
) -> tuple[bool, bool]:
    """Do the merging in slot 0. Tell whether the must-links are valid, and whether the time sufficed."""
    mentions = len(arcs.first)
    rules = rules_of(mentions, constraints)
    if not merge_must_links(partitions, rules, constraints.must_link):
        return False, True
    for arc in range(len(arcs.target)):
        source = arcs.target[arc ^ 1]  # The arcs of a pair differ in the last bit.
        _push(arcs, root_of(partitions.parent, 0, source), arc)

    arc_to = filled(mentions, NONE)
    heap = _heap_of_all(mentions)
    merges = 0
    arcs_read = 0
    while heap:
        _, root = heapq.heappop(heap)
        if partitions.parent[0, root] != root:  # It has been merged into another since.
            continue
        arcs_read += _gather(partitions, arcs, root, arc_to)
        mean, partner = _best_partner(partitions, rules, arcs, root, least_mean)
        if partner == NONE:
            continue
        # The heap holds upper bounds, so no other cluster can beat a mean that reaches its top.
        is_best_of_all = len(heap) == 0 or mean >= -heap[0][0]
        if is_best_of_all:
            root = _merge(partitions, rules, arcs, root, partner, merges)
            merges += 1
        heapq.heappush(heap, (-mean, root))
        if arcs_read > _ARCS_BETWEEN_CLOCK_READS:
            arcs_read = 0
            if is_past(deadline):
                return True, False
    return True, True


@inner
def _heap_of_all(mentions: int) -> list[tuple[float, int]]:
    """Return a heap of (−upper bound on the best mean, root), with no bound known yet."""
    return [(-np.inf, mention) for mention in range(mentions)]


@in_place
def _push(arcs: _Arcs, root: int, arc: int) -> None:
    """Put an arc at the head of a cluster's list."""
    arcs.following[arc] = arcs.first[root]
    arcs.first[root] = arc


@in_place
def _gather(partitions: Partitions, arcs: _Arcs, root: int, arc_to: Ints) -> int:
    """Leave a cluster with one arc to the root of each neighbour, and return how many it had.

    `arc_to` is NONE throughout, before and after.
    """
    count = 0
    arc = arcs.first[root]
    arcs.first[root] = NONE
    while arc != NONE:
        following = arcs.following[arc]
        other = root_of(partitions.parent, 0, arcs.target[arc])
        if arc_to[other] != NONE:
            arcs.total[arc_to[other]] += arcs.total[arc]
        elif other != root:
            arc_to[other] = arc
            arcs.target[arc] = other
            _push(arcs, root, arc)
        arc = following
        count += 1

    arc = arcs.first[root]
    while arc != NONE:
        arc_to[arcs.target[arc]] = NONE
        arc = arcs.following[arc]
    return count


@in_place
def _best_partner(partitions: Partitions, rules: Rules, arcs: _Arcs, root: int, least_mean: float) -> tuple[float, int]:
    """Return a gathered cluster's highest mean to one that it may merge with, and that one's root or else NONE."""
    best_mean = least_mean
    partner = NONE
    arc = arcs.first[root]
    while arc != NONE:
        other = arcs.target[arc]
        mean = arcs.total[arc] / (partitions.size[0, root] * partitions.size[0, other])
        if mean > best_mean or (mean == best_mean and other < partner):
            small, large = roots_by_size(partitions, 0, root, other)
            if may_merge(partitions, rules, 0, small, large):
                best_mean = mean
                partner = other
        arc = arcs.following[arc]
    return best_mean, partner


@in_place
def _merge(partitions: Partitions, rules: Rules, arcs: _Arcs, one: int, other: int, serial: int) -> int:
    """Merge two clusters and their lists of arcs. Return the new root. `serial` numbers the merge."""
    small, large = roots_by_size(partitions, 0, one, other)
    join(partitions, rules, 0, one, other, serial)
    arc = arcs.first[small]
    while arc != NONE:
        following = arcs.following[arc]
        _push(arcs, large, arc)
        arc = following
    return large
