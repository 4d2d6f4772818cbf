"""Greedy merging within the constraints: `balas-first`, `left-to-right`, and the repair of a clustering."""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import kernel
from coref_opt.problem.arrays import Constraints, Edges, Flags, Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.incremental.ordering import ordered
from coref_opt.solvers.incremental.partition import (
    Partitions,
    is_met,
    join,
    labels_in,
    merge_must_links,
    rules_of,
    singletons,
)
from coref_opt.solvers.outcome import INFEASIBLE, UNMET_NEED, Outcome
from coref_opt.solvers.pieces import Piece
from coref_opt.solvers.primitives import NONE, filled

_ANTECEDENT = -2  # In place of a step's need: it is taken unless its later mention has taken such a step.


def balas_first(problem: Problem, deadline: float) -> Outcome:
    """Take each link that breaks no constraint, then the strongest such pair of each unmet need."""
    is_link = problem.edges.is_link
    return _follow(problem, _link_steps(problem, is_link), need_steps(problem, np.zeros_like(is_link)))


def left_to_right(problem: Problem, deadline: float) -> Outcome:
    """Let each mention in turn take its best link that breaks no constraint. Then meet the needs, or else before."""
    if problem.objective != "ranking":  # Its edges are the problem's own scores, unsquashed.
        problem = problem.with_objective("ranking", problem.decoding_threshold)
    links = antecedent_steps(problem.edges, np.arange(problem.mentions))
    needs = need_steps(problem, np.zeros_like(problem.edges.is_link))
    found = _follow(problem, links, needs)
    return _follow(problem, needs, links) if found.labels is None else found


def repaired(problem: Problem, labels: Ints) -> Outcome:
    """Keep as much of an inconsistent clustering as greed allows. Try the needs last, and first."""
    edges = problem.edges
    is_together = labels[edges.left] == labels[edges.right]
    links, needs = _link_steps(problem, edges.is_link & is_together), need_steps(problem, is_together)
    tries = [_follow(problem, links, needs), _follow(problem, needs, links), balas_first(problem, 0)]
    return min(tries, key=lambda found: np.inf if found.labels is None else problem.judge.cost(found.labels))


def _link_steps(problem: Problem, is_offered: Flags) -> Ints:
    """A step is a column of a pair and the need for whose sake it is taken, if any."""
    pairs = ordered(problem.edges, is_offered)
    return np.array([pairs, np.full_like(pairs, NONE)])


def antecedent_steps(edges: Edges, turn_of: Ints) -> Ints:
    """Order the links by the turn of their later mention, then best first, and of equals the closest."""
    pairs = np.flatnonzero(edges.is_link)
    keys = -edges.left, -edges.strength, edges.together - edges.apart, turn_of[edges.right]
    pairs = pairs[np.lexsort([key[pairs] for key in keys])]
    return np.array([pairs, np.full_like(pairs, _ANTECEDENT)])


def need_steps(problem: Problem | Piece, is_preferred: Flags) -> Ints:
    """The needs without a preferred pair are the hard ones, so they choose first."""
    needs = problem.constraints.needs
    pairs, owners = needs.edges, needs.owners()
    order = np.lexsort((-problem.edges.strength[pairs], ~is_preferred[pairs], needs.met_by(is_preferred)[owners]))
    return np.array([pairs[order], owners[order]])


def follow(problem: Problem | Piece, *steps: Ints) -> Ints | None:
    """Return the labels that the steps lead to, which may leave needs unmet. None if the must-links are not valid."""
    partitions = singletons(1, problem.mentions)
    is_valid = _take(partitions, problem.edges, problem.constraints, *np.hstack(steps))
    return labels_in(partitions, 0) if is_valid else None


def _follow(problem: Problem, *steps: Ints) -> Outcome:
    labels = follow(problem, *steps)
    if labels is None:
        return INFEASIBLE
    return Outcome(message=UNMET_NEED) if problem.needs and not problem.judge.accepts(labels) else Outcome(labels)


@kernel
def _take(partitions: Partitions, edges: Edges, constraints: Constraints, pairs: Ints, need_of: Ints) -> bool:
    """Take each valid pair, unless it is for a need that is met already. False if the must-links are not valid."""
    rules = rules_of(partitions.parent.shape[1], constraints)
    if not merge_must_links(partitions, rules, constraints.must_link):
        return False
    has_antecedent = filled(partitions.parent.shape[1], 0)
    for step in range(len(pairs)):
        need, earlier, later = need_of[step], edges.left[pairs[step]], edges.right[pairs[step]]
        if need == _ANTECEDENT and has_antecedent[later]:
            continue
        if need < 0 or not is_met(partitions.parent, 0, edges, constraints.needs, need):
            is_joined = join(partitions, rules, 0, earlier, later, step)
            has_antecedent[later] |= is_joined and need == _ANTECEDENT
    return True
