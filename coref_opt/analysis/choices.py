"""Under `ranking` a cost belongs to a mention: what antecedent a clustering gives each, and what that costs."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import UNITS, Ranking
from coref_opt.problem.problem import Problem


class Choice(NamedTuple):
    antecedent: int | None  # None if the mention opens its cluster
    score: float | None  # after the threshold's shift; None for a pair that is not scored
    regret: int  # in millionths


def is_ranked(problem: Problem) -> bool:
    return isinstance(problem.judge.objective, Ranking)


def score_name(problem: Problem) -> str:
    """Name the score that is shown beside a pair."""
    if problem.has_weights:
        return "w"
    return {"ranking": "logit", "consensus": "chance"}.get(problem.objective, "p")


def choices_of(problem: Problem, labels: Ints) -> list[Choice]:
    """Give each mention the best-scored earlier one of its cluster or, if none is scored, the closest."""
    edges = problem.edges
    scores = edges.apart - edges.together
    within = np.flatnonzero(labels[edges.left] == labels[edges.right])
    rising = within[np.argsort(scores[within], kind="stable")]
    best = dict(zip(edges.right[rising].tolist(), rising.tolist(), strict=True))
    last_of: dict[int, int] = {}
    choices = []
    for mention, (label, regret) in enumerate(np.column_stack([labels, Ranking().regrets(edges, labels)]).tolist()):
        if mention in best:
            choices.append(Choice(int(edges.left[best[mention]]), int(scores[best[mention]]) / UNITS, regret))
        else:
            choices.append(Choice(last_of.get(label), None, regret))
        last_of[label] = mention
    return choices
