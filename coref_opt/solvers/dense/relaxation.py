"""The LP over stars, solved roughly by a proximal method. Its prices are a fractional packing of stars.

Any prices give a ceiling on the gain: what the rows' limits are worth, plus each *reduced weight* that is positive.
A pair's reduced weight is its weight less what the rows charge it.
"""

from __future__ import annotations

import copy
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.solvers.dense import stars
from coref_opt.solvers.dense.matrix import Matrix, membership, summed

# The proximal term's stiffness, against the mean positive weight. While stiff, stars are found in an orderly way.
_STIFFEST, _SOFTEST, _SOFTENING = 2.0, 0.15, 0.8
_SMALLEST_STAR, _LARGEST_STAR = 4, 24  # The limit rises by one in each round.
_LEAST_SEED = 0.1  # how far a pair must be joined to be a seed
_MOST_SEEDS = 100_000  # in a round; otherwise one for each positive pair
_ROOM_PER_SEED = 8
_CENTRES_PER_ROUND, _SWEEPS_PER_CENTRE = 2, 5
_LARGEST_SUM = 2**60


class Bound(NamedTuple):
    """A ceiling and its reduced weights, both times `scale`. They are whole numbers, so nothing is rounded."""

    value: int
    reduced: Ints
    scale: int

    @property
    def ceiling(self) -> int:
        return self.value // self.scale


