"""Intervals for each solver's gap and F-scores, and tests between every two solvers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from coref_opt.analysis.profiles import Entry, Profile, are_parts
from coref_opt.analysis.resampling import Estimate, Sums, difference, interval, resample
from coref_opt.analysis.significance import f1_differences, f1_intervals
from coref_opt.comparison.rows import relative
from coref_opt.metrics.scores import listed_metrics
from coref_opt.problem.arrays import Floats
from coref_opt.problem.objectives import UNITS


class Intervals(NamedTuple):
    """One solver's figures. The gaps are those of its `Totals`."""

    gap: Estimate | None
    relative_gap: Estimate | None
    f1: dict[str, Estimate] | None


class Difference(NamedTuple):
    """The first solver's figures less the second's. The gaps are those where both are consistent."""

    first: str
    second: str
    gap: Estimate | None
    f1: dict[str, Estimate] | None


def estimate(profiles: Sequence[Profile], solvers: Sequence[str]) -> tuple[dict[str, Intervals], list[Difference]]:
    pairs = list(combinations(solvers, 2))
    metrics = listed_metrics(any(profile.has_names for profile in profiles))
    keyed = [profile for profile in profiles if profile.key]
    counts = {}
    if keyed:
        tables = [counts_of(profile.entries[name] for profile in keyed) for name in solvers]
        counts = dict(zip(solvers, resample(tables, of_parts=are_parts(keyed)), strict=True))
    intervals = {
        name: Intervals(gap, relative_gap, f1_intervals(counts[name], metrics) if keyed else None)
        for name, (gap, relative_gap) in zip(solvers, _gap_intervals(profiles, solvers), strict=True)
    }
    contrasts = [
        Difference(first, second, gap, f1_differences(counts[first], counts[second], metrics) if keyed else None)
        for (first, second), gap in zip(pairs, _gap_differences(profiles, pairs), strict=True)
    ]
    return intervals, contrasts


def counts_of(entries: Iterable[Entry | None]) -> Floats:
    return np.vstack([entry.counts for entry in entries if entry and entry.counts is not None])


def _gap_intervals(
    profiles: Sequence[Profile], solvers: Sequence[str]
) -> Iterable[tuple[Estimate | None, Estimate | None]]:
    tables = [np.vstack([_gap_rows(profile, name) for profile in profiles]) for name in solvers]
    for sums in resample(tables):
        gap, optimum, documents = sums.observed.tolist()
        share = relative(gap, optimum)
        total = interval(_first_cost, sums) if documents > 1 else Estimate(gap / UNITS)
        if documents:
            yield total, None if share is None else _relative_gap(share, sums)
        else:
            yield None, None


def _relative_gap(share: float, sums: Sums) -> Estimate:
    gaps, optima, documents = sums.resampled
    if sums.observed[2] < 2 or np.any((optima == 0) & (gaps > 0)):  # The latter makes a share infinite.
        return Estimate(share)
    # A resample without any of the solver's documents tells nothing.
    informative = sums._replace(resampled=sums.resampled[:, documents > 0])
    return interval(lambda total: total[0] / np.maximum(total[1], 1), informative)


def _gap_rows(profile: Profile, solver: str) -> Floats:
    """Return the gap, the optimum and a 1; or zeros, if the solver has no gap here."""
    if profile.entries[solver].gap is None or profile.best is None:
        return np.zeros((profile.batches, 3))
    optimum = _units(profile.entries[profile.best])
    return np.column_stack([_units(profile.entries[solver]) - optimum, optimum, np.ones(profile.batches)])


def _gap_differences(profiles: Sequence[Profile], pairs: Sequence[tuple[str, str]]) -> list[Estimate | None]:
    """Gaps differ as costs do, so this needs no proved optimum."""
    tables = [
        np.vstack([_excess_rows(profile, one, other) for profile in profiles])
        for pair in pairs
        for one, other in (pair, pair[::-1])
    ]
    sums = resample(tables) if pairs else []
    return [_gap_difference(first, second) for first, second in zip(sums[::2], sums[1::2], strict=True)]


def _gap_difference(first: Sums, second: Sums) -> Estimate | None:
    """A difference that covers one document has no interval and no test, however many documents the run has."""
    documents = first.observed[1]
    if not documents:
        return None
    contrast = difference(_first_cost, first, second)
    return contrast if documents > 1 else Estimate(contrast.value)


def _excess_rows(profile: Profile, one: str, other: str) -> Floats:
    """Return what one solver pays above the other, and a 1; or zeros, unless both are consistent."""
    own = profile.entries[one]
    others = profile.entries[other]
    if not (own.is_consistent and others.is_consistent):
        return np.zeros((profile.batches, 2))
    return np.column_stack([np.maximum(_units(own) - _units(others), 0), np.ones(profile.batches)])


def _first_cost(sums: Floats) -> Floats:
    cost: Floats = sums[0] / UNITS
    return cost


def _units(entry: Entry) -> Floats:
    """Return the cost in millionths, for each row of a table."""
    if entry.batch_costs is not None:
        return entry.batch_costs
    return np.array([round((entry.cost or 0) * UNITS)], np.float64)
