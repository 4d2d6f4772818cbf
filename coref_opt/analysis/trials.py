"""Solving a run's problems again under other objectives and thresholds. A sweep chooses among these trials."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace

from coref_opt.analysis.wording import counted
from coref_opt.comparison.disk_mapping import pack
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import Row, with_gaps
from coref_opt.comparison.settings import Settings
from coref_opt.comparison.totals import Totals
from coref_opt.metrics.parts import Parts
from coref_opt.metrics.scores import Scores
from coref_opt.plumbing.errors import warn
from coref_opt.problem.arrays import Floats
from coref_opt.problem.problem import Problem
from coref_opt.solvers.registry import Solver
from coref_opt.workers.dispatch import Workers
from coref_opt.workers.progress import tracked
from coref_opt.workers.tasks import Task

Pricing: TypeAlias = tuple[str, float]  # an objective and a threshold


class Trial(NamedTuple):
    """One solver under one pricing, on every document."""

    solver: str
    pricing: Pricing


class Tables(NamedTuple):
    """For each trial a table to resample, with a row of `Scores.counts` for each document or part."""

    counts: dict[Trial, Floats]
    parts: int  # 0 if the rows are documents


class Outcomes:
    """What the trials on one run's problems gave."""

    def __init__(self, documents: Sequence[str], lone: Problem | None, singletons: str) -> None:
        self._place = {document: place for place, document in enumerate(documents)}
        self._lone = lone
        self._singletons = singletons
        self._counts: dict[Trial, Floats] = {}
        self._costs: dict[tuple[Pricing, str], list[Row]] = {}  # by pricing and document; no clusters or scores
        self._clusters: dict[Trial, list[list[int]]] = {}  # of the lone problem

    def add(self, row: Row) -> None:
        trial = Trial(row.solver, (row.objective, row.threshold))
        counts = (row.scores or Scores()).counts
        if trial not in self._counts:
            self._counts[trial] = np.zeros((len(self._place), len(counts)))
        self._counts[trial][self._place[row.id]] = counts
        bare = replace(row, clusters=None, proved_clusters=None, scores=None)
        self._costs.setdefault((trial.pricing, row.id), []).append(bare)
        if self._lone is not None:
            self._clusters[trial] = self._lone.labelled(row.clusters or [])

    def summed_counts(self, trial: Trial) -> Floats:
        total: Floats = self._counts[trial].sum(axis=0)
        return total

    def tables(self, trials: Iterable[Trial]) -> Tables:
        """Return the counts by document or, of one large problem, by the parts of the key and these trials."""
        if self._lone is None:
            return Tables({trial: self._counts[trial] for trial in trials}, parts=0)
        key = self._lone.gold or ()
        responses = {trial: self._clusters[trial] for trial in trials}
        parts = Parts.of([key, *responses.values()])
        counts = {trial: parts.counts(key, response, self._singletons) for trial, response in responses.items()}
        return Tables(counts, parts.count)

    def totals(self, trial: Trial) -> Totals:
        """Return the trial's costs, measured against those of all trials under the same pricing."""
        totals = Totals()
        for document in self._place:
            rows = with_gaps(self._costs[trial.pricing, document])
            totals.add(rows[trial.solver])
        return totals


@dataclass
class Runner:
    """Runs trials under the time limit and the treatment of singletons that `settings` has."""

    settings: Settings
    solvers: Mapping[str, Solver]
    workers: Workers
    progress: bool
    unsettled: Counter[str] = field(default_factory=Counter)  # by solver, the runs without a clustering or a proof

    def run(self, comparison: ComparisonData, documents: Sequence[str], trials: Iterable[Trial]) -> Outcomes:
        outcomes = Outcomes(documents, comparison.lone_problem, self.settings.singletons)
        solvers_under: dict[Pricing, list[str]] = {}
        for solver, pricing in dict.fromkeys(trials):
            solvers_under.setdefault(pricing, []).append(solver)
        shown = tracked(documents, "Sweeping", len(documents)) if self.progress else documents
        tasks = self._tasks(comparison, shown, solvers_under)
        with closing(self.workers.run(tasks)) as rows:
            for row in rows:
                outcomes.add(row)
                if _is_unsettled(row, self.solvers[row.solver]):
                    self.unsettled[row.solver] += 1
        return outcomes

    def warn_of_unsettled(self) -> None:
        for name, runs in self.unsettled.items():
            warn(f"in {counted(runs, 'run')} of the sweep, {name!r} gave no clustering or no proof")

    def _tasks(
        self, comparison: ComparisonData, documents: Iterable[str], solvers_under: Mapping[Pricing, list[str]]
    ) -> Iterator[Task]:
        time_limit = np.inf if self.settings.time_limit is None else self.settings.time_limit
        for document in documents:
            problem = comparison.problems[document]
            for pricing, names in solvers_under.items():
                packed = pack(problem.with_objective(*pricing))
                for name in names:
                    yield Task(name, self.solvers[name], packed, time_limit, self.settings.singletons)


def _is_unsettled(row: Row, solver: Solver) -> bool:
    return row.status in ("unknown", "error") or (solver.proves and row.status == "feasible")
