"""Splitting a problem into pieces that can be solved on their own.

An edge is a scored pair of mentions. It costs `together` if they share a cluster, and `apart` if they do not.
It is a *link* if its score favours coreference. A pair without an edge is *unlisted*. A *need* asks that a mention
share its cluster with one of its *candidates*, and is stored as the edges to these.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from coref_opt.problem.arrays import Agreement, Constraints, Edges, Flags, Ints, Needs
from coref_opt.problem.objectives import UNITS, Average, Ranking
from coref_opt.problem.problem import Problem
from coref_opt.problem.validation import Restated
from coref_opt.solvers.primitives import NONE, components

NO_PAIRS = np.empty((0, 2), np.int64)

_FEW_LABELS = 4  # Up to so many, slices are faster than arithmetic on arrays.


class Piece(NamedTuple):
    """Some mentions, numbered anew in their order, with the edges and constraints among them."""

    members: Ints  # their numbers in what the piece was taken from
    edges: Edges
    constraints: Constraints

    @property
    def mentions(self) -> int:
        """How many mentions the piece has."""
        return len(self.members)

    def deciding(self, together: Ints, apart: Ints) -> Piece:
        """Return this piece with more must-links and exclusive pairs."""
        exclusive, must_link, agreement, needs = self.constraints
        exclusive = np.concatenate([exclusive, apart])
        must_link = np.concatenate([must_link, together])
        return Piece(self.members, self.edges, Constraints(exclusive, must_link, agreement, needs))

    def forcing_mentions(self) -> Ints:
        """Return a mention of each must-link and each need: the only constraints that force mentions together."""
        return np.append(self.constraints.must_link[:, 0], self.constraints.needs.mentions)


def whole(problem: Problem) -> Piece:
    """Return the piece that holds all of a problem."""
    return Piece(np.arange(problem.mentions), problem.edges, problem.constraints)


def least_cost(edges: Edges) -> int:
    """Return what every clustering pays: the cheaper of the two costs of each edge."""
    return int(np.minimum(edges.together, edges.apart).sum())


def edge_scores(edges: Edges) -> Ints:
    """Return what it saves to have the ends of each edge together. A link has a positive score."""
    return edges.apart - edges.together


def is_within_cluster(edges: Edges, labels: Ints) -> Flags:
    """Mark the edges whose ends share a cluster."""
    is_within: Flags = labels[edges.left] == labels[edges.right]
    return is_within


def unlisted_by_cluster(edges: Edges, labels: Ints) -> Ints:
    """Count, by label, the unlisted pairs within each cluster. Each label is a mention."""
    sizes = np.bincount(labels, minlength=len(labels))
    listed = np.bincount(labels[edges.left[is_within_cluster(edges, labels)]], minlength=len(labels))
    return sizes * (sizes - 1) // 2 - listed


def restated(problem: Problem, piece: Piece) -> dict[str, Any]:
    """Return the keywords of a `Problem` that is this piece of `problem`.

    Each edge keeps only the difference of its two costs, so every clustering is cheaper by the piece's `least_cost`.
    """
    members = piece.members.tolist()
    fields = {
        "mentions": piece.mentions,
        "exclusive": piece.constraints.exclusive,
        "must_link": piece.constraints.must_link,
        "needs": _listed_needs(piece),
        "agree": {attribute: [column[m] for m in members] for attribute, column in problem.agree.items()},
        "distinct": {attribute: [column[m] for m in members] for attribute, column in problem.distinct.items()},
        "need_anchor": np.flatnonzero(problem.anchors.is_listed[piece.members]),
    }
    if isinstance(problem.judge.objective, Ranking):
        return fields | {"logits": _score_table(piece), "objective": "ranking"}
    if isinstance(problem.judge.objective, Average):
        pairs = np.column_stack([piece.edges.left, piece.edges.right, piece.edges.strength])
        return fields | {"pairs": Restated(pairs), "objective": "average", "threshold": problem.threshold}
    return fields | {"weights": _score_table(piece)}


def _score_table(piece: Piece) -> Restated:
    """Return a row (i, j, score) for each edge that the objective counts, or that could meet a need."""
    edges = piece.edges
    is_listed = piece.constraints.needs.added_to(edges.counts)
    rows = np.column_stack([edges.left, edges.right, edge_scores(edges) / UNITS])
    return Restated(rows[is_listed])


def _listed_needs(piece: Piece) -> list[tuple[int, Ints]]:
    """Return each need as a `Problem` takes it: a mention, and the candidates of which one must share its cluster."""
    needs = piece.constraints.needs
    candidates_by_need = np.split(needs.candidates(piece.edges), needs.starts[1:-1])
    # Without needs, `split` still yields one empty array.
    return list(zip(needs.mentions.tolist(), candidates_by_need, strict=False))


def connected(piece: Piece, is_tie: Flags, labels: Ints | None = None) -> Ints:
    """Label each mention with the first one of its connected component.

    The marked edges connect, and so do must-links and the edges of needs. With `labels`, an edge connects only within
    a cluster, so the result splits each cluster into the parts that hang together.
    """
    edges = piece.edges
    must_link = piece.constraints.must_link
    connects = piece.constraints.needs.added_to(is_tie)
    if labels is not None:
        connects &= is_within_cluster(edges, labels)
    left = np.append(edges.left[connects], must_link[:, 0])
    right = np.append(edges.right[connects], must_link[:, 1])
    return components(piece.mentions, left, right, np.ones(len(left), np.bool_))


class ComponentIndex:
    """Hands out components as pieces, each in time linear in its own size.

    `component` labels the mentions. A piece has only the edges and constraints that lie wholly within it.
    """

    def __init__(self, piece: Piece, component: Ints) -> None:
        self._piece = piece
        constraints = piece.constraints
        # A pair is filed under the component of its first mention.
        self._mentions = Grouping(component, piece.mentions)
        self._edges = Grouping(component[piece.edges.left], piece.mentions)
        self._exclusive = Grouping(component[constraints.exclusive[:, 0]], piece.mentions)
        self._must_links = Grouping(component[constraints.must_link[:, 0]], piece.mentions)
        self._needs = Grouping(component[constraints.needs.mentions], piece.mentions)
        # By mention: its number in the piece that is being made. It is NONE outside that piece, and between calls.
        self._new_number = np.full(piece.mentions, NONE)

    def piece_of(self, *labels: int) -> Piece:
        """Return the piece of the components with these labels. Pairs that leave it are dropped."""
        members = self._mentions.rows_of(labels)
        self._new_number[members] = np.arange(len(members))
        kept_edges = self._edges_inside(labels)
        edges = self._renumbered_edges(kept_edges)
        constraints = Constraints(
            self._renumbered_pairs(self._piece.constraints.exclusive[self._exclusive.rows_of(labels)]),
            self._renumbered_pairs(self._piece.constraints.must_link[self._must_links.rows_of(labels)]),
            self._agreement_of(members),
            self._renumbered_needs(labels, kept_edges),
        )
        self._new_number[members] = NONE
        return Piece(members, edges, constraints)

    def _edges_inside(self, labels: tuple[int, ...]) -> Ints:
        """Return the old numbers of the edges with both ends in the piece, in rising order."""
        starting_inside = self._edges.rows_of(labels)
        other_ends = self._piece.edges.right[starting_inside]
        inside: Ints = starting_inside[self._new_number[other_ends] != NONE]
        return inside

    def _renumbered_edges(self, kept_edges: Ints) -> Edges:
        """Return these edges, with the numbers that their ends have in the piece."""
        edges = self._piece.edges.take(kept_edges)
        return edges._replace(left=self._new_number[edges.left], right=self._new_number[edges.right])

    def _renumbered_pairs(self, starting_inside: Ints) -> Ints:
        """Return the pairs with both mentions in the piece, given those whose first mention is."""
        pairs = self._new_number[starting_inside]
        inside: Ints = pairs[pairs[:, 1] != NONE]
        return inside

    def _agreement_of(self, members: Ints) -> Agreement:
        """Return the members' values of each attribute. The table of value sets stays that of the whole."""
        agreement = self._piece.constraints.agreement
        return agreement._replace(value_set=agreement.value_set.take(members, axis=1))

    def _renumbered_needs(self, labels: tuple[int, ...], kept_edges: Ints) -> Needs:
        """Return the needs whose mention and candidates are all in the piece."""
        needs = self._piece.constraints.needs
        if len(needs.mentions) == 0:
            return needs
        kept = needs_within(needs, self._needs.rows_of(labels), kept_edges)
        return kept._replace(mentions=self._new_number[kept.mentions])


