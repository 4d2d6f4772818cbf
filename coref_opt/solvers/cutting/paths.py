"""Shortest paths, for the separation of cycles, trees and wheels."""

from __future__ import annotations

import heapq
from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.rows import Rows, add_term
from coref_opt.solvers.primitives import NONE, filled

FAR = 2**60
HOP = 100  # added to each length, so that of equal paths the one with the fewest edges wins


class Network(NamedTuple):
    """The arcs that paths may use. Node u has those from starts[u] up to starts[u + 1]."""

    starts: Ints
    neighbours: Ints
    variable: Ints
    lengths: Ints  # in the problem's own graph, how far the arc is cut: ONE − joined + HOP


class PathTree(NamedTuple):
    """A tree of shortest paths from one source. `forget` readies it for the next, in time linear in its size."""

    distance: Ints  # by node; FAR if it was not reached
    previous: Ints  # by node
    arc: Ints  # by node: the arc from the previous node
    reached: Ints  # the nodes in the order in which they were reached, the source first
    is_wanted: Ints  # by node: 1 if the search is looking for it
    horizon: int  # A search ends once it has reached more than so many nodes.


@inner
def empty_tree(size: int, horizon: int) -> PathTree:
    """Return room for searches in a graph of `size` nodes, with no node reached or wanted."""
    distance = filled(size, FAR)
    previous = filled(size, NONE)
    arc = filled(size, NONE)
    reached = filled(size, NONE)
    is_wanted = filled(size, 0)
    return PathTree(distance, previous, arc, reached, is_wanted, horizon)


@inner
def grow(tree: PathTree, network: Network, source: int, wanted: int, radius: int) -> int:
    """Run Dijkstra's algorithm within `radius`, until so many wanted nodes are settled. Count the nodes reached.

    A node that was reached but not settled has a path of its `distance` too, though perhaps not the shortest.
    """
    starts, neighbours, _, lengths = network
    tree.distance[source] = 0
    tree.reached[0] = source
    count = 1
    heap = [(tree.distance[source], source)]
    while heap and wanted and count <= tree.horizon:
        distance, node = heapq.heappop(heap)
        if distance > tree.distance[node]:  # A shorter path has been found since this entry was made.
            continue
        wanted -= tree.is_wanted[node]
        for arc in range(starts[node], starts[node + 1]):
            other = neighbours[arc]
            further = distance + lengths[arc]
            if further < min(radius, tree.distance[other]):
                if tree.distance[other] == FAR:
                    tree.reached[count] = other
                    count += 1
                tree.distance[other] = further
                tree.previous[other] = node
                tree.arc[other] = arc
                heapq.heappush(heap, (further, other))
    return count


@in_place
def forget(tree: PathTree, count: int) -> None:
    """Mark as unreached the `count` nodes that the last search reached."""
    for k in range(count):
        tree.distance[tree.reached[k]] = FAR


@in_place
def add_path(rows: Rows, network: Network, tree: PathTree, node: int) -> int:
    """Add the variables on the path from the tree's source to `node` to the row being written. Count them."""
    source = tree.reached[0]
    edges = 0
    while node != source:
        add_term(rows, network.variable[tree.arc[node]], 1)
        node = tree.previous[node]
        edges += 1
    return edges
