"""Proofs in the form that `verify.py` reads, each with the upper bound on a part's gain that it establishes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

Pair: TypeAlias = tuple[int, int]

IMPOSSIBLE = -(10**25)
"""A bound for a case that joins a pair which must be apart. The checker's penalty is far larger."""

DEEPEST = 150
"""The most steps within each other. The checker needs two frames of Python's stack for each."""

_GAP_LOST_TO_ROUNDING = 0.03


class Proof(NamedTuple):
    bound: int
    step: dict[str, Any] | None = None  # Without one, the bound is the weight of all pairs that can gain.


class Prices(NamedTuple):
    """Inequalities by kind, each with its price in units of 1 / scale."""

    bound: int
    scale: int
    inequalities: dict[str, list[list[Any]]]

    def alone(self) -> Proof:
        return self.forcing([], [], Proof(self.bound))

    def forcing(
        self, together: Sequence[Pair], apart: Sequence[Pair], rest: Proof, otherwise: int | None = None
    ) -> Proof:
        """Go on with `rest`, after decisions that no clustering with a gain above `otherwise` goes against."""
        step = {
            "rule": "prices",
            "scale": self.scale,
            **{kind: self.inequalities.get(kind, []) for kind in ("stars", "walks", "needs")},
            "together": [list(pair) for pair in together],
            "apart": [list(pair) for pair in apart],
            "rest": rest.step,
        }
        highest = rest.bound if otherwise is None else max(rest.bound, otherwise)
        return Proof(min(self.bound, highest), step)


def branching(pair: Pair, together: Proof, apart: Proof) -> Proof:
    step = {"rule": "branch", "pair": list(pair), "together": together.step, "apart": apart.step}
    return Proof(max(together.bound, apart.bound), step)


def coarsest_scale(scales: Iterable[int], bound_at: Callable[[int], float], unrounded: float, target: int) -> int:
    """Return the first scale to which prices can be rounded at little loss, or else the last. It keeps them short.

    Gains are whole, so a bound below target + 1 proves the target. If the unrounded prices do that, so must these.
    """
    gap = max(unrounded - (target + 1), 0)
    enough = target + 1 + gap * (1 + _GAP_LOST_TO_ROUNDING)
    for scale in scales:
        if bound_at(scale) < enough:
            break
    return scale
