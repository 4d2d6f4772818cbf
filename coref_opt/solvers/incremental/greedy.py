"""Greedy merging within the constraints: `balas-first`, and the repair of a clustering that breaks some."""

from __future__ import annotations

import numpy as np

from coref_opt.compiled import kernel
from coref_opt.problem.arrays import Constraints, Edges, Flags, Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.incremental.ordering import ordered
from coref_opt.solvers.incremental.partition import (
    Partitions,
    is_met,
    labels_in,
    may_merge,
    merge,
    merge_must_links,
    roots_by_size,
    rules_of,
    singletons,
)
from coref_opt.solvers.outcome import INFEASIBLE, Outcome
from coref_opt.solvers.primitives import NONE


def balas_first(problem: Problem, deadline: float) -> Outcome:
    """Take each link that breaks no constraint, then the strongest such pair of each unmet need."""
    is_link = problem.edges.is_link
    return _follow(problem, _link_steps(problem, is_link), _need_steps(problem, np.zeros_like(is_link)))


def repaired(problem: Problem, labels: Ints) -> Outcome:
    """Keep as much of an inconsistent clustering as greed allows. Try the needs last, and first."""
    edges = problem.edges
    is_together = labels[edges.left] == labels[edges.right]
    links, needs = _link_steps(problem, edges.is_link & is_together), _need_steps(problem, is_together)
    tries = [_follow(problem, links, needs), _follow(problem, needs, links), balas_first(problem, 0)]
    return min(tries, key=lambda found: np.inf if found.labels is None else problem.judge.cost(found.labels))


def _link_steps(problem: Problem, is_offered: Flags) -> Ints:
    """A step is a column of a pair and the need for whose sake it is taken, if any."""
    pairs = ordered(problem.edges, is_offered)
    return np.array([pairs, np.full_like(pairs, NONE)])


def _need_steps(problem: Problem, is_preferred: Flags) -> Ints:
    """The needs without a preferred pair are the hard ones, so they choose first."""
    needs = problem.constraints.needs
    pairs, owners = needs.edges, needs.owners()
    order = np.lexsort((-problem.edges.strength[pairs], ~is_preferred[pairs], needs.met_by(is_preferred)[owners]))
    return np.array([pairs[order], owners[order]])


def _follow(problem: Problem, *steps: Ints) -> Outcome:
    partitions = singletons(1, problem.mentions)
    if not _take(partitions, problem.edges, problem.constraints, *np.hstack(steps)):
        return INFEASIBLE
    labels = labels_in(partitions, 0)
    if problem.needs and not problem.judge.accepts(labels):
        return Outcome(message="the links taken leave a need that cannot be met")
    return Outcome(labels)


@kernel
def _take(partitions: Partitions, edges: Edges, constraints: Constraints, pairs: Ints, need_of: Ints) -> bool:
    """Take each valid pair, unless it is for a need that is met already. False if the must-links are not valid."""
    rules = rules_of(partitions.parent.shape[1], constraints)
    if not merge_must_links(partitions, rules, constraints.must_link):
        return False
    for step in range(len(pairs)):
        if need_of[step] == NONE or not is_met(partitions.parent, 0, edges, constraints.needs, need_of[step]):
            small, large = roots_by_size(partitions, 0, edges.left[pairs[step]], edges.right[pairs[step]])
            if small != large and may_merge(partitions, rules, 0, small, large):
                merge(partitions, rules.agreement.value_set, 0, small, large, step)
    return True
