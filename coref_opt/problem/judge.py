"""The one place where a clustering is priced and verified. No solver's own arithmetic is reported."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from coref_opt.plumbing.collector import collector_paused
from coref_opt.problem import validation
from coref_opt.problem.arrays import Edges, Ints
from coref_opt.problem.constraints import Constraint, ConstraintKind
from coref_opt.problem.objectives import Objective


class Price(NamedTuple):
    """The judge's verdict on a clustering."""

    units: int  # the cost in millionths
    violation: str | None  # the first broken constraint, in words


class Judge(NamedTuple):
    """A problem's objective and constraints. In what it judges, mentions with equal labels share a cluster."""

    objective: Objective
    edges: Edges
    kinds: dict[str, ConstraintKind]  # by field

    def cost(self, labels: Ints) -> int:
        """Return the cost in millionths, whether or not the constraints are kept."""
        return self.objective.cost(self.edges, labels)

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        """Yield broken constraints, kind by kind: at least one of each kind that is broken."""
        for kind in self.kinds.values():
            yield from kind.breaches(labels)

    def accepts(self, labels: Ints) -> bool:
        """Tell whether every constraint is kept."""
        return next(self.breaches(labels), None) is None

    def price(self, labels: Ints) -> Price:
        """Return the cost and the first broken constraint."""
        cost = self.cost(labels)
        breach = next(self.breaches(labels), None)
        if breach is None:
            return Price(cost, violation=None)
        return Price(cost, violation=self.kinds[breach.kind].complaint(breach))


def labels_of(clusters: Iterable[Iterable[int]], mentions: int) -> Ints:
    """Label each mention with a member of its cluster. A mention left out is a singleton."""
    labels = list(range(mentions))
    for cluster in validation.disjoint_clusters("clusters", clusters, mentions):
        for mention in cluster:
            labels[mention] = cluster[0]
    return np.array(labels, np.int64)


def clusters_of(labels: Ints) -> list[list[int]]:
    """Return the clusters in the order of their first mentions, each in text order."""
    members = defaultdict(list)
    with collector_paused():  # With a million new lists, collecting would take most of the time.
        for mention, label in enumerate(labels.tolist()):
            members[label].append(mention)
    return list(members.values())
