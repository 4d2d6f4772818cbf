"""Which pairs can matter close to the optimum.

Take a cluster that hangs together only by pairs that score −s or less. Parting it there keeps all constraints and saves
at least s. So within a *slack* of s above the optimum, such pairs tie nothing, and the components are small.

A pair's *score* is what it saves to have it together. A *link* is a pair whose score favours coreference.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from coref_opt.problem.arrays import Edges, Flags
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.pieces import edge_scores


def ties_within(edges: Edges, slack: float) -> Flags:
    """Mark the edges that score above −slack. Only they hold together a clustering within that slack."""
    return edges.counts & (-edge_scores(edges) < slack)


def slacks(problem: Problem, optimal_cost: int, wanted: int) -> Iterator[float]:
    """Yield rising slacks, up to infinity. The first admits `wanted` scores, and each later one four times as many."""
    edges = problem.edges
    scores = edge_scores(edges)[edges.counts]
    costs_of_joining = np.unique((-scores).clip(min=0))  # in rising order
    widest = _widest_safe_slack(problem, optimal_cost)
    while wanted < len(costs_of_joining) and costs_of_joining[wanted] <= widest:
        yield int(costs_of_joining[wanted])
        wanted *= 4
    yield math.inf


def may_be_parted(problem: Problem) -> bool:
    """Tell whether any cluster may be parted wherever no link holds it: no constraint asks for company."""
    return not (problem.need_anchor or problem.must_link or problem.needs)


def _widest_safe_slack(problem: Problem, optimal_cost: int) -> float:
    """Return the widest finite slack for which parting at weak pairs is sure to be valid and to save that much."""
    if isinstance(problem.judge.objective, Ranking):
        return _least_gap_of_floating(problem, optimal_cost) if may_be_parted(problem) else 0
    # Parting could take a group's anchor from it.
    return 0 if problem.need_anchor else math.inf


def _least_gap_of_floating(problem: Problem, optimal_cost: int) -> float:
    """Return how far above the optimum a clustering lies at least, if a mention *floats* in it.

    Under `ranking`, a mention floats if it joins earlier ones and scores none of them. It then gets its lowest score,
    and no pair shows that price. It would save −lowest by opening a cluster, and it alone pays highest − lowest.
    """
    highest, lowest = Ranking().score_range(problem.edges, problem.mentions)
    gaps = (highest - optimal_cost).clip(min=0) - lowest
    scored_antecedents = np.bincount(problem.edges.right, minlength=problem.mentions)
    may_float = scored_antecedents < np.arange(problem.mentions)
    return min(gaps[may_float].tolist(), default=math.inf)
