"""Shortest paths, for the separation of cycles and wheels."""

from __future__ import annotations

import heapq
from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.rows import Point, Rows, add_term
from coref_opt.solvers.primitives import NONE, filled

FAR = 2**60
HOP = 100  # added to each length, so that of equal paths the one with the fewest edges wins


class Tree(NamedTuple):
    """A tree of shortest paths. `forget` readies it for the next source in time linear in its size."""

    distance: Ints
    previous: Ints
    arc: Ints  # from the previous node
    reached: Ints
    is_wanted: Ints
    horizon: int  # A search ends once it has reached more than so many nodes.


@inner
def empty_tree(size: int, horizon: int) -> Tree:
    distance, is_wanted = filled(size, FAR), filled(size, 0)
    return Tree(distance, filled(size, NONE), filled(size, NONE), filled(size, NONE), is_wanted, horizon)


@inner
def grow(tree: Tree, starts: Ints, neighbours: Ints, lengths: Ints, source: int, wanted: int, radius: int) -> int:
    """Run Dijkstra's algorithm within `radius`, until the wanted nodes are settled. Count the nodes reached."""
    tree.distance[source], tree.reached[0], count = 0, source, 1
    heap = [(tree.distance[source], source)]
    while heap and wanted and count <= tree.horizon:
        distance, node = heapq.heappop(heap)
        if distance > tree.distance[node]:
            continue
        wanted -= tree.is_wanted[node]
        for arc in range(starts[node], starts[node + 1]):
            other, further = neighbours[arc], distance + lengths[arc]
            if further < min(radius, tree.distance[other]):
                if tree.distance[other] == FAR:
                    tree.reached[count] = other
                    count += 1
                tree.distance[other], tree.previous[other], tree.arc[other] = further, node, arc
                heapq.heappush(heap, (further, other))
    return count


@in_place
def forget(tree: Tree, count: int) -> None:
    for k in range(count):
        tree.distance[tree.reached[k]] = FAR


@in_place
def add_path(rows: Rows, paths: Point, tree: Tree, source: int, node: int) -> int:
    """Add the variables on the tree's path from `source` to `node` to the open row, and count them."""
    steps = 0
    while node != source:
        add_term(rows, paths.variable[tree.arc[node]], 1)
        node, steps = tree.previous[node], steps + 1
    return steps
