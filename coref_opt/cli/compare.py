"""`coref-opt compare`."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coref_opt.cli.help import Heading, option, switch
from coref_opt.cli.outputs import protect_inputs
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
from coref_opt.comparison.defaults import DEFAULT_SOLVERS
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import stem

if TYPE_CHECKING:
    from coref_opt.comparison.settings import Settings

_INPUTS = f"{INPUTS_HELP} [default: the bundled sample]"
_SOLVERS = solver_help("The solvers to run, separated by commas.", "If none proves the optimum, exact is added.")
_OBJECTIVE = objective_help("[default: the one that the problems name, or else positive]")
_TIME_LIMIT = "How long each solver may work on each document."
_SINGLETONS = "Whether clusters of one mention count in the F-scores. This applies to the key and the solvers alike."
_ANSWERS = "Compare another system's clusters too, under this name. Give the option once for each system."
_MARGINS = (
    "Also write margins.csv. A pair's margin is how much the lowest cost rises if the pair is decided the other "
    "way, so a small margin marks a doubtful pair."
)
_OUT = "The folder for the results. [default: a folder under results/, named after the inputs and options]"
_OVERWRITE = "Replace the results that the folder already holds."


@with_setup_options
def compare(
    inputs: Annotated[list[Path] | None, typer.Argument(metavar="INPUT", help=_INPUTS)] = None,
    solvers: Annotated[str, option("A,B,...", _SOLVERS, Heading.SOLVING)] = ",".join(DEFAULT_SOLVERS),
    objective: Annotated[str | None, option("NAME", _OBJECTIVE, Heading.SOLVING)] = None,
    threshold: ThresholdOption = 0.5,
    time_limit: Annotated[float, option("SECONDS", _TIME_LIMIT, Heading.SOLVING)] = 60,
    singletons: Annotated[str, option("drop|keep", _SINGLETONS, Heading.EVALUATION)] = "drop",
    answers: Annotated[list[str] | None, option("NAME=FILE", _ANSWERS, Heading.SOLVING)] = None,
    decisions: DecisionsOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    out: Annotated[Path | None, option("DIR", _OUT, Heading.OUTPUT)] = None,
    overwrite: Annotated[bool, switch("--overwrite", _OVERWRITE, Heading.OUTPUT)] = False,
    margins: Annotated[bool, switch("--margins", _MARGINS, Heading.OUTPUT)] = False,
    gold: GoldOption = None,
    model: ModelOption = None,
    one_per_source: OnePerSourceOption = False,
    columns: ColumnsOption = None,
    *,
    flags: SetupFlags,
) -> None:
    """Run several solvers, and tell how far each is from the optimum.

    It prints each solver's cost, F-scores and time, and saves the results with a report that opens in a browser.
    If a run is interrupted, the same command goes on where it stopped.

    \b
    Examples:
      coref-opt compare --preset klenner-ailloud
      coref-opt compare corpus.conllu --solvers best-first,exact --out run
      coref-opt compare pairs.csv --gold key.csv --objective average --out run
    """
    from coref_opt.analysis.summary import analyse
    from coref_opt.comparison.plan import Plan
    from coref_opt.inputs.files import InputFiles
    from coref_opt.inputs.sample import sample_folder
    from coref_opt.report.folder import write_report
    from coref_opt.report.terminal import summary_text
    from coref_opt.storage.folder import MARGIN_TABLE, NAMED_CLUSTERS, OWN_FILES, is_result_file
    from coref_opt.storage.resuming import saved_run

    answer_files = _answer_files(answers or [])
    plan = Plan(solvers, answer_files, time_limit, singletons, margins, columns)
    paths, trained = inputs or [sample_folder()], load_model(model)
    answers_within = _answers_within(paths, answer_files.values())
    passed_over = [*answers_within, *(file.resolve() for file in decisions or ())]
    files = InputFiles(
        paths,
        objective,
        threshold,
        is_no_input=lambda file: is_result_file(file) or any(map(file.resolve().is_relative_to, passed_over)),
        setup=flags.setup(trained) if flags.given or trained else None,
        model=(trained, model) if trained and model else None,
        one_per_source=one_per_source,
        columns=columns,
        gold=gold,
    )
    source = decided(files, decisions)
    folder = out or _default_folder(paths[0], plan.settings(source))
    for name in OWN_FILES:
        protect_inputs(folder / name, *(decisions or ()))
    try:
        with (
            chosen_workers(jobs, scheduler) as workers,
            saved_run(plan, source, workers, folder, overwrite=overwrite, progress=True) as comparison,
        ):
            analysis = analyse(comparison)
            try:
                print(summary_text(comparison, analysis, shlex.quote(str(folder))), flush=True)
            finally:  # A reader such as `head` may have closed the pipe.
                write_report(comparison, folder, analysis)
    except KeyboardInterrupt:
        command = "the same command without --overwrite" if overwrite else "the same command"
        print(f"Stopped. Finished documents are saved, and {command} goes on from there.", file=sys.stderr)
        raise
    print(f"\nResults: {folder}\nReport:  {folder / 'report.html'}")
    if (folder / NAMED_CLUSTERS).is_file():
        print(f"Names:   {folder / NAMED_CLUSTERS}")
    if comparison.margins:
        print(f"Margins: {folder / MARGIN_TABLE}")
    if failures := sum(totals.statuses["error"] for totals in comparison.totals.values()):
        print(
            f"error: {failures} of {len(comparison)} rows are errors; results.csv has the cause of each",
            file=sys.stderr,
        )
        raise typer.Exit(1)


def _answer_files(options: list[str]) -> dict[str, Path]:
    files = {}
    for entry in options:
        name, _, file = entry.partition("=")
        if not name or not file:
            raise InputError(f"--answers takes NAME=FILE, not {entry!r}")
        if name in files:
            raise InputError(f"--answers names {name!r} twice")
        # The shell leaves a ~ after = alone.
        files[name] = Path(file).expanduser()
    return files


def _answers_within(inputs: list[Path], answers: Iterable[Path]) -> list[Path]:
    """Return the answers that lie below an input folder. One that holds an input is the key itself."""
    places = [path.resolve() for path in inputs]
    within = []
    for answer in answers:
        is_below = any(place in answer.resolve().parents for place in places)
        if is_below and not any(place.is_relative_to(answer.resolve()) for place in places):
            warn("taken as answers, and passed over as input", answer)
            within.append(answer.resolve())
    return within


def _default_folder(first_input: Path, settings: Settings) -> Path:
    """Give each command a folder of its own, so that a repeated one goes on and no other is refused."""
    name = re.sub(r"[^\w.-]+", "-", stem(first_input.resolve()))[:40].strip(".-") or "run"
    return Path("results", f"{name}-{settings.fingerprint()}")
