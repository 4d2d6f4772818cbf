"""The optimum of a piece once some of its pairs are decided."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from coref_opt.compiled import timed
from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers import anchors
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
    """Solve a piece of `problem` exactly. There are thousands of these, so most never become a `Problem`."""
    if problem.need_anchor and problem.anchors.is_listed[piece.members].sum() > 1:
        own = Problem(**restated(problem, piece.deciding(NO_PAIRS, apart)))
        found = anchors.by_cuts(EXACT_KIND.without_anchors, own, deadline, together)
    else:
        piece = piece.deciding(together, apart)
        if isinstance(problem.judge.objective, Ranking):
            return branch_and_bound(piece, deadline)
        if quick := at_once(piece, deadline):
            return quick
        found = EXACT_KIND.without_anchors(Problem(**restated(problem, piece)), deadline)
    return found._replace(bound=least_cost(piece.edges) + (found.bound or 0))
