"""One large problem by its parts: the figures to resample, and the parts in which two clusterings differ."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from coref_opt.analysis.choices import is_ranked
from coref_opt.analysis.profiles import Entry, Profile
from coref_opt.comparison.rows import Row, response_of
from coref_opt.metrics.parts import Parts
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.problem.judge import clusters_of, labels_of
from coref_opt.problem.objectives import UNITS, Ranking
from coref_opt.problem.problem import Problem

MOST_PARTS_KEPT = 50

_MOST_CLUSTERS_KEPT = 6
_MOST_NAMES_KEPT = 8


class Cluster(NamedTuple):
    """A cluster that the other side lacks, with a few of its names."""

    size: int
    core: list[str]  # from the largest group of its mentions that the other side has together too
    others: list[str]  # from the rest, which the other side puts elsewhere


class Part(NamedTuple):
    """A part in which a clustering differs from the best one, with the first few clusters that differ."""

    name: str  # that of a mention
    mentions: int
    cost: float  # what the clustering pays in it, less what the best one does
    own: list[Cluster]
    best: list[Cluster]
    has_more: bool  # clusters


class Deviation(NamedTuple):
    """Where a clustering differs from the best one."""

    differing: int  # parts
    dearer: int  # those in which it costs more
    dearest: list[Part]  # by the size of the difference in cost


class Division(NamedTuple):
    """The parts of a run's only problem."""

    total: int
    largest: int  # in mentions
    solvers: dict[str, Deviation]  # of those that differ from the best one
    key: Deviation | None


class _Side(NamedTuple):
    labels: Ints  # by mention, the first of its cluster
    costs: Floats  # by mention, in millionths


def divided(
    profile: Profile, problem: Problem, rows: Mapping[str, Row], singletons: str
) -> tuple[Profile, Division | None]:
    """Return the profile with its figures by batch of parts, and the parts. A problem of one part stays as it is."""
    key = problem.gold or ()
    alone = [[mention] for mention in range(problem.mentions)]
    parts = Parts.of([alone, key, *(response_of(row, problem) for row in rows.values())])
    if parts.count < 2:
        return profile, None
    part_of = np.array([parts.part_of[mention] for mention in range(problem.mentions)], np.int64)

    def by_batch(entry: Entry, response: list[list[int]], side: _Side | None) -> Entry:
        counts = None if problem.gold is None else parts.counts(key, problem.labelled(response), singletons)
        costs = None if side is None else _sums(parts.batch_of[part_of], side.costs, parts.batches)
        return entry._replace(counts=counts, batch_costs=costs)

    sides = {name: _side(problem, row.clusters) for name, row in rows.items() if row.clusters is not None}
    entries = {
        name: by_batch(profile.entries[name], response_of(row, problem), sides.get(name)) for name, row in rows.items()
    }
    found = [[mention for mention in entity if mention < problem.mentions] for entity in key]
    key_entry = None
    if profile.key:
        key_entry = by_batch(profile.key, clusters_of(labels_of(found, problem.mentions)), None)

    deviations = {}
    key_deviation = None
    if profile.best:
        best = sides[profile.best]
        deviations = {name: own for name, side in sides.items() if (own := _deviation(problem, part_of, side, best))}
        if profile.key:
            key_deviation = _deviation(problem, part_of, _key_side(problem, found, best), best)
    division = Division(parts.count, int(np.bincount(part_of, minlength=1).max()), deviations, key_deviation)
    return profile._replace(entries=entries, key=key_entry, batches=parts.batches), division


def _side(problem: Problem, clusters: list[list[int]]) -> _Side:
    _, firsts, cluster_of = np.unique(labels_of(clusters, problem.mentions), return_index=True, return_inverse=True)
    labels = firsts[cluster_of]
    return _Side(labels, _costs_by_mention(problem, labels))


def _key_side(problem: Problem, key: list[list[int]], best: _Side) -> _Side:
    """An unlabelled mention is no fault of the best clustering, so it joins an entity that it is with there."""
    labels = labels_of(key, problem.mentions)
    is_labelled = np.ones(problem.mentions, np.bool_)
    is_labelled[list(problem.unlabelled)] = False
    entity_of_cluster = np.arange(problem.mentions)
    entity_of_cluster[best.labels[is_labelled]] = labels[is_labelled]
    return _side(problem, clusters_of(np.where(is_labelled, labels, entity_of_cluster[best.labels])))


