"""A table and its cells, in a form that text, HTML, LaTeX and Markdown all draw."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from coref_opt.analysis.resampling import Estimate
from coref_opt.analysis.wording import NOTHING, amount, signed

INTERVALS = "Brackets hold 95% intervals of a paired bootstrap over documents."
PART_INTERVALS = "Brackets hold 95% intervals of a paired bootstrap over the parts of the problem."
TESTS = "p is from a paired permutation test, and is not adjusted for the number of comparisons."


class Cell(NamedTuple):
    text: str
    interval: str = ""
    mark: str = ""
    estimate: Estimate | None = None  # in points, for drawing


class Table(NamedTuple):
    name: str
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    labels: int = 1  # the leading columns that hold names, not figures
    plotted: int | None = None  # the column whose intervals the report draws

    def texts(self, escape: Callable[[str], str]) -> list[list[str]]:
        """Return the header and the rows, with each interval beside its figure."""
        rows = [[f"{escape(cell.text + cell.mark)} {cell.interval}".rstrip() for cell in row] for row in self.rows]
        return [[escape(title) for title in self.header], *rows]


def tested(change: Estimate | None) -> Iterable[Cell]:
    return points(change, signed), p_cell(change)


def p_cell(change: Estimate | None) -> Cell:
    if change is None or change.p is None or change.low is None:
        return Cell(NOTHING)
    return Cell("<0.001" if change.p < 0.001 else f"{change.p:.3f}")


def points(share: Estimate | None, shown: Callable[[float], str] = amount) -> Cell:
    return estimate_cell(share and share.times(100), shown)


def estimate_cell(estimate: Estimate | None, shown: Callable[[float], str]) -> Cell:
    if estimate is None:
        return Cell(NOTHING)
    value, low, high, _ = estimate
    if low is None or high is None or low == high == 0:
        return Cell(shown(value), estimate=estimate)
    return Cell(shown(value), f"[{shown(low)}, {shown(high)}]", estimate=estimate)
