"""The optimum of a piece once some of its pairs are decided.

A *piece* is some of a problem's mentions, with the edges and constraints among them. An *anchor* is a mention that is
not listed in `need_anchor`. A *group*, a part of a cluster that hangs together, must hold one unless it is a singleton.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import timed
from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.anchors.exact import by_cuts
from coref_opt.solvers.capabilities import EXACT
from coref_opt.solvers.exact import at_once
from coref_opt.solvers.outcome import Outcome
from coref_opt.solvers.pieces import NO_PAIRS, Piece, least_cost, restated
from coref_opt.solvers.ranking.solve import branch_and_bound
from coref_opt.solvers.registry import EXACT_KIND, check_problem, check_time_limit

Value = TypeVar("Value")


def within_limit(name: str, problem: Problem, time_limit: float, work: Callable[[float], Value]) -> Value:
    """Check what `k_best` and `margins` both take, and call `work` with the deadline."""
    check_problem(name, problem)
    check_time_limit(time_limit)
    EXACT.check(name, problem)
    return timed(work, time_limit, may_repeat=True)[0]


def solve_piece(
    problem: Problem, piece: Piece, deadline: float, together: Ints = NO_PAIRS, apart: Ints = NO_PAIRS
) -> Outcome:
    """Solve a piece of `problem` exactly, with some pairs decided.

    There are thousands of these, so the methods that need no `Problem` to be built come first.
    """
    if _may_break_anchors(problem, piece):
        # A must-link would count as a tie to an anchor, so the pairs `together` are handed over on their own.
        subproblem = Problem(**restated(problem, piece.deciding(NO_PAIRS, apart)))
        found = by_cuts(EXACT_KIND.without_anchors, subproblem, deadline, together)
        return _with_bound_raised(found, least_cost(piece.edges))
    piece = piece.deciding(together, apart)
    if isinstance(problem.judge.objective, Ranking):
        return branch_and_bound(piece, deadline)
    quick = at_once(piece, deadline)  # a short branch and bound, which gives None unless it ends in a proof
    if quick:
        return quick
    if is_past(deadline):
        return Outcome(bound=least_cost(piece.edges))
    # A restated piece leaves out the cheaper cost of each edge, so that is added to its bound again.
    subproblem = Problem(**restated(problem, piece))
    found = EXACT_KIND.without_anchors(subproblem, deadline)
    return _with_bound_raised(found, least_cost(piece.edges))


def _may_break_anchors(problem: Problem, piece: Piece) -> bool:
    """Tell whether a group of the piece could lack an anchor. That takes two mentions that need one."""
    return bool(problem.need_anchor and problem.anchors.is_listed[piece.members].sum() > 1)


def _with_bound_raised(found: Outcome, cost: int) -> Outcome:
    """Add to the lower bound a cost that every clustering pays, and that the solver was not shown."""
    return found._replace(bound=(found.bound or 0) + cost)


def solve_otherwise(problem: Problem, piece: Piece, optimum: Ints, pair: Ints, deadline: float) -> Outcome:
    """Solve a piece with one pair decided unlike in its optimum."""
    if optimum[pair[0]] == optimum[pair[1]]:
        return solve_piece(problem, piece, deadline, apart=np.array([pair]))
    return solve_piece(problem, piece, deadline, together=np.array([pair]))
