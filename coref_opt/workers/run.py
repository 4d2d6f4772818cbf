"""One run from start to end: what an earlier run left, and what remains to do."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from msgspec.structs import replace

from coref_opt.answers.answers import Answer
from coref_opt.comparison.disk_mapping import DiskMapping
from coref_opt.comparison.link_margins import DocumentMargins
from coref_opt.comparison.plan import Plan
from coref_opt.comparison.rows import Row, cheapest, with_gaps
from coref_opt.comparison.settings import Settings, installed_versions
from coref_opt.comparison.sources import Source
from coref_opt.plumbing.errors import warn
from coref_opt.problem.problem import Problem
from coref_opt.solvers.registry import parse_solver
from coref_opt.workers.dispatch import Workers
from coref_opt.workers.progress import tracked
from coref_opt.workers.sharing import run_in_shares
from coref_opt.workers.tasks import MarginTask, Task


@dataclass(frozen=True)
class Earlier:
    """The work that need not be done again; by default, none."""

    settings: Settings | None = None  # its solvers are those that stay in the comparison
    problems: Iterable[Problem] | None = None
    rows: DiskMapping[dict[str, Row]] = field(default_factory=DiskMapping)
    margins: DiskMapping[DocumentMargins] = field(default_factory=DiskMapping)

    def extended(self, plan: Plan, source: Source) -> Settings:
        """Return the settings of the earlier work and the planned work together."""
        new, old = plan.settings(source), self.settings
        if old is None:
            return new
        return replace(
            new,
            solvers=tuple(dict.fromkeys(old.solvers + new.solvers)),
            answers=old.answers | new.answers,
            functions=old.functions | new.functions,
        )


class Run:
    """Making one reads and checks all input; `solve` does the work. Neither writes a result."""

    def __init__(self, plan: Plan, source: Source, earlier: Earlier, workers: Workers, progress: bool) -> None:
        self._plan, self._rows, self._workers, self._shows_progress = plan, earlier.rows, workers, progress
        self.problems: DiskMapping[Problem] = DiskMapping()
        self._margins = earlier.margins
        has_weights = set()
        has_names = False
        problems = source.problems(workers) if earlier.problems is None else earlier.problems
        for problem in tracked(problems, "Preparing") if progress else problems:
            self.problems[problem.id] = problem
            has_weights.add(problem.has_weights)
            has_names = problem.names is not None
        self._is_taken_by_parts = has_names and len(self.problems) == 1
        for answers in plan.answers.values():
            answers.pair_lone(self.problems, source.digests)
        self._answers = self._match_answers()
        self.settings = _described(earlier.extended(plan, source), len(self.problems), has_weights)

    def solve(self) -> Generator[list[Row]]:
        """Yield the new rows of each document as its last solver finishes."""
        missing = {document: names for document in self.problems if (names := self._missing(document))}
        done = len(self.problems) - len(missing)
        if done and self._shows_progress:
            print(f"{done} of {len(self.problems)} documents were done by an earlier run", file=sys.stderr)
        with closing(self._rows_of(self._tasks(missing))) as rows:
            finished = self._by_document(rows, missing)
            yield from (tracked(finished, "Solving", len(self.problems), done) if self._shows_progress else finished)

    def find_margins(self) -> Generator[tuple[str, DocumentMargins]]:
        """Yield the margins that the plan asks for and no earlier run found, where a solver has a clustering."""
        asked = (document for document in self.problems if self._plan.margins and document not in self._margins)
        missing = [document for document in asked if cheapest(self._measured(document).values())]
        if not missing:
            return
        tasks = map(self._margin_task, missing)
        with closing(self._workers.run(tasks)) as finished:
            for document, found in tracked(finished, "Margins", len(missing)) if self._shows_progress else finished:
                if isinstance(found, str):
                    warn(f"document {document!r} has no margins: {found}")
                else:
                    self._margins[document] = found
                    yield document, found

    def _margin_task(self, document: str) -> MarginTask:
        best = cheapest(self._measured(document).values())
        assert best is not None
        return MarginTask(document, self.problems.packed(document), best.clusters or [], self._plan.time_limit)

    def margins(self) -> DiskMapping[DocumentMargins]:
        """Return those that are known, in the order of the input."""
        return DiskMapping((name, self._margins[name]) for name in self.problems if name in self._margins)

    def documents(self) -> DiskMapping[dict[str, Row]]:
        return DiskMapping((document, self._measured(document)) for document in self.problems)

    def all_rows(self) -> Iterator[Row]:
        """Yield the rows in the order of the input, also those of a solver that was left unfinished."""
        for document in self.problems:
            measured = self._measured(document)
            yield from measured.values()
            yield from (row for name, row in self._rows.get(document, {}).items() if name not in measured)

    def _match_answers(self) -> DiskMapping[dict[str, Answer | None]]:
        files = self._plan.answers
        matched = DiskMapping(
            (problem.id, {name: answers.for_problem(problem) for name, answers in files.items()})
            for problem in (self.problems.values() if files else ())
        )
        for answers in files.values():
            answers.warn_of_unused(self.problems)
        return matched

    def _missing(self, document: str) -> list[str]:
        done = self._rows.get(document, {})
        return [name for name in self._plan.names if name not in done]

    def _tasks(self, missing: dict[str, list[str]]) -> Iterator[Task]:
        plan = self._plan
        for document, names in missing.items():
            packed = self.problems.packed(document)
            solvers = {**plan.solvers, **self._answers.get(document, {})}
            for name in names:
                yield Task(name, solvers[name], packed, plan.time_limit, plan.singletons)

    def _rows_of(self, tasks: Iterable[Task]) -> Generator[Row]:
        if self._is_taken_by_parts:
            return run_in_shares(list(tasks), self._workers)
        return self._workers.run(tasks)

    def _by_document(self, rows: Iterable[Row], missing: dict[str, list[str]]) -> Iterator[list[Row]]:
        arrived: dict[str, dict[str, Row]] = defaultdict(dict)
        for row in rows:
            arrived[row.id][row.solver] = row
            if len(arrived[row.id]) == len(missing[row.id]):
                self._rows[row.id] = self._rows.get(row.id, {}) | arrived.pop(row.id)
                measured = self._measured(row.id)
                yield [measured[name] for name in missing[row.id]]

    def _measured(self, document: str) -> dict[str, Row]:
        """Return the document's rows of the solvers that are compared, in order and with their gaps."""
        rows = self._rows.get(document, {})
        return with_gaps(rows[name] for name in self.settings.solvers if name in rows)


def _described(settings: Settings, documents: int, has_weights: set[bool]) -> Settings:
    """Add to the settings what only the problems and the machine can tell."""
    # Like the objective `all`, weights price more pairs than the links.
    objectives = {"all" if weighted else settings.objective for weighted in has_weights}
    built_in = map(parse_solver, filter(settings.is_built_in, settings.solvers))
    return replace(
        settings,
        documents=documents,
        versions=installed_versions(),
        has_only_weights=has_weights == {True},
        other_objective=tuple(s.name for s in built_in if not all(map(s.minimises, objectives))),
    )
