"""Each mention chooses one antecedent among its candidates, or none."""

from __future__ import annotations

import numpy as np

from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.scorers.boosted.booster import Loss

_LARGEST_MARGIN = 30


def choice_probabilities(margins: Floats, right: Ints) -> Floats:
    """Softmax over the pairs of each later mention and over "no antecedent", whose margin is 0."""
    weights = np.exp(margins.clip(-_LARGEST_MARGIN, _LARGEST_MARGIN))
    p: Floats = weights / (1 + np.bincount(right, weights))[right]
    return p


def ranking_loss(right: Ints, is_positive: Flags) -> Loss:
    """The negative log of the probability that a mention chooses any one of its true antecedents."""
    positives = np.flatnonzero(is_positive)
    anaphors = right[positives]

    def loss(margins: Floats) -> tuple[Floats, Floats]:
        p = choice_probabilities(margins, right)
        gradient = p.copy()
        gradient[positives] -= p[positives] / np.bincount(anaphors, p[positives])[anaphors]
        return gradient, p * (1 - p)

    return loss
