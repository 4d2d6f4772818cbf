"""`coref-opt report`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from coref_opt.cli.help import Heading, option, switch
from coref_opt.cli.number_lists import numbers_of
from coref_opt.plumbing.errors import InputError

_SWEEP = (
    "First solve again at other thresholds and objectives, and compare the solvers at the setting that is best for "
    "each. The run needs probabilities and a key. The other options of this group need --sweep."
)
_TUNE_ON = (
    "Choose the best settings on this folder, which holds the results of compare on a development set. "
    "[default: choose by cross-validation]"
)
_THRESHOLDS = "The thresholds to try. [default: 0.2,0.3,...,0.9]"
_OBJECTIVES = "The objectives to try, beside the one that the run used."
_SOLVERS = "The solvers to tune. [default: those of the run]"
_METRIC = "The metric whose F-score decides which setting is best, such as muc or lea. [default: conll]"
_OPTIMA = "Draw N optimal clusterings of each document at random, and show how much F varies among them. Try 20."
_JOBS = "How many processes work at once on --sweep and --optima. [default: 1]"


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of results that compare wrote.")],
    sweep: Annotated[bool, switch("--sweep", _SWEEP, Heading.SWEEP)] = False,
    tune_on: Annotated[Path | None, option("DEV", _TUNE_ON, Heading.SWEEP)] = None,
    thresholds: Annotated[str | None, option("T,U,...", _THRESHOLDS, Heading.SWEEP)] = None,
    objectives: Annotated[str | None, option("A,B,...", _OBJECTIVES, Heading.SWEEP)] = None,
    solvers: Annotated[str | None, option("A,B,...", _SOLVERS, Heading.SWEEP)] = None,
    metric: Annotated[str | None, option("NAME", _METRIC, Heading.SWEEP)] = None,
    optima: Annotated[int | None, option("N", _OPTIMA, Heading.TIES)] = None,
    jobs: Annotated[int | None, option("N", _JOBS, Heading.WORKERS, least=1)] = None,
) -> None:
    """Write the report again, with tables and figures for a paper.

    It can first tune each solver's threshold, or measure how much the F-score depends on ties between optima.

    \b
    Examples:
      coref-opt report run
      coref-opt report run --sweep --tune-on dev-run
    """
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
        raise InputError(f"--{next(iter(given)).replace('_', '-')} needs --sweep")
    if jobs is not None and not sweep and optima is None:
        raise InputError("--jobs needs --sweep or --optima")
    if sweep:
        print(sweep_thresholds(folder, **given, jobs=jobs or 1, progress=True), end="\n\n")
    comparison = read_results(folder)
    with ResultFolder(folder).locked():
        analysis = analyse(comparison, optima, jobs=jobs or 1, progress=True)
        write_report(comparison, folder, analysis, for_papers=True)
    if analysis.spread:
        print(tables_text([spread_table(analysis)]), end="\n\n")
    print(f"Report:             {folder / REPORT}\nTables and figures: {folder / PAPER}")
