"""The clusterings of one component by rising cost (Lawler 1972).

A *subspace* is the set of clusterings that keep some decisions on pairs. Once its cheapest clustering is listed, a few
*deciding* edges tell that one from all others. The others fall into disjoint subspaces: those that first differ from
it at the first deciding edge, at the second, and so on. The next of the list is the cheapest of any open subspace.

The *gap* of a clustering is how much dearer it is than the optimum. Only gaps below the *slack* are of interest.

The *margin* of an edge is the least gap of a clustering that decides it unlike the optimum. A *tie* is an edge that
scores above −slack. In a large component only a *neighbourhood* of the changed pairs is solved again. That is made of
*cores*: sets of mentions that cannot pay less than in the optimum, even when they are solved alone.
"""

from __future__ import annotations

import heapq
import math
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np

from coref_opt.problem.arrays import Edges, Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.alternatives.decisions import solve_piece
from coref_opt.solvers.alternatives.neighbourhoods import Neighbourhoods, suits_neighbourhoods
from coref_opt.solvers.alternatives.ranked_neighbourhoods import RankedNeighbourhoods, suits_ranked_list
from coref_opt.solvers.alternatives.slack import ties_within
from coref_opt.solvers.alternatives.subspaces import deciding_edges
from coref_opt.solvers.outcome import INFEASIBLE, Outcome
from coref_opt.solvers.pieces import NO_PAIRS, Piece, connected, edge_scores, is_within_cluster, least_cost
from coref_opt.solvers.ranking.search import Found, Search

_AnyNeighbourhoods: TypeAlias = Neighbourhoods | RankedNeighbourhoods


class UnprovedError(Exception):
    """The next clustering could not be proved to be the next."""


class Alternative(NamedTuple):
    """A clustering with its gap."""

    gap: int
    labels: Ints


class _Subspace(NamedTuple):
    """The clusterings that keep these decisions, and the cheapest of them."""

    together: Ints
    apart: Ints
    labels: Ints


class _Open(NamedTuple):
    """A subspace of which nothing is listed yet. The first three fields order the heap."""

    least_gap: int  # a lower bound, which is exact once the subspace is solved
    is_unsolved: bool
    age: int
    subspace: _Subspace  # while it is unsolved, its parent
    deciding: Ints  # while it is unsolved: it decides these edges as its parent's cheapest does, but for the last


class _Penalties(NamedTuple):
    """By edge: what any clustering pays at least, beyond the cheaper cost of every edge, if it decides the edge so."""

    if_apart: Ints
    if_together: Ints


