"""A trained scorer with the set-up that it was trained under."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import tee
from typing import Any

from coref_opt.corpus.document import Document
from coref_opt.errors import InputError, warn
from coref_opt.linguistics.discourse import Discourse
from coref_opt.problem.problem import Problem
from coref_opt.scorers.assembly import Prepared, assemble, prepare
from coref_opt.scorers.checks import checked, require_coreference
from coref_opt.scorers.protocols import MentionDetector, Scorer
from coref_opt.scorers.setup import DETECTOR, FIXED_BY_TRAINING, SCORERS, Setup, load_class


@dataclass(frozen=True)
class Model:
    """Turns documents into problems. `train` makes one."""

    setup: Setup
    scorer: Scorer[Any] = field(repr=False)
    detector: MentionDetector | None = field(default=None, repr=False)

    def problem(self, document: Document) -> Problem:
        """Return the document's problem."""
        [problem] = self.problems([document])
        return problem

    def problems(self, documents: Iterable[Document]) -> Iterator[Problem]:
        """Yield each document's problem without holding them all."""
        return problems_of(self, self._prepared(checked(documents)))

    def discourse(self, document: Document) -> Discourse:
        """Return the document's mentions, numbered as in its problem."""
        return prepare(document, self.setup, self.detector).discourse

    def with_setup(self, setup: Setup) -> Model:
        """Return this model under other constraints, mentions or key. What training fixed must stay."""
        for name in FIXED_BY_TRAINING:
            trained, asked = getattr(self.setup, name), getattr(setup, name)
            if trained != asked:
                raise InputError(f"the model was trained with {name} {trained!r}; it cannot use {asked!r}")
        if setup.mentions == "detected" and self.detector is None:
            raise InputError("the model cannot detect mentions: train it with --mentions detected")
        return replace(self, setup=setup)

    def _prepared(self, documents: Iterable[Document]) -> Iterator[Prepared]:
        # In an annotated corpus a document without entities has an empty key; in plain text, none.
        is_annotated = False
        for document in documents:
            is_annotated = is_annotated or bool(document.entities)
            prepared = prepare(document, self.setup, self.detector)
            yield prepared if is_annotated or not prepared.discourse.phrases else prepared._replace(gold=None)
        if self.setup.mentions == "true" and not is_annotated:
            warn("the text has no coreference to take true mentions from: use --mentions all or detected")


def train(documents: Iterable[Document], setup: Setup | None = None) -> Model:
    """Train on annotated documents. Their order makes no difference."""
    corpus = sorted(checked(documents), key=lambda document: document.id)
    require_coreference(corpus)
    return fit_model(corpus, setup or Setup())


def fit_model(documents: Sequence[Document], setup: Setup) -> Model:
    detector = load_class(DETECTOR).fit(documents, setup) if setup.mentions == "detected" else None
    scorer = scorer_class(setup)
    instances = [scorer.instances(prepare(d, setup, detector).example(), setup) for d in documents]
    return Model(setup, scorer.fit(instances, setup), detector)


def scorer_class(setup: Setup) -> type[Scorer[Any]]:
    scorer: type[Scorer[Any]] = load_class(SCORERS[setup.scorer].home)
    return scorer


def problems_of(model: Model, documents: Iterable[Prepared]) -> Iterator[Problem]:
    to_score, to_assemble = tee(documents)
    scores = model.scorer.score_each(prepared.discourse for prepared in to_score)
    for pairs, prepared in zip(scores, to_assemble, strict=True):
        yield assemble(prepared, pairs, model.setup)
