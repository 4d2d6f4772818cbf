"""The optimum of a piece once some of its pairs are decided."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import timed
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.alternatives.slack import may_be_parted
from coref_opt.solvers.anchors.exact import by_cuts
from coref_opt.solvers.capabilities import EXACT
from coref_opt.solvers.exact import at_once
from coref_opt.solvers.outcome import Outcome
from coref_opt.solvers.pieces import NO_PAIRS, Piece, connected, least_cost, restated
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
    if quick := at_once(piece, deadline):
        return quick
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
        solve = partial(solve_piece, problem, deadline=deadline, apart=np.array([pair]))
    else:
        solve = partial(solve_piece, problem, deadline=deadline, together=np.array([pair]))
    if isinstance(problem.judge.objective, Ranking) and may_be_parted(problem):
        return _solve_near(solve, piece, optimum, pair, deadline)
    return solve(piece)


def _solve_near(solve: Callable[[Piece], Outcome], piece: Piece, optimum: Ints, pair: Ints, deadline: float) -> Outcome:
    """Under `ranking` a piece is often the whole text. Solve only the components of links *near* the pair again.

    The other components pay at least what they pay in the optimum. They are charged just that, and can then do
    without their links for free, which gives a lower bound. It is met unless one of their mentions is drawn into a
    near cluster. Then that component becomes near too.
    """
    component = connected(piece, piece.edges.is_link)
    regrets = Ranking().regrets(piece.edges, optimum)
    is_near = np.isin(component, component[pair])
    while True:
        found = solve(_with_links_only_of(piece, is_near))
        found = _with_bound_raised(found, int(regrets[~is_near].sum()))
        if found.labels is None:
            return found
        is_drawn_in = ~is_near & np.isin(found.labels, found.labels[is_near])
        if not is_drawn_in.any() or is_past(deadline):
            far_labels = optimum + piece.mentions  # shifted, to differ from all near ones
            return found._replace(labels=np.where(is_near, found.labels, far_labels))
        is_near |= np.isin(component, component[is_drawn_in])


def _with_links_only_of(piece: Piece, is_marked: Flags) -> Piece:
    """Lower to 0 the positive scores that unmarked mentions give their antecedents, so that these are links no more."""
    edges = piece.edges
    is_kept = is_marked[edges.right]
    return piece._replace(edges=edges._replace(apart=edges.apart * is_kept, is_link=edges.is_link & is_kept))
