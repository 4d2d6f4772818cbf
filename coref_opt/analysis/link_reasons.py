"""Why a clustering goes against the score of a pair."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import networkx as nx
import numpy as np

from coref_opt.analysis.choices import is_ranked
from coref_opt.analysis.constraints import Exclusions
from coref_opt.problem.arrays import Ints
from coref_opt.problem.constraints import Constraint
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem


class Reason(NamedTuple):
    """A constraint, the path of links that bears on it, or both. With neither, it is a matter of cost."""

    constraint: Constraint | None = None
    path: tuple[int, ...] = ()
    merge_cost: float | None = None  # for a link that no constraint cuts: the cost of joining its two clusters


class _ByCluster:
    """The rows of a table by the label of their cluster, each cluster's in their own order."""

    def __init__(self, rows: Ints, labels: Ints) -> None:
        order = np.argsort(labels, kind="stable")
        self._rows = rows[order]
        self._labels = labels[order]

    def __getitem__(self, label: int) -> Ints:
        start, stop = self._labels.searchsorted([label, label + 1])
        return self._rows[start:stop]


class Reasons:
    """The reasons of one clustering."""

    def __init__(self, problem: Problem, labels: Ints) -> None:
        self._problem, self._labels = problem, labels
        self._exclusions = Exclusions(problem)
        self._need_anchor = set(problem.need_anchor)
        self._distances = cache(self._find_distances)
        edges = problem.edges
        is_together = labels[edges.left] == labels[edges.right]
        self._ties = {pair: Constraint("must_link", pair) for pair in problem.must_link}
        for mention, candidates in problem.needs:
            met_by = [other for other in candidates if labels[other] == labels[mention]]
            if len(met_by) == 1:
                pair = min(mention, *met_by), max(mention, *met_by)
                self._ties.setdefault(pair, Constraint("needs", (mention, *candidates)))

        # A large problem is asked about few of its clusters, so each one's graph is made only then.
        self._graph_of = cache(self._make_graph)
        self._merge_units = cache(self._sum_between)
        self._members = _ByCluster(np.arange(problem.mentions), labels)
        links = np.column_stack([edges.left, edges.right])[is_together & edges.is_link]
        ties = np.array([pair for pair in self._ties if labels[pair[0]] == labels[pair[1]]], np.int64).reshape(-1, 2)
        holding = np.concatenate([links, ties])
        self._holding = _ByCluster(holding, labels[holding[:, 0]])
        across = np.flatnonzero(~is_together)
        self._leaving = _ByCluster(across, labels[edges.left[across]])

    def for_cutting(self, left: int, right: int) -> Reason:
        """Find the shortest path of links that would join an exclusive pair, if these two were linked."""
        near_left, near_right = self._distances(left), self._distances(right)
        nearest = min(
            self._exclusions.between(near_left, near_right),
            key=lambda found: near_left[found.mentions[0]] + near_right[found.mentions[1]],
            default=None,
        )
        if nearest is None:
            return self._for_not_merging(left, right)
        one, other = nearest.mentions
        halves = self._path(one, left), self._path(right, other)
        return Reason(nearest, halves[0] + halves[1] if all(halves) else ())

    def for_joining(self, left: int, right: int) -> Reason:
        """Find the constraint, or else the path of links, that holds two mentions together."""
        if tie := self._ties.get((left, right)):
            return Reason(tie)
        if path := self._path(left, right):
            return Reason(path=path)
        for mention in self._need_anchor.intersection((left, right)):
            group = nx.node_connected_component(self._graph(mention), mention)
            if len(group) > 1 and group <= self._need_anchor:
                return Reason(Constraint("need_anchor", tuple(sorted(group))))
        return Reason()

    def violations(self) -> Iterator[Reason]:
        """Yield broken constraints. A pair that may not share a cluster comes once, with the links that join it."""
        seen = set()
        for breach in self._problem.judge.breaches(self._labels):
            if breach.kind in ("must_link", "needs", "need_anchor"):
                yield Reason(breach)
            elif breach.mentions not in seen:
                seen.add(breach.mentions)
                yield Reason(breach, self._path(*breach.mentions))

    def _for_not_merging(self, left: int, right: int) -> Reason:
        """No pair of the two clusters is exclusive: together they lack an anchor, or it is a matter of cost."""
        judge, (one, other) = self._problem.judge, self._labels[[left, right]].tolist()
        if not is_ranked(self._problem) and not {left, right} <= self._need_anchor:
            return Reason(merge_cost=self._merge_units(one, other) / UNITS)
        merged = np.where(self._labels == one, other, self._labels)
        for breach in judge.kinds["need_anchor"].breaches(merged):
            if left in breach.mentions and right in breach.mentions:
                return Reason(breach)
        return Reason(merge_cost=(judge.cost(merged) - judge.cost(self._labels)) / UNITS)

    def _sum_between(self, one: int, other: int) -> int:
        """Return what joining two clusters costs, under an objective that adds up over pairs."""
        edges = self._problem.edges
        from_one = self._leaving[one]
        from_other = self._leaving[other]
        between = np.append(
            from_one[self._labels[edges.right[from_one]] == other],
            from_other[self._labels[edges.right[from_other]] == one],
        )
        unlisted_pairs = len(self._members[one]) * len(self._members[other]) - len(between)
        return int((edges.together[between] - edges.apart[between]).sum()) + edges.unlisted * unlisted_pairs

    def _graph(self, mention: int) -> nx.Graph[int]:
        """Return the mention's cluster, with the links and constraints that hold it together."""
        return self._graph_of(int(self._labels[mention]))

    def _make_graph(self, label: int) -> nx.Graph[int]:
        graph = nx.empty_graph(self._members[label].tolist())
        graph.add_edges_from(self._holding[label].tolist())
        return graph

    def _find_distances(self, mention: int) -> dict[int, int]:
        """Return the mention's cluster, nearest first. The key's clusters need not hang together by links."""
        cluster = self._graph(mention)
        reached = nx.single_source_shortest_path_length(cluster, mention)
        return {**reached, **{member: len(self._labels) for member in cluster if member not in reached}}

    def _path(self, start: int, end: int) -> tuple[int, ...]:
        try:
            return tuple(nx.bidirectional_shortest_path(self._graph(start), start, end))
        except (nx.NetworkXNoPath, nx.NodeNotFound):
            return ()
