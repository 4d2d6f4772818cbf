"""Optima drawn at random, and how far F spreads over them."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from coref_opt.analysis.choices import is_ranked
from coref_opt.analysis.estimates import counts_of
from coref_opt.analysis.profiles import Profile
from coref_opt.analysis.resampling import CONFIDENCE, RESAMPLES, SEED, Estimate
from coref_opt.analysis.significance import f_score
from coref_opt.comparison.disk_mapping import pack, unpack
from coref_opt.comparison.results import ComparisonData
from coref_opt.metrics.scores import LABELS, score_clusters
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.problem.judge import clusters_of
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Status, judge
from coref_opt.problem.validation import MAX_TOTAL_WEIGHT
from coref_opt.solvers.pieces import connected, unlisted_by_cluster, whole
from coref_opt.solvers.registry import solve
from coref_opt.workers.dispatch import Workers
from coref_opt.workers.progress import tracked

MOST_DRAWS = 10_000

_NOISE = 100  # millionths, either way
_GROWTH = 100
_ROUNDING = 1e-12
_MOST_UNLISTED = 5_000_000


class Spread(NamedTuple):
    """F over random optima, on the documents that have a key and a proved optimum."""

    draws: int  # for each document
    documents: int
    tied: int  # those on which two different optima are known
    unfinished: list[str]  # those with fewer draws; where there is none, the run's own optimum stands in
    f1: dict[str, Estimate]  # by metric: the mean, and the range that holds the middle 95%
    solvers: dict[str, dict[str, float]]  # each one's F on the same documents, by metric

    def covers(self, solver: str, metric: str = "conll") -> bool:
        _, low, high, _ = self.f1[metric]
        return (low or 0) - _ROUNDING <= self.solvers[solver][metric] <= (high or 0) + _ROUNDING

    def gain(self, solver: str, metric: str = "conll") -> Estimate:
        """Return the F of the optima less the solver's."""
        return Estimate(*(round((f1 or 0) - self.solvers[solver][metric], 12) for f1 in self.f1[metric][:3]))


def random_optima(problem: Problem, optimum: float, time_limit: float) -> Iterator[list[list[int]]]:
    """Yield clusterings that cost `optimum`, independently of each other, for as long as one is found in time.

    Each is the optimum that uniform noise on the scores favours. So they are not equally likely: one that shares
    little with the others has more than its share. The seed comes from the problem's id.
    """
    generator = np.random.default_rng([SEED, zlib.crc32(problem.id.encode(errors="replace"))])
    edges, field = problem.edges, "logits" if is_ranked(problem) else "weights"
    is_kept = problem.constraints.needs.added_to(edges.counts)
    pairs = np.column_stack([edges.left, edges.right])[is_kept]
    units, counts = (edges.apart - edges.together)[is_kept].astype(np.float64), edges.counts[is_kept]
    if edges.unlisted > 0:  # Weights cannot say what an unlisted pair costs, so those that could be joined are listed.
        if (unlisted := _unlisted_within_components(problem)) is None:
            return
        pairs = np.concatenate([pairs, unlisted])
        units = np.append(units, np.full(len(unlisted), -edges.unlisted))
        counts = np.pad(counts, (0, len(unlisted)))
    constraints = {name: kind.stated for name, kind in problem.judge.kinds.items()}
    scale, noise = 1, None
    while True:
        noise = generator.integers(-_NOISE, _NOISE, len(units), endpoint=True) * counts if noise is None else noise
        scores = (scale * units + noise) / UNITS
        if np.abs(scores).sum() > MAX_TOTAL_WEIGHT:
            return
        noisy = {field: np.column_stack([pairs, scores]), **constraints}
        found = solve(Problem(problem.mentions, objective="ranking", **noisy), time_limit=time_limit)
        priced = None if found.clusters is None else judge(problem, found.clusters)
        if priced and priced.clusters is not None and (priced.status, priced.cost) == (Status.FEASIBLE, optimum):
            yield priced.clusters
            noise = None
        elif found.status == Status.OPTIMAL:
            scale *= _GROWTH  # The noise outweighed a real difference. Which optimum it favours stays the same.
        else:
            return


