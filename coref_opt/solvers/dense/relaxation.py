"""The LP over stars, solved roughly by Hildreth's method. Its *prices*, or dual values, are a packing of stars.

A *star* gives a whole *number* b to each of a few nodes. Its row, which every clustering keeps, says that
Σ −b(u)·b(v) over joined pairs is at most its *limit*, Σ b·(b − 1) / 2. The *gain* is the weight of the joined pairs.

A pair's *reduced weight* is its weight less price · coefficient of each star that holds it. By weak duality, any prices
≥ 0 give an upper bound on the gain: Σ price · limit over the stars, plus each reduced weight that is positive.
"""

from __future__ import annotations

import copy
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.dense.matrix import Matrix, membership, summed
from coref_opt.solvers.dense.separation import violated_stars
from coref_opt.solvers.dense.stars import Stars, adjust_prices, charge, write_rows
from coref_opt.solvers.hildreth import SweptRows

# The proximal term's stiffness, against the mean positive weight. While stiff, stars are found in an orderly way.
_STIFFEST = 2.0
_SOFTEST = 0.15
_SOFTENING = 0.8  # in each round

_SMALLEST_STAR = 4  # The limit on a star's nodes starts here, and rises by one in each round.
_LARGEST_STAR = 24
_MOST_SEEDS = 100_000  # in a round; otherwise one for each positive pair
_CENTRES_PER_ROUND = 2
_SWEEPS_PER_CENTRE = 5
_LARGEST_SUM = 2**60


class ScaledBound(NamedTuple):
    """An upper bound and its reduced weights, both times `scale`. They are whole numbers, so nothing is rounded."""

    value: int
    reduced: Ints
    scale: int

    @property
    def upper_bound(self) -> int:
        """Gains are whole, so the bound may be rounded down."""
        return self.value // self.scale


