"""One large problem on many workers: each solver has one row and one time limit, but a task for each share."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from coref_opt.comparison.disk_mapping import unpack
from coref_opt.comparison.rows import Row
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Result, Status
from coref_opt.solvers.registry import Solver
from coref_opt.solvers.shares import Share, combined, shares_of
from coref_opt.workers.dispatch import Workers
from coref_opt.workers.tasks import Task, Work, attempt

_RESERVE = 0.2  # of the time limit, set aside for the shares in equal amounts, so that a hard one starves no other


class _Worker(threading.local):
    """Each worker keeps the time limit by its own clock. Only it knows how many shares have come its way."""

    def __init__(self) -> None:
        self.seconds: defaultdict[UUID, float] = defaultdict(float)  # by run of a solver


_worker = _Worker()


class _Solved(NamedTuple):
    name: str
    share: int
    result: Result  # Its `seconds` include those of the worker's earlier shares.


@dataclass(frozen=True, eq=False, repr=False)
class _ShareTask:
    """One solver on one share."""

    name: str
    solver: Solver
    run_id: UUID
    share: int
    keywords: dict[str, Any]
    deadline: float  # in the seconds that the worker has spent on this run
    least_seconds: float

    def run(self) -> _Solved:
        time_limit = max(self.deadline - _worker.seconds[self.run_id], self.least_seconds)
        result = attempt(self.solver, Problem(**self.keywords), time_limit)
        _worker.seconds[self.run_id] += result.seconds
        return _Solved(self.name, self.share, replace(result, seconds=_worker.seconds[self.run_id]))

    def failed(self, message: str, seconds: float) -> _Solved:
        return _Solved(self.name, self.share, Result(Status.ERROR, seconds=seconds, message=message))


def run_in_shares(tasks: Sequence[Task], workers: Workers) -> Generator[Row]:
    """Yield the rows of `tasks`, which are all on one problem. A solver that needs it whole gets it whole."""
    if not any(map(_takes_shares, tasks)):
        yield from workers.run(tasks)
        return
    # The problem is unpacked before and after, so that it takes no memory here while the workers need it.
    shares = shares_of(unpack(tasks[0].packed_problem))
    by_name = {task.name: task for task in tasks}
    results: defaultdict[str, dict[int, Result]] = defaultdict(dict)
    with closing(workers.run(_work(tasks, shares, workers))) as finished:
        for value in finished:
            if isinstance(value, Row):
                yield value
            else:
                results[value.name][value.share] = value.result
    problem = unpack(tasks[0].packed_problem)
    for name, by_share in results.items():
        result = combined(problem, shares, [by_share[share] for share in range(len(shares))])
        yield by_name[name].row(problem, result, result.clusters or [])


def _takes_shares(task: Task) -> bool:
    return isinstance(task.solver, Solver) and task.solver.works_by_parts


def _work(tasks: Sequence[Task], shares: Sequence[Share], workers: Workers) -> Iterator[Work[Row | _Solved]]:
    """Yield the whole problems first, since they take longest."""
    for task in sorted(tasks, key=_takes_shares):
        if shares and _takes_shares(task):
            yield from _share_tasks(task, shares, workers)
        else:
            yield task


def _share_tasks(task: Task, shares: Sequence[Share], workers: Workers) -> Iterator[_ShareTask]:
    """A share may use all the time that is left, less the reserve of the shares after it."""
    assert isinstance(task.solver, Solver)
    order = list(range(len(shares)))
    # Several workers end soonest if the largest part starts first. A lone one leaves it the most time if it is last.
    if workers in (Workers(), Workers(jobs=1)):
        order.reverse()
    run_id = uuid4()
    reserve = _RESERVE / len(shares)
    for started, share in enumerate(order, 1):
        deadline = task.time_limit * (1 - reserve * (len(shares) - started))
        yield _ShareTask(
            task.name, task.solver, run_id, share, shares[share].keywords, deadline, task.time_limit * reserve
        )
