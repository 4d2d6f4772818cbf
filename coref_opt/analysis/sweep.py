"""Each solver at its own best objective and threshold, chosen on some documents and reported on others.

The choice is made either on a second run, *dev*, or by cross-validation within the one run.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from coref_opt.analysis.resampling import Estimate, Sums, resample
from coref_opt.analysis.significance import f1_difference, f1_differences, f1_interval, f1_intervals, f_score
from coref_opt.analysis.trials import Pricing, Runner, Trial
from coref_opt.analysis.wording import counted
from coref_opt.comparison.plan import PROVER, SolverSpec, by_name
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.settings import Settings
from coref_opt.comparison.totals import Totals
from coref_opt.metrics.scores import LABELS, listed_metrics
from coref_opt.plumbing.errors import InputError, check_choice, warn
from coref_opt.problem.arrays import Floats
from coref_opt.problem.problem import check_pricing
from coref_opt.solvers.registry import parse_solver
from coref_opt.workers.dispatch import Workers

THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
FOLDS = 5


class Tuned(NamedTuple):
    """One solver's sweep."""

    curve: list[float]  # F at each threshold under `objective`, over all documents, or over those of dev
    best: float  # the top of that curve: the threshold for new documents
    by_fold: list[float]  # each chosen on the other folds; empty if the choice is made on dev
    held_out: Estimate  # F at thresholds that were chosen elsewhere
    gain: Estimate  # that, less F at the baseline
    objective: str = ""  # the best one; the first release's files lack this and what follows
    objective_by_fold: tuple[str, ...] = ()
    curves: Mapping[str, list[float]] = {}  # by objective, the run's own first
    f1: Mapping[str, Estimate] = {}  # `held_out` for every metric
    # The rest is at `best`, and only if that was chosen on dev. Each is None unless it covers all documents.
    cost: float | None = None
    gap: float | None = None
    relative_gap: float | None = None
    gap_lower: float | None = None
    gap_upper: float | None = None


class Contrast(NamedTuple):
    """The first solver's F less the second's: both at the baseline, and each at its own threshold."""

    first: str
    second: str
    at_baseline: Estimate
    held_out: Estimate
    f1: Mapping[str, Estimate] = {}  # `held_out` for every metric


class SweepData(NamedTuple):
    metric: str
    thresholds: list[float]
    baseline: float
    documents: int
    solvers: dict[str, Tuned]
    differences: list[Contrast]
    unsettled: dict[str, int]  # by solver, the runs that ended without a clustering, or a prover's without proof
    objectives: tuple[str, ...] = ()  # the run's own first
    parts: int = 0  # of one large problem; they take the place of documents
    dev_documents: int = 0  # 0 if the choice is made by cross-validation
    singletons: str = ""

    @property
    def chooses_objective(self) -> bool:
        return len(self.objectives) > 1

    @property
    def is_tuned_on_dev(self) -> bool:
        return self.dev_documents > 0


@dataclass(frozen=True)
class _Grid:
    """The pricings to try, and the metric that decides among them."""

    objectives: tuple[str, ...]
    thresholds: list[float]
    baseline: Pricing
    metric: str

    @property
    def pricings(self) -> list[Pricing]:
        return list(product(self.objectives, self.thresholds))

    def trials(self, solvers: Iterable[str]) -> list[Trial]:
        return [Trial(solver, pricing) for solver in solvers for pricing in self.pricings]

    def best(self, counts: Mapping[Pricing, Floats]) -> Pricing:
        """Of equally good ones, the earlier objective wins, and then the threshold nearest to the baseline."""
        _, own_threshold = self.baseline

        def merit(pricing: Pricing) -> tuple[float, int, float]:
            objective, threshold = pricing
            return self._f1(counts[pricing]), -self.objectives.index(objective), -abs(threshold - own_threshold)

        return max(self.pricings, key=merit)

    def curves(self, counts: Mapping[Pricing, Floats]) -> dict[str, list[float]]:
        return {
            objective: [self._f1(counts[objective, threshold]) for threshold in self.thresholds]
            for objective in self.objectives
        }

    def _f1(self, counts: Floats) -> float:
        return float(f_score(self.metric)(counts))


class _Choice(NamedTuple):
    """What one solver's choice rests on, and how it does. Tables have a row of counts for each document or part."""

    counts: dict[Pricing, Floats]  # summed over the documents on which `best` is chosen
    held_out: Floats
    at_baseline: Floats
    by_fold: Sequence[Pricing] = ()
    totals: Totals | None = None


