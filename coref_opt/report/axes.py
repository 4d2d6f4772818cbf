"""Axes with round ticks, shared by the page's charts and the figures for papers."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

_TICKS = 4
_MARGIN = 0.06


class Axis(NamedTuple):
    low: float
    high: float
    ticks: dict[float, str]
    is_log: bool = False

    def place(self, value: float) -> float:
        """Return where a value lies, from 0 to 1."""
        low, high, here = (math.log(each) if self.is_log else each for each in (self.low, self.high, value))
        return (here - low) / (high - low)


def linear_axis(values: Iterable[float]) -> Axis:
    values = list(values)
    low, high = min(values), max(values)
    if high - low < 1e-9:
        low, high = low - 1, high + 1
    margin = _MARGIN * (high - low)
    low, high = low - margin, high + margin
    rough = (high - low) / (_TICKS + 1)
    magnitude = 10 ** math.floor(math.log10(rough))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= rough)
    ticks = [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(low, high, {tick: _label(tick) for tick in ticks})


def log_axis(values: Iterable[float]) -> Axis:
    values = list(values)
    low, high = min(values) / 1.5, max(values) * 1.5
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks: list[float] = []
    for factors in ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7)):
        ticks = [tick for power in powers for factor in factors if low <= (tick := factor * 10.0**power) <= high]
        if len(ticks) >= _TICKS - 1:
            break
    return Axis(low, high, {tick: _label(tick) for tick in ticks[:: len(ticks) // 7 + 1]}, is_log=True)


def _label(tick: float) -> str:
    return f"{tick:,.7f}".rstrip("0").removesuffix(".").replace("-", "−")
