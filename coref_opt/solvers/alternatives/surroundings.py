"""Whether a new clustering of some mentions fits into the optimum around them.

A *contact* is a pair that matters: an edge that counts or could meet a need, an exclusive pair, or a must-link. It is
a *bond* if the optimum has it within a cluster. A *patch* is a clustering of some mentions, its members. It *fits* if
a consistent clustering of all mentions equals it on its members, and decides every other contact as the optimum does.

A cluster of the patch *carries* a cluster of the optimum if a bond leads from it to a mention outside the patch. It
must then take in all that bonds connect to that mention.

A *need* asks that a mention share its cluster with one of its *candidates*.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.problem.arrays import Flags, Ints
from coref_opt.solvers.pieces import Grouping, Piece, places_in
from coref_opt.solvers.primitives import NONE, components, disagree


class Patch(NamedTuple):
    """A clustering of some mentions."""

    members: Ints  # in rising order
    labels: Ints  # by member: the place of one in its cluster


class _Cluster(NamedTuple):
    """A cluster of the optimum."""

    members: Ints  # in rising order
    bonds: Ints  # two rows of places among the members
    witnesses: list[int]  # a member for each combination of attribute values


class Surroundings:
    """The contacts of a piece, and its optimum, which must be filled in for a component before that is asked about."""

    def __init__(self, piece: Piece) -> None:
        self.optimum = np.arange(piece.mentions)
        self._agreement = piece.constraints.agreement
        self._clusters: dict[int, _Cluster] = {}

        # Each contact is two arcs, one from either end.
        edges = piece.edges
        needs = piece.constraints.needs
        is_of_need = needs.added_to(np.zeros_like(edges.counts))
        matters = edges.counts | is_of_need
        scored = np.column_stack([edges.left[matters], edges.right[matters]])
        first, second = np.concatenate([scored, piece.constraints.exclusive, piece.constraints.must_link]).T
        self._source = np.append(first, second)
        self._target = np.append(second, first)
        self._is_of_need = np.tile(np.pad(is_of_need[matters], (0, len(first) - len(scored))), 2)
        self._arcs = Grouping(self._source, piece.mentions)

        # An entry is one candidate of one need.
        self._need_of_entry = needs.owners()
        self._in_need = needs.mentions[self._need_of_entry]
        self._candidate = needs.candidates(edges)
        self._entries = Grouping(self._in_need, piece.mentions)

    def neighbours(self, mentions: Ints) -> Ints:
        """Return those that a bond or an edge of a need leads to from these mentions, perhaps repeatedly."""
        arcs = self._arcs.rows_of(mentions)
        return self._target[arcs[self._is_bond(arcs) | self._is_of_need[arcs]]]

    def fits(self, patch: Patch) -> bool:
        """Tell whether a patch is sure to fit, given that it keeps the constraints that lie wholly within it."""
        arcs = self._arcs.rows_of(patch.members)
        # For each contact that leaves the patch: its cluster in the patch, and that of the optimum which it reaches.
        leaving = arcs[places_in(patch.members, self._target[arcs]) == NONE]
        label = patch.labels[np.searchsorted(patch.members, self._source[leaving])]
        cluster_reached = self.optimum[self._target[leaving]]
        is_bond = self._is_bond(leaving)

        carried_by = np.full(len(patch.members), NONE)  # by label
        carried_by[label[is_bond]] = cluster_reached[is_bond]
        # This fails if a cluster of the patch carries two, or if it would take in a contact that is no bond.
        if not np.array_equal(carried_by[label] == cluster_reached, is_bond):
            return False
        return (
            self._meets_needs(patch)
            and self._newcomers_agree(patch, carried_by[patch.labels])
            and all(self._stays_split(patch, cluster) for cluster in _repeated(carried_by))
        )

    def labels_with(self, patch: Patch) -> Ints:
        """Return the clustering of all mentions that a fitting patch leads to."""
        is_member = np.zeros(len(self.optimum), np.bool_)
        is_member[patch.members] = True
        is_kept = self._is_bond(np.arange(len(self._source))) & ~is_member[self._target]
        left = np.append(self._source[is_kept], patch.members)
        right = np.append(self._target[is_kept], patch.members[patch.labels])
        return components(len(self.optimum), left, right, np.ones(len(left), np.bool_))

    def _is_bond(self, arcs: Ints) -> Flags:
        """Mark the arcs whose two ends share a cluster of the optimum."""
        is_bond: Flags = self.optimum[self._source[arcs]] == self.optimum[self._target[arcs]]
        return is_bond

    def _meets_needs(self, patch: Patch) -> bool:
        """Tell whether each need of a member is met, by the patch or by a bond that leaves it."""
        if len(self._candidate) == 0:
            return True
        entries = self._entries.rows_of(patch.members)
        in_need = self._in_need[entries]
        candidate = self._candidate[entries]
        place = places_in(patch.members, candidate)
        is_met_inside = patch.labels[place] == patch.labels[np.searchsorted(patch.members, in_need)]
        is_met_outside = self.optimum[candidate] == self.optimum[in_need]
        is_met = np.where(place == NONE, is_met_outside, is_met_inside)
        needs = self._need_of_entry[entries]
        return bool(np.isin(needs, needs[is_met]).all())

    def _newcomers_agree(self, patch: Patch, destination: Ints) -> bool:
        """Tell whether each member agrees with all of the cluster that it is carried into, if that is new to it."""
        if len(self._agreement.value_set) == 0:
            return True
        is_newcomer = (destination != NONE) & (destination != self.optimum[patch.members])
        for newcomer, cluster in zip(patch.members[is_newcomer], destination[is_newcomer], strict=True):
            if any(disagree(self._agreement, newcomer, witness) for witness in self._cluster(cluster).witnesses):
                return False
        return True

    def _stays_split(self, patch: Patch, label: int) -> bool:
        """Tell whether the clusters of the patch that carry one cluster are not connected by its other bonds."""
        cluster = self._cluster(label)
        is_of_cluster = self.optimum[patch.members] == label
        places = np.searchsorted(cluster.members, patch.members[is_of_cluster])
        is_outside = np.ones(len(cluster.members), np.bool_)
        is_outside[places] = False
        first, second = cluster.bonds
        part = components(len(cluster.members), first, second, is_outside[first] | is_outside[second])[places]
        # `part` labels what the bonds with an end outside the patch connect. None may span two clusters of the patch.
        parts_with_labels = set(zip(part.tolist(), patch.labels[is_of_cluster].tolist(), strict=True))
        return len(parts_with_labels) == len(set(part.tolist()))

    def _cluster(self, label: int) -> _Cluster:
        """Return a cluster of the optimum. Each is put together once."""
        if label not in self._clusters:
            members = np.flatnonzero(self.optimum == label)
            arcs = self._arcs.rows_of(members)
            arcs = arcs[self._is_bond(arcs) & (self._source[arcs] < self._target[arcs])]
            bonds = np.searchsorted(members, [self._source[arcs], self._target[arcs]])
            values = map(tuple, self._agreement.value_set[:, members].T.tolist())
            witness_of = dict(zip(values, members.tolist(), strict=True))
            self._clusters[label] = _Cluster(members, bonds, list(witness_of.values()))
        return self._clusters[label]


def _repeated(carried_by: Ints) -> list[int]:
    """Return the clusters that are carried more than once."""
    clusters, counts = np.unique(carried_by[carried_by != NONE], return_counts=True)
    return list(clusters[counts > 1].tolist())
