"""Each solver at its own best objective and threshold, chosen on some documents and reported on the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import combinations, product
from typing import NamedTuple, TypeAlias

import numpy as np

from coref_opt.analysis.resampling import Estimate, difference, interval, resample
from coref_opt.analysis.significance import f_score
from coref_opt.analysis.wording import counted
from coref_opt.comparison.disk_mapping import pack
from coref_opt.comparison.plan import SolverSpec, by_name
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import Row
from coref_opt.metrics.scores import LABELS, Scores
from coref_opt.plumbing.errors import InputError, check_choice, warn
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.problem.problem import check_pricing
from coref_opt.solvers.registry import Solver, parse_solver
from coref_opt.workers.dispatch import Workers
from coref_opt.workers.progress import tracked
from coref_opt.workers.tasks import Task

THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
FOLDS = 5

Pricing: TypeAlias = tuple[str, float]  # an objective and a threshold


class Tuned(NamedTuple):
    """One solver's sweep."""

    curve: list[float]  # F at each threshold under `objective`, over all documents
    best: float  # the top of that curve: the threshold for new documents
    by_fold: list[float]  # each chosen on the other folds
    held_out: Estimate  # F with each fold at its threshold
    gain: Estimate  # that, less F at the baseline
    objective: str = ""  # the best one; the first release's files lack this and what follows
    objective_by_fold: tuple[str, ...] = ()
    curves: Mapping[str, list[float]] = {}  # by objective, the run's own first


class Contrast(NamedTuple):
    """The first solver's F less the second's: both at the baseline, and each at its own threshold."""

    first: str
    second: str
    at_baseline: Estimate
    held_out: Estimate


class SweepData(NamedTuple):
    metric: str
    thresholds: list[float]
    baseline: float
    documents: int
    solvers: dict[str, Tuned]
    differences: list[Contrast]
    unsettled: dict[str, int]  # by solver, the runs that ended without a clustering, or a prover's without proof
    objectives: tuple[str, ...] = ()  # the run's own first

    @property
    def chooses_objective(self) -> bool:
        return len(self.objectives) > 1


def run_sweep(
    comparison: ComparisonData,
    specs: Iterable[SolverSpec] | None,
    objectives: Iterable[str],
    thresholds: Iterable[float],
    metric: str,
    workers: Workers,
    progress: bool,
) -> SweepData:
    settings = comparison.settings
    check_choice("metric", metric, LABELS)
    grid = _grid(objectives, thresholds, comparison)
    specs = [name for name in settings.solvers if settings.is_built_in(name)] if specs is None else specs
    solvers = {name: parse_solver(spec) for name, spec in by_name(specs).items()}
    if not solvers:
        raise InputError("a sweep needs a solver")
    documents = _documents(comparison)
    counts = {name: np.zeros((len(grid), len(documents), len(Scores().counts))) for name in solvers}
    place = {document: number for number, document in enumerate(documents)}
    unsettled: Counter[str] = Counter()
    shown = tracked(documents, "Sweeping", len(documents)) if progress else documents
    with closing(workers.run(_tasks(comparison, shown, solvers, grid))) as rows:
        for row in rows:
            counts[row.solver][grid.index((row.objective, row.threshold)), place[row.id]] = (
                row.scores or Scores()
            ).counts
            unsettled[row.solver] += _is_unsettled(row, solvers[row.solver])
    for name, runs in (+unsettled).items():
        warn(f"in {counted(runs, 'run')} of the sweep, {name!r} gave no clustering or no proof")
    return cross_validate(counts, grid, settings.threshold, metric)._replace(unsettled=dict(+unsettled))


def cross_validate(counts: Mapping[str, Floats], grid: list[Pricing], baseline: float, metric: str) -> SweepData:
    """Choose and test, given each solver's counts by pricing and document. The run's own objective comes first."""
    objectives, thresholds = (list(dict.fromkeys(values)) for values in zip(*grid, strict=True))
    f1, start = f_score(metric), thresholds.index(baseline)
    documents = np.arange(next(iter(counts.values())).shape[1])
    fold_of = documents % FOLDS
    # Of equally good ones, the earlier objective wins, and then the threshold nearest to the baseline.
    preference = np.lexsort(([abs(t - baseline) for _, t in grid], [objectives.index(name) for name, _ in grid]))

    def best(table: Floats) -> int:
        return int(preference[np.argmax(f1(table.sum(axis=1).T)[preference])])

    choices: dict[str, Ints] = {
        name: np.array([best(table[:, fold_of != fold]) for fold in np.unique(fold_of)])
        for name, table in counts.items()
    }
    held_out = [table[choices[name][fold_of], documents] for name, table in counts.items()]
    sums = resample([*held_out, *(table[start] for table in counts.values())])
    after, before = (dict(zip(counts, part, strict=True)) for part in (sums[: len(counts)], sums[len(counts) :]))
    tuned = {}
    for name, table in counts.items():
        curves = dict(zip(objectives, f1(table.sum(axis=1).T).reshape(len(objectives), -1).tolist(), strict=True))
        objective, threshold = grid[best(table)]
        tuned[name] = Tuned(
            curve=curves[objective],
            best=threshold,
            by_fold=[grid[choice][1] for choice in choices[name]],
            held_out=interval(f1, after[name]),
            gain=difference(f1, after[name], before[name]),
            objective=objective,
            objective_by_fold=tuple(grid[choice][0] for choice in choices[name]),
            curves=curves,
        )
    contrasts = [
        Contrast(one, other, *(difference(f1, side[one], side[other]) for side in (before, after)))
        for one, other in combinations(counts, 2)
    ]
    return SweepData(metric, thresholds, baseline, len(documents), tuned, contrasts, {}, tuple(objectives))


def _grid(objectives: Iterable[str], thresholds: Iterable[float], comparison: ComparisonData) -> list[Pricing]:
    named = [name.strip() for name in objectives.split(",")] if isinstance(objectives, str) else objectives
    names, values = [comparison.settings.objective, *named], [comparison.settings.threshold, *thresholds]
    for pricing in product(names, values):
        check_pricing(*pricing)
    grid = list(product(dict.fromkeys(names), sorted(set(map(float, values)))))
    if len(grid) < 2:
        raise InputError("a sweep needs a threshold or an objective other than the run's own")
    return grid


def _documents(comparison: ComparisonData) -> list[str]:
    problems = map(comparison.problems.__getitem__, comparison.documents)
    usable = [problem.id for problem in problems if problem.gold is not None and not problem.has_weights]
    if len(usable) < 2:
        raise InputError(f"a sweep needs two documents with probabilities and a key, but this run has {len(usable)}")
    if left_out := len(comparison.documents) - len(usable):
        warn(f"the sweep leaves out {counted(left_out)} without probabilities or without a key")
    return usable


def _tasks(
    comparison: ComparisonData, documents: Iterable[str], solvers: Mapping[str, Solver], grid: Sequence[Pricing]
) -> Iterator[Task]:
    settings = comparison.settings
    time_limit = np.inf if settings.time_limit is None else settings.time_limit
    for document in documents:
        problem = comparison.problems[document]
        for pricing in grid:
            packed = pack(problem.with_objective(*pricing))
            for name, solver in solvers.items():
                yield Task(name, solver, packed, time_limit, settings.singletons)


def _is_unsettled(row: Row, solver: Solver) -> bool:
    return row.status in ("unknown", "error") or (solver.proves and row.status == "feasible")
