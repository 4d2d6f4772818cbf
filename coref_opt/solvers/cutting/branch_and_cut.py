"""Cutting planes on one graph: first with the quick ascent, then with the simplex method and branching."""

from __future__ import annotations

import heapq
import math

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.solvers.cutting.ascent import Ascent
from coref_opt.solvers.cutting.piecewise import Pieces
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.cutting.separation import Separator
from coref_opt.solvers.cutting.simplex import Simplex
from coref_opt.solvers.graphs.branch_and_bound import EVERYTHING, Part, search
from coref_opt.solvers.graphs.graph import FORBIDDEN, Graph, added
from coref_opt.solvers.graphs.local_search import improve

_WHOLE = 1e-6
_LEAST_PROGRESS = 0.05  # the share of the gap that rounds must close, to be worth going on
_ROUNDS_OF_CYCLES_ALONE = 5
_ASCENT_PATIENCE = 8  # rounds
_ROWS_PER_ROUND_OF_PATIENCE = 200  # The larger the LP, the less the simplex method will make of it.
_SIMPLEX_PATIENCE = 4
_FIRST_PIECE, _LARGEST_PIECE = 32, 512  # nodes
_PIECE_EFFORT = 100_000  # arcs that the branch and bound may see
_PIECE_WORK = 4_000_000  # of the simplex method after that


