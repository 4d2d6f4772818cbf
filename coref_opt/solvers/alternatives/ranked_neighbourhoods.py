"""Deciding a few pairs unlike the optimum under `ranking`, at the cost of solving only the mentions near them.

The *near* mentions choose their antecedents anew. All others are *far*: they pay nothing, whatever cluster they are in.
That gives a lower bound on what the near ones pay. A *core* is a set of mentions that cannot pay less than in the
optimum, even if they alone are near. Cores are disjoint, and each mention that pays is in one. So if the near mentions
include each core that they touch, the far ones can save nothing, and the gap of the near ones bounds the true gap.

The far mentions then choose as they do in the optimum. If all can, the bound is met. If not, the clusters in which that
fails are *at fault*, and some of their mentions become near.

A mention *pays* its best score less the score that it gets. It *floats* if it is with earlier mentions and scores none
of them. The *gap* of a clustering is how much dearer it is than the optimum, and the *slack* is a limit on the gaps of
interest. A *patch* is a new clustering of some mentions. A *link* is a pair whose score favours coreference.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.problem.judge import clusters_of
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.alternatives.neighbourhoods import Change, among
from coref_opt.solvers.alternatives.slack import may_be_parted
from coref_opt.solvers.alternatives.surroundings import Patch
from coref_opt.solvers.incremental.greedy import antecedent_steps, follow
from coref_opt.solvers.pieces import NO_PAIRS, ComponentIndex, Grouping, Piece, edge_scores, is_within_cluster
from coref_opt.solvers.primitives import NONE, components
from coref_opt.solvers.ranking.choices import BARRED
from coref_opt.solvers.ranking.search import Found, Search

_FEWEST_FOR_LISTING = 250  # The slack prunes so much that a smaller piece is solved faster as a whole.
_FEWEST_ADDED = 16  # Each round doubles the near mentions, and adds at least these, which cost less than a round.
_CORE_GROWTH = 4  # A core grows only by this part of itself in a round, since it is solved again with many pairs.


def suits_ranked_neighbourhoods(problem: Problem) -> bool:
    """Tell whether the objective is `ranking`, and no constraint asks for company."""
    return isinstance(problem.judge.objective, Ranking) and may_be_parted(problem)


def suits_ranked_list(problem: Problem, mentions: int) -> bool:
    """Tell whether neighbourhoods also pay for listing the clusterings of a piece of this size."""
    return mentions >= _FEWEST_FOR_LISTING and suits_ranked_neighbourhoods(problem)


class _Decisions(NamedTuple):
    """The pairs that must share a cluster, and those that must not."""

    together: Ints
    apart: Ints


class RankedNeighbourhoods:
    """Solves a piece again and again near its optimum, as `Neighbourhoods` does where costs add up over pairs.

    With a finite `slack`, a gap that reaches it counts as infinite, and no near mention floats (see `slack`).
    """

    def __init__(self, piece: Piece, slack: float = math.inf) -> None:
        self._slack = slack
        self._edges = piece.edges
        self._edges_of_mention = Grouping(piece.edges.right, piece.mentions)
        without_edges = piece._replace(edges=piece.edges.take(np.empty(0, np.int64)))
        self._index = ComponentIndex(without_edges, np.arange(piece.mentions))

        # By mention, in the optimum:
        self._optimum = np.arange(piece.mentions)
        self._regret = np.zeros(piece.mentions, np.int64)
        self._choice = np.full(piece.mentions, NONE)  # the edge to its antecedent, or NONE if it opens a cluster
        self._cluster_of: dict[int, Ints] = {}
        self._core_of: dict[int, Ints] = {}

    def learn(self, component: Piece, optimum: Ints, deadline: float) -> None:
        """Take in a proved optimum of a component, in which each label is the place of a member."""
        members = component.members
        self._optimum[members] = members[optimum]
        self._regret[members] = Ranking().regrets(component.edges, optimum)
        chosen = self._edges_of_mention.rows_of(members)[_best_links(component, optimum)]
        self._choice[self._edges.right[chosen]] = chosen
        for places in clusters_of(optimum):
            cluster = members[places]
            self._cluster_of |= dict.fromkeys(cluster.tolist(), cluster)
        for mention in members[self._regret[members] > 0].tolist():
            if mention not in self._core_of:
                core = self._core_around(mention, members, deadline)
                self._core_of |= dict.fromkeys(core.tolist(), core)

    def size_of_core(self, mention: int) -> int:
        """Count the mentions of this one's core, or return 0 if it is in none."""
        return len(self._core_of.get(mention, ()))

    def is_within_core(self, pair: Ints) -> bool:
        """Tell whether an edge's later mention, to which the edge belongs, is in a core.

        If not, nothing can make up for what it comes to pay.
        """
        return pair[1] in self._core_of

    def labels_with(self, patch: Patch) -> Ints:
        """Return the clustering of the whole piece that a patch leads to. Its members are whole clusters."""
        labels = self._optimum.copy()
        labels[patch.members] = patch.members[patch.labels]
        return labels

    def otherwise(self, pair: Ints, deadline: float) -> Change:
        """Decide one pair unlike the optimum."""
        first, second = self._optimum[pair]
        if first == second:
            return self.solve(NO_PAIRS, np.array([pair]), deadline)
        return self.solve(np.array([pair]), NO_PAIRS, deadline)

    def solve(self, together: Ints, apart: Ints, deadline: float) -> Change:
        """Keep these decisions, of which the optimum breaks at least one."""
        decisions = _Decisions(together, apart)
        newly_together = together[self._optimum[together[:, 0]] != self._optimum[together[:, 1]]]
        newly_apart = apart[self._optimum[apart[:, 0]] == self._optimum[apart[:, 1]]]
        changed = np.unique(np.concatenate([newly_together, newly_apart]))
        near = self._with_cores(changed)
        least_gap = 0
        while not is_past(deadline):
            optimal_cost = int(self._regret[near].sum())
            cutoff = int(min(optimal_cost + self._slack, BARRED))
            members, found = self._solve_near(near, decisions, cutoff, deadline)
            if found.bound >= cutoff:
                return Change(math.inf, None)
            least_gap = max(least_gap, found.bound - optimal_cost)
            if found.bound < found.cost:  # The search was cut short.
                break
            patch, at_fault = self._extended(Patch(members, found.labels), near, decisions)
            if len(at_fault) == 0:
                return Change(least_gap, patch)
            near = self._grown(near, at_fault, changed, max(len(near), _FEWEST_ADDED))
        return Change(least_gap, None)

    def _core_around(self, mention: int, component: Ints, deadline: float) -> Ints:
        """Grow a core from a mention that pays. Out of time, return its whole component, which is one."""
        undecided = _Decisions(NO_PAIRS, NO_PAIRS)
        seed = np.array([mention])
        near = seed
        while not is_past(deadline):
            optimal_cost = int(self._regret[near].sum())
            members, found = self._solve_near(near, undecided, optimal_cost, deadline)
            if found.bound >= optimal_cost:
                return near
            if found.cost >= optimal_cost:  # The search was cut short, with neither a proof nor a cheaper clustering.
                break
            # A cheaper clustering must fail among the far mentions, or the optimum would be none.
            _, at_fault = self._extended(Patch(members, found.labels), near, undecided)
            near = self._grown(near, at_fault, seed, 1 + len(near) // _CORE_GROWTH)
        return component

    def _solve_near(self, near: Ints, decisions: _Decisions, cutoff: int, deadline: float) -> tuple[Ints, Found]:
        """Search for a clustering in which the near mentions pay less than `cutoff`.

        Return its members, which are the near mentions and their possible antecedents, and what was found.
        """
        edges = self._edges_of_mention.rows_of(near)
        if len(decisions.together) == 0:  # Only a must-link can make another edge worth taking.
            edges = edges[self._edges.is_link[edges]]
        members = np.union1d(near, self._edges.left[edges])
        piece = self._piece_of(members, edges, decisions)
        may_float = ~np.isin(members, near) | (self._slack == math.inf)
        # The search keeps only what beats its first incumbent, so a made-up one sets the cutoff.
        incumbent = Found(np.arange(len(members)), cutoff)
        return members, Search(piece, incumbent, deadline, may_float).run()

    def _extended(self, solved: Patch, near: Ints, decisions: _Decisions) -> tuple[Patch, Ints]:
        """Let the far mentions choose as in the optimum, in all its clusters that the near mentions touch.

        Return the clustering of those, and the far mentions of the clusters at fault.
        """
        # The clusters that were found, as pairs of a first mention and a later one.
        first_in_solved = solved.members[solved.labels]
        has_joined = first_in_solved != solved.members
        joined = np.column_stack([first_in_solved[has_joined], solved.members[has_joined]])

        members = self._clusters_around(np.append(near, joined))
        is_far = ~np.isin(members, near)
        has_choice = self._choice[members] != NONE
        opens = np.where(is_far, ~has_choice, ~np.isin(members, joined[:, 1]))

        # A mention fails if a constraint keeps it from its choice, or if it should open a cluster and is not first.
        all_together = np.concatenate([joined, decisions.together])
        choices = self._choice[members[is_far & has_choice]]
        piece = self._piece_of(members, choices, decisions._replace(together=all_together))
        labels = _joined_regardless(piece)
        has_failed = _cannot_choose(piece, ~is_far) | (opens & (labels != np.arange(len(members))))
        is_at_fault = np.isin(labels, labels[has_failed])
        return Patch(members, labels), members[is_at_fault & is_far]

    def _grown(self, near: Ints, at_fault: Ints, centre: Ints, count: int) -> Ints:
        """Add to the near mentions the `count` at fault that are closest in the text to one of `centre`."""
        distance = np.abs(at_fault[:, np.newaxis] - centre).min(axis=1)
        closest = at_fault[np.argsort(distance, kind="stable")[:count]]
        return self._with_cores(np.append(near, closest))

    def _with_cores(self, mentions: Ints) -> Ints:
        """Return these mentions and all that share a core with one, in rising order."""
        cores = [self._core_of[mention] for mention in mentions.tolist() if mention in self._core_of]
        distinct_cores = {core[0]: core for core in cores}
        return np.unique(np.concatenate([mentions, *distinct_cores.values()]))

    def _clusters_around(self, mentions: Ints) -> Ints:
        """Return all that share a cluster of the optimum with one of these mentions, in rising order."""
        labels = np.unique(self._optimum[mentions]).tolist()
        return np.sort(np.concatenate([self._cluster_of[label] for label in labels]))

    def _piece_of(self, members: Ints, edges: Ints, decisions: _Decisions) -> Piece:
        """Return the piece of these members with just these edges, and the decisions that lie within it."""
        kept = self._edges.take(edges)
        kept = kept._replace(left=members.searchsorted(kept.left), right=members.searchsorted(kept.right))
        piece = self._index.piece_of(*members.tolist())._replace(edges=kept)
        return piece.deciding(among(members, decisions.together), among(members, decisions.apart))


def _best_links(piece: Piece, labels: Ints) -> Ints:
    """Return, for each mention that has any, its best link to an earlier mention of its cluster."""
    edges = piece.edges
    links = np.flatnonzero(edges.is_link & is_within_cluster(edges, labels))
    ranked = links[np.lexsort((edge_scores(edges)[links], edges.right[links]))]  # The last key ranks first.
    is_last_of_mention = np.diff(edges.right[ranked], append=NONE) != 0
    best: Ints = ranked[is_last_of_mention]
    return best


def _joined_regardless(piece: Piece) -> Ints:
    """Label each mention with the first that edges and must-links connect it to, whatever constraints that breaks."""
    must_link = piece.constraints.must_link
    left = np.append(piece.edges.left, must_link[:, 0])
    right = np.append(piece.edges.right, must_link[:, 1])
    return components(piece.mentions, left, right, np.ones(len(left), np.bool_))


def _cannot_choose(piece: Piece, is_near: Flags) -> Flags:
    """Mark the mentions that constraints keep from their one edge. If the must-links break one, mark the near ones."""
    labels = follow(piece, antecedent_steps(piece.edges, np.arange(piece.mentions)))
    if labels is None:
        return is_near
    has_failed = np.zeros(piece.mentions, np.bool_)
    has_failed[piece.edges.right[~is_within_cluster(piece.edges, labels)]] = True
    return has_failed
