"""Solving a problem by way of its graph.

A very large component has only its near disagreements as edges, so the graph is not *complete*. It is then a
relaxation: its bounds hold, but its solution may break a disagreement. Those are added, and it is solved again.
The same goes for unlisted pairs that have a cost: those that a solution joins are added.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.branch_and_bound import Ingredients, Part, search
from coref_opt.solvers.graphs.charges import Charges
from coref_opt.solvers.graphs.from_problem import connected_within, graph_of
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.graphs.near import near_disagreements
from coref_opt.solvers.graphs.rounds import StartSearch, searched_in_rounds
from coref_opt.solvers.incremental.average_link import average_link
from coref_opt.solvers.incremental.greedy import repaired
from coref_opt.solvers.outcome import INFEASIBLE, OTHER_LIMIT, OUT_OF_TIME, Outcome, cheapest

_SECONDS_OF_GRACE = 0.5  # for a fallback, without which one huge cluster might be the answer


class _ProblemGraph:
    """A problem's graph with its solution, `merged_into`. Both start afresh when more pairs are added."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._exclusive = problem.constraints.exclusive
        self._charges: Charges | None = None
        self._build()
        if self.is_complete:
            return
        if problem.agree or problem.distinct:
            near = near_disagreements(problem.mentions, problem.edges, problem.constraints)
            self._exclusive = np.concatenate([self._exclusive, near])
        if problem.edges.unlisted > 0:
            self._charges = Charges(problem)
        self._build()

    def undercharged(self, labels: Ints) -> Ints:
        """Return the mentions whose cluster has an unlisted pair that costs something, but not in the graph."""
        if self._charges is None:
            return np.empty(0, np.int64)
        return self._charges.undercharged(labels)

    def tighten(self, solution: _Solution, deadline: float) -> bool:
        """Add the pairs that the solution has got away with. Tell whether there was room for any."""
        has_charged = self._charges is not None and self._charges.add(solution.labels, deadline)
        if not has_charged and len(solution.broken) == 0:
            return False
        self._exclusive = np.concatenate([self._exclusive, solution.broken])
        self._build()
        return True

    def _build(self) -> None:
        problem = self.problem
        edges = problem.edges if self._charges is None else self._charges.edges()
        built = graph_of(problem.mentions, edges, problem.constraints, self._exclusive)
        self.graph, self.merged_into, self.cost_of_singletons, self.is_complete = built


class _Solution(NamedTuple):
    """A solution of the graph, as a clustering of the problem."""

    labels: Ints
    is_proved: Flags | None  # by mention: whether its cluster is in an optimum; None if all are
    broken: Ints  # the disagreeing pairs in its clusters, or some of them
    is_consistent: bool
    is_undercharged: bool  # whether it costs more than the graph says

    @property
    def is_too_loose(self) -> bool:
        """Whether it gains by pairs that the graph lacks."""
        return len(self.broken) > 0 or self.is_undercharged

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.labels, is_proved=self.is_proved)


def local_search(problem: Problem, deadline: float) -> Outcome:
    """This is how the branch and bound finds its first solution, here with more starts and no decision after."""
    return solve_on_graph(problem, deadline, Ingredients(packing=False, starts=3), 0, proves=False)


