"""The first consistent solution in Balas order, without backtracking."""

from __future__ import annotations

import numpy as np

from coref_opt.compiled import in_place, kernel
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.problem.constraints import Constraints
from coref_opt.problem.objectives import Edges
from coref_opt.problem.problem import Problem
from coref_opt.solvers.ordering import ordered
from coref_opt.solvers.outcome import INFEASIBLE, Outcome
from coref_opt.solvers.partition import (
    Partitions,
    Rules,
    is_met,
    labels_in,
    may_merge,
    merge,
    merge_must_links,
    roots_by_size,
    rules_of,
    singletons,
)


def balas_first(problem: Problem, deadline: float) -> Outcome:
    """Take each link that breaks no constraint, then the strongest such pair of each unmet need."""
    return take_greedily(problem, problem.edges.is_link)


def take_greedily(problem: Problem, is_offered: Flags) -> Outcome:
    """Like `balas_first`, with the offered pairs in the place of the links."""
    edges, needs = problem.edges, problem.constraints.needs
    by_strength = np.argsort(-edges.strength[needs.edges], kind="stable")
    partitions = singletons(1, problem.mentions)
    queue, owners = ordered(edges, is_offered), needs.owners()
    if not _take(partitions, edges, problem.constraints, queue, needs.edges[by_strength], owners[by_strength]):
        return INFEASIBLE
    labels = labels_in(partitions, 0)
    if not needs.met_by(labels[edges.left] == labels[edges.right]).all():
        return Outcome(message="the links taken leave a need that cannot be met")
    return Outcome(labels)


@kernel
def _take(
    partitions: Partitions,
    edges: Edges,
    constraints: Constraints,
    queue: Ints,
    need_queue: Ints,
    need_of: Ints,
) -> bool:
    rules = rules_of(partitions.parent.shape[1], constraints)
    if not merge_must_links(partitions, rules, constraints.must_link):
        return False
    for pair in queue:
        _merge_if_valid(partitions, rules, edges.left[pair], edges.right[pair])
    for k in range(len(need_queue)):
        if not is_met(partitions.parent, 0, edges, constraints.needs, need_of[k]):
            _merge_if_valid(partitions, rules, edges.left[need_queue[k]], edges.right[need_queue[k]])
    return True


@in_place
def _merge_if_valid(partitions: Partitions, rules: Rules, first: int, second: int) -> None:
    slot = 0
    small, large = roots_by_size(partitions, slot, first, second)
    if small != large and may_merge(partitions, rules, slot, small, large):
        merge(partitions, rules.agreement.value_set, slot, small, large, small)
