"""A trained scorer with the set-up that it was trained under."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import tee
from typing import Any

from coref_opt.corpus.document import Document
from coref_opt.errors import InputError, warn
from coref_opt.linguistics.discourse import Discourse
from coref_opt.pipeline.assembly import Prepared, assemble, prepare
from coref_opt.pipeline.checks import checked, require_coreference
from coref_opt.pipeline.key import coreferent
from coref_opt.pipeline.setup import FIXED_BY_TRAINING, SCORERS, Setup, load_class
from coref_opt.problem.problem import Problem
from coref_opt.scorers.protocols import MentionDetector, Scorer
from coref_opt.solvers.registry import DEFAULT_TIME_LIMIT, Decoder
from coref_opt.textfile import AnyPath


@dataclass(frozen=True)
class Model:
    """Turns documents into problems. `train` makes one."""

    setup: Setup
    scorer: Scorer[Any] = field(repr=False)
    detector: MentionDetector | None = field(default=None, repr=False)
    # A scorer that has seen only true mentions expects every mention to corefer, so plain text needs another.
    for_detected: Model | None = field(default=None, repr=False)

    @staticmethod
    def load(path: AnyPath) -> Model:
        """Read a model that `save` or `coref-opt train` wrote."""
        from coref_opt.pipeline.model_file import read_model

        return read_model(path)

    def save(self, path: AnyPath) -> None:
        """Write the model as JSON, gzipped if `path` ends in `.gz`."""
        from coref_opt.pipeline.model_file import write_model

        write_model(self, path)

    def resolve(
        self,
        document: Document,
        solver: str | Decoder | None = None,
        *,
        objective: str | None = None,
        threshold: float | None = None,
        time_limit: float = DEFAULT_TIME_LIMIT,
        singletons: str = "drop",
    ) -> Document:
        """Return the document with the solver's clusters in place of any coreference that it had.

        Solver, objective and threshold default to those that suit the scorer. Where the model takes true
        mentions and the document has none, they are detected.
        """
        from coref_opt.pipeline.resolving import Resolver

        resolver = Resolver.of(self, solver, objective, threshold, time_limit, singletons)
        [resolved] = resolver.resolve([document])
        return resolved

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
        if setup.mentions == "detected" and self.for_detected:
            return self.for_detected.with_setup(setup)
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
    """Train on annotated documents. Their order makes no difference.

    A model of true mentions also learns to detect mentions, if the documents have syntax.
    """
    corpus = sorted(checked(documents), key=lambda document: document.id)
    require_coreference(corpus)
    model = fit_model(corpus, setup or Setup())
    parsed = [document for document in corpus if document.has_syntax]
    if model.setup.mentions != "true" or not any(document.entities for document in parsed):
        return model
    detected = replace(model.setup, mentions="detected", anaphoric_only=False)
    try:
        return replace(model, for_detected=fit_model(parsed, detected))
    except InputError as error:
        warn(f"the model will take true mentions only; for detected ones, {error.cause}")
        return model


def fit_model(documents: Sequence[Document], setup: Setup) -> Model:
    detector = (
        detector_class(setup).fit(documents, partial(coreferent, setup=setup), setup)
        if setup.mentions == "detected"
        else None
    )
    scorer = scorer_class(setup)
    instances = [scorer.instances(prepare(d, setup, detector).example(), setup) for d in documents]
    return Model(setup, scorer.fit(instances, setup), detector)


def scorer_class(setup: Setup) -> type[Scorer[Any]]:
    scorer: type[Scorer[Any]] = load_class(SCORERS[setup.scorer].home)
    return scorer


def detector_class(setup: Setup) -> type[MentionDetector]:
    detector: type[MentionDetector] = load_class(SCORERS[setup.scorer].detector)
    return detector


def problems_of(model: Model, documents: Iterable[Prepared]) -> Iterator[Problem]:
    to_score, to_assemble = tee(documents)
    scores = model.scorer.score_each(prepared.discourse for prepared in to_score)
    for pairs, prepared in zip(scores, to_assemble, strict=True):
        yield assemble(prepared, pairs, model.setup)
