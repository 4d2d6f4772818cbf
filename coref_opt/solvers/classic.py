"""The classic decoders, as Ng (2005) sums them up. They follow the problem's own scores, and ignore constraints."""

from __future__ import annotations

import numpy as np

from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.outcome import Outcome
from coref_opt.solvers.primitives import components


def aggressive_merge(problem: Problem, deadline: float) -> Outcome:
    """Take every link."""
    return _follow(problem, problem.scores.is_link(problem.decoding_threshold))


def best_first(problem: Problem, deadline: float) -> Outcome:
    """Take each mention's strongest link to an earlier one, and of equals the closest."""
    return _follow(problem, _one_antecedent(problem, problem.scores.values))


def closest_first(problem: Problem, deadline: float) -> Outcome:
    """Take each mention's link to the closest earlier one."""
    return _follow(problem, _one_antecedent(problem, problem.scores.left))


def _one_antecedent(problem: Problem, merit: Floats | Ints) -> Flags:
    is_taken = np.zeros(len(merit), np.bool_)
    is_taken[problem.scores.best_of_each(merit, problem.scores.is_link(problem.decoding_threshold))] = True
    return is_taken


def _follow(problem: Problem, is_taken: Flags) -> Outcome:
    return Outcome(components(problem.mentions, problem.scores.left, problem.scores.right, is_taken))
