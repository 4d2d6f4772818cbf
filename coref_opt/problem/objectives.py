"""What each scored pair costs, together and apart, under each objective."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coref_opt.problem.arrays import Flags, Floats, Ints

UNITS = 1_000_000
"""Costs are whole millionths, so that sums are exact and "equal" needs no tolerance."""

_CLIP = 1e-6


class Edges(NamedTuple):
    """Every scored pair, ordered by `left`, then `right`. One that does not count costs 0 either way."""

    left: Ints
    right: Ints
    strength: Floats  # p after the threshold's shift, or w
    is_link: Flags
    together: Ints
    apart: Ints

    def cost(self, labels: Ints) -> int:
        """Return the cost, in millionths, when mentions with equal labels share a cluster."""
        return int(np.where(labels[self.left] == labels[self.right], self.together, self.apart).sum())


def _positive(p: Floats, is_forced: Flags) -> tuple[Floats, Floats]:
    counts = (p >= 0.5) | is_forced
    return (1 - p) * counts, p * counts


def _all(p: Floats, is_forced: Flags) -> tuple[Floats, Floats]:
    return 1 - p, p


def _log_odds(p: Floats, is_forced: Flags) -> tuple[Floats, Floats]:
    p = p.clip(_CLIP, 1 - _CLIP)
    return -np.log(p), -np.log(1 - p)


OBJECTIVES: dict[str, Callable[[Floats, Flags], tuple[Floats, Floats]]] = {
    "positive": _positive,
    "all": _all,
    "log-odds": _log_odds,
}


def shift(p: Floats, threshold: float) -> Floats:
    """Shift by −logit(threshold) in log-odds, in a form that maps 0, the threshold and 1 exactly."""
    if threshold == 0.5:
        return p
    raised = p * (1 - threshold)
    return raised / (raised + (1 - p) * threshold)


def probability_edges(ends: Ints, p: Floats, objective: str, is_forced: Flags) -> Edges:
    """Price shifted probabilities. `is_forced` marks the pairs of needs that have no link."""
    return _edges(ends, p, p >= 0.5, *OBJECTIVES[objective](p, is_forced))


def weight_edges(ends: Ints, w: Floats) -> Edges:
    return _edges(ends, w, w > 0, np.maximum(-w, 0), np.maximum(w, 0))


def to_units(costs: Floats) -> Ints:
    return np.rint(costs * UNITS).astype(np.int64)


def _edges(ends: Ints, strength: Floats, is_link: Flags, together: Floats, apart: Floats) -> Edges:
    return Edges(ends[:, 0].copy(), ends[:, 1].copy(), strength, is_link, to_units(together), to_units(apart))
