"""How sure the optimum is of a pair: how much dearer it is to decide the pair otherwise."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cache, partial

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.plumbing.errors import InputError
from coref_opt.problem import validation
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem
from coref_opt.solvers.alternatives.decisions import solve_otherwise, solve_piece, within_limit
from coref_opt.solvers.outcome import Outcome
from coref_opt.solvers.pieces import Cutter, Piece, connected, whole
from coref_opt.solvers.registry import DEFAULT_TIME_LIMIT


class Margins(dict[tuple[int, int], float]):
    """A margin for each pair. For the pairs in the set `unproved` the time ran out, and the value is only a floor."""

    def __init__(self) -> None:
        self.unproved: set[tuple[int, int]] = set()

    def __repr__(self) -> str:
        shown = (f"{pair}: {'at least ' * (pair in self.unproved)}{margin}" for pair, margin in self.items())
        return f"{{{', '.join(shown)}}}"


def margins(
    problem: Problem, pairs: Iterable[Iterable[int]] | None = None, *, time_limit: float = DEFAULT_TIME_LIMIT
) -> Margins:
    """Return, for each pair, how much dearer the best consistent clustering is that decides it unlike the optimum.

    The result is a dictionary from `(i, j)`, i < j, to a cost: 0 for a tie, and `inf` if the pair cannot be decided
    otherwise. Its attribute `unproved` is the set of pairs for which the time ran out; their values are proved floors.

    Args:
        problem: It is solved under its own objective and threshold. One that is infeasible raises `InputError`.
        pairs: Any pairs of mentions, scored or not. By default, each mention with its best-scored earlier one.
        time_limit: In seconds, for all pairs together.

    >>> margins(Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)]), [(0, 1), (0, 2)])
    {(0, 1): 0.2, (0, 2): inf}
    """
    listed = None if pairs is None else validation.items("pairs", pairs)
    return within_limit("margins", problem, time_limit, partial(_margins, problem, listed))


def _margins(problem: Problem, listed: list[Iterable[int]] | None, deadline: float) -> Margins:
    if listed is None:
        scores = problem.scores
        pairs = np.column_stack([scores.left, scores.right])[scores.best_of_each(scores.values)]
    else:
        pairs = validation.mention_pairs("pairs", listed, problem.mentions)
    everything = whole(problem)
    component = connected(everything, problem.is_tie)
    cutter = Cutter(everything, component)

    @cache
    def solved(labels: frozenset[int]) -> tuple[Piece, Outcome]:
        piece = cutter.cut(*labels)
        found = solve_piece(problem, piece, deadline)
        if found.is_infeasible:
            raise InputError("no clustering keeps all constraints, so there is no optimum to take margins from")
        return piece, found

    result, sizes = Margins(), np.bincount(component)
    result.update(dict.fromkeys(map(tuple, pairs.tolist()), 0.0))
    result.unproved.update(result)
    # Small components go first, so that one hard one does not take the time of all.
    for i, j in sorted(result, key=lambda pair: sizes[component[pair[0]]] + sizes[component[pair[1]]]):
        if is_past(deadline):
            return result
        piece, best = solved(frozenset((int(component[i]), int(component[j]))))
        if best.labels is None or best.bound != problem.judge.objective.cost(piece.edges, best.labels):
            continue
        other = solve_otherwise(problem, piece, best.labels, np.searchsorted(piece.members, [i, j]), deadline)
        result[i, j] = math.inf if other.is_infeasible else max((other.bound or 0) - best.bound, 0) / UNITS
        cost = None if other.labels is None else problem.judge.objective.cost(piece.edges, other.labels)
        if other.is_infeasible or cost in (other.bound, best.bound):
            result.unproved.remove((i, j))
    # Only must-links and needs can leave a problem without a solution.
    for label in set(component[np.append(problem.constraints.must_link[:, 0], problem.constraints.needs.mentions)]):
        if not is_past(deadline):
            solved(frozenset([int(label)]))
    return result
