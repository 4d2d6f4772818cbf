"""The outcome of `compare`, fresh or read back from its folder."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coref_opt.comparison.disk_mapping import DiskMapping
from coref_opt.comparison.rows import COLUMNS, Row, cells, optimum, with_gaps
from coref_opt.comparison.settings import Settings
from coref_opt.comparison.totals import Totals
from coref_opt.errors import InputError, warn
from coref_opt.problem.problem import Problem
from coref_opt.storage.folder import PROBLEMS, ResultFolder
from coref_opt.textfile import AnyPath

if TYPE_CHECKING:
    import pandas


class Comparison:
    """One row for each document and solver. Iterate over it for the rows; print it for the summary.

    `documents[id][solver]` is a row, `problems[id]` what was solved, `totals[solver]` the sums.
    """

    def __init__(
        self,
        settings: Settings,
        documents: Mapping[str, Mapping[str, Row]],
        problems: Mapping[str, Problem] | ResultFolder,
    ) -> None:
        self.settings, self.documents, self._problems = settings, documents, problems

    @property
    def solvers(self) -> tuple[str, ...]:
        """The names of the solvers and of the outside answers."""
        return self.settings.solvers

    @cached_property
    def rows(self) -> list[Row]:
        """All rows at once, by document and then by solver."""
        return list(self)

    @property
    def problems(self) -> Mapping[str, Problem]:
        """The problems by id, under the run's objective and threshold."""
        if isinstance(self._problems, ResultFolder):
            stored = self._problems.read_problems(self.settings)
            problems = DiskMapping((problem.id, problem) for problem in stored)
            if lost := [document for document in self.documents if document not in problems]:
                raise InputError(f"the problem {lost[0]!r} is missing", self._problems.path / PROBLEMS)
            self._problems = problems
        return self._problems

    @cached_property
    def optima(self) -> dict[str, float | None]:
        """Each document's optimum, or None if no solver proved one."""
        return {document: optimum(rows.values()) for document, rows in self.documents.items()}

    @cached_property
    def totals(self) -> dict[str, Totals]:
        """Each solver's figures over all documents."""
        totals = {solver: Totals() for solver in self.solvers}
        for row in self:
            totals[row.solver].add(row)
        return totals

    def statistics(self) -> dict[str, Any]:
        """Return the intervals, tests and analyses of `summary.json`."""
        statistics: dict[str, Any] = import_module("coref_opt.analysis.summary").summarise(self)
        return statistics

    def to_dict(self) -> dict[str, Any]:
        """Return the totals as `summary.json` holds them."""
        return {
            "version": self.settings.version,
            "documents": len(self.documents),
            "proved": sum(optimum is not None for optimum in self.optima.values()),
            "totals": {solver: totals.to_dict() for solver, totals in self.totals.items()},
        }

    def to_pandas(self) -> pandas.DataFrame:
        """Return the rows as a frame, with the columns of `results.csv` and the clusters."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_pandas needs pandas: pip install pandas") from error
        return pandas.DataFrame([[*cells(row), row.clusters] for row in self], columns=[*COLUMNS, "clusters"])

    def __iter__(self) -> Iterator[Row]:
        for rows in self.documents.values():
            yield from rows.values()

    def __len__(self) -> int:
        return len(self.documents) * len(self.solvers)

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.solvers)} on {len(self.documents)} documents>"

    # The layers above draw a comparison; they are loaded only when one is shown.
    def __str__(self) -> str:
        return str(import_module("coref_opt.report.terminal").summary_text(self))

    def _repr_html_(self) -> str:
        return str(import_module("coref_opt.report.notebook").notebook_html(self))


def read_results(folder: AnyPath) -> Comparison:
    """Read what `compare` wrote to a folder. Of an unfinished run, the finished documents are read."""
    stored = ResultFolder(Path(folder))
    settings = stored.read_settings()
    if settings is None:
        cause = "holds no results of compare" if stored.path.is_dir() else "no such folder"
        raise InputError(cause, folder)
    documents = DiskMapping(
        (document, with_gaps(rows[solver] for solver in settings.solvers))
        for document, rows in stored.read_rows().items()
        if all(solver in rows for solver in settings.solvers)
    )
    if not documents:
        raise InputError("no document is finished yet: run the same compare again", folder)
    if len(documents) < settings.documents:
        warn(f"the run is unfinished: {len(documents)} of {settings.documents} documents are done", folder)
    return Comparison(settings, documents, stored)
