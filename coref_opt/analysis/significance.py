"""Whether two systems' F-scores differ by more than the choice of documents explains."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from coref_opt.analysis.resampling import (
    RESAMPLES,
    SEED,
    Estimate,
    Statistic,
    Sums,
    difference,
    differences,
    interval,
    resample,
)
from coref_opt.metrics.parts import Parts
from coref_opt.metrics.scores import LABELS, DivisibleScores, Scores
from coref_opt.plumbing.errors import InputError, warn

PerDocument: TypeAlias = Iterable[Scores] | Mapping[str, Scores]


def paired_difference(
    first: PerDocument,
    second: PerDocument,
    *,
    metric: str = "conll",
    resamples: int = RESAMPLES,
    seed: int = SEED,
) -> Estimate:
    """Return the F of `first` less that of `second`, each from its documents' summed counts.

    - `first`, `second`: a result of `score`, or a row's `scores`, for each document, in the same order or by id.
    - `metric`: `muc`, `bcub`, `ceafm`, `ceafe`, `blanc`, `lea`, `mentions`, `pairs` or `conll`.
    - `resamples`, `seed`: the number of random draws for the interval and the test, and their seed.

    The result has the difference as `value` (F runs from 0 to 1), its 95% bootstrap interval `low` to `high`,
    and `p` of a two-sided paired randomisation test. One document gives no interval, unless its mentions have
    names: then its parts are resampled, for every metric but `blanc`.

    >>> from coref_opt import score
    >>> right, wrong = score([[0, 1, 2]], [[0, 1, 2]]), score([[0, 1, 2]], [[0], [1], [2]])
    >>> paired_difference([right] * 6, [wrong] * 6, metric="muc")
    Estimate(value=1.0, low=1.0, high=1.0, p=0.03125)
    """
    if resamples < 1:
        raise InputError(f"resamples must be at least 1, not {resamples!r}")
    return f1_difference(metric, *resample_scores(_paired(first, second), resamples=resamples, seed=seed))


def resample_scores(systems: Sequence[Sequence[Scores]], *, resamples: int = RESAMPLES, seed: int = SEED) -> list[Sums]:
    """Resample the systems' documents or, if each has only the one large problem, its parts."""
    lone = _lone_scores(systems)
    if not lone:
        tables = [np.array([scores.counts for scores in documents]) for documents in systems]
        return resample(tables, resamples=resamples, seed=seed)
    parts = Parts.of([lone[0].key, *(scores.response for scores in lone)])
    tables = [parts.counts(scores.key, scores.response, scores.singletons) for scores in lone]
    return resample(tables, of_parts=parts.count > 1, resamples=resamples, seed=seed)


def f_score(metric: str) -> Statistic:
    """Return the function from summed counts to this metric's F."""
    return lambda counts: Scores.from_counts(counts).f1(metric)


def f1_interval(metric: str, counts: Sums) -> Estimate:
    return _if_valid(interval(f_score(metric), counts), metric, counts)


def f1_difference(metric: str, first: Sums, second: Sums) -> Estimate:
    return _if_valid(difference(f_score(metric), first, second), metric, first)


def f1_intervals(counts: Sums, metrics: Collection[str] = LABELS) -> dict[str, Estimate]:
    return {metric: f1_interval(metric, counts) for metric in metrics}


def f1_differences(first: Sums, second: Sums, metrics: Collection[str] = LABELS) -> dict[str, Estimate]:
    changes = zip(metrics, differences(map(f_score, metrics), first, second), strict=True)
    return {metric: _if_valid(change, metric, first) for metric, change in changes}


def _lone_scores(systems: Sequence[Sequence[Scores]]) -> list[DivisibleScores]:
    """Return each system's scores if all are of one large problem, the same for all. Otherwise return none."""
    lone = [documents[0] for documents in systems if len(documents) == 1 and isinstance(documents[0], DivisibleScores)]
    if len(lone) < len(systems):
        return []
    if any(scores.key != lone[0].key for scores in lone):
        warn("there is no interval: the systems' keys differ, or name the mentions in different ways")
        return []
    return lone


def _if_valid(estimate: Estimate, metric: str, counts: Sums) -> Estimate:
    """Drop the interval and the test of BLANC over parts, since it counts the pairs between them too."""
    if metric == "blanc" and counts.of_parts:
        return Estimate(estimate.value)
    return estimate


def _paired(first: PerDocument, second: PerDocument) -> tuple[list[Scores], list[Scores]]:
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        if unpaired := first.keys() ^ second.keys():
            raise InputError(f"only one of the two has the document {min(unpaired)!r}")
        second = [second[document] for document in first]
    one, other = (list(side.values() if isinstance(side, Mapping) else side) for side in (first, second))
    if not one or len(one) != len(other):
        raise InputError(f"both need scores for the same documents, but have {len(one)} and {len(other)}")
    return one, other
