"""The branches of branch and price, and how one is split by a pair of nodes (Ryan and Foster 1981).

The LP chooses among the clusters of a *pool*, for the most *gain*, which is the weight within them. It has a row for
each node, and for some *triples* of nodes, of which at most one cluster holds two. A row's *price* is its dual value.
*Pricing* is the search for clusters that gain more than their nodes' prices.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from coref_opt.problem.arrays import Flags, Ints
from coref_opt.solvers.dense.matrix import Matrix
from coref_opt.solvers.pricing.dolls import BARRED, ExactPricing
from coref_opt.solvers.pricing.master import Master, Solution
from coref_opt.solvers.pricing.pool import Pool

SCALE = 4096  # Weights are multiplied by this, so that rounding all prices up adds far less than 1 to a bound.


@dataclass
class Branch:
    """What is left of the component after some decisions. Gains and prices are multiplied by `SCALE`.

    A complete pool leaves out clusters that are in no optimum of the branch that listed it. Below that branch, bounds
    hold only for those optima. That suffices, and swapping twins turns one such optimum into another.
    """

    matrix: Matrix  # in which joined nodes are contracted
    node_of: Ints  # by node of the component: the contracted node that holds it
    gain: int  # within the contracted nodes
    upper_bound: int  # on the whole gain, that included
    pool: Pool
    is_complete: bool  # whether the pool has the clusters of every optimum here that beats the incumbent
    triples: Ints
    prices: Ints  # of the nodes and the triples, as last known
    has_tried_triples: bool = False
    # The LP and the exact pricing that have been begun. A child starts without them.
    master: Master | None = None
    pricing: ExactPricing | None = None

    @property
    def weights(self) -> Ints:
        """The weights as pricing sees them: a forbidden pair has one so low that no cluster with it can gain."""
        return np.where(self.matrix.is_forbidden, BARRED, self.matrix.weights)

    def add_clusters(self, clusters: Pool) -> None:
        """Extend the pool, and the LP that has been set up over it."""
        assert self.master is not None
        self.master.add(clusters)
        self.pool = self.master.pool

    def drop_slack_triples(self) -> None:
        """Drop the rows of the triples whose price is 0, which do nothing for the bound."""
        size = len(self.matrix.weights)
        triple_prices = self.prices[size:]
        self.triples = self.triples[triple_prices > 0]
        self.prices = np.append(self.prices[:size], triple_prices[triple_prices > 0])

    def add_triples(self, triples: Ints) -> None:
        """Add rows for these triples, at a price of 0, and note that the branch has looked for some."""
        self.has_tried_triples = True
        self.triples = np.concatenate([self.triples, triples])
        self.prices = np.append(self.prices, np.zeros(len(triples), np.int64))


def branching_pair(matrix: Matrix, solution: Solution) -> tuple[int, int]:
    """Return a pair u < v of positive weight, which the LP joins by about half, between nodes with high prices.

    Any choice is correct. This one is likely to lower the bound of both children.
    """
    joined = solution.joined()
    prices = solution.prices[: len(joined)] + 1.0
    merit = joined * (1 - joined) * np.add.outer(prices, prices)
    is_candidate = np.triu(matrix.weights > 0)
    u, v = np.unravel_index(np.where(is_candidate, merit, -np.inf).argmax(), merit.shape)
    return int(u), int(v)


def apart(branch: Branch, u: int, v: int) -> Branch:
    """Return the child in which u and v are forbidden, and so are their twins (Ostrowski et al. 2011).

    *Twins* have the same weight to every third node, so swapping them changes no gain. A clustering that joins a twin
    of u to a twin of v is thus no better than one that joins u to v, and that is the other child's.
    """
    is_parted = np.outer(_twins_of(branch.weights, u), _twins_of(branch.weights, v))
    is_parted = is_parted | is_parted.T
    np.fill_diagonal(is_parted, False)
    matrix = Matrix(np.where(is_parted, 0, branch.matrix.weights), branch.matrix.is_forbidden | is_parted)
    return replace(branch, matrix=matrix, pool=branch.pool.parting(is_parted), master=None)


def _twins_of(weights: Ints, node: int) -> Flags:
    """Mark the nodes that have the same weight as `node` to every third node. That includes itself."""
    differs = weights != weights[node]  # by possible twin and third node
    differs[:, node] = False
    np.fill_diagonal(differs, False)
    is_twin: Flags = ~differs.any(axis=1)
    return is_twin


def together(branch: Branch, u: int, v: int) -> Branch:
    """Return the child in which v is contracted into u, the earlier node."""
    size = len(branch.matrix.weights)
    weight = int(branch.matrix.weights[u, v])
    group_of = np.arange(size)
    group_of[v:] -= 1  # The later nodes close the gap that v leaves.
    group_of[v] = u

    triples = group_of[branch.triples]
    has_three_nodes = (triples == u).sum(axis=1) < 2  # A triple with both u and v is none any more.
    # The prices are only a guess, from which the child's LP starts.
    node_prices = np.delete(branch.prices[:size], v)
    node_prices[u] += branch.prices[v] - weight
    return Branch(
        branch.matrix.contracted(group_of),
        node_of=group_of[branch.node_of],
        gain=branch.gain + weight,
        upper_bound=branch.upper_bound,
        pool=branch.pool.joining(u, v, weight),
        is_complete=branch.is_complete,
        triples=triples[has_three_nodes],
        prices=np.append(node_prices, branch.prices[size:][has_three_nodes]),
    )
