"""Why a problem is infeasible: a few constraints that cannot all hold."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, combinations
from typing import Any, TypeVar

import numpy as np

from coref_opt.analysis.constraints import Exclusions
from coref_opt.problem.constraints import Constraint
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Status
from coref_opt.solvers.registry import solve

Demand = TypeVar("Demand")

_SECONDS_PER_TRIAL = 10


def find_conflict(problem: Problem) -> list[Constraint]:
    """Return constraints of an infeasible problem that conflict, though any but one of them can hold.

    Should a trial run out of time, the set still conflicts, but may be larger than it has to be.
    """
    joining = _joining(problem)
    # Agreement stands for very many pairs, so they are written out only once few mentions are left.
    exclusive = _exclusive(problem)
    joining = shrunk(joining, lambda kept: _is_infeasible(problem, kept, exclusive, with_columns=True))
    if _is_infeasible(problem, joining, []):
        return joining
    exclusions = Exclusions(problem)
    parting = [
        constraint
        for one, other in combinations(_involved(problem, joining), 2)
        for constraint in exclusions.between([one], [other])
    ]
    return joining + shrunk(parting, lambda kept: _is_infeasible(problem, joining, kept))


def is_infeasible(problem: Problem) -> bool:
    """Tell whether it is proved that no clustering keeps all constraints. Costs play no part, so this is quick."""
    return _is_infeasible(problem, _joining(problem), _exclusive(problem), with_columns=True)


def _joining(problem: Problem) -> list[Constraint]:
    """Return the constraints that can force mentions together."""
    joining = [Constraint("must_link", pair) for pair in problem.must_link]
    joining += [Constraint("needs", (mention, *candidates)) for mention, candidates in problem.needs]
    joining += [Constraint("need_anchor", (mention,)) for mention in problem.need_anchor]
    return joining


def _exclusive(problem: Problem) -> list[Constraint]:
    return [Constraint("exclusive", pair) for pair in problem.exclusive]


def shrunk(constraints: list[Demand], conflicts: Callable[[list[Demand]], bool]) -> list[Demand]:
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
    problem: Problem, joining: Sequence[Constraint], parting: Sequence[Constraint], with_columns: bool = False
) -> bool:
    """Solve for the mentions that something joins, at no cost. All others can stay alone."""
    number = {mention: new for new, mention in enumerate(_involved(problem, joining))}
    stated: dict[str, list[list[int]]] = defaultdict(list)
    for kind, mentions, _ in joining:
        stated[kind].append([number[mention] for mention in mentions])
    ties = [(mention, other) for mention, *others in stated["needs"] for other in others]
    ties += [(number[i], number[j]) for i, j in _anchoring_ties(problem, joining)]

    def narrowed(columns: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
        return {name: [column[mention] for mention in number] for name, column in columns.items() if with_columns}

    trial = Problem(
        len(number),
        weights=[(one, other, 0.0) for one, other in ties],
        must_link=stated["must_link"],
        needs=[(mention, others) for mention, *others in stated["needs"]],
        need_anchor=[mention for (mention,) in stated["need_anchor"]],
        exclusive=[(number[i], number[j]) for _, (i, j), _ in parting if i in number and j in number],
        agree=narrowed(problem.agree),
        distinct=narrowed(problem.distinct),
    )
    return solve(trial, time_limit=_SECONDS_PER_TRIAL).status == Status.INFEASIBLE


def _involved(problem: Problem, joining: Sequence[Constraint]) -> list[int]:
    return sorted({*chain(*(constraint.mentions for constraint in joining), *_anchoring_ties(problem, joining))})


def _anchoring_ties(problem: Problem, joining: Sequence[Constraint]) -> list[list[int]]:
    """Return the pairs by which the mentions that need an anchor could reach one."""
    in_need = [mentions[0] for kind, mentions, _ in joining if kind == "need_anchor"]
    if not in_need:
        return []
    ties = problem.ties()
    return list(ties[np.isin(ties, in_need).any(axis=1)].tolist())
