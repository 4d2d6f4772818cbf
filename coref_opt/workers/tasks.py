"""The units of work. Each carries all that it needs, so it can run anywhere."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol, TypeVar

from msgspec.structs import replace

from coref_opt.answers.answers import Answer
from coref_opt.comparison.disk_mapping import unpack
from coref_opt.comparison.link_margins import DocumentMargins, other_margins
from coref_opt.comparison.rows import Row
from coref_opt.compiling.clock import now
from coref_opt.metrics.scores import score_clusters
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Result, Status, judge
from coref_opt.solvers.alternatives.margins import margins
from coref_opt.solvers.registry import Solver

_MAX_MESSAGE = 1000

Value_co = TypeVar("Value_co", covariant=True)


class Work(Protocol[Value_co]):
    def run(self) -> Value_co: ...

    def failed(self, message: str, seconds: float) -> Value_co:
        """Return what stands for the value if the work took its process down with it."""


@dataclass(frozen=True, eq=False, repr=False)
class Call:
    """A function with its argument. The value comes with the number, as calls may finish in any order."""

    number: int
    function: Callable[[Any], Any]
    argument: Any

    def run(self) -> tuple[int, Any]:
        return self.number, self.function(self.argument)

    def failed(self, message: str, seconds: float) -> NoReturn:
        raise ChildProcessError(f"{message}; fewer jobs would need less memory")


@dataclass(frozen=True)
class Task:
    """One solver on one document."""

    name: str
    solver: Solver | Answer | None  # None where an outside system gave no answer
    packed_problem: bytes  # unpacked anew for each solver, so that none gains from what another cached
    time_limit: float
    singletons: str

    def run(self) -> Row:
        problem = unpack(self.packed_problem)
        if self.solver is None:
            return self.row(problem, Result(Status.UNKNOWN, message="no answer for this document"), [])
        if isinstance(self.solver, Answer):
            row = self.row(problem, judge(problem, self.solver.clusters), self.solver.response)
            return replace(row, unpriced=self.solver.unpriced)
        result = attempt(self.solver, problem, self.time_limit)
        return self.row(problem, result, result.clusters or [])

    def failed(self, message: str, seconds: float) -> Row:
        result = Result(Status.ERROR, seconds=seconds, message=message)
        return self.row(unpack(self.packed_problem), result, [])

    def row(self, problem: Problem, result: Result, response: Iterable[Iterable[int]]) -> Row:
        key = problem.gold
        return Row(
            id=problem.id,
            solver=self.name,
            objective=problem.objective,
            threshold=problem.threshold,
            status=result.status,
            message=result.message,
            clusters=result.clusters,
            proved_clusters=result.proved_clusters,
            cost=result.cost,
            bound=result.bound,
            seconds=result.seconds,
            uncompiled=result.uncompiled,
            scores=None if key is None else score_clusters(key, problem.labelled(response), singletons=self.singletons),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Let lambdas and a notebook's functions travel too, whatever pickler the executor uses."""
        import cloudpickle

        return _restore, (cloudpickle.dumps(vars(self)),)


def _restore(pickled: bytes) -> Task:
    import cloudpickle

    return Task(**cloudpickle.loads(pickled))


def attempt(solver: Solver, problem: Problem, time_limit: float) -> Result:
    """Run a solver. If it fails, the result says why."""
    start = time.perf_counter()
    try:
        return solver.run(problem, time_limit)
    except (Exception, SystemExit) as error:
        message = f"{type(error).__name__}: {error}".removesuffix(": ")[:_MAX_MESSAGE]
        writable = message.encode(errors="backslashreplace").decode()
        return Result(Status.ERROR, seconds=time.perf_counter() - start, message=writable)


@dataclass(frozen=True)
class MarginTask:
    """The margins of one document. Its value comes with the id, and is a message if the work failed."""

    id: str
    packed_problem: bytes
    best_clusters: list[list[int]]
    time_limit: float

    def run(self) -> tuple[str, DocumentMargins | str]:
        problem = unpack(self.packed_problem)
        deadline = now() + self.time_limit
        default = margins(problem, time_limit=self.time_limit)
        others = other_margins(problem, self.best_clusters, default, deadline - now())
        return self.id, DocumentMargins(default, others)

    def failed(self, message: str, seconds: float) -> tuple[str, DocumentMargins | str]:
        return self.id, message
