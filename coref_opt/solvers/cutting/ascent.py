"""A quick, approximate solver for the relaxation: Hildreth's row-by-row ascent inside a proximal method.

These LPs are so degenerate that the simplex method crawls from one useless vertex to the next. The ascent
ends in the middle of the optimal face instead, which gives better rows, and its prices often prove the optimum.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import kernel
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.cutting.relaxation import Relaxation

_STIFFNESS = 0.15  # of the proximal term, against the mean positive weight
_SWEEPS = 100
_SWEEPS_PER_CENTRE = 5
_OVERSHOOT = 1.5
_SNAP = 0.01  # Values this near to 0 or 1 are taken for whole.


class Ascent:
    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation = relaxation
        gains = relaxation.gains
        self._stiffness = _STIFFNESS * float(np.abs(gains[gains > 0] if gains.max() > 0 else gains).mean() or 1)
        self._centre = (gains > 0).astype(np.float64)
        self._random = np.random.default_rng(0)

    def solve(self) -> Floats:
        """Improve the prices, drop the rows that have none, and return the variables' values."""
        relaxation, matrix = self._relaxation, self._relaxation.matrix
        unclipped = self._centre + relaxation.bound().reduced / (relaxation.step * self._stiffness)
        prices, order = relaxation.prices / self._stiffness, self._random.permutation(matrix.shape[0])
        matrix, prices, limits = matrix[order], prices[order], relaxation.limits[order]
        rows = (matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data, limits)
        _sweep(rows, prices, unclipped, self._centre, np.flatnonzero(np.bincount(matrix.indices)))
        relaxation.prices[order] = prices * self._stiffness
        relaxation.keep(relaxation.prices > 0)
        joined = unclipped.clip(0, 1)
        return np.where(np.abs(joined - joined.round()) < _SNAP, joined.round(), joined)


@kernel
def _sweep(
    rows: tuple[Ints, Ints, Floats, Floats], prices: Floats, unclipped: Floats, centre: Floats, used: Ints
) -> None:
    """Throughout, unclipped = centre + reduced weight / stiffness, and clipping it gives the variable's value."""
    starts, variables, coefficients, limits = rows
    for sweep in range(1, _SWEEPS + 1):
        for row in range(len(limits)):
            excess, norm = -limits[row], 1e-9
            for k in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                excess += coefficients[k] * min(max(unclipped[variables[k]], 0.0), 1.0)
                norm += coefficients[k] * coefficients[k]
            change = max(_OVERSHOOT * excess / norm, -prices[row])
            if change != 0:
                prices[row] += change
                for k in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    unclipped[variables[k]] -= change * coefficients[k]
        if sweep % _SWEEPS_PER_CENTRE == 0:
            for variable in used:
                joined = min(max(unclipped[variable], 0.0), 1.0)
                unclipped[variable] += joined - centre[variable]
                centre[variable] = joined
