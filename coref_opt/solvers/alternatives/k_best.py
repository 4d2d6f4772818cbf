"""The k cheapest clusterings. Each component lists its own on demand (Lawler 1972), and the lists are merged.

The *gap* of a clustering is how much dearer it is than the optimum.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from numbers import Integral
from typing import NamedTuple, TypeAlias

import numpy as np

from coref_opt.compiling.clock import is_past, now
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Ints
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Result, Status, judge_labels
from coref_opt.solvers.alternatives.component_list import Alternative, ComponentList, UnprovedError
from coref_opt.solvers.alternatives.decisions import within_limit
from coref_opt.solvers.alternatives.slack import slacks, ties_within
from coref_opt.solvers.outcome import OUT_OF_TIME
from coref_opt.solvers.pieces import ComponentIndex, connected, whole
from coref_opt.solvers.registry import DEFAULT_TIME_LIMIT, EXACT_KIND, judged

_MOST_CLUSTERINGS = 1_000_000


def k_best(problem: Problem, k: int, *, time_limit: float = DEFAULT_TIME_LIMIT) -> list[Result]:
    """Return the cheapest consistent clusterings, all different, as `Result`s by rising cost.

    A clustering is listed only if each of its clusters is connected by must-links, by needs, or by pairs that the
    objective counts. One that costs more than the optimum has the status "feasible".

    Each `bound` is a proved lower bound for all clusterings not listed before it, so `bound == cost` proves the
    rank. The list is empty if the problem is infeasible.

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


def _k_best(problem: Problem, k: int, deadline: float) -> list[Result]:
    """Solve the problem, and if its optimum is proved, list the clusterings that come after it."""
    start = now()
    best = EXACT_KIND.solve(problem, deadline)
    if best.is_infeasible:
        return []
    results = [judged(problem, best, now() - start)]
    if best.labels is None or best.bound is None or results[0].status != Status.OPTIMAL:
        return results
    try:
        for gap, labels in islice(_after_optimum(problem, best.labels, k, deadline), k - 1):
            # Priced against its own lower bound, a clustering is "optimal" if the judge agrees with its gap.
            result = judge_labels(problem, labels, bound_units=best.bound + gap)
            assert result.status == Status.OPTIMAL, "the judge's price differs from that of the components"
            status = Status.FEASIBLE if gap else Status.OPTIMAL
            results.append(replace(result, status=status, seconds=now() - start))
    except UnprovedError:
        results[-1] = replace(results[-1], message=f"{OUT_OF_TIME}, so the list ends here")
    return results


def _after_optimum(problem: Problem, optimum: Ints, k: int, deadline: float) -> Iterator[Alternative]:
    """Yield the other clusterings by rising gap.

    A *slack* is a limit on the gap. A narrow one splits the problem into small components, so it is widened only when
    all within it are listed. The wider one finds those again, and they are skipped.
    """
    previous_slack = 0.0
    for slack in slacks(problem, problem.judge.cost(optimum), k):
        for alternative in _within_slack(problem, optimum, slack, deadline):
            if alternative.gap >= previous_slack:
                yield alternative
        previous_slack = slack


def _within_slack(problem: Problem, optimum: Ints, slack: float, deadline: float) -> Iterator[Alternative]:
    """Yield the other clusterings whose gap is below the slack, from a list for each component that can vary."""
    everything = whole(problem)
    is_tie = ties_within(problem.edges, slack)  # Within the slack, no other edge holds a cluster together.
    component = connected(everything, is_tie)
    optimum = connected(everything, is_tie, optimum)
    index = ComponentIndex(everything, component)
    lists = []
    for label in np.flatnonzero(np.bincount(component) > 1).tolist():
        if is_past(deadline):
            raise UnprovedError
        lists.append(ComponentList(problem, index.piece_of(label), optimum, slack, deadline))
    return _merged(lists, optimum, slack, deadline)


_Departure: TypeAlias = tuple[int, int]
"""A component, and the rank in its list of the clustering that it takes. Rank 0 would be the optimum's."""


class _Combination(NamedTuple):
    """A clustering of the whole problem, told by the components in which it departs from the optimum."""

    lower_bound: float  # on its gap
    earlier_gap: int  # the gap of all departures but the last
    departures: tuple[_Departure, ...]  # by rising component


def _merged(lists: list[ComponentList], optimum: Ints, slack: float, deadline: float) -> Iterator[Alternative]:
    """Yield the combinations of the components' clusterings by rising gap, which is the sum of their gaps.

    The heap is ordered by lower bounds. A component's list is extended only while the heap's top waits for it, and
    the top is yielded once its bound is its true gap, since nothing else can then be cheaper.
    """
    heap = [_Combination(0, 0, ((component, 1),)) for component in range(len(lists))]
    while heap:
        if is_past(deadline):
            raise UnprovedError
        top = heap[0]
        component, rank = top.departures[-1]
        lower_bound = top.earlier_gap + lists[component].least_gap(rank)
        if lower_bound >= slack:
            heapq.heappop(heap)
        elif lower_bound > top.lower_bound:
            heapq.heapreplace(heap, _Combination(lower_bound, top.earlier_gap, top.departures))
        elif rank == len(lists[component].found):
            lists[component].advance(deadline)
        else:
            gap = int(lower_bound)
            yield Alternative(gap, _labels_with(top.departures, lists, optimum))
            heapq.heappop(heap)
            for successor in _successors(top, gap, lists):
                heapq.heappush(heap, successor)


def _successors(combination: _Combination, gap: int, lists: list[ComponentList]) -> Iterator[_Combination]:
    """Yield the combination with the next rank in its last departure, and those that also depart in a later component.

    None is cheaper than this one, and each combination of several departures or of a later rank succeeds exactly one.
    """
    departures = combination.departures
    component, rank = departures[-1]
    yield _Combination(gap, combination.earlier_gap, (*departures[:-1], (component, rank + 1)))
    for later in range(component + 1, len(lists)):
        yield _Combination(gap + lists[later].least_gap(1), gap, (*departures, (later, 1)))


def _labels_with(departures: tuple[_Departure, ...], lists: list[ComponentList], optimum: Ints) -> Ints:
    """Return the optimum, with the clustering of each departing component replaced."""
    labels = optimum.copy()
    for component, rank in departures:
        members = lists[component].members
        labels[members] = members[lists[component].found[rank].labels]
    return labels
