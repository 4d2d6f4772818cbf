"""Keeping `need_anchor` with solvers that know nothing of it."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import UNITS, Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.outcome import OUT_OF_TIME, Outcome
from coref_opt.solvers.pieces import NO_PAIRS, Cutter, connected, least_cost, restated, whole

Solve: TypeAlias = Callable[[Problem, float], Outcome]
Cut: TypeAlias = tuple[int, frozenset[int]]
"""A mention, and others of which one shares its cluster unless it is tied to none."""


def by_cuts(solve: Solve, problem: Problem, deadline: float, together: Ints = NO_PAIRS) -> Outcome:
    """Solve exactly: leave the anchors out, state as needs what each group without one lacks, and solve again.

    Such a group either falls apart or grows, so each of its members is alone, or with a neighbour of the group. The
    solution breaks these needs and no valid one does, so the rounds end. The pairs `together` tie nothing.
    """
    anchors, neighbours = problem.anchors, _neighbours(problem)
    # A region is what the listed mentions tie together among themselves, so that its neighbours are all anchors.
    region_of = anchors.groups(np.where(anchors.is_listed, -1, np.arange(problem.mentions))).tolist()
    anchors_of: dict[int, set[int]] = defaultdict(set)
    for mention in problem.need_anchor:
        anchors_of[region_of[mention]].update(other for other in neighbours[mention] if not anchors.is_listed[other])
    fields, offset = restated(problem, whole(problem)), least_cost(problem.edges)
    fields |= {"need_anchor": (), "must_link": np.concatenate([problem.constraints.must_link, together])}
    cuts: dict[Cut, None] = {}
    labels, bound = None, offset
    while True:
        found = solve(_with_cuts(problem, fields, list(cuts), neighbours), deadline)
        if found.is_infeasible:
            return found
        bound = max(bound, offset + (found.bound or 0))
        if found.labels is None:
            break
        labels = anchors.groups(found.labels[: problem.mentions])
        groups = [set(breach.mentions) for breach in anchors.breaches(labels)]
        if not groups:
            return Outcome(found.labels[: problem.mentions] if len(together) else labels, bound, found.message)
        if time.perf_counter() >= deadline:
            break
        for group in groups:
            for others in _border(group, neighbours), frozenset(anchors_of[region_of[min(group)]]):
                cuts |= dict.fromkeys((mention, others) for mention in sorted(group))
    kept = None if labels is None or len(together) else mended(problem, labels).labels
    return Outcome(kept, bound, found.message if found.labels is None else OUT_OF_TIME)


def by_mending(solve: Solve, problem: Problem, deadline: float) -> Outcome:
    found = solve(problem.replace(need_anchor=()), deadline)
    return found if found.labels is None else mended(problem, found.labels, found.message)


def mended(problem: Problem, labels: Ints, message: str | None = None) -> Outcome:
    """Join each group without an anchor to one that has, or dissolve it, whichever is cheaper."""
    labels, piece = problem.anchors.groups(labels), whole(problem)
    component = connected(piece, problem.edges.counts)
    cutter, unused = Cutter(piece, component), problem.mentions
    for label in dict.fromkeys([component[breach.mentions[0]] for breach in problem.anchors.breaches(labels)]):
        part = cutter.cut(label)
        found = _mend(Problem(**restated(problem, part)), np.unique(labels[part.members], return_inverse=True)[1])
        if found is None:
            return Outcome(message="a group of mentions can be neither anchored nor dissolved")
        labels[part.members] = unused + found
        unused += int(found.max()) + 1
    return Outcome(labels, message=message)


def _mend(problem: Problem, labels: Ints) -> Ints | None:
    judge, listed, neighbours = problem.judge, set(problem.need_anchor), _neighbours(problem)
    while breach := next(problem.anchors.breaches(labels), None):
        group, options = list(breach.mentions), []
        for label in {labels[other] for other in _border(set(group), neighbours)}:
            merged = np.where(labels == label, labels[group[0]], labels)
            options.append((listed.issuperset(np.flatnonzero(labels == label).tolist()), judge.cost(merged), merged))
        dissolved = labels.copy()
        dissolved[group] = labels.max() + 1 + np.arange(len(group))
        options.append((False, judge.cost(dissolved), dissolved))
        # A merge that brings no anchor is the last resort, for a group that must-links or needs hold together.
        for *_, labels in sorted(options, key=lambda option: option[:2]):
            if all(other.kind == breach.kind for other in judge.breaches(labels)):
                break
        else:
            return None
    return labels


def _neighbours(problem: Problem) -> dict[int, set[int]]:
    neighbours = defaultdict(set)
    for i, j in problem.anchors.ties.tolist():
        neighbours[i].add(j)
        neighbours[j].add(i)
    return neighbours


def _border(group: set[int], neighbours: dict[int, set[int]]) -> frozenset[int]:
    return frozenset(other for mention in group for other in neighbours[mention]).difference(group)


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
