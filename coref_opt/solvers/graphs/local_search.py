"""A good clustering of a graph, fast: greedy contraction, then Kernighan–Lin moves (Keuper et al. 2015).

The *gain* is the weight of the edges within clusters. A *need* asks that a node share its cluster with one of its
*candidates*. A *start* is one run of both steps.

Neither step knows of needs. For a need that they leave unmet, the edge to one candidate gets a *bonus* so large
that joining it always pays, and they start again.
"""

from __future__ import annotations

from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import (
    FORBIDDEN,
    Graph,
    end_of_need,
    gain_of,
    index_arcs,
    mirrors,
    record,
    reweighted,
    unmet_need,
)
from coref_opt.solvers.graphs.greedy_contraction import contract_greedily
from coref_opt.solvers.graphs.kernighan_lin import kernighan_lin
from coref_opt.solvers.graphs.timer import is_overdue, timer_for
from coref_opt.solvers.primitives import NONE, copied, filled, identity

_MORE_STARTS_FOR_NEEDS = 7
_GOLDEN_SECTION = 0.6180339887498949  # The fractions of its multiples spread evenly between 0 and 1.


@kernel
def improve(graph: Graph, guide: Ints, merged_into: Ints, gain: int, upper_bound: int, deadline: float) -> int:
    """Search from the weights in `guide` for a clustering that beats `gain`, and write it into `merged_into`.

    Return the better of the two gains.
    """
    labels, found = good_clustering(graph, guide, 1, upper_bound, deadline)
    if found > gain:
        record(graph, labels, merged_into)
    return max(found, gain)


@inner
def good_clustering(graph: Graph, guide: Ints, starts: int, upper_bound: int, deadline: float) -> tuple[Ints, int]:
    """Return labels, each a node of its cluster, and their gain: FORBIDDEN if a need is left unmet.

    The first start contracts by the weights in `guide`, and the others by perturbed weights. A few more follow
    while no clustering has met all needs. One that reaches `upper_bound` is optimal, and ends the search.
    So does the deadline, but only after the first contraction.
    """
    timer = timer_for(graph, deadline)
    with_bonuses = reweighted(graph, copied(graph.weights))
    attempts = filled(len(graph.candidates), 0)
    best = identity(len(graph.names))
    best_gain = FORBIDDEN
    for start in range(starts + _MORE_STARTS_FOR_NEEDS):
        weights = copied(guide if start == 0 else with_bonuses.weights)
        if 0 < start < starts:
            _perturb(graph, weights, start)

        # A tie goes to the later clustering: of inconsistent ones, the last is the nearest to a repair.
        contracted = contract_greedily(graph, weights)
        gain = gain_of(graph, contracted)
        if gain >= best_gain:
            best = contracted
            best_gain = gain
        if gain >= upper_bound:
            break

        moved = kernighan_lin(with_bonuses, copied(contracted), timer)
        gain = gain_of(graph, moved)
        if gain >= best_gain:
            best = moved
            best_gain = gain
        if gain >= upper_bound or is_overdue(timer):
            break

        if start + 1 >= starts and best_gain != FORBIDDEN:
            break
        if len(graph.candidates) > 0:
            _move_bonuses(graph, with_bonuses.weights, moved, attempts)
    return best, best_gain


@in_place
def _perturb(graph: Graph, weights: Ints, seed: int) -> None:
    """Scale each positive weight by a pseudo-random factor for each of its ends."""
    for node in range(len(graph.names)):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            if weights[arc] > 0:
                scaled = weights[arc] * _factor(node, seed) * _factor(graph.neighbours[arc], seed)
                weights[arc] = int(scaled)


@in_place
def _factor(node: int, seed: int) -> float:
    """Return a number between ¼ and 1¾ that looks random, but is the same in every run."""
    scrambled = (node + 31 * seed) ** 2
    fraction = (scrambled * _GOLDEN_SECTION) % 1
    return 0.25 + 1.5 * fraction


@inner
def _move_bonuses(graph: Graph, weights: Ints, labels: Ints, attempts: Ints) -> None:
    """For each need that `labels` leave unmet, move its bonus in `weights` on to its next heaviest edge.

    `attempts` counts, at the first entry of each need, how many edges have had the bonus.
    """
    arc_to = filled(len(labels), NONE)
    mirror = mirrors(graph)
    for node in range(len(labels)):
        index_arcs(graph, node, arc_to)
        bonus = 2 * _absolute_weight(graph, node) + 1  # more than any move of the node can lose
        first = unmet_need(graph, labels, node, graph.need_starts[node])
        while first != NONE:
            end = end_of_need(graph, first)
            candidates = graph.candidates[first:end]
            chosen = _arc_of_rank(graph, arc_to, candidates, attempts[first] % len(candidates))
            for candidate in candidates:
                arc = arc_to[candidate]
                weights[arc] = graph.weights[arc]
                if arc == chosen:
                    weights[arc] += bonus
                weights[mirror[arc]] = weights[arc]
            attempts[first] += 1
            first = unmet_need(graph, labels, node, end + 1)


@in_place
def _arc_of_rank(graph: Graph, arc_to: Ints, candidates: Ints, rank: int) -> int:
    """Of the arcs to the candidates, return the one that has `rank` heavier ones.

    Each pass finds the heaviest below that of the pass before. An arc's number breaks ties.
    """
    previous = (-FORBIDDEN, NONE)
    for _ in range(rank + 1):
        heaviest = (FORBIDDEN, NONE)
        for candidate in candidates:
            arc = arc_to[candidate]
            weight_and_arc = (graph.weights[arc], arc)
            if heaviest < weight_and_arc < previous:
                heaviest = weight_and_arc
        previous = heaviest
    return previous[1]


@in_place
def _absolute_weight(graph: Graph, node: int) -> int:
    """Sum the absolute weights of the node's edges, but for forbidden ones."""
    total = 0
    for arc in range(graph.starts[node], graph.starts[node + 1]):
        if graph.weights[arc] != FORBIDDEN:
            total += abs(graph.weights[arc])
    return total
