"""A problem's own scores, as they were given: probabilities, logits or weights."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coref_opt.problem.arrays import Flags, Floats, Ints

_CLIP = 1e-6  # Before a logarithm is taken, probabilities are kept this far from 0 and 1.
_LARGEST_EXPONENT = 709  # whose power of e is finite


class Scores(NamedTuple):
    """The scored pairs, ordered by `left`, then `right`, with `left` < `right`."""

    field: str  # "pairs", "logits" or "weights"
    mentions: int
    left: Ints
    right: Ints
    values: Floats

    def probabilities(self, threshold: float = 0.5) -> Floats:
        """Return p, shifted by −logit(threshold) in log-odds."""
        if self.field == "logits":
            return sigmoid(self.values - _logit(threshold))
        if threshold == 0.5:
            return self.values
        # The shift multiplies the odds by (1 − threshold) / threshold. This form maps 0, the threshold and 1 exactly.
        in_favour = self.values * (1 - threshold)
        against = (1 - self.values) * threshold
        return in_favour / (in_favour + against)

    def is_link(self, threshold: float) -> Flags:
        """Mark the pairs whose score favours coreference: a positive weight, or a p that reaches the threshold."""
        if self.field == "weights":
            return self.values > 0
        return self.probabilities(threshold) >= 0.5

    def log_odds(self, threshold: float = 0.5) -> Floats:
        """Return the shifted log-odds. Certainty is clipped, but stays beyond every finite logit."""
        if self.field != "logits":
            p = self.clipped(threshold)
            return np.asarray(np.log(p) - np.log(1 - p))
        shifted = self.values - _logit(threshold)
        largest_finite = np.abs(shifted[np.isfinite(shifted)]).max(initial=0)
        certainty = max(-_logit(_CLIP), largest_finite + 1)
        return np.asarray(shifted.clip(-certainty, certainty))

    def clipped(self, threshold: float) -> Floats:
        """Return the shifted probabilities, kept away from 0 and 1 so that their logarithms are finite."""
        return self.probabilities(threshold).clip(_CLIP, 1 - _CLIP)

    def best_of_each(self, merit: Floats | Ints, is_eligible: Flags | None = None) -> Ints:
        """Return, for each later mention, the number of its eligible pair with the most merit; of equals, the closest.

        Without `is_eligible`, all pairs are. A mention with no such pair is left out.
        """
        pairs = np.arange(len(merit)) if is_eligible is None else np.flatnonzero(is_eligible)
        # By later mention, then by merit. The sort is stable, so of equals the closest antecedent comes last.
        ranked = pairs[np.lexsort((merit[pairs], self.right[pairs]))]
        is_last_of_mention = np.diff(self.right[ranked], append=-1) != 0
        return np.asarray(ranked[is_last_of_mention])

    def rows(self, values: Floats | None = None) -> tuple[tuple[int, int, float], ...]:
        """Return `(i, j, score)` for each pair, with `values` in place of the scores if they are given."""
        if values is None:
            values = self.values
        return tuple(zip(self.left.tolist(), self.right.tolist(), values.tolist(), strict=True))


def sigmoid(logits: Floats) -> Floats:
    """Return the probabilities of these log-odds."""
    exponents = np.where(-logits > _LARGEST_EXPONENT, np.inf, -logits)  # Infinity gives the right probability, 0.
    return np.asarray(1 / (1 + one_by_one(math.exp, exponents)))


def one_by_one(function: Callable[[float], float], values: Floats) -> Floats:
    """Apply a function of `math` to each value.

    NumPy's own can differ from it in the last bit, which may change how a cost is rounded. The checker of certificates
    has only `math`, and must arrive at the same costs.
    """
    return np.fromiter(map(function, values.tolist()), np.float64, len(values))


def _logit(p: float) -> float:
    return math.log(p / (1 - p))
