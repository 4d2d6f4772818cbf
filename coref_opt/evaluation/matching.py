"""Which mention of the response stands for which of the key, by the rules of the CorefUD scorer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Set
from typing import NamedTuple

from coref_opt.evaluation.places import Site
from coref_opt.metrics.assignment import heaviest_matching

MATCHES = ("exact", "partial", "head")
ZEROS = ("dependent", "linear")

# As whole numbers, equal similarities tie exactly, and the earlier mention wins.
_RESOLUTION = 10**9


class _Rule(NamedTuple):
    """How similar a key and a response mention are. Only those that share an anchor are compared."""

    key_anchors: Callable[[Site], Iterable[Hashable]]
    response_anchors: Callable[[Site], Iterable[Hashable]]
    similarity: Callable[[Site, Site], float]


def match_mentions(key: Iterable[Site], response: Iterable[Site], match: str, zeros: str) -> dict[Site, Site]:
    """Return the key mention of each response mention that has one. None is used twice.

    Zeros are matched first, then equal mentions, then the rest so that their overlap is greatest.
    """
    key, response = list(key), list(response)
    twins = _best_twins(_zeros(key), _zeros(response), _BY_DEPENDENCIES) if zeros == "dependent" else {}
    twins |= _equal_twins(*_unmatched(key, response, twins), with_head=match == "head")
    if match != "exact":
        twins |= _best_twins(*_unmatched(key, response, twins), _BY_HEAD if match == "head" else _BY_PART)
    return twins


def _zeros(sites: list[Site]) -> list[Site]:
    return [site for site in sites if site.dependencies]


def _unmatched(key: list[Site], response: list[Site], twins: dict[Site, Site]) -> tuple[list[Site], list[Site]]:
    taken = set(twins.values())
    return [site for site in key if site not in taken], [site for site in response if site not in twins]


def _equal_twins(key: list[Site], response: list[Site], *, with_head: bool) -> dict[Site, Site]:
    key_at = {site.nodes: site for site in key}
    return {
        site: twin
        for site in response
        if (twin := key_at.get(site.nodes)) and (twin.head == site.head or not with_head)
    }


def _best_twins(key: list[Site], response: list[Site], rule: _Rule) -> dict[Site, Site]:
    key, response = sorted(key, key=_text_order), sorted(response, key=_text_order)
    responses_at = defaultdict(list)
    for r, site in enumerate(response):
        for anchor in rule.response_anchors(site):
            responses_at[anchor].append(r)
    similarities = {
        (k, r): round(similarity * _RESOLUTION)
        for k, site in enumerate(key)
        for anchor in rule.key_anchors(site)
        for r in responses_at[anchor]
        if (similarity := rule.similarity(site, response[r]))
    }
    return {response[r]: key[k] for k, r in heaviest_matching(similarities)}


def _text_order(site: Site) -> tuple[object, ...]:
    return site.nodes[0], site.nodes[-1], len(site.nodes), site.nodes


def _head(site: Site) -> list[Hashable]:
    return [site.head]


def _parents(site: Site) -> set[Hashable]:
    return {(sentence, parent) for sentence, parent, _ in site.dependencies}


def _share_covered(key: Site, response: Site) -> float:
    return len(set(key.nodes).intersection(response.nodes)) / len(key.nodes)


def _share_covered_from_within(key: Site, response: Site) -> float:
    return len(response.nodes) / len(key.nodes) if set(key.nodes).issuperset(response.nodes) else 0


def _dependency_similarity(key: Site, response: Site) -> float:
    """A parent with the right relation weighs ten times as much as the parent alone."""
    return 10 * _dice(key.dependencies, response.dependencies) + _dice(_parents(key), _parents(response))


def _dice(one: Set[Hashable], other: Set[Hashable]) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


_BY_HEAD = _Rule(_head, _head, _share_covered)
_BY_PART = _Rule(_head, lambda site: site.nodes, _share_covered_from_within)
_BY_DEPENDENCIES = _Rule(_parents, _parents, _dependency_similarity)
