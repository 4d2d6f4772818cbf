"""Recall, precision and F from numerators and denominators.

The formulas have no branches, so they hold for NumPy arrays of counts as they do for numbers.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, repr=False)
class Counts:
    """One metric's counts. A share of nothing is 0, as in scorer.pl."""

    recall_numerator: float = 0
    recall_denominator: float = 0
    precision_numerator: float = 0
    precision_denominator: float = 0

    @property
    def counts(self) -> tuple[float, ...]:
        return (self.recall_numerator, self.recall_denominator, self.precision_numerator, self.precision_denominator)

    @property
    def recall(self) -> float:
        return _share(self.recall_numerator, self.recall_denominator)

    @property
    def precision(self) -> float:
        return _share(self.precision_numerator, self.precision_denominator)

    @property
    def f1(self) -> float:
        return _share(2 * self.recall * self.precision, self.recall + self.precision)

    def __repr__(self) -> str:
        return f"Counts{self.counts}"


@dataclass(frozen=True, slots=True)
class BlancCounts:
    """BLANC's counts. Its figures are means over the kinds of link that the key has, as in scorer.pl."""

    coreference: Counts = Counts()
    non_coreference: Counts = Counts()

    @property
    def counts(self) -> tuple[float, ...]:
        return self.coreference.counts + self.non_coreference.counts

    @property
    def recall(self) -> float:
        return self._mean(self.coreference.recall, self.non_coreference.recall)

    @property
    def precision(self) -> float:
        return self._mean(self.coreference.precision, self.non_coreference.precision)

    @property
    def f1(self) -> float:
        return self._mean(self.coreference.f1, self.non_coreference.f1)

    def _mean(self, of_coreference: float, of_non_coreference: float) -> float:
        # A kind that the key lacks has no correct link, so its figures are 0 already.
        kinds = sum(links.recall_denominator > 0 for links in (self.coreference, self.non_coreference))
        return _share(of_coreference + of_non_coreference, kinds)


def _share(part: float, whole: float) -> float:
    return part / (whole + (whole == 0))
