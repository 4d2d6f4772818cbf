"""The k cheapest clusterings. Each component lists its own on demand (Lawler 1972), and the lists are merged."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from numbers import Integral
from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past, now
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Edges, Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Result, Status, judge_labels
from coref_opt.solvers.alternatives.decisions import solve_piece, within_limit
from coref_opt.solvers.alternatives.slack import slacks, ties_within
from coref_opt.solvers.alternatives.subspaces import deciding_edges
from coref_opt.solvers.outcome import INFEASIBLE, OUT_OF_TIME, Outcome
from coref_opt.solvers.pieces import NO_PAIRS, Cutter, Piece, connected, least_cost, whole
from coref_opt.solvers.ranking.search import Found, Search
from coref_opt.solvers.registry import DEFAULT_TIME_LIMIT, EXACT_KIND, judged

_MOST_CLUSTERINGS = 1_000_000


def k_best(problem: Problem, k: int, *, time_limit: float = DEFAULT_TIME_LIMIT) -> list[Result]:
    """Return the cheapest consistent clusterings, all different, as `Result`s by rising cost.

    Only clusterings count whose clusters hang together by pairs that count, must-links or needs. Those that are dearer
    than the optimum are "feasible". Each `bound` is a proved floor for all clusterings not listed before it, so
    `bound == cost` proves the rank. The list is empty if the problem is infeasible.

    Args:
        problem: It is solved under its own objective and threshold.
        k: How many, from 1 to a million. Fewer come if there are no more.
        time_limit: In seconds. When they are up, the list ends early, and the `message` of its last entry says so.

    >>> problem = Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)])
    >>> [(result.cost, result.clusters) for result in k_best(problem, 5)]
    [(0.9, [[0, 1], [2]]), (1.1, [[0], [1, 2]]), (1.7, [[0], [1], [2]])]
    """
    if isinstance(k, bool) or not isinstance(k, Integral) or not 1 <= k <= _MOST_CLUSTERINGS:
        raise InputError(f"k must be a whole number from 1 to {_MOST_CLUSTERINGS:,}, not {k!r}")
    return within_limit("k_best", problem, time_limit, partial(_k_best, problem, k))


class _UnprovedError(Exception):
    """The next clustering could not be proved to be the next."""


def _k_best(problem: Problem, k: int, deadline: float) -> list[Result]:
    start, best = now(), EXACT_KIND.solve(problem, deadline)
    results = [judged(problem, best, now() - start)]
    if best.labels is None or best.bound is None or results[0].status != Status.OPTIMAL:
        return [] if best.is_infeasible else results
    try:
        for _, (gap, labels) in zip(range(k - 1), _others(problem, best.labels, k, deadline), strict=False):
            result = judge_labels(problem, labels, bound_units=best.bound + gap)
            assert result.status == Status.OPTIMAL, "the judge's price differs from that of the components"
            status = Status.FEASIBLE if gap else Status.OPTIMAL
            results.append(replace(result, status=status, seconds=now() - start))
    except _UnprovedError:
        results[-1] = replace(results[-1], message=f"{OUT_OF_TIME}, so the list ends here")
    return results


def _others(problem: Problem, optimum: Ints, k: int, deadline: float) -> Iterator[tuple[int, Ints]]:
    """Yield the clusterings after the optimum, each with how much dearer it is."""
    listed_below = 0.0
    for slack in slacks(problem, problem.judge.cost(optimum), k):
        yield from (found for found in _within(slack, problem, optimum, deadline) if found[0] >= listed_below)
        listed_below = slack


def _within(slack: float, problem: Problem, optimum: Ints, deadline: float) -> Iterator[tuple[int, Ints]]:
    """Yield those that are dearer by less than the slack.

    A clustering is told by the components in which it departs from the optimum, and by its rank in each. From it come
    those with the next rank in its last such component, and those that also depart in a later one.
    """
    everything, is_tie = whole(problem), ties_within(problem.edges, slack)
    component, optimum = connected(everything, is_tie), connected(everything, is_tie, optimum)
    pieces = map(Cutter(everything, component).cut, np.flatnonzero(np.bincount(component) > 1).tolist())
    lists = [_Ranked(problem, piece, optimum, slack) for piece in pieces]
    # An entry is a floor for the gap, the gap without the last departure, and the departures.
    heap: list[tuple[float, int, tuple[tuple[int, int], ...]]] = [(0, 0, ((place, 1),)) for place in range(len(lists))]
    while heap:
        if is_past(deadline):
            raise _UnprovedError
        floor, before, departures = heap[0]
        place, rank = departures[-1]
        gap = before + lists[place].floor(rank)
        if gap >= slack:
            heapq.heappop(heap)
        elif gap > floor:
            heapq.heapreplace(heap, (gap, before, departures))
        elif rank == len(lists[place].found):
            lists[place].step(deadline)
        else:
            labels = optimum.copy()
            for changed, its_rank in departures:
                members = lists[changed].piece.members
                labels[members] = members[lists[changed].found[its_rank][1]]
            yield int(gap), labels
            heapq.heapreplace(heap, (gap, before, (*departures[:-1], (place, rank + 1))))
            for later in range(place + 1, len(lists)):
                heapq.heappush(heap, (gap + lists[later].floor(1), int(gap), (*departures, (later, 1))))


class _Subspace(NamedTuple):
    """The clusterings that keep these decisions, and the cheapest of them once it is known."""

    together: Ints
    apart: Ints
    labels: Ints


class _Ranked:
    """The clusterings of one component by rising cost. Each one found splits its subspace into smaller ones."""

    def __init__(self, problem: Problem, piece: Piece, optimum: Ints, slack: float) -> None:
        # Under `ranking`, no mention floats or takes a pair that is no tie, within a slack.
        self._is_forest = slack < math.inf and isinstance(problem.judge.objective, Ranking)
        if self._is_forest:
            is_tie = ties_within(piece.edges, slack)
            piece = piece._replace(edges=Edges._make(column[is_tie] for column in piece.edges))
        self._problem, self.piece, self._slack, self._age = problem, piece, slack, count()
        labels = np.searchsorted(piece.members, optimum[piece.members])
        self._optimum, self._least = problem.judge.objective.cost(piece.edges, labels), least_cost(piece.edges)
        self._losses = _losses(problem, piece.edges, piece.mentions)
        self.found: list[tuple[int, Ints]] = []
        # A subspace that is not solved yet is its parent's, with so many of the deciding edges kept and the next not.
        self._open: list[tuple[int, bool, int, _Subspace, Ints, int]] = []
        self._accept(0, _Subspace(NO_PAIRS, NO_PAIRS, labels))

    def floor(self, rank: int) -> float:
        """Return a floor for the gap of a clustering that is found, or is the next to be."""
        if rank < len(self.found):
            return self.found[rank][0]
        return self._open[0][0] if self._open else math.inf

    def step(self, deadline: float) -> None:
        gap, is_unsolved, _, space, deciding, kept = heapq.heappop(self._open)
        if not is_unsolved:
            return self._accept(gap, space)
        edges, objective = self.piece.edges, self._problem.judge.objective
        pairs = np.column_stack([edges.left[deciding[: kept + 1]], edges.right[deciding[: kept + 1]]])
        is_together = space.labels[pairs[:, 0]] == space.labels[pairs[:, 1]]
        is_together[kept] ^= True
        together, apart = (
            np.concatenate([space.together, pairs[is_together]]),
            np.concatenate([space.apart, pairs[~is_together]]),
        )
        found = self._solve(together, apart, deadline)
        if found.is_infeasible:
            return None
        if found.labels is None or found.bound != objective.cost(edges, found.labels):
            raise _UnprovedError
        solved = _Subspace(together, apart, found.labels)
        return heapq.heappush(self._open, (found.bound - self._optimum, False, next(self._age), solved, deciding, 0))

    def _solve(self, together: Ints, apart: Ints, deadline: float) -> Outcome:
        if not self._is_forest:
            return solve_piece(self._problem, self.piece, deadline, together, apart)
        ceiling = Found(self.found[0][1], self._optimum + int(self._slack))
        found = Search(self.piece.deciding(together, apart), ceiling, deadline, may_float=False).run()
        if found.cost == ceiling.cost:
            return INFEASIBLE if found.bound == ceiling.cost else Outcome()
        return Outcome(found.labels, found.bound)

    def _accept(self, gap: int, space: _Subspace) -> None:
        edges = self.piece.edges._replace(counts=ties_within(self.piece.edges, self._slack))
        labels = connected(self.piece, edges.counts, space.labels)
        self.found.append((gap, labels))
        losses = np.where(labels[edges.left] == labels[edges.right], *self._losses)
        order = np.argsort(-losses, kind="stable")
        deciding = deciding_edges(edges, self.piece.constraints, labels, order, space.together, space.apart)
        space = space._replace(labels=labels)
        for kept, floor in enumerate((self._least + losses[deciding] - self._optimum).clip(min=gap).tolist()):
            heapq.heappush(self._open, (floor, True, next(self._age), space, deciding, kept))


def _losses(problem: Problem, edges: Edges, mentions: int) -> tuple[Ints, Ints]:
    """Return what a clustering pays at least, above `least_cost`, if it has an edge apart, and if together."""
    scores = edges.apart - edges.together
    if not isinstance(problem.judge.objective, Ranking):
        return scores.clip(min=0), (-scores).clip(min=0)
    # The later mention does without this antecedent, or without opening a cluster.
    order = np.lexsort((scores, edges.right))
    is_top = np.diff(edges.right[order], append=-1) != 0
    top, runner_up = np.zeros(mentions, np.int64), np.zeros(mentions, np.int64)
    top[edges.right[order[is_top]]] = scores[order[is_top]]
    np.maximum.at(runner_up, edges.right[order[~is_top]], scores[order[~is_top]])
    return (scores - runner_up[edges.right]).clip(min=0), (-top[edges.right]).clip(min=0)
