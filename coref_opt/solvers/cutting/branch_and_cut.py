"""Cutting planes on one graph: first with the quick ascent, then with the simplex method and branching.

A *round* adds rows that the LP's solution violates, and solves it again. That solution is called `joined`: by variable,
how far the edge's two ends share a cluster. The *incumbent* is the best clustering found so far.

A clustering's *gain* is the weight of the edges within its clusters. It is maximised, and FORBIDDEN stands for −∞. A
row's *price* is its dual value, and a variable's *reduced weight* is its weight less Σ price · coefficient. Any prices
≥ 0 give an upper bound. The *ascent* is a rough, quick method that finds good ones. `merged_into` holds a clustering as
a union–find forest.
"""

from __future__ import annotations

import math
from typing import NamedTuple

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
from coref_opt.solvers.search_tree import SearchTree

_WHOLE = 1e-6  # Values this near to 0 or 1 are not fractional.
_ROUNDS_OF_CYCLES_ALONE = 5

# A bound has stalled if so many rounds close no more than this share of the gap.
_LEAST_PROGRESS = 0.05
_STALL_ROUNDS_OF_SIMPLEX = 4
_STALL_ROUNDS_OF_ASCENT = 8
_ROWS_PER_EXTRA_STALL_ROUND = 200  # The larger the LP, the less the simplex method will make of it.

_FIRST_PIECE = 32  # nodes
_LARGEST_PIECE = 512
_PIECE_EFFORT = 100_000  # arcs that the branch and bound may see
_PIECE_WORK = 4_000_000  # of the simplex method after that


class _Branch(NamedTuple):
    upper_bound: int
    fixed: tuple[tuple[int, int], ...]  # the variables that were branched on, each with its value


