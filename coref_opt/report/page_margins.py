"""The least sure links of a document, as the page lists them."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from coref_opt.analysis.profiles import Profile
from coref_opt.comparison.link_margins import links_of
from coref_opt.comparison.results import ComparisonData

MOST_MARGINS = 10
MOST_TIES = 200


class _Link(NamedTuple):
    margin: float
    is_floor: bool
    is_unpriced: bool  # Among equal margins, the priced pairs come first.
    left: int
    right: int


class _Ranking(NamedTuple):
    links: list[_Link]  # those that could be decided otherwise, the least sure first
    unranked: int  # how many links have no known margin


def least_margin(comparison: ComparisonData, profile: Profile) -> dict[str, Any] | None:
    """Return what the table of documents shows: the least margin, and how many links have it."""
    links, unranked = _ranking(comparison, profile)
    if unranked and (not links or links[0].margin > 0):
        return {"margin": 0, "isFloor": True, "links": unranked}
    if not links:
        return None
    least = links[0]
    equals = sum(link.margin == least.margin and link.is_floor == least.is_floor for link in links)
    return {"margin": least.margin, "isFloor": least.is_floor, "links": equals}


def least_sure(comparison: ComparisonData, profile: Profile, shown: int) -> dict[str, Any]:
    """Return the least sure links among the first `shown` mentions. The list is not cut off among the ties."""
    links, unranked = _ranking(comparison, profile)
    visible = [link for link in links if link.right < shown]
    ties = sum(link.margin == 0 and not link.is_floor for link in visible)
    listed = visible[: max(MOST_MARGINS, min(ties, MOST_TIES))]
    return {"margins": [(link.margin, link.is_floor, link.left, link.right) for link in listed], "unranked": unranked}


def _ranking(comparison: ComparisonData, profile: Profile) -> _Ranking:
    margins = comparison.margins.get(profile.id)
    if profile.best is None or margins is None:
        return _Ranking([], 0)
    best = comparison.documents[profile.id][profile.best]
    is_priced = links_of(comparison.problems[profile.id], best.clusters or [])
    known = [
        _Link(margin, profile.optimum is None or not is_proved, not is_priced[pair], *pair)
        for pair, margin, is_proved in margins.with_others()
        if pair in is_priced and (is_proved or margin > 0)
    ]
    return _Ranking(sorted(link for link in known if math.isfinite(link.margin)), len(is_priced) - len(known))