class ComponentList:
    """The clusterings of one component, found on demand. `found` starts with its part of the optimum."""

    def __init__(self, problem: Problem, piece: Piece, optimum: Ints, slack: float, deadline: float) -> None:
        self.members = piece.members
        self.found: list[Alternative] = []
        self._problem = problem
        self._objective = problem.judge.objective
        self._slack = slack
        self._open: list[_Open] = []
        self._ages = count()
        self._margins: dict[int, float] = {}  # by edge

        is_ranking = isinstance(self._objective, Ranking)
        # Under `ranking`, within a finite slack, each mention opens a cluster or takes an antecedent along a tie.
        self._takes_only_ties = is_ranking and slack < math.inf
        self._piece = _with_only_ties(piece, slack) if self._takes_only_ties else piece
        edges = self._piece.edges
        self._penalties = _ranking_penalties(edges, piece.mentions) if is_ranking else _pairwise_penalties(edges)

        labels = np.searchsorted(piece.members, optimum[piece.members])
        self._optimal_cost = self._objective.cost(edges, labels)
        self._least_cost = least_cost(edges)
        self._list_and_split(0, _Subspace(NO_PAIRS, NO_PAIRS, labels))
        self._neighbourhoods = _neighbourhoods_of(problem, self._piece, self.found[0].labels, slack, deadline)

    def least_gap(self, rank: int) -> float:
        """Return the gap of a clustering that is found, or a lower bound on that of the next one, if there is any."""
        if rank < len(self.found):
            return self.found[rank].gap
        return self._open[0].least_gap if self._open else math.inf

    def advance(self, deadline: float) -> None:
        """Take the open subspace with the lowest bound. Solve it, or if it is solved, list its cheapest clustering."""
        top = heapq.heappop(self._open)
        if not top.is_unsolved:
            self._list_and_split(top.least_gap, top.subspace)
        elif self._neighbourhoods is not None:
            self._advance_in_neighbourhood(self._neighbourhoods, top, deadline)
        else:
            self._solve_and_reopen(top, deadline)

    def _advance_in_neighbourhood(self, neighbourhoods: _AnyNeighbourhoods, unsolved: _Open, deadline: float) -> None:
        """Put a subspace of a large component back with a higher bound, or else with its exact gap.

        There are about as many subspaces as mentions, with as many decisions each. So a subspace is first bounded by
        the margin of its last edge alone, and nearly all stay at that.
        """
        least_gap = self._margin_paid_by(neighbourhoods, unsolved, deadline)
        if least_gap > unsolved.least_gap:
            if least_gap < math.inf:
                heapq.heappush(self._open, unsolved._replace(least_gap=int(least_gap)))
            return
        together, apart = _decisions_of_child(self._piece.edges, unsolved.subspace, unsolved.deciding)
        change = neighbourhoods.solve(together, apart, deadline)
        if not change.is_proved:
            raise UnprovedError
        if change.patch is not None:
            solved = _Subspace(together, apart, neighbourhoods.labels_with(change.patch))
            heapq.heappush(self._open, _Open(int(change.least_gap), False, next(self._ages), solved, unsolved.deciding))

    def _margin_paid_by(self, neighbourhoods: _AnyNeighbourhoods, unsolved: _Open, deadline: float) -> float:
        """Return a lower bound on the margin of a subspace's last edge, or 0 if it decides that as the optimum does."""
        edge = int(unsolved.deciding[-1])
        pair = np.array([self._piece.edges.left[edge], self._piece.edges.right[edge]])
        if _is_together(unsolved.subspace.labels, pair) != _is_together(self.found[0].labels, pair):
            return 0
        penalty = int(self._penalties.if_apart[edge] + self._penalties.if_together[edge])  # One of them is 0.
        if penalty > unsolved.least_gap and not neighbourhoods.is_within_core(pair):
            return penalty  # This bound takes no solving, so it is tried first.
        if edge not in self._margins:
            self._margins[edge] = neighbourhoods.otherwise(pair, deadline).least_gap
        return self._margins[edge]

    def _solve_and_reopen(self, unsolved: _Open, deadline: float) -> None:
        """Put a subspace back with its exact gap, unless it is empty. Raise if that gap cannot be proved in time."""
        together, apart = _decisions_of_child(self._piece.edges, unsolved.subspace, unsolved.deciding)
        if self._takes_only_ties:
            best = self._solve_within_slack(together, apart, deadline)
        else:
            best = solve_piece(self._problem, self._piece, deadline, together, apart)
        if best.is_infeasible:
            return
        if best.labels is None:
            raise UnprovedError
        cost = self._objective.cost(self._piece.edges, best.labels)
        if best.bound != cost:
            raise UnprovedError
        solved = _Subspace(together, apart, best.labels)
        gap = cost - self._optimal_cost
        heapq.heappush(self._open, _Open(gap, False, next(self._ages), solved, unsolved.deciding))

    def _solve_within_slack(self, together: Ints, apart: Ints, deadline: float) -> Outcome:
        """Search under `ranking` for a gap below the slack. A subspace that has none counts as infeasible."""
        cutoff = self._optimal_cost + int(self._slack)
        # The search keeps only what beats its first incumbent, so a made-up one sets the cutoff.
        incumbent = Found(self.found[0].labels, cutoff)
        best = Search(self._piece.deciding(together, apart), incumbent, deadline, may_float=False).run()
        if best.cost < cutoff:
            return Outcome(best.labels, best.bound)
        return INFEASIBLE if best.bound == cutoff else Outcome()

    def _list_and_split(self, gap: int, subspace: _Subspace) -> None:
        """List the cheapest clustering of a subspace, and open a child subspace for each of its deciding edges.

        A child is no cheaper than its parent, and pays the penalty of the edge that it decides otherwise. The dearest
        edges come first, so that the cheap children, which are the ones that get solved, have the most decided.
        """
        edges = self._piece.edges._replace(counts=ties_within(self._piece.edges, self._slack))
        labels = connected(self._piece, edges.counts, subspace.labels)
        self.found.append(Alternative(gap, labels))

        penalties = np.where(is_within_cluster(edges, labels), self._penalties.if_apart, self._penalties.if_together)
        dearest_first = np.argsort(-penalties, kind="stable")
        parent = subspace._replace(labels=labels)
        deciding = deciding_edges(edges, self._piece.constraints, labels, dearest_first, parent.together, parent.apart)
        least_gaps = (self._least_cost + penalties[deciding] - self._optimal_cost).clip(min=gap)
        for place, least_gap in enumerate(least_gaps.tolist()):
            heapq.heappush(self._open, _Open(least_gap, True, next(self._ages), parent, deciding[: place + 1]))