class _Choices(NamedTuple):
    by_solver: dict[str, _Choice]
    parts: int
    dev_documents: int = 0


def run_sweep(
    comparison: ComparisonData,
    dev: ComparisonData | None,
    specs: Iterable[SolverSpec] | None,
    objectives: Iterable[str],
    thresholds: Iterable[float],
    metric: str,
    workers: Workers,
    progress: bool,
) -> SweepData:
    settings = comparison.settings
    grid = _grid(settings, objectives, thresholds, metric)
    if specs is None:
        specs = [name for name in settings.solvers if settings.is_built_in(name)]
    solvers = {name: parse_solver(spec) for name, spec in by_name(specs).items()}
    if not solvers:
        raise InputError("a sweep needs a solver")

    runner = Runner(settings, {PROVER: parse_solver(PROVER), **solvers}, workers, progress)
    documents = _usable_documents(comparison, "this run", may_be_one=dev is not None)
    if dev is None:
        choices = _choose_by_folds(comparison, documents, list(solvers), grid, runner)
    else:
        choices = _choose_on_dev(comparison, documents, dev, list(solvers), grid, runner)
    runner.warn_of_unsettled()

    has_names = any(comparison.problems[document].names is not None for document in documents)
    tuned, contrasts = _tested(choices, grid, listed_metrics(has_names or metric == "pairs"))
    return SweepData(
        metric=metric,
        thresholds=grid.thresholds,
        baseline=settings.threshold,
        documents=len(documents),
        solvers=tuned,
        differences=contrasts,
        unsettled=dict(runner.unsettled),
        objectives=grid.objectives,
        parts=choices.parts,
        dev_documents=choices.dev_documents,
        singletons=settings.singletons,
    )


def _choose_by_folds(
    comparison: ComparisonData, documents: list[str], solvers: list[str], grid: _Grid, runner: Runner
) -> _Choices:
    trials = grid.trials(solvers)
    tables, parts = runner.run(comparison, documents, trials).tables(trials)
    if parts == 1:
        raise InputError(
            "the clusters join this problem into one part, so nothing can be held out for cross-validation: "
            "choose the settings on another run, with --tune-on DEV"
        )
    choices = {}
    for solver in solvers:
        own_tables = {pricing: tables[Trial(solver, pricing)] for pricing in grid.pricings}
        choices[solver] = _cross_validated(own_tables, grid)
    return _Choices(choices, parts)


def _cross_validated(tables: Mapping[Pricing, Floats], grid: _Grid) -> _Choice:
    """Score each fold under the pricing that does best on the other folds."""
    at_baseline = tables[grid.baseline]
    fold_of = np.arange(len(at_baseline)) % FOLDS
    held_out = np.zeros_like(at_baseline)
    by_fold = []
    for fold in np.unique(fold_of):
        is_held_out = fold_of == fold
        best = grid.best({pricing: table[~is_held_out].sum(axis=0) for pricing, table in tables.items()})
        held_out[is_held_out] = tables[best][is_held_out]
        by_fold.append(best)
    counts = {pricing: table.sum(axis=0) for pricing, table in tables.items()}
    return _Choice(counts, held_out, at_baseline, by_fold)


def _choose_on_dev(
    test: ComparisonData, documents: list[str], dev: ComparisonData, solvers: list[str], grid: _Grid, runner: Runner
) -> _Choices:
    """Try the whole grid on dev. On test, try only each solver's choice and the baseline."""
    dev_documents = _usable_documents(dev, "the run to tune on", may_be_one=True)
    _doubt_dev(test.settings, dev.settings)
    on_dev = runner.run(dev, dev_documents, grid.trials(solvers))
    counts = {
        solver: {pricing: on_dev.summed_counts(Trial(solver, pricing)) for pricing in grid.pricings}
        for solver in solvers
    }

    chosen = {solver: Trial(solver, grid.best(counts[solver])) for solver in solvers}
    baseline = {solver: Trial(solver, grid.baseline) for solver in solvers}
    compared = [*chosen.values(), *baseline.values()]
    # A gap needs the optimum under the same pricing.
    prover = next((solver for solver in solvers if runner.solvers[solver].proves), PROVER)
    optima = [Trial(prover, trial.pricing) for trial in chosen.values()]
    on_test = runner.run(test, documents, [*compared, *optima])

    tables, parts = on_test.tables(compared)
    choices = {
        solver: _Choice(counts[solver], tables[trial], tables[baseline[solver]], totals=on_test.totals(trial))
        for solver, trial in chosen.items()
    }
    return _Choices(choices, parts, len(dev_documents))


