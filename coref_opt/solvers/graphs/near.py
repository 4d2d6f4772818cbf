"""The disagreements worth writing out in a component that is too large for all of them: those a few links apart.

Two mentions *disagree* if an attribute keeps them apart. To *write out* such a pair is to give it a forbidden edge in
the graph. A *link* is a pair whose score favours coreference. A cluster hangs together by links, so near pairs are the
likeliest to end up in one.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Agreement, Constraints, Edges, Ints
from coref_opt.solvers.graphs.from_problem import connected_within, largest_written_out
from coref_opt.solvers.primitives import NONE, Incidence, disagree, filled, incidence

_MOST_LINKS = 3
_MOST_PAIRS = 1_000_000
_LINKS_READ_PER_PAIR = 32


def near_disagreements(mentions: int, edges: Edges, constraints: Constraints) -> Ints:
    """Return some of the disagreeing pairs that are missing from a graph that is not complete, one to a row.

    A search starts from each mention of the large components, and each has an equal share of the room.
    """
    sources = members_of_large_components(mentions, edges, constraints)
    share = max(_MOST_PAIRS // len(sources), 1)
    pairs = np.empty((len(sources), share, 2), np.int64)
    left = edges.left[edges.is_link]
    right = edges.right[edges.is_link]
    counts = _search_all(mentions, left, right, constraints.agreement, sources, pairs)
    is_filled = np.arange(share) < counts[:, None]
    return pairs[is_filled]


def members_of_large_components(mentions: int, edges: Edges, constraints: Constraints) -> Ints:
    """Return the mentions whose component is too large for the graph to have all its pairs written out."""
    one_cluster = np.zeros(mentions, np.int64)
    component_of = connected_within(one_cluster, edges, constraints)
    sizes = np.bincount(component_of)
    starts = np.append(0, sizes.cumsum())
    return np.flatnonzero(sizes[component_of] > largest_written_out(starts))


@kernel
def _search_all(mentions: int, left: Ints, right: Ints, agreement: Agreement, sources: Ints, pairs: Ints) -> Ints:
    """Fill `pairs[k]` with disagreements near `sources[k]`, along the given links. Return how many each has."""
    links = incidence(mentions, left, right)
    counts = filled(len(sources), 0)
    seen_by = filled(mentions, NONE)
    queue = filled(mentions, 0)
    for k in range(len(sources)):
        counts[k] = _search(links, agreement, sources[k], seen_by, queue, pairs[k])
    return counts


@in_place
def _search(links: Incidence, agreement: Agreement, source: int, seen_by: Ints, queue: Ints, pairs: Ints) -> int:
    """Go breadth first through the mentions that agree with `source`. List earlier ones that do not, and count them.

    `seen_by` holds the last source that reached each mention, so it needs no clearing between searches.
    """
    queue[0] = source
    seen_by[source] = source
    queued = 1
    level_start = 0
    count = 0
    reads_left = _LINKS_READ_PER_PAIR * len(pairs)
    for _ in range(_MOST_LINKS):
        level = queue[level_start:queued]
        level_start = queued
        for mention in level:
            for entry in range(links.starts[mention], links.starts[mention + 1]):
                if reads_left == 0 or count == len(pairs):
                    return count
                reads_left -= 1
                other = links.others[entry]
                if seen_by[other] == source:
                    continue
                seen_by[other] = source
                if not disagree(agreement, source, other):
                    queue[queued] = other
                    queued += 1
                elif other < source:
                    pairs[count, 0] = other
                    pairs[count, 1] = source
                    count += 1
    return count
