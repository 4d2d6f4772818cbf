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
from coref_opt.deciding.decisions import Answered, placed, read_answered, with_decisions
from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.formulas import as_id
from coref_opt.problem.problem import Problem

if TYPE_CHECKING:
    from coref_opt.pipeline.building import Jobs


class DecidedSource:
    """A `Source` whose problems keep the answers in some files. Making one reads these."""

    def __init__(self, source: Source, files: Sequence[Path]) -> None:
        self._source = source
        self.answered: list[Answered] = []
        for file in dict.fromkeys(files):
            rows = list(read_answered(file))
            if not rows:
                warn("no answer is filled in", file)
            self.answered += rows
        self.objective = source.objective
        self.threshold = source.threshold
        self.setup = source.setup
        self.digests = source.digests | {bytes(file).decode(errors="replace"): digest(file) for file in files}
        has_noes = not all(row.is_yes for row in self.answered)
        self.exclusive_rule = None if has_noes else source.exclusive_rule

    def check(self) -> None:
        self._source.check()

    def problems(self, jobs: Jobs) -> Iterator[Problem]:
        """Yield the problems. Whether each row has its document shows only at the end."""
        waiting = defaultdict(list)  # by the cell that names the document
        for row in self.answered:
            waiting[row.document].append(row)
        unnamed = waiting.pop("", [])
        ids: list[str] = []
        for problem in self._source.problems(jobs):
            if unnamed and ids:
                raise unnamed[0].error("there are several documents, so the column document must say which")
            ids.append(problem.id)
            spellings = dict.fromkeys([as_id(problem.id).strip(), problem.id.strip()])
            rows = [row for spelling in spellings for row in waiting.pop(spelling, ())]
            yield _decided(problem, rows + unnamed)
        if waiting:
            [row, *_] = next(iter(waiting.values()))
            close = get_close_matches(row.document, ids, 3) or ids[:3]
            raise row.error(f"there is no document {row.document[:80]!r}; there is {', '.join(map(repr, close))}")


def _decided(problem: Problem, rows: list[Answered]) -> Problem:
    if not rows:
        return problem
    decisions = placed(rows, problem)
    refuse_contradiction(problem, decisions)
    return with_decisions(problem, decisions)
