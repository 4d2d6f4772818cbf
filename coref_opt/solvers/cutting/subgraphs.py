"""The subgraph on some nodes of a large graph, cut out in time that depends only on those nodes' arcs.

A *need* asks that a node share its cluster with one of its *candidates*. In `graph.candidates`, END closes each need.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import END, Graph
from coref_opt.solvers.primitives import NONE


class Subgraphs:
    """Cuts out one subgraph after another. They share one array by node, so that none pays for making it."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._place_of = np.full(len(graph.names), NONE)  # by node: its number in the subgraph under way, else NONE

    def induced(self, nodes: Ints, *, is_relaxed: bool) -> tuple[Graph, Ints]:
        """Return the graph on `nodes`, which are numbered anew, and for each of its arcs that of the large graph.

        A need with a candidate outside is dropped if `is_relaxed`, so that bounds on the subgraph hold in the large
        graph. Otherwise it has to be met inside, so that solutions do.
        """
        graph = self._graph
        places = np.arange(len(nodes))
        self._place_of[nodes] = places
        tails, arcs = _arcs_leaving(graph, nodes)
        heads = self._place_of[graph.neighbours[arcs]]
        need_starts, candidates = self._needs_within(nodes, is_relaxed)
        self._place_of[nodes] = NONE

        is_inside = heads != NONE
        kept_arcs = arcs[is_inside]
        starts = np.searchsorted(tails[is_inside], np.arange(len(nodes) + 1))
        return Graph(places, starts, heads[is_inside], graph.weights[kept_arcs], need_starts, candidates), kept_arcs

    def _needs_within(self, nodes: Ints, is_relaxed: bool) -> tuple[Ints, Ints]:
        """Return `need_starts` and `candidates` of the subgraph: each kept need with its candidates inside."""
        need_starts = [0]
        candidates: list[int] = []
        for node in nodes.tolist():
            for need in _needs_of(self._graph, node):
                places = self._place_of[need]
                is_inside = places != NONE
                if is_inside.all() or not is_relaxed:
                    candidates += [*places[is_inside], END]
            need_starts.append(len(candidates))
        return np.array(need_starts), np.array(candidates, np.int64)


def _arcs_leaving(graph: Graph, nodes: Ints) -> tuple[Ints, Ints]:
    """List the arcs of `nodes`, node by node. Return for each the place of its node in `nodes`, and the arc."""
    degrees = graph.starts[nodes + 1] - graph.starts[nodes]
    tails = np.repeat(np.arange(len(nodes)), degrees)
    listed_before = degrees.cumsum() - degrees
    place_within_node = np.arange(len(tails)) - listed_before[tails]
    return tails, graph.starts[nodes][tails] + place_within_node


def _needs_of(graph: Graph, node: int) -> Iterator[Ints]:
    """Yield the candidates of each of the node's needs."""
    first = graph.need_starts[node]
    for entry in range(first, graph.need_starts[node + 1]):
        if graph.candidates[entry] == END:
            yield graph.candidates[first:entry]
            first = entry + 1