def solve_on_graph(
    problem: Problem,
    deadline: float,
    uses: Ingredients,
    effort: int,
    finish: StartSearch | None = None,
    *,
    proves: bool = True,
) -> Outcome:
    """Search the problem's graph with so much effort for each part, and go on with unfinished parts by `finish`.

    Each graph whose solution gains by pairs that the graph lacks is followed by one that has them.
    """
    model = _ProblemGraph(problem)
    lower_bound = 0
    fallbacks = []  # Finishing a relaxation may turn a consistent clustering into one that is not.
    while True:
        if model.cost_of_singletons == FORBIDDEN:
            return INFEASIBLE
        settled_gain, parts = search(model.graph, model.merged_into, uses, effort, deadline)
        if settled_gain == FORBIDDEN:
            return INFEASIBLE
        solution = _read_off(model, parts)

        # To finish a relaxation that is too loose would use up the time.
        if parts and finish is not None and not solution.is_too_loose and not is_past(deadline):
            if solution.is_consistent and not model.is_complete:
                fallbacks.append(solution.outcome)
            parts = searched_in_rounds(parts, finish, model.merged_into, deadline)
            solution = _read_off(model, parts)

        if any(part.upper_bound == FORBIDDEN for part in parts):
            return INFEASIBLE
        most_gain = settled_gain + sum(part.upper_bound for part in parts)
        lower_bound = max(lower_bound, model.cost_of_singletons - most_gain)
        wants_more_pairs = solution.is_too_loose if proves else solution.is_undercharged
        if not wants_more_pairs or is_past(deadline) or not model.tighten(solution, deadline):
            break

    best = solution.outcome if solution.is_consistent else _where_unproved(solution, repaired(problem, solution.labels))
    if best.is_infeasible:
        return best
    if solution.is_undercharged:
        fallbacks.append(_where_unproved(solution, average_link(problem, deadline + _SECONDS_OF_GRACE)))
    if fallbacks:
        best = cheapest(problem, [best, *fallbacks])
    if not proves:
        return best._replace(is_proved=None)
    why_unproved = OUT_OF_TIME if is_past(deadline) else OTHER_LIMIT  # It is shown only if the bound leaves a gap.
    return best._replace(bound=lower_bound, message=why_unproved)


def _read_off(model: _ProblemGraph, parts: list[Part]) -> _Solution:
    """Return the graph's current solution as clusters, and say which of them are proved.

    Reductions and splitting keep an optimum, so all clusters outside the open parts are in one. In a relaxation
    they keep an optimum of the relaxation only. There, and where a repair is to come, a doubt spreads over its
    whole component.
    """
    problem = model.problem
    cluster_of = model.merged_into.copy()
    labels = connected_within(cluster_of, problem.edges, problem.constraints)  # This also flattens `cluster_of`.
    broken = np.empty((0, 2), np.int64) if model.is_complete else _broken_disagreements(problem, labels)
    is_consistent = len(broken) == 0 and all(part.gain != FORBIDDEN for part in parts)

    in_doubt = [part.graph.names for part in parts if part.gain < part.upper_bound]
    undercharged = model.undercharged(labels)
    is_undercharged = len(undercharged) > 0
    if is_consistent and not in_doubt and not is_undercharged:
        return _Solution(labels, None, broken, is_consistent, is_undercharged)
    in_doubt.append(undercharged)
    in_doubt.append(broken[:, 0])
    if len(broken) >= len(labels):  # The judge may not have listed them all.
        in_doubt.append(labels)

    if model.is_complete and is_consistent:
        region_of = cluster_of
    else:
        one_cluster = np.zeros_like(labels)
        region_of = connected_within(one_cluster, problem.edges, problem.constraints)
    doubted_regions = region_of[np.concatenate(in_doubt)]
    is_proved = ~np.isin(region_of, doubted_regions)
    return _Solution(labels, is_proved, broken, is_consistent, is_undercharged)


def _broken_disagreements(problem: Problem, labels: Ints) -> Ints:
    """Return the pairs that the judge finds in one cluster although an attribute keeps them apart, one to a row."""
    pairs = [breach.mentions for breach in problem.judge.breaches(labels) if breach.attribute is not None]
    return np.array(pairs, np.int64).reshape(-1, 2)


def _where_unproved(solution: _Solution, other: Outcome) -> Outcome:
    """Keep the solution's components that are proved, and take the rest from another clustering."""
    if other.labels is None or solution.is_proved is None:
        return other
    labels = np.where(solution.is_proved, solution.labels, other.labels)
    return Outcome(labels, is_proved=solution.is_proved)
