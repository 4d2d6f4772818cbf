"""Why a problem is infeasible: a few constraints that cannot all hold."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations

from coref_opt.analysis.constraints import Exclusions
from coref_opt.problem.constraints import Constraint
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Status
from coref_opt.solvers.registry import solve

_SECONDS_PER_TRIAL = 10


def find_conflict(problem: Problem) -> list[Constraint]:
    """Return constraints of an infeasible problem that conflict, though any but one of them can hold.

    Should a trial run out of time, the set still conflicts, but may be larger than it has to be.
    """
    joining = [Constraint("must_link", pair) for pair in problem.must_link]
    joining += [Constraint("needs", (mention, *candidates)) for mention, candidates in problem.needs]
    # Agreement stands for very many pairs, so they are written out only once few mentions are left.
    exclusive = [Constraint("exclusive", pair) for pair in problem.exclusive]
    joining = _shrunk(joining, lambda kept: _is_infeasible(kept, exclusive, agreeing_as=problem))
    exclusions = Exclusions(problem)
    parting = [
        constraint
        for one, other in combinations(_mentions_of(joining), 2)
        for constraint in exclusions.between([one], [other])
    ]
    return joining + _shrunk(parting, lambda kept: _is_infeasible(joining, kept))


def _shrunk(constraints: list[Constraint], conflicts: Callable[[list[Constraint]], bool]) -> list[Constraint]:
    """Drop ever shorter runs of constraints, as long as the rest is proved to conflict."""
    run = len(constraints)
    while run > 1:
        run, start = (run + 1) // 2, 0
        while start < len(constraints):
            rest = constraints[:start] + constraints[start + run :]
            if rest and conflicts(rest):
                constraints = rest
            else:
                start += run
    return constraints


def _is_infeasible(
    joining: Sequence[Constraint], parting: Sequence[Constraint], agreeing_as: Problem | None = None
) -> bool:
    """Solve for the mentions that something joins, at no cost. All others can stay alone."""
    number = {mention: new for new, mention in enumerate(_mentions_of(joining))}
    renumbered = [(kind, [number[mention] for mention in mentions]) for kind, mentions, _ in joining]
    needs = [(mentions[0], mentions[1:]) for kind, mentions in renumbered if kind == "needs"]
    needed = {(min(mention, other), max(mention, other)) for mention, others in needs for other in others}
    columns = agreeing_as.agree if agreeing_as else {}
    trial = Problem(
        len(number),
        weights=[(one, other, 0.0) for one, other in needed],
        must_link=[mentions for kind, mentions in renumbered if kind == "must_link"],
        needs=needs,
        exclusive=[(number[i], number[j]) for _, (i, j), _ in parting if i in number and j in number],
        agree={attribute: [column[mention] for mention in number] for attribute, column in columns.items()},
    )
    return solve(trial, time_limit=_SECONDS_PER_TRIAL).status == Status.INFEASIBLE


def _mentions_of(constraints: Sequence[Constraint]) -> list[int]:
    return sorted({mention for constraint in constraints for mention in constraint.mentions})
