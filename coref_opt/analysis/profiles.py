"""What the analyses need of each document: a few numbers, so that no two documents are in memory at once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import Row, cheapest, optimum
from coref_opt.metrics.scores import Scores, score_clusters
from coref_opt.problem.arrays import Floats
from coref_opt.problem.problem import Problem, is_from_ranking_model
from coref_opt.problem.result import Result, Status, judge

_LEAST_SOFTMAXES = 5  # Fewer rows add up to 1 by chance.


class Entry(NamedTuple):
    """A solver's, or the key's, clustering of one document."""

    status: Status
    message: str | None
    cost: float | None
    gap: float | None
    seconds: float
    clustering: int | None  # equal for equal clusterings of this document
    counts: Floats | None  # a row for the document or, of one large problem, for each batch of its parts
    conll: float | None
    batch_costs: Floats | None = None  # of one large problem: in millionths, for each batch

    @property
    def is_consistent(self) -> bool:
        return self.status in (Status.OPTIMAL, Status.FEASIBLE)


class Profile(NamedTuple):
    id: str
    mentions: int
    entries: dict[str, Entry]
    key: Entry | None
    optimum: float | None  # None unless proved
    best: str | None  # the solver whose clustering stands for the optimum, proved or not
    looks_ranked: bool = False  # Its scores may be those of a model that ranks antecedents.
    has_names: bool = False
    unlabelled: int = 0  # how many mentions the F-scores leave out
    batches: int = 1  # the rows that it has in a table to resample; more than one only for one large problem

    @property
    def is_infeasible(self) -> bool:
        return any(entry.status == Status.INFEASIBLE for entry in self.entries.values())

    def is_missed_by(self, solver: str) -> bool:
        """Whether the optimum is proved, and the solver's clustering is dearer, inconsistent or missing."""
        return self.optimum is not None and self.entries[solver].gap != 0

    def is_tie(self, first: str, second: str) -> bool:
        """Whether two consistent clusterings differ, though their costs do not."""
        one, other = self.entries[first], self.entries[second]
        is_level = one.is_consistent and other.is_consistent and one.cost == other.cost
        return is_level and one.clustering != other.clustering

    def repaired(self, solver: str) -> Entry:
        """Return the optimum if the solver misses it, and else the solver's own clustering."""
        return self.entries[self.best if self.best and self.is_missed_by(solver) else solver]


def profiles_of(comparison: ComparisonData) -> list[Profile]:
    return [
        _profile(comparison.problems[document], rows, comparison.settings.singletons)
        for document, rows in comparison.documents.items()
    ]


def are_parts(profiles: Sequence[Profile]) -> bool:
    """Tell whether the parts of one large problem are resampled, and not documents."""
    return any(profile.batches > 1 for profile in profiles)


def best_solver(rows: Mapping[str, Row]) -> str | None:
    best = cheapest(rows.values())
    return None if best is None else best.solver


def priced_key(problem: Problem) -> Result | None:
    """Price the key's clustering of the problem's mentions, which leaves out those that the system missed."""
    if problem.gold is None:
        return None
    found = ([mention for mention in entity if mention < problem.mentions] for entity in problem.gold)
    return judge(problem, filter(None, found))


def _looks_ranked(problem: Problem) -> bool:
    """Such scores are logits of mentions in a text, or probabilities that a softmax has spread over candidates."""
    scores = problem.scores
    if is_from_ranking_model(problem) or (scores.field == "logits" and problem.names is None):
        return True
    with_choice = np.bincount(scores.right) > 2
    totals = np.bincount(scores.right, scores.values)[with_choice]
    return scores.field == "pairs" and bool((totals > 0.9).sum() >= _LEAST_SOFTMAXES and (totals < 1.01).all())


def _profile(problem: Problem, rows: Mapping[str, Row], singletons: str) -> Profile:
    seen: list[list[list[int]]] = []

    def entry(outcome: Row | Result, gap: float | None, scores: Scores | None) -> Entry:
        if outcome.clusters is not None and outcome.clusters not in seen:
            seen.append(outcome.clusters)
        return Entry(
            outcome.status,
            outcome.message,
            outcome.cost,
            gap,
            outcome.seconds,
            clustering=None if outcome.clusters is None else seen.index(outcome.clusters),
            counts=None if scores is None else np.array([scores.counts], np.float64),
            conll=None if scores is None else scores.conll,
        )

    entries = {name: entry(row, row.gap, row.scores) for name, row in rows.items()}
    key = None
    if (priced := priced_key(problem)) is not None:
        scores = score_clusters(problem.gold or [], problem.labelled(priced.clusters or []), singletons=singletons)
        key = entry(priced, None, scores)
    return Profile(
        problem.id,
        problem.mentions,
        entries,
        key,
        optimum(rows.values()),
        best_solver(rows),
        _looks_ranked(problem),
        has_names=problem.names is not None,
        unlabelled=len(problem.unlabelled),
    )
