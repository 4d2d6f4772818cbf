"""The optimum of a piece once some of its pairs are decided."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import timed
from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers import anchors
from coref_opt.solvers.alternatives.slack import may_be_parted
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


def solve_otherwise(problem: Problem, piece: Piece, optimum: Ints, pair: Ints, deadline: float) -> Outcome:
    """Solve a piece with one pair decided unlike in its optimum.

    Under `ranking` a piece is often the whole text, and only the components of links near the pair are solved again.
    The others keep their optimum's cost and get their links for free, which gives a floor. It is met unless one of
    their mentions is drawn in, and then that component is solved again too.
    """
    decision = {"apart" if optimum[pair[0]] == optimum[pair[1]] else "together": pair[None]}
    if not (isinstance(problem.judge.objective, Ranking) and may_be_parted(problem)):
        return solve_piece(problem, piece, deadline, **decision)
    edges, component = piece.edges, connected(piece, piece.edges.is_link)
    is_near, regrets = np.isin(component, component[pair]), Ranking().regrets(edges, optimum)
    while True:
        eased = edges._replace(apart=edges.apart * is_near[edges.right], is_link=edges.is_link & is_near[edges.right])
        found = solve_piece(problem, piece._replace(edges=eased), deadline, **decision)
        found = found._replace(bound=(found.bound or 0) + int(regrets[~is_near].sum()))
        if found.labels is None:
            return found
        is_drawn_in = np.isin(found.labels, found.labels[is_near]) & ~is_near
        if not is_drawn_in.any() or is_past(deadline):
            return found._replace(labels=np.where(is_near, found.labels, optimum + piece.mentions))
        is_near |= np.isin(component, component[is_drawn_in])
