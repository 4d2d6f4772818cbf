"""The rows of a comparison, fresh or read back from its folder, and their totals."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

from coref_opt.comparison.link_margins import DocumentMargins
from coref_opt.comparison.rows import Row, Solved, cheapest, optimum
from coref_opt.comparison.settings import Settings
from coref_opt.comparison.totals import Totals
from coref_opt.problem.problem import Problem


class ComparisonData:
    """One row for each document and solver. `problems` may be a function, which loads them when first needed."""

    def __init__(
        self,
        settings: Settings,
        documents: Mapping[str, Mapping[str, Row]],
        problems: Mapping[str, Problem] | Callable[[], Mapping[str, Problem]],
        margins: Mapping[str, DocumentMargins] | None = None,
    ) -> None:
        self.settings, self.documents, self._problems = settings, documents, problems
        self.margins = margins or {}

    @property
    def solvers(self) -> tuple[str, ...]:
        """The names of the solvers and of the outside answers."""
        return self.settings.solvers

    @property
    def problems(self) -> Mapping[str, Problem]:
        """The problems by id, under the run's objective and threshold."""
        if callable(self._problems):
            self._problems = self._problems()
        return self._problems

    @cached_property
    def lone_problem(self) -> Problem | None:
        """The run's only problem if that has names, and so is taken by its parts."""
        if len(self.documents) != 1:
            return None
        [document] = self.documents
        problem = self.problems[document]
        return None if problem.names is None else problem

    @cached_property
    def optima(self) -> dict[str, float | None]:
        """Each document's optimum, or None if no solver proved one."""
        return {document: optimum(rows.values()) for document, rows in self.documents.items()}

    @cached_property
    def totals(self) -> dict[str, Totals]:
        """Each solver's figures over all documents.

        They are `documents`, `statuses` (a count of each), `at_optimum`, `proved`, `cost`, `gap`, `relative_gap`,
        `gap_lower`, `gap_upper`, `seconds`, `uncompiled` (a count of rows) and `scores`. `gap` covers `with_gap`
        documents, whose optima add up to `optimum`.
        """
        totals = {solver: Totals() for solver in self.solvers}
        for row in self:
            totals[row.solver].add(row)
        return totals

    def cheapest_clusterings(self) -> Iterator[Solved]:
        """Yield each document's cheapest consistent clustering, if it has one."""
        for document, rows in self.documents.items():
            if best := cheapest(rows.values()):
                yield Solved(self.problems[document], best, best.clusters or [])

    def to_dict(self) -> dict[str, Any]:
        """Return the totals as `summary.json` holds them."""
        return {
            "version": self.settings.version,
            "documents": len(self.documents),
            "proved": sum(optimum is not None for optimum in self.optima.values()),
            "totals": {solver: totals.to_dict() for solver, totals in self.totals.items()},
        }

    def __iter__(self) -> Iterator[Row]:
        for rows in self.documents.values():
            yield from rows.values()

    def __len__(self) -> int:
        return len(self.documents) * len(self.solvers)
