"""The search of one component as a matrix: annealing for solutions, and branch and bound over stars for the proof.

Violated stars are grown greedily and priced by coordinate ascent, without an LP library. When the bound stalls, each
pair is decided whose other choice would lift it past the best solution, and then the search branches; stars and prices
carry over. Each bound is worked out again from the prices in whole numbers, so no rounding enters a proof.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.solvers.dense.annealing import anneal
from coref_opt.solvers.dense.matrix import Matrix, matrix_of
from coref_opt.solvers.dense.relaxation import Relaxation, forced_pairs
from coref_opt.solvers.graphs.branch_and_bound import Part
from coref_opt.solvers.graphs.graph import FORBIDDEN

_ROOT_PATIENCE, _PATIENCE = 12, 2  # rounds
_LEAST_PROGRESS = 0.2  # the share of the gap that so many rounds must close, to be worth going on
_ROUNDS_BETWEEN_ROUNDINGS = 4
_ROUNDING_SWEEPS = 10
_MOST_MOVES = 1_000_000  # that are offered in one run of the annealing
_FAVOUR = 8  # After a turn that found a better solution, the next is so many times as long.
_WORK_OF_A_ROUND = 20_000  # besides that which grows with its size
_MOST_CELLS_HELD = 30_000_000  # by the open branches, at 25 bytes each


@dataclass
class _Branch:
    """What is left of the component after some decisions."""

    relaxation: Relaxation
    node_of: Ints  # by node of the component
    gain: int  # within its nodes
    ceiling: int
    patience: int
    estimates: list[float] = field(default_factory=list)  # of the ceiling, by round


class DenseSearch:
    """A search that can be paused. It writes each better solution into `merged_into`."""

    def __init__(self, part: Part, merged_into: Ints, deadline: float) -> None:
        self._graph, self._merged_into, self._deadline = part.graph, merged_into, deadline
        self._matrix, self._step = matrix_of(part.graph)
        self._random = np.random.default_rng(0)
        self._gain = part.gain // self._step  # as all gains here, in steps
        if part.gain < 0:
            self._offer(np.arange(len(part.graph.names)))
        self._annealing_pays, self._work_left = False, 0
        root = Relaxation(self._matrix, self._random)
        self._open = [
            _Branch(root, np.arange(len(part.graph.names)), 0, part.upper_bound // self._step, _ROOT_PATIENCE)
        ]

    def anneal(self, part: Part, work: int) -> Part:
        """Look for a better solution than the part's, with about so many cells of the matrix seen."""
        self._gain = max(self._gain, part.gain // self._step)
        size, before = len(self._graph.names), self._gain
        work *= _FAVOUR if self._annealing_pays else 1
        sweeps = max(min(work // size**2, _MOST_MOVES // size), 1)
        for _ in range(max(work // (sweeps * size**2), 1)):
            if self._gain * self._step == part.upper_bound or is_past(self._deadline):
                break
            self._offer(anneal(self._matrix, np.arange(size), sweeps, self._random, self._deadline, is_hot=True))
        self._annealing_pays = self._gain > before
        return part._replace(gain=self._gain * self._step)

    def prove(self, part: Part, work: int) -> Part:
        """Go on, depth first, until the proof, the deadline or so much work."""
        self._gain = max(self._gain, part.gain // self._step)
        self._work_left += work
        while self._open and self._work_left > 0 and not is_past(self._deadline):
            branch = self._open[-1]
            if branch.ceiling <= self._gain:
                self._open.pop()
            elif not self._has_stalled(branch):
                self._work_left -= self._improve(branch)
            elif sum(other.relaxation.matrix.weights.size for other in self._open) < _MOST_CELLS_HELD:
                self._open += self._children(self._open.pop())
            else:
                break
        if self._open and self._open[-1].estimates:
            self._tighten(self._open[-1])
        ceiling = max([self._gain, *(branch.ceiling for branch in self._open)])
        return Part(self._graph, self._gain * self._step, min(part.upper_bound, ceiling * self._step))

    def _improve(self, branch: _Branch) -> int:
        """Run a round of the relaxation, and now and then look for a solution near it. Return the work."""
        estimate, work = branch.relaxation.improve(self._deadline)
        branch.estimates.append(branch.gain + estimate)
        if len(branch.estimates) % _ROUNDS_BETWEEN_ROUNDINGS == 0 and not is_past(self._deadline):
            self._round(branch)
        if branch.estimates[-1] < self._gain + 1:
            self._tighten(branch)
        return work + _WORK_OF_A_ROUND

    def _tighten(self, branch: _Branch) -> None:
        branch.ceiling = min(branch.ceiling, branch.gain + branch.relaxation.bound().ceiling)

    def _has_stalled(self, branch: _Branch) -> bool:
        if len(branch.estimates) <= branch.patience:
            return False
        before, now = min(branch.estimates[: -branch.patience]), min(branch.estimates)
        return before - now <= _LEAST_PROGRESS * abs(now - self._gain - 1)

    def _children(self, branch: _Branch) -> list[_Branch]:
        """Decide the pairs that the bound forces. If that contracts none, decide one both ways, "join" first."""
        self._round(branch)
        bound, (weights, is_forbidden) = branch.relaxation.bound(), branch.relaxation.matrix
        branch.ceiling = min(branch.ceiling, branch.gain + bound.ceiling)
        if branch.ceiling <= self._gain:
            return []
        joins, cuts = forced_pairs(bound, self._gain - branch.gain, self._deadline)
        cuts |= is_forbidden
        is_open = (weights > 0) & ~cuts
        if joins.any():
            return _decided(branch, joins, cuts)
        if not is_open.any():  # Nothing is left to gain.
            self._offer(branch.node_of)
            return []
        joined = branch.relaxation.joined()
        doubt = joined * (1 - joined)
        stakes = (doubt * np.abs(weights)).sum(axis=1)
        merit = np.where(is_open, doubt * weights * np.outer(stakes, stakes), -1)
        u, v = np.unravel_index(merit.argmax(), merit.shape)
        chosen = np.zeros_like(joins)
        chosen[u, v] = chosen[v, u] = True
        return _decided(branch, joins, cuts | chosen) + _decided(branch, chosen, cuts)

    def _round(self, branch: _Branch) -> None:
        """Put each node with the first to which it is more than half joined, and improve on that."""
        joined = branch.relaxation.joined()
        np.fill_diagonal(joined, 1)
        order = self._random.permutation(len(joined))
        labels = (joined[:, order] > 0.5).argmax(axis=1)[branch.node_of]
        self._offer(anneal(self._matrix, labels, _ROUNDING_SWEEPS, self._random, self._deadline, is_hot=False))

    def _offer(self, labels: Ints) -> None:
        gain = self._matrix.gain_of(labels)
        if gain > self._gain:
            self._gain, names = gain, self._graph.names
            self._merged_into[names] = names[(labels[:, None] == labels).argmax(axis=1)]


def warm_up() -> None:
    """Reach the kernels, as no tiny problem does."""
    matrix, random = Matrix(1 - np.eye(2, dtype=np.int64), np.zeros((2, 2), np.bool_)), np.random.default_rng(0)
    anneal(matrix, np.arange(2), 1, random, np.inf, is_hot=True)
    relaxation = Relaxation(matrix, random)
    relaxation.improve(np.inf)
    forced_pairs(relaxation.bound(), 0, np.inf)


def _decided(branch: _Branch, joins: Flags, cuts: Flags) -> list[_Branch]:
    """Return the branch with these pairs joined and those forbidden, unless they contradict each other."""
    group_of = connected_components(csr_array(joins), directed=False)[1].astype(np.int64)
    matrix = Matrix(branch.relaxation.matrix.weights, cuts)
    gain = matrix.gain_of(group_of)
    if gain == FORBIDDEN:
        return []
    relaxation = branch.relaxation.restricted(matrix.contracted(group_of), group_of)
    return [_Branch(relaxation, group_of[branch.node_of], branch.gain + gain, branch.ceiling, _PATIENCE)]
