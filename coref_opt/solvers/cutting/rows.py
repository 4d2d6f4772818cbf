"""What the separation routines read, and the rows that they write.

Each edge that is not forbidden has a variable, which is 1 if its ends share a cluster. Every row says
Σ coefficient · variable ≤ limit.

To *separate* is to find rows that hold for every clustering, but not for an LP solution.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.kernels import in_place
from coref_opt.problem.arrays import Ints

ONE = 10**9
"""LP values are passed as whole multiples of 1 / ONE."""

LEAST_VIOLATION = ONE // 10_000

_ROWS = 0
_TERMS = 1
_TERMS_PER_ROW = 16  # that a buffer has room for, on average


class Point(NamedTuple):
    """An LP solution on a graph's arcs. Node u has those from starts[u] up to starts[u + 1], sorted by neighbour."""

    starts: Ints
    neighbours: Ints
    variable: Ints  # NONE for a forbidden arc
    joined: Ints  # from 0 to ONE


class Rows(NamedTuple):
    """A buffer of rows. Row r has the terms from starts[r] up to starts[r + 1].

    A variable may stand in a row more than once, and NONE stands for 0. The terms after the last finished row are
    the *open row*. A full buffer takes nothing more, so a row that did not fit is never finished.
    """

    used: Ints  # how many rows are finished, and how many terms written; an array, so that kernels can change it
    starts: Ints
    limits: Ints
    variables: Ints
    coefficients: Ints

    @property
    def finished(self) -> int:
        """The number of finished rows."""
        return int(self.used[_ROWS])


def empty_rows(capacity: int, nodes: int) -> Rows:
    """Return a buffer for up to `capacity` rows. However few those are, a cycle through all `nodes` fits."""
    terms = _TERMS_PER_ROW * capacity + nodes + 1000
    return Rows(
        used=np.zeros(2, np.int64),
        starts=np.zeros(capacity + 1, np.int64),
        limits=np.zeros(capacity, np.int64),
        variables=np.empty(terms, np.int64),
        coefficients=np.empty(terms, np.int64),
    )


@in_place
def is_full(rows: Rows) -> bool:
    """Tell whether the buffer has no room for another row, or none for another term."""
    return bool(rows.used[_ROWS] == len(rows.limits) or rows.used[_TERMS] == len(rows.variables))


@in_place
def terms_written(rows: Rows) -> int:
    """Count the terms of the finished rows and of the open one."""
    return int(rows.used[_TERMS])


@in_place
def add_term(rows: Rows, variable: int, coefficient: int) -> None:
    """Add a term to the open row, unless the buffer is full."""
    if not is_full(rows):
        term = rows.used[_TERMS]
        rows.variables[term] = variable
        rows.coefficients[term] = coefficient
        rows.used[_TERMS] = term + 1


@in_place
def end_row(rows: Rows, limit: int) -> None:
    """Finish the open row, unless the buffer has filled up under it."""
    if not is_full(rows):
        row = rows.used[_ROWS]
        rows.limits[row] = limit
        rows.starts[row + 1] = rows.used[_TERMS]
        rows.used[_ROWS] = row + 1


@in_place
def take_back_terms(rows: Rows, kept: int) -> None:
    """Forget all but the first `kept` terms, which must include those of the finished rows."""
    rows.used[_TERMS] = kept
