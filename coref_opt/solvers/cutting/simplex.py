"""The relaxation in HiGHS. It keeps its basis from one solve to the next, and gets columns as rows need them.

A row's *price* is its dual value. A variable's *gain* is its coefficient in the objective, which is maximised. Its
*range* is its lower and upper limit.
"""

from __future__ import annotations

import math

import highspy
import numpy as np

from coref_opt.compiling.clock import seconds_left
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.primitives import NONE

_Status = highspy.HighsModelStatus
_LARGEST_COST = 2**24
_DEVEX = 1  # Steepest edge would work out its weights anew after each batch of rows.
_IDLE_SOLVES = 3  # A row that is slack so many times in a row is dropped.
_LEAST_DROPPED = 200

# Work is counted in iterations times entries of the matrix.
_WORK_PER_SLICE = 20_000_000
_FEWEST_ITERATIONS_PER_SLICE = 100
_ITERATIONS_TO_START = 20  # what starting a slice is taken to cost


class Simplex:
    """Solves a relaxation again as rows are added and ranges change. Only `drop_idle_rows` may take rows from it.

    HiGHS minimises, so its costs are the gains negated, and divided by a power of 2 that keeps them moderate.
    """

    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation = relaxation
        least_scale = max(np.abs(relaxation.gains).max() / _LARGEST_COST, 1)
        self._scale = 2.0 ** math.ceil(math.log2(least_scale))
        self._variables = np.empty(0, np.int64)  # by column
        self._column_of = np.full(len(relaxation.gains), NONE)  # by variable
        self._idle_solves = np.empty(0, np.int64)  # by row that HiGHS has: for how many solves it has been slack
        self._highs = highspy.Highs()
        self._highs.setOptionValue("output_flag", False)
        self._highs.setOptionValue("presolve", "off")
        self._highs.setOptionValue("simplex_dual_edge_weight_strategy", _DEVEX)
        self.is_infeasible = False  # at the last solve
        self.work = 0  # of all solves

    def solve(self, deadline: float) -> Floats | None:
        """Set the relaxation's prices, and return the variables' values: None if infeasible or cut short."""
        relaxation = self._relaxation
        # A variable in no row has no column, and takes the end of its range that its gain favours.
        joined = np.where(relaxation.gains > 0, relaxation.upper, relaxation.lower)
        self.is_infeasible = False
        if len(relaxation.limits) == 0:
            return joined
        self._pass_new_rows()
        self._pass_ranges()
        status = self._run(deadline)
        self.is_infeasible = status == _Status.kInfeasible
        solution = self._highs.getSolution()
        if solution.dual_valid and not self.is_infeasible:  # Any prices ≥ 0 give a bound, even if cut short.
            relaxation.prices = np.maximum(-np.array(solution.row_dual), 0) * self._scale
        if status != _Status.kOptimal:
            return None
        joined[self._variables] = np.clip(solution.col_value, 0, 1)
        is_slack = relaxation.matrix @ joined < relaxation.limits - 1e-6
        self._idle_solves = np.where(is_slack, self._idle_solves + 1, 0)
        return joined

    def drop_idle_rows(self) -> None:
        """Keep the LP small: drop the rows that have long been slack, if they are many. Call it right after a solve."""
        is_idle = self._idle_solves >= _IDLE_SOLVES
        count = int(is_idle.sum())
        if count > max(_LEAST_DROPPED, len(is_idle) // 10):
            self._highs.deleteRows(count, np.flatnonzero(is_idle).astype(np.int32))
            self._relaxation.keep(~is_idle)
            self._idle_solves = self._idle_solves[~is_idle]

    def _pass_new_rows(self) -> None:
        """Give HiGHS the rows at the relaxation's end that it does not have yet, with the columns that they need."""
        known = len(self._idle_solves)
        matrix = self._relaxation.matrix[known:]
        limits = self._relaxation.limits[known:]
        lacks_column = self._column_of[matrix.indices] == NONE
        self._add_columns(np.unique(matrix.indices[lacks_column]))

        count = len(limits)
        starts = matrix.indptr.astype(np.int32)
        columns = self._column_of[matrix.indices].astype(np.int32)
        self._highs.addRows(count, np.full(count, -np.inf), limits, matrix.nnz, starts, columns, matrix.data)
        self._idle_solves = np.append(self._idle_solves, np.zeros(count, np.int64))

    def _add_columns(self, variables: Ints) -> None:
        """Give each of these variables a column in HiGHS, from 0 to 1, whose cost is its gain negated and scaled."""
        count = len(variables)
        columns = len(self._variables) + np.arange(count)
        self._column_of[variables] = columns
        self._variables = np.append(self._variables, variables)
        costs = -self._relaxation.gains[variables] / self._scale
        self._highs.addVars(count, np.zeros(count), np.ones(count))
        self._highs.changeColsCost(count, columns.astype(np.int32), costs)

    def _pass_ranges(self) -> None:
        """Give HiGHS the variables' present ranges, which branching changes."""
        columns = np.arange(len(self._variables), dtype=np.int32)
        lower = self._relaxation.lower[self._variables]
        upper = self._relaxation.upper[self._variables]
        self._highs.changeColsBounds(len(columns), columns, lower, upper)

    def _run(self, deadline: float) -> highspy.HighsModelStatus:
        """Solve in slices of iterations, between which Python sees a Ctrl-C. Slices of time would not repeat."""
        entries = self._relaxation.matrix.nnz + 1
        iterations_per_slice = max(_FEWEST_ITERATIONS_PER_SLICE, _WORK_PER_SLICE // entries)
        self._highs.setOptionValue("simplex_iteration_limit", iterations_per_slice)
        status = _Status.kIterationLimit
        while status == _Status.kIterationLimit:
            remaining = seconds_left(deadline)
            if remaining <= 0:
                break
            # HiGHS counts its time limit over all solves of a model.
            self._highs.setOptionValue("time_limit", self._highs.getRunTime() + remaining)
            self._highs.run()
            iterations = self._highs.getInfo().simplex_iteration_count
            self.work += (iterations + _ITERATIONS_TO_START) * entries
            status = self._highs.getModelStatus()
        return status
