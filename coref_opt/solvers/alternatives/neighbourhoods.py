"""Deciding a few pairs unlike the optimum of a large piece, at the cost of solving only the mentions near them.

A *neighbourhood* is a union of cores (see `cores`) that holds those pairs. It is solved alone, without the edges and
constraints that leave it. Nothing can be saved outside it, so its gap is a lower bound on the true one. If its solution
fits into the optimum around it (see `surroundings`), that bound is met. If not, the neighbourhood is doubled.

The *gap* of a clustering is how much dearer it is than the optimum. A *core* is a set of mentions for which the optimum
is optimal even if they are taken alone. The optimum *honours* each edge outside the cores: it pays its cheaper cost.
A *patch* is a clustering of a neighbourhood. A *bond* is a pair with a cost or a constraint that the optimum joins.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Ints
from coref_opt.problem.judge import clusters_of
from coref_opt.problem.objectives import PairObjective
from coref_opt.problem.problem import Problem
from coref_opt.solvers.alternatives.cores import cores_of
from coref_opt.solvers.alternatives.decisions import solve_piece
from coref_opt.solvers.alternatives.surroundings import Patch, Surroundings
from coref_opt.solvers.pieces import NO_PAIRS, ComponentIndex, Piece, places_in
from coref_opt.solvers.primitives import NONE

_FEWEST_MENTIONS = 250  # A smaller piece is solved again as a whole in about the same time.


def suits_neighbourhoods(problem: Problem, mentions: int) -> bool:
    """Tell whether a piece of this size is worth it, and whether all costs and constraints lie on pairs of its own."""
    adds_up_over_edges = isinstance(problem.judge.objective, PairObjective) and problem.edges.unlisted == 0
    return mentions >= _FEWEST_MENTIONS and adds_up_over_edges and not problem.need_anchor


class Change(NamedTuple):
    """The cheapest way to keep some decisions."""

    least_gap: float  # a lower bound, which is infinite if there is no way
    patch: Patch | None  # one that fits and meets the bound, if one was found in time

    @property
    def is_proved(self) -> bool:
        """Whether the lower bound is the true gap: a patch meets it, or there is no way at all."""
        return self.patch is not None or self.least_gap == math.inf


class Neighbourhoods:
    """Solves a piece again and again near its optimum, which it learns component by component."""

    def __init__(self, problem: Problem, piece: Piece) -> None:
        self._problem = problem
        self._surroundings = Surroundings(piece)
        self._index = ComponentIndex(piece, np.arange(piece.mentions))
        self._core_of: dict[int, list[int]] = {}  # by mention: the members of its core

    def learn(self, component: Piece, optimum: Ints, deadline: float) -> None:
        """Take in a proved optimum of a component, in which each label is the place of a member."""
        members = component.members
        self._surroundings.optimum[members] = members[optimum]
        core = cores_of(self._problem, component, optimum, deadline)
        for places in clusters_of(core):
            mentions = members[places].tolist()
            self._core_of |= dict.fromkeys(mentions, mentions)

    def size_of_core(self, mention: int) -> int:
        """Count the mentions of this one's core. Its component must have been learnt."""
        return len(self._core_of[mention])

    def is_within_core(self, pair: Ints) -> bool:
        """Tell whether an edge's two mentions share a core.

        If not, the optimum honours it, and nothing can make up for what it costs to go against it.
        """
        return self._core_of[pair[0]] is self._core_of[pair[1]]

    def labels_with(self, patch: Patch) -> Ints:
        """Return the clustering of the whole piece that a patch leads to."""
        return self._surroundings.labels_with(patch)

    def otherwise(self, pair: Ints, deadline: float) -> Change:
        """Decide one pair unlike the optimum."""
        first, second = self._surroundings.optimum[pair]
        if first == second:
            return self.solve(NO_PAIRS, np.array([pair]), deadline)
        return self.solve(np.array([pair]), NO_PAIRS, deadline)

    def solve(self, together: Ints, apart: Ints, deadline: float) -> Change:
        """Return the cheapest change to the optimum that has these pairs together and those apart.

        The neighbourhood starts from the decisions that the optimum goes against. Any other decision that is not wholly
        inside it is left out of the solve. A patch that fits keeps such a decision all the same, provided that its
        pair is an edge which the objective prices, or which could give a mention a partner that it must have. For a
        patch that fits decides all those edges outside it as the optimum does.
        """
        optimum = self._surroundings.optimum
        newly_together = together[optimum[together[:, 0]] != optimum[together[:, 1]]]
        newly_apart = apart[optimum[apart[:, 0]] == optimum[apart[:, 1]]]
        members = np.unique(np.concatenate([newly_together, newly_apart]))
        least_gap = 0
        while not is_past(deadline):
            members = self._doubled(members)
            piece = self._index.piece_of(*members.tolist())
            found = solve_piece(self._problem, piece, deadline, among(members, together), among(members, apart))
            if found.is_infeasible:
                return Change(math.inf, None)
            cost_of = self._problem.judge.objective.cost
            optimal_cost = cost_of(piece.edges, optimum[members])
            lower_bound = found.bound or 0  # Costs are never negative.
            least_gap = max(least_gap, lower_bound - optimal_cost)
            # Unless the solution meets the bound, the search was cut short.
            if found.labels is None or cost_of(piece.edges, found.labels) - optimal_cost != least_gap:
                break
            patch = Patch(members, found.labels)
            if self._surroundings.fits(patch):
                return Change(least_gap, patch)
        return Change(least_gap, None)

    def _doubled(self, members: Ints) -> Ints:
        """Add neighbours, layer by layer and each with its core, until there are twice as many or no more.

        If there are no more, no bond and no need leaves the neighbourhood, so every patch of it fits.
        """
        reached = set(members.tolist())
        layer = members
        while len(layer) > 0 and len(reached) < 2 * len(members):
            near = np.append(layer, self._surroundings.neighbours(layer))
            with_repeats = (self._core_of[mention] for mention in near.tolist())
            cores = {core[0]: core for core in with_repeats}  # each once, by its first member
            new = set().union(*cores.values()) - reached
            reached |= new
            layer = np.fromiter(new, np.int64)
        return np.sort(np.fromiter(reached, np.int64))


def among(members: Ints, pairs: Ints) -> Ints:
    """Return the pairs of two members, as places among them."""
    places = places_in(members, pairs)
    within: Ints = places[(places != NONE).all(axis=1)]
    return within
