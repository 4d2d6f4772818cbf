"""What the separation routines read, and the rows that they write.

Each edge that is not forbidden has a variable, which is 1 if its ends share a cluster. Every row says
Σ coefficient · variable ≤ limit.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.kernels import in_place
from coref_opt.problem.arrays import Ints

ONE = 10**9
"""LP values are passed as whole multiples of 1 / ONE."""

LEAST_VIOLATION = ONE // 10_000


class Point(NamedTuple):
    """An LP solution on a graph's arcs, which are sorted by their other end."""

    starts: Ints
    neighbours: Ints
    variable: Ints  # NONE for a forbidden arc
    joined: Ints  # from 0 to ONE


class Rows(NamedTuple):
    """Rows in compressed form. A variable may stand in a row more than once, and NONE stands for 0."""

    used: Ints  # how many rows are finished, and how many entries written
    starts: Ints
    limits: Ints
    variables: Ints
    coefficients: Ints


def empty_rows(capacity: int, nodes: int) -> Rows:
    count, starts, limits = (np.zeros(size, np.int64) for size in (2, capacity + 1, capacity))
    # However few the rows, there is room for a cycle through every node.
    return Rows(count, starts, limits, *np.empty((2, 16 * capacity + nodes + 1000), np.int64))


@in_place
def is_full(rows: Rows) -> bool:
    return bool(rows.used[0] == len(rows.limits) or rows.used[1] == len(rows.variables))


@in_place
def add_term(rows: Rows, variable: int, coefficient: int) -> None:
    if not is_full(rows):
        rows.variables[rows.used[1]], rows.coefficients[rows.used[1]] = variable, coefficient
        rows.used[1] += 1


@in_place
def end_row(rows: Rows, limit: int) -> None:
    """Finish the row, unless the buffer has filled up under it."""
    if not is_full(rows):
        rows.limits[rows.used[0]] = limit
        rows.used[0] += 1
        rows.starts[rows.used[0]] = rows.used[1]
