"""Solving a problem by way of its graph.

A very large component has only its near disagreements as edges, so the graph is not *complete*. It is then a
relaxation: its bounds hold, but its solution may break a disagreement. Those are added, and it is solved again.
The same goes for unlisted pairs that have a cost: those that a solution joins are added.

Two mentions *disagree* if an attribute keeps them apart, and a pair is *unlisted* if it has no score. A *charge* is an
edge that stands for the cost of such pairs. A clustering costs what the singletons do, less its *gain*: the weight of
the edges within its clusters. A search returns the *settled* gain of all that it has solved, and the components that
are still open, its *parts*. FORBIDDEN, as a cost or a gain, means that there is no solution.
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
from coref_opt.solvers.primitives import NONE

_SECONDS_OF_GRACE = 0.5  # for `average-link`, as a fallback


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

    @property
    def lacks_unlisted_pairs(self) -> bool:
        """Whether some unlisted pairs with a cost were too many to write out, and are charged only as needed."""
        return self._charges is not None

    def least_cost(self, settled_gain: int, parts: list[Part]) -> int:
        """Return the lower bound that a search has proved."""
        return self.cost_of_singletons - settled_gain - sum(part.upper_bound for part in parts)

    def undercharged(self, labels: Ints) -> Ints:
        """Return the mentions whose cluster has an unlisted pair that costs something, but not in the graph."""
        if self._charges is None:
            return np.empty(0, np.int64)
        return self._charges.undercharged(labels)

    def tighten(self, solution: _Solution, parts: list[Part], deadline: float) -> bool:
        """Add the pairs that the solution has got away with, and start afresh. False if none was added.

        The open parts that are small get all their unlisted pairs, since the methods that finish them do best so.
        """
        has_charged = False
        if self._charges is not None:
            has_charged = self._charges.add_all(self._part_of(parts), deadline)
            has_charged |= self._charges.add_nearest(solution.labels, deadline)
        if not has_charged and len(solution.broken) == 0:
            return False
        self._exclusive = np.concatenate([self._exclusive, solution.broken])
        self._build()
        return True

    def _part_of(self, parts: list[Part]) -> Ints:
        """Label the mentions of each part with one of them, and any other mention with itself."""
        cluster_of = self.merged_into.copy()
        connected_within(cluster_of, self.problem.edges, self.problem.constraints)  # This flattens `cluster_of`.
        label_of_cluster = np.full(self.problem.mentions, NONE)
        for part in parts:
            label_of_cluster[cluster_of[part.graph.names]] = part.graph.names[0]
        labels = label_of_cluster[cluster_of]
        return np.where(labels == NONE, np.arange(self.problem.mentions), labels)

    def _build(self) -> None:
        """Make the graph anew, with the charges and the exclusive pairs so far."""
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
    def outcome(self) -> Outcome:
        """The clustering as a solver hands it back, as yet without a bound."""
        return Outcome(self.labels, is_proved=self.is_proved)


def local_search(problem: Problem, deadline: float) -> Outcome:
    """Contract greedily, and improve on that by moving nodes.

    This is how the branch and bound finds its first solution, here with more starts and no decision after.
    """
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
    # This comes first, since the deadline may leave a relaxation's solution with one huge cluster.
    by_means = average_link(problem, deadline + _SECONDS_OF_GRACE) if model.lacks_unlisted_pairs else Outcome()
    lower_bound = 0
    fallbacks = []  # Finishing a relaxation may turn a consistent clustering into one that is not.
    while True:
        if model.cost_of_singletons == FORBIDDEN:
            return INFEASIBLE
        settled_gain, parts = search(model.graph, model.merged_into, uses, effort, deadline)
        if settled_gain == FORBIDDEN or _has_infeasible(parts):
            return INFEASIBLE
        solution = _read_off(model, parts)
        lower_bound = max(lower_bound, model.least_cost(settled_gain, parts))
        # A heuristic goes on only to be charged for unlisted pairs. Its broken disagreements are repaired at the end.
        if is_past(deadline) or not (proves or solution.is_undercharged):
            break
        if model.tighten(solution, parts if proves else [], deadline):
            continue  # To finish a relaxation that is too loose would use up the time.
        if finish is None or not parts:
            break

        if solution.is_consistent and not model.is_complete:
            fallbacks.append(solution.outcome)
        parts = searched_in_rounds(parts, finish, model.merged_into, deadline)
        if _has_infeasible(parts):
            return INFEASIBLE
        solution = _read_off(model, parts)
        lower_bound = max(lower_bound, model.least_cost(settled_gain, parts))
        if is_past(deadline) or not model.tighten(solution, [], deadline):
            break

    best = solution.outcome if solution.is_consistent else _where_unproved(solution, repaired(problem, solution.labels))
    if best.is_infeasible:
        return best
    if model.lacks_unlisted_pairs and solution.is_proved is not None:
        fallbacks.append(_where_unproved(solution, by_means))
    if fallbacks:
        best = cheapest(problem, [best, *fallbacks])
    if not proves:
        return best._replace(is_proved=None)
    why_unproved = OUT_OF_TIME if is_past(deadline) else OTHER_LIMIT  # It is shown only if the bound leaves a gap.
    return best._replace(bound=lower_bound, message=why_unproved)


def _has_infeasible(parts: list[Part]) -> bool:
    """Tell whether a part is proved to have no consistent clustering."""
    return any(part.upper_bound == FORBIDDEN for part in parts)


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
