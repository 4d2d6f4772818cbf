"""`coref-opt compare`."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coref_opt.cli.outputs import protect_inputs
from coref_opt.cli.run_options import (
    DecisionsOption,
    JobsOption,
    SchedulerOption,
    ThresholdOption,
    chosen_workers,
    decided,
)
from coref_opt.cli.setup_options import (
    OBJECTIVE_HELP,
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

_INPUTS = "Problem, CP-Lib or PACE files, corpora, tables of scores, or folders. [default: the bundled sample]"
_SOLVERS = "Options follow colons, as in beam:width=4. If none can prove an optimum, exact is added."
_OBJECTIVE = f"{OBJECTIVE_HELP} [default: the problems' own, or else positive]"
_MARGINS = "Also save margins.csv: how sure the optimum is of each mention's best-scored link."
_OUT = "The folder for the results. [default: one under results/, named after the inputs and options]"


@with_setup_options
def compare(
    inputs: Annotated[list[Path] | None, typer.Argument(metavar="[INPUT]...", help=_INPUTS)] = None,
    solvers: Annotated[str, typer.Option(metavar="A,B", help=_SOLVERS)] = ",".join(DEFAULT_SOLVERS),
    objective: Annotated[str | None, typer.Option(metavar="NAME", help=_OBJECTIVE)] = None,
    threshold: ThresholdOption = 0.5,
    time_limit: Annotated[float, typer.Option(metavar="S", help="Seconds per document and solver.")] = 60,
    singletons: Annotated[str, typer.Option(metavar="drop|keep", help="In key and response.")] = "drop",
    answers: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="An outside system's clusters, to compare too. Repeatable."),
    ] = None,
    margins: Annotated[bool, typer.Option("--margins", help=_MARGINS)] = False,
    decisions: DecisionsOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help=_OUT)] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the folder's earlier results.")] = False,
    gold: GoldOption = None,
    model: ModelOption = None,
    one_per_source: OnePerSourceOption = False,
    columns: ColumnsOption = None,
    *,
    flags: SetupFlags,
) -> None:
    """Compare solvers: cost, distance from the optimum, F-scores and time.

    After an interruption, the same command goes on where it stopped.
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
        print(f"error: {failures} of {len(comparison)} rows are errors", file=sys.stderr)
        raise typer.Exit(1)


def _answer_files(options: list[str]) -> dict[str, Path]:
    files = {}
    for option in options:
        name, _, file = option.partition("=")
        if not name or not file:
            raise InputError(f"--answers takes NAME=FILE, not {option!r}")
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
