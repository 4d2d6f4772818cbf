"""The relaxation in HiGHS. It keeps its basis from one solve to the next, and gets columns as rows need them."""

from __future__ import annotations

import math

import highspy
import numpy as np

from coref_opt.compiling.clock import seconds_left
from coref_opt.problem.arrays import Floats
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.primitives import NONE

_Status = highspy.HighsModelStatus
_LARGEST_COST = 2**24
_DEVEX = 1  # Steepest edge would work out its weights anew after each batch of rows.
_IDLE_SOLVES = 3  # A row that is slack so many times in a row is dropped.
_LEAST_DROPPED = 200


class Simplex:
    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation = relaxation
        self._scale = 2.0 ** math.ceil(math.log2(max(np.abs(relaxation.gains).max() / _LARGEST_COST, 1)))
        self._variables, self._column_of = np.empty(0, np.int64), np.full(len(relaxation.gains), NONE)
        self._idle = np.empty(0, np.int64)  # by row that HiGHS has
        self._highs = highspy.Highs()
        for option, value in (
            ("output_flag", False),
            ("presolve", "off"),
            ("simplex_dual_edge_weight_strategy", _DEVEX),
        ):
            self._highs.setOptionValue(option, value)
        self.is_infeasible = False
        self.work = 0

    def solve(self, deadline: float) -> Floats | None:
        """Set the prices, and return the variables' values: None if infeasible or cut short."""
        relaxation = self._relaxation
        joined = np.where(relaxation.gains > 0, relaxation.upper, relaxation.lower)
        self.is_infeasible = False
        if len(relaxation.limits) == 0:
            return joined
        self._catch_up()
        status = self._run(deadline)
        self.is_infeasible = status == _Status.kInfeasible
        found = self._highs.getSolution()
        if found.dual_valid and not self.is_infeasible:
            relaxation.prices = np.maximum(-np.array(found.row_dual), 0) * self._scale
        if status != _Status.kOptimal:
            return None
        joined[self._variables] = np.clip(found.col_value, 0, 1)
        self._idle = np.where(relaxation.matrix @ joined < relaxation.limits - 1e-6, self._idle + 1, 0)
        return joined

    def drop_idle_rows(self) -> None:
        """Keep the LP small. Call it right after a solve."""
        is_idle = self._idle >= _IDLE_SOLVES
        if is_idle.sum() > max(_LEAST_DROPPED, len(is_idle) // 10):
            self._highs.deleteRows(int(is_idle.sum()), np.flatnonzero(is_idle).astype(np.int32))
            self._relaxation.keep(~is_idle)
            self._idle = self._idle[~is_idle]

    def _catch_up(self) -> None:
        """Pass on the relaxation's new rows, with their new columns, and its present limits."""
        relaxation, highs = self._relaxation, self._highs
        matrix, limits = relaxation.matrix[len(self._idle) :], relaxation.limits[len(self._idle) :]
        new = np.unique(matrix.indices[self._column_of[matrix.indices] == NONE])
        self._column_of[new] = np.arange(len(new)) + len(self._variables)
        self._variables = np.append(self._variables, new)
        highs.addVars(len(new), np.zeros(len(new)), np.ones(len(new)))
        highs.changeColsCost(len(new), self._column_of[new].astype(np.int32), -relaxation.gains[new] / self._scale)
        starts, columns = matrix.indptr.astype(np.int32), self._column_of[matrix.indices].astype(np.int32)
        highs.addRows(len(limits), np.full(len(limits), -np.inf), limits, matrix.nnz, starts, columns, matrix.data)
        self._idle = np.append(self._idle, np.zeros(len(limits), np.int64))
        columns = np.arange(len(self._variables), dtype=np.int32)
        highs.changeColsBounds(
            len(columns), columns, relaxation.lower[self._variables], relaxation.upper[self._variables]
        )

    def _run(self, deadline: float) -> highspy.HighsModelStatus:
        """Solve in slices of iterations, between which Python sees a Ctrl-C. Slices of time would not repeat."""
        entries = self._relaxation.matrix.nnz + 1
        self._highs.setOptionValue("simplex_iteration_limit", max(100, 20_000_000 // entries))
        status = _Status.kIterationLimit
        while status == _Status.kIterationLimit and (remaining := seconds_left(deadline)) > 0:
            # HiGHS counts its time limit over all solves of a model.
            self._highs.setOptionValue("time_limit", self._highs.getRunTime() + remaining)
            self._highs.run()
            self.work += (self._highs.getInfo().simplex_iteration_count + 20) * entries
            status = self._highs.getModelStatus()
        return status
