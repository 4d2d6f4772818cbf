"""Heuristic pricing: a tabu search for clusters that gain more than their nodes' prices (Glover 1989).

A cluster's *gain* is the weight within it. A node's *price* is its dual value in the LP over clusters, and a cluster's
*profit* is its gain less the prices of its nodes. Each search has an *anchor*, a node that stays in the cluster, so
that the searches find different ones.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.solvers.pricing.dolls import BARRED
from coref_opt.solvers.primitives import NONE, add_row, filled

# A node that has moved stays where it is for so many steps. The number varies, so that the search does not cycle.
_SHORTEST_TENURE = 3
_TENURES = 7


def profitable_clusters(weights: Ints, prices: Ints, starts: Flags, steps: int) -> Flags:
    """Search once from each node's row of `starts`, keeping that node in. Return the finds whose profit is positive."""
    best = np.zeros(starts.shape, np.bool_)
    _search_from_each(weights, prices, starts.copy(), steps, best)
    found: Flags = best[best.any(axis=1)]
    return found


@kernel
def _search_from_each(weights: Ints, prices: Ints, starts: Flags, steps: int, best: Flags) -> None:
    """Search with each node as the anchor, from its row of `starts`. Its row of `best` gets what is found."""
    size = len(prices)
    for anchor in range(size):
        _search(weights, prices, anchor, starts[anchor], steps, filled(size, 0), filled(size, 0), best[anchor])


@in_place
def _search(
    weights: Ints, prices: Ints, anchor: int, is_in: Flags, steps: int, benefit: Ints, free_at: Ints, best: Flags
) -> None:
    """Move one node into or out of the cluster at each step. `best` gets the most profitable cluster, if any is.

    A node's `benefit` is what it adds to the profit by being in: its weight to the other members, less its price.
    `free_at` is the step from which it may move again.
    """
    size = len(prices)
    profit = 0
    for node in range(size):
        benefit[node] = -prices[node]
    for node in range(size):
        if is_in[node]:
            profit += benefit[node]
            add_row(benefit, weights[node], 1)

    best_profit = 0
    for step in range(steps):
        node = _best_move(benefit, is_in, anchor, free_at, step, best_profit - profit)
        if node == NONE:
            continue
        sign = -1 if is_in[node] else 1
        is_in[node] = not is_in[node]
        profit += sign * benefit[node]
        add_row(benefit, weights[node], sign)
        free_at[node] = step + _SHORTEST_TENURE + (step * step // 3 + anchor) % _TENURES
        if profit > best_profit:
            best_profit = profit
            for other in range(size):
                best[other] = is_in[other]


@in_place
def _best_move(benefit: Ints, is_in: Flags, anchor: int, free_at: Ints, step: int, record: int) -> int:
    """Return the node whose move adds most to the profit, or NONE.

    A node that has just moved may only move again if that adds more than `record`, and so beats the best so far.
    """
    chosen = NONE
    most = BARRED // 2  # A move that joins a forbidden pair adds less than this.
    for node in range(len(benefit)):
        change = -benefit[node] if is_in[node] else benefit[node]
        if change > most and node != anchor and (free_at[node] <= step or change > record):
            chosen = node
            most = change
    return chosen
