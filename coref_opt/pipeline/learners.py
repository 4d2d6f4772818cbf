"""A fitted scorer, detector and semantic classes with their set-up: what a model holds, and how it makes problems."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import tee
from typing import Any, Self

from coref_opt.corpus.document import Document
from coref_opt.pipeline.assembly import Prepared, assemble, prepare
from coref_opt.pipeline.key import coreferent, persons
from coref_opt.pipeline.setup import FIXED_BY_TRAINING, Setup
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.problem import Problem
from coref_opt.scorers.classes import Classes
from coref_opt.scorers.protocols import MentionDetector, Scorer
from coref_opt.scorers.registry import SCORERS


@dataclass(frozen=True)
class Learners:
    setup: Setup
    scorer: Scorer[Any] = field(repr=False)
    detector: MentionDetector | None = field(default=None, repr=False)
    # A scorer that has seen only true mentions expects every mention to corefer, so plain text needs another.
    for_detected: Learners | None = field(default=None, repr=False)
    classes: Classes | None = field(default=None, repr=False)

    def with_setup(self, setup: Setup) -> Self:
        """Return this model under other constraints, mentions or key. What training fixed must stay."""
        for name in FIXED_BY_TRAINING:
            trained, asked = getattr(self.setup, name), getattr(setup, name)
            if trained != asked:
                raise InputError(f"the model was trained with {name} {trained!r}; it cannot use {asked!r}")
        chosen = self.for_detected if setup.mentions == "detected" and self.for_detected else self
        if setup.mentions == "detected" and chosen.detector is None:
            raise InputError("the model cannot detect mentions: train it with --mentions detected")
        return type(self)(setup, chosen.scorer, chosen.detector, chosen.for_detected, chosen.classes)


def prepare_each(learners: Learners, documents: Iterable[Document]) -> Iterator[Prepared]:
    return (prepare(document, learners.setup, learners.detector) for document in documents)


def fit(documents: Sequence[Document], setup: Setup) -> Learners:
    entry, detector = SCORERS[setup.scorer], None
    if setup.mentions == "detected":
        detector = entry.detector_class().fit(documents, partial(coreferent, setup=setup), setup)
    scorer = entry.scorer_class()
    instances = [scorer.instances(prepare(d, setup, detector).example(), setup) for d in documents]
    return Learners(setup, scorer.fit(instances, setup), detector, classes=fit_classes(documents, setup))


def fit_classes(documents: Sequence[Document], setup: Setup) -> Classes | None:
    return Classes.fit(persons(document, setup) for document in documents) if setup.semantic else None


def problems_of(learners: Learners, documents: Iterable[Prepared]) -> Iterator[Problem]:
    to_score, to_assemble = tee(documents)
    scores = learners.scorer.score_each(prepared.discourse for prepared in to_score)
    for pairs, prepared in zip(scores, to_assemble, strict=True):
        yield assemble(prepared, pairs, learners.setup, learners.classes)
