"""Keeping to a deadline by counting work, so that the clock is read neither too often nor too seldom.

A look at the clock costs about a microsecond, and one step of a loop may take a hundredth of that, or a pass over the
whole graph. So each step reports its *work*: about the number of arcs and nodes that it has read.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, inner
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.graph import Graph
from coref_opt.solvers.primitives import filled

_WORK_BETWEEN_CLOCK_READS = 250_000  # about a millisecond
_MOST_ARCS_OF_SMALL_GRAPH = 20_000


class Timer(NamedTuple):
    """A deadline, with the work that is left until the clock is read again."""

    deadline: float
    work_left: Ints  # one cell: how much more may be done before the next look at the clock


@inner
def timer_for(graph: Graph, deadline: float) -> Timer:
    """Start a timer. A small graph gets some work for free, so easy components are solved even after the deadline."""
    is_small = len(graph.weights) <= _MOST_ARCS_OF_SMALL_GRAPH
    return Timer(deadline, filled(1, _WORK_BETWEEN_CLOCK_READS if is_small else 0))


@in_place
def spend(timer: Timer, work: int) -> None:
    """Report work that was done. It brings the next look at the clock nearer."""
    timer.work_left[0] -= work


@in_place
def is_overdue(timer: Timer) -> bool:
    """Tell whether to give up. Once that is so, it stays so."""
    if timer.work_left[0] > 0:
        return False
    if is_past(timer.deadline):
        return True
    timer.work_left[0] = _WORK_BETWEEN_CLOCK_READS
    return False
