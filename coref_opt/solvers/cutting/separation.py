"""A graph's variables, and the search for rows that an LP solution violates."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.solvers.cutting.cycles import separate_cycles
from coref_opt.solvers.cutting.paths import HOP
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
_ARCS_BETWEEN_CLOCK_READS = 50_000_000


class Separator:
    """Numbers the edges of a graph that are not forbidden, and finds rows over them.

    The numbering rests on the order of the arcs, so it keeps a copy of the graph, which no search may be given.
    """

    def __init__(self, graph: Graph) -> None:
        self.size = len(graph.names)
        self._tails = np.repeat(np.arange(self.size), np.diff(graph.starts))
        order = np.argsort(self._tails * self.size + graph.neighbours)
        self.graph = graph = graph._replace(neighbours=graph.neighbours[order], weights=graph.weights[order])
        is_open = graph.weights != FORBIDDEN
        self._keys, arcs, variables = np.unique(
            self._key(self._tails[is_open], graph.neighbours[is_open]), return_index=True, return_inverse=True
        )
        self.variable_of_arc = np.full(len(is_open), NONE)
        self.variable_of_arc[is_open] = variables
        self.left, self.right = np.divmod(self._keys, self.size)
        self.weights: Ints = graph.weights[is_open][arcs]
        # Only a positive edge or one of a need has a reason to be joined, so paths need no others.
        self.is_attractive: Flags = self.weights > 0
        self.need_rows = self._need_rows()
        self.is_attractive[self.need_rows.variables] = True
        self._random = np.random.default_rng(0)
        self._capacity = min(_ROWS_PER_NODE * self.size, _MOST_ROWS)
        self.is_large = self.size > _MOST_NODES_SEARCHED_WHOLE
        self._horizon = _FIRST_HORIZON if self.is_large else self.size

    def clusters(self, joined: Floats, least: float) -> Ints:
        """Label the components of the attractive edges that are joined by more than `least`."""
        return components(self.size, self.left, self.right, self.is_attractive & (joined > least))

    def cycle_rows(self, joined: Floats, deadline: float) -> Rows:
        """Return violated cycle rows. If there are none in time, the components of a whole solution are valid.

        A large graph has long cycles without number, which would crowd out the short ones that raise the bound.
        So the searches stay near their sources, and go further once they find little there.
        """
        while True:
            rows, is_final = self._cycles_within_horizon(joined, deadline), self._horizon >= self.size
            if rows.used[0] < self._capacity // 2:
                self._horizon = min(2 * self._horizon, self.size)
            if rows.used[0] or is_final or is_past(deadline):
                return rows

    def _cycles_within_horizon(self, joined: Floats, deadline: float) -> Rows:
        point, rows = self._point(joined), empty_rows(self._capacity, self.size)
        component = self.clusters(joined, 0)
        is_in_doubt = (self.graph.weights <= 0) & (point.joined < ONE - LEAST_VIOLATION)
        is_in_doubt &= (self._tails < point.neighbours) & (component[self._tails] == component[point.neighbours])
        ends = self._restricted(point, is_in_doubt)
        paths, lengths = self._paths(point)
        sources = np.flatnonzero(np.diff(ends.starts))
        for batch in self._batches(sources, len(lengths), deadline):
            separate_cycles(ends, paths, lengths, batch, 1 + 2 * self._capacity // len(sources), self._horizon, rows)
        return rows

    def two_partition_rows(self, joined: Floats, deadline: float) -> Rows:
        point, rows = self._point(joined), empty_rows(self._capacity // 4, self.size)
        support = self._restricted(point, point.joined > 0)
        seeds = self._random.permutation(self._fractional_arcs(point))[: _SEEDS_PER_NODE * self.size]
        for arcs in self._batches(seeds, 200 * int(np.diff(support.starts).max()), deadline):
            ends = np.column_stack([self._tails[arcs], point.neighbours[arcs]])
            separate_two_partitions(point, support, ends.ravel(), rows)
        return rows

    def tree_rows(self, joined: Floats, deadline: float) -> Rows:
        return self._around_hubs(separate_trees, joined, deadline)

    def wheel_rows(self, joined: Floats, deadline: float) -> Rows:
        return self._around_hubs(separate_wheels, joined, deadline)

    def _around_hubs(self, separate: Callable[..., None], joined: Floats, deadline: float) -> Rows:
        point, rows = self._point(joined), empty_rows(self._capacity // 4, self.size)
        hubs = np.flatnonzero(np.bincount(self._tails[self._fractional_arcs(point)]))
        paths, lengths = self._paths(point)
        horizon = min(self._horizon, _MOST_NODES_AROUND_A_HUB)
        for batch in self._batches(hubs, 10 * len(point.joined), deadline):
            separate(point, paths, lengths, batch, horizon, rows)
        return rows

    def _need_rows(self) -> Rows:
        """Return the rows that say: at least one pair of each need is joined."""
        candidates = self.graph.candidates
        owners = np.repeat(np.arange(self.size), np.diff(self.graph.need_starts))
        variables = np.searchsorted(self._keys, self._key(owners, candidates)[candidates != END])
        ends = np.flatnonzero(candidates == END)
        starts = np.append(0, ends - np.arange(len(ends)))
        count = np.array([len(ends), len(variables)])
        return Rows(count, starts, np.full(len(ends), -1), variables, np.full(len(variables), -1))

    def _fractional_arcs(self, point: Point) -> Ints:
        return np.flatnonzero((point.joined > LEAST_VIOLATION) & (point.joined < ONE - LEAST_VIOLATION))

    def _key(self, first: Ints, second: Ints) -> Ints:
        keys: Ints = np.minimum(first, second) * self.size + np.maximum(first, second)
        return keys

    def _point(self, joined: Floats) -> Point:
        scaled = np.append(np.rint(joined * ONE).astype(np.int64), 0)  # NONE reads the 0.
        return Point(self.graph.starts, self.graph.neighbours, self.variable_of_arc, scaled[self.variable_of_arc])

    def _paths(self, point: Point) -> tuple[Point, Ints]:
        """Return the arcs that paths may use, and their lengths."""
        paths = self._restricted(point, (point.joined > 0) & self.is_attractive[point.variable])
        return paths, ONE - paths.joined + HOP

    def _restricted(self, point: Point, is_kept: Flags) -> Point:
        arcs = np.flatnonzero(is_kept)
        return Point(
            np.searchsorted(arcs, point.starts),
            point.neighbours[arcs],
            point.variable[arcs],
            point.joined[arcs],
        )

    def _batches(self, starts: Ints, arcs_each: int, deadline: float) -> Iterator[Ints]:
        """Shuffle the starting points, so that a full buffer favours none, and hand them out while there is time."""
        shuffled, step = self._random.permutation(starts), 1 + _ARCS_BETWEEN_CLOCK_READS // (arcs_each + 1)
        for first in range(0, len(shuffled), step):
            if not is_past(deadline):
                yield shuffled[first : first + step]
