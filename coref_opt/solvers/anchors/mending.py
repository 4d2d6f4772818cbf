"""Mending a clustering that breaks `need_anchor`, greedily.

A mention that is not listed in `need_anchor` is an *anchor*. A *group* is a part of a cluster that hangs together by
ties, and each group of several mentions must hold an anchor. A group is *held* if a must-link or a need lies in it.
Here a group's label is its first mention, so an array by group is as long as one by mention.

A *tie* is a pair that the objective counts, a must-link, or a pair of a need. A *need* asks that a mention share its
cluster with one of its *candidates*. An edge's *score* is what it saves to have its ends together. A pair without an
edge is *unlisted*, and costs `edges.unlisted` if it is together.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Edges, Flags, Floats, Ints, Needs
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.incremental.greedy import follow
from coref_opt.solvers.outcome import OUT_OF_TIME, Outcome
from coref_opt.solvers.pieces import Piece, connected, edge_scores, is_within_cluster, unlisted_by_cluster, whole

Solve: TypeAlias = Callable[[Problem, float], Outcome]

_ROUNDS_OF_GRACE = 4  # These run even after the deadline, so that a solver that used its time still has a solution.


class _Merges(NamedTuple):
    """Merges that a group could make, one in each row."""

    group: Ints
    partner: Ints
    edge: Ints  # one that runs between the two
    gain: Floats  # by how much the cost would fall


def by_mending(solve: Solve, problem: Problem, deadline: float) -> Outcome:
    """Solve as if no mention needed an anchor, and mend the solution."""
    found = solve(problem.replace(need_anchor=()), deadline)
    if found.labels is None:
        return found
    return mended(problem, found.labels, deadline, found.message)


def mended(problem: Problem, labels: Ints, deadline: float, message: str | None = None) -> Outcome:
    """Join each group without an anchor to one that has, or dissolve it, whichever is cheaper.

    A group that must-links or needs hold together cannot be dissolved. It grows, round by round, until it has one.
    """
    labels = _split_into_groups(problem, labels)
    rounds = 0
    while _lacks_an_anchor(problem, labels):
        if rounds >= _ROUNDS_OF_GRACE and is_past(deadline):
            return Outcome(message=OUT_OF_TIME)
        grown = _split_into_groups(problem, _grown(problem, labels))
        changed = _dissolved(problem, grown)
        if np.array_equal(changed, labels):
            return Outcome(message="a group of mentions can be neither anchored nor dissolved")
        labels = changed
        rounds += 1
    return Outcome(labels, message=message)


def _split_into_groups(problem: Problem, labels: Ints) -> Ints:
    """Label each mention with the first of its group."""
    return connected(whole(problem), problem.edges.counts, labels)


def _lacks_an_anchor(problem: Problem, labels: Ints) -> bool:
    """Tell whether some group breaks `need_anchor`."""
    return next(problem.anchors.breaches(labels), None) is not None


def _is_anchored(problem: Problem, labels: Ints) -> Flags:
    """Mark the groups that hold an anchor."""
    groups_of_anchors = labels[~problem.anchors.is_listed]
    return np.isin(np.arange(problem.mentions), groups_of_anchors)


def _is_held(problem: Problem, labels: Ints) -> Flags:
    """Mark the groups in which a must-link or a need lies."""
    held_groups = labels[whole(problem).forcing_mentions()]
    return np.isin(np.arange(problem.mentions), held_groups)


def _dissolved(problem: Problem, labels: Ints) -> Ints:
    """Turn the groups that are neither anchored nor held into singletons, which breaks no constraint."""
    stays = _is_anchored(problem, labels) | _is_held(problem, labels)
    return np.where(stays[labels], labels, np.arange(problem.mentions))


def _grown(problem: Problem, labels: Ints) -> Ints:
    """Let each group without an anchor make the best of its worthwhile merges that the constraints allow.

    The greedy decoder does this, if must-links state the groups and each group has a need for one of its merges.
    """
    everyone = np.arange(problem.mentions)
    merges = _worthwhile_merges(problem, labels)
    starts = np.searchsorted(merges.group, np.arange(problem.mentions + 1))
    constraints = problem.constraints._replace(
        must_link=np.column_stack([labels, everyone]),
        needs=Needs(everyone, starts, merges.edge),
    )
    steps = np.array([merges.edge, merges.group])  # Each edge is tried in turn, unless its group's need is met.
    grown = follow(Piece(everyone, problem.edges, constraints), steps)
    assert grown is not None, "the groups break no other constraint"
    return grown


def _worthwhile_merges(problem: Problem, labels: Ints) -> _Merges:
    """Return the merges that serve a group without an anchor: by group, anchored partners first, then by gain.

    A held group must grow, so any merge serves it. Another could be dissolved, so a merge must bring it an anchor
    and cost no more than that would.
    """
    is_anchored = _is_anchored(problem, labels)
    sizes = np.bincount(labels, minlength=problem.mentions)
    lacks_anchor = ~is_anchored & (sizes > 1)
    merges = _merges_along(problem, labels, _ties_leaving(problem, labels, lacks_anchor))

    brings_anchor = is_anchored[merges.partner]
    beats_dissolving = merges.gain >= -_costs_of_dissolving(problem, labels)[merges.group]
    must_grow = _is_held(problem, labels)[merges.group]
    is_worthwhile = lacks_anchor[merges.group] & (must_grow | (brings_anchor & beats_dissolving))

    rows = np.flatnonzero(is_worthwhile)
    order = np.lexsort((-merges.gain[rows], ~brings_anchor[rows], merges.group[rows]))  # The last key ranks first.
    return _Merges._make(column[rows[order]] for column in merges)


def _ties_leaving(problem: Problem, labels: Ints, is_marked: Flags) -> Ints:
    """Return the edges that would tie a marked group to another group."""
    edges = problem.edges
    is_tie = problem.constraints.needs.added_to(edges.counts)
    touches_marked = is_marked[labels[edges.left]] | is_marked[labels[edges.right]]
    return np.flatnonzero(is_tie & touches_marked & ~is_within_cluster(edges, labels))


def _merges_along(problem: Problem, labels: Ints, crossing: Ints) -> _Merges:
    """Return a merge for each two groups that the `crossing` edges join, once from the side of either group."""
    edges = problem.edges
    ends = [labels[edges.left[crossing]], labels[edges.right[crossing]]]
    earlier_group, later_group = np.sort(ends, axis=0)
    # Edges between the same two groups get the same code, and so belong to the same merge.
    codes = earlier_group * problem.mentions + later_group
    _, first_of_merge, merge_of = np.unique(codes, return_index=True, return_inverse=True)
    if isinstance(problem.judge.objective, Ranking):
        gains = _ranking_gains(edges, labels, crossing, merge_of, later_group[first_of_merge])
    else:
        sizes = np.bincount(labels)
        pairs_between = sizes[earlier_group[first_of_merge]] * sizes[later_group[first_of_merge]]
        unlisted_between = pairs_between - np.bincount(merge_of)
        gains = _sums(merge_of, edge_scores(edges)[crossing]) - float(edges.unlisted) * unlisted_between

    edge = crossing[first_of_merge]
    left_group = labels[edges.left[edge]]
    right_group = labels[edges.right[edge]]
    return _Merges(
        group=np.append(left_group, right_group),
        partner=np.append(right_group, left_group),
        edge=np.tile(edge, 2),
        gain=np.tile(gains, 2),
    )


def _ranking_gains(edges: Edges, labels: Ints, crossing: Ints, merge_of: Ints, opener: Ints) -> Floats:
    """Return what each merge saves under `ranking`, where a mention gets the score of its best antecedent.

    `merge_of` gives the merge of each `crossing` edge. `opener` gives, by merge, the first mention of the later group.
    It no longer opens a cluster, so its score drops from 0 to its lowest. Then each mention takes its best new
    antecedent, if that raises its score.
    """
    size = len(labels)
    _, lowest = Ranking().score_range(edges, size)
    chooser = edges.right[crossing]
    old_score = np.where(chooser == opener[merge_of], lowest[chooser], _scores_received(edges, labels)[chooser])
    rises = edge_scores(edges)[crossing] - old_score
    # Of the edges by which one merge gives one mention new antecedents, only the best counts.
    codes, code_of = np.unique(merge_of * size + chooser, return_inverse=True)
    best_rises = np.zeros(len(codes))
    np.maximum.at(best_rises, code_of, rises)
    return _sums(codes // size, best_rises) + lowest[opener]


def _costs_of_dissolving(problem: Problem, labels: Ints) -> Floats:
    """Return, by group, how much dearer its members would be as singletons: all the scores that they would lose."""
    edges = problem.edges
    if isinstance(problem.judge.objective, Ranking):
        return _sums(labels, _scores_received(edges, labels), problem.mentions)
    scores_within = edge_scores(edges) * is_within_cluster(edges, labels)
    costs_of_unlisted = float(edges.unlisted) * unlisted_by_cluster(edges, labels)
    return _sums(labels[edges.left], scores_within, problem.mentions) - costs_of_unlisted


def _scores_received(edges: Edges, labels: Ints) -> Ints:
    """Return the score that each mention gets under `ranking`: its highest, less what it pays."""
    highest, _ = Ranking().score_range(edges, len(labels))
    return highest - Ranking().regrets(edges, labels)


def _sums(keys: Ints, values: Ints | Floats, key_count: int = 0) -> Floats:
    """Return the sum of the values with each key."""
    return np.asarray(np.bincount(keys, values, key_count), np.float64)
