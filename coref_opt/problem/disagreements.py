"""Finding the mentions that share a cluster but no possible value, without trying every pair."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import TypeAlias

from coref_opt.problem.arrays import Ints

_ValueSet: TypeAlias = tuple[Hashable, ...]


def disagreements(column: Sequence[_ValueSet | None], labels: Ints) -> Iterator[tuple[int, int]]:
    """Yield a pair of mentions for each two disjoint value sets within a cluster: the first mention with each set.

    `column` has each mention's possible values, or None if it agrees with everything.
    """
    clusters: dict[int, dict[_ValueSet, int]] = defaultdict(dict)
    for mention, (label, value_set) in enumerate(zip(labels.tolist(), column, strict=True)):
        if value_set is not None:
            clusters[label].setdefault(value_set, mention)

    for first_mention_with in clusters.values():
        common_to_all = set.intersection(*map(set, first_mention_with))
        if common_to_all:
            continue
        value_sets = list(first_mention_with)
        mentions = list(first_mention_with.values())
        for one, other in _disjoint_pairs(value_sets):
            yield mentions[one], mentions[other]


def _disjoint_pairs(value_sets: Sequence[_ValueSet]) -> Iterator[tuple[int, int]]:
    """Yield the indices i < j of each two sets that share no value.

    A choice among the sets is held as an integer with bit j for set j. So one set is compared with all the others by
    one `|` for each of its values.
    """
    indices_with: dict[Hashable, list[int]] = defaultdict(list)
    for index, value_set in enumerate(value_sets):
        for value in value_set:
            indices_with[value].append(index)

    @cache
    def sets_with(value: Hashable) -> int:
        return sum(1 << index for index in indices_with[value])

    all_sets = (1 << len(value_sets)) - 1
    for index, value_set in enumerate(value_sets):
        overlapping = 0
        for value in value_set:
            comes_again = indices_with[value][-1] > index
            if comes_again:  # Only later sets matter, and this spares an integer for each value that stands once.
                overlapping |= sets_with(value)
        disjoint = all_sets ^ overlapping
        first_later = index + 1
        for offset in _set_bits(disjoint >> first_later):
            yield index, first_later + offset


def _set_bits(number: int) -> Iterator[int]:
    """Yield the positions of the bits that are 1, from the lowest."""
    lowest_first = f"{number:b}"[::-1]
    position = lowest_first.find("1")
    while position >= 0:
        yield position
        position = lowest_first.find("1", position + 1)
