"""The LP relaxation: maximise Σ weight · joined over the rows found so far.

Each edge has a variable, `joined`, which is 1 if its ends share a cluster. A solution's *gain* is that sum.
Each row has a *price* ≥ 0, its dual value. A variable's *reduced weight* is its weight less Σ price · coefficient.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.solvers.cutting.rows import Rows
from coref_opt.solvers.primitives import NONE


class DualBound(NamedTuple):
    """What some prices prove, in the units of the graph's weights."""

    value: float  # No solution gains more.
    upper_bound: int  # `value`, rounded down to a gain that is possible
    reduced: Floats  # by variable: going against its sign costs its size


class Relaxation:
    """The rows, matrix · joined ≤ limits, with their prices, and the range of each variable.

    `Ascent` and `Simplex` solve it. Gains and prices are in units of `step`, of which every gain is a multiple.
    """

    def __init__(self, weights: Ints) -> None:
        self.step = max(int(np.gcd.reduce(weights)), 1)
        self.gains = (weights // self.step).astype(np.float64)
        self.lower = np.zeros(len(weights))
        self.upper = np.ones(len(weights))
        self.matrix = sparse.csr_array((0, len(weights)))
        self.limits = np.empty(0)
        self.prices = np.empty(0)
        # A row's fingerprint is its limit plus its product with a random vector. Different rows almost never share one.
        self._fingerprints = np.empty(0)
        self._probe = np.random.default_rng(0).random(len(weights))

    def add(self, rows: Rows) -> int:
        """Append those of `rows` that are new, at a price of 0, and return their number."""
        if rows.finished == 0:
            return 0
        matrix = _matrix_of(rows, len(self.gains))
        limits = rows.limits[: rows.finished]
        fingerprints = matrix @ self._probe + limits
        new = self._unseen(fingerprints)
        if len(new) == 0:  # The rows of the needs are offered again in every round.
            return 0
        self.matrix = sparse.vstack([self.matrix, matrix[new]], "csr")
        self.limits = np.append(self.limits, limits[new])
        self.prices = np.append(self.prices, np.zeros(len(new)))
        self._fingerprints = np.append(self._fingerprints, fingerprints[new])
        return len(new)

    def keep(self, is_kept: Flags) -> None:
        """Drop all rows but the marked ones."""
        self.matrix = self.matrix[is_kept]
        self.limits = self.limits[is_kept]
        self.prices = self.prices[is_kept]
        self._fingerprints = self._fingerprints[is_kept]

    def bound(self) -> DualBound:
        """Bound the gain by weak duality, which holds for any prices ≥ 0 and so owes nothing to tolerances.

        The bound is Σ price · limit, plus the most that each variable can make of its reduced weight.
        """
        reduced = self.gains - self.matrix.T @ self.prices
        best_values = np.where(reduced > 0, self.upper, self.lower)
        terms = np.append(self.prices * self.limits, reduced * best_values)
        margin = 1e-6 + 1e-14 * float(np.abs(terms).sum())  # More than floating point can have lost.
        value = float(terms.sum()) + margin
        return DualBound(value * self.step, math.floor(value) * self.step, reduced * self.step)

    def _unseen(self, fingerprints: Floats) -> Ints:
        """Return the places, in order, of the fingerprints that no row has yet and that repeat no earlier one."""
        held = len(self._fingerprints)
        _, first_places = np.unique(np.append(self._fingerprints, fingerprints), return_index=True)
        places: Ints = np.sort(first_places[first_places >= held]) - held
        return places


def _matrix_of(rows: Rows, width: int) -> sparse.csr_array:
    """Return the finished rows, with the terms of each variable added up, and without those of NONE."""
    starts = rows.starts[: rows.finished + 1]
    variables = rows.variables[: starts[-1]]
    is_variable = variables != NONE
    coefficients = np.where(is_variable, rows.coefficients[: starts[-1]], 0)
    columns = np.where(is_variable, variables, 0)
    matrix = sparse.csr_array((coefficients, columns, starts), shape=(rows.finished, width), dtype=np.float64)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
