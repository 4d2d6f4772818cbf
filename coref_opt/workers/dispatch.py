"""Handing tasks to whatever runs them, a few at a time."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from coref_opt.plumbing.errors import InputError, warn
from coref_opt.workers.pool import WorkerPool
from coref_opt.workers.tasks import Call, Work

Value = TypeVar("Value")
_Submit: TypeAlias = Callable[[Work[Value]], Future[Value]]

ASSUMED_WORKERS = 32
"""An executor does not tell its size."""

# On Windows a wait without a timeout is deaf to Ctrl-C.
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Workers:
    """Who does the work: an executor, or else `jobs` processes of our own, or else this process."""

    jobs: int | None = None
    executor: Executor | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and (type(self.jobs) is not int or self.jobs < 1):
            raise InputError(f"jobs must be a whole number from 1 upward, not {self.jobs!r}")

    @property
    def are_local(self) -> bool:
        return self.executor is None

    def map(self, function: Callable[[Any], Value], arguments: Sequence[Any]) -> list[Value]:
        """Return the function's values in order. A single job is not worth sending the arguments to."""
        workers = Workers() if self == Workers(jobs=1) else self
        with closing(workers.run(Call(number, function, each) for number, each in enumerate(arguments))) as finished:
            values = dict(finished)
        return [values[number] for number in range(len(arguments))]

    def run(self, tasks: Iterable[Work[Value]]) -> Generator[Value]:
        """Yield the tasks' values as they finish. Closing the generator stops the work."""
        if self.executor is not None:
            submit = self.executor.submit
            yield from _run_on(lambda task: submit(_run, task), tasks, self.jobs or ASSUMED_WORKERS)
        elif self.jobs is not None:
            jobs = _within_cores(self.jobs)
            with closing(WorkerPool(jobs)) as pool:
                yield from _run_on(pool.submit, tasks, jobs)
        else:
            yield from map(_run, tasks)


def _run(task: Work[Value]) -> Value:
    return task.run()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _within_cores(jobs: int) -> int:
    cores = usable_cores()
    if jobs > cores:
        warn(f"running {cores} jobs, not {jobs}: more jobs than cores would distort the times")
    return min(jobs, cores)


def _run_on(submit: _Submit[Value], tasks: Iterable[Work[Value]], workers: int) -> Iterator[Value]:
    suspects = []
    for task, future in _finished(submit, iter(tasks), 2 * workers):
        if _lost_its_workers(future):
            suspects.append(task)
        else:
            yield future.result()
    # Dask blames every task that a dying worker held, so a suspect is judged by a run on its own.
    for task, future in _finished(submit, iter(suspects), 1):
        if _lost_its_workers(future):
            yield task.failed("every worker that ran it died: it crashed or ran out of memory", 0.0)
        else:
            yield future.result()


def _lost_its_workers(future: Future[Value]) -> bool:
    # By name, since Dask may not be installed.
    return type(future.exception()).__name__ == "KilledWorker"


def _finished(
    submit: _Submit[Value], tasks: Iterator[Work[Value]], window: int
) -> Iterator[tuple[Work[Value], Future[Value]]]:
    """Yield tasks as they finish, with no more than `window` of them in memory."""
    running: dict[Future[Value], Work[Value]] = {}
    try:
        while True:
            for task in islice(tasks, window - len(running)):
                running[submit(task)] = task
            if not running:
                return
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                yield running.pop(future), future
    finally:
        for future in running:
            future.cancel()
