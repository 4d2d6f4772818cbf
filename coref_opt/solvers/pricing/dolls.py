"""Exact pricing: prove that no cluster gains more than its nodes' prices, and list those that come close.

A cluster's *gain* is the weight within it, and its *profit* is that less the *prices* of its nodes. The LP over
clusters proposes prices: its dual values. If no cluster has a positive profit, no clustering gains more than their sum.

This is a Russian doll search (Verfaillie et al. 1996). The nodes are put in an order, and the *tail* from node k is k
and all later nodes. The search goes through the tails from the shortest to the longest. For each it finds *tail
prices*, as low as it easily can, at which no cluster within that tail has a positive profit.

Those prices bound all later searches. Say that a cluster S may still take in any set T from some tail. The weight
within T is at most the sum of T's tail prices. So a node of T adds to the profit of S at most this term:

    its weight to S − its price + its tail price

No T adds more than all the positive terms together. A short tail has few good clusters, so its prices are low, and most
terms are negative.

Tail prices start at 0, and rise towards the LP's prices whenever a cluster shows a profit. Raising a price lowers
profits, so what was searched before stays searched. If the LP's prices do not suffice, they are raised too. Either way
the longest tail, which is all nodes, ends with prices whose sum is an upper bound. All of this is in whole numbers.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.solvers.pricing.pool import Pool

BARRED = -(2**54)
"""The weight of a forbidden pair. It outweighs all gains and prices, and a sum of 256 of them fits in 64 bits."""

# Low prices make a tail's own search longer, and later ones shorter. For the longest tails that no longer pays.
_SHARE_AT_LP_PRICES = 0.25
_MOST_LISTED = 500_000
_ROOM_FOR_PROFITABLE = 1000  # clusters that are still listed when there are too many that come close

# The cells of `_Search.counters`.
_FIRST = 0  # the first node of the tail that is being searched
_DEPTH = 1  # how many members the present cluster has; 0 between two tails
_LEAST = 2  # the least profit of a cluster that is listed
_LISTED = 3  # how many clusters are


class _Search(NamedTuple):
    """All the state, so that the search can be paused. Nodes are numbered in the search's order."""

    weights: Ints
    lp_prices: Ints
    prices: Ints  # of the tail that is being searched; never above the LP's
    tail_prices: Ints  # by first node of a finished tail, and node
    members: Ints  # of the present cluster, in rising order
    # The next three are by depth d, for the cluster of the first d members.
    profits: Ints
    benefits: Ints  # and by later node: its weight to the cluster, less its price
    next_nodes: Ints  # the first that has not been tried as a further member
    counters: Ints
    listed: Flags  # by cluster and node
    listed_gains: Ints
    listed_profits: Ints  # at the LP's prices


class ExactPricing:
    """One search, which can be paused. It lists the clusters that make at least `least_profit` at the LP's prices."""

    def __init__(self, weights: Ints, order: Ints, lp_prices: Ints, least_profit: int) -> None:
        size = len(lp_prices)
        self._order = order
        self._lp_total = int(lp_prices.sum())
        self._least_profit = min(least_profit, 1)
        capacity = min(_MOST_LISTED, 2**size) + _ROOM_FOR_PROFITABLE
        self._search = _Search(
            weights=np.ascontiguousarray(weights[np.ix_(self._order, self._order)]),
            lp_prices=lp_prices[self._order],
            prices=np.zeros(size, np.int64),
            tail_prices=np.zeros((size + 1, size), np.int64),
            members=np.zeros(size, np.int64),
            profits=np.zeros(size + 1, np.int64),
            benefits=np.zeros((size + 1, size), np.int64),
            next_nodes=np.zeros(size + 1, np.int64),
            counters=np.array([size - 1, 0, self._least_profit, 0], np.int64),
            listed=np.zeros((capacity, size), np.bool_),
            listed_gains=np.zeros(capacity, np.int64),
            listed_profits=np.zeros(capacity, np.int64),
        )

    def advance(self, steps: int) -> int:
        """Go on for at most so many steps, and return how many were taken."""
        return _advance(self._search, steps)

    @property
    def tails_left(self) -> int:
        """How many tails are not finished. That is also the first node of the longest finished one."""
        return int(self._search.counters[_FIRST]) + 1

    @property
    def is_list_complete(self) -> bool:
        """Whether the search has ended, the LP's prices have held, and the list had room for all its clusters."""
        have_prices_held = self._search.lp_prices.sum() == self._lp_total
        had_room = self._search.counters[_LEAST] == self._least_profit
        return self.tails_left == 0 and bool(have_prices_held and had_room)

    def upper_bound(self) -> int:
        """Return a bound on the gain of every clustering. It holds at any time, though it is weak before the end.

        Within the longest finished tail, a clustering gains at most the tail prices. Each other pair adds at most its
        positive weight.
        """
        first = self.tails_left
        positive_weights = np.triu(self._search.weights.clip(min=0))
        return int(self._search.tail_prices[first].sum() + positive_weights[:first].sum())

    def clusters(self) -> Pool:
        """Return the list if it is complete, and else only its profitable clusters. Nodes are in their own order."""
        search = self._search
        least_profit = self._least_profit if self.is_list_complete else 1
        count = search.counters[_LISTED]
        chosen = np.flatnonzero(search.listed_profits[:count] >= least_profit)
        members = np.take(search.listed[chosen], np.argsort(self._order), axis=1)
        return Pool(members, search.listed_gains[chosen])


