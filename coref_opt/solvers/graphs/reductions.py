"""Contractions that keep at least one optimal clustering.

To *contract* nodes is to make them one, so that they share a cluster. The *gain* is the weight of the edges within
clusters, and a FORBIDDEN edge may not lie in one. A *need* asks that a node share its cluster with one of its
*candidates*. An edge is *dominant* if it is so heavy that some optimum joins it. The rules note their joins in the
union–find forest `joined`.
"""

from __future__ import annotations

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import END, FORBIDDEN, Graph, added, end_of_need
from coref_opt.solvers.graphs.regrouping import contract
from coref_opt.solvers.primitives import filled, identity, unite

_SHARES = 16  # λ in `_is_dominant` is a multiple of one over this, so that its sums are whole numbers.
_HUB = 500  # A node with so many times the arcs of another is not read through for its sake.
_LEAST_SHRINKAGE = 50  # Go on while a pass takes away one node in so many, which keeps the work linear.


@inner
def reduce(graph: Graph, merged_into: Ints, uses_dominance: bool) -> tuple[Graph, int]:
    """Contract what the rules allow, pass after pass, and note that in the solution `merged_into`.

    Return the smaller graph with the gain made, which is FORBIDDEN if the graph has no solution.
    """
    gain = 0
    while gain != FORBIDDEN:
        size = len(graph.names)
        joined = identity(size)
        joins = _join_last_candidates(graph, joined)
        if joins == 0 and uses_dominance:
            is_pinned = filled(size, 0)
            positive_weight = filled(size, 0)
            _pin_nodes_of_needs(graph, is_pinned)
            _sum_positive_weights(graph, positive_weight)
            joins = _join_dominant_edges(graph, joined, is_pinned, positive_weight, filled(size, 0))
        if joins == 0:
            break
        graph, gain_of_pass = contract(graph, joined, merged_into)
        gain = added(gain, gain_of_pass)
        if joins * _LEAST_SHRINKAGE < size:
            break
    return graph, gain


@in_place
def _join_last_candidates(graph: Graph, joined: Ints) -> int:
    """Join each need that has one candidate left, since nothing else can meet it. Return how many there are."""
    joins = 0
    for node in range(len(graph.names)):
        first = graph.need_starts[node]
        while first < graph.need_starts[node + 1]:
            end = end_of_need(graph, first)
            if end - first == 1:
                unite(joined, node, graph.candidates[first])
                joins += 1
            first = end + 1
    return joins


@in_place
def _pin_nodes_of_needs(graph: Graph, is_pinned: Ints) -> None:
    """Mark each node that has a need or is a candidate of one: moving it might leave the need unmet."""
    for node in range(len(graph.names)):
        for entry in range(graph.need_starts[node], graph.need_starts[node + 1]):
            if graph.candidates[entry] != END:
                is_pinned[node] = True
                is_pinned[graph.candidates[entry]] = True


@in_place
def _sum_positive_weights(graph: Graph, positive_weight: Ints) -> None:
    """Add to each node's cell the weights of its positive edges."""
    for node in range(len(graph.names)):
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            positive_weight[node] += max(graph.weights[arc], 0)


@in_place
def _join_dominant_edges(graph: Graph, joined: Ints, is_pinned: Ints, positive_weight: Ints, weight_to: Ints) -> int:
    """Join each node's heaviest edge if `_is_dominant` proves that some optimum does. Return how many were joined.

    The proof moves a node, which is sound only if no need mentions it, and if no earlier join of this pass
    has tied it to another. Such nodes are pinned. Joins elsewhere can only shrink the sum in the rule.
    `weight_to` is 0 before and after.
    """
    joins = 0
    for node in range(len(graph.names)):
        if is_pinned[node] or positive_weight[node] == 0:
            continue
        heaviest = graph.starts[node]
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            weight_to[graph.neighbours[arc]] = graph.weights[arc]
            if graph.weights[arc] > graph.weights[heaviest]:
                heaviest = arc
        other = graph.neighbours[heaviest]

        # With λ = 1 the proof moves `node` alone. With less it may move `other` too.
        outweighs_the_rest = 2 * graph.weights[heaviest] >= positive_weight[node]
        is_proved = outweighs_the_rest and _is_dominant(graph, node, other, _SHARES, weight_to)
        if not is_proved and not is_pinned[other]:
            share = _balancing_share(positive_weight[node], positive_weight[other])
            is_proved = share < _SHARES and _is_dominant(graph, node, other, share, weight_to)
        if is_proved:
            unite(joined, node, other)
            is_pinned[node] = True
            is_pinned[other] = True
            joins += 1

        for arc in range(graph.starts[node], graph.starts[node + 1]):
            weight_to[graph.neighbours[arc]] = 0
    return joins


@in_place
def _balancing_share(weight_of_u: int, weight_of_v: int) -> int:
    """Return the λ, in shares, with λ·weight_of_u ≈ (1 − λ)·weight_of_v. Weights of equal size cancel best."""
    fraction = weight_of_v / (weight_of_u + weight_of_v)
    return int(_SHARES * fraction + 0.5)


@in_place
def _is_dominant(graph: Graph, u: int, v: int, share: int, weight_to: Ints) -> bool:
    """Tell whether w(u, v) ≥ Σ |λ·w(u, x) − (1 − λ)·w(v, x)| over all other x, with λ = share / _SHARES.

    Say u and v are apart. Moving u to v's cluster gains some a, and moving v to u's some b. Then
    λ·a + (1 − λ)·b ≥ w(u, v) − Σ ≥ 0, so one of the moves joins them at no loss. An x that is forbidden to
    the target of a move is not in the target's cluster; one forbidden to the mover alone may bar the move.
    With λ = 1 this is "heavier than all other edges of u", and with λ = ½ "u and v are near twins".

    `weight_to` holds w(u, x) for every x.
    """
    # The margin is w(u, v) − Σ, in shares. At first it is taken as if v had no other edges.
    margin = _SHARES * weight_to[v]
    forbidden_to_u_alone = 0
    for arc in range(graph.starts[u], graph.starts[u + 1]):
        if graph.weights[arc] == FORBIDDEN:
            forbidden_to_u_alone += 1
        elif graph.neighbours[arc] != v:
            margin -= share * abs(graph.weights[arc])
    if share == _SHARES and margin >= 0 and forbidden_to_u_alone == 0:
        return True

    arcs_of_u = graph.starts[u + 1] - graph.starts[u]
    arcs_of_v = graph.starts[v + 1] - graph.starts[v]
    if arcs_of_v > _HUB * arcs_of_u:
        return False

    # Then the term of each neighbour of v is put right.
    for arc in range(graph.starts[v], graph.starts[v + 1]):
        from_u = weight_to[graph.neighbours[arc]]
        from_v = graph.weights[arc]
        if from_u == FORBIDDEN:
            if from_v == FORBIDDEN:
                forbidden_to_u_alone -= 1
        elif from_v == FORBIDDEN:
            if share < _SHARES:  # This x may bar the move of v.
                return False
            margin += share * max(-from_u, 0)  # u cannot meet it in v's cluster, so a negative edge costs nothing.
        elif graph.neighbours[arc] != u:
            assumed_term = share * abs(from_u)
            true_term = abs(share * from_u - (_SHARES - share) * from_v)
            margin += assumed_term - true_term
    return margin >= 0 and forbidden_to_u_alone == 0
