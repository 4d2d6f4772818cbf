"""The LP relaxation in HiGHS. It keeps its basis from one solve to the next, and gets columns as rows need them."""

from __future__ import annotations

import math
import time
from typing import NamedTuple

import highspy
import numpy as np
from scipy import sparse

from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.cutting.rows import Rows
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.primitives import NONE

_Status = highspy.HighsModelStatus
_LARGEST_COST = 2**24
_IDLE_SOLVES = 3  # A row that is slack so many times in a row is dropped.
_FEW_ROWS = 2000


class Solution(NamedTuple):
    """Where a solve ended. Without `joined` it is infeasible (the ceiling is FORBIDDEN) or cut short."""

    ceiling: int
    joined: Floats | None = None
    value: float = math.nan
    reduced: Floats | None = None


class Relaxation:
    """Maximise Σ weight · joined over the rows added so far."""

    def __init__(self, weights: Ints) -> None:
        # Gains are multiples of the weights' divisor, so a bound can be rounded down to one.
        self.step = max(int(np.gcd.reduce(weights)), 1)
        self._gains = (weights // self.step).astype(np.float64)
        self._scale = 2.0 ** max(0, math.ceil(math.log2(max(np.abs(self._gains).max(), 1) / _LARGEST_COST)))
        self._lower, self._upper = np.zeros(len(weights)), np.ones(len(weights))
        self._variables, self._column_of = np.empty(0, np.int64), np.full(len(weights), NONE)
        self._matrix, self._limits = sparse.csr_array((0, len(weights))), np.empty(0)
        self._idle, self._lasting = np.empty(0, np.int64), 0
        self._purged_at = math.inf
        self.work = 0
        self._highs = highspy.Highs()
        self._highs.setOptionValue("output_flag", False)
        self._highs.setOptionValue("presolve", "off")

    def add(self, rows: Rows, *, is_lasting: bool = False) -> int:
        """Add the distinct ones of `rows`, and return how many that is. Lasting rows come first, and stay."""
        count = int(rows.count[0])
        if count == 0:
            return 0
        entries = rows.starts[count]
        variables = rows.variables[:entries]
        terms = (rows.coefficients[:entries] * (variables != NONE), np.maximum(variables, 0), rows.starts[: count + 1])
        matrix = sparse.csr_array(terms, shape=(count, len(self._gains)), dtype=np.float64)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        fingerprints = matrix @ np.sin(np.arange(1, len(self._gains) + 1) ** 1.5) + rows.limits[:count]
        distinct = np.sort(np.unique(fingerprints, return_index=True)[1])
        matrix, limits = matrix[distinct], rows.limits[distinct].astype(np.float64)
        self._add_columns(np.unique(matrix.indices))
        columns = self._column_of[matrix.indices].astype(np.int32)
        lower = np.full(len(limits), -np.inf)
        self._highs.addRows(len(limits), lower, limits, matrix.nnz, matrix.indptr.astype(np.int32), columns, matrix.data)
        self._matrix, self._limits = sparse.vstack([self._matrix, matrix], format="csr"), np.append(self._limits, limits)
        self._idle = np.append(self._idle, np.zeros(len(limits), np.int64))
        self._lasting += len(limits) * is_lasting
        return len(limits)

    def fix(self, values: dict[int, int]) -> None:
        """Hold these variables at 0 or 1, and free all others."""
        lower, upper = np.zeros_like(self._lower), np.ones_like(self._upper)
        lower[list(values)] = upper[list(values)] = list(values.values())
        changed = np.flatnonzero(((lower != self._lower) | (upper != self._upper)) & (self._column_of != NONE))
        self._lower, self._upper, self._purged_at = lower, upper, math.inf
        columns = self._column_of[changed].astype(np.int32)
        self._highs.changeColsBounds(len(changed), columns, lower[changed], upper[changed])

    def solve(self, deadline: float) -> Solution:
        joined = np.where(self._gains > 0, self._upper, self._lower)
        if len(self._limits) == 0:
            return self._with_bound(np.empty(0), joined)
        status = self._run(deadline)
        if status == _Status.kInfeasible:
            return Solution(FORBIDDEN)
        found = self._highs.getSolution()
        prices = np.maximum(-np.array(found.row_dual), 0) * self._scale if found.dual_valid else np.zeros_like(self._limits)
        if status != _Status.kOptimal:
            return self._with_bound(prices, None)
        joined[self._variables] = np.clip(found.col_value, 0, 1)
        solution = self._with_bound(prices, joined)
        self._drop_idle_rows(joined, solution.value)
        return solution

    def _run(self, deadline: float) -> highspy.HighsModelStatus:
        """Solve in slices of iterations, between which Python sees a Ctrl-C. Slices of time would not repeat."""
        self._highs.setOptionValue("simplex_iteration_limit", max(200, 20_000_000 // len(self._limits)))
        status = _Status.kIterationLimit
        while status == _Status.kIterationLimit:
            # HiGHS counts its time limit over all solves of a model.
            remaining = max(deadline - time.perf_counter(), 1e-3)
            self._highs.setOptionValue("time_limit", self._highs.getRunTime() + remaining)
            self._highs.run()
            self.work += (self._highs.getInfo().simplex_iteration_count + 20) * len(self._limits)
            status = self._highs.getModelStatus()
        return status

    def _with_bound(self, prices: Floats, joined: Floats | None) -> Solution:
        """Bound the gain by weak duality, which holds for any prices ≥ 0 and so owes nothing to tolerances."""
        reduced = self._gains - self._matrix.T @ prices
        terms = np.append(prices * self._limits, reduced * np.where(reduced > 0, self._upper, self._lower))
        value = float(terms.sum())
        rounding_error = 1e-6 + 1e-14 * float(np.abs(terms).sum())
        return Solution(math.floor(value + rounding_error) * self.step, joined, value * self.step, reduced * self.step)

    def _add_columns(self, variables: Ints) -> None:
        new = variables[self._column_of[variables] == NONE]
        self._column_of[new] = np.arange(len(new)) + len(self._variables)
        self._variables = np.append(self._variables, new)
        self._highs.addVars(len(new), self._lower[new], self._upper[new])
        self._highs.changeColsCost(len(new), self._column_of[new].astype(np.int32), -self._gains[new] / self._scale)

    def _drop_idle_rows(self, joined: Floats, value: float) -> None:
        """Keep the LP small. Rows go only after the bound has moved, so that rounds cannot run in a circle."""
        self._idle = np.where(self._matrix @ joined < self._limits - 1e-6, self._idle + 1, 0)
        is_dropped = self._idle >= _IDLE_SOLVES
        is_dropped[: self._lasting] = False
        if is_dropped.sum() > max(_FEW_ROWS // 10, len(is_dropped) // 10) and value < self._purged_at - 1e-3:
            self._highs.deleteRows(int(is_dropped.sum()), np.flatnonzero(is_dropped).astype(np.int32))
            self._matrix, self._limits = self._matrix[~is_dropped], self._limits[~is_dropped]
            self._idle, self._purged_at = self._idle[~is_dropped], value
