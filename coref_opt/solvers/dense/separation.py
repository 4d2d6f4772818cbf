"""The greedy search for stars that the relaxation's solution violates.

A *star* is a few nodes, each a *centre* with the number −1 or a *leaf* with the number 1. Its *price* is its dual
value. `unclipped` holds a value for each pair u < v, which clipped to [0, 1] tells how far the pair is *joined*.

A star's row says: joined pairs of a centre and a leaf, less joined pairs of two centres or two leaves, are at most the
number of centres. Its *excess* is the left side less the right. A node's *pull* is how far it is joined to the centres,
less how far to the leaves. So a new leaf adds its pull to the excess, and a new centre adds −pull − 1.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.dense.stars import Stars
from coref_opt.solvers.hildreth import clipped

_Narrow: TypeAlias = NDArray[np.int32]

# A pull is counted in the high bits of a 32-bit number, and the low bits hold the node's rank.
# One vectorised maximum then finds both the best pull and its node.
_RANKS = 2**11
_HIGH_BITS = -_RANKS
_ALL_BITS = -1
_WHOLE = _RANKS * 2**11  # stands for 1

_CENTRE = -1
_LEAF = 1
_LEAST_EXCESS = _WHOLE // 50
_LEAST_SEED = 0.1  # how far a pair must be joined to be a seed
_PAIRS_PER_SEED = 8  # that the stars of a round may have, on average
_SEEDS_BETWEEN_CLOCK_READS = 2000


class _Growth(NamedTuple):
    """Room to grow a star."""

    joined: _Narrow  # by pair, both ways: up to _WHOLE, in the high bits
    rank: _Narrow  # by node: a random place, which breaks ties
    node_at: Ints  # by rank
    pull: _Narrow  # by node: its pull plus its rank
    free_mask: _Narrow  # by node: 0 if it is in the star, else _ALL_BITS


def violated_stars(
    joined: Floats, unclipped: Floats, most_seeds: int, most_nodes: int, random: np.random.Generator, deadline: float
) -> tuple[csr_array, Floats]:
    """Grow stars from random *seeds*, pairs that are somewhat joined. Return their numbers by node, and their prices.

    `joined` is `unclipped`, clipped and made symmetric. The new prices are taken from `unclipped` in place.
    """
    size = len(joined)
    cells = random.permutation(np.flatnonzero(joined > _LEAST_SEED))[:most_seeds]
    seeds = np.column_stack(np.divmod(cells, size)).astype(np.int64)

    rank = random.permutation(size).astype(np.int32)
    growth = _Growth(
        joined=(joined * _WHOLE).astype(np.int32) & _HIGH_BITS,
        rank=rank,
        node_at=rank.argsort().astype(np.int64),
        pull=np.empty_like(rank),
        free_mask=np.empty_like(rank),
    )
    most_pairs = _PAIRS_PER_SEED * most_seeds
    most_entries = most_pairs + most_nodes  # No star has fewer pairs than nodes.
    found = Stars(
        starts=np.zeros(len(seeds) + 1, np.int64),
        nodes=np.empty(most_entries, np.int64),
        numbers=np.empty(most_entries, np.int64),
        prices=np.empty(len(seeds)),
    )
    count = _find_stars(seeds, most_nodes, most_pairs, growth, unclipped, found, deadline)

    entries = found.starts[count]
    stars = csr_array((found.numbers[:entries], found.nodes[:entries], found.starts[: count + 1]), (count, size))
    return stars, found.prices[:count]


@kernel
def _find_stars(
    seeds: Ints, most_nodes: int, most_pairs: int, growth: _Growth, unclipped: Floats, found: Stars, deadline: float
) -> int:
    """Grow a star from each seed, a centre and a leaf, until they have `most_pairs` in all. Count the violated ones.

    Each gets at once the price that takes its excess away, so that the next seed does not lead to the same conflict.
    """
    count = 0
    pairs_left = most_pairs
    for seed in range(len(seeds)):
        if pairs_left <= 0 or (seed % _SEEDS_BETWEEN_CLOCK_READS == 0 and is_past(deadline)):
            break
        first = found.starts[count]
        size, excess = _grow(seeds[seed, 0], seeds[seed, 1], first, most_nodes, growth, found)
        if size > 0:
            pairs = size * (size - 1) // 2
            found.starts[count + 1] = first + size
            # Each pair has the coefficient 1 or −1, so a price of 1 lowers the excess by up to `pairs`.
            found.prices[count] = excess / _WHOLE / pairs
            _apply_price(found, count, unclipped, growth.joined)
            count += 1
            pairs_left -= pairs
    return count


@in_place
def _apply_price(stars: Stars, star: int, unclipped: Floats, joined: _Narrow) -> None:
    """Take the star's price from its pairs of a centre and a leaf, add it to the others, and update `joined`."""
    starts, nodes, numbers, prices = stars
    for one in range(starts[star], starts[star + 1]):
        for other in range(starts[star], one):
            u = min(nodes[one], nodes[other])
            v = max(nodes[one], nodes[other])
            unclipped[u, v] += prices[star] * numbers[one] * numbers[other]
            joined[u, v] = joined[v, u] = int(clipped(unclipped[u, v]) * _WHOLE) & _HIGH_BITS


@in_place
def _grow(centre: int, leaf: int, first: int, most_nodes: int, growth: _Growth, found: Stars) -> tuple[int, int]:
    """Add the best leaf, or else the best centre, while that raises the excess. Write the nodes from entry `first` on.

    Each beginning of that list is a star. Return size and excess of the one with the most excess for each node,
    or a size of 0 if none is violated.
    """
    joined, rank, node_at, pull, free_mask = growth
    for other in range(len(pull)):
        pull[other] = rank[other] + joined[centre, other]
        free_mask[other] = _ALL_BITS
    found.nodes[first] = centre
    found.numbers[first] = _CENTRE
    free_mask[centre] = 0
    excess = -_WHOLE

    best_size = 0
    best_excess = 0
    node = leaf
    number = _LEAF
    for size in range(2, most_nodes + 1):
        found.nodes[first + size - 1] = node
        found.numbers[first + size - 1] = number
        free_mask[node] = 0
        own_pull = int(pull[node] - rank[node])
        excess += own_pull if number == _LEAF else -own_pull - _WHOLE
        # This compares excess / size with the best such ratio, without dividing.
        if excess > _LEAST_EXCESS and excess * best_size >= best_excess * size:
            best_size = size
            best_excess = excess

        # One pass updates the pulls, and finds the highest and the lowest outside the star.
        highest = np.int32(0)
        lowest = np.int32(0)
        for other in range(len(pull)):
            pull[other] -= joined[node, other] if number > 0 else -joined[node, other]
            pull_if_free = np.int32(pull[other] & free_mask[other])
            highest = max(highest, pull_if_free)
            lowest = min(lowest, pull_if_free)

        if highest > _LEAST_EXCESS:
            node = node_at[highest % _RANKS]
            number = _LEAF
        elif -lowest - _WHOLE > _LEAST_EXCESS:
            node = node_at[lowest % _RANKS]
            number = _CENTRE
        else:
            break
    return best_size, best_excess
