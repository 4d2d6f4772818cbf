"""The classic decoders, as Ng (2005) sums them up. They follow the problem's own scores, and ignore constraints.

A *link* is a pair whose score speaks for coreference.
"""

from __future__ import annotations

import numpy as np

from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.outcome import Outcome
from coref_opt.solvers.primitives import components


def aggressive_merge(problem: Problem, deadline: float) -> Outcome:
    """Take every link."""
    return _transitive_closure(problem, _is_link(problem))


def best_first(problem: Problem, deadline: float) -> Outcome:
    """Take each mention's strongest link to an earlier one, and of equals the closest."""
    return _transitive_closure(problem, _is_best_link(problem, merit=problem.scores.values))


def closest_first(problem: Problem, deadline: float) -> Outcome:
    """Take each mention's link to the closest earlier one."""
    return _transitive_closure(problem, _is_best_link(problem, merit=problem.scores.left))


def _is_link(problem: Problem) -> Flags:
    """Mark the scored pairs whose score speaks for coreference."""
    return problem.scores.is_link(problem.decoding_threshold)


def _is_best_link(problem: Problem, merit: Floats | Ints) -> Flags:
    """Mark, of each mention's links to earlier ones, that with the most `merit`."""
    best_links = problem.scores.best_of_each(merit, _is_link(problem))
    is_best = np.zeros(len(merit), np.bool_)
    is_best[best_links] = True
    return is_best


def _transitive_closure(problem: Problem, is_taken: Flags) -> Outcome:
    """Make a cluster of each set of mentions that the taken pairs connect."""
    return Outcome(components(problem.mentions, problem.scores.left, problem.scores.right, is_taken))
