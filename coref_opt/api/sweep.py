"""`sweep_thresholds` and the `Sweep` that it returns."""

from collections.abc import Iterable
from pathlib import Path

from coref_opt.analysis.sweep import THRESHOLDS, SweepData, run_sweep
from coref_opt.api.comparison import Comparison, read_results
from coref_opt.comparison.plan import SolverSpec
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.report.sweep_tables import sweep_tables
from coref_opt.report.terminal import tables_text
from coref_opt.storage.folder import ResultFolder
from coref_opt.storage.sweep_file import write_sweep
from coref_opt.workers.dispatch import Workers


class Sweep(SweepData):
    """Each solver at its own threshold. Print it for the tables; `sweep_thresholds` lists its attributes."""

    def __str__(self) -> str:
        return tables_text(sweep_tables(self))

    def _repr_html_(self) -> str:
        from coref_opt.report.notebook import sweep_html

        return sweep_html(self)


def sweep_thresholds(
    results: Comparison | AnyPath,
    solvers: Iterable[SolverSpec] | None = None,
    *,
    thresholds: Iterable[float] = THRESHOLDS,
    objectives: Iterable[str] = (),
    metric: str = "conll",
    tune_on: Comparison | AnyPath | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> Sweep:
    """Solve a comparison's problems again at each threshold and objective, and test each solver's best.

    - `results`: a `Comparison`, or its folder, where the sweep is then saved for the report. It needs
      probabilities and a key. Its time limit is kept.
    - `solvers`: names or functions, as for `compare`. By default, the comparison's built-in ones.
    - `thresholds`: those to try, strictly between 0 and 1. The comparison's own is added, as the baseline.
    - `objectives`: those to try beside the comparison's own, each at every threshold; see `Problem`.
    - `metric`: the F to maximise: `muc`, `bcub`, `ceafm`, `ceafe`, `blanc`, `lea`, `mentions`, `pairs` or `conll`.
    - `tune_on`: another comparison or folder, the dev set, on whose problems each solver's choice is made. Without
      it the choice is cross-validated, which needs two documents, or one problem with names.
    - `jobs`: the number of worker processes. By default the work is done in this process.
    - `progress`: show progress on standard error.

    Print the result for its tables. It has `metric`, `objectives`, `thresholds`, `baseline`, the number of
    `documents`, and:

    - `solvers[name]`, with these attributes:
      - `curves`: for each objective, F at each threshold. With `tune_on`, these are the dev set's.
      - `objective` and `best`: the objective and threshold with the highest F, to use on new documents.
      - `curve`: the curve of that objective.
      - `objective_by_fold` and `by_fold`: each fold's objective and threshold, chosen on the other folds. With
        `tune_on` there are no folds.
      - `held_out`: F when each fold uses its choice. With `tune_on`, it is F on `results` at `best`.
      - `f1`: the same for every metric.
      - `gain`: `held_out` less F at the baseline.
      - `cost`, `gap`, `relative_gap`, `gap_lower` and `gap_upper`: with `tune_on`, those on `results` at `best`.
        Each is None unless it covers all documents.
    - `differences`: for each two solvers, F of `first` less `second`, `at_baseline` and `held_out`; `f1`
      has the latter for every metric.
    - `unsettled[name]`: the runs that ended without a clustering or, for an exact solver, without a proof.

    `held_out`, `gain` and `at_baseline` have a `value` and its 95% interval `low` to `high`; a difference has `p`.
    """
    dev = tune_on if tune_on is None or isinstance(tune_on, Comparison) else read_results(tune_on)
    if isinstance(results, Comparison):
        return Sweep(*run_sweep(results, dev, solvers, objectives, thresholds, metric, Workers(jobs), progress))
    comparison = read_results(results)
    folder = ResultFolder(Path(results))
    with folder.locked():
        sweep = run_sweep(comparison, dev, solvers, objectives, thresholds, metric, Workers(jobs), progress)
        write_sweep(sweep, folder.path)
    return Sweep(*sweep)
