"""`compare`, `read_results` and the `Comparison` that they return."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from coref_opt.analysis.summary import analyse
from coref_opt.analysis.wording import counted
from coref_opt.comparison.defaults import DEFAULT_SOLVERS
from coref_opt.comparison.disk_mapping import DiskMapping
from coref_opt.comparison.plan import Plan, SolverSpec
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import COLUMNS, Row, cells, response_of
from coref_opt.comparison.sources import GivenProblems, Source
from coref_opt.evaluation.responses import Response
from coref_opt.metrics.scores import DivisibleScores
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.problem import Problem
from coref_opt.report.terminal import summary_text
from coref_opt.solvers.registry import DEFAULT_TIME_LIMIT
from coref_opt.storage.folder import ResultFolder, is_result_file
from coref_opt.storage.margins_file import read_margins
from coref_opt.storage.resuming import saved_run
from coref_opt.workers.dispatch import Workers
from coref_opt.workers.run import Earlier, Run

if TYPE_CHECKING:
    import pandas


class Comparison(ComparisonData):
    """One row for each document and solver. Iterate over it for the rows; print it for the summary.

    Only `compare` and `read_results` make one. Beside the properties and methods below, it has:

    - `documents[id][solver]`: a row. Its attributes are `id`, `solver`, `objective` and `threshold`; those of a
      `Result`; `gap` and `relative_gap` to the optimum, or None unless that is proved and the clustering is
      consistent; `gap_lower` and `gap_upper`, between which the gap lies in any case; and `scores` against the
      key, or None.
    - `margins[id]`: what the function `margins` returns, if the run was asked for them.
    - `settings`: what `settings.json` holds, such as `objective`, `threshold`, `time_limit` and `singletons`.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        if problem := self.lone_problem:
            rows = self.documents[problem.id]
            self.documents = {problem.id: {name: self._divisible(row, problem) for name, row in rows.items()}}

    def _divisible(self, row: Row, problem: Problem) -> Row:
        """Let `paired_difference` take the row's scores by their parts."""
        if row.scores is None or problem.gold is None:
            return row
        response = problem.labelled(response_of(row, problem))
        return replace(row, scores=DivisibleScores.of(row.scores, problem.gold, response, self.settings.singletons))

    @cached_property
    def rows(self) -> list[Row]:
        """All rows at once, by document and then by solver."""
        return list(self)

    def statistics(self, *, optima: int | None = None) -> dict[str, Any]:
        """Return the rest of `summary.json`: its intervals, tests and analyses.

        The keys are `resampling`, `intervals`, `differences`, `causes`, `ties` and `by_document`. With `optima`,
        that many are drawn at random for each document, and `spread` tells how far F varies over them.
        """
        return analyse(self, optima).to_dict()

    def to_pandas(self) -> pandas.DataFrame:
        """Return the rows as a frame, with the columns of `results.csv` and the clusters."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_pandas needs pandas: pip install pandas") from error
        return pandas.DataFrame([[*cells(row), row.clusters] for row in self], columns=[*COLUMNS, "clusters"])

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.solvers)} on {counted(len(self.documents))}>"

    def __str__(self) -> str:
        return summary_text(self)

    def _repr_html_(self) -> str:
        from coref_opt.report.notebook import notebook_html

        return notebook_html(self)


def compare(
    problems: Iterable[Problem] | AnyPath,
    solvers: Iterable[SolverSpec] = DEFAULT_SOLVERS,
    *,
    objective: str | None = None,
    threshold: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    singletons: str = "drop",
    answers: Mapping[str, Response] | None = None,
    margins: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Comparison:
    """Run every solver on every problem, and measure each against the optimum and the key.

    - `problems`: `Problem`s with distinct ids, or a file or folder, as on the command line.
    - `solvers`: names such as `"beam:width=4"`, or functions from a `Problem` to clusters. `exact` is added if
      none can prove an optimum.
    - `objective`, `threshold`: replace the problems' own, which must otherwise agree; see `Problem`.
    - `time_limit`: seconds for each document and solver.
    - `singletons`: `"drop"` or `"keep"` entities of one mention when scoring, in key and response.
    - `answers`: by a name of your choice, an outside system's output to compare too: a file, a folder, documents,
      `{id: clusters}`, or a label table as a file or a data frame.
    - `margins`: also find each document's default `margins`, within `time_limit`.
    - `jobs`: the number of worker processes, which also train a corpus's folds. By default all is done in this one.
    - `executor`: a `concurrent.futures.Executor` to work on instead, of whose workers `jobs` are kept busy.
    - `out`: a folder to which results are saved as they come. The same call goes on where it stopped.
    - `overwrite`: replace the earlier results in `out`. Without it, those of another run are refused.
    - `progress`: show progress on standard error.

    Return a `Comparison`. Bad input raises `InputError`; a solver that fails gets a row of status `error`.

    >>> problem = Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)], id="doc")
    >>> def singletons(problem):
    ...     return []
    >>> compare([problem], [singletons]).rows
    [<Row 'doc', singletons: feasible, cost 1.7, gap 0.8>, <Row 'doc', exact: optimal, cost 0.9, gap 0.0>]
    """
    plan, workers = Plan(solvers, answers or {}, time_limit, singletons, margins), Workers(jobs, executor)
    source = _source(problems, objective, threshold)
    if out is not None:
        with saved_run(plan, source, workers, Path(out), overwrite=overwrite, progress=progress) as saved:
            return Comparison(saved.settings, saved.documents, saved.problems, saved.margins)
    run = Run(plan, source, Earlier(), workers, progress)
    for _ in chain(run.solve(), run.find_margins()):
        pass
    return Comparison(run.settings, run.documents(), run.problems, run.margins())


def read_results(folder: AnyPath) -> Comparison:
    """Return the `Comparison` that `compare` saved in `folder`, its `out`.

    Of an unfinished run, the finished documents are read, with an `InputWarning`. A folder that has none, or
    is damaged, raises `InputError`.
    """
    stored = ResultFolder(Path(folder))
    settings, documents = stored.read_finished()
    found = DiskMapping(read_margins(stored.path))
    margins = DiskMapping((document, found[document]) for document in documents if document in found)
    return Comparison(settings, documents, partial(stored.problems_by_id, settings, documents), margins)


def _source(problems: Iterable[Problem] | AnyPath, objective: str | None, threshold: float | None) -> Source:
    if not isinstance(problems, str | os.PathLike):
        return GivenProblems(problems, objective, threshold)
    from coref_opt.inputs.files import InputFiles

    threshold = 0.5 if threshold is None else threshold
    return InputFiles([problems], objective, threshold, is_no_input=is_result_file)