class BranchAndCut:
    """A search that can be paused. It writes each better solution into `merged_into`."""

    def __init__(self, part: Part, merged_into: Ints, deadline: float) -> None:
        self._separator = Separator(part.graph)
        self._graph, self._gain, self._merged_into, self._deadline = part.graph, part.gain, merged_into, deadline
        self._relaxation = Relaxation(self._separator.weights)
        self._largest_piece = min(_LARGEST_PIECE, self._separator.size // 2)
        self._random = np.random.default_rng(0)
        ceiling = (
            self._ascend_by_pieces(part.upper_bound) if self._separator.is_large else self._ascend(part.upper_bound)
        )
        self._root_limits = self._fix_by_reduced_weights()
        self._simplex = Simplex(self._relaxation)
        # Open nodes, as (−ceiling, −depth, fixed variables with their values): best bound first, then deepest.
        self._open: list[tuple[int, int, tuple[tuple[int, int], ...]]] = [(-ceiling, 0, ())]
        self._unsettled = FORBIDDEN

    def run(self, gain: int = FORBIDDEN, work: float = math.inf) -> Part:
        """Go on, knowing of a solution with `gain`, until the proof, the deadline or so much simplex work."""
        self._gain = max(self._gain, gain)
        while self._open and self._is_worth_time(-self._open[0][0]) and self._simplex.work < work:
            negated_ceiling, negated_depth, fixed = heapq.heappop(self._open)
            self._relaxation.lower, self._relaxation.upper = lower, upper = self._root_limits.copy()
            for variable, value in fixed:
                lower[variable] = upper[variable] = value
            ceiling, joined = self._cut(-negated_ceiling)
            if joined is None:
                self._unsettled = max(self._unsettled, ceiling)
                continue
            stakes = np.minimum(joined, 1 - joined) * (np.abs(self._separator.weights) + 1) * _is_fractional(joined)
            for value in (0, 1):
                heapq.heappush(self._open, (-ceiling, negated_depth - 1, (*fixed, (int(stakes.argmax()), value))))
        ceilings = [self._gain, self._unsettled, *(-node[0] for node in self._open[:1])]
        return Part(self._graph, self._gain, max(ceilings))

    def _ascend(self, ceiling: int) -> int:
        """Gather rows and prices with the ascent, while the gap shrinks."""
        relaxation, ascent = self._relaxation, Ascent(self._relaxation)
        joined = (relaxation.gains > 0).astype(np.float64)
        values: list[float] = []
        while self._is_worth_time(ceiling):
            if self._has_stalled(values, _ASCENT_PATIENCE + len(relaxation.limits) // _ROWS_PER_ROUND_OF_PATIENCE):
                break
            self._add_required_rows(joined)
            if len(values) >= _ROUNDS_OF_CYCLES_ALONE:
                self._add_stronger_rows(joined)
            joined, bound = ascent.solve(), relaxation.bound()
            ceiling = min(ceiling, bound.ceiling)
            values.append(bound.value)
            if len(values) % 2 == 0 and ceiling > self._gain:
                self._round(joined, ceiling)
        return ceiling

    def _ascend_by_pieces(self, ceiling: int) -> int:
        """The same for a large graph, with a turn of pieces after each round that gains little.

        They grow whenever a turn fails to halve the gap.
        """
        relaxation, ascent = self._relaxation, Ascent(self._relaxation)
        pieces = Pieces(self._separator, relaxation, self._merged_into, self._solve_piece, self._deadline)
        joined, size, is_rounded = (relaxation.gains > 0).astype(np.float64), _FIRST_PIECE, False
        values: list[float] = []
        while self._is_worth_time(ceiling) and size <= self._largest_piece:
            self._add_required_rows(joined)
            self._add_stronger_rows(joined)
            joined, bound = ascent.solve(), relaxation.bound()
            ceiling = min(ceiling, bound.ceiling)
            values.append(bound.value)
            if not self._has_stalled(values, 1) or not self._is_worth_time(ceiling):
                continue
            gap = ceiling - self._gain
            if not is_rounded or self._gain == FORBIDDEN:
                self._round(joined, ceiling)
                is_rounded = True
            if self._gain != FORBIDDEN:
                _, self._gain, most = pieces.settle(joined, size)
                ceiling = min(ceiling, most)
            size *= 1 if 2 * (ceiling - self._gain) <= gap else 2
        return ceiling

    def _solve_piece(self, piece: Graph, merged_into: Ints) -> Part:
        gain, parts = search(piece, merged_into, EVERYTHING, _PIECE_EFFORT, self._deadline)
        ceiling = gain
        for part in parts:
            if len(part.graph.names) <= self._largest_piece and not is_past(self._deadline):
                part = BranchAndCut(part, merged_into, self._deadline).run(work=_PIECE_WORK)
            gain, ceiling = added(gain, part.gain), ceiling + part.upper_bound
        return Part(piece, gain, ceiling)

    def _fix_by_reduced_weights(self) -> Floats:
        """Return lower and upper limits that every solution better than the best one keeps."""
        value, _, reduced = self._relaxation.bound()
        is_fixed = value - np.abs(reduced) < self._gain + self._relaxation.step
        return np.array([is_fixed & (reduced > 0), ~is_fixed | (reduced > 0)], np.float64)

    def _cut(self, ceiling: int) -> tuple[int, Floats | None]:
        """Add rows while they help. Return the ceiling and, if the node is still open, a solution to branch on."""
        values: list[float] = []
        while self._is_worth_time(ceiling):
            joined = self._simplex.solve(self._deadline)
            if self._simplex.is_infeasible:
                return FORBIDDEN, None
            bound = self._relaxation.bound()
            ceiling = min(ceiling, bound.ceiling)
            if joined is None or ceiling <= self._gain:
                break
            # Rows go only when the bound has moved, so that rounds cannot run in a circle.
            if not values or bound.value < values[-1] - self._relaxation.step / 100:
                self._simplex.drop_idle_rows()
            values.append(bound.value)
            added = self._add_required_rows(joined)
            self._round(joined, ceiling)
            if ceiling > self._gain and _is_fractional(joined).any():
                if self._has_stalled(values, _SIMPLEX_PATIENCE) or not added + self._add_stronger_rows(joined):
                    return ceiling, joined
            elif not added:
                break
        return ceiling, None

    def _add_required_rows(self, joined: Floats) -> int:
        cycles = self._separator.cycle_rows(joined, self._deadline)
        return self._relaxation.add(self._separator.need_rows) + self._relaxation.add(cycles)

    def _add_stronger_rows(self, joined: Floats) -> int:
        added = self._relaxation.add(self._separator.two_partition_rows(joined, self._deadline))
        if added < self._separator.size:  # The others take longer to find.
            added += self._relaxation.add(self._separator.tree_rows(joined, self._deadline))
        if added < self._separator.size:
            added += self._relaxation.add(self._separator.wheel_rows(joined, self._deadline))
        return added

    def _is_worth_time(self, ceiling: int) -> bool:
        return ceiling > self._gain and not is_past(self._deadline)

    def _has_stalled(self, values: list[float], patience: int) -> bool:
        if len(values) <= patience:
            return False
        before, now = min(values[:-patience]), min(values)
        return now < 0 or before - now <= _LEAST_PROGRESS * (now - max(self._gain, 0))

    def _round(self, joined: Floats, ceiling: int) -> None:
        """Look for a better solution near that of the LP. Noise lets each round try another of equal ones."""
        separator = self._separator
        if _is_fractional(joined).any():
            leaning = np.rint(1000 * (joined - self._random.uniform(0.3, 0.6))).astype(np.int64)
            leaning += self._random.integers(-100, 100, len(joined))
        else:
            labels = separator.clusters(joined, 0.5)
            leaning = np.where(labels[separator.left] == labels[separator.right], 1, -1)
        guide = np.append(leaning, FORBIDDEN)[separator.variable_of_arc]
        self._gain = improve(separator.graph, guide, self._merged_into, self._gain, ceiling, self._deadline)


def _is_fractional(joined: Floats) -> Flags:
    return np.minimum(joined, 1 - joined) > _WHOLE
