"""Problems from any mixture of problem files, corpora and tables of scores."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coref_opt.corpus.digests import digest
from coref_opt.corpus.files import read_corpus
from coref_opt.inputs.kinds import Kind, find_inputs
from coref_opt.pipeline.setup import FIXED_BY_TRAINING, FROM_TABLE, Setup, recorded
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.jsonlines import read_objects
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.files import first_default_objective, read_problems
from coref_opt.problem.problem import Problem, check_pricing
from coref_opt.score_tables.files import table_problems
from coref_opt.score_tables.rows import has_spans
from coref_opt.scorers.registry import SCORERS

if TYPE_CHECKING:
    from coref_opt.pipeline.building import Jobs
    from coref_opt.pipeline.model import Model

_DIGEST_SHOWN = 12


class InputFiles:
    """`digests` and `setup` identify the problems without their being made."""

    def __init__(
        self,
        paths: Iterable[AnyPath],
        objective: str | None,
        threshold: float,
        *,
        is_no_input: Callable[[Path], bool],
        setup: Setup | None = None,
        model: tuple[Model, Path] | None = None,
        one_per_source: bool = False,
    ) -> None:
        check_pricing(objective, threshold)
        kinds = find_inputs(paths, is_no_input)
        self._files = {kind: [file for file in kinds if kinds[file] is kind] for kind in Kind}
        self._setup = setup or Setup()
        self._model = model[0] if model else None
        self._one_per_source = one_per_source
        model_file = model[1] if model else None
        if model and self._files[Kind.CORPUS] and self._files[Kind.SCORES]:
            raise InputError("the scores come from a table, so --model cannot give them too", model_file)
        if one_per_source and not self._files[Kind.SCORES]:
            raise InputError("--one-per-source needs a table of scores; a problem file has the field distinct for it")
        if setup is not None and not self._files[Kind.CORPUS]:
            warn("no input is a corpus, so the options for scoring one have no effect")
        self.digests = {bytes(file).decode(errors="replace"): digest(file) for file in kinds}
        self.setup = self._recorded_setup(model_file) | ({"one_per_source": True} if one_per_source else {})
        # Binding is the pipeline's one source of exclusive pairs. A problem file does not say where its own come from.
        self.exclusive_rule = "binding" if self._files[Kind.CORPUS] and not self._files[Kind.PROBLEMS] else None
        self._named_objective, self.threshold = objective, float(threshold)
        self.objective = objective or self._first_default()

    def check(self) -> None:
        """Read everything for its faults, short of training a scorer."""
        if self._files[Kind.CORPUS] and not self._files[Kind.SCORES]:
            deque(read_corpus(*self._files[Kind.CORPUS]), maxlen=0)
            deque(self._read_problem_files({}), maxlen=0)
        else:
            deque(self.problems(), maxlen=0)

    def problems(self, jobs: Jobs | None = None) -> Iterator[Problem]:
        file_of: dict[str, Path] = {}
        yield from self._read_problem_files(file_of)
        for problem in self._make_problems(jobs):
            if problem.id in file_of:
                cause = f"duplicate id {problem.id!r}: a corpus or a table among the inputs has it too"
                raise InputError(cause, file_of[problem.id])
            yield self._priced(problem)

    def _recorded_setup(self, model_file: Path | None) -> dict[str, Any]:
        if not self._files[Kind.CORPUS]:
            return {}
        flags = recorded(self._setup)
        if tables := self._files[Kind.SCORES]:
            used = {name: value for name, value in flags.items() if name not in FIXED_BY_TRAINING}
            return {"scorer": FROM_TABLE, **used} | ({"mentions": FROM_TABLE} if all(map(has_spans, tables)) else {})
        for name, file in (("model", model_file), ("gender_counts", self._setup.gender_file)):
            if file and Path(file).is_file():
                flags[name] = digest(file)[:_DIGEST_SHOWN]
        return flags

    def _first_default(self) -> str:
        for file in self._files[Kind.PROBLEMS]:
            if objective := first_default_objective(file):
                return objective
        is_scored_here = self._files[Kind.CORPUS] and not self._files[Kind.SCORES]
        return (SCORERS[self._setup.scorer].default_objective if is_scored_here else None) or "positive"

    def _priced(self, problem: Problem, file: Path | None = None) -> Problem:
        if not (self._named_objective or problem.has_weights or problem.objective == self.objective):
            cause = f"{problem.id!r} has the default objective {problem.objective}, but the problems before it"
            raise InputError(f"{cause} {self.objective}: name one for all, with --objective", file)
        is_priced = (problem.objective, problem.threshold) == (self.objective, self.threshold)
        return problem if is_priced else problem.with_objective(self.objective, self.threshold)

    def _read_problem_files(self, file_of: dict[str, Path]) -> Iterator[Problem]:
        for file in self._files[Kind.PROBLEMS]:
            problems = read_problems(file, objective=self._named_objective, threshold=self.threshold)
            for index, problem in enumerate(problems):
                if file_of.setdefault(problem.id, file) != file:
                    cause = f"duplicate id {problem.id!r}, first used in {file_of[problem.id]}"
                    raise InputError(cause, file, _line_of_problem(file, index))
                yield self._priced(problem, file)

    def _make_problems(self, jobs: Jobs | None) -> Iterator[Problem]:
        corpora, tables = self._files[Kind.CORPUS], self._files[Kind.SCORES]
        if tables:
            documents = read_corpus(*corpora) if corpora else None
            yield from table_problems(
                tables, documents, self._setup, one_per_source=self._one_per_source, objective=self._named_objective
            )
        elif corpora:
            from coref_opt.pipeline.building import build_with

            yield from build_with(jobs, read_corpus(*corpora), self._setup, self._model)


def _line_of_problem(file: Path, index: int) -> int | None:
    try:
        line, _ = next(islice(read_objects(file, quiet=True), index, None))
    except InputError:  # a CP-Lib instance or a PACE graph, whose id is the name of its file
        return None
    return line