def _tested(choices: _Choices, grid: _Grid, metrics: list[str]) -> tuple[dict[str, Tuned], list[Contrast]]:
    """Give each solver its intervals, and test every two against each other."""
    solvers = choices.by_solver
    tables = [table for choice in solvers.values() for table in (choice.at_baseline, choice.held_out)]
    sums = resample(tables, of_parts=choices.parts > 0)
    before = dict(zip(solvers, sums[0::2], strict=True))
    after = dict(zip(solvers, sums[1::2], strict=True))

    tuned = {name: _tuned(choice, before[name], after[name], grid, metrics) for name, choice in solvers.items()}
    contrasts = []
    for first, second in combinations(solvers, 2):
        at_baseline = f1_difference(grid.metric, before[first], before[second])
        held_out = f1_differences(after[first], after[second], metrics)
        contrasts.append(Contrast(first, second, at_baseline, held_out[grid.metric], held_out))
    return tuned, contrasts


def _tuned(choice: _Choice, before: Sums, after: Sums, grid: _Grid, metrics: list[str]) -> Tuned:
    objective, threshold = grid.best(choice.counts)
    curves = grid.curves(choice.counts)
    tuned = Tuned(
        curve=curves[objective],
        best=threshold,
        by_fold=[threshold for _, threshold in choice.by_fold],
        held_out=f1_interval(grid.metric, after),
        gain=f1_difference(grid.metric, after, before),
        objective=objective,
        objective_by_fold=tuple(objective for objective, _ in choice.by_fold),
        curves=curves,
        f1=f1_intervals(after, metrics),
    )
    return tuned if choice.totals is None else _with_costs(tuned, choice.totals)


def _with_costs(tuned: Tuned, totals: Totals) -> Tuned:
    """Add those of the totals that cover all documents."""
    if totals.with_cost == totals.documents:
        tuned = tuned._replace(cost=totals.cost)
    if totals.consistent == totals.documents:
        tuned = tuned._replace(gap_lower=totals.gap_lower, gap_upper=totals.gap_upper)
    if totals.with_gap == totals.documents:
        tuned = tuned._replace(gap=totals.gap, relative_gap=totals.relative_gap)
    return tuned


def _grid(settings: Settings, objectives: Iterable[str], thresholds: Iterable[float], metric: str) -> _Grid:
    check_choice("metric", metric, LABELS)
    if isinstance(objectives, str):
        objectives = [name.strip() for name in objectives.split(",")]
    names = tuple(dict.fromkeys([settings.objective, *objectives]))
    values = [settings.threshold, *thresholds]
    for pricing in product(names, values):
        check_pricing(*pricing)
    grid = _Grid(names, sorted(set(map(float, values))), (settings.objective, settings.threshold), metric)
    if len(grid.pricings) < 2:
        raise InputError("a sweep needs a threshold or an objective other than the run's own")
    return grid


def _usable_documents(comparison: ComparisonData, run: str, *, may_be_one: bool) -> list[str]:
    """Return the documents with probabilities and a key. Folds need two, or else the parts of one large problem."""
    problems = map(comparison.problems.__getitem__, comparison.documents)
    usable = [problem.id for problem in problems if problem.gold is not None and not problem.has_weights]
    if not usable:
        raise InputError(
            f"a sweep needs documents with probabilities and a key (see --gold), but {run} has 0: "
            "run compare again on such input"
        )
    if len(usable) == 1 and not may_be_one and comparison.lone_problem is None:
        cause = f"a sweep needs two documents with probabilities and a key, but {run} has 1"
        raise InputError(f"{cause}; to choose the settings on another run instead, give --tune-on DEV")
    if left_out := len(comparison.documents) - len(usable):
        warn(f"the sweep leaves out {counted(left_out)} of {run}, for lack of probabilities or a key")
    return usable


def _doubt_dev(test: Settings, dev: Settings) -> None:
    if set(test.inputs.values()) == set(dev.inputs.values()):
        warn("the run to tune on has the same input as this one, so the figures are not held out")
    for name in ("objective", "singletons"):
        ours = getattr(test, name)
        theirs = getattr(dev, name)
        if ours != theirs:
            warn(f"the run to tune on was made with --{name} {theirs}, but the sweep uses this run's --{name} {ours}")
