"""How sure the optimum is of a pair: how much dearer it is to decide the pair otherwise.

That amount is the pair's *margin*. In a large component only a *neighbourhood* of the pair is solved again. It is made
of *cores*: sets of mentions that cannot pay less than in the optimum, even when they are solved alone.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.plumbing.errors import InputError
from coref_opt.problem import validation
from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem
from coref_opt.solvers.alternatives.decisions import solve_otherwise, solve_piece, within_limit
from coref_opt.solvers.alternatives.neighbourhoods import Neighbourhoods, suits_neighbourhoods
from coref_opt.solvers.alternatives.ranked_neighbourhoods import RankedNeighbourhoods, suits_ranked_neighbourhoods
from coref_opt.solvers.outcome import Outcome
from coref_opt.solvers.pieces import ComponentIndex, Piece, connected, whole
from coref_opt.solvers.registry import DEFAULT_TIME_LIMIT


class Margins(dict[tuple[int, int], float]):
    """A margin for each pair. For those in the set `unproved` the time ran out, and the value is a lower bound."""

    def __init__(self) -> None:
        self.unproved: set[tuple[int, int]] = set()

    def __repr__(self) -> str:
        entries = []
        for pair, margin in self.items():
            qualifier = "at least " if pair in self.unproved else ""
            entries.append(f"{pair}: {qualifier}{margin}")
        return "{" + ", ".join(entries) + "}"


def margins(
    problem: Problem, pairs: Iterable[Iterable[int]] | None = None, *, time_limit: float = DEFAULT_TIME_LIMIT
) -> Margins:
    """Return each pair's margin: how much the lowest cost rises if the pair is decided the other way.

    For a pair that the optimum joins, that means keeping it apart, and the reverse. All constraints are still kept.

    The result is a dictionary from `(i, j)`, i < j, to a cost: 0 for a tie, and `inf` if the pair cannot be decided
    otherwise. Its attribute `unproved` is the set of pairs for which the time ran out. Their values are proved
    lower bounds.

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
    """Start each pair at the lower bound 0, and prove its margin if there is time."""
    result = Margins()
    for i, j in _wanted_pairs(problem, listed).tolist():
        result[i, j] = 0.0
        result.unproved.add((i, j))
    solver = _MarginSolver(problem, deadline)
    # Small components go first, so that one hard one does not take the time of all.
    for pair in sorted(result, key=solver.mentions_involved):
        if is_past(deadline):
            return result
        margin = solver.margin(pair)
        result[pair] = margin.lower_bound
        if margin.is_proved:
            result.unproved.remove(pair)
    solver.check_feasible()
    return result


def _wanted_pairs(problem: Problem, listed: list[Iterable[int]] | None) -> Ints:
    """Return the listed pairs, checked. Without a list, pair each mention with its best-scored earlier one."""
    if listed is not None:
        return validation.mention_pairs("pairs", listed, problem.mentions)
    scores = problem.scores
    scored_pairs = np.column_stack([scores.left, scores.right])
    return scored_pairs[scores.best_of_each(scores.values)]


class _Margin(NamedTuple):
    """What is known of a pair's margin."""

    lower_bound: float
    is_proved: bool  # The lower bound is the margin.


class _MarginSolver:
    """Deciding a pair changes nothing outside the components of its two mentions, so only these are solved."""

    def __init__(self, problem: Problem, deadline: float) -> None:
        self._problem = problem
        self._deadline = deadline
        self._is_ranked = suits_ranked_neighbourhoods(problem)
        self._component = connected(whole(problem), problem.is_tie)
        self._sizes = np.bincount(self._component)
        self._index = ComponentIndex(whole(problem), self._component)
        self._optima: dict[frozenset[int], tuple[Piece, Outcome]] = {}
        self._is_learnt: dict[int, bool] = {}  # by component

    def mentions_involved(self, pair: tuple[int, int]) -> int:
        """Add up the sizes of the components of the pair's two mentions."""
        return sum(map(self._size_of_component, pair))

    def margin(self, pair: tuple[int, int]) -> _Margin:
        """Solve the pair's components again with the pair decided otherwise: if they are large, only near it."""
        in_largest = max(pair, key=self._size_of_component)
        size = self._size_of_component(in_largest)
        if not (self._is_ranked or suits_neighbourhoods(self._problem, size)):
            return self._margin_in_components(pair)
        if not all(map(self._learn_optimum_around, pair)):
            return _Margin(0.0, is_proved=False)
        if self._neighbourhoods.size_of_core(in_largest) == size:  # No neighbourhood is smaller than the component.
            return self._margin_in_components(pair)
        change = self._neighbourhoods.otherwise(np.array(pair), self._deadline)
        return _Margin(change.least_gap / UNITS, change.is_proved)

    def _size_of_component(self, mention: int) -> int:
        """Count the mentions of this one's component."""
        return int(self._sizes[self._component[mention]])

    @cached_property
    def _neighbourhoods(self) -> Neighbourhoods | RankedNeighbourhoods:
        """The solver of neighbourhoods that suits the objective. It is made when the first pair needs it."""
        if self._is_ranked:
            return RankedNeighbourhoods(whole(self._problem))
        return Neighbourhoods(self._problem, whole(self._problem))

    def _learn_optimum_around(self, mention: int) -> bool:
        """Hand the neighbourhoods the optimum of a mention's component, once. Tell whether it could be proved."""
        component = int(self._component[mention])
        if component not in self._is_learnt:
            piece, best = self._optimum_around(mention)
            self._is_learnt[component] = False
            if best.labels is not None and best.bound == self._cost(piece, best):
                self._neighbourhoods.learn(piece, best.labels, self._deadline)
                self._is_learnt[component] = True
        return self._is_learnt[component]

    def _margin_in_components(self, pair: tuple[int, int]) -> _Margin:
        """Solve the pair's components as a whole with the pair decided otherwise, and compare with their optimum.

        If that optimum is not proved, all that is known is that the margin is at least 0.
        """
        piece, best = self._optimum_around(*pair)
        if best.labels is None or best.bound is None or best.bound != self._cost(piece, best):
            return _Margin(0.0, is_proved=False)
        pair_in_piece = np.searchsorted(piece.members, pair)
        other = solve_otherwise(self._problem, piece, best.labels, pair_in_piece, self._deadline)
        if other.is_infeasible:
            return _Margin(math.inf, is_proved=True)
        gap = max((other.bound or 0) - best.bound, 0)
        # The optimum's cost is a lower bound too, so a tie with it needs no further proof.
        is_proved = self._cost(piece, other) in (other.bound, best.bound)
        return _Margin(gap / UNITS, is_proved)

    def check_feasible(self) -> None:
        """Raise if a component has no solution, while there is time. Only must-links and needs can cause that."""
        for mention in whole(self._problem).forcing_mentions().tolist():
            if is_past(self._deadline):
                return
            self._optimum_around(mention)

    def _optimum_around(self, *mentions: int) -> tuple[Piece, Outcome]:
        """Return the piece of these mentions' components, and its solution. Each piece is solved once."""
        labels = frozenset(int(self._component[mention]) for mention in mentions)
        if labels not in self._optima:
            piece = self._index.piece_of(*labels)
            found = solve_piece(self._problem, piece, self._deadline)
            if found.is_infeasible:
                raise InputError("no clustering keeps all constraints, so there is no optimum to take margins from")
            self._optima[labels] = (piece, found)
        return self._optima[labels]

    def _cost(self, piece: Piece, found: Outcome) -> int | None:
        """Price the clustering that was found, if there is one."""
        if found.labels is None:
            return None
        return self._problem.judge.objective.cost(piece.edges, found.labels)
