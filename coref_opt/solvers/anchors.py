"""Keeping `need_anchor` with solvers that know nothing of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import Any, TypeAlias

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Ints, Needs
from coref_opt.problem.objectives import UNITS, Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.incremental.greedy import follow
from coref_opt.solvers.outcome import OUT_OF_TIME, Outcome
from coref_opt.solvers.pieces import NO_PAIRS, Piece, connected, least_cost, restated, whole

Solve: TypeAlias = Callable[[Problem, float], Outcome]
Cut: TypeAlias = tuple[int, frozenset[int]]
"""A mention, and others of which one shares its cluster unless it is tied to none."""

_CANDIDATES_PER_ROUND = 100_000  # of the new needs
_ROUNDS_OF_GRACE = 4  # of mending, after the deadline


def by_cuts(solve: Solve, problem: Problem, deadline: float, together: Ints = NO_PAIRS) -> Outcome:
    """Solve exactly: leave the anchors out, state as needs what each group without one lacks, and solve again.

    Such a group either falls apart or grows, so each of its members is alone, or with a neighbour of the group. The
    solution breaks these needs and no valid one does, so the rounds end. The pairs `together` tie nothing.
    """
    anchors, neighbours = problem.anchors, _neighbours(problem)
    # A region is what the listed mentions tie together among themselves, so that its neighbours are all anchors.
    region_of = anchors.groups(np.where(anchors.is_listed, -1, np.arange(problem.mentions))).tolist()
    anchors_of: dict[int, set[int]] = defaultdict(set)
    for mention, others in neighbours.items():
        if anchors.is_listed[mention]:
            anchors_of[region_of[mention]].update(other for other in others if not anchors.is_listed[other])
    fields, offset = restated(problem, whole(problem)), least_cost(problem.edges)
    fields |= {"need_anchor": (), "must_link": np.concatenate([problem.constraints.must_link, together])}
    cuts: dict[Cut, None] = {}
    tried: list[Ints] = []  # the first round's solution, and the last one's, which the deadline may have spoilt
    bound = offset
    while True:
        found = solve(_with_cuts(problem, fields, list(cuts), neighbours), deadline)
        if found.is_infeasible:
            return found
        bound = max(bound, offset + (found.bound or 0))
        if found.labels is None:
            break
        labels = anchors.groups(found.labels[: problem.mentions])
        groups = [set(breach.mentions) for breach in anchors.breaches(labels)]
        tried, is_late = [*tried[:1], labels], is_past(deadline)
        if not groups and (len(together) or not is_late):
            return Outcome(found.labels[: problem.mentions] if len(together) else labels, bound, found.message)
        if is_late:
            break
        for group in groups:
            # One need for the border is enough to go on. All of them would be quadratic.
            for others, fewest in (_border(group, neighbours), 1), (anchors_of[region_of[min(group)]], 0):
                members = sorted(group)[: max(_CANDIDATES_PER_ROUND // len(groups) // (len(others) + 1), fewest)]
                cuts |= dict.fromkeys((mention, frozenset(others)) for mention in members)
    valid = [] if len(together) else [mended(problem, labels, deadline).labels for labels in reversed(tried)]
    kept = min((labels for labels in valid if labels is not None), key=problem.judge.cost, default=None)
    return Outcome(kept, bound, found.message if found.labels is None else OUT_OF_TIME)


def by_mending(solve: Solve, problem: Problem, deadline: float) -> Outcome:
    found = solve(problem.replace(need_anchor=()), deadline)
    return found if found.labels is None else mended(problem, found.labels, deadline, found.message)


def mended(problem: Problem, labels: Ints, deadline: float, message: str | None = None) -> Outcome:
    """Join each group without an anchor to one that has, or dissolve it, whichever is cheaper.

    A group that must-links or needs hold together cannot be dissolved. It grows, round by round, until it has one.
    """
    anchors, constraints, everyone = problem.anchors, problem.constraints, np.arange(problem.mentions)
    held = np.append(constraints.must_link[:, 0], constraints.needs.mentions)
    labels = connected(whole(problem), problem.edges.counts, labels)
    for rounds in count():
        if next(anchors.breaches(labels), None) is None:
            break
        if rounds >= _ROUNDS_OF_GRACE and is_past(deadline):
            return Outcome(message=OUT_OF_TIME)
        before, labels = labels, connected(whole(problem), problem.edges.counts, _grown(problem, labels, held))
        labels = np.where(np.isin(labels, np.append(labels[~anchors.is_listed], labels[held])), labels, everyone)
        if np.array_equal(before, labels):
            return Outcome(message="a group of mentions can be neither anchored nor dissolved")
    return Outcome(labels, message=message)


def _grown(problem: Problem, labels: Ints, held: Ints) -> Ints:
    """Give each group without an anchor a need for the neighbours that are worth joining, and meet these greedily."""
    edges, everyone = problem.edges, np.arange(problem.mentions)
    is_anchored, is_held = np.isin(everyone, labels[~problem.anchors.is_listed]), np.isin(everyone, labels[held])
    lacks = ~is_anchored & (np.bincount(labels, minlength=len(labels)) > 1)
    is_tie, ends = problem.constraints.needs.added_to(edges.counts), labels[np.array([edges.left, edges.right])]
    pairs, gains, within = _gains(problem, labels, np.flatnonzero(is_tie & (ends[0] != ends[1]) & lacks[ends].any(0)))
    own, other, pairs, gains = ends[:, pairs].ravel(), ends[::-1, pairs].ravel(), np.tile(pairs, 2), np.tile(gains, 2)
    offers = np.flatnonzero(lacks[own] & (is_held[own] | (is_anchored[other] & (gains >= -within[own]))))
    offers = offers[np.lexsort((-gains[offers], ~is_anchored[other[offers]], own[offers]))]
    needs = Needs(everyone, np.searchsorted(own[offers], np.arange(len(labels) + 1)), pairs[offers])
    constraints = problem.constraints._replace(must_link=np.column_stack([labels, everyone]), needs=needs)
    grown = follow(Piece(everyone, edges, constraints), np.array([needs.edges, own[offers]]))
    assert grown is not None, "the groups break no other constraint"
    return grown


def _gains(problem: Problem, labels: Ints, crossing: Ints) -> tuple[Ints, Ints, Ints]:
    """Return one of the `crossing` edges for each two groups, what joining them saves, and what each group saves.

    The labels are first mentions.
    """
    edges, objective, size = problem.edges, problem.judge.objective, problem.mentions
    scores, later = edges.apart - edges.together, edges.right[crossing]
    lower, higher = np.sort([labels[edges.left[crossing]], labels[later]], axis=0)
    _, first, merge_of = np.unique(lower * size + higher, return_index=True, return_inverse=True)
    if isinstance(objective, Ranking):
        best, least = objective.score_range(edges, size)
        given = best - objective.regrets(edges, labels)
        # One mention no longer opens a cluster. Each takes its best new antecedent, if that is better.
        rises = scores[crossing] - np.where(later == higher, least[later], given[later])
        choosers, chooser_of = np.unique(merge_of * size + later, return_inverse=True)
        most = np.zeros(len(choosers))
        np.maximum.at(most, chooser_of, rises)
        gains, within = np.bincount(choosers // size, most) + least[higher[first]], np.bincount(labels, given, size)
    else:
        is_inside = labels[edges.left] == labels[edges.right]
        gains = np.bincount(merge_of, scores[crossing])
        within = np.bincount(labels[edges.left], scores * is_inside, size)
    return crossing[first], gains, within


def _neighbours(problem: Problem) -> dict[int, set[int]]:
    neighbours = defaultdict(set)
    for i, j in problem.anchors.ties.tolist():
        neighbours[i].add(j)
        neighbours[j].add(i)
    return neighbours


def _border(group: set[int], neighbours: dict[int, set[int]]) -> set[int]:
    return {other for mention in group for other in neighbours[mention]} - group


def _with_cuts(problem: Problem, fields: dict[str, Any], cuts: list[Cut], neighbours: dict[int, set[int]]) -> Problem:
    """A mention is "alone" if it is with a stand-in: a new mention that is exclusive with all its neighbours."""
    stand_in = {mention: problem.mentions + k for k, mention in enumerate(dict(cuts))}
    needs = [(mention, [stand_in[mention], *others]) for mention, others in cuts]
    exclusive = [(other, stand_in[mention]) for mention in stand_in for other in neighbours[mention]]
    # The pairs of needs must be scored. They get the score that leaving them out stands for.
    size, field = problem.mentions + len(stand_in), "logits" if "logits" in fields else "weights"
    neutral = Ranking().score_range(problem.edges, size)[1] / UNITS if field == "logits" else np.zeros(size)
    wanted = [min(i, j) * size + max(i, j) for j, candidates in needs for i in candidates]
    left, right = np.divmod(np.setdiff1d(wanted, fields[field][:, 0] * size + fields[field][:, 1]).astype(int), size)
    changes: dict[str, Any] = {
        "mentions": size,
        field: np.concatenate([fields[field], np.column_stack([left, right, neutral[right]])]),
        "exclusive": np.concatenate([fields["exclusive"], np.array(exclusive, np.int64).reshape(-1, 2)]),
        "needs": [*fields["needs"], *needs],
    }
    for kind in "agree", "distinct":
        changes[kind] = {attribute: [*column, *[None] * len(stand_in)] for attribute, column in fields[kind].items()}
    return Problem(**fields | changes)
