"""Which pairs to ask a person about.

The question about a mention is its best-scored earlier pair, and the nearer that score is to the threshold, the
sooner it is asked. Once that pair is settled, another may *follow up*, after all first questions.

Mentions that constraints or a probability of 1 hold together form a *group*. One answer decides all pairs between two
groups, so a group raises only one question, and only about an earlier group.
"""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Integral
from typing import NamedTuple

import numpy as np

from coref_opt.deciding.groups import Groups
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Flags, Floats
from coref_opt.problem.problem import Problem
from coref_opt.solvers.registry import check_problem

_DIGITS = 9  # Scores that differ by less are equal: one vote in three is as near to a half as two are.


class Question(NamedTuple):
    first: int
    second: int
    score: float  # the probability, or else the weight
    distance: float  # from the threshold, in log-odds
    pairs: int  # how many the answer decides
    follows_up: bool

    @property
    def turn(self) -> tuple[bool, float, int]:
        """What questions are sorted by, also those of several documents."""
        return self.follows_up, self.distance, -self.pairs


def questions(problem: Problem, limit: int | None = None) -> list[tuple[int, int]]:
    """Return the pairs `(i, j)` of `problem` that are most worth asking a person about, the best first.

    They are each mention's best-scored earlier pair, those nearest the threshold first. Mentions that must-links or
    a probability of 1 hold together count as one. No pair is asked that constraints settle, or whose probability is
    0 or 1; the next best takes its place, at the end of the list. `limit` says how many to return at most.

    >>> problem = Problem(4, pairs=[(0, 1, 0.9), (0, 2, 0.3), (1, 2, 0.45), (2, 3, 1)])
    >>> questions(problem)
    [(1, 2), (0, 1)]
    >>> questions(problem.replace(must_link=[(0, 1)], exclusive=[(1, 2)]))
    []
    """
    check_problem("questions", problem)
    if limit is not None and (not isinstance(limit, Integral) or limit < 0):
        raise InputError(f"the limit must be a whole number of questions, not {limit!r}")
    return [(question.first, question.second) for question in ranked_questions(problem)[:limit]]


def ranked_questions(problem: Problem) -> list[Question]:
    """Return all of the problem's questions, the best first."""
    scores = problem.scores
    shown = scores.values if problem.has_weights else scores.probabilities()
    merit = scores.values if problem.has_weights else scores.log_odds(problem.decoding_threshold)

    groups = Groups(problem)
    is_certain = _has_probability(problem, 1)
    for one, other in zip(scores.left[is_certain].tolist(), scores.right[is_certain].tolist(), strict=True):
        if not groups.are_together(one, other) and not groups.are_apart(one, other):
            groups.join(one, other)

    follows_up = np.ones(len(merit), np.bool_)
    follows_up[scores.best_of_each(merit)] = False

    found = []
    for pair in sorted(_best_pairs(problem, groups, merit, follows_up)):
        first = int(scores.left[pair])
        second = int(scores.right[pair])
        distance = round(abs(float(merit[pair])), _DIGITS)
        pairs = len(groups.members(first)) * len(groups.members(second))
        found.append(Question(first, second, float(shown[pair]), distance, pairs, bool(follows_up[pair])))
    return sorted(found, key=lambda question: question.turn)


def _has_probability(problem: Problem, probability: int) -> Flags:
    """Mark the pairs whose score is given as this certainty. The sigmoid of a finite logit only rounds to it."""
    scores = problem.scores
    if scores.field == "pairs":
        return np.asarray(scores.values == probability)
    return np.asarray(scores.values == (np.inf if probability else -np.inf))


def _best_pairs(problem: Problem, groups: Groups, merit: Floats, follows_up: Flags) -> Iterator[int]:
    """Yield the number of each group's best open pair with an earlier group. A follow-up is the last resort."""
    scores = problem.scores
    group_of = np.array(groups.firsts(), np.int64)
    earlier = np.minimum(group_of[scores.left], group_of[scores.right])
    later = np.maximum(group_of[scores.left], group_of[scores.right])
    candidates = np.flatnonzero((earlier != later) & ~_has_probability(problem, 0))
    gaps = scores.right[candidates] - scores.left[candidates]
    ranked = candidates[np.lexsort((gaps, -merit[candidates], follows_up[candidates]))]

    has_asked = set()
    for pair, one, other in zip(ranked.tolist(), earlier[ranked].tolist(), later[ranked].tolist(), strict=True):
        if other not in has_asked and not groups.are_apart(one, other):
            has_asked.add(other)
            yield pair
