"""Contractions that keep at least one optimal clustering."""

from __future__ import annotations

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import END, FORBIDDEN, Graph, added, contract
from coref_opt.solvers.primitives import filled, identity, unite

_SHARES = 16
_HUB = 500  # A node with so many times the arcs of another is not read through for its sake.
_LEAST_SHRINKAGE = 50  # Go on while a pass takes away one node in so many, which keeps the work linear.


@inner
def reduce(graph: Graph, merged_into: Ints, uses_dominance: bool) -> tuple[Graph, int]:
    """Contract what the rules allow, and return the smaller graph with the gain made."""
    gain = 0
    while gain != FORBIDDEN:
        size = len(graph.names)
        joined = identity(size)
        joins = _join_last_candidates(graph, joined)
        if joins == 0 and uses_dominance:
            joins = _join_dominant_edges(graph, joined, filled(size, 0), filled(size, 0), filled(size, 0))
        if joins == 0:
            break
        graph, made = contract(graph, joined, merged_into)
        gain = added(gain, made)
        if joins * _LEAST_SHRINKAGE < size:
            break
    return graph, gain


@in_place
def _join_last_candidates(graph: Graph, joined: Ints) -> int:
    """A need with one candidate left is a must-link."""
    joins = 0
    for node in range(len(graph.names)):
        first = graph.need_starts[node]
        for entry in range(first, graph.need_starts[node + 1]):
            if graph.candidates[entry] == END:
                if entry == first + 1:
                    unite(joined, node, graph.candidates[first])
                    joins += 1
                first = entry + 1
    return joins


@in_place
def _join_dominant_edges(graph: Graph, joined: Ints, is_pinned: Ints, mass: Ints, weight_to: Ints) -> int:
    """Try each node's heaviest edge with `_is_dominant`.

    The proof moves a node, which is sound only if no need mentions it, and if no earlier join of this pass
    has tied it to another. Such nodes are pinned. Joins elsewhere can only shrink the sum in the rule.
    """
    for node in range(len(graph.names)):
        for entry in range(graph.need_starts[node], graph.need_starts[node + 1]):
            if graph.candidates[entry] != END:
                is_pinned[node] = is_pinned[graph.candidates[entry]] = True
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            mass[node] += max(graph.weights[arc], 0)
    joins = 0
    for node in range(len(graph.names)):
        if is_pinned[node] or mass[node] == 0:
            continue
        heaviest = graph.starts[node]
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            weight_to[graph.neighbours[arc]] = graph.weights[arc]
            if graph.weights[arc] > graph.weights[heaviest]:
                heaviest = arc
        other = graph.neighbours[heaviest]
        # The two nodes' weights cancel best when they are scaled to the same size.
        share = _SHARES if is_pinned[other] else int(_SHARES * (mass[other] / (mass[node] + mass[other])) + 0.5)
        if (2 * graph.weights[heaviest] >= mass[node] and _is_dominant(graph, node, other, _SHARES, weight_to)) or (
            share < _SHARES and _is_dominant(graph, node, other, share, weight_to)
        ):
            unite(joined, node, other)
            is_pinned[node] = is_pinned[other] = True
            joins += 1
        for arc in range(graph.starts[node], graph.starts[node + 1]):
            weight_to[graph.neighbours[arc]] = 0
    return joins


@in_place
def _is_dominant(graph: Graph, u: int, v: int, share: int, weight_to: Ints) -> bool:
    """Tell whether w(u, v) ≥ Σ |λ·w(u, x) − (1 − λ)·w(v, x)| over all other x, with λ = share / _SHARES.

    Say u and v are apart. Moving u to v's cluster gains some a, and moving v to u's some b. Then
    λ·a + (1 − λ)·b ≥ w(u, v) − Σ ≥ 0, so one of the moves joins them at no loss. An x that is forbidden to
    the target of a move is not in the target's cluster; one forbidden to the mover alone may bar the move.
    With λ = 1 this is "heavier than all other edges of u", and with λ = ½ "u and v are near twins".
    """
    slack, forbidden_to_u_alone = _SHARES * weight_to[v], 0
    for arc in range(graph.starts[u], graph.starts[u + 1]):
        if graph.weights[arc] == FORBIDDEN:
            forbidden_to_u_alone += 1
        elif graph.neighbours[arc] != v:
            slack -= share * abs(graph.weights[arc])
    if share == _SHARES and slack >= 0 and forbidden_to_u_alone == 0:
        return True
    if graph.starts[v + 1] - graph.starts[v] > _HUB * (graph.starts[u + 1] - graph.starts[u]):
        return False
    for arc in range(graph.starts[v], graph.starts[v + 1]):
        from_u, from_v = weight_to[graph.neighbours[arc]], graph.weights[arc]
        if from_u == FORBIDDEN:
            forbidden_to_u_alone -= from_v == FORBIDDEN
        elif from_v == FORBIDDEN:
            if share < _SHARES:
                return False
            slack += share * max(-from_u, 0)
        elif graph.neighbours[arc] != u:
            slack += share * abs(from_u) - abs(share * from_u - (_SHARES - share) * from_v)
    return slack >= 0 and forbidden_to_u_alone == 0
