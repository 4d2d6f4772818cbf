"""The metrics, each a function of how many mentions the entities of key and response share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from math import fsum
from typing import NamedTuple

from coref_opt.metrics.assignment import heaviest_matching
from coref_opt.metrics.counts import BlancCounts, Counts


class Overlaps(NamedTuple):
    """The sizes of the entities, and of the intersections that are not empty."""

    key: list[int]
    response: list[int]
    shared: Mapping[tuple[int, int], int]

    @classmethod
    def of(cls, key: Sequence[Collection[Hashable]], response: Sequence[Collection[Hashable]]) -> Overlaps:
        entity_of = {mention: k for k, entity in enumerate(key) for mention in entity}
        shared = Counter(
            (entity_of[mention], r) for r, entity in enumerate(response) for mention in entity if mention in entity_of
        )
        return cls([len(entity) for entity in key], [len(entity) for entity in response], shared)


def mentions(overlaps: Overlaps) -> Counts:
    """Mention detection."""
    found = sum(overlaps.shared.values())
    return _per_mention(overlaps, found, found)


def muc(overlaps: Overlaps) -> Counts:
    """The fewest links that join each entity (Vilain et al. 1995)."""
    key, response, shared = overlaps
    correct = sum(shared.values()) - len(shared)
    return Counts(correct, sum(key) - len(key), correct, sum(response) - len(response))


def bcub(overlaps: Overlaps) -> Counts:
    """B³: for each mention, the share of its entity that is right (Bagga and Baldwin 1998)."""
    key, response, shared = overlaps
    return _per_mention(
        overlaps,
        fsum(n * n / key[k] for (k, _), n in shared.items()),
        fsum(n * n / response[r] for (_, r), n in shared.items()),
    )


def ceafm(overlaps: Overlaps) -> Counts:
    """The mentions that the best one-to-one alignment of entities keeps (Luo 2005). Also called ECM."""
    kept = sum(overlaps.shared[pair] for pair in heaviest_matching(overlaps.shared))
    return _per_mention(overlaps, kept, kept)


def ceafe(overlaps: Overlaps) -> Counts:
    """The Dice similarity of entities under their best one-to-one alignment (Luo 2005)."""
    key, response, shared = overlaps
    dice = {(k, r): 2 * n / (key[k] + response[r]) for (k, r), n in shared.items()}
    similarity = fsum(dice[pair] for pair in heaviest_matching(dice))
    return Counts(similarity, len(key), similarity, len(response))


def blanc(overlaps: Overlaps) -> BlancCounts:
    """Pairs that corefer and pairs that do not, among predicted mentions (Recasens and Hovy 2011)."""
    key, response, shared = overlaps
    found_of_key, found_of_response = [0] * len(key), [0] * len(response)
    for (k, r), n in shared.items():
        found_of_key[k] += n
        found_of_response[r] += n
    together = _pairs_within(shared.values())
    # Of the pairs that the key keeps apart, the response joins those of its links that are wrong.
    apart = _pairs_across(found_of_key) - (_pairs_within(found_of_response) - together)
    return BlancCounts(
        Counts(together, _pairs_within(key), together, _pairs_within(response)),
        Counts(apart, _pairs_across(key), apart, _pairs_across(response)),
    )


def lea(overlaps: Overlaps) -> Counts:
    """The share of each entity's links that are found, weighted by its size (Moosavi and Strube 2016).

    A singleton has one link, to itself, which is found if it is a singleton on the other side too.
    """
    key, response, shared = overlaps

    def resolved(size: int, other_size: int, n: int) -> float:
        return n * (n - 1) / (size - 1) if size > 1 else other_size == 1

    return _per_mention(
        overlaps,
        fsum(resolved(key[k], response[r], n) for (k, r), n in shared.items()),
        fsum(resolved(response[r], key[k], n) for (k, r), n in shared.items()),
    )


def _per_mention(overlaps: Overlaps, recalled: float, precise: float) -> Counts:
    return Counts(recalled, sum(overlaps.key), precise, sum(overlaps.response))


def _pairs_within(sizes: Iterable[int]) -> int:
    return sum(size * (size - 1) for size in sizes) // 2


def _pairs_across(sizes: Sequence[int]) -> int:
    return _pairs_within([sum(sizes)]) - _pairs_within(sizes)
