"""Noticing spans that are counted otherwise than ours. They are valid, and only match next to nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

_Mentions: TypeAlias = Iterable[Sequence[tuple[int, int]]]  # each mention's token ranges
_Extents: TypeAlias = set[tuple[int, int]]  # each mention's first and last token


class _Shift(NamedTuple):
    """By how much the numbers of a span's first and last token are too high."""

    first: int
    last: int


_NO_SHIFT = _Shift(0, 0)
_SHIFTS = {
    _Shift(0, 1): "end one token late, but a span includes its end",
    _Shift(1, 1): "count from 1, but tokens count from 0",
}
_LEAST_EVIDENCE = 3  # mentions that match once shifted


def miscounting(documents: Iterable[tuple[_Mentions, _Mentions]]) -> str | None:
    """Given each document's known mentions and those in doubt, describe a shift under which far more would match."""
    matches: Counter[_Shift] = Counter()
    for known_mentions, doubted_mentions in documents:
        known = _extents(known_mentions)
        doubted = _extents(doubted_mentions)
        for shift in (_NO_SHIFT, *_SHIFTS):
            matches[shift] += _matches(known, doubted, shift)

    best = max(_SHIFTS, key=lambda shift: matches[shift])
    if matches[best] >= _LEAST_EVIDENCE and matches[best] >= 2 * matches[_NO_SHIFT]:
        return f"the spans seem to {_SHIFTS[best]}"
    return None


def _extents(mentions: _Mentions) -> _Extents:
    return {(spans[0][0], spans[-1][1]) for spans in mentions}


def _matches(known: _Extents, doubted: _Extents, shift: _Shift) -> int:
    """Count the mentions that match once the shift is undone. None do, if that leaves a span impossible."""
    corrected = {(first - shift.first, last - shift.last) for first, last in doubted}
    if all(0 <= first <= last for first, last in corrected):
        return len(corrected & known)
    return 0