class Relaxation:
    """Throughout, leaning = centre + reduced weight / stiffness above the diagonal."""

    _leaning: Floats
    _centre: Floats

    def __init__(self, matrix: Matrix, random: np.random.Generator) -> None:
        self.matrix, self._random = matrix, random
        self._unit, self._rounds = matrix.typical_weight(), 0
        self._stiffness = _STIFFEST * self._unit
        self._stars, self._prices = csr_array((0, len(matrix.weights)), dtype=np.int64), np.zeros(0)
        self._centre_on(np.where(matrix.weights > 0, 0.5, 0.0), matrix.weights)

    def restricted(self, matrix: Matrix, group_of: Ints) -> Relaxation:
        """Carry stars and prices over to a matrix with nodes contracted and more pairs forbidden."""
        child = copy.copy(self)
        child.matrix, child._stars = matrix, self._stars @ membership(group_of)
        child._unit, child._prices, sizes = matrix.typical_weight(), self._prices.copy(), np.bincount(group_of)
        _, reduced, scale = child.bound()
        child._centre_on(summed(self.joined(), group_of) / np.outer(sizes, sizes), reduced / scale)
        return child

    def joined(self) -> Floats:
        """Return how far each pair is joined, both ways."""
        above: Floats = self._leaning.clip(0, 1)
        return above + above.T

    def improve(self, deadline: float) -> tuple[float, int]:
        """Add stars, adjust all prices, and drop the stars without one. Return about the ceiling, and the work."""
        violated = self._violated_stars(deadline)
        if is_past(deadline):
            return np.inf, 0
        self._add(*violated)
        held, limits = self._stars, self._limits().astype(np.float64)
        sizes = np.diff(held.indptr).astype(np.int64)
        entries = int((sizes * (sizes - 1) // 2).sum())
        starts = np.zeros(len(sizes) + 1, np.uint32)
        rows = stars.Rows(starts, np.empty(entries, np.uint32), np.empty(entries, np.int32), np.empty(len(sizes)))
        stars.write_rows(self._arrays(), self._leaning, rows)
        for _ in range(_CENTRES_PER_ROUND):
            joined = self._leaning.clip(0, 1)
            self._leaning += joined - self._centre
            self._centre = joined
            stars.adjust_prices(rows, limits, self._prices, self._leaning.reshape(-1), _SWEEPS_PER_CENTRE, deadline)
        reduced = self._leaning - self._centre
        estimate = self._stiffness * float(reduced.clip(min=0).sum() + (self._prices * limits).sum())
        softening = max(_SOFTENING, _SOFTEST * self._unit / self._stiffness)
        self._stars, self._prices = held[self._prices > 0], self._prices[self._prices > 0] / softening
        self._stiffness, self._leaning = self._stiffness * softening, self._centre + reduced / softening
        self._rounds += 1
        return estimate, entries + reduced.size

    def bound(self) -> Bound:
        weights, prices = self.matrix.weights, self._prices * self._stiffness
        # No sum below is larger than this, times the scale; nor is the price of a star that contraction has emptied.
        size = float(np.abs(weights).sum() + (prices * self._totals(np.abs(self._stars.data)).clip(1) ** 2).sum()) + 1
        scale = max(int(_LARGEST_SUM / size), 1)
        whole = (prices * min(scale, _LARGEST_SUM / size)).astype(np.int64)
        reduced = weights * scale
        stars.charge(self._arrays(), whole, reduced)
        reduced[self.matrix.is_forbidden] = -_LARGEST_SUM
        return Bound(int(reduced.clip(min=0).sum()) // 2 + int(whole @ self._limits()), reduced, scale)

    def _centre_on(self, centre: Floats, reduced: Floats | Ints) -> None:
        is_open = np.triu(~self.matrix.is_forbidden, 1)
        self._centre = centre * is_open
        self._leaning = np.where(is_open, centre + reduced / self._stiffness, -np.inf)

    def _limits(self) -> Ints:
        return self._totals(self._stars.data * (self._stars.data - 1) // 2)

    def _totals(self, by_entry: Ints) -> Ints:
        totals: Ints = np.diff(np.append(0, by_entry.cumsum())[self._stars.indptr])
        return totals

    def _arrays(self) -> stars.Stars:
        held = self._stars
        return stars.Stars(held.indptr.astype(np.int64), held.indices.astype(np.int64), held.data, self._prices)

    def _violated_stars(self, deadline: float) -> tuple[csr_array, Floats]:
        joined, size = self.joined(), len(self._leaning)
        most_seeds = min(int(np.count_nonzero(self.matrix.weights > 0)) // 2 + 1, _MOST_SEEDS)
        chosen = self._random.permutation(np.flatnonzero(joined > _LEAST_SEED))[:most_seeds]
        seeds = np.column_stack(np.divmod(chosen, size)).astype(np.int64)
        counted = (joined * stars.WHOLE).astype(np.int32) & -stars.PLACES
        rank = self._random.permutation(size).astype(np.int32)
        growth = stars.Growth(counted, rank, rank.argsort().astype(np.int64), np.empty_like(rank), np.empty_like(rank))
        most_nodes, room = min(_SMALLEST_STAR + self._rounds, _LARGEST_STAR), _ROOM_PER_SEED * most_seeds
        nodes, numbers = np.empty((2, room + most_nodes), np.int64)  # No star has fewer pairs than nodes.
        found = stars.Stars(np.zeros(len(seeds) + 1, np.int64), nodes, numbers, np.empty(len(seeds)))
        count = stars.find_stars(seeds, most_nodes, room, growth, self._leaning, found, deadline)
        starts = found.starts[: count + 1]
        return csr_array((numbers[: starts[-1]], nodes[: starts[-1]], starts), (count, size)), found.prices[:count]

    def _add(self, new: csr_array, prices: Floats) -> None:
        """Keep each star once, with the sum of its prices. Sorted by size, they make the loops easy to predict."""
        held = vstack([self._stars, new], format="csr")
        digests = held @ self._random.integers(2**50, size=held.shape[1])
        _, first, same_as = np.unique(digests, return_index=True, return_inverse=True)
        order = np.diff(held.indptr)[first].astype(np.int8).argsort(kind="stable")
        self._stars = held[first[order]]
        self._prices = np.bincount(same_as, np.append(self._prices, prices)).astype(np.float64)[order]
        self._stars.sort_indices()


def forced_pairs(bound: Bound, cutoff: int, deadline: float) -> tuple[Flags, Flags]:
    """Return the pairs that each clustering with a gain above `cutoff` joins, and those that it keeps apart.

    A clustering stays below the ceiling by at least the reduced weights that it does not honour.
    """
    if_apart, if_joined = bound.reduced.clip(min=0), np.zeros_like(bound.reduced)
    stars.add_detours(bound.reduced, if_apart, if_joined, deadline)
    if_joined = if_joined + if_joined.T - bound.reduced.clip(max=0)
    room, is_pair = bound.value - (cutoff + 1) * bound.scale, ~np.eye(len(if_apart), dtype=np.bool_)
    return (if_apart > room) & is_pair, (if_joined > room) & is_pair
