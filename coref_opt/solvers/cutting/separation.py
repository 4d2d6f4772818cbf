"""A graph's variables, and the search for rows that an LP solution violates.

Throughout, `joined` is such a solution: by variable, how far the edge's two ends share a cluster, from 0 to 1.

An edge is two *arcs*, one from each end. It is *cut* by 1 − joined. A *need* asks that a node be joined to one of its
candidates. A *cycle row* says that if a path is joined all along, so is the *closing* arc between its ends. The other
kinds of row only tighten the bound. A search for paths ends once it has reached so many nodes as its *horizon*.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.solvers.cutting.cycles import separate_cycles
from coref_opt.solvers.cutting.paths import HOP, Network
from coref_opt.solvers.cutting.rows import LEAST_VIOLATION, ONE, Point, Rows, empty_rows
from coref_opt.solvers.cutting.trees import separate_trees
from coref_opt.solvers.cutting.two_partitions import separate_two_partitions
from coref_opt.solvers.cutting.wheels import separate_wheels
from coref_opt.solvers.graphs.graph import END, FORBIDDEN, Graph
from coref_opt.solvers.primitives import NONE, components

_ROWS_PER_NODE = 50
_MOST_ROWS = 100_000  # in a round
_SEEDS_PER_NODE = 8
_MOST_NODES_SEARCHED_WHOLE = 200
_FIRST_HORIZON = 16  # nodes that a search for paths may reach in a large graph
_MOST_NODES_AROUND_A_HUB = 1000

# Rough measures of work, which only decide how often the clock is read.
_ARCS_BETWEEN_CLOCK_READS = 50_000_000
_NODES_SCANNED_PER_SEED = 200
_PASSES_PER_HUB = 10


class Separator:
    """Numbers the edges of a graph that are not forbidden, and finds rows over them.

    The numbering rests on the order of the arcs, so it keeps a copy of the graph, which no search may be given.
    """

    def __init__(self, graph: Graph) -> None:
        self.size = len(graph.names)
        self._tails = np.repeat(np.arange(self.size), np.diff(graph.starts))  # by arc: the node that it leaves
        by_neighbour = np.argsort(self._tails * self.size + graph.neighbours)
        self.graph = graph._replace(neighbours=graph.neighbours[by_neighbour], weights=graph.weights[by_neighbour])

        # The two arcs of an edge have one key, and each key gets a variable.
        is_allowed = self.graph.weights != FORBIDDEN
        keys = self._keys_of(self._tails[is_allowed], self.graph.neighbours[is_allowed])
        self._keys, first_arcs, variables = np.unique(keys, return_index=True, return_inverse=True)
        self.variable_of_arc = np.full(len(is_allowed), NONE)
        self.variable_of_arc[is_allowed] = variables
        self.left, self.right = np.divmod(self._keys, self.size)  # by variable: the edge's ends
        self.weights: Ints = self.graph.weights[is_allowed][first_arcs]

        self.need_rows = self._need_rows()
        # Only a positive edge or one of a need has a reason to be joined, so paths need no others.
        self.is_attractive: Flags = self.weights > 0
        self.is_attractive[self.need_rows.variables] = True

        self.is_large = self.size > _MOST_NODES_SEARCHED_WHOLE
        self._horizon = _FIRST_HORIZON if self.is_large else self.size
        self._capacity = min(_ROWS_PER_NODE * self.size, _MOST_ROWS)
        self._random = np.random.default_rng(0)

    def by_arc(self, by_variable: NDArray[Any], if_forbidden: int) -> NDArray[Any]:
        """Give each arc the value of its variable, and a forbidden arc, which has none, `if_forbidden`."""
        with_last = np.append(by_variable, if_forbidden)  # NONE, as an index, reads the last.
        values: NDArray[Any] = with_last[self.variable_of_arc]
        return values

    def is_together(self, labels: Ints) -> Flags:
        """Tell by variable whether a clustering joins the edge."""
        is_together: Flags = labels[self.left] == labels[self.right]
        return is_together

    def clusters(self, joined: Floats, least: float) -> Ints:
        """Label the components of the attractive edges that are joined by more than `least`."""
        return components(self.size, self.left, self.right, self.is_attractive & (joined > least))

    def cycle_rows(self, joined: Floats, deadline: float) -> Rows:
        """Return violated cycle rows. If there are none in time, the components of a whole solution are valid.

        A large graph has long cycles without number, which would crowd out the short ones that raise the bound.
        So the searches stay near their sources, and go further once they find little there.
        """
        while True:
            rows = self._cycles_within_horizon(joined, deadline)
            saw_whole_graph = self._horizon >= self.size
            if rows.finished < self._capacity // 2:
                self._horizon = min(2 * self._horizon, self.size)
            if rows.finished > 0 or saw_whole_graph or is_past(deadline):
                return rows

    def two_partition_rows(self, joined: Floats, deadline: float) -> Rows:
        """Return violated 2-partition rows, each grown from the two ends of a random fractional arc."""
        point = self._point(joined)
        support = _restricted(point, point.joined > 0)
        seeds = self._random.permutation(_fractional_arcs(point))[: _SEEDS_PER_NODE * self.size]
        highest_degree = int(np.diff(support.starts).max())
        rows = empty_rows(self._capacity // 4, self.size)
        for arcs in self._batches(seeds, _NODES_SCANNED_PER_SEED * highest_degree, deadline):
            ends = np.column_stack([self._tails[arcs], point.neighbours[arcs]])
            separate_two_partitions(point, support, ends.ravel(), rows)
        return rows

    def tree_rows(self, joined: Floats, deadline: float) -> Rows:
        """Return violated rows of trees: the fewer of a tree's edges are cut, the more of its ends are joined."""
        return self._around_hubs(separate_trees, joined, deadline)

    def wheel_rows(self, joined: Floats, deadline: float) -> Rows:
        """Return violated rows of odd wheels: if a node is joined to most of an odd cycle, so is an edge of that."""
        return self._around_hubs(separate_wheels, joined, deadline)

    def _cycles_within_horizon(self, joined: Floats, deadline: float) -> Rows:
        """Search for short paths from each node that has a closing arc, each with an equal share of the rows."""
        point = self._point(joined)
        closing = self._closing_arcs(point, self.clusters(joined, 0))
        network = self._network(point)
        sources = np.flatnonzero(np.diff(closing.starts))
        rows = empty_rows(self._capacity, self.size)
        for batch in self._batches(sources, len(network.lengths), deadline):
            quota = 1 + 2 * self._capacity // len(sources)
            separate_cycles(closing, network, batch, quota, self._horizon, rows)
        return rows

    def _closing_arcs(self, point: Point, component: Ints) -> Point:
        """Return, one way each, the edges that are partly cut although partly joined edges connect their ends.

        Positive edges are left out: to join one whose ends are connected anyway could only gain.
        """
        is_repulsive = self.graph.weights <= 0
        is_partly_cut = point.joined < ONE - LEAST_VIOLATION
        is_forward = self._tails < point.neighbours
        is_connected = component[self._tails] == component[point.neighbours]
        return _restricted(point, is_repulsive & is_partly_cut & is_forward & is_connected)

    def _around_hubs(
        self, separate: Callable[[Point, Network, Ints, int, Rows], None], joined: Floats, deadline: float
    ) -> Rows:
        """Return the rows that `separate` finds, with each node that has a fractional arc as the hub.

        The *hub* is the node from which the paths of a tree, or the spokes of a wheel, set out.
        """
        point = self._point(joined)
        network = self._network(point)
        fractional_degrees = np.bincount(self._tails[_fractional_arcs(point)])
        hubs = np.flatnonzero(fractional_degrees)
        horizon = min(self._horizon, _MOST_NODES_AROUND_A_HUB)
        rows = empty_rows(self._capacity // 4, self.size)
        for batch in self._batches(hubs, _PASSES_PER_HUB * len(point.joined), deadline):
            separate(point, network, batch, horizon, rows)
        return rows

    def _need_rows(self) -> Rows:
        """Return the rows that say: at least one pair of each need is joined, or −Σ its variables ≤ −1."""
        candidates = self.graph.candidates
        owners = np.repeat(np.arange(self.size), np.diff(self.graph.need_starts))
        is_end = candidates == END
        variables = np.searchsorted(self._keys, self._keys_of(owners[~is_end], candidates[~is_end]))
        # Without the END marks, a need stops earlier by one place for each need before it.
        ends = np.flatnonzero(is_end)
        needs = len(ends)
        stops = ends - np.arange(needs)
        return Rows(
            used=np.array([needs, len(variables)]),
            starts=np.append(0, stops),
            limits=np.full(needs, -1),
            variables=variables,
            coefficients=np.full(len(variables), -1),
        )

    def _keys_of(self, first: Ints, second: Ints) -> Ints:
        """Return a number for each pair of nodes, which is the same both ways."""
        keys: Ints = np.minimum(first, second) * self.size + np.maximum(first, second)
        return keys

    def _point(self, joined: Floats) -> Point:
        """Return the solution as the kernels read it: by arc, and in whole numbers."""
        whole = np.rint(joined * ONE).astype(np.int64)
        return Point(self.graph.starts, self.graph.neighbours, self.variable_of_arc, self.by_arc(whole, 0))

    def _network(self, point: Point) -> Network:
        """Return the arcs that paths may use: attractive and partly joined. Each is as long as it is cut."""
        usable = _restricted(point, (point.joined > 0) & self.is_attractive[point.variable])
        return Network(usable.starts, usable.neighbours, usable.variable, lengths=ONE - usable.joined + HOP)

    def _batches(self, starts: Ints, arcs_each: int, deadline: float) -> Iterator[Ints]:
        """Shuffle the starting points, so that a full buffer favours none, and hand them out while there is time."""
        shuffled = self._random.permutation(starts)
        batch_size = 1 + _ARCS_BETWEEN_CLOCK_READS // (arcs_each + 1)
        for first in range(0, len(shuffled), batch_size):
            if is_past(deadline):
                return
            yield shuffled[first : first + batch_size]


def _fractional_arcs(point: Point) -> Ints:
    """Return the arcs that are clearly neither joined nor cut."""
    return np.flatnonzero((point.joined > LEAST_VIOLATION) & (point.joined < ONE - LEAST_VIOLATION))


def _restricted(point: Point, is_kept: Flags) -> Point:
    """Return the point on the marked arcs alone."""
    arcs = np.flatnonzero(is_kept)
    starts = np.searchsorted(arcs, point.starts)  # how many arcs are kept before each node's first
    return Point(starts, point.neighbours[arcs], point.variable[arcs], point.joined[arcs])
