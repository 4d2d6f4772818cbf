"""The scorers by name, with the defaults that suit each.

A class is imported only when it is asked for, since some bring a heavy library with them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from coref_opt.scorers.protocols import MentionDetector, Scorer


def _ib1() -> type[Scorer[Any]]:
    from coref_opt.scorers.memory_based.scorer import Ib1

    return Ib1


def _timbl() -> type[Scorer[Any]]:
    from coref_opt.scorers.memory_based.timbl import Timbl

    return Timbl


def _link_type() -> type[Scorer[Any]]:
    from coref_opt.scorers.song.link_type import LinkType

    return LinkType


def _boosted() -> type[Scorer[Any]]:
    from coref_opt.scorers.boosted.scorer import Boosted

    return Boosted


def _ranker() -> type[Scorer[Any]]:
    from coref_opt.scorers.boosted.ranker import Ranker

    return Ranker


def _maxent_detector() -> type[MentionDetector]:
    from coref_opt.scorers.song.detector import MaxentDetector

    return MaxentDetector


def _boosted_detector() -> type[MentionDetector]:
    from coref_opt.scorers.boosted.detector import BoostedDetector

    return BoostedDetector


class Entry(NamedTuple):
    scorer_class: Callable[[], type[Scorer[Any]]]
    detector_class: Callable[[], type[MentionDetector]]
    constraints: str
    window: int = 3
    default_objective: str | None = None  # that of its problems
    solver: str = "exact"  # this and the rest are `resolve`'s
    objective: str | None = None
    threshold: float = 0.5


SCORERS = {
    "ib1": Entry(_ib1, _maxent_detector, constraints="III"),
    "timbl": Entry(_timbl, _maxent_detector, constraints="III"),
    "link-type": Entry(_link_type, _maxent_detector, constraints="none", window=6, solver="closest-first"),
    "boosted": Entry(_boosted, _boosted_detector, constraints="I", objective="all", threshold=0.3),
    "ranker": Entry(_ranker, _boosted_detector, constraints="none", default_objective="ranking"),
}
