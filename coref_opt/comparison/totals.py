"""What one solver's rows add up to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from coref_opt.comparison.rows import Row, relative
from coref_opt.metrics.scores import Scores
from coref_opt.problem.result import Status


@dataclass
class Totals:
    """A solver's figures for the whole run.

    `gap` and `optimum` are sums over the `with_gap` documents: those whose optimum is proved, and on which
    this solver's clustering is consistent. `gap_lower` and `gap_upper` are sums over all on which it is
    consistent. `scores` come from summed counts. `uncompiled` counts the rows whose `seconds` are of plain Python.
    """

    documents: int = 0
    statuses: dict[str, int] = field(default_factory=lambda: {status.value: 0 for status in Status})
    at_optimum: int = 0
    with_gap: int = 0
    cost: float | None = None
    optimum: float | None = None
    gap: float | None = None
    gap_lower: float | None = None
    gap_upper: float | None = None
    seconds: float = 0.0
    uncompiled: int = 0
    scores: Scores | None = None

    @property
    def proved(self) -> int:
        """The documents whose optimum this solver proved itself."""
        return self.statuses[Status.OPTIMAL]

    @property
    def consistent(self) -> int:
        return self.proved + self.statuses[Status.FEASIBLE]

    @property
    def with_cost(self) -> int:
        """The documents of which it has a clustering."""
        return self.consistent + self.statuses[Status.INCONSISTENT]

    @property
    def relative_gap(self) -> float | None:
        return relative(self.gap, self.optimum)

    def add(self, row: Row) -> None:
        self.documents += 1
        self.statuses[row.status] += 1
        self.seconds += row.seconds
        self.uncompiled += row.uncompiled
        self.cost = _plus(self.cost, row.cost)
        if row.scores is not None:
            self.scores = row.scores if self.scores is None else self.scores + row.scores
        if row.is_consistent:
            self.gap_lower = _plus(self.gap_lower, row.gap_lower)
            # No cost is negative, so 0 is a bound where no solver gave one.
            self.gap_upper = _plus(self.gap_upper, row.cost if row.gap_upper is None else row.gap_upper)
        if row.gap is not None and row.cost is not None:
            self.with_gap += 1
            self.at_optimum += row.gap == 0
            self.gap = _plus(self.gap, row.gap)
            self.optimum = _plus(self.optimum, row.cost - row.gap)

    def to_dict(self) -> dict[str, Any]:
        """Return the totals as `summary.json` holds them."""
        scores = None if self.scores is None else self.scores.to_dict()
        return {**vars(self), "proved": self.proved, "relative_gap": self.relative_gap, "scores": scores}


def _plus(total: float | None, cost: float | None) -> float | None:
    """Add costs, keeping them whole millionths."""
    return total if cost is None else round((total or 0.0) + cost, 6)
