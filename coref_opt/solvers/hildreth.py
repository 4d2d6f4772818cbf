"""Hildreth's method (1957), which solves an LP roughly, one row at a time.

The LP maximises Σ weight · variable, with variables from 0 to 1, under rows Σ coefficient · variable ≤ limit.
Each row has a *price* ≥ 0, its dual value. A variable's *reduced weight* is its weight less Σ price · coefficient.

The method needs a strictly concave objective. So a *proximal term*, stiffness / 2 · (variable − centre)², is taken
from the LP's. Under given prices, the best value of a variable is then

    unclipped = centre + reduced weight / stiffness,

clipped to [0, 1]. Raising the price of a violated row, or lowering that of a slack one, is coordinate ascent on the
dual. If the centre is moved to the solution now and then, the proximal term fades, and the LP's own optimum is neared.

Prices are held divided by the stiffness here, so that they are in the units of `unclipped`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_opt.compiling.kernels import in_place
from coref_opt.problem.arrays import Floats

OVERSHOOT = 1.5
"""A change of price by excess / Σ coefficient² would just meet a row, if nothing were clipped. Going so many times as
far converges faster (successive over-relaxation)."""

LEAST_NORM = 1e-9
"""Added to Σ coefficient², so that a row without terms does not divide by 0."""


class SweptRows(NamedTuple):
    """Row r has the terms from starts[r] up to starts[r + 1]. Unsigned indices spare a test for negative ones."""

    starts: NDArray[np.uint32]
    variables: NDArray[np.uint32]
    coefficients: Floats | NDArray[np.int32]
    limits: Floats
    # A row's *excess* is its left side less its limit.
    # A row's price changes by excess · factor / divisor, where factor / divisor = OVERSHOOT / Σ coefficient².
    # How a caller splits that fraction only affects rounding, and thereby which of equal optima is found.
    factors: Floats
    divisors: Floats


@in_place
def clipped(unclipped: float) -> float:
    """Return the nearest value from 0 to 1."""
    return min(max(unclipped, 0.0), 1.0)


@in_place
def sweep(rows: SweptRows, prices: Floats, unclipped: Floats) -> None:
    """Move each row's price in turn toward the one at which the row is just kept, but not below 0.

    `unclipped` is kept true to the new reduced weights. A call for each row would double the time, so there is none.
    """
    starts, variables, coefficients, limits, factors, divisors = rows
    for row in range(len(limits)):
        excess = -limits[row]  # by how much the variables' values pass the limit; negative if the row is slack
        for term in range(starts[row], starts[row + 1]):
            excess += coefficients[term] * clipped(unclipped[variables[term]])
        change = max(excess * factors[row] / divisors[row], -prices[row])
        if change != 0:
            prices[row] += change
            for term in range(starts[row], starts[row + 1]):
                unclipped[variables[term]] -= change * coefficients[term]