class BranchAndCut:
    """A search that can be paused. It writes each new incumbent into `merged_into`.

    The ascent runs at once, and leaves its rows to the simplex method. All rows hold for all branches.
    """

    def __init__(self, part: Part, merged_into: Ints, deadline: float) -> None:
        self._graph = part.graph
        self._incumbent_gain = part.gain
        self._merged_into = merged_into
        self._deadline = deadline
        self._separator = Separator(part.graph)
        self._relaxation = Relaxation(self._separator.weights)
        self._largest_piece = min(_LARGEST_PIECE, self._separator.size // 2)
        self._random = np.random.default_rng(0)

        if self._separator.is_large:
            upper_bound = self._ascend_by_pieces(part.upper_bound)
        else:
            upper_bound = self._ascend(part.upper_bound)
        self._root_lower, self._root_upper = self._fix_by_reduced_weights()
        self._simplex = Simplex(self._relaxation)
        self._tree = SearchTree(_Branch(upper_bound, fixed=()), priority=_best_bound_then_deepest)
        self._bound_of_leaves = FORBIDDEN  # the highest of the branches that ended without children

    @property
    def has_ended(self) -> bool:
        """Whether no branch is open, so that running on would change nothing."""
        return len(self._tree) == 0

    def run(self, gain: int = FORBIDDEN, work: float = math.inf) -> Part:
        """Go on, knowing of a solution with `gain`, until the proof, the deadline or so much simplex work.

        A better solution can only lie in an open branch, or in a leaf that was cut short. So their bounds hold.
        """
        self._incumbent_gain = max(self._incumbent_gain, gain)
        self._tree.explore(
            is_promising=lambda branch: branch.upper_bound > self._incumbent_gain,
            children_of=self._children,
            may_go_on=lambda: self._simplex.work < work and not is_past(self._deadline),
        )
        upper_bound = max(self._incumbent_gain, self._bound_of_leaves)
        if self._tree:
            upper_bound = max(upper_bound, self._tree.next_node.upper_bound)
        return Part(self._graph, self._incumbent_gain, upper_bound)

    def _ascend(self, upper_bound: int) -> int:
        """Gather rows and prices with the ascent, while the gap shrinks. Return the new upper bound."""
        relaxation = self._relaxation
        ascent = Ascent(relaxation)
        joined = (relaxation.gains > 0).astype(np.float64)  # the optimum without any rows
        bounds: list[float] = []
        while self._is_worth_time(upper_bound):
            stall_rounds = _STALL_ROUNDS_OF_ASCENT + len(relaxation.limits) // _ROWS_PER_EXTRA_STALL_ROUND
            if self._has_stalled(bounds, stall_rounds):
                break
            self._add_required_rows(joined)
            if len(bounds) >= _ROUNDS_OF_CYCLES_ALONE:
                self._add_stronger_rows(joined)
            joined = ascent.solve()
            bound = relaxation.bound()
            bounds.append(bound.value)
            upper_bound = min(upper_bound, bound.upper_bound)
            if len(bounds) % 2 == 0 and upper_bound > self._incumbent_gain:
                self._round(joined, upper_bound)
        return upper_bound

    def _ascend_by_pieces(self, upper_bound: int) -> int:
        """Gather rows and prices for a large graph with the ascent. Return the new upper bound.

        After each round that gains little, small pieces of the graph around the gap are solved exactly. They double
        in size whenever that fails to halve the gap, until they would be too large.
        """
        relaxation = self._relaxation
        ascent = Ascent(relaxation)
        pieces = Pieces(self._separator, relaxation, self._merged_into, self._solve_piece, self._deadline)
        joined = (relaxation.gains > 0).astype(np.float64)  # the optimum without any rows
        piece_size = _FIRST_PIECE
        has_rounded = False
        bounds: list[float] = []
        while self._is_worth_time(upper_bound) and piece_size <= self._largest_piece:
            self._add_required_rows(joined)
            self._add_stronger_rows(joined)
            joined = ascent.solve()
            bound = relaxation.bound()
            bounds.append(bound.value)
            upper_bound = min(upper_bound, bound.upper_bound)
            if not self._has_stalled(bounds, 1) or not self._is_worth_time(upper_bound):
                continue

            gap_before = upper_bound - self._incumbent_gain
            if not has_rounded or self._incumbent_gain == FORBIDDEN:
                self._round(joined, upper_bound)
                has_rounded = True
            if self._incumbent_gain != FORBIDDEN:  # Pieces need a consistent solution to start from.
                settled = pieces.settle(joined, piece_size)
                self._incumbent_gain = settled.gain
                upper_bound = min(upper_bound, settled.upper_bound)
            gap = upper_bound - self._incumbent_gain
            if 2 * gap > gap_before:
                piece_size *= 2
        return upper_bound

    def _solve_piece(self, piece: Graph, merged_into: Ints) -> Part:
        """Search a piece with limited work: by branch and bound, and what that leaves open by branch and cut.

        A piece's parts are at most half as large as this graph if they get a search like this one, so that ends.
        """
        gain, parts = search(piece, merged_into, EVERYTHING, _PIECE_EFFORT, self._deadline)
        upper_bound = gain
        for part in parts:
            if len(part.graph.names) <= self._largest_piece and not is_past(self._deadline):
                part = BranchAndCut(part, merged_into, self._deadline).run(work=_PIECE_WORK)
            gain = added(gain, part.gain)
            upper_bound += part.upper_bound
        return Part(piece, gain, upper_bound)

    def _fix_by_reduced_weights(self) -> tuple[Floats, Floats]:
        """Return a lower and an upper value for each variable, which every solution that beats the incumbent keeps.

        Going against a reduced weight lowers the bound by its size. If no better gain is left, the variable is fixed.
        """
        bound = self._relaxation.bound()
        next_better_gain = self._incumbent_gain + self._relaxation.step  # Every gain is a multiple of the step.
        is_fixed = bound.value - np.abs(bound.reduced) < next_better_gain
        must_join = is_fixed & (bound.reduced > 0)
        must_part = is_fixed & (bound.reduced <= 0)
        return np.where(must_join, 1.0, 0.0), np.where(must_part, 0.0, 1.0)

    def _children(self, branch: _Branch) -> list[_Branch]:
        """Bound a branch by cutting planes. If that leaves it open, fix a fractional variable both ways."""
        self._relaxation.lower = self._root_lower.copy()
        self._relaxation.upper = self._root_upper.copy()
        for variable, value in branch.fixed:
            self._relaxation.lower[variable] = value
            self._relaxation.upper[variable] = value
        upper_bound, joined = self._cut(branch.upper_bound)
        if joined is None:
            self._bound_of_leaves = max(self._bound_of_leaves, upper_bound)
            return []
        variable = _branching_variable(joined, self._separator.weights)
        return [_Branch(upper_bound, (*branch.fixed, (variable, value))) for value in (0, 1)]

    def _cut(self, upper_bound: int) -> tuple[int, Floats | None]:
        """Run rounds with the simplex method while they help.

        Return the branch's upper bound, with a fractional solution to branch on. There is none if the branch is
        infeasible, cannot beat the incumbent, has a clustering as its optimum, or was cut short.
        """
        bounds: list[float] = []
        while self._is_worth_time(upper_bound):
            joined = self._simplex.solve(self._deadline)
            if self._simplex.is_infeasible:
                return FORBIDDEN, None
            bound = self._relaxation.bound()
            upper_bound = min(upper_bound, bound.upper_bound)
            if joined is None or upper_bound <= self._incumbent_gain:
                break
            # Rows go only when the bound has moved, so that rounds cannot run in a circle.
            if not bounds or bound.value < bounds[-1] - self._relaxation.step / 100:
                self._simplex.drop_idle_rows()
            bounds.append(bound.value)

            new_rows = self._add_required_rows(joined)
            self._round(joined, upper_bound)
            can_branch = upper_bound > self._incumbent_gain and _is_fractional(joined).any()
            if can_branch:
                if self._has_stalled(bounds, _STALL_ROUNDS_OF_SIMPLEX):
                    return upper_bound, joined
                new_rows += self._add_stronger_rows(joined)
            if new_rows == 0:
                return upper_bound, joined if can_branch else None
        return upper_bound, None

    def _add_required_rows(self, joined: Floats) -> int:
        """Add the rows without which a whole solution may not be consistent, needs and cycles. Count the new ones."""
        cycles = self._separator.cycle_rows(joined, self._deadline)
        new_rows = self._relaxation.add(self._separator.need_rows)
        return new_rows + self._relaxation.add(cycles)

    def _add_stronger_rows(self, joined: Floats) -> int:
        """Add rows that only tighten the bound, and count the new ones.

        Each kind takes longer to find than the one before, so the search ends once there is a row per node.
        """
        separator = self._separator
        new_rows = 0
        for separate in (separator.two_partition_rows, separator.tree_rows, separator.wheel_rows):
            new_rows += self._relaxation.add(separate(joined, self._deadline))
            if new_rows >= separator.size:
                break
        return new_rows

    def _is_worth_time(self, upper_bound: int) -> bool:
        """Tell whether the bound leaves room to beat the incumbent, and there is time to try."""
        return upper_bound > self._incumbent_gain and not is_past(self._deadline)

    def _has_stalled(self, bounds: list[float], rounds: int) -> bool:
        """Tell whether the last `rounds` of these bounds have closed too little of the gap to be worth going on.

        The gap is measured from 0 where the incumbent gains less, so a bound below 0 counts as stalled.
        """
        if len(bounds) <= rounds:
            return False
        before = min(bounds[:-rounds])
        now = min(bounds)
        gap = now - max(self._incumbent_gain, 0)
        return now < 0 or before - now <= _LEAST_PROGRESS * gap

    def _round(self, joined: Floats, upper_bound: int) -> None:
        """Look for a better incumbent near the LP's solution, by a local search that starts where that points."""
        guide = self._separator.by_arc(self._guide(joined), FORBIDDEN)
        graph = self._separator.graph
        self._incumbent_gain = improve(
            graph, guide, self._merged_into, self._incumbent_gain, upper_bound, self._deadline
        )

    def _guide(self, joined: Floats) -> Ints:
        """Return weights by variable under which a greedy contraction comes near the LP's solution.

        A whole solution is followed exactly. A fractional one is cut at a random threshold and gets some noise, so that
        each round tries another of equally good clusterings.
        """
        if not _is_fractional(joined).any():
            labels = self._separator.clusters(joined, 0.5)
            return np.where(self._separator.is_together(labels), 1, -1)
        threshold = self._random.uniform(0.3, 0.6)
        noise = self._random.integers(-100, 100, len(joined))
        guide: Ints = np.rint(1000 * (joined - threshold)).astype(np.int64) + noise
        return guide


def _best_bound_then_deepest(branch: _Branch) -> tuple[object, ...]:
    """Return a branch's place in the order of the search. Its decisions break the last ties."""
    return -branch.upper_bound, -len(branch.fixed), branch.fixed


def _branching_variable(joined: Floats, weights: Ints) -> int:
    """Return the fractional variable with the most weight in doubt. One of weight 0 still counts a little."""
    distance_to_whole = np.minimum(joined, 1 - joined)
    weight_in_doubt = distance_to_whole * (np.abs(weights) + 1)
    return int(np.where(_is_fractional(joined), weight_in_doubt, 0).argmax())


def _is_fractional(joined: Floats) -> Flags:
    """Mark the variables that are neither 0 nor 1, beyond rounding."""
    return np.minimum(joined, 1 - joined) > _WHOLE
