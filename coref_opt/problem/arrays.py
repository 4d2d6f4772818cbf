"""The flat arrays that problems hand to solvers, all linear in the size of a problem's file.

Mentions are numbered from 0 in the order of the text. A clustering is an array of *labels*, one for each mention:
mentions with equal labels share a cluster. Costs are whole millionths.

A list of lists is stored as two arrays: the lists' entries one after another, and `starts`, such that list k is
`entries[starts[k]:starts[k + 1]]`.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

ANY = -1
"""In `Agreement.value_set`: the mention has no value, so it agrees with every other."""


class Edges(NamedTuple):
    """The scored pairs with their costs, ordered by `left`, then `right`. An edge's number is its index in each array.

    Under an objective that adds up over pairs, a clustering pays `together` for each edge within a cluster and `apart`
    for each other. A pair without an edge is *unlisted*. Under the objective "ranking", `apart - together` is the
    later mention's score for the earlier one.

    Attributes:
        left: The earlier mention.
        right: The later mention.
        strength: The probability, after any shift by the threshold, or the weight. Greedy solvers order edges by it.
        is_link: Whether the score favours coreference: p reaches the threshold, or the weight is positive.
        counts: Whether the objective prices the edge. If not, both of its costs are 0.
        together: The cost if the two share a cluster. It is never negative.
        apart: The cost if they do not. It is never negative.
        unlisted: One number: the cost of each unlisted pair within a cluster. It is 0 except under "average".
    """

    left: Ints
    right: Ints
    strength: Floats
    is_link: Flags
    counts: Flags
    together: Ints
    apart: Ints
    unlisted: int = 0

    def take(self, rows: Ints | Flags) -> Edges:
        """Return only the edges with these numbers, or with these marks."""
        *columns, unlisted = self
        return Edges._make([*(np.asarray(column)[rows] for column in columns), unlisted])

    def unlisted_within(self, labels: Ints) -> int:
        """Count the unlisted pairs that share a cluster."""
        _, sizes = np.unique(labels, return_counts=True)
        pairs = (sizes * (sizes - 1) // 2).sum()
        listed = np.count_nonzero(labels[self.left] == labels[self.right])
        return int(pairs - listed)


class Agreement(NamedTuple):
    """The constraints `agree` and `distinct`, which keep mentions apart by their attributes.

    Attributes:
        value_set: A row for each attribute and a column for each mention. An entry is one of three things.
            `ANY`: the mention has no value.
            Above `ANY`, in a row of `agree`: the number of the mention's set of possible values. Two mentions whose
            sets are disjoint must be apart.
            Below `ANY`, in a row of `distinct`: a code for the mention's value. Two with the same code must be apart.
        starts: Set s is `values[starts[s]:starts[s + 1]]`. Equal sets have the same number.
        values: The values of the sets, as numbers, sorted within each set.
    """

    value_set: Ints
    starts: Ints
    values: Ints


class Needs(NamedTuple):
    """The constraint `needs`: a mention must share a cluster with at least one of its candidates.

    Attributes:
        mentions: For each need, the mention that has it. A mention may have several.
        starts: Need k has the edges `edges[starts[k]:starts[k + 1]]`.
        edges: Numbers in `Edges`. Each is the edge between the mention in need and one of its candidates.
    """

    mentions: Ints
    starts: Ints
    edges: Ints

    def owners(self) -> Ints:
        """Return, for each entry of `edges`, the number of the need that it belongs to."""
        sizes = np.diff(self.starts)
        return np.repeat(np.arange(len(sizes)), sizes)

    def candidates(self, edges: Edges) -> Ints:
        """Return, for each entry of `edges`, the candidate: the end of the edge that is not the mention in need."""
        in_need = self.mentions[self.owners()]
        sum_of_ends = edges.left[self.edges] + edges.right[self.edges]
        return sum_of_ends - in_need

    def met_by(self, is_chosen: Flags) -> Flags:
        """Tell for each need whether one of its edges is chosen. `is_chosen` has a flag for every edge."""
        owners_of_chosen = self.owners()[is_chosen[self.edges]]
        return np.bincount(owners_of_chosen, minlength=len(self.starts) - 1) > 0

    def added_to(self, is_marked: Flags) -> Flags:
        """Return a copy of `is_marked`, a flag for every edge, in which the edges of the needs are marked too."""
        is_either = is_marked.copy()
        is_either[self.edges] = True
        return is_either

    def forced(self, is_link: Flags) -> Flags:
        """Mark the edges of each need that has no link among them. One of these must be joined against its score."""
        has_link = self.met_by(is_link)
        forced_edges = self.edges[~has_link[self.owners()]]
        is_forced = np.zeros(len(is_link), np.bool_)
        is_forced[forced_edges] = True
        return is_forced


class Constraints(NamedTuple):
    """A problem's constraints, but for `need_anchor`, which is in `Problem.anchors`.

    Attributes:
        exclusive: The pairs that must be apart, as sorted rows (earlier, later). They need not be scored.
        must_link: The pairs that must share a cluster, in the same form.
        agreement: The attributes that keep mentions apart.
        needs: The mentions that must join one of their candidates.
    """

    exclusive: Ints
    must_link: Ints
    agreement: Agreement
    needs: Needs
