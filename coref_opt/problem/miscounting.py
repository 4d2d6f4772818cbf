"""Noticing spans that are counted otherwise than ours. They are valid, and only match next to nothing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeAlias

_Mentions: TypeAlias = Iterable[Sequence[tuple[int, int]]]

_SHIFTS = {(0, 1): "end one token late, but a span includes its end", (1, 1): "count from 1, but tokens count from 0"}
_LEAST_EVIDENCE = 3


def miscounting(documents: Iterable[tuple[_Mentions, _Mentions]]) -> str | None:
    """Given each document's known mentions and those in doubt, describe a shift under which far more would match."""
    matches = dict.fromkeys([(0, 0), *_SHIFTS], 0)
    for sides in documents:
        known, doubted = ({(spans[0][0], spans[-1][1]) for spans in side} for side in sides)
        for start, end in matches:
            if all(0 <= first - start <= last - end for first, last in doubted):
                matches[start, end] += sum((first - start, last - end) in known for first, last in doubted)
    best = max(_SHIFTS, key=matches.__getitem__)
    return f"the spans seem to {_SHIFTS[best]}" if matches[best] >= max(_LEAST_EVIDENCE, 2 * matches[0, 0]) else None