@kernel
def _advance(search: _Search, most_steps: int) -> int:
    """Search tail after tail, for at most so many steps. Return how many were taken."""
    counters = search.counters
    steps = 0
    while counters[_FIRST] >= 0 and steps < most_steps:
        first = counters[_FIRST]
        if counters[_DEPTH] == 0:
            _begin_tail(search, first)
        steps += _search_tail(search, most_steps - steps)
        if counters[_DEPTH] == 0:
            for node in range(first, len(search.prices)):
                search.tail_prices[first, node] = search.prices[node]
            counters[_FIRST] -= 1
    return steps


@in_place
def _begin_tail(search: _Search, first: int) -> None:
    """Start with the cluster of `first` alone. Clusters without it lie in the previous tail, whose prices are kept.

    Any price would do for the new node. It gets the same share of its LP price as the others have of theirs.
    """
    prices = search.prices
    if first < _SHARE_AT_LP_PRICES * len(prices):
        for node in range(first, len(prices)):
            prices[node] = search.lp_prices[node]
    total = 0
    lp_total = 1  # not 0, since it is divided by
    for node in range(first + 1, len(prices)):
        total += prices[node]
        lp_total += search.lp_prices[node]
        search.benefits[1, node] = search.weights[first, node] - prices[node]
    prices[first] = min(int(search.lp_prices[first] * (total / lp_total)), search.lp_prices[first])
    search.members[0] = first
    search.profits[1] = -prices[first]
    search.next_nodes[1] = first + 1
    search.counters[_DEPTH] = 1


@in_place
def _search_tail(search: _Search, most_steps: int) -> int:
    """Go depth first through the clusters that hold the tail's first node. Return the number of steps taken.

    A step either takes the next node into the cluster, or drops the last member because the bound shows that no further
    members can bring the profit up to that of a listed cluster.
    """
    size = len(search.prices)
    benefits = search.benefits
    profits = search.profits
    next_nodes = search.next_nodes
    depth = search.counters[_DEPTH]
    least = search.counters[_LEAST]
    steps = 0
    while depth > 0 and steps < most_steps:
        steps += 1
        node = next_nodes[depth]
        most_added = _most_added(benefits[depth, node:], search.tail_prices[node, node:])
        if node == size or profits[depth] + most_added < least:
            depth -= 1
            continue
        later = node + 1
        next_nodes[depth] = later
        _set_to_sum(benefits[depth + 1, later:], benefits[depth, later:], search.weights[node, later:])
        search.members[depth] = node
        profits[depth + 1] = profits[depth] + benefits[depth, node]
        next_nodes[depth + 1] = later
        depth += 1
        if profits[depth] >= least:
            _list_if_wanted(search, depth)
            least = search.counters[_LEAST]
        if profits[depth] > 0:
            _raise_prices(search, depth)
    search.counters[_DEPTH] = depth
    return steps


@in_place
def _most_added(benefits: Ints, tail_prices: Ints) -> int:
    """Bound what any set of a tail's nodes adds to a cluster's profit. The module's docstring says why."""
    total = 0
    for node in range(len(benefits)):
        total += max(benefits[node] + tail_prices[node], 0)
    return total


@in_place
def _set_to_sum(total: Ints, first: Ints, second: Ints) -> None:
    """Write first + second into `total`, without making a new array."""
    for node in range(len(total)):
        total[node] = first[node] + second[node]


@in_place
def _list_if_wanted(search: _Search, depth: int) -> None:
    """List the present cluster if it has a profit at the LP's prices, or comes close and has no misplaced member."""
    members = search.members[:depth]
    gain = search.profits[depth]
    lp_price = 0
    for node in members:
        gain += search.prices[node]
        lp_price += search.lp_prices[node]
    profit = gain - lp_price
    count = search.counters[_LISTED]
    if profit < search.counters[_LEAST] or count == len(search.listed):
        return
    if profit <= 0 and _has_misplaced_member(search.weights, members):
        return
    for node in members:
        search.listed[count, node] = True
    search.listed_gains[count] = gain
    search.listed_profits[count] = profit
    search.counters[_LISTED] += 1
    if count + _ROOM_FOR_PROFITABLE >= len(search.listed):
        search.counters[_LEAST] = 1  # The room that is left is kept for clusters with a positive profit.


@in_place
def _has_misplaced_member(weights: Ints, members: Ints) -> bool:
    """Tell whether a member would gain by leaving. No best clustering has such a cluster."""
    for node in members:
        weight_to_rest = 0
        for other in members:
            weight_to_rest += weights[node, other]
        if weight_to_rest < 0:
            return True
    return False


@in_place
def _raise_prices(search: _Search, depth: int) -> None:
    """Raise the prices of the present cluster's members until it has no profit.

    Each takes a share in proportion to its room below the LP's price. What finds no room is shared evenly.
    """
    room_left = 0
    for node in search.members[:depth]:
        room_left += search.lp_prices[node] - search.prices[node]
    for place in range(depth):
        node = search.members[place]
        room = search.lp_prices[node] - search.prices[node]
        if room > 0:
            profit = search.profits[depth]
            share = int(profit * (room / room_left)) + 1
            _raise_price(search, depth, place, min(share, room, profit))
            room_left -= room
    for place in range(depth):
        members_left = depth - place
        _raise_price(search, depth, place, search.profits[depth] // members_left)


@in_place
def _raise_price(search: _Search, depth: int, place: int, amount: int) -> None:
    """Raise the price of the member at `place`, and correct the benefits and profits that the search has stacked.

    The clusters of up to `place` members do not hold the node yet, so it is its benefit to them that falls. The larger
    ones hold it, so their profit falls.
    """
    node = search.members[place]
    search.prices[node] += amount
    search.lp_prices[node] = max(search.lp_prices[node], search.prices[node])
    for level in range(1, place + 1):
        search.benefits[level, node] -= amount
    for level in range(place + 1, depth + 1):
        search.profits[level] -= amount
