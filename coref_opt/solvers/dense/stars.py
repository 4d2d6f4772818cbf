"""The kernels of the relaxation: finding stars, pricing them, and what deciding a pair would cost.

A *star* gives a whole number b to each of a few nodes: −1 to its centres and 1 to its leaves. In any cluster the
numbers add up to some t, and t·(t − 1) ≥ 0. Summed over the clusters, that is the row

    Σ −b(u)·b(v) over joined pairs  ≤  Σ b(u)·(b(u) − 1) / 2 over nodes.

One centre with two leaves is transitivity; with more leaves, a star of Bläsius et al. (2022); with more centres,
a 2-partition of Grötschel and Wakabayashi (1990). When nodes are contracted, their numbers simply add up.

Each pair u < v has a *leaning*, which clipped to [0, 1] tells how far it is joined. If it is forbidden, that is −∞.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Floats, Ints

Narrow: TypeAlias = NDArray[np.int32]

# How far a pair is joined is counted in the high bits of a narrow number, and the low bits name a node.
# One vectorised maximum then finds the best node.
PLACES = 2**11
WHOLE = PLACES * 2**11
_LEAST_EXCESS = WHOLE // 50
_OVERSHOOT = 1.5
_SEEDS_BETWEEN_CLOCK_READS = 2000


class Stars(NamedTuple):
    """Star s has the entries from starts[s] up to starts[s + 1]."""

    starts: Ints
    nodes: Ints
    numbers: Ints
    prices: Floats  # in units of leaning


class Rows(NamedTuple):
    """Room for the stars' rows, pair by pair. Unsigned indices spare a test for negative ones."""

    starts: NDArray[np.uint32]
    pairs: NDArray[np.uint32]
    coefficients: Narrow
    steps: Floats


class Growth(NamedTuple):
    """Room to grow a star."""

    joined: Narrow  # by pair, both ways, up to WHOLE
    rank: Narrow  # by node: a random place, which breaks ties
    node_at: Ints  # by place
    pull: Narrow  # by node: its rank, plus what it would add to the row's left side as a leaf
    is_free: Narrow  # by node: all bits are set unless it is in the star


@kernel
def find_stars(
    seeds: Ints, most_nodes: int, room: int, growth: Growth, leaning: Floats, found: Stars, deadline: float
) -> int:
    """Grow a star from each seed, a centre and a leaf, until their pairs fill `room`. Count the violated ones.

    Each is priced at once, so that the next seed does not lead to the same conflict.
    """
    count = 0
    for seed in range(len(seeds)):
        if room <= 0 or (seed % _SEEDS_BETWEEN_CLOCK_READS == 0 and is_past(deadline)):
            break
        first = found.starts[count]
        size, excess = _grow(seeds[seed, 0], seeds[seed, 1], first, most_nodes, growth, found)
        if size:
            pairs = size * (size - 1) // 2
            found.starts[count + 1], found.prices[count] = first + size, excess / WHOLE / pairs
            for one in range(first, first + size):
                for other in range(first, one):
                    u, v = min(found.nodes[one], found.nodes[other]), max(found.nodes[one], found.nodes[other])
                    leaning[u, v] += found.prices[count] * found.numbers[one] * found.numbers[other]
                    growth.joined[u, v] = growth.joined[v, u] = int(_clipped(leaning[u, v]) * WHOLE) & -PLACES
            count, room = count + 1, room - pairs
    return count


@in_place
def _grow(centre: int, node: int, first: int, most_nodes: int, growth: Growth, found: Stars) -> tuple[int, int]:
    """Add the best leaf, or else centre, while that pays. Return the size with most excess for each node, and that."""
    joined, rank, node_at, pull, is_free = growth
    for other in range(len(pull)):
        pull[other], is_free[other] = rank[other] + joined[centre, other], -1
    found.nodes[first], found.numbers[first], is_free[centre] = centre, -1, 0
    number, excess, best_size, best_excess = 1, -WHOLE, 0, 0
    for size in range(2, most_nodes + 1):
        found.nodes[first + size - 1], found.numbers[first + size - 1], is_free[node] = node, number, 0
        excess += number * int(pull[node] - rank[node]) - (WHOLE if number < 0 else 0)
        if excess > _LEAST_EXCESS and excess * best_size >= best_excess * size:
            best_size, best_excess = size, excess
        most = least = np.int32(0)
        for other in range(len(pull)):
            pull[other] -= joined[node, other] if number > 0 else -joined[node, other]
            offer = np.int32(pull[other] & is_free[other])
            most, least = max(most, offer), min(least, offer)
        if most > _LEAST_EXCESS:
            node, number = node_at[most % PLACES], 1
        elif -least - WHOLE > _LEAST_EXCESS:
            node, number = node_at[least % PLACES], -1
        else:
            break
    return best_size, best_excess


@kernel
def write_rows(stars: Stars, leaning: Floats, rows: Rows) -> None:
    """Spell out each star, whose nodes must be in order, without its forbidden pairs."""
    starts, nodes, numbers, _ = stars
    stop = 0
    for star in range(len(starts) - 1):
        norm = 1e-9
        for one in range(starts[star], starts[star + 1]):
            for other in range(starts[star], one):
                if leaning[nodes[other], nodes[one]] > -np.inf:
                    coefficient = -numbers[one] * numbers[other]
                    rows.pairs[stop], rows.coefficients[stop] = nodes[other] * len(leaning) + nodes[one], coefficient
                    stop, norm = stop + 1, norm + coefficient * coefficient
        rows.starts[star + 1], rows.steps[star] = stop, _OVERSHOOT / norm


@kernel
def adjust_prices(rows: Rows, limits: Floats, prices: Floats, leaning: Floats, sweeps: int, deadline: float) -> None:
    """Hildreth's method: move each row's price toward the one at which the row is just kept. `leaning` is flat."""
    starts, pairs, coefficients, steps = rows
    for _ in range(sweeps):
        if is_past(deadline):
            break
        for row in range(len(limits)):
            excess = -limits[row]
            for entry in range(starts[row], starts[row + 1]):
                excess += coefficients[entry] * _clipped(leaning[pairs[entry]])
            change = max(excess * steps[row], -prices[row])
            if change != 0:
                prices[row] += change
                for entry in range(starts[row], starts[row + 1]):
                    leaning[pairs[entry]] -= change * coefficients[entry]


@kernel
def charge(stars: Stars, whole_prices: Ints, reduced: Ints) -> None:
    """Take from each pair what the rows charge it at these prices."""
    starts, nodes, numbers, _ = stars
    for star in range(len(whole_prices)):
        for one in range(starts[star], starts[star + 1]):
            for other in range(starts[star], starts[star + 1]):
                if other != one:
                    reduced[nodes[one], nodes[other]] += whole_prices[star] * numbers[one] * numbers[other]


@kernel
def add_detours(reduced: Ints, if_apart: Ints, if_joined: Ints, deadline: float) -> None:
    """Add what deciding a pair u, v must lose on the two pairs that it has with each third node.

    Apart, they cannot both join a node that both lean to. Joined, they cannot differ about it; of that loss,
    `if_joined[u, v]` gets the part where u leans to the node.
    """
    for third in range(len(reduced)):
        if is_past(deadline):
            break
        for u in range(len(reduced)):
            toward = reduced[third, u]
            if toward > 0:
                for v in range(len(reduced)):
                    if_apart[u, v] += min(toward, max(reduced[third, v], 0))
                    if_joined[u, v] += min(toward, max(-reduced[third, v], 0))


@in_place
def _clipped(leaning: float) -> float:
    return min(max(leaning, 0.0), 1.0)
