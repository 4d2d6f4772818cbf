"""The cost of unlisted pairs, in components that are too large to have them all written out.

A *block* is a set of mentions that must-links join, named by its first. A *charge* is an edge between two blocks that
costs what all their unlisted pairs do. With only some of the charges, the graph is a relaxation. Two blocks are
*settled* if they have a charge, or no unlisted pair.

A pair is *unlisted* if it has no score. Under the objective "average" it costs `edges.unlisted` within a cluster. A
cluster is *undercharged* if the graph does not make it pay for all such pairs.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Edges, Flags, Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.near import members_of_large_components
from coref_opt.solvers.pieces import unlisted_by_cluster
from coref_opt.solvers.primitives import NONE, Incidence, components, filled, incidence

_FIRST_SHARE = 8  # new charges for each block. It doubles from round to round.
_MOST_BLOCKS_IN_FULL = 1500
_MOST_CHARGES = 2_000_000
_MOST_CHARGES_PER_EDGE = 4  # on top of those
_READS_BETWEEN_CLOCK_READS = 1_000_000


class _Searches(NamedTuple):
    """Searches for blocks to charge, one from each source."""

    sources: Ints
    sizes: Ints  # by source: how many blocks its cluster has
    starts: Ints  # source k has the room from starts[k] up to starts[k + 1] in `found`
    found: Ints  # NONE where the room is not used


class Charges:
    """The charges so far. At first, each block is charged only for the unlisted pairs within itself."""

    def __init__(self, problem: Problem) -> None:
        self._listed = problem.edges
        self._mentions = problem.mentions
        self._share = _FIRST_SHARE
        self._is_in_large = np.zeros(problem.mentions, np.bool_)
        self._is_in_large[members_of_large_components(problem.mentions, problem.edges, problem.constraints)] = True

        first, second = problem.constraints.must_link.T.copy()
        self._block_of = components(problem.mentions, first, second, np.ones(len(first), np.bool_))
        self._block_size = np.bincount(self._block_of, minlength=problem.mentions)
        self._listed_codes = np.sort(self._codes(self._listed.left, self._listed.right))
        self._is_fully_listed = self._unlisted_between(*np.divmod(self._listed_codes, self._mentions)) == 0

        # By charge: its two blocks, and the number of unlisted pairs that it stands for.
        self._left = np.flatnonzero(self._is_in_large & (self._block_size > 1))
        self._right = self._left
        self._pairs = self._unlisted_between(self._left, self._right)

    def edges(self) -> Edges:
        """Return the problem's edges, and after them the charges."""
        listed = self._listed
        count = len(self._pairs)
        return listed._replace(
            left=np.append(listed.left, self._left),
            right=np.append(listed.right, self._right),
            strength=np.pad(listed.strength, (0, count)),
            is_link=np.pad(listed.is_link, (0, count)),
            counts=np.pad(listed.counts, (0, count)),
            together=np.append(listed.together, listed.unlisted * self._pairs),
            apart=np.pad(listed.apart, (0, count)),
        )

    def undercharged(self, labels: Ints) -> Ints:
        """Return the mentions whose cluster has more unlisted pairs than it is charged for."""
        free_pairs = unlisted_by_cluster(self._listed, labels)
        is_paid = labels[self._left] == labels[self._right]
        np.subtract.at(free_pairs, labels[self._left[is_paid]], self._pairs[is_paid])
        return np.flatnonzero(self._is_in_large & (free_pairs[labels] > 0))

    def add_nearest(self, labels: Ints, deadline: float) -> bool:
        """Charge each block of an undercharged cluster for those nearest to it there. Tell whether any was added."""
        sources = np.unique(self._block_of[self.undercharged(labels)])
        if not 0 < len(sources) <= self._room():
            return False
        share = min(self._share, self._room() // len(sources))
        self._share = 2 * share
        return self._add(labels, sources, share, deadline)

    def add_all(self, labels: Ints, deadline: float) -> bool:
        """Charge in full for the smallest undercharged clusters that there is room for. Tell whether any was."""
        blocks = np.unique(self._block_of[self.undercharged(labels)])
        clusters, sizes = np.unique(labels[blocks], return_counts=True)
        order = np.argsort(sizes, kind="stable")
        charges_needed = np.cumsum(sizes[order] ** 2) // 2  # at most, by each cluster and the smaller ones
        fits = (sizes[order] <= _MOST_BLOCKS_IN_FULL) & (charges_needed <= self._room())
        sources = blocks[np.isin(labels[blocks], clusters[order[fits]])]
        return len(sources) > 0 and self._add(labels, sources, _MOST_BLOCKS_IN_FULL, deadline)

    def _room(self) -> int:
        """Return how many more charges may be added. The limit keeps the memory linear in the size of the problem."""
        return _MOST_CHARGES + _MOST_CHARGES_PER_EDGE * len(self._listed.left) - len(self._pairs)

    def _add(self, labels: Ints, sources: Ints, share: int, deadline: float) -> bool:
        """Give each source up to `share` new charges in its cluster. Sources are all the blocks of some clusters."""
        sizes = np.bincount(labels[sources])[labels[sources]]  # by source: the blocks of its cluster
        shares = sizes.clip(max=share)
        found = np.full(shares.sum(), NONE)
        searches = _Searches(sources, sizes, np.append(0, shares.cumsum()), found)
        _find_nearest(self._mentions, *self._pairs_within(labels), searches, deadline)

        # Two blocks may have found each other, and get only one charge.
        is_found = found != NONE
        codes = np.sort(self._codes(sources.repeat(shares)[is_found], found[is_found]))
        is_first_of_kind = np.diff(codes, prepend=NONE) != 0  # This is many times faster than `np.unique`.
        left, right = np.divmod(codes[is_first_of_kind], self._mentions)
        self._left = np.append(self._left, left)
        self._right = np.append(self._right, right)
        self._pairs = np.append(self._pairs, self._unlisted_between(left, right))
        return len(left) > 0

    def _pairs_within(self, labels: Ints) -> tuple[Ints, Ints, Flags]:
        """Return the blocks of each edge and each charge within a cluster, and mark the pairs that are settled."""
        listed_left, listed_right = np.divmod(self._listed_codes, self._mentions)
        left = np.append(listed_left, self._left)
        right = np.append(listed_right, self._right)
        is_settled = np.pad(self._is_fully_listed, (0, len(self._left)), constant_values=True)
        is_within = labels[left] == labels[right]
        return left[is_within], right[is_within], is_settled[is_within]

    def _codes(self, first: Ints, second: Ints) -> Ints:
        """Return a number for the pair of blocks of each two mentions: earlier block · mentions + later block."""
        one = self._block_of[first]
        other = self._block_of[second]
        codes: Ints = np.minimum(one, other) * self._mentions + np.maximum(one, other)
        return codes

    def _unlisted_between(self, left: Ints, right: Ints) -> Ints:
        """Count the unlisted pairs between each two blocks, or within the block if they are the same."""
        size = self._block_size
        pairs = np.where(left == right, size[left] * (size[left] - 1) // 2, size[left] * size[right])
        codes = self._codes(left, right)
        listed = np.searchsorted(self._listed_codes, codes, "right") - np.searchsorted(self._listed_codes, codes)
        unlisted: Ints = pairs - listed
        return unlisted


@kernel
def _find_nearest(
    mentions: int, left: Ints, right: Ints, is_settled: Flags, searches: _Searches, deadline: float
) -> None:
    """For each source, find the nearest blocks along the given pairs that are not settled with it."""
    sources, sizes, starts, found = searches
    pairs = incidence(mentions, left, right)
    settled_with = filled(mentions, NONE)
    seen_by = filled(mentions, NONE)
    queue = filled(mentions, 0)
    reads = 0
    for k in range(len(sources)):
        source = sources[k]
        for entry in range(pairs.starts[source], pairs.starts[source + 1]):
            if is_settled[pairs.pairs[entry]]:
                settled_with[pairs.others[entry]] = source
        reads += _search(pairs, source, settled_with, seen_by, queue[: sizes[k]], found[starts[k] : starts[k + 1]])
        if reads > _READS_BETWEEN_CLOCK_READS:
            reads = 0
            if is_past(deadline):
                return


@in_place
def _search(pairs: Incidence, source: int, settled_with: Ints, seen_by: Ints, queue: Ints, found: Ints) -> int:
    """Go breadth first from `source`, until `found` or `queue` is full. Return how many pairs were read.

    `found` gets the blocks that are not settled with the source. `queue` has a cell for each block of its cluster.
    `settled_with` and `seen_by` hold the last source that marked a block, so they need no clearing between searches.
    """
    queue[0] = source
    seen_by[source] = source
    queued = 1
    visited = 0
    count = 0
    reads = 0
    while visited < queued:
        block = queue[visited]
        visited += 1
        for other in pairs.others[pairs.starts[block] : pairs.starts[block + 1]]:
            reads += 1
            if seen_by[other] == source:
                continue
            seen_by[other] = source
            queue[queued] = other
            queued += 1
            if settled_with[other] != source:
                found[count] = other
                count += 1
            if count == len(found) or queued == len(queue):
                return reads
    return reads
