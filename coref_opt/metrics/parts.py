"""The parts of one large problem, which stand in for documents where figures are resampled.

A part is a connected component of the key's clusters and all compared clusters together. No cluster leaves its part,
so the counts of every metric add up over the parts. The exception is BLANC, which also counts the pairs between them.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from coref_opt.metrics.counts import Counts
from coref_opt.metrics.scores import Clustering, Scores, score_clusters
from coref_opt.plumbing.collector import collector_paused

MOST_BATCHES = 1_000
"""More parts than these are dealt at random into so many batches, which keeps resampling quick at any size.

Batches of independent parts are independent too, so resampling them estimates the same variance.
"""

_SEED = 0


def counts_by_part(
    key: Clustering, responses: Sequence[Clustering], *, singletons: str = "keep"
) -> list[NDArray[np.float64]]:
    """Return for each response a table to resample, with a row of `Scores.counts` for each part or batch of parts.

    All tables have the same rows, and each adds up to what `score_clusters` gives.

    >>> [table] = counts_by_part([[0, 1], [2, 3, 4]], [[[0, 1], [2, 3], [4]]])
    >>> [Scores.from_counts(row).muc.recall for row in table.tolist()]
    [1.0, 0.5]
    """
    parts = Parts.of([key, *responses])
    return [parts.counts(key, response, singletons) for response in responses]


@dataclass(frozen=True)
class Parts:
    """The parts of some clusterings, numbered from 0, and the batches in which they are resampled."""

    part_of: dict[Hashable, int]  # by mention
    batch_of: NDArray[np.int64]  # by part

    @classmethod
    def of(cls, clusterings: Sequence[Clustering]) -> Parts:
        part_of = _components(list(chain.from_iterable(clusterings)))
        count = max(part_of.values(), default=0) + 1
        if count <= MOST_BATCHES:
            return cls(part_of, np.arange(count))
        return cls(part_of, np.random.default_rng(_SEED).permutation(count) % MOST_BATCHES)

    @property
    def count(self) -> int:
        return len(self.batch_of)

    @property
    def batches(self) -> int:
        return min(self.count, MOST_BATCHES)

    def counts(self, key: Clustering, response: Clustering, singletons: str) -> NDArray[np.float64]:
        """Return a row of `Scores.counts` for each batch. No cluster of either side may leave its part."""
        with collector_paused():
            batches = zip(self._by_batch(key), self._by_batch(response), strict=True)
            scores = [score_clusters(ours, theirs, singletons=singletons) for ours, theirs in batches]
        whole = sum(scores, Scores())
        return np.array([_with_pairs_between(own, whole).counts for own in scores], np.float64)

    def _by_batch(self, clusters: Clustering) -> list[list[Collection[Hashable]]]:
        batch_of = self.batch_of.tolist()
        batches: list[list[Collection[Hashable]]] = [[] for _ in range(self.batches)]
        for cluster in filter(None, clusters):
            part = self.part_of[next(iter(cluster))]
            batches[batch_of[part]].append(cluster)
        return batches


def _components(clusters: Iterable[Collection[Hashable]]) -> dict[Hashable, int]:
    """Return each mention's component in the graph that joins the mentions of each cluster to its first."""
    from scipy import sparse

    number_of: dict[Hashable, int] = {}
    members: list[int] = []
    firsts: list[int] = []
    for cluster in clusters:
        numbers = [number_of.setdefault(mention, len(number_of)) for mention in cluster]
        members += numbers
        firsts += numbers[:1] * len(numbers)
    if not number_of:
        return {}
    graph = sparse.coo_array((np.ones(len(members), np.bool_), (firsts, members)), shape=(len(number_of),) * 2)
    _, component_of = sparse.csgraph.connected_components(graph, directed=False)
    return dict(zip(number_of, component_of.tolist(), strict=True))


def _with_pairs_between(own: Scores, whole: Scores) -> Scores:
    """Add to a batch's BLANC half of its pairs with other batches, all of which both sides keep apart.

    The batches then add up to the whole's BLANC. A resample of them does not give the resample's BLANC.
    """
    within = own.blanc.non_coreference.counts
    mentions = zip(own.mentions.counts, whole.mentions.counts, strict=True)
    between = [inside * (total - inside) / 2 for inside, total in mentions]
    non_coreference = Counts(*map(sum, zip(within, between, strict=True)))
    return replace(own, blanc=replace(own.blanc, non_coreference=non_coreference))
