"""The master LP: choose clusters from a pool, in fractions, so that they gain most and no node is in more than one.

A cluster's *gain* is the weight within it, and the *pool* holds the clusters found so far.
A node that is in none is a singleton. The LP's dual values are the nodes' *prices*, and a cluster's *profit* is its
gain less the prices of its nodes. A clustering gains at most the sum of all prices plus the profits of its clusters. So
prices at which no cluster has a positive profit add up to an upper bound, however they were found (weak duality).

A *triple* of nodes can give one more row: at most one cluster holds two of the three (Jepsen et al. 2008). It has a
price too, which every such cluster pays.
"""

from __future__ import annotations

from typing import NamedTuple

import highspy
import numpy as np

from coref_opt.compiling.clock import is_past, seconds_left
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.solvers.pricing.pool import Pool

_PRIMAL_SIMPLEX = 4  # New columns leave the last basis feasible.
_COLUMNS_PER_ROW = 3  # that HiGHS is handed at a time
_TYPICAL_COST = 1000.0  # HiGHS's tolerances are absolute, so costs of this size leave the prices ten exact digits.
_NEGLIGIBLE = 1e-6

# Work stands in for time, but is the same on every machine. A unit takes about as long as a step of exact pricing.
_WORK_OF_A_SOLVE = 15_000
_CELLS_PER_WORK = 32


class Solution(NamedTuple):
    """The LP's dual values and its choice of clusters."""

    prices: Ints  # by row: the nodes, then the triples. No cluster of the pool has a positive profit at these.
    profits: Ints  # by cluster of the pool
    clusters: Flags  # those that are chosen, by cluster and node
    fractions: Floats  # by chosen cluster

    def joined(self) -> Floats:
        """Return, for each pair of nodes, the fraction to which they share a cluster."""
        return (self.clusters.T * self.fractions) @ self.clusters


class Master:
    """The LP over a pool that may grow. HiGHS is only handed the clusters that have shown a profit."""

    def __init__(self, pool: Pool, triples: Ints, prices: Ints) -> None:
        """`prices` are a guess, which decides the clusters that HiGHS starts with."""
        self.pool = pool
        self.work = 0  # of all solves
        self._triples = triples
        self._rows_of = self._rows_of_clusters(pool)  # by cluster and row: whether it stands in that row
        self._handed_over = np.empty(0, np.int64)  # by column of HiGHS: its cluster
        self._cost_per_gain = _TYPICAL_COST / max(pool.gains.max(initial=0), 1)
        self._highs = _empty_packing(len(prices))
        self._hand_over(self._most_profitable(self._profits(prices)))

    def add(self, clusters: Pool) -> None:
        """Append clusters to the pool, and hand them all to HiGHS."""
        numbers = len(self.pool.gains) + np.arange(len(clusters.gains))
        self.pool = self.pool.extended(clusters)
        self._rows_of = np.concatenate([self._rows_of, self._rows_of_clusters(clusters)])
        self._hand_over(numbers)

    def solve(self, deadline: float) -> Solution:
        """Solve over the whole pool. The prices are valid for it even if HiGHS fails, or the deadline cuts it short."""
        while True:
            prices, fractions = self._run(deadline)
            profits = self._profits(prices)
            is_wanted = profits > 0
            is_wanted[self._handed_over] = False
            if not is_wanted.any() or is_past(deadline):
                break
            wanted = np.flatnonzero(is_wanted)
            self._hand_over(wanted[self._most_profitable(profits[wanted])])

        # Rounding may leave a tiny profit. Each cluster has two nodes or more, so half of it on every node cancels it.
        left_over = int(profits.max(initial=0))
        if left_over > 0:
            nodes = self.pool.members.shape[1]
            prices[:nodes] += (left_over + 1) // 2
            profits = self._profits(prices)
        is_chosen = fractions > _NEGLIGIBLE
        clusters = self.pool.members[self._handed_over[is_chosen]]
        return Solution(prices, profits, clusters, fractions[is_chosen])

    def _rows_of_clusters(self, clusters: Pool) -> Flags:
        """Mark, by cluster, the rows that it stands in: those of its nodes, and of the triples of which it has two."""
        first, second, third = (clusters.members[:, nodes] for nodes in self._triples.T)
        holds_two = (first & second) | (first & third) | (second & third)
        return np.hstack([clusters.members, holds_two])

    def _profits(self, prices: Ints) -> Ints:
        """Return each cluster's gain less the prices of the rows that it stands in."""
        self.work += self._rows_of.size // _CELLS_PER_WORK
        paid: Ints = np.einsum("cr,r->c", self._rows_of, prices)
        return self.pool.gains - paid

    def _most_profitable(self, profits: Ints) -> Ints:
        """Return the places of the highest profits, as many as HiGHS is handed at a time."""
        count = _COLUMNS_PER_ROW * self._rows_of.shape[1]
        return np.argsort(-profits, kind="stable")[:count]

    def _hand_over(self, clusters: Ints) -> None:
        """Give HiGHS a column for each of these clusters of the pool, with a 1 in each row that it stands in.

        The rows keep its fraction at most 1. A limit on the column too would take a part of the dual values from them.
        """
        count = len(clusters)
        columns, rows = np.nonzero(self._rows_of[clusters])
        starts = np.searchsorted(columns, np.arange(count))
        costs = self.pool.gains[clusters] * self._cost_per_gain
        lower = np.zeros(count)
        upper = np.full(count, np.inf)
        self._highs.addCols(count, costs, lower, upper, len(rows), starts, rows, np.ones(len(rows)))
        self._handed_over = np.append(self._handed_over, clusters)

    def _run(self, deadline: float) -> tuple[Ints, Floats]:
        """Return the prices, rounded up to whole numbers, and the fractions of the clusters that HiGHS has."""
        rows = self._rows_of.shape[1]
        columns = len(self._handed_over)
        # HiGHS counts its time limit over all solves of a model.
        self._highs.setOptionValue("time_limit", self._highs.getRunTime() + max(seconds_left(deadline), 0))
        self._highs.run()
        iterations = max(self._highs.getInfo().simplex_iteration_count, 0)
        self.work += _WORK_OF_A_SOLVE + iterations * rows * columns // _CELLS_PER_WORK
        solution = self._highs.getSolution()
        if not (solution.dual_valid and solution.value_valid):
            return np.zeros(rows, np.int64), np.zeros(columns)
        # No price need be higher than the largest gain. That limit also keeps their sum within 64 bits.
        duals = np.nan_to_num(solution.row_dual) / self._cost_per_gain
        prices = np.ceil(duals.clip(0, self.pool.gains.max(initial=0)))
        return prices.astype(np.int64), np.array(solution.col_value)


def _empty_packing(rows: int) -> highspy.Highs:
    """Return an LP to maximise, without columns as yet, whose rows each add up to at most 1."""
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("presolve", "off")
    highs.setOptionValue("simplex_strategy", _PRIMAL_SIMPLEX)
    highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
    no_entries = np.empty(0, np.int32)
    highs.addRows(rows, np.full(rows, -np.inf), np.ones(rows), 0, no_entries, no_entries, np.empty(0))
    return highs
