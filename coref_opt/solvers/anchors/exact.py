"""Keeping `need_anchor` exactly, by cutting planes: solve without it, forbid what went wrong, and solve again.

A mention that is not listed in `need_anchor` is an *anchor*. Two mentions are *neighbours* if a pair ties them, and a
*group* is a part of a cluster that hangs together by ties. Each group of several mentions must hold an anchor.

Take a connected set of listed mentions. In a valid clustering each of its members is either tied to no one, or in a
group that reaches an anchor, and so shares its cluster with a neighbour of the set. That is a *cut*.

A *tie* is a pair that the objective counts, a must-link, or a pair of a need. A *need* asks that a mention share its
cluster with one of its *candidates*. The *master problem* is the one that each round solves: without `need_anchor`, but
with the cuts so far.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.problem.objectives import UNITS, Ranking
from coref_opt.problem.problem import Problem
from coref_opt.problem.validation import Restated
from coref_opt.solvers.anchors.mending import Solve, mended
from coref_opt.solvers.outcome import OUT_OF_TIME, Outcome
from coref_opt.solvers.pieces import NO_PAIRS, least_cost, restated, whole

_CANDIDATES_PER_ROUND = 100_000  # of the new cuts. A cut for every member of every group would be quadratic.


class _Cut(NamedTuple):
    """The mention shares its cluster with one of the candidates, or with none of its neighbours."""

    mention: int
    candidates: frozenset[int]


def by_cuts(solve: Solve, problem: Problem, deadline: float, together: Ints = NO_PAIRS) -> Outcome:
    """Solve without anchors, add cuts against each group that lacks one, and repeat until none does.

    No valid clustering breaks a cut, so each round gives a lower bound, and a solution that is valid is optimal. Each
    other solution breaks its new cuts, so the rounds end. If the deadline comes first, a solution is mended.

    The pairs `together` must share a cluster, but tie nothing. Splitting clusters into their groups, or mending them,
    could part these pairs, so neither is done if there are any.
    """
    separator = _Separator(problem)
    master = _MasterProblem(problem, together, separator.neighbours)
    may_split = len(together) == 0
    offset = least_cost(problem.edges)  # The master problem's costs leave this out.
    lower_bound = offset
    first_and_last: list[Ints] = []  # Both solutions are kept, since the deadline may have spoilt the last.
    while True:
        found = solve(master.problem(), deadline)
        if found.is_infeasible:
            return found
        lower_bound = max(lower_bound, offset + (found.bound or 0))
        if found.labels is None:
            break
        clusters = found.labels[: problem.mentions]
        groups = problem.anchors.groups(clusters)
        first_and_last = [*first_and_last[:1], groups]
        unanchored = [set(breach.mentions) for breach in problem.anchors.breaches(groups)]
        if not unanchored and not may_split:
            return Outcome(clusters, lower_bound, found.message)
        if is_past(deadline):
            break
        if not unanchored:
            return Outcome(groups, lower_bound, found.message)
        master.add(separator.cuts_against(unanchored))
    incumbent = _cheapest_mended(problem, reversed(first_and_last), deadline) if may_split else None
    message = found.message if found.labels is None else OUT_OF_TIME
    return Outcome(incumbent, lower_bound, message)


def _cheapest_mended(problem: Problem, solutions: Iterable[Ints], deadline: float) -> Ints | None:
    """Mend each solution, and return the cheapest that has become valid, if any has."""
    outcomes = [mended(problem, labels, deadline) for labels in solutions]
    valid = [outcome.labels for outcome in outcomes if outcome.labels is not None]
    return min(valid, key=problem.judge.cost, default=None)


class _Separator:
    """Finds the cuts that groups without an anchor break.

    A *region* is all that listed mentions tie together among themselves, so its neighbours are all anchors.
    """

    def __init__(self, problem: Problem) -> None:
        self.neighbours = _neighbours(problem)
        is_listed = problem.anchors.is_listed
        # The groups of that one cluster are the regions.
        all_listed_in_one_cluster = np.where(is_listed, -1, np.arange(problem.mentions))
        self._region_of = problem.anchors.groups(all_listed_in_one_cluster).tolist()
        self._anchors_of_region: dict[int, set[int]] = defaultdict(set)
        for mention, others in self.neighbours.items():
            if is_listed[mention]:
                anchors = (other for other in others if not is_listed[other])
                self._anchors_of_region[self._region_of[mention]].update(anchors)

    def cuts_against(self, groups: list[set[int]]) -> Iterator[_Cut]:
        """Yield cuts which say that each group falls apart, or else gains a neighbour and an anchor of its region."""
        budget = _CANDIDATES_PER_ROUND // len(groups)
        for group in groups:
            # One cut for the border is enough to rule this solution out, so that one is made whatever it takes.
            yield from _cuts_within_budget(group, self._border(group), budget, fewest=1)
            region = self._region_of[min(group)]
            yield from _cuts_within_budget(group, self._anchors_of_region[region], budget, fewest=0)

    def _border(self, group: set[int]) -> set[int]:
        """Return the neighbours of a group's members that lie outside it."""
        return {other for mention in group for other in self.neighbours[mention]} - group