def _neighbourhoods_of(
    problem: Problem, piece: Piece, optimum: Ints, slack: float, deadline: float
) -> _AnyNeighbourhoods | None:
    """Return a way to solve only parts of a component again, or None if that would save nothing."""
    alone = piece._replace(members=np.arange(piece.mentions))
    neighbourhoods: _AnyNeighbourhoods
    if suits_neighbourhoods(problem, piece.mentions):
        neighbourhoods = Neighbourhoods(problem, alone)
    elif suits_ranked_list(problem, piece.mentions):
        neighbourhoods = RankedNeighbourhoods(alone, slack)
    else:
        return None
    neighbourhoods.learn(alone, optimum, deadline)
    has_several_cores = neighbourhoods.size_of_core(0) < piece.mentions
    return neighbourhoods if has_several_cores else None


def _is_together(labels: Ints, pair: Ints) -> bool:
    """Tell whether the two mentions of a pair share a cluster."""
    return bool(labels[pair[0]] == labels[pair[1]])


def _decisions_of_child(edges: Edges, parent: _Subspace, deciding: Ints) -> tuple[Ints, Ints]:
    """Return the pairs together and apart: the parent's, and these edges as in its cheapest, but the last otherwise."""
    pairs = np.column_stack([edges.left[deciding], edges.right[deciding]])
    is_together = parent.labels[pairs[:, 0]] == parent.labels[pairs[:, 1]]
    is_together[-1] = not is_together[-1]
    together = np.concatenate([parent.together, pairs[is_together]])
    apart = np.concatenate([parent.apart, pairs[~is_together]])
    return together, apart


def _with_only_ties(piece: Piece, slack: float) -> Piece:
    """Drop the edges that score too low to be taken within the slack."""
    is_tie = ties_within(piece.edges, slack)
    return piece._replace(edges=piece.edges.take(is_tie))


def _pairwise_penalties(edges: Edges) -> _Penalties:
    """Where costs add up over edges, an edge that is decided against its score costs the size of that score."""
    scores = edge_scores(edges)
    return _Penalties(if_apart=scores.clip(min=0), if_together=(-scores).clip(min=0))


def _ranking_penalties(edges: Edges, mentions: int) -> _Penalties:
    """Under `ranking`, the later mention of an edge loses an option, which costs only if it was its best.

    Apart, it loses this antecedent, and falls back on its second best option. Together, it can no longer open a
    cluster, which scores 0, and falls back on its best antecedent.
    """
    best, second_best = _two_best_scores(edges, mentions)
    return _Penalties(
        if_apart=(edge_scores(edges) - second_best[edges.right]).clip(min=0),
        if_together=(-best[edges.right]).clip(min=0),
    )


def _two_best_scores(edges: Edges, mentions: int) -> tuple[Ints, Ints]:
    """Return each mention's score for its best antecedent, and its best score without that one, which is at least 0."""
    scores = edge_scores(edges)
    order = np.lexsort((scores, edges.right))  # by later mention, whose best edge comes last
    is_last_of_mention = np.diff(edges.right[order], append=-1) != 0
    best_edges = order[is_last_of_mention]
    other_edges = order[~is_last_of_mention]
    best = np.zeros(mentions, np.int64)
    best[edges.right[best_edges]] = scores[best_edges]
    second_best = np.zeros(mentions, np.int64)
    np.maximum.at(second_best, edges.right[other_edges], scores[other_edges])
    return best, second_best
