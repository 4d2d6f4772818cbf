"""The library's `compare`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path

from coref_opt.comparison.defaults import DEFAULT_SOLVERS
from coref_opt.comparison.plan import Plan, SolverSpec
from coref_opt.comparison.results import Comparison
from coref_opt.comparison.sources import GivenProblems, Source
from coref_opt.problem.problem import Problem
from coref_opt.solvers.registry import DEFAULT_TIME_LIMIT
from coref_opt.storage.folder import is_result_file
from coref_opt.textfile import AnyPath
from coref_opt.workers.dispatch import Workers
from coref_opt.workers.run import finished_run


def compare(
    problems: Iterable[Problem] | AnyPath,
    solvers: Iterable[SolverSpec] = DEFAULT_SOLVERS,
    *,
    objective: str | None = None,
    threshold: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    singletons: str = "drop",
    answers: Mapping[str, AnyPath] | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Comparison:
    """Run every solver on every problem, and measure each against the optimum and the key.

    `problems` may also be a file or folder, as on the command line. A solver is a name or a function from
    a `Problem` to clusters; `exact` is added if none can prove an optimum. `answers` names the files of
    outside systems. `objective` and `threshold` replace the problems' own.

    The work is done in this process, or in `jobs` worker processes, or on an `executor`, of whose workers
    `jobs` are then kept busy. With `out`, results are saved to that folder as they come, and the same call
    goes on where it stopped.

    >>> problem = Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)], id="doc")
    >>> def singletons(problem):
    ...     return []
    >>> compare([problem], [singletons]).rows
    [<Row 'doc', singletons: feasible, cost 1.7, gap 0.8>, <Row 'doc', exact: optimal, cost 0.9, gap 0.0>]
    """
    plan, workers = Plan(solvers, answers or {}, time_limit, singletons), Workers(jobs, executor)
    source = _source(problems, objective, threshold)
    folder = None if out is None else Path(out)
    with finished_run(plan, source, workers, folder, overwrite=overwrite, progress=progress) as comparison:
        return comparison


def _source(problems: Iterable[Problem] | AnyPath, objective: str | None, threshold: float | None) -> Source:
    if not isinstance(problems, str | os.PathLike):
        return GivenProblems(problems, objective, threshold)
    from coref_opt.inputs.files import InputFiles

    threshold = 0.5 if threshold is None else threshold
    return InputFiles([problems], objective or "positive", threshold, is_no_input=is_result_file)
