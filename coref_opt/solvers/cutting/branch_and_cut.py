"""Cutting planes on one graph, and branching on a fractional variable where they are not enough."""

from __future__ import annotations

import heapq
import itertools
import time

import numpy as np

from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.cutting.separation import Separator
from coref_opt.solvers.graphs.branching import Part
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.graphs.improvement import improve
import os
V=os.environ.get("V")
_WHOLE = 1e-6
_STALL_ROUNDS = 4
_LEAST_PROGRESS = 0.02  # of the gap, over so many rounds


class BranchAndCut:
    def __init__(self, part: Part, merged_into: Ints, deadline: float) -> None:
        self._graph, self.gain, self._merged_into, self._deadline = part.graph, part.gain, merged_into, deadline
        self._separator = Separator(part.graph)
        self._relaxation = Relaxation(self._separator.weights)
        self._relaxation.add(self._separator.need_rows(), is_lasting=True)
        self._serials = itertools.count()
        self._open: list[tuple[int, int, dict[int, int]]] = []
        self._push(part.ceiling, {})

    def run(self) -> Part:
        """Search, best bound first, until the gain is proved or the time is up."""
        unsettled = FORBIDDEN
        while self._open and -self._open[0][0] > self.gain and time.perf_counter() < self._deadline:
            negated_ceiling, _, fixed = heapq.heappop(self._open)
            self._relaxation.fix(fixed)
            ceiling, joined = self._cut(-negated_ceiling)
            if ceiling <= self.gain:
                continue
            if joined is None:
                unsettled = max(unsettled, ceiling)
                continue
            variable = int(np.argmax(np.minimum(joined, 1 - joined) * (np.abs(self._separator.weights) + 1) * _is_fractional(joined)))
            if V: print("branch", len(fixed), ceiling, self.gain, joined[variable])
            for value in (0, 1):
                self._push(ceiling, {**fixed, variable: value})
        return Part(self._graph, self.gain, max(self.gain, unsettled, *(-entry[0] for entry in self._open[:1])))

    def _push(self, ceiling: int, fixed: dict[int, int]) -> None:
        heapq.heappush(self._open, (-ceiling, -next(self._serials), fixed))

    def _cut(self, ceiling: int) -> tuple[int, Floats | None]:
        """Add rows while they help. Return the ceiling and, if there is one, a fractional solution to branch on."""
        values: list[float] = []
        while time.perf_counter() < self._deadline:
            t=time.perf_counter()
            solution = self._relaxation.solve(self._deadline)
            ceiling, joined = min(ceiling, solution.ceiling), solution.joined
            if V: print(round(solution.value/1e6,2), self.gain/1e6, len(self._relaxation._limits), len(self._relaxation._variables), None if joined is None else _is_fractional(joined).sum(), round(time.perf_counter()-t,3), round(self._deadline-t,2))
            if joined is None or ceiling <= self.gain:
                break
            added = self._relaxation.add(self._separator.cycle_rows(joined, self._deadline))
            values.append(solution.value)
            is_stalled = len(values) > _STALL_ROUNDS and self._is_stalled(values[-1 - _STALL_ROUNDS], values[-1])
            if added < self._separator.size or is_stalled:
                self._round(joined, ceiling)
                if ceiling <= self.gain:
                    break
                if _is_fractional(joined).any():
                    for rows in self._separator.stronger_rows(joined, self._deadline):
                        k = self._relaxation.add(rows)
                        if V: print("   strong", k)
                        added += k
                    if not added or (is_stalled and len(values) > 3 * _STALL_ROUNDS):
                        return ceiling, joined
            if not added:
                break
        return ceiling, None

    def _is_stalled(self, earlier: float, value: float) -> bool:
        return earlier - value < _LEAST_PROGRESS * (value - self.gain)

    def _round(self, joined: Floats, ceiling: int) -> None:
        """Look for a better solution near that of the LP."""
        separator = self._separator
        if _is_fractional(joined).any():
            leaning = np.rint((joined - 0.5) * 1000).astype(np.int64)
        else:
            labels = separator.clusters(joined, 0.5)
            leaning = np.where(labels[separator.left] == labels[separator.right], 1, -1)
        guide = np.append(leaning, FORBIDDEN)[separator.variable_of_arc]
        self.gain = improve(self._graph, guide, self._merged_into, self.gain, ceiling, self._deadline)


def _is_fractional(joined: Floats) -> np.ndarray:
    return np.minimum(joined, 1 - joined) > _WHOLE
