"""Branch and bound over stars, on one component as a matrix.

Violated stars are grown greedily and priced by coordinate ascent, without an LP library. When the bound stalls, each
pair is decided whose other choice could not beat the incumbent, and then the search branches; stars and prices
carry over. Each bound is worked out again from the prices in whole numbers, so no rounding enters a proof.

A *star* is an inequality over the pairs of a few nodes, which every clustering keeps, and its *price* is its dual
value. The *gain* is the weight within clusters, a whole number. The *incumbent* is the best clustering found so far.
*Work* counts the cells and terms that are read, so that a search pauses at the same place on every machine.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.solvers.dense.annealing import anneal
from coref_opt.solvers.dense.fixing import forced_pairs
from coref_opt.solvers.dense.incumbent import Incumbent
from coref_opt.solvers.dense.matrix import Matrix
from coref_opt.solvers.dense.relaxation import StarRelaxation
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.search_tree import SearchTree

# A bound has stalled if so many rounds close no more than this share of the gap.
_STALL_ROUNDS_AT_ROOT = 12
_STALL_ROUNDS = 2
_LEAST_PROGRESS = 0.2

_ROUNDS_BETWEEN_ROUNDINGS = 4
_WORK_OF_A_ROUND = 20_000  # besides that which grows with its size
_MOST_CELLS_HELD = 30_000_000  # by the open branches, at 25 bytes each


@dataclass
class _Branch:
    """What is left of the component after some decisions. Nodes that were joined are contracted into one."""

    relaxation: StarRelaxation
    node_of: Ints  # by node of the component: the contracted node that holds it
    gain: int  # within the contracted nodes
    upper_bound: int  # on the whole gain, that included
    stall_rounds: int
    estimates: list[float] = field(default_factory=list)  # of the upper bound, by round


class DenseSearch:
    """A search that can be paused. Gains and bounds are in the units of the incumbent's matrix."""

    def __init__(self, incumbent: Incumbent, upper_bound: int, deadline: float) -> None:
        self._incumbent = incumbent
        self._deadline = deadline
        self._work_left = 0
        root = _Branch(
            StarRelaxation(incumbent.matrix, incumbent.random),
            node_of=np.arange(len(incumbent.matrix.weights)),
            gain=0,
            upper_bound=upper_bound,
            stall_rounds=_STALL_ROUNDS_AT_ROOT,
        )
        self._tree = SearchTree(root)

    def prove(self, work: int) -> int:
        """Go on, depth first, until the proof, the deadline or so much work. Return an upper bound on the gain.

        A better solution than the incumbent can only lie in an open branch, so the highest of their bounds holds.
        """
        self._work_left += work
        self._tree.explore(is_promising=self._is_promising, children_of=self._advance, may_go_on=self._may_go_on)
        if self._tree and self._tree.next_node.estimates:  # Its last rounds may not have reached its bound yet.
            self._tighten(self._tree.next_node)
        return max([self._incumbent.gain, *(branch.upper_bound for branch in self._tree)])

    def _is_promising(self, branch: _Branch) -> bool:
        """Tell whether the branch's bound leaves room to beat the incumbent."""
        return branch.upper_bound > self._incumbent.gain

    def _may_go_on(self) -> bool:
        """Tell whether there is work and time left, and memory too if the next step is to branch."""
        if self._work_left <= 0 or is_past(self._deadline):
            return False
        branch = self._tree.next_node
        if self._is_promising(branch) and self._has_stalled(branch):
            cells_held = sum(other.relaxation.matrix.weights.size for other in self._tree)
            return cells_held < _MOST_CELLS_HELD
        return True

    def _advance(self, branch: _Branch) -> list[_Branch]:
        """Return what is open after one step: the branch itself while its bound still falls, and then its children."""
        if self._has_stalled(branch):
            return self._children(branch)
        self._improve(branch)
        return [branch]

    def _improve(self, branch: _Branch) -> None:
        """Run a round of the relaxation, and now and then look for a solution near it."""
        estimate, work = branch.relaxation.improve(self._deadline)
        self._work_left -= work + _WORK_OF_A_ROUND
        branch.estimates.append(branch.gain + estimate)
        if len(branch.estimates) % _ROUNDS_BETWEEN_ROUNDINGS == 0 and not is_past(self._deadline):
            self._round(branch)
        # The exact bound takes longer, and is only worked out when it is likely to close the branch.
        if branch.estimates[-1] < self._incumbent.gain + 1:
            self._tighten(branch)

    def _tighten(self, branch: _Branch) -> None:
        """Lower the branch's upper bound to what its prices prove."""
        proved = branch.gain + branch.relaxation.bound().upper_bound
        branch.upper_bound = min(branch.upper_bound, proved)

    def _has_stalled(self, branch: _Branch) -> bool:
        """Tell whether the last rounds did little to bring the bound below incumbent + 1, which closes the branch."""
        if len(branch.estimates) <= branch.stall_rounds:
            return False
        before = min(branch.estimates[: -branch.stall_rounds])
        now = min(branch.estimates)
        gap = abs(now - self._incumbent.gain - 1)
        return before - now <= _LEAST_PROGRESS * gap

    def _children(self, branch: _Branch) -> list[_Branch]:
        """Decide the pairs that the bound forces. If that contracts none, decide one more pair both ways.

        The child that joins it comes last, and so is explored first.
        """
        self._round(branch)
        bound = branch.relaxation.bound()
        branch.upper_bound = min(branch.upper_bound, branch.gain + bound.upper_bound)
        if not self._is_promising(branch):
            return []
        matrix = branch.relaxation.matrix
        must_join, must_part = forced_pairs(bound, self._incumbent.gain - branch.gain, self._deadline)
        must_part |= matrix.is_forbidden
        if must_join.any():
            return _decided(branch, must_join, must_part)
        can_gain = (matrix.weights > 0) & ~must_part
        if not can_gain.any():  # Then it is best to join nothing more.
            self._incumbent.keep_if_better(branch.node_of)
            return []
        chosen = branching_pair(branch.relaxation, can_gain)
        apart = _decided(branch, must_join, must_part | chosen)
        together = _decided(branch, chosen, must_part)
        return apart + together

    def _round(self, branch: _Branch) -> None:
        """Round the relaxation's solution to a clustering, and improve on that by a little annealing.

        Each node gets the label of the first, in a random order, to which it is more than half joined.
        """
        joined = branch.relaxation.joined()
        np.fill_diagonal(joined, 1)
        order = self._incumbent.random.permutation(len(joined))
        first_partner = (joined[:, order] > 0.5).argmax(axis=1)
        self._incumbent.improve_on(first_partner[branch.node_of])


