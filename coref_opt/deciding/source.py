"""A run's problems with a person's decisions as further constraints."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from coref_opt.comparison.sources import Source
from coref_opt.corpus.digests import digest
from coref_opt.deciding.contradictions import refuse_contradiction
from coref_opt.deciding.decisions import Answered, placed, read_answered, spelling, with_decisions
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.formulas import as_id
from coref_opt.problem.problem import Problem

if TYPE_CHECKING:
    from coref_opt.pipeline.building import Jobs


class DecidedSource:
    """A `Source` whose problems keep the answers in some files. Making one reads these."""

    def __init__(self, source: Source, files: Sequence[Path]) -> None:
        self._source = source
        self._answered: list[Answered] = []
        for file in dict.fromkeys(files):
            rows = list(read_answered(file))
            if not rows:
                warn("no answer is filled in: put yes or no in the column answer", file)
            self._answered += rows
        self.objective = source.objective
        self.threshold = source.threshold
        self.setup = source.setup
        self.digests = source.digests | {bytes(file).decode(errors="replace"): digest(file) for file in files}
        has_noes = not all(row.is_yes for row in self._answered)
        self.exclusive_rule = None if has_noes else source.exclusive_rule

    def check(self) -> None:
        self._source.check()

    def problems(self, jobs: Jobs) -> Iterator[Problem]:
        """Yield the problems. Whether each row has its document shows only at the end."""
        rows_of = defaultdict(list)  # by the cell that names the document
        for row in self._answered:
            rows_of[spelling(row.document)].append(row)
        unnamed = rows_of.pop("", [])
        ids: list[str] = []
        meant_by: dict[str, str] = {}  # for each such cell, the document
        for problem in self._source.problems(jobs):
            if unnamed and ids:
                raise unnamed[0].error("there are several documents, so the column document must say which")
            ids.append(problem.id)
            rows = list(unnamed)
            for cell in sorted({spelling(problem.id), spelling(as_id(problem.id))} & rows_of.keys()):
                if meant_by.setdefault(cell, problem.id) != problem.id:
                    raise rows_of[cell][0].error(f"the document may be {meant_by[cell]!r} or {problem.id!r}")
                rows += rows_of[cell]
            yield _decided(problem, rows)
        if unknown := [rows[0] for cell, rows in rows_of.items() if cell not in meant_by]:
            raise _no_such_document(unknown[0], ids)

    def __str__(self) -> str:
        """Count the answers."""
        yeses = sum(row.is_yes for row in self._answered)
        return f"{yeses:,} yes, {len(self._answered) - yeses:,} no"


def _no_such_document(row: Answered, ids: list[str]) -> InputError:
    close = get_close_matches(row.document, ids, 3) or ids[:3]
    return row.error(f"there is no document {row.document[:80]!r}; there is {', '.join(map(repr, close))}")


def _decided(problem: Problem, rows: list[Answered]) -> Problem:
    if not rows:
        return problem
    decisions = placed(rows, problem)
    refuse_contradiction(problem, decisions)
    return with_decisions(problem, decisions)
