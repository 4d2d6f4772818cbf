"""The disagreements worth writing out in a component that is too large for all of them: those a few links apart."""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Agreement, Constraints, Edges, Ints
from coref_opt.solvers.graphs.from_problem import connected_within, largest_written_out
from coref_opt.solvers.incremental.partition import Incidence, incidence
from coref_opt.solvers.primitives import NONE, disagree, filled

_MOST_LINKS = 3
_MOST_PAIRS = 1_000_000
_LINKS_READ_PER_PAIR = 32


def near_disagreements(mentions: int, edges: Edges, constraints: Constraints) -> Ints:
    """Return some of the disagreeing pairs that are missing from a graph that is not complete."""
    component = connected_within(np.zeros(mentions, np.int64), edges, constraints)
    sizes = np.bincount(component)
    sources = np.flatnonzero(sizes[component] > largest_written_out(np.append(0, sizes.cumsum())))
    pairs = np.empty((len(sources), max(_MOST_PAIRS // len(sources), 1), 2), np.int64)
    links = edges.left[edges.is_link], edges.right[edges.is_link]
    counts = _search_all(mentions, *links, constraints.agreement, sources, pairs)
    return pairs[np.arange(pairs.shape[1]) < counts[:, None]]


@kernel
def _search_all(mentions: int, left: Ints, right: Ints, agreement: Agreement, sources: Ints, pairs: Ints) -> Ints:
    links, counts = incidence(mentions, left, right), filled(len(sources), 0)
    seen_by, queue = filled(mentions, NONE), filled(mentions, 0)
    for k in range(len(sources)):
        counts[k] = _search(links, agreement, sources[k], seen_by, queue, pairs[k])
    return counts


@in_place
def _search(links: Incidence, agreement: Agreement, source: int, seen_by: Ints, queue: Ints, pairs: Ints) -> int:
    """Go breadth first through the mentions that agree with `source`. List earlier ones that do not, and count them."""
    queue[0] = seen_by[source] = source
    first, stop, count, reads_left = 0, 1, 0, _LINKS_READ_PER_PAIR * len(pairs)
    for _ in range(_MOST_LINKS):
        level, first = queue[first:stop], stop
        for mention in level:
            for k in range(links.starts[mention], links.starts[mention + 1]):
                other, reads_left = links.others[k], reads_left - 1
                if reads_left < 0 or count == len(pairs):
                    return count
                if seen_by[other] == source:
                    continue
                seen_by[other] = source
                if not disagree(agreement, source, other):
                    queue[stop], stop = other, stop + 1
                elif other < source:
                    pairs[count, 0], pairs[count, 1], count = other, source, count + 1
    return count
