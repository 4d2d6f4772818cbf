"""The objectives: what a clustering costs, given the scores."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from coref_opt.problem.arrays import Edges, Flags, Floats, Ints
from coref_opt.problem.chances import listed, ranked_chances
from coref_opt.problem.constraints import Need
from coref_opt.problem.scores import Scores

UNITS = 1_000_000
"""Costs are whole millionths, so that sums are exact and "equal" needs no tolerance."""


class Objective(ABC):
    """A way to price clusterings. A solver says which types of objective it minimises."""

    shifts_own_scores = True  # If not, the threshold leaves alone the decoders that read the problem's own scores.

    @abstractmethod
    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        """Turn the scores into what `cost` and the solvers read."""

    @abstractmethod
    def cost(self, edges: Edges, labels: Ints) -> int:
        """Return the cost, in millionths, when mentions with equal labels share a cluster."""


class PairObjective(Objective):
    """One that adds up over pairs, so that its edges say all there is."""

    def cost(self, edges: Edges, labels: Ints) -> int:
        return int(np.where(labels[edges.left] == labels[edges.right], edges.together, edges.apart).sum())


class Weights(PairObjective):
    """That of `weights`, whichever is named."""

    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        return _edges(scores, threshold, np.maximum(-scores.values, 0), np.maximum(scores.values, 0))


class All(PairObjective):
    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        p = scores.probabilities(threshold)
        return _edges(scores, threshold, 1 - p, p)


class Positive(PairObjective):
    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        p = scores.probabilities(threshold)
        counts = (p >= 0.5) | need.arrays(scores.left, scores.right).forced(p >= 0.5)
        return _edges(scores, threshold, (1 - p) * counts, p * counts, counts)


class LogOdds(PairObjective):
    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        if scores.field == "logits":
            log_odds = scores.log_odds(threshold)
            return _edges(scores, threshold, np.logaddexp(0, -log_odds), np.logaddexp(0, log_odds))
        p = scores.clipped(threshold)
        return _edges(scores, threshold, -np.log(p), -np.log(1 - p))


class Consensus(PairObjective):
    """The expected number of wrong pairs, if the mentions draw their antecedents by a softmax."""

    shifts_own_scores = False

    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        return All().edges(listed(ranked_chances(scores), need.stated), threshold, need)


class Ranking(Objective):
    """Each mention pays its best score, less the one that the clustering gives it (Chang et al. 2011).

    An edge's `apart` less its `together` is the later mention's score for the earlier one.
    """

    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        log_odds = scores.log_odds(threshold)
        return _edges(scores, threshold, np.maximum(-log_odds, 0), np.maximum(log_odds, 0))

    def cost(self, edges: Edges, labels: Ints) -> int:
        return int(self.regrets(edges, labels).sum())

    def regrets(self, edges: Edges, labels: Ints) -> Ints:
        """Return what each mention pays."""
        best, given = self.score_range(edges, len(labels))
        is_together = labels[edges.left] == labels[edges.right]
        np.maximum.at(given, edges.right[is_together], (edges.apart - edges.together)[is_together])
        given[np.unique(labels, return_index=True)[1]] = 0
        return best - given

    def score_range(self, edges: Edges, mentions: int) -> tuple[Ints, Ints]:
        """Return each mention's highest and lowest score, of which 0, for no antecedent, is one."""
        highest, depth = np.zeros(mentions, np.int64), np.zeros(mentions, np.int64)
        np.maximum.at(highest, edges.right, edges.apart)
        np.maximum.at(depth, edges.right, edges.together)
        return highest, -depth


OBJECTIVES: dict[str, Objective] = {
    "positive": Positive(),
    "all": All(),
    "log-odds": LogOdds(),
    "ranking": Ranking(),
    "consensus": Consensus(),
}


def to_units(costs: Floats) -> Ints:
    return np.rint(costs * UNITS).astype(np.int64)


def _edges(scores: Scores, threshold: float, together: Floats, apart: Floats, counts: Flags | None = None) -> Edges:
    strength = scores.values if scores.field == "weights" else scores.probabilities(threshold)
    counts = np.ones(len(strength), np.bool_) if counts is None else counts
    is_link = scores.is_link(threshold)
    return Edges(scores.left, scores.right, strength, is_link, counts, to_units(together), to_units(apart))