def _unlisted_within_components(problem: Problem) -> Ints | None:
    """Return the unlisted pairs that an optimum could join, one to a row, or None if they are too many."""
    component_of = connected(whole(problem), problem.is_tie)
    if unlisted_by_cluster(problem.edges, component_of).sum() > _MOST_UNLISTED:
        return None
    # The pair i < j is coded as the number i · mentions + j.
    codes = [i * problem.mentions + j for members in clusters_of(component_of) for i, j in combinations(members, 2)]
    listed_codes = problem.edges.left * problem.mentions + problem.edges.right
    unlisted_codes = np.setdiff1d(np.array(codes, np.int64), listed_codes)
    return np.column_stack(np.divmod(unlisted_codes, problem.mentions))


class _Drawn(NamedTuple):
    id: str
    counts: Floats  # a row for each draw
    are_all_equal: bool  # to the run's own optimum


@dataclass(frozen=True)
class _Draws:
    """The work on one document."""

    id: str
    packed_problem: bytes
    own: list[list[int]]
    optimum: float
    draws: int
    time_limit: float
    singletons: str

    def run(self) -> _Drawn:
        problem = unpack(self.packed_problem)
        found = islice(random_optima(problem, self.optimum, self.time_limit), self.draws)
        drawn = [tuple(map(tuple, clusters)) for clusters in found]
        counts = {
            each: score_clusters(problem.gold, problem.labelled(each), singletons=self.singletons).counts
            for each in set(drawn)
        }
        are_all_equal = counts.keys() <= {tuple(map(tuple, self.own))}
        return _Drawn(self.id, np.array([counts[each] for each in drawn], np.float64), are_all_equal)

    def failed(self, message: str, seconds: float) -> _Drawn:
        return _Drawn(self.id, np.empty(0), True)


def spread_of(
    comparison: ComparisonData, profiles: Sequence[Profile], draws: int, workers: Workers, progress: bool
) -> Spread:
    """Draw optima of each document, and combine them at random into optima of the corpus."""
    if type(draws) is not int or not 2 <= draws <= MOST_DRAWS:
        raise InputError(f"optima must be a whole number from 2 to {MOST_DRAWS:,}, not {draws!r}")
    usable = [profile for profile in profiles if profile.key and profile.optimum is not None]
    if not usable:
        raise InputError("the spread over optima needs a document with a key and a proved optimum")
    with closing(workers.run(_tasks(comparison, usable, draws))) as finished:
        drawn = {each.id: each for each in (tracked(finished, "Drawing", len(usable)) if progress else finished)}
    if unfinished := [profile.id for profile in usable if len(drawn[profile.id].counts) < draws]:
        warn(f"not every draw was found in time for {len(unfinished):,} of the documents, such as {unfinished[0]!r}")
    own = np.array([counts_of([profile.entries[profile.best or ""]]).sum(axis=0) for profile in usable])
    generator, sums = np.random.default_rng([SEED, 2]), np.zeros((RESAMPLES, own.shape[1]))
    for profile, stand_in in zip(usable, own, strict=True):
        counts = drawn[profile.id].counts
        sums += generator.choice(counts, RESAMPLES) if len(counts) else stand_in
    totals = {name: counts_of(profile.entries[name] for profile in usable).sum(axis=0) for name in comparison.solvers}
    return Spread(
        draws,
        documents=len(usable),
        tied=sum(not each.are_all_equal for each in drawn.values()),
        unfinished=unfinished,
        f1={metric: _middle(f_score(metric)(sums.T)) for metric in LABELS},
        solvers={name: {metric: float(f_score(metric)(total)) for metric in LABELS} for name, total in totals.items()},
    )


def _tasks(comparison: ComparisonData, profiles: Sequence[Profile], draws: int) -> Iterator[_Draws]:
    settings = comparison.settings
    time_limit = np.inf if settings.time_limit is None else settings.time_limit
    for profile in profiles:
        best, packed = comparison.documents[profile.id][profile.best or ""], pack(comparison.problems[profile.id])
        yield _Draws(profile.id, packed, best.clusters or [], best.cost or 0.0, draws, time_limit, settings.singletons)


def _middle(values: Floats) -> Estimate:
    tail = (1 - CONFIDENCE) / 2
    return Estimate(float(values.mean()), *np.quantile(values, [tail, 1 - tail]).tolist())
