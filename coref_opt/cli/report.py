"""`coref-opt report`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from coref_opt.cli.number_lists import numbers_of
from coref_opt.plumbing.errors import InputError

_SWEEP = "First solve again at other thresholds and objectives, and test each solver's best."
_TUNE_ON = "The results of compare on a dev set, on which the sweep then chooses. [default: cross-validation]"
_OPTIMA = "Draw this many optima of each document at random, such as 20, and give the spread of F over them."


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of compare.")],
    sweep: Annotated[bool, typer.Option("--sweep", help=_SWEEP)] = False,
    tune_on: Annotated[Path | None, typer.Option(metavar="DEV", help=_TUNE_ON)] = None,
    thresholds: Annotated[
        str | None, typer.Option(metavar="T,U", help="Those of the sweep. [default: 0.2,0.3,...,0.9]")
    ] = None,
    objectives: Annotated[
        str | None, typer.Option(metavar="A,B", help="Those that the sweep tries beside the run's own.")
    ] = None,
    solvers: Annotated[
        str | None, typer.Option(metavar="A,B", help="Those of the sweep. [default: the run's own]")
    ] = None,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="The F that the sweep maximises. [default: conll]")
    ] = None,
    optima: Annotated[int | None, typer.Option(metavar="N", help=_OPTIMA)] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Worker processes for the sweep and the draws. [default: 1]")
    ] = None,
) -> None:
    """Write the report again from saved results, with tables and figures for a paper."""
    from coref_opt.analysis.summary import analyse
    from coref_opt.api.comparison import read_results
    from coref_opt.api.sweep import sweep_thresholds
    from coref_opt.report.folder import write_report
    from coref_opt.report.tables import spread_table
    from coref_opt.report.terminal import tables_text
    from coref_opt.storage.folder import PAPER, REPORT, ResultFolder

    options = {
        "thresholds": numbers_of("--thresholds", thresholds),
        "objectives": objectives,
        "solvers": solvers,
        "metric": metric,
        "tune_on": tune_on,
    }
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if given and not sweep:
        raise InputError(f"--{next(iter(given)).replace('_', '-')} belongs to --sweep")
    if jobs is not None and not sweep and optima is None:
        raise InputError("--jobs belongs to --sweep or --optima")
    if sweep:
        print(sweep_thresholds(folder, **given, jobs=jobs or 1, progress=True), end="\n\n")
    comparison = read_results(folder)
    with ResultFolder(folder).locked():
        analysis = analyse(comparison, optima, jobs=jobs or 1, progress=True)
        write_report(comparison, folder, analysis, for_papers=True)
    if analysis.spread:
        print(tables_text([spread_table(analysis)]), end="\n\n")
    print(f"Report:             {folder / REPORT}\nTables and figures: {folder / PAPER}")