def _cuts_within_budget(group: set[int], candidates: set[int], budget: int, fewest: int) -> list[_Cut]:
    """Return cuts for the first members of a group: as many as name `budget` mentions in all, and at least `fewest`."""
    affordable = budget // (len(candidates) + 1)
    members = sorted(group)[: max(affordable, fewest)]
    return [_Cut(mention, frozenset(candidates)) for mention in members]


def _neighbours(problem: Problem) -> dict[int, set[int]]:
    """Return, for each mention, those that a pair ties it to."""
    neighbours = defaultdict(set)
    for i, j in problem.anchors.ties.tolist():
        neighbours[i].add(j)
        neighbours[j].add(i)
    return neighbours


class _MasterProblem:
    """The problem without `need_anchor`, and with the cuts so far, which are stated as needs.

    A need can only ask for company. So a mention with a cut gets a *stand-in*: a new mention that is exclusive with
    all its neighbours. It can join its stand-in exactly if it is tied to no one, and the stand-in meets its needs.
    """

    def __init__(self, problem: Problem, together: Ints, neighbours: dict[int, set[int]]) -> None:
        self._original = problem
        self._neighbours = neighbours
        self._fields = restated(problem, whole(problem))
        self._fields["need_anchor"] = ()
        self._fields["must_link"] = np.concatenate([problem.constraints.must_link, together])
        self._score_field = next(field for field in ("pairs", "logits", "weights") if field in self._fields)
        self._scores: Floats = self._fields[self._score_field].rows
        self._together = together
        self._cuts: dict[_Cut, None] = {}  # a set that keeps its order

    def add(self, cuts: Iterable[_Cut]) -> None:
        """Add those of the cuts that are new."""
        self._cuts |= dict.fromkeys(cuts)

    def problem(self) -> Problem:
        """Return the problem as it stands. The stand-ins come after all real mentions."""
        with_cuts = dict.fromkeys(cut.mention for cut in self._cuts)
        stand_in = {mention: number for number, mention in enumerate(with_cuts, start=self._original.mentions)}
        size = self._original.mentions + len(stand_in)
        needs = [(cut.mention, [stand_in[cut.mention], *cut.candidates]) for cut in self._cuts]

        fields = self._fields.copy()
        fields["mentions"] = size
        fields["needs"] = [*fields["needs"], *needs]
        fields["exclusive"] = np.concatenate([fields["exclusive"], self._exclusive_pairs(stand_in)])
        pairs_of_needs = [(i, j) for j, candidates in needs for i in candidates]
        wanted = pairs_of_needs + self._pairs_to_keep_free(stand_in)
        fields[self._score_field] = Restated(np.concatenate([self._scores, self._missing_scores(wanted, size)]))
        fields["agree"] = _padded(fields["agree"], len(stand_in))
        fields["distinct"] = _padded(fields["distinct"], len(stand_in))
        return Problem(**fields)

    def _exclusive_pairs(self, stand_in: dict[int, int]) -> Ints:
        """Pair each stand-in with every neighbour of its mention."""
        pairs = [(other, stand_in[mention]) for mention in stand_in for other in self._neighbours[mention]]
        return np.array(pairs, np.int64).reshape(-1, 2)

    def _pairs_to_keep_free(self, stand_in: dict[int, int]) -> list[tuple[int, int]]:
        """Return the pairs that a stand-in may have to join, beside its own mention, and that would cost if unlisted.

        A mention that is tied to no one may as well be alone with its stand-in, unless it is in a pair `together`.
        """
        if self._original.edges.unlisted == 0:
            return []
        in_company = [stand_in[mention] for mention in self._together.ravel().tolist() if mention in stand_in]
        return [(earlier, later) for later in in_company for earlier in range(later)]

    def _missing_scores(self, pairs: list[tuple[int, int]], size: int) -> Floats:
        """Return a row (i, j, score) for each of these pairs that has none. Needs may only name scored pairs."""
        # The pair i < j is coded as the number i · size + j.
        scored_codes = self._scores[:, 0] * size + self._scores[:, 1]
        needed_codes = [min(i, j) * size + max(i, j) for i, j in pairs]
        missing_codes = np.setdiff1d(needed_codes, scored_codes).astype(int)
        left, right = np.divmod(missing_codes, size)
        return np.column_stack([left, right, self._neutral_scores(size)[right]])

    def _neutral_scores(self, size: int) -> Floats:
        """Return, by later mention, the score that changes no cost: what leaving a pair unscored stands for."""
        if self._score_field == "weights":
            return np.zeros(size)
        if self._score_field == "pairs":  # Under "average" an unlisted pair has p = 0, but a stand-in must be free.
            is_stand_in = np.arange(size) >= self._original.mentions
            return np.where(is_stand_in, self._original.threshold, 0.0)
        _, lowest = Ranking().score_range(self._original.edges, size)
        return lowest / UNITS


def _padded(columns: dict[str, list[Any]], count: int) -> dict[str, list[Any]]:
    """Extend each attribute's column by so many mentions without a value."""
    return {attribute: column + [None] * count for attribute, column in columns.items()}
