"""The LP relaxation: maximise Σ weight · joined over the rows found so far."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.solvers.cutting.rows import Rows
from coref_opt.solvers.primitives import NONE


class Bound(NamedTuple):
    value: float
    ceiling: int  # `value`, rounded down to a gain that is possible
    reduced: Floats  # by variable: going against its sign costs its size


class Relaxation:
    """The rows with their dual prices, and the limits of the variables. `Ascent` and `Simplex` solve it."""

    def __init__(self, weights: Ints) -> None:
        # Every gain is a multiple of the weights' common divisor.
        self.step = max(int(np.gcd.reduce(weights)), 1)
        self.gains = (weights // self.step).astype(np.float64)
        self.lower, self.upper = np.zeros(len(weights)), np.ones(len(weights))
        self.matrix = sparse.csr_array((0, len(weights)))
        self.limits, self.prices, self._fingerprints = np.empty(0), np.empty(0), np.empty(0)
        self._probe = np.random.default_rng(0).random(len(weights))

    def add(self, rows: Rows) -> int:
        """Append those of `rows` that are new, and return their number."""
        count = int(rows.used[0])
        if count == 0:
            return 0
        variables, coefficients = (
            rows.variables[: rows.starts[count]],
            rows.coefficients[: rows.starts[count]],
        )
        terms = (coefficients * (variables != NONE), np.maximum(variables, 0), rows.starts[: count + 1])
        matrix = sparse.csr_array(terms, shape=(count, len(self.gains)), dtype=np.float64)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        fingerprints = np.append(self._fingerprints, matrix @ self._probe + rows.limits[:count])
        firsts = np.sort(np.unique(fingerprints, return_index=True)[1])
        new = firsts[len(self.limits) :] - len(self.limits)
        self.matrix, self._fingerprints = (
            sparse.vstack([self.matrix, matrix[new]], "csr"),
            fingerprints[firsts],
        )
        self.limits, self.prices = np.append(self.limits, rows.limits[new]), np.append(self.prices, 0.0 * new)
        return len(new)

    def keep(self, is_kept: Flags) -> None:
        self.matrix, self.limits = self.matrix[is_kept], self.limits[is_kept]
        self.prices, self._fingerprints = self.prices[is_kept], self._fingerprints[is_kept]

    def bound(self) -> Bound:
        """Bound the gain by weak duality, which holds for any prices ≥ 0 and so owes nothing to tolerances."""
        reduced = self.gains - self.matrix.T @ self.prices
        terms = np.append(self.prices * self.limits, reduced * np.where(reduced > 0, self.upper, self.lower))
        value = float(terms.sum())
        value += 1e-6 + 1e-14 * float(np.abs(terms).sum())  # More than floating point can have lost.
        return Bound(value * self.step, math.floor(value) * self.step, reduced * self.step)