class StarRelaxation:
    """The stars found so far, with their prices, and the solution that belongs to those.

    A proximal term draws the solution toward a *centre*, with some *stiffness*. Throughout, above the diagonal,

        unclipped = centre + reduced weight / stiffness,

    and clipping that to [0, 1] tells how far a pair is joined. Prices are held divided by the stiffness.
    """

    _unclipped: Floats
    _centre: Floats

    def __init__(self, matrix: Matrix, random: np.random.Generator) -> None:
        self.matrix = matrix
        self._random = random
        self._rounds = 0
        self._typical_weight = matrix.typical_weight()
        self._stiffness = _STIFFEST * self._typical_weight
        self._stars = csr_array((0, len(matrix.weights)), dtype=np.int64)  # the numbers, by star and node
        self._prices = np.zeros(0)
        self._centre_on(np.where(matrix.weights > 0, 0.5, 0.0), matrix.weights)

    def restricted(self, matrix: Matrix, group_of: Ints) -> StarRelaxation:
        """Carry stars and prices over to a matrix with nodes contracted and more pairs forbidden.

        A group gets the sum of its nodes' numbers, and any whole numbers make a valid star.
        """
        child = copy.copy(self)
        child.matrix = matrix
        child._typical_weight = matrix.typical_weight()
        child._stars = self._stars @ membership(group_of)
        child._prices = self._prices.copy()
        sizes = np.bincount(group_of)
        mean_joined = summed(self.joined(), group_of) / np.outer(sizes, sizes)
        bound = child.bound()
        child._centre_on(mean_joined, bound.reduced / bound.scale)
        return child

    def joined(self) -> Floats:
        """Return how far each pair is joined, both ways."""
        above: Floats = self._unclipped.clip(0, 1)
        return above + above.T

    def improve(self, deadline: float) -> tuple[float, int]:
        """Run a round: add violated stars, adjust all prices, and drop the stars without one.

        Return an estimate of the upper bound, in floating point and so no proof, and a measure of the work done.
        """
        new_stars, new_prices = self._violated_stars(deadline)
        if is_past(deadline):
            return np.inf, 0
        self._add(new_stars, new_prices)

        rows = self._spelt_out()
        for _ in range(_CENTRES_PER_ROUND):
            self._move_centre_to_solution()
            adjust_prices(rows, self._prices, self._unclipped.reshape(-1), _SWEEPS_PER_CENTRE, deadline)

        reduced = self._unclipped - self._centre  # divided by the stiffness, as the prices are
        estimate = self._stiffness * float(reduced.clip(min=0).sum() + (self._prices * rows.limits).sum())
        self._drop_unpriced_stars()
        self._soften(reduced)
        self._rounds += 1
        return estimate, len(rows.variables) + reduced.size

    def bound(self) -> ScaledBound:
        """Bound the gain by weak duality. That holds for any prices ≥ 0, so these may be rounded to whole numbers."""
        prices = self._prices * self._stiffness
        most_scale = _LARGEST_SUM / self._largest_sum(prices)
        scale = max(int(most_scale), 1)
        # If even a scale of 1 could overflow, the prices shrink instead.
        whole_prices = (prices * min(scale, most_scale)).astype(np.int64)
        return self.bound_of(whole_prices, scale)

    def whole_prices(self, scale: int) -> Ints:
        """Round the prices to multiples of 1 / scale. A scale above that of `bound` could overflow."""
        return np.rint(self._prices * self._stiffness * scale).astype(np.int64)

    def bound_of(self, whole_prices: Ints, scale: int) -> ScaledBound:
        """Return the bound that these prices give, which are in multiples of 1 / scale."""
        reduced = self.matrix.weights * scale
        charge(self.stars(), whole_prices, reduced)
        reduced[self.matrix.is_forbidden] = -_LARGEST_SUM
        of_pairs = int(reduced.clip(min=0).sum()) // 2  # Each pair stands twice.
        of_stars = int(whole_prices @ self._limits())
        return ScaledBound(of_pairs + of_stars, reduced, scale)

    def _largest_sum(self, prices: Floats) -> float:
        """Return a number that no sum of weights and charges can pass, so that a scale can be chosen to fit 64 bits.

        A star charges at most price · (Σ |number|)² in all. One that contraction has emptied still counts its price.
        """
        spans = self._sum_by_star(np.abs(self._stars.data)).clip(min=1)
        return float(np.abs(self.matrix.weights).sum() + (prices * spans**2).sum()) + 1

    def _centre_on(self, centre: Floats, reduced: Floats | Ints) -> None:
        """Start from a new centre. Forbidden pairs, and the cells not above the diagonal, stay at −∞ for good."""
        is_variable = np.triu(~self.matrix.is_forbidden, 1)
        self._centre = centre * is_variable
        self._unclipped = np.where(is_variable, centre + reduced / self._stiffness, -np.inf)

    def _move_centre_to_solution(self) -> None:
        """Move the centre to the solution. The reduced weights stay as they are, so `unclipped` moves as far."""
        joined = self._unclipped.clip(0, 1)
        self._unclipped += joined - self._centre
        self._centre = joined

    def _soften(self, reduced: Floats) -> None:
        """Lower the stiffness, and rescale what is held divided by it: the prices, and these reduced weights."""
        factor = max(_SOFTENING, _SOFTEST * self._typical_weight / self._stiffness)
        self._stiffness *= factor
        self._prices = self._prices / factor
        self._unclipped = self._centre + reduced / factor

    def _violated_stars(self, deadline: float) -> tuple[csr_array, Floats]:
        """Return new stars and their prices, which are already taken from `unclipped`."""
        positive_pairs = int(np.count_nonzero(self.matrix.weights > 0)) // 2
        most_seeds = min(positive_pairs + 1, _MOST_SEEDS)
        most_nodes = min(_SMALLEST_STAR + self._rounds, _LARGEST_STAR)
        return violated_stars(self.joined(), self._unclipped, most_seeds, most_nodes, self._random, deadline)

    def _add(self, new_stars: csr_array, new_prices: Floats) -> None:
        """Keep each star once, with the sum of its prices. Sorted by size, they make the loops easy to predict."""
        stars = vstack([self._stars, new_stars], format="csr")
        prices = np.append(self._prices, new_prices)

        # Equal stars have equal products with a random vector, and others almost never do.
        digests = stars @ self._random.integers(2**50, size=stars.shape[1])
        _, distinct, same_as = np.unique(digests, return_index=True, return_inverse=True)
        summed_prices = np.bincount(same_as, prices).astype(np.float64)

        sizes = np.diff(stars.indptr)[distinct]
        by_size = sizes.astype(np.int8).argsort(kind="stable")  # Bytes are sorted in linear time.
        self._stars = stars[distinct[by_size]]
        self._stars.sort_indices()
        self._prices = summed_prices[by_size]

    def _drop_unpriced_stars(self) -> None:
        """Drop the stars whose price is 0. They do nothing for the bound, and can be found again."""
        has_price = self._prices > 0
        self._stars = self._stars[has_price]
        self._prices = self._prices[has_price]

    def _spelt_out(self) -> SweptRows:
        """Return the stars as rows over pairs."""
        sizes = np.diff(self._stars.indptr).astype(np.int64)
        pairs = int((sizes * (sizes - 1) // 2).sum())
        rows = SweptRows(
            starts=np.zeros(len(sizes) + 1, np.uint32),
            variables=np.empty(pairs, np.uint32),
            coefficients=np.empty(pairs, np.int32),
            limits=self._limits().astype(np.float64),
            factors=np.empty(len(sizes)),
            divisors=np.ones(len(sizes)),
        )
        write_rows(self.stars(), self._unclipped, rows)
        return rows

    def _limits(self) -> Ints:
        """Return the right side of each star's row: Σ b·(b − 1) / 2 over its numbers b."""
        numbers = self._stars.data
        return self._sum_by_star(numbers * (numbers - 1) // 2)

    def _sum_by_star(self, by_entry: Ints) -> Ints:
        """Add up, for each star, values that are given for each of its nodes in the order of `_stars.data`."""
        running_total = np.append(0, by_entry.cumsum())
        totals: Ints = np.diff(running_total[self._stars.indptr])
        return totals

    def stars(self) -> Stars:
        """Return the stars and their prices as plain arrays, which kernels can read."""
        stars = self._stars
        return Stars(stars.indptr.astype(np.int64), stars.indices.astype(np.int64), stars.data, self._prices)
