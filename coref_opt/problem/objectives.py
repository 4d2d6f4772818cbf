"""The objectives: what a clustering costs, given the scores."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from coref_opt.problem.arrays import Edges, Flags, Floats, Ints, Needs

UNITS = 1_000_000
"""Costs are whole millionths, so that sums are exact and "equal" needs no tolerance."""

_CLIP = 1e-6


class Objective(ABC):
    """A way to price clusterings. A solver says which types of objective it minimises."""

    @abstractmethod
    def edges(self, ends: Ints, scores: Floats, threshold: float, needs: Needs) -> Edges:
        """Turn the scores of the pairs `ends` into what `cost` and the solvers read."""

    @abstractmethod
    def cost(self, edges: Edges, labels: Ints) -> int:
        """Return the cost, in millionths, when mentions with equal labels share a cluster."""


class PairObjective(Objective):
    """One that adds up over pairs, so that its edges say all there is. As it stands, it is that of `weights`."""

    def edges(self, ends: Ints, scores: Floats, threshold: float, needs: Needs) -> Edges:
        return _edges(ends, scores, scores > 0, np.maximum(-scores, 0), np.maximum(scores, 0))

    def cost(self, edges: Edges, labels: Ints) -> int:
        return int(np.where(labels[edges.left] == labels[edges.right], edges.together, edges.apart).sum())


class ProbabilityObjective(PairObjective):
    def edges(self, ends: Ints, scores: Floats, threshold: float, needs: Needs) -> Edges:
        p = shift(scores, threshold)
        return _edges(ends, p, p >= 0.5, *self.prices(p, needs))

    @abstractmethod
    def prices(self, p: Floats, needs: Needs) -> tuple[Floats, Floats]:
        """Return what each pair costs together, and apart."""


class All(ProbabilityObjective):
    def prices(self, p: Floats, needs: Needs) -> tuple[Floats, Floats]:
        return 1 - p, p


class Positive(ProbabilityObjective):
    def prices(self, p: Floats, needs: Needs) -> tuple[Floats, Floats]:
        counts = (p >= 0.5) | needs.forced(p >= 0.5)
        return (1 - p) * counts, p * counts


class LogOdds(ProbabilityObjective):
    def prices(self, p: Floats, needs: Needs) -> tuple[Floats, Floats]:
        p = p.clip(_CLIP, 1 - _CLIP)
        return -np.log(p), -np.log(1 - p)


OBJECTIVES: dict[str, Objective] = {"positive": Positive(), "all": All(), "log-odds": LogOdds()}


def shift(p: Floats, threshold: float) -> Floats:
    """Shift by −logit(threshold) in log-odds, in a form that maps 0, the threshold and 1 exactly."""
    if threshold == 0.5:
        return p
    raised = p * (1 - threshold)
    return raised / (raised + (1 - p) * threshold)


def to_units(costs: Floats) -> Ints:
    return np.rint(costs * UNITS).astype(np.int64)


def _edges(ends: Ints, strength: Floats, is_link: Flags, together: Floats, apart: Floats) -> Edges:
    return Edges(ends[:, 0].copy(), ends[:, 1].copy(), strength, is_link, to_units(together), to_units(apart))
