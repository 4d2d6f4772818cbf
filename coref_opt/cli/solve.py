"""`coref-opt solve`."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coref_opt.cli.help import Heading, option
from coref_opt.cli.outputs import is_same_file, protect_inputs, summary_stream
from coref_opt.cli.run_options import (
    INPUTS_HELP,
    DecisionsOption,
    JobsOption,
    SchedulerOption,
    ThresholdOption,
    chosen_workers,
    decided,
    objective_help,
    solver_help,
)
from coref_opt.cli.setup_options import (
    ColumnsOption,
    GoldOption,
    ModelOption,
    OnePerSourceOption,
    SetupFlags,
    load_model,
    with_setup_options,
)
from coref_opt.plumbing.errors import InputError, printable, warn

if TYPE_CHECKING:
    from coref_opt.comparison.rows import Row, Solved
    from coref_opt.storage.corpus_file import Onto
    from coref_opt.workers.run import Run

_UNWRITTEN_TABLES = (".xlsx", ".xls", ".ods", ".parquet")  # A corpus under such a name would open nowhere.
_OUT = (
    "The file for the clusters. A name that ends in .csv or .tsv gives a label table, with a row for each mention "
    "and its cluster. Any other name gives a corpus. Add .gz to compress it. [default: only print a summary]"
)
_ONTO = (
    "Write the clusters into a copy of this corpus, which keeps its text and other annotation. "
    "[default: use the sentences in the problems]"
)
_SINGLETONS = "Whether to write the mentions that are alone in their cluster."
_QUESTIONS = (
    "Write the doubtful pairs to this CSV file, the most useful first. A person answers yes or no in it, "
    "and --decisions reads the answers back."
)
_ASK = "How many questions to write. [default: all]"
_SOLVER = solver_help("The solver to run.")
_OBJECTIVE = objective_help(
    "A table of probabilities or logits needs this option. [default: the one that the problems name]"
)
_TIME_LIMIT = "How long the solver may work on each document. After that, the best clustering so far is taken."


@with_setup_options
def solve(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT", help=INPUTS_HELP)],
    out: Annotated[Path | None, option("FILE", _OUT, Heading.OUTPUT)] = None,
    onto: Annotated[Path | None, option("CORPUS", _ONTO, Heading.OUTPUT)] = None,
    singletons: Annotated[str, option("keep|drop", _SINGLETONS, Heading.OUTPUT)] = "keep",
    questions: Annotated[Path | None, option("FILE", _QUESTIONS, Heading.OUTPUT)] = None,
    ask: Annotated[int | None, option("N", _ASK, Heading.OUTPUT, least=0)] = None,
    solver: Annotated[str, option("NAME", _SOLVER, Heading.SOLVING)] = "exact",
    objective: Annotated[str | None, option("NAME", _OBJECTIVE, Heading.SOLVING)] = None,
    threshold: ThresholdOption = 0.5,
    time_limit: Annotated[float, option("SECONDS", _TIME_LIMIT, Heading.SOLVING)] = 60,
    decisions: DecisionsOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    gold: GoldOption = None,
    model: ModelOption = None,
    one_per_source: OnePerSourceOption = False,
    columns: ColumnsOption = None,
    *,
    flags: SetupFlags,
) -> None:
    """Find the best clustering, and write it as a table or into a corpus.

    It can also list the doubtful pairs for a person to decide, and keep to those decisions in the next run.

    \b
    Examples:
      coref-opt solve pairs.csv --objective average --out clusters.csv
      coref-opt solve problems.jsonl --questions asked.csv --ask 20
      coref-opt solve problems.jsonl --decisions asked.csv --out clusters.csv
    """
    from coref_opt.comparison.plan import Plan
    from coref_opt.inputs.files import InputFiles
    from coref_opt.report.solution import solution_lines
    from coref_opt.storage.folder import is_result_file
    from coref_opt.workers.dispatch import Workers
    from coref_opt.workers.run import Earlier, Run

    if ask is not None and questions is None:
        raise InputError("--ask needs --questions FILE, which names the file for the questions")
    read = [*inputs, onto, *(decisions or ()), gold, model, flags.given.get("gender_file")]
    _check_outputs(out, questions, [Path(path) for path in read if path])
    plan = Plan([solver], {}, time_limit, singletons, must_prove=False)
    trained = load_model(model)
    files = InputFiles(
        inputs,
        objective,
        threshold,
        is_no_input=lambda file: is_result_file(file) or any(is_same_file(file, each) for each in decisions or ()),
        setup=flags.setup(trained) if flags.given or trained else None,
        model=(trained, model) if trained and model else None,
        one_per_source=one_per_source,
        columns=columns,
        gold=gold,
        tables_need_objective=True,
    )
    source = decided(files, decisions)

    with chosen_workers(jobs, scheduler) as workers:
        # A lone job needs no process of its own, which would take longer to start than most tables take to solve.
        run = Run(plan, source, Earlier(), Workers() if workers == Workers(1) else workers, progress=True)
        corpus = _checked_corpus(run, out, onto, questions)
        rows = _solved_rows(run)

    lines = solution_lines(rows, run.settings)
    if decisions:
        lines.append(f"Decisions: {source}")
    if out:
        _write_clusters(_solved(run, rows), out, corpus)
        lines.append(f"Clusters:  {out}")
    if questions:
        from coref_opt.deciding.questions_file import write_questions

        count = write_questions(_solved(run, rows), corpus, ask, questions)
        lines.append(f"Questions: {questions} ({count:,})")
    print(*lines, sep="\n", file=summary_stream(out, questions))


def _check_outputs(out: Path | None, questions: Path | None, inputs: list[Path]) -> None:
    """Refuse, before any work, an output that cannot be written, or that would replace what a person has made."""
    from coref_opt.deciding.questions_file import is_file_of_questions, protect_answers
    from coref_opt.plumbing.writing import check_writable

    if questions:
        check_writable(questions)
        protect_answers(questions)
        protect_inputs(questions, *inputs)
    if out:
        check_writable(out)
        if out.suffix.lower() in _UNWRITTEN_TABLES:
            raise InputError("solve cannot write this kind of table: give --out a name that ends in .csv or .tsv", out)
        protect_inputs(out, *inputs)
        if questions and is_same_file(out, questions):
            raise InputError("--out and --questions name the same file", out)
        if is_file_of_questions(out):
            raise InputError("this is a file of questions, which the clusters would replace: write elsewhere", out)


def _checked_corpus(run: Run, out: Path | None, onto: Path | None, questions: Path | None) -> Onto | None:
    """Refuse problems whose clusters could not be written, and return the corpus that takes them, if one is named."""
    from coref_opt.storage.corpus_file import Onto, check_sentences
    from coref_opt.storage.label_table import delimiter_for

    writes_corpus = out is not None and delimiter_for(out) is None
    if onto and (writes_corpus or questions):
        return Onto(onto, run.problems, run.settings.inputs)
    if onto:
        warn("--onto has no effect unless --out is a corpus, or --questions is given")
    if writes_corpus:
        for problem in run.problems.values():
            check_sentences(problem)
    return None


def _solved_rows(run: Run) -> list[Row]:
    """Solve, and return the rows in the order of the input. Stop at a document that gets no clustering."""
    from contextlib import closing

    row_of = {}
    with closing(run.solve()) as finished:
        for [row] in finished:
            if row.clusters is None:
                _fail(run, row)
            row_of[row.id] = row
    rows = [row_of[document] for document in run.problems]
    if broken := [row for row in rows if not row.is_consistent]:
        warn(f"{broken[0].solver} does not keep constraints or decisions; in {broken[0].id}, {broken[0].message}")
    return rows


def _fail(run: Run, row: Row) -> None:
    from coref_opt.analysis.conflict import find_conflict
    from coref_opt.analysis.constraints import Wording
    from coref_opt.problem.result import Status

    if row.status == Status.INFEASIBLE:
        problem = run.problems[row.id]
        reasons = map(Wording(problem, run.settings.exclusive_rule).constraint, find_conflict(problem))
        raise InputError(f"document {row.id}: no clustering keeps all of these constraints: {'; '.join(reasons)}")
    cause = row.message or "it may need more time"
    print(printable(f"error: document {row.id}: {row.solver} found no clustering: {cause}"), file=sys.stderr)
    raise typer.Exit(1)


def _solved(run: Run, rows: Iterable[Row]) -> Iterator[Solved]:
    from coref_opt.comparison.rows import Solved
    from coref_opt.metrics.scores import smallest_entity

    smallest = smallest_entity(run.settings.singletons)
    for row in rows:
        clusters = [cluster for cluster in row.clusters or () if len(cluster) >= smallest]
        yield Solved(run.problems[row.id], row, clusters)


def _write_clusters(solved: Iterable[Solved], out: Path, corpus: Onto | None) -> None:
    from coref_opt.corpus.files import write_corpus
    from coref_opt.storage.corpus_file import own_documents
    from coref_opt.storage.label_table import delimiter_for, write_label_table

    if delimiter_for(out):
        write_label_table(solved, out)
    else:
        write_corpus(corpus.documents(solved) if corpus else own_documents(solved), out)
