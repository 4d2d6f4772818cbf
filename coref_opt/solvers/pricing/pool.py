"""The clusters that the LP may choose from. They are its *columns*."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.problem.arrays import Flags, Ints


class Pool(NamedTuple):
    """Clusters of two nodes or more, none of which holds a forbidden pair."""

    members: Flags  # by cluster and node
    gains: Ints  # by cluster: the sum of the weights within it

    def where(self, chosen: Flags | Ints) -> Pool:
        """Return the clusters that are marked, or whose numbers are given."""
        return Pool(self.members[chosen], self.gains[chosen])

    def extended(self, other: Pool) -> Pool:
        """Append clusters. Those that are here keep their numbers."""
        return Pool(np.concatenate([self.members, other.members]), np.concatenate([self.gains, other.gains]))

    def parting(self, is_parted: Flags) -> Pool:
        """Keep the clusters that hold none of these pairs of nodes."""
        is_kept = np.ones(len(self.gains), np.bool_)
        for u, v in np.argwhere(np.triu(is_parted)):
            is_kept &= ~(self.members[:, u] & self.members[:, v])
        return self.where(is_kept)

    def joining(self, u: int, v: int, weight: int) -> Pool:
        """Contract node v into node u, given the weight between them.

        A cluster with only one of the two is dropped. One with both no longer gains that weight, which is now certain.
        """
        kept = self.where(self.members[:, u] == self.members[:, v])
        contracted = Pool(np.delete(kept.members, v, axis=1), kept.gains - weight * kept.members[:, u])
        return contracted.where(contracted.members.sum(axis=1) >= 2)


def pool_of(members: Flags, weights: Ints) -> Pool:
    """Work out the gains of these clusters, leaving out repeats and singletons."""
    place_of = {cluster.tobytes(): place for place, cluster in enumerate(members)}
    distinct = members[list(place_of.values())]
    clusters = distinct[distinct.sum(axis=1) >= 2]
    weight_to_cluster = clusters @ weights  # by cluster and node
    gains = (weight_to_cluster * clusters).sum(axis=1) // 2  # Each pair stands twice.
    return Pool(clusters, gains)
