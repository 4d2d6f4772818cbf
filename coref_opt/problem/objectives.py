"""The objectives: what a clustering costs, given the scores."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod

import numpy as np

from coref_opt.problem.arrays import Edges, Flags, Floats, Ints
from coref_opt.problem.chances import listed_pairs, ranked_chances
from coref_opt.problem.constraints import Need
from coref_opt.problem.scores import Scores, one_by_one

UNITS = 1_000_000
"""Costs are whole millionths, so that sums are exact and "equal" needs no tolerance."""


class Objective(ABC):
    """A way to price clusterings. A solver says which types of objective it minimises."""

    # Whether the threshold shifts the problem's own scores, which the classic decoders read, or scores made from them.
    shifts_own_scores = True

    @abstractmethod
    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        """Turn the scores into what `cost` and the solvers read."""

    @abstractmethod
    def cost(self, edges: Edges, labels: Ints) -> int:
        """Return the cost, in millionths, when mentions with equal labels share a cluster."""


class PairObjective(Objective):
    """An objective that adds up over pairs: each edge pays its `together` or its `apart`."""

    def cost(self, edges: Edges, labels: Ints) -> int:
        is_together = labels[edges.left] == labels[edges.right]
        return int(np.where(is_together, edges.together, edges.apart).sum())


class Weights(PairObjective):
    """The objective of every problem with `weights`: a positive weight is paid apart, a negative one together."""

    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        return _signed_edges(scores, threshold, scores.values)


class All(PairObjective):
    """The expected number of wrong pairs: each scored pair pays 1 − p together and p apart."""

    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        p = scores.probabilities(threshold)
        return _edges(scores, threshold, together=1 - p, apart=p)


class Positive(PairObjective):
    """As `All`, but only the links count, which are the pairs with p ≥ 0.5.

    The pairs of a need that has no link count too. One of them must be joined, and their costs say which is best.
    """

    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        p = scores.probabilities(threshold)
        is_link = p >= 0.5
        needs = need.arrays(scores.left, scores.right)
        counts = is_link | needs.forced(is_link)
        return _edges(scores, threshold, together=(1 - p) * counts, apart=p * counts, counts=counts)


class LogOdds(PairObjective):
    """The negative log-likelihood: each scored pair pays −log p together and −log(1 − p) apart."""

    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        if scores.field == "logits":
            # −log p is log(1 + exp(−s)), which stays exact where p itself would round to 1.
            log_odds = scores.log_odds(threshold)
            either_way = one_by_one(math.log1p, one_by_one(math.exp, -np.abs(log_odds)))
            together = np.maximum(-log_odds, 0) + either_way
            apart = np.maximum(log_odds, 0) + either_way
            return _edges(scores, threshold, together=together, apart=apart)
        p = scores.clipped(threshold)
        return _edges(scores, threshold, together=-one_by_one(math.log, p), apart=-one_by_one(math.log, 1 - p))


class Average(PairObjective):
    """What average-link clustering climbs: a pair has the weight p − threshold, and an unlisted pair has p = 0.

    So merging two clusters lowers the cost exactly if the mean p between them is above the threshold.
    """

    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        p = scores.probabilities()
        edges = _signed_edges(scores, threshold, p - threshold)
        return edges._replace(strength=p, unlisted=round(threshold * UNITS))

    def cost(self, edges: Edges, labels: Ints) -> int:
        return super().cost(edges, labels) + edges.unlisted * edges.unlisted_within(labels)


class Consensus(PairObjective):
    """The expected number of wrong pairs, if the mentions draw their antecedents by a softmax."""

    shifts_own_scores = False

    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        chances = listed_pairs(ranked_chances(scores), need.stated)
        return All().edges(chances, threshold, need)


class Ranking(Objective):
    """Each mention pays its best score, less the one that the clustering gives it (Chang et al. 2011).

    The first mention of a cluster is given 0, the score for no antecedent. Any other is given its best score for an
    earlier mention of its cluster, or its lowest score of all if it has none for these.

    An edge's `apart` less its `together` is the later mention's score for the earlier one.
    """

    def edges(self, scores: Scores, threshold: float, need: Need) -> Edges:
        return _signed_edges(scores, threshold, scores.log_odds(threshold))

    def cost(self, edges: Edges, labels: Ints) -> int:
        return int(self.regrets(edges, labels).sum())

    def regrets(self, edges: Edges, labels: Ints) -> Ints:
        """Return what each mention pays."""
        highest, lowest = self.score_range(edges, len(labels))
        scores = edges.apart - edges.together
        is_together = labels[edges.left] == labels[edges.right]
        given = lowest
        np.maximum.at(given, edges.right[is_together], scores[is_together])
        _, first_mentions = np.unique(labels, return_index=True)
        given[first_mentions] = 0
        return highest - given

    def score_range(self, edges: Edges, mentions: int) -> tuple[Ints, Ints]:
        """Return each mention's highest and lowest score, of which 0, for no antecedent, is one."""
        # `apart` is the size of a positive score, and `together` that of a negative one.
        most_apart = np.zeros(mentions, np.int64)
        np.maximum.at(most_apart, edges.right, edges.apart)
        most_together = np.zeros(mentions, np.int64)
        np.maximum.at(most_together, edges.right, edges.together)
        return most_apart, -most_together


OBJECTIVES: dict[str, Objective] = {
    "positive": Positive(),
    "all": All(),
    "log-odds": LogOdds(),
    "ranking": Ranking(),
    "consensus": Consensus(),
    "average": Average(),
}

FOR_RANKING_MODELS = ("ranking", "consensus")
"""The objectives that read a score as one candidate's among a mention's antecedents, and not as a pair's own."""


def to_units(costs: Floats) -> Ints:
    """Round costs to whole millionths."""
    return np.rint(costs * UNITS).astype(np.int64)


def _signed_edges(scores: Scores, threshold: float, weights: Floats) -> Edges:
    """Return edges that pay a positive weight apart, and the size of a negative one together."""
    return _edges(scores, threshold, together=np.maximum(-weights, 0), apart=np.maximum(weights, 0))


def _edges(scores: Scores, threshold: float, *, together: Floats, apart: Floats, counts: Flags | None = None) -> Edges:
    """Return the scored pairs with these costs. Without `counts`, all of them count."""
    if counts is None:
        counts = np.ones(len(scores.values), np.bool_)
    return Edges(
        left=scores.left,
        right=scores.right,
        strength=scores.values if scores.field == "weights" else scores.probabilities(threshold),
        is_link=scores.is_link(threshold),
        counts=counts,
        together=to_units(together),
        apart=to_units(apart),
    )