def needs_within(needs: Needs, wanted: Ints, kept_edges: Ints) -> Needs:
    """Return those of the wanted needs whose edges are all among `kept_edges`, whose places are the new numbers."""
    lengths = needs.starts[wanted + 1] - needs.starts[wanted]
    # The edges of the wanted needs are listed one need after the other, each with its need's place in `wanted`.
    owners = np.repeat(np.arange(len(wanted)), lengths)
    old_edges = needs.edges[_ranges(needs.starts[wanted], lengths)]
    new_edges = places_in(kept_edges, old_edges)
    is_kept = np.ones(len(wanted), np.bool_)
    is_kept[owners[new_edges == NONE]] = False
    return Needs(
        mentions=needs.mentions[wanted[is_kept]],
        starts=np.append(0, lengths[is_kept].cumsum()),
        edges=new_edges[is_kept[owners]],
    )


def places_in(rising: Ints, values: Ints) -> Ints:
    """Return the place of each value in a sorted array without repeats, or NONE."""
    places = rising.searchsorted(values)
    is_present = places < rising.searchsorted(values, side="right")
    return np.where(is_present, places, NONE)


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """Count up from each start, as many numbers as its length says, and return them all in one array."""
    offsets = lengths.cumsum() - lengths
    numbers: Ints = (starts - offsets).repeat(lengths) + np.arange(lengths.sum())
    return numbers


class Grouping:
    """The rows of a table, sorted by label once, so that those of any label are a slice."""

    def __init__(self, label_of_row: Ints, label_count: int) -> None:
        self._rows = np.argsort(label_of_row, kind="stable")
        self._sizes = np.bincount(label_of_row, minlength=label_count)
        self._starts = np.append(0, self._sizes.cumsum())

    def rows_of(self, labels: tuple[int, ...] | Ints) -> Ints:
        """Return the rows that have one of these labels, in rising order."""
        if len(self._rows) == 0:
            return self._rows
        if len(labels) <= _FEW_LABELS:
            slices = [self._rows[self._starts[label] : self._starts[label + 1]] for label in labels]
            return slices[0] if len(slices) == 1 else np.sort(np.concatenate(slices))
        wanted = np.asarray(labels)
        return np.sort(self._rows[_ranges(self._starts[wanted], self._sizes[wanted])])
