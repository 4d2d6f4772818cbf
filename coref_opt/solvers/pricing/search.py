"""Branch and price on one component (Mehrotra and Trick 1998).

An LP chooses clusters from a *pool*, in fractions, for the most *gain*, which is the weight within them. Its dual
values are the nodes' *prices*, and a cluster's *profit* is its gain less its nodes' prices. *Pricing* is the search for
clusters with a positive profit. If there is none, the sum of the prices is an upper bound. A branch holds its gains
and prices multiplied by `SCALE`, so that prices can be whole numbers.

Each branch goes through these stages, and is closed as soon as its upper bound leaves no room to beat the incumbent.

1. A tabu search adds profitable clusters to the LP, until it finds no more.
2. Exact pricing turns the LP's prices into an upper bound. If it finds a profitable cluster after all, stage 1 resumes.
3. The same search lists every cluster whose profit is so little below 0 that it could be in a better clustering
   (Baldacci et al. 2008). If that list is short enough, the pool is *complete*. The branch and all below it then need
   no more pricing, and can tighten their LP by rows for *triples*: at most one cluster holds two of three nodes.
4. A pair that the LP joins by a fraction is contracted in one child, and forbidden in the other.
"""

from __future__ import annotations

import math

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags
from coref_opt.solvers.dense.incumbent import Incumbent
from coref_opt.solvers.dense.matrix import Matrix
from coref_opt.solvers.pricing.branches import SCALE, Branch, apart, branching_pair, together
from coref_opt.solvers.pricing.dolls import BARRED, ExactPricing
from coref_opt.solvers.pricing.master import Master, Solution
from coref_opt.solvers.pricing.ordering import strongest_first
from coref_opt.solvers.pricing.pool import pool_of
from coref_opt.solvers.pricing.tabu import profitable_clusters
from coref_opt.solvers.pricing.triples import NO_TRIPLES, violated_triples
from coref_opt.solvers.search_tree import SearchTree

MOST_NODES = 160

_MOST_WEIGHT = -BARRED // (8 * SCALE)  # of all pairs together
_THOROUGH_TABU_STEPS = 12  # per node
_STEPS_BETWEEN_CLOCK_READS = 100_000
_INHERITED_CLUSTERS_PER_NODE = 10  # of a pool that is not complete
_LEAST_PROGRESS = 0.1  # Triples are added while a round of them closes this share of the gap.
_POOL_WORTH_TRIPLES = 500  # clusters. With fewer, it is faster to branch.

# Work is counted in steps of exact pricing, which take about as long as an arc of the branch and bound.
_TABU_CELLS_PER_WORK = 16
_ORDERING_CELLS_PER_WORK = 32
_WORK_OF_TRIPLES_PER_NODE = 2000
_WORK_OF_ROUNDING = 20_000


def can_be_priced(matrix: Matrix) -> bool:
    """Tell whether exact pricing has a chance to end, and all its sums fit in 64 bits."""
    return len(matrix.weights) <= MOST_NODES and bool(np.abs(matrix.weights).sum() < _MOST_WEIGHT)


