"""A graph's variables, and the search for rows that an LP solution violates."""

from __future__ import annotations

import time
from collections.abc import Iterator

import numpy as np

from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.solvers.cutting.cycles import separate_cycles
from coref_opt.solvers.cutting.rows import LEAST_VIOLATION, ONE, Point, Rows, empty_rows
from coref_opt.solvers.cutting.two_partitions import separate_two_partitions
from coref_opt.solvers.cutting.wheels import separate_wheels
from coref_opt.solvers.graphs.graph import END, FORBIDDEN, Graph
from coref_opt.solvers.primitives import NONE, components

import os
_ROWS_PER_NODE = int(os.environ.get("RPN", 20))
_ARCS_BETWEEN_CLOCK_READS = 50_000_000


class Separator:
    """Numbers the edges of a graph that are not forbidden, and finds rows over them."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.size = graph, len(graph.names)
        self._tails = np.repeat(np.arange(self.size), np.diff(graph.starts))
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
        self.is_attractive[self.need_rows().variables] = True
        self._wear = (1e6 * np.abs(self.weights).min(initial=1, where=self.weights > 0) / np.maximum(self.weights, 1)).astype(np.int64)
        self._wear = np.ceil(1e6 * (max(self.weights.max(), 1) / np.maximum(self.weights, 1)).clip(max=1e6)).astype(np.int64)
        self._random = np.random.default_rng(0)
        self._capacity = max(1000, _ROWS_PER_NODE * self.size)

    def need_rows(self) -> Rows:
        """Return the rows that say: at least one pair of each need is joined."""
        candidates = self.graph.candidates
        owners = np.repeat(np.arange(self.size), np.diff(self.graph.need_starts))
        variables = np.searchsorted(self._keys, self._key(owners, candidates)[candidates != END])
        ends = np.flatnonzero(candidates == END)
        starts = np.append(0, ends - np.arange(len(ends)))
        count = np.array([len(ends), len(variables)])
        return Rows(count, starts, np.full(len(ends), -1), variables, np.full(len(variables), -1))

    def clusters(self, joined: Floats, least: float) -> Ints:
        """Label the components of the attractive edges that are joined by more than `least`."""
        return components(self.size, self.left, self.right, self.is_attractive & (joined > least))

    def cycle_rows(self, joined: Floats, deadline: float) -> Rows:
        """Return violated cycle rows. If there are none in time, the components of a whole solution are valid."""
        point, rows = self._point(joined), empty_rows(self._capacity)
        ends = self._restricted(point, (self.graph.weights <= 0) & (self._tails < point.neighbours))
        paths = self._restricted(point, (point.joined > 0) & self.is_attractive[point.variable])
        component = self.clusters(joined, 0)
        for sources in self._batches(np.arange(self.size), len(paths.joined), deadline):
            separate_cycles(ends, paths, component, self._wear, sources, rows, 4 * _ROWS_PER_NODE)
        return rows

    def stronger_rows(self, joined: Floats, deadline: float) -> Iterator[Rows]:
        """Yield violated 2-partition rows, then odd wheel rows."""
        point, rows = self._point(joined), empty_rows(self._capacity // 4)
        fractional = np.flatnonzero((point.joined > LEAST_VIOLATION) & (point.joined < ONE - LEAST_VIOLATION))
        for arcs in self._batches(fractional, 50 * int(np.diff(point.starts).max()), deadline):
            separate_two_partitions(point, np.column_stack([self._tails[arcs], point.neighbours[arcs]]).ravel(), rows)
        yield rows
        rows = empty_rows(self._capacity // 4)
        for hubs in self._batches(np.unique(self._tails[fractional]), 10 * len(point.joined), deadline):
            separate_wheels(point, hubs, rows)
        yield rows

    def _key(self, first: Ints, second: Ints) -> Ints:
        return np.minimum(first, second) * self.size + np.maximum(first, second)

    def _point(self, joined: Floats) -> Point:
        scaled = np.append(np.rint(joined * ONE).astype(np.int64), 0)  # NONE reads the 0.
        return Point(self.graph.starts, self.graph.neighbours, self.variable_of_arc, scaled[self.variable_of_arc])

    def _restricted(self, point: Point, is_kept: Flags) -> Point:
        arcs = np.flatnonzero(is_kept)
        return Point(np.searchsorted(arcs, point.starts), point.neighbours[arcs], point.variable[arcs], point.joined[arcs])

    def _batches(self, starts: Ints, arcs_each: int, deadline: float) -> Iterator[Ints]:
        """Shuffle the starting points, so that a full buffer favours none, and hand them out while there is time."""
        shuffled, step = self._random.permutation(starts), 1 + _ARCS_BETWEEN_CLOCK_READS // (arcs_each + 1)
        for first in range(0, len(shuffled), step):
            if time.perf_counter() < deadline:
                yield shuffled[first : first + step]
