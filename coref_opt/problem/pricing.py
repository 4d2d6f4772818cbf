"""The one place where a clustering is priced and verified. No solver's own arithmetic is reported."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np

from coref_opt.problem import validation
from coref_opt.problem.arrays import Ints
from coref_opt.problem.constraints import ANY, Agreement, Constraints
from coref_opt.problem.objectives import Edges


class Price(NamedTuple):
    units: int  # the cost in millionths
    violation: str | None  # the first broken constraint, in words


def price(edges: Edges, constraints: Constraints, attributes: Sequence[str], labels: Ints) -> Price:
    """Price the clustering in which mentions with equal labels share a cluster."""
    return Price(edges.cost(labels), next(_violations(edges, constraints, attributes, labels), None))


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
    for mention, label in enumerate(labels.tolist()):
        members[label].append(mention)
    return list(members.values())


def disagreements(agreement: Agreement, labels: Ints) -> list[tuple[int, int]]:
    """Return pairs that disagree within a cluster: at least one, if there is any."""
    found = (islice(_disagreements(agreement, value_set, labels), len(labels)) for value_set in agreement.value_set)
    return list(chain.from_iterable(found))


def _violations(edges: Edges, constraints: Constraints, attributes: Sequence[str], labels: Ints) -> Iterator[str]:
    exclusive, must_link, agreement, needs = constraints
    for i, j in exclusive[labels[exclusive[:, 0]] == labels[exclusive[:, 1]]]:
        yield f"mentions {i} and {j} are exclusive, but share a cluster"
    for i, j in must_link[labels[must_link[:, 0]] != labels[must_link[:, 1]]]:
        yield f"mentions {i} and {j} must be linked, but are apart"
    for attribute, value_set in zip(attributes, agreement.value_set, strict=True):
        for i, j in _disagreements(agreement, value_set, labels):
            yield f"mentions {i} and {j} disagree in {attribute}, but share a cluster"
    for need in np.flatnonzero(~needs.met_by(labels[edges.left] == labels[edges.right])):
        pairs = needs.edges[needs.starts[need] : needs.starts[need + 1]]
        listed = np.column_stack([edges.left[pairs], edges.right[pairs]]).tolist()
        yield f"a need is not met: none of the pairs {listed} shares a cluster"


def _disagreements(agreement: Agreement, value_set: Ints, labels: Ints) -> Iterator[tuple[int, int]]:
    """Yield a pair of mentions for each two disjoint value sets within a cluster."""
    bearers: dict[int, dict[int, int]] = defaultdict(dict)
    for mention, (label, which) in enumerate(zip(labels.tolist(), value_set.tolist(), strict=True)):
        if which != ANY:
            bearers[label].setdefault(which, mention)
    for in_cluster in bearers.values():
        if len(in_cluster) > 1:
            values = {
                mention: set(agreement.values[agreement.starts[which] : agreement.starts[which + 1]].tolist())
                for which, mention in in_cluster.items()
            }
            if not set.intersection(*values.values()):
                yield from ((i, j) for i, j in combinations(values, 2) if values[i].isdisjoint(values[j]))
