"""Greedy merging within the constraints: `balas-first`, `left-to-right`, and the repair of a clustering.

Each lists *steps* and follows them in order. A step offers a pair, whose clusters are merged unless that breaks a
constraint. Steps are the columns of an array with two rows: the pair, and the condition for trying it. That is
_ALWAYS, or _ANTECEDENT, or the number of a need that must still be unmet.

A *link* is a pair whose score favours coreference. A *need* asks that a mention share its cluster with one of its
*candidates*. The *pairs of a need* are those of the mention with each candidate.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import kernel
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
from coref_opt.solvers.outcome import INFEASIBLE, UNMET_NEED, Outcome, cheapest
from coref_opt.solvers.pieces import Piece
from coref_opt.solvers.primitives import filled

_ALWAYS = -1
_ANTECEDENT = -2  # The pair is tried unless its later mention has already taken such a step.


def balas_first(problem: Problem, deadline: float) -> Outcome:
    """Take each link that breaks no constraint, then the strongest such pair of each unmet need."""
    links = _link_steps(problem, problem.edges.is_link)
    needs = need_steps(problem, np.zeros_like(problem.edges.is_link))
    return _outcome_of(problem, links, needs)


def left_to_right(problem: Problem, deadline: float) -> Outcome:
    """Let each mention in turn take its best link that breaks no constraint. Then meet the needs, or else before."""
    if problem.objective != "ranking":  # Its edges are the problem's own scores, unsquashed.
        problem = problem.with_objective("ranking", problem.decoding_threshold)
    links = antecedent_steps(problem.edges, np.arange(problem.mentions))
    needs = need_steps(problem, np.zeros_like(problem.edges.is_link))
    with_needs_last = _outcome_of(problem, links, needs)
    if with_needs_last.labels is not None:
        return with_needs_last
    return _outcome_of(problem, needs, links)


def repaired(problem: Problem, labels: Ints) -> Outcome:
    """Keep as much of an inconsistent clustering as greed allows, or start afresh if that is cheaper."""
    edges = problem.edges
    is_together = labels[edges.left] == labels[edges.right]
    links = _link_steps(problem, edges.is_link & is_together)
    needs = need_steps(problem, is_together)
    with_needs_last = _outcome_of(problem, links, needs)
    with_needs_first = _outcome_of(problem, needs, links)
    afresh = balas_first(problem, 0)
    return cheapest(problem, [with_needs_last, with_needs_first, afresh])


def _link_steps(problem: Problem, is_offered: Flags) -> Ints:
    """Return a step for each offered pair, the strongest first."""
    pairs = ordered(problem.edges, is_offered)
    return np.array([pairs, np.full_like(pairs, _ALWAYS)])


def antecedent_steps(edges: Edges, position_of: Ints) -> Ints:
    """Return steps in which the mentions, by rising `position_of`, each take one link to an earlier one.

    A mention tries its cheapest link first; of equals the strongest, and then the closest.
    """
    links = np.flatnonzero(edges.is_link)
    position = position_of[edges.right[links]]
    price = edges.together[links] - edges.apart[links]
    order = np.lexsort([-edges.left[links], -edges.strength[links], price, position])  # The last key counts first.
    return np.array([links[order], np.full_like(links, _ANTECEDENT)])


def need_steps(problem: Problem | Piece, is_preferred: Flags) -> Ints:
    """Return a step for each pair of each need: preferred pairs before others, and then the strongest first.

    The needs without a preferred pair are the hard ones, so they choose before all the rest.
    """
    needs = problem.constraints.needs
    pairs = needs.edges
    need_of = needs.owners()
    is_easy = needs.met_by(is_preferred)[need_of]
    order = np.lexsort([-problem.edges.strength[pairs], ~is_preferred[pairs], is_easy])  # The last key counts first.
    return np.array([pairs[order], need_of[order]])


def follow(problem: Problem | Piece, *steps: Ints) -> Ints | None:
    """Return the labels that the steps lead to, which may leave needs unmet. None if the must-links are not valid."""
    partitions = singletons(1, problem.mentions)
    pairs, conditions = np.hstack(steps)
    is_valid = _take_steps(partitions, problem.edges, problem.constraints, pairs, conditions)
    return labels_in(partitions, 0) if is_valid else None


def _outcome_of(problem: Problem, *steps: Ints) -> Outcome:
    """Follow the steps, and judge the clustering that they lead to."""
    return checked(problem, follow(problem, *steps))


def checked(problem: Problem, labels: Ints | None) -> Outcome:
    """Judge what greedy merges have led to. They keep every constraint but the needs, so only those can fail."""
    if labels is None:
        return INFEASIBLE
    if problem.needs and not problem.judge.accepts(labels):
        return Outcome(message=UNMET_NEED)
    return Outcome(labels)


@kernel
def _take_steps(partitions: Partitions, edges: Edges, constraints: Constraints, pairs: Ints, conditions: Ints) -> bool:
    """In slot 0, merge the must-links and then try each pair whose condition holds. False if the must-links fail."""
    mentions = partitions.parent.shape[1]
    rules = rules_of(mentions, constraints)
    if not merge_must_links(partitions, rules, constraints.must_link):
        return False
    has_antecedent = filled(mentions, 0)
    is_settled = filled(len(constraints.needs.mentions), 0)
    for step in range(len(pairs)):
        condition = conditions[step]
        earlier = edges.left[pairs[step]]
        later = edges.right[pairs[step]]
        if condition == _ANTECEDENT and has_antecedent[later]:
            continue
        is_for_need = condition >= 0
        if is_for_need and is_settled[condition]:
            continue
        small, large = roots_by_size(partitions, 0, earlier, later)
        if small != large and not may_merge(partitions, rules, 0, small, large):
            continue

        # Only now is a need read through, and so only once: it is met already, or this step meets it.
        if is_for_need:
            is_settled[condition] = True
            if is_met(partitions.parent, 0, edges, constraints.needs, condition):
                continue
        if small != large:
            merge(partitions, rules.agreement.value_set, 0, small, large, step)
        if condition == _ANTECEDENT:
            has_antecedent[later] = True
    return True
