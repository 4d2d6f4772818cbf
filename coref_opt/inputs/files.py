"""Problems from any mixture of problem files, corpora and tables of scores."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coref_opt.corpus.digests import digest
from coref_opt.corpus.files import read_corpus
from coref_opt.inputs.gold import with_gold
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
from coref_opt.tabular.columns import Columns, parse_columns

if TYPE_CHECKING:
    from coref_opt.pipeline.building import Jobs
    from coref_opt.pipeline.model import Model

_DIGEST_SHOWN = 12
_WHICH_OBJECTIVE = (
    "a table sets no objective, so name one with --objective. "
    "Take 'average' if a pair that is not listed is no match, as with records or mentions across documents. "
    "Take 'all' if every pair that matters has a probability. "
    "Take 'ranking' for the scores of a mention-ranking model."
)


class InputFiles:
    """The files of one run, sorted by kind. `digests` and `setup` identify the problems without their being made.

    Tables of scores are laid over the corpora, if there are any. Without tables, the pipeline scores the corpora.
    """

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
        columns: Columns | str | None = None,
        gold: Path | None = None,
        tables_need_objective: bool = False,
    ) -> None:
        check_pricing(objective, threshold)
        self._columns = parse_columns(columns)
        inputs = list(map(Path, paths))
        # A key in an input's folder is no input, unless that folder is the key.
        key_alone = None if any(_is_within(path, gold) for path in inputs) else gold
        kinds = find_inputs(inputs, lambda file: is_no_input(file) or _is_within(file, key_alone), self._columns)
        self._gold = gold
        self._problem_files = [file for file in kinds if kinds[file] is Kind.PROBLEMS]
        self._corpora = [file for file in kinds if kinds[file] is Kind.CORPUS]
        self._tables = [file for file in kinds if kinds[file] is Kind.SCORES]
        self._setup = setup or Setup()
        self._model = model[0] if model else None
        model_file = model[1] if model else None
        self._one_per_source = one_per_source
        self._named_objective = objective
        self.has_tables = bool(self._tables)
        self._lacks_objective = tables_need_objective and self.has_tables and objective is None

        if model and self._corpora and self._tables:
            raise InputError("the scores come from a table, so --model cannot give them too", model_file)
        if one_per_source and not self._tables:
            raise InputError(
                "--one-per-source needs a table of scores; in a problem file, use the field distinct instead"
            )
        if setup is not None and not self._corpora:
            warn("no input is a corpus, so the options for scoring one have no effect")

        self.digests = {bytes(file).decode(errors="replace"): digest(file) for file in kinds}
        if gold is not None:
            self.digests[bytes(gold).decode(errors="replace")] = digest(gold)
        self.setup = self._recorded_setup(model_file)
        if one_per_source:
            self.setup["one_per_source"] = True
        if self._columns:
            self.setup["columns"] = ",".join(f"{ours}={theirs}" for ours, theirs in sorted(self._columns.items()))
        # Binding is the pipeline's one source of exclusive pairs. A problem file does not say where its own come from.
        self.exclusive_rule = "binding" if self._corpora and not self._problem_files else None
        self.threshold = float(threshold)
        self.objective = objective or self._default_objective()

    @property
    def _needs_scorer(self) -> bool:
        return bool(self._corpora) and not self._tables

    def check(self) -> None:
        """Read everything for its faults, short of training a scorer."""
        if self._needs_scorer:
            _read_through(read_corpus(*self._corpora))
            _read_through(self._read_problem_files({}))
        else:
            _read_through(self.problems())

    def problems(self, jobs: Jobs | None = None) -> Iterator[Problem]:
        """Yield the problems of the problem files, and then those made from tables and corpora."""
        problems = self._problems_as_given(jobs)
        return problems if self._gold is None else with_gold(problems, self._gold, self._columns, self.digests)

    def _problems_as_given(self, jobs: Jobs | None) -> Iterator[Problem]:
        file_of: dict[str, Path] = {}
        yield from self._read_problem_files(file_of)
        for problem in self._make_problems(jobs):
            if problem.id in file_of:
                cause = f"duplicate id {problem.id!r}: a corpus or a table among the inputs has it too"
                raise InputError(cause, file_of[problem.id])
            if self._lacks_objective and not problem.has_weights:
                raise InputError(_WHICH_OBJECTIVE, self._tables[0])
            yield self._priced(problem)

    def _recorded_setup(self, model_file: Path | None) -> dict[str, Any]:
        """Return the flags that shaped the problems, for the results to record. A file stands as its digest."""
        if not self._corpora:
            return {}
        flags = recorded(self._setup)
        if self._tables:
            used = {name: value for name, value in flags.items() if name not in FIXED_BY_TRAINING}
            flags = {"scorer": FROM_TABLE, **used}
            if all(has_spans(table, self._columns) for table in self._tables):
                flags["mentions"] = FROM_TABLE
            return flags
        for name, file in (("model", model_file), ("gender_counts", self._setup.gender_file)):
            if file and Path(file).is_file():
                flags[name] = digest(file)[:_DIGEST_SHOWN]
        return flags

    def _default_objective(self) -> str:
        """Return the objective that suits the first problem, or else the scorer."""
        for file in self._problem_files:
            if objective := first_default_objective(file):
                return objective
        if self._needs_scorer:
            return SCORERS[self._setup.scorer].default_objective or "positive"
        return "positive"

    def _priced(self, problem: Problem, file: Path | None = None) -> Problem:
        """Give the problem the run's objective and threshold. Only the user may overrule its own default."""
        has_other_default = not problem.has_weights and problem.objective != self.objective
        if has_other_default and not self._named_objective:
            cause = f"{problem.id!r} has the default objective {problem.objective}, but the problems before it"
            raise InputError(f"{cause} {self.objective}: name one for all, with --objective", file)
        if problem.objective == self.objective and problem.threshold == self.threshold:
            return problem
        return problem.with_objective(self.objective, self.threshold)

    def _read_problem_files(self, file_of: dict[str, Path]) -> Iterator[Problem]:
        """Yield their problems, and note in `file_of` where each id was found."""
        for file in self._problem_files:
            problems = read_problems(file, objective=self._named_objective, threshold=self.threshold)
            for index, problem in enumerate(problems):
                if file_of.setdefault(problem.id, file) != file:
                    cause = f"duplicate id {problem.id!r}, first used in {file_of[problem.id]}"
                    raise InputError(cause, file, _line_of_problem(file, index))
                yield self._priced(problem, file)

    def _make_problems(self, jobs: Jobs | None) -> Iterator[Problem]:
        if self._tables:
            yield from table_problems(
                self._tables,
                read_corpus(*self._corpora) if self._corpora else None,
                self._setup,
                one_per_source=self._one_per_source,
                objective=self._named_objective,
                columns=self._columns,
            )
        elif self._corpora:
            from coref_opt.pipeline.building import build_with

            yield from build_with(jobs, read_corpus(*self._corpora), self._setup, self._model)


def _is_within(file: Path, place: Path | None) -> bool:
    return place is not None and file.resolve().is_relative_to(place.resolve())


def _read_through(items: Iterable[object]) -> None:
    for _ in items:
        pass


def _line_of_problem(file: Path, index: int) -> int | None:
    try:
        line, _ = next(islice(read_objects(file, quiet=True), index, None))
    except InputError:  # a CP-Lib instance or a PACE graph, whose id is the name of its file
        return None
    return line
