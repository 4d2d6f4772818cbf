"""Solving a problem by way of its graph."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.branch_and_bound import Ingredients, Part, search
from coref_opt.solvers.graphs.from_problem import connected_within, graph_of
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.graphs.near import near_disagreements
from coref_opt.solvers.incremental.greedy import repaired
from coref_opt.solvers.outcome import INFEASIBLE, OTHER_LIMIT, OUT_OF_TIME, Outcome

Finish: TypeAlias = Callable[[Part, Ints, float], Part]
"""Goes on with a part, given `merged_into` and the deadline."""


def local_search(problem: Problem, deadline: float) -> Outcome:
    """This is how the branch and bound finds its first solution, here with more starts and no decision after."""
    return solve_on_graph(problem, deadline, Ingredients(packing=False, starts=3), 0, proves=False)


def solve_on_graph(
    problem: Problem,
    deadline: float,
    uses: Ingredients,
    effort: int,
    finish: Finish | None = None,
    *,
    proves: bool = True,
) -> Outcome:
    """Search the problem's graph with so much effort for each part, and hand unfinished parts to `finish`.

    A very large component has only its near disagreements as edges. That is a relaxation, so its bounds hold;
    those that its solution breaks are added, and it is solved again.
    """
    mentions, edges, constraints = problem.mentions, problem.edges, problem.constraints
    exclusive, bound, found = constraints.exclusive, 0, []
    graph, merged_into, cost, is_complete = graph_of(mentions, edges, constraints, exclusive)
    missing = exclusive[:0] if is_complete else near_disagreements(mentions, edges, constraints)
    while True:
        if len(missing):
            exclusive = np.concatenate([exclusive, missing])
            graph, merged_into, cost, _ = graph_of(mentions, edges, constraints, exclusive)
        gain, parts = (FORBIDDEN, []) if cost == FORBIDDEN else search(graph, merged_into, uses, effort, deadline)
        if gain == FORBIDDEN:
            return INFEASIBLE
        latest = _read_off(problem, merged_into.copy(), parts, is_complete)
        # To finish a relaxation that is known to be too loose would use up the time.
        if parts and finish is not None and not len(latest.broken) and not is_past(deadline):
            found += [latest.outcome] if latest.is_consistent and not is_complete else []
            parts.sort(key=lambda part: len(part.graph.weights))
            parts = [finish(part, merged_into, deadline) if not is_past(deadline) else part for part in parts]
            latest = _read_off(problem, merged_into, parts, is_complete)
        if any(part.upper_bound == FORBIDDEN for part in parts):
            return INFEASIBLE
        bound, missing = max(bound, cost - gain - sum(part.upper_bound for part in parts)), latest.broken
        if not len(missing) or not proves or is_past(deadline):
            break
    best = latest.outcome if latest.is_consistent else _repaired(problem, latest)
    if best.is_infeasible:
        return best
    if found:
        best = min([best, *found], key=lambda one: math.inf if one.labels is None else problem.judge.cost(one.labels))
    if not proves:
        return best._replace(is_proved=None)
    return best._replace(bound=bound, message=OUT_OF_TIME if is_past(deadline) else OTHER_LIMIT)


class _Solution(NamedTuple):
    """A solution of the graph, as a clustering of the problem."""

    labels: Ints
    is_proved: Flags | None
    broken: Ints  # the disagreeing pairs in its clusters, or some of them
    is_consistent: bool

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.labels, is_proved=self.is_proved)


def _read_off(problem: Problem, merged_into: Ints, parts: list[Part], is_complete: bool) -> _Solution:
    """Reductions and splitting keep an optimum, so all clusters outside the open parts are in one.

    In a relaxation they keep an optimum of the relaxation only. There, and where a repair is to come, a doubt
    spreads over its whole component.
    """
    edges, constraints = problem.edges, problem.constraints
    labels, broken = connected_within(merged_into, edges, constraints), constraints.exclusive[:0]
    if not is_complete:
        pairs = [breach.mentions for breach in problem.judge.breaches(labels) if breach.attribute is not None]
        broken = np.array(pairs, np.int64).reshape(-1, 2)
    in_doubt = [part.graph.names for part in parts if part.gain < part.upper_bound]
    is_consistent = not len(broken) and all(part.gain != FORBIDDEN for part in parts)
    if len(broken) >= len(labels):  # The judge may not have listed them all.
        in_doubt.append(labels)
    if is_consistent and not in_doubt:
        return _Solution(labels, None, broken, True)
    is_exact = is_complete and is_consistent
    region = merged_into if is_exact else connected_within(np.zeros_like(labels), edges, constraints)
    is_open = np.zeros(len(labels), np.bool_)
    is_open[region[np.concatenate([broken[:, 0], *in_doubt])]] = True
    return _Solution(labels, ~is_open[region], broken, is_consistent)


def _repaired(problem: Problem, broken: _Solution) -> Outcome:
    """Repair the components that are not proved."""
    found = repaired(problem, broken.labels)
    if found.labels is None or broken.is_proved is None:
        return found
    return Outcome(np.where(broken.is_proved, broken.labels, found.labels), is_proved=broken.is_proved)
