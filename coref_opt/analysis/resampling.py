"""The paired bootstrap and the paired permutation test, for any figure that is made from summed counts.

A table has a row for each document and a column for each count. Sums come back with the counts along the
first axis, so that one formula serves the observed sums and all the resampled ones. Of one large problem, the parts
take the place of the documents.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from coref_opt.problem.arrays import Floats

RESAMPLES = 10_000
CONFIDENCE = 0.95
SEED = 0

_CELLS_AT_ONCE = 2**18
_RESAMPLES_AT_ONCE = 500
_ROUNDING = 1e-12

Statistic: TypeAlias = Callable[..., Any]


class Estimate(NamedTuple):
    """A figure with its 95% interval and, if it is a difference, the p-value of its test.

    One document gives no interval.
    """

    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None

    @property
    def is_significant(self) -> bool:
        """Whether the interval leaves out 0 and the test agrees. With few documents only the test holds."""
        if self.low is None or self.high is None or self.p is None:
            return False
        return self.p < round(1 - CONFIDENCE, 6) and (self.low > 0 or self.high < 0)

    def times(self, factor: float) -> Estimate:
        low, high = (None if end is None else factor * end for end in (self.low, self.high))
        return Estimate(factor * self.value, low, high, self.p)


class Sums(NamedTuple):
    """One table's column sums: as observed, in each resample, and over the documents that each swap takes."""

    documents: int
    observed: Floats
    resampled: Floats
    swapped: Floats
    is_exhaustive: bool
    of_parts: bool  # The rows were the parts of one problem.


def resample(
    tables: Sequence[Floats], *, of_parts: bool = False, resamples: int = RESAMPLES, seed: int = SEED
) -> list[Sums]:
    """Sum tables of the same documents under the same random draws, which is what pairs them."""
    joined = np.hstack(tables).astype(np.float64)
    documents = len(joined)
    is_exhaustive = documents < resamples.bit_length()
    swaps = [_all_swaps(documents)] if is_exhaustive else _random_swaps(documents, resamples, seed)
    sums = (
        joined.sum(axis=0),
        _weighted_sums(joined, _draws(documents, resamples, seed), resamples),
        _weighted_sums(joined, swaps, 2**documents if is_exhaustive else resamples),
    )
    cuts = np.cumsum([table.shape[1] for table in tables])[:-1]
    by_table = zip(*(np.split(each, cuts) for each in sums), strict=True)
    return [Sums(documents, observed, drawn, swapped, is_exhaustive, of_parts) for observed, drawn, swapped in by_table]


def interval(statistic: Statistic, *sums: Sums) -> Estimate:
    """Return `statistic` of the sums, with the percentile interval of the bootstrap."""
    value = float(statistic(*(part.observed for part in sums)))
    if sums[0].documents < 2:
        return Estimate(value)
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile(statistic(*(part.resampled for part in sums)), [tail, 1 - tail])
    return Estimate(value, float(low), float(high))


def difference(statistic: Statistic, first: Sums, second: Sums) -> Estimate:
    """Return `statistic` of `first` less that of `second`, with its interval and two-sided p-value."""
    return differences([statistic], first, second)[0]


def differences(statistics: Iterable[Statistic], first: Sums, second: Sums) -> list[Estimate]:
    moved = second.swapped - first.swapped
    permuted = first.observed[:, None] + moved, second.observed[:, None] - moved
    # A random sample of swaps counts the observed one too, so that p is never 0.
    own = 0 if first.is_exhaustive else 1

    def tested(statistic: Statistic) -> Estimate:
        estimate = interval(lambda one, other: statistic(one) - statistic(other), first, second)
        by_chance = np.abs(statistic(permuted[0]) - statistic(permuted[1]))
        as_large = int(np.sum(by_chance >= abs(estimate.value) * (1 - _ROUNDING) - _ROUNDING))
        return estimate._replace(p=(as_large + own) / (len(by_chance) + own))

    return list(map(tested, statistics))


def _weighted_sums(table: Floats, batches: Iterable[Floats], count: int) -> Floats:
    sums, start = np.empty((table.shape[1], count)), 0
    for weights in batches:
        sums[:, start : start + len(weights)] = table.T @ weights.T
        start += len(weights)
    return sums


def _draws(documents: int, resamples: int, seed: int) -> Iterator[Floats]:
    """Yield, a batch at a time, how often each resample draws each document."""
    generator = np.random.default_rng([seed, 0])
    for size in _batches(documents, resamples):
        cells = generator.integers(documents, size=(size, documents)) + documents * np.arange(size)[:, None]
        yield np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape).astype(np.float64)


def _random_swaps(documents: int, resamples: int, seed: int) -> Iterator[Floats]:
    generator = np.random.default_rng([seed, 1])
    for size in _batches(documents, resamples):
        yield generator.integers(2, size=(size, documents), dtype=np.bool_).astype(np.float64)


def _all_swaps(documents: int) -> Floats:
    return ((np.arange(2**documents)[:, None] >> np.arange(documents)) & 1).astype(np.float64)


def _batches(documents: int, resamples: int) -> Iterator[int]:
    step = min(max(1, _CELLS_AT_ONCE // documents), _RESAMPLES_AT_ONCE)
    return (min(step, resamples - start) for start in range(0, resamples, step))
