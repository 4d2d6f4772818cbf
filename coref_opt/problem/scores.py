"""A problem's own scores, as they were given: probabilities, logits or weights."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from coref_opt.problem.arrays import Flags, Floats, Ints

_CLIP = 1e-6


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
        raised = self.values * (1 - threshold)  # This form maps 0, the threshold and 1 exactly.
        return raised / (raised + (1 - self.values) * threshold)

    def is_link(self, threshold: float) -> Flags:
        return self.values > 0 if self.field == "weights" else self.probabilities(threshold) >= 0.5

    def log_odds(self, threshold: float = 0.5) -> Floats:
        """Return the shifted log-odds. Certainty is clipped, but stays beyond every finite logit."""
        if self.field != "logits":
            p = self.clipped(threshold)
            return np.asarray(np.log(p) - np.log(1 - p))
        shifted = self.values - _logit(threshold)
        limit = max(-_logit(_CLIP), 1 + np.abs(shifted[np.isfinite(shifted)]).max(initial=0))
        return np.asarray(shifted.clip(-limit, limit))

    def clipped(self, threshold: float) -> Floats:
        return self.probabilities(threshold).clip(_CLIP, 1 - _CLIP)

    def best_of_each(self, merit: Floats | Ints, is_offered: Flags | None = None) -> Ints:
        """Return, of each later mention's offered pairs, the one with the most merit, and of equals the closest."""
        pairs = np.arange(len(merit)) if is_offered is None else np.flatnonzero(is_offered)
        ranked = pairs[np.lexsort((merit[pairs], self.right[pairs]))]
        return np.asarray(ranked[np.diff(self.right[ranked], append=-1) != 0])

    def rows(self, values: Floats | None = None) -> tuple[tuple[int, int, float], ...]:
        listed = (self.values if values is None else values).tolist()
        return tuple(zip(self.left.tolist(), self.right.tolist(), listed, strict=True))


def sigmoid(logits: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-logits)))


def _logit(p: float) -> float:
    return math.log(p / (1 - p))
