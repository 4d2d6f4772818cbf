"""Cutting a problem into pieces that can be solved on their own."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from coref_opt.problem.arrays import Constraints, Edges, Flags, Ints, Needs
from coref_opt.problem.objectives import UNITS, Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.primitives import NONE, components

NO_PAIRS = np.empty((0, 2), np.int64)


class Piece(NamedTuple):
    """Some mentions, numbered anew in their order, with the pairs and constraints among them."""

    members: Ints  # their numbers in what the piece was cut from
    edges: Edges
    constraints: Constraints

    @property
    def mentions(self) -> int:
        return len(self.members)

    def deciding(self, together: Ints, apart: Ints) -> Piece:
        """Return this piece with more must-links and exclusive pairs."""
        exclusive, must_link, agreement, needs = self.constraints
        exclusive, must_link = np.concatenate([exclusive, apart]), np.concatenate([must_link, together])
        return Piece(self.members, self.edges, Constraints(exclusive, must_link, agreement, needs))


def whole(problem: Problem) -> Piece:
    return Piece(np.arange(problem.mentions), problem.edges, problem.constraints)


def least_cost(edges: Edges) -> int:
    """Return what every clustering pays."""
    return int(np.minimum(edges.together, edges.apart).sum())


def restated(problem: Problem, piece: Piece) -> dict[str, Any]:
    """Return the keywords of a problem that is the piece of `problem`, with costs lower by its `least_cost`."""
    edges, (exclusive, must_link, _, needs), members = piece.edges, piece.constraints, piece.members.tolist()
    is_listed = needs.added_to(edges.counts)
    scores = np.column_stack([edges.left, edges.right, (edges.apart - edges.together) / UNITS])[is_listed]
    is_ranking = isinstance(problem.judge.objective, Ranking)
    return {
        "mentions": piece.mentions,
        **({"logits": scores, "objective": "ranking"} if is_ranking else {"weights": scores}),
        "exclusive": exclusive,
        "must_link": must_link,
        "needs": list(
            zip(needs.mentions.tolist(), np.split(needs.candidates(edges), needs.starts[1:-1]), strict=False)
        ),
        "agree": {attribute: [column[m] for m in members] for attribute, column in problem.agree.items()},
        "distinct": {attribute: [column[m] for m in members] for attribute, column in problem.distinct.items()},
        "need_anchor": np.flatnonzero(problem.anchors.is_listed[piece.members]),
    }


def connected(piece: Piece, is_tie: Flags, labels: Ints | None = None) -> Ints:
    """Label each mention with the first one that the marked edges, must-links and needs connect it to.

    With `labels`, only the pairs within a cluster connect.
    """
    edges, must_link, is_tie = piece.edges, piece.constraints.must_link, piece.constraints.needs.added_to(is_tie)
    if labels is not None:
        is_tie &= labels[edges.left] == labels[edges.right]
    left, right = np.append(edges.left[is_tie], must_link[:, 0]), np.append(edges.right[is_tie], must_link[:, 1])
    return components(piece.mentions, left, right, np.ones(len(left), np.bool_))


class Cutter:
    """Cuts out components, which no must-link or need may leave, each in time linear in its own size."""

    def __init__(self, piece: Piece, component: Ints) -> None:
        self._piece, self._place = piece, np.full(piece.mentions, NONE)
        exclusive, must_link, _, needs = piece.constraints
        owners = np.arange(piece.mentions), piece.edges.left, exclusive[:, 0], must_link[:, 0], needs.mentions
        self._orders = [np.argsort(component[owner], kind="stable") for owner in owners]
        self._starts = [
            np.append(0, np.bincount(component[owner], minlength=piece.mentions).cumsum()).tolist() for owner in owners
        ]

    def cut(self, *labels: int) -> Piece:
        """Return the piece of the components with these labels."""
        found = [
            [order[starts[label] : starts[label + 1]] for label in labels]
            for order, starts in zip(self._orders, self._starts, strict=True)
        ]
        members, pairs, apart, together, needy = (
            parts[0] if len(parts) == 1 else np.sort(np.concatenate(parts)) for parts in found
        )
        edges, (exclusive, must_link, agreement, needs), place = *self._piece[1:], self._place
        place[members] = np.arange(len(members))
        pairs, exclusive = pairs[place[edges.right[pairs]] != NONE], place[exclusive[apart]]
        constraints = Constraints(
            exclusive[exclusive[:, 1] != NONE],
            place[must_link[together]],
            agreement._replace(value_set=agreement.value_set.take(members, axis=1)),
            self._needs(needy, pairs) if len(needs.mentions) else needs,
        )
        inside = Edges(place[edges.left[pairs]], place[edges.right[pairs]], *(column[pairs] for column in edges[2:]))
        place[members] = NONE
        return Piece(members, inside, constraints)

    def _needs(self, kept: Ints, pairs: Ints) -> Needs:
        mentions, starts, edges = self._piece.constraints.needs
        entries = [entry for need in kept for entry in range(starts[need], starts[need + 1])]
        new_starts = np.append(0, (starts[kept + 1] - starts[kept]).cumsum())
        return Needs(self._place[mentions[kept]], new_starts, np.searchsorted(pairs, edges[entries]))
