"""The flat arrays that problems hand to solvers, all linear in the size of a problem's file."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

ANY = -1


class Edges(NamedTuple):
    """Every scored pair, ordered by `left`, then `right`. One that does not count costs 0 either way."""

    left: Ints
    right: Ints
    strength: Floats  # p after the threshold's shift, or w
    is_link: Flags
    counts: Flags
    together: Ints
    apart: Ints


class Agreement(NamedTuple):
    """`agree`, with each distinct set of values stored once, and after it `distinct`, whose values are below ANY."""

    value_set: Ints  # by attribute and mention; ANY where the mention has no value
    starts: Ints  # value set s is values[starts[s]:starts[s + 1]], sorted
    values: Ints


class Needs(NamedTuple):
    """The need of mentions[k] is met if a scored pair of edges[starts[k]:starts[k + 1]] shares a cluster."""

    mentions: Ints
    starts: Ints
    edges: Ints

    def owners(self) -> Ints:
        """Return the need of each entry of `edges`."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def candidates(self, edges: Edges) -> Ints:
        """Return the mention that would meet the need, for each entry of `edges`."""
        return edges.left[self.edges] + edges.right[self.edges] - self.mentions[self.owners()]

    def met_by(self, is_chosen: Flags) -> Flags:
        """Tell for each need whether one of its pairs is chosen."""
        return np.bincount(self.owners()[is_chosen[self.edges]], minlength=len(self.starts) - 1) > 0

    def added_to(self, is_marked: Flags) -> Flags:
        """Mark the pairs of the needs too, in a copy."""
        is_either = is_marked.copy()
        is_either[self.edges] = True
        return is_either

    def forced(self, is_link: Flags) -> Flags:
        """Mark the pairs of the needs that no link can meet."""
        is_forced = np.zeros(len(is_link), np.bool_)
        is_forced[self.edges[~self.met_by(is_link)[self.owners()]]] = True
        return is_forced


class Constraints(NamedTuple):
    exclusive: Ints  # k × 2
    must_link: Ints  # k × 2
    agreement: Agreement
    needs: Needs