def warm_up() -> None:
    """Call this search's kernels once, so that they get compiled. No tiny problem would reach them."""
    matrix = Matrix(1 - np.eye(2, dtype=np.int64), np.zeros((2, 2), np.bool_))
    random = np.random.default_rng(0)
    anneal(matrix, np.arange(2), 1, random, np.inf, is_hot=True)
    relaxation = StarRelaxation(matrix, random)
    relaxation.improve(np.inf)
    forced_pairs(relaxation.bound(), 0, np.inf)


def branching_pair(relaxation: StarRelaxation, is_candidate: Flags) -> Flags:
    """Mark one candidate, both ways: a heavy, fractional pair, between nodes that have many such pairs.

    Any choice is correct. This one is likely to change the relaxation's solution much in both children.
    """
    weights = relaxation.matrix.weights
    joined = relaxation.joined()
    fractionality = joined * (1 - joined)
    weight_in_doubt = (fractionality * np.abs(weights)).sum(axis=1)  # by node
    merit = fractionality * weights * np.outer(weight_in_doubt, weight_in_doubt)
    u, v = np.unravel_index(np.where(is_candidate, merit, -1).argmax(), merit.shape)
    chosen = np.zeros_like(is_candidate)
    chosen[u, v] = chosen[v, u] = True
    return chosen


def _decided(branch: _Branch, joined: Flags, forbidden: Flags) -> list[_Branch]:
    """Return the one child with these pairs joined and those forbidden, or none if they contradict each other."""
    _, components = connected_components(csr_array(joined), directed=False)
    group_of = components.astype(np.int64)
    matrix = Matrix(branch.relaxation.matrix.weights, forbidden)
    gain = matrix.gain_of(group_of)
    if gain == FORBIDDEN:
        return []
    child = _Branch(
        branch.relaxation.restricted(matrix.contracted(group_of), group_of),
        node_of=group_of[branch.node_of],
        gain=branch.gain + gain,
        upper_bound=branch.upper_bound,
        stall_rounds=_STALL_ROUNDS,
    )
    return [child]
