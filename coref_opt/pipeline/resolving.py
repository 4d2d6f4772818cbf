"""From text to text with coreference: score the pairs, solve, and write the clusters into the document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, tee

from coref_opt.corpus.document import Document
from coref_opt.metrics.scores import SINGLETONS, smallest_entity
from coref_opt.pipeline.checks import checked
from coref_opt.pipeline.learners import Learners, prepare_each, problems_of
from coref_opt.plumbing.errors import InputError, check_choice, warn
from coref_opt.problem.problem import Problem, check_pricing
from coref_opt.problem.result import Status
from coref_opt.scorers.registry import SCORERS
from coref_opt.solvers.registry import Decoder, check_time_limit, parse_solver


class Resolver:
    """A model with all that it takes to cluster its problems. An option that is None takes the scorer's default."""

    def __init__(
        self,
        model: Learners,
        solver: str | Decoder | None,
        objective: str | None,
        threshold: float | None,
        time_limit: float,
        singletons: str,
    ) -> None:
        defaults = SCORERS[model.setup.scorer]
        self.model, self.time_limit, self.singletons = model, time_limit, singletons
        self.objective = defaults.objective if objective is None else objective
        self.threshold = defaults.threshold if threshold is None else threshold
        check_pricing(self.objective, self.threshold)
        check_time_limit(time_limit)
        check_choice("singletons", singletons, SINGLETONS)
        self.solver = parse_solver(defaults.solver if solver is None else solver)

    def resolve(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield each document with its clusters, without holding them all."""
        if self.model.setup.mentions != "true":
            yield from self._resolve_with(self.model, checked(documents))
            return
        kinds = set()
        for is_annotated, run in groupby(checked(documents), lambda document: bool(document.entities)):
            kinds.add(is_annotated)
            yield from self._resolve_with(self.model if is_annotated else self._for_plain_text(), run)
        if kinds == {False} and not self.model.for_detected:
            raise InputError("the text has no coreference to take true mentions from: use --mentions all or detected")
        if len(kinds) == 2 and self.model.for_detected:
            warn("mentions were detected in documents without coreference, and taken from the key in others")

    def _for_plain_text(self) -> Learners:
        if not self.model.for_detected:
            return self.model
        return self.model.with_setup(replace(self.model.setup, mentions="detected", anaphoric_only=False))

    def _resolve_with(self, model: Learners, documents: Iterable[Document]) -> Iterator[Document]:
        to_prepare, originals = tee(documents)
        to_score, prepared = tee(prepare_each(model, to_prepare))
        smallest = smallest_entity(self.singletons)
        for problem, own, document in zip(problems_of(model, to_score), prepared, originals, strict=True):
            phrases = own.discourse.phrases
            clusters = (cluster for cluster in self._clusters(problem) if len(cluster) >= smallest)
            yield document.with_entities([phrases[number].mention for number in cluster] for cluster in clusters)

    def _clusters(self, problem: Problem) -> list[list[int]]:
        problem = problem.with_objective(self.objective, self.threshold)
        result = self.solver.run(problem, self.time_limit)
        if result.clusters is None and problem.needs:
            warn(f"document {problem.id!r}: no clustering was found under --force, so nothing is forced")
            result = self.solver.run(problem.replace(needs=()), self.time_limit)
        if result.clusters is None:
            raise InputError(f"document {problem.id!r}: {self.solver.name} found no clustering; give it more time")
        if self.solver.proves and result.status is Status.FEASIBLE:
            warn(f"document {problem.id!r}: time ran out, so its clusters are not proved optimal")
        return result.clusters
