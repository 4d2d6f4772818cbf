"""A quick, approximate solver for the relaxation: Hildreth's row-by-row ascent inside a proximal method.

These LPs are so degenerate that the simplex method crawls from one useless vertex to the next. The ascent
ends in the middle of the optimal face instead, which gives better rows, and its prices often prove the optimum.

A row's *price* is its dual value, and its *excess* is its left side less its limit. A variable's *reduced weight* is
its weight less Σ price · coefficient over its rows.

The proximal term draws each variable toward a *centre*, with some *stiffness*. Under given prices, a variable's value
is then unclipped = centre + reduced weight / stiffness, clipped to [0, 1].
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.hildreth import LEAST_NORM, OVERSHOOT, SweptRows, clipped, sweep

_STIFFNESS = 0.15  # of the proximal term, against the mean positive weight
_CENTRES = 20  # in one solve
_SWEEPS_PER_CENTRE = 5
_SNAP = 0.01  # Values this near to 0 or 1 are taken for whole.


class Ascent:
    """Each solve goes on from the relaxation's prices and the last solution, so rows can be added in between."""

    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation = relaxation
        self._stiffness = _STIFFNESS * _typical_size(relaxation.gains)
        self._centre = (relaxation.gains > 0).astype(np.float64)
        self._random = np.random.default_rng(0)

    def solve(self) -> Floats:
        """Improve the prices, drop the rows that have none, and return the variables' values."""
        relaxation = self._relaxation
        # The bound's reduced weights are in the graph's units, and the LP counts in multiples of `step`.
        unclipped = self._centre + relaxation.bound().reduced / (relaxation.step * self._stiffness)

        # Rows that were found together overlap, and the ascent converges faster if they do not follow each other.
        order = self._random.permutation(len(relaxation.limits))
        matrix = relaxation.matrix[order]
        rows = SweptRows(
            starts=matrix.indptr.astype(np.uint32),
            variables=matrix.indices.astype(np.uint32),
            coefficients=matrix.data,
            limits=relaxation.limits[order],
            factors=np.full(len(order), OVERSHOOT),
            divisors=np.empty(len(order)),
        )
        prices = relaxation.prices[order] / self._stiffness  # in the units of `unclipped`, as the sweeps need them
        used = np.flatnonzero(np.bincount(matrix.indices))
        _ascend(rows, prices, unclipped, self._centre, used)

        relaxation.prices[order] = prices * self._stiffness
        relaxation.keep(relaxation.prices > 0)
        return _snapped(unclipped.clip(0, 1))


def _typical_size(gains: Floats) -> float:
    """Return the mean of the positive gains; without any, the mean size of all; and 1 rather than 0."""
    sample = gains[gains > 0] if gains.max() > 0 else gains
    return float(np.abs(sample).mean()) or 1.0


def _snapped(joined: Floats) -> Floats:
    """Make the values whole that nearly are. The ascent only nears them."""
    whole = joined.round()
    return np.where(np.abs(joined - whole) < _SNAP, whole, joined)


@kernel
def _ascend(rows: SweptRows, prices: Floats, unclipped: Floats, centre: Floats, used: Ints) -> None:
    """Move each row's price toward the one at which the row is just kept, again and again.

    After every few sweeps over the rows, the centre of the variables that they use moves to the solution.
    The rows' divisors are filled in here.
    """
    _write_norms(rows, rows.divisors)
    for _ in range(_CENTRES):
        for _ in range(_SWEEPS_PER_CENTRE):
            sweep(rows, prices, unclipped)
        for variable in used:
            joined = clipped(unclipped[variable])
            unclipped[variable] += joined - centre[variable]  # The reduced weight stays as it is.
            centre[variable] = joined


@in_place
def _write_norms(rows: SweptRows, norms: Floats) -> None:
    """Write each row's Σ coefficient²: how fast its excess falls as its price rises, if nothing is clipped."""
    for row in range(len(norms)):
        norms[row] = LEAST_NORM
        for term in range(rows.starts[row], rows.starts[row + 1]):
            norms[row] += rows.coefficients[term] * rows.coefficients[term]