def _costs_by_mention(problem: Problem, labels: Ints) -> Floats:
    """Divide a clustering's cost among the mentions. A pair between two parts costs every clustering the same."""
    edges = problem.edges
    if is_ranked(problem):
        return Ranking().regrets(edges, labels).astype(np.float64)
    is_together = labels[edges.left] == labels[edges.right]
    # Each mention pays half for every pair of its cluster as if it were unlisted, and the listed ones set that right.
    as_unlisted = edges.unlisted * (np.bincount(labels)[labels] - 1) / 2
    listed = np.where(is_together, edges.together - edges.unlisted, edges.apart)
    costs: Floats = as_unlisted + _sums(edges.right, listed, problem.mentions)
    return costs


def _sums(group_of: Ints, values: Ints | Floats, groups: int) -> Floats:
    return np.bincount(group_of, values, groups).astype(np.float64)


def _deviation(problem: Problem, part_of: Ints, side: _Side, best: _Side) -> Deviation | None:
    """Return None if the two clusterings are the same."""
    differs = _is_in_other_cluster(side.labels, best.labels)
    differing = np.unique(part_of[differs])
    if len(differing) == 0:
        return None
    excess = np.bincount(part_of, side.costs - best.costs)
    dearest = differing[np.argsort(-np.abs(excess[differing]), kind="stable")[:MOST_PARTS_KEPT]]
    described = [_part(problem, part_of == part, differs, side, best) for part in dearest]
    return Deviation(len(differing), int(np.count_nonzero(excess > 0)), described)


def _is_in_other_cluster(labels: Ints, others: Ints) -> Flags:
    """Mark the mentions whose cluster is not the same on both sides."""
    has_other_first = labels != others
    is_marked: Flags = np.isin(labels, labels[has_other_first]) | np.isin(others, others[has_other_first])
    return is_marked


def _part(problem: Problem, is_member: Flags, differs: Flags, side: _Side, best: _Side) -> Part:
    mentions = np.flatnonzero(is_member & differs)
    excess = side.costs[mentions] - best.costs[mentions]
    # Both sides keep the clusters of the mentions that pay most of the difference, so their lists match.
    mentions = mentions[np.argsort(-np.abs(excess), kind="stable")]
    own = _groups(mentions, side.labels, best.labels)
    theirs = _groups(mentions, best.labels, side.labels)
    names = problem.names or ()
    return Part(
        name=names[mentions.min()],
        mentions=int(is_member.sum()),
        cost=float(excess.sum()) / UNITS,
        own=[_cluster(groups, names) for groups in sorted(own[:_MOST_CLUSTERS_KEPT], key=min)],
        best=[_cluster(groups, names) for groups in sorted(theirs[:_MOST_CLUSTERS_KEPT], key=min)],
        has_more=max(len(own), len(theirs)) > _MOST_CLUSTERS_KEPT,
    )


def _groups(mentions: Ints, labels: Ints, others: Ints) -> list[list[list[int]]]:
    """Return the clusters of these mentions, each as the groups into which the other side divides it."""
    clusters: dict[int, dict[int, list[int]]] = {}
    for mention, label, other in np.column_stack([mentions, labels[mentions], others[mentions]]).tolist():
        clusters.setdefault(label, {}).setdefault(other, []).append(mention)
    return [[sorted(group) for group in groups.values()] for groups in clusters.values()]


def _cluster(groups: list[list[int]], names: tuple[str, ...]) -> Cluster:
    """Keep room for the names that the other side puts elsewhere, since they are the difference."""
    core, *rest = sorted(groups, key=lambda group: (-len(group), group))
    others = [mention for group in rest for mention in group]
    shown_others = others[: _MOST_NAMES_KEPT - min(len(core), _MOST_NAMES_KEPT // 2)]
    shown_core = core[: _MOST_NAMES_KEPT - len(shown_others)]
    return Cluster(len(core) + len(others), [names[m] for m in shown_core], [names[m] for m in shown_others])