class BranchAndPrice:
    """A search that can be paused."""

    def __init__(self, incumbent: Incumbent, upper_bound: int, deadline: float) -> None:
        self._incumbent = incumbent
        self._deadline = deadline
        self._work_left = 0
        matrix = Matrix(incumbent.matrix.weights * SCALE, incumbent.matrix.is_forbidden)
        size = len(matrix.weights)
        labels = incumbent.labels()
        root = Branch(
            matrix,
            node_of=np.arange(size),
            gain=0,
            upper_bound=upper_bound * SCALE,
            pool=pool_of(labels[:, None] == labels, matrix.weights),
            is_complete=False,
            triples=NO_TRIPLES,
            prices=np.zeros(size, np.int64),
        )
        self._tree = SearchTree(root, priority=_priority)

    def prove(self, work: int) -> int:
        """Go on until the proof, the deadline or so much work. Return an upper bound on the gain."""
        self._work_left += work
        self._tree.explore(is_promising=self._is_promising, children_of=self._advance, may_go_on=self._may_go_on)
        return max([self._incumbent.gain, *(branch.upper_bound // SCALE for branch in self._tree)])

    def _target(self, branch: Branch) -> int:
        """Return what the branch's clusters must gain to beat the incumbent."""
        return (self._incumbent.gain + 1) * SCALE - branch.gain

    def _is_promising(self, branch: Branch) -> bool:
        """Tell whether the branch's bound leaves room to beat the incumbent."""
        return branch.upper_bound - branch.gain >= self._target(branch)

    def _may_go_on(self) -> bool:
        """Tell whether there is work and time left."""
        return self._work_left > 0 and not is_past(self._deadline)

    def _advance(self, branch: Branch) -> list[Branch]:
        """Do a little work on a branch. Return what is then open: the branch itself, or its children."""
        if branch.is_complete:
            return self._bound_over_pool(branch)
        if branch.pricing is not None:
            return self._price_exactly(branch, branch.pricing)
        self._price_by_tabu(branch)
        return [branch]

    def _solve_lp(self, branch: Branch) -> Solution:
        """Solve the branch's LP, which is set up if need be. Keep its prices, and count its work."""
        if branch.master is None:
            branch.master = Master(branch.pool, branch.triples, branch.prices)
        work_before = branch.master.work
        solution = branch.master.solve(self._deadline)
        self._work_left -= branch.master.work - work_before
        branch.prices = solution.prices
        return solution

    def _price_by_tabu(self, branch: Branch) -> None:
        """Add profitable clusters to the LP. If no search, quick or thorough, finds any, begin exact pricing."""
        solution = self._solve_lp(branch)
        size = len(branch.matrix.weights)
        alone = np.eye(size, dtype=np.bool_)
        found = self._search_by_tabu(branch, alone, size)
        if len(found) == 0:
            found = self._search_by_tabu(branch, _main_clusters(solution), _THOROUGH_TABU_STEPS * size)
        if len(found) == 0:
            found = self._search_by_tabu(branch, alone, _THOROUGH_TABU_STEPS * size)
        if len(found) > 0:
            branch.add_clusters(pool_of(found, branch.matrix.weights))
            return
        self._round(branch, solution)
        # A clustering gains at most all prices plus its clusters' profits. If no profit is positive, then one cluster
        # with less profit than this already keeps it from the target.
        least_profit = self._target(branch) - int(solution.prices.sum())
        self._work_left -= size**4 // _ORDERING_CELLS_PER_WORK
        branch.pricing = ExactPricing(branch.weights, strongest_first(branch.matrix), solution.prices, least_profit)

    def _search_by_tabu(self, branch: Branch, starts: Flags, steps: int) -> Flags:
        """Return the profitable clusters that a tabu search finds from each of `starts`, and count its work."""
        self._work_left -= starts.size * steps // _TABU_CELLS_PER_WORK
        return profitable_clusters(branch.weights, branch.prices, starts, steps)

    def _price_exactly(self, branch: Branch, pricing: ExactPricing) -> list[Branch]:
        """Go on with exact pricing. Once it has ended, its list decides what the branch does next."""
        self._work_left -= pricing.advance(_STEPS_BETWEEN_CLOCK_READS)
        branch.upper_bound = min(branch.upper_bound, branch.gain + pricing.upper_bound())
        if pricing.tails_left > 0 or not self._is_promising(branch):
            return [branch]
        branch.pricing = None
        listed = pricing.clusters()
        if pricing.is_list_complete:
            branch.pool = listed
            branch.is_complete = True
            branch.master = None
            return [branch]
        if len(listed.gains) > 0:  # A list that is not complete holds only profitable clusters.
            branch.add_clusters(listed)
            return [branch]
        # No cluster would improve the LP, so only branching can lower the bound. The children price anew, so they need
        # only a few clusters to start from.
        solution = self._solve_lp(branch)
        most_profitable = np.argsort(-solution.profits, kind="stable")
        branch.pool = branch.pool.where(most_profitable[: _INHERITED_CLUSTERS_PER_NODE * len(branch.prices)])
        return self._children(branch, solution)

    def _bound_over_pool(self, branch: Branch) -> list[Branch]:
        """Solve the LP of a complete pool, and drop clusters whose profit is too low. Then add triples, or branch."""
        solution = self._solve_lp(branch)
        branch.master = None
        self._round(branch, solution)
        bound_before = branch.upper_bound
        branch.upper_bound = min(branch.upper_bound, branch.gain + int(solution.prices.sum()))
        if not self._is_promising(branch):
            return []
        gap = int(solution.prices.sum()) - self._target(branch)
        # A clustering gains at most all prices plus its clusters' profits, and none of these is positive.
        # So one with a cluster that loses more than the gap misses the target.
        branch.pool = branch.pool.where(solution.profits >= -gap)

        branch.drop_slack_triples()
        has_progressed = bound_before - branch.upper_bound > _LEAST_PROGRESS * gap
        if (has_progressed or not branch.has_tried_triples) and len(branch.pool.gains) > _POOL_WORTH_TRIPLES:
            self._work_left -= _WORK_OF_TRIPLES_PER_NODE * len(branch.matrix.weights)
            branch.add_triples(violated_triples(solution))
            return [branch]
        return self._children(branch, solution)

    def _round(self, branch: Branch, solution: Solution) -> None:
        """Look for a better incumbent near the LP's solution. A node's label is the first node of its main cluster."""
        labels = _main_clusters(solution).argmax(axis=1)
        self._incumbent.improve_on(labels[branch.node_of])
        self._work_left -= _WORK_OF_ROUNDING

    def _children(self, branch: Branch, solution: Solution) -> list[Branch]:
        """Decide one pair both ways. Without a pair that can gain, it is best to join nothing more."""
        can_gain = branch.matrix.weights > 0
        if not can_gain.any():
            self._incumbent.keep_if_better(branch.node_of)
            return []
        u, v = branching_pair(branch.matrix, solution)
        return [apart(branch, u, v), together(branch, u, v)]


def _priority(branch: Branch) -> float:
    """Take the highest upper bound first. But go depth first through complete pools, which can be large to hold."""
    return -math.inf if branch.is_complete else -branch.upper_bound


def _main_clusters(solution: Solution) -> Flags:
    """Return for each node the cluster that holds the largest fraction of it, or else the node alone."""
    size = solution.clusters.shape[1]
    clusters = np.concatenate([solution.clusters, np.eye(size, dtype=np.bool_)])
    fractions = np.append(solution.fractions, np.full(size, 1e-9))  # A singleton wins only where nothing else is.
    main: Flags = clusters[(clusters * fractions[:, None]).argmax(axis=0)]
    return main


def warm_up() -> None:
    """Call this search's kernels once, so that they get compiled. No tiny problem would reach them."""
    weights = 1 - np.eye(2, dtype=np.int64)
    prices = np.zeros(2, np.int64)
    profitable_clusters(weights, prices, np.eye(2, dtype=np.bool_), 1)
    ExactPricing(weights, np.arange(2), prices, 1).advance(1)
