"""Which pairs can matter close to the optimum.

Take a cluster that hangs together only by pairs that score −s or less. Parting it there keeps all constraints and saves
at least s. So within a *slack* of s above the optimum, such pairs tie nothing, and the components are small.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from coref_opt.problem.arrays import Edges, Flags
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem


def ties_within(edges: Edges, slack: float) -> Flags:
    return edges.counts & (edges.together - edges.apart < slack)


def slacks(problem: Problem, optimum: int, wanted: int) -> Iterator[float]:
    """Yield rising slacks, up to infinity. The first admits `wanted` scores, and each later one four times as many."""
    edges = problem.edges
    deficits = np.unique((edges.together - edges.apart)[edges.counts].clip(min=0))
    most = _widest(problem, optimum)
    while wanted < len(deficits) and deficits[wanted] <= most:
        yield int(deficits[wanted])
        wanted *= 4
    yield math.inf


def may_be_parted(problem: Problem) -> bool:
    """Tell whether any cluster may be parted wherever no link holds it."""
    return not (problem.need_anchor or problem.must_link or problem.needs)


def _widest(problem: Problem, optimum: int) -> float:
    """Under `ranking`, a mention can also join earlier ones without scoring any, and then no pair shows the price."""
    if not isinstance(problem.judge.objective, Ranking):
        return 0 if problem.need_anchor else math.inf
    best, least = Ranking().score_range(problem.edges, problem.mentions)
    may_float = np.bincount(problem.edges.right, minlength=problem.mentions) < np.arange(problem.mentions)
    gaps = (best - optimum).clip(min=0) - least
    return min(gaps[may_float].tolist(), default=math.inf) if may_be_parted(problem) else 0
