"""Where two clusterings of a document differ, what each difference costs, and why it is there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

import networkx as nx
import numpy as np

from coref_opt.analysis.choices import Choice, choices_of, is_ranked
from coref_opt.analysis.conflict import find_conflict
from coref_opt.analysis.link_reasons import Reason, Reasons
from coref_opt.analysis.profiles import best_solver, priced_key
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import Row
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Ints
from coref_opt.problem.constraints import Constraint
from coref_opt.problem.judge import labels_of
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Result, Status
from coref_opt.solvers.alternatives.margins import margins
from coref_opt.solvers.pieces import unlisted_by_cluster

KEY = "key"

_VIOLATIONS_KEPT = 3
_MARGIN_SECONDS = 10  # for all links together, since someone is waiting


class Side(NamedTuple):
    """One of the two clusterings, with the first few constraints that it breaks."""

    name: str
    status: Status
    clusters: list[list[int]]
    cost: float
    violations: list[Reason]


class Link(NamedTuple):
    """A priced pair that one side joins and the other does not. Under `ranking`, all that `right` pays."""

    left: int
    right: int
    strength: float | None  # w, or p after the threshold's shift; under `ranking` the logit, or None if not scored
    joined_by: str
    cost: float  # what the first side pays for it, less what the second does
    against: str  # the side that goes against its score
    reason: Reason  # why that side does
    instead: Choice | None = None  # under `ranking`, what the side that cuts it gives `right`
    margin: float | None = None  # as `margins` gives it; None if no clustering is known to be consistent
    is_margin_proved: bool = False  # if not, it is a floor


class Unlisted(NamedTuple):
    """How many unlisted pairs each side joins, under an objective that prices them."""

    first: int = 0
    second: int = 0
    cost: float = 0.0  # what the first side pays for them, less what the second does


class Region(NamedTuple):
    """Mentions that the two sides divide differently, and that share no cluster with any others."""

    first: list[list[int]]
    second: list[list[int]]
    links: list[Link]
    unlisted: Unlisted = Unlisted()

    @property
    def cost(self) -> float:
        return round(sum(link.cost for link in self.links) + self.unlisted.cost, 6)


@dataclass(frozen=True)
class ExplanationData:
    """An infeasible problem has a `conflict`; it has sides only if they were named."""

    problem: Problem
    sides: tuple[Side, ...] = ()
    regions: list[Region] = field(default_factory=list)
    conflict: list[Constraint] = field(default_factory=list)
    exclusive_rule: str | None = None

    @property
    def links(self) -> list[Link]:
        """The differences. With the unlisted pairs, their costs add up to the first side's cost less the second's."""
        return [link for region in self.regions for link in region.links]


def explanation_of(
    comparison: ComparisonData, document: str | None, first: str | None, second: str | None
) -> ExplanationData:
    document = _checked_id(document, list(comparison.documents))
    problem, rows = comparison.problems[document], comparison.documents[document]
    is_infeasible = any(row.status == Status.INFEASIBLE for row in rows.values())
    conflict = find_conflict(problem) if is_infeasible else []
    if is_infeasible and first is None and second is None:
        return ExplanationData(problem, conflict=conflict, exclusive_rule=comparison.settings.exclusive_rule)
    outcomes: dict[str, Row | Result] = dict(rows)
    if key := priced_key(problem):
        outcomes.setdefault(KEY, key)
    second = second or _default_second(rows, first)
    names = first or _farthest_from(second, outcomes), second
    sides, links = _compared(problem, [(name, _clustered(name, outcomes)) for name in names])
    if links and best_solver(rows):
        found = margins(problem, [link[:2] for link in links], time_limit=_MARGIN_SECONDS)
        links = [x._replace(margin=found[x[:2]], is_margin_proved=x[:2] not in found.unproved) for x in links]
    regions = _regions(problem, sides, links)
    return ExplanationData(problem, sides, regions, conflict, comparison.settings.exclusive_rule)


def _checked_id(document: str | None, ids: list[str]) -> str:
    if document is None:
        if len(ids) > 1:
            raise InputError(f"the run has {len(ids):,} documents: name one, such as {ids[0]!r}")
        return ids[0]
    if document not in ids:
        close = get_close_matches(document, ids, 3, 0.4) or ids[:3]
        raise InputError(f"there is no document {document!r}; there is {', '.join(map(repr, close))}")
    return document


def _farthest_from(second: str, outcomes: Mapping[str, Row | Result]) -> str:
    """Of those that differ from `second`, prefer the dearest consistent solver, then any, then the key."""
    clusters = _clustered(second, outcomes).clusters

    def interest(name: str) -> tuple[bool, bool, bool, bool, float]:
        outcome = outcomes[name]
        is_consistent = outcome.status != Status.INCONSISTENT
        return name != second, outcome.clusters != clusters, name != KEY, is_consistent, outcome.cost or 0

    return max((name for name, outcome in outcomes.items() if outcome.clusters is not None), key=interest)


def _default_second(rows: Mapping[str, Row], first: str | None) -> str:
    others = {name: row for name, row in rows.items() if name != first and row.clusters is not None}
    second = best_solver(others) or next(iter(others), first)
    if second is None:
        raise InputError("no solver found a clustering of this document")
    return second


def _clustered(name: str, outcomes: Mapping[str, Row | Result]) -> Row | Result:
    if name not in outcomes:
        raise InputError(f"there is no clustering by {name!r}: choose from {', '.join(outcomes)}")
    outcome = outcomes[name]
    if outcome.clusters is None:
        raise InputError(f"{name!r} has no clustering of this document: its status is {outcome.status}")
    return outcome


def _compared(problem: Problem, named: list[tuple[str, Row | Result]]) -> tuple[tuple[Side, ...], list[Link]]:
    labels = [labels_of(outcome.clusters or [], problem.mentions) for _, outcome in named]
    reasons = [Reasons(problem, side) for side in labels]
    sides = tuple(
        Side(
            name,
            outcome.status,
            outcome.clusters or [],
            outcome.cost or 0.0,
            list(islice(why.violations(), _VIOLATIONS_KEPT)),
        )
        for (name, outcome), why in zip(named, reasons, strict=True)
    )
    links = (_ranked_links if is_ranked(problem) else _links)(problem, [side.name for side in sides], labels, reasons)
    return sides, list(links)


def _links(problem: Problem, names: list[str], labels: list[Ints], reasons: list[Reasons]) -> Iterator[Link]:
    edges = problem.edges
    by_first, by_second = (side[edges.left] == side[edges.right] for side in labels)
    is_priced = (edges.together > 0) | (edges.apart > 0)
    for edge in np.flatnonzero((by_first != by_second) & is_priced):
        left, right = int(edges.left[edge]), int(edges.right[edge])
        joiner, cutter = (0, 1) if by_first[edge] else (1, 0)
        cost = int(edges.together[edge] - edges.apart[edge]) * (cutter - joiner) / UNITS
        if edges.is_link[edge]:
            against, reason = cutter, reasons[cutter].for_cutting(left, right)
        else:
            against, reason = joiner, reasons[joiner].for_joining(left, right)
        yield Link(left, right, float(edges.strength[edge]), names[joiner], cost, names[against], reason)


def _ranked_links(problem: Problem, names: list[str], labels: list[Ints], reasons: list[Reasons]) -> Iterator[Link]:
    """Yield one for each mention that pays more on one side.

    That side lacks the other's antecedent, or it would pay no more; or else it gives one where none is better.
    """
    for mention, choices in enumerate(zip(*(choices_of(problem, side) for side in labels), strict=True)):
        if units := choices[0].regret - choices[1].regret:
            dearer = int(units < 0)
            joiner = dearer if choices[1 - dearer].antecedent is None else 1 - dearer
            antecedent, score, _ = choices[joiner]
            assert antecedent is not None
            find = reasons[dearer].for_joining if joiner == dearer else reasons[dearer].for_cutting
            reason, instead = find(antecedent, mention), choices[1 - joiner]
            yield Link(antecedent, mention, score, names[joiner], units / UNITS, names[dearer], reason, instead)


def _regions(problem: Problem, sides: tuple[Side, ...], links: list[Link]) -> list[Region]:
    """Group clusters and links by region, the largest difference in cost first."""
    overlapping = nx.utils.UnionFind()
    for side in sides:
        for cluster in side.clusters:
            overlapping.union(*cluster)
    regions: dict[int, Region] = defaultdict(lambda: Region([], [], []))
    for cluster in sides[0].clusters:
        regions[overlapping[cluster[0]]].first.append(cluster)
    for cluster in sides[1].clusters:
        regions[overlapping[cluster[0]]].second.append(cluster)
    for link in links:
        regions[overlapping[link.left]].links.append(link)
    differing = [region for region in regions.values() if region.first != region.second]
    if problem.edges.unlisted > 0:
        differing = list(_with_unlisted(problem, sides, differing))
    return sorted(differing, key=lambda region: -abs(region.cost))


def _with_unlisted(problem: Problem, sides: tuple[Side, ...], regions: list[Region]) -> Iterator[Region]:
    """Count, for each region, the unlisted pairs in either side's clusters. A cluster's label is its first mention."""
    by_first, by_second = (unlisted_by_cluster(problem.edges, labels_of(s.clusters, problem.mentions)) for s in sides)
    for region in regions:
        first = sum(int(by_first[cluster[0]]) for cluster in region.first)
        second = sum(int(by_second[cluster[0]]) for cluster in region.second)
        cost = (first - second) * problem.edges.unlisted / UNITS
        yield region._replace(unlisted=Unlisted(first, second, cost))
