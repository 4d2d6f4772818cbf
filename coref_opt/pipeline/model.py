"""`Model` and `train`: the public front of training, storing and resolving."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from coref_opt.corpus.document import Document
from coref_opt.pipeline.assembly import Prepared, prepare
from coref_opt.pipeline.checks import checked, require_coreference
from coref_opt.pipeline.learners import Learners, fit, problems_of
from coref_opt.pipeline.model_file import read_model, write_model
from coref_opt.pipeline.resolving import Resolver
from coref_opt.pipeline.setup import Setup
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.problem import Problem
from coref_opt.solvers.registry import DEFAULT_TIME_LIMIT, Decoder


class Model(Learners):
    """A trained scorer, which turns documents into problems or resolves them.

    Only `train` and `Model.load` make one. Its attribute `setup` is the `Setup` that it works under.
    """

    @staticmethod
    def load(path: AnyPath) -> Model:
        """Read the model that `save` or `coref-opt train` wrote to `path`, or raise `InputError`."""
        return Model(**vars(read_model(path)))

    def save(self, path: AnyPath) -> None:
        """Write the model as JSON, gzipped if `path` ends in `.gz`."""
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

        Where the model takes true mentions and the document has none, they are detected.

        Args:
            document: One of those that `read_corpus` yields.
            solver: A name or a function, as for `solve`. By default "exact"; for link-type, "closest-first".
            objective: What a clustering costs, as for `Problem.with_objective`. By default "positive"; for
                boosted, "all"; for ranker, "ranking".
            threshold: The probability from which a score speaks for joining. By default 0.5; for boosted, 0.3.
            time_limit: Seconds for the solver.
            singletons: Whether to "drop" or "keep" the mentions that stay alone.
        """
        [resolved] = Resolver(self, solver, objective, threshold, time_limit, singletons).resolve([document])
        return resolved

    def problem(self, document: Document) -> Problem:
        """Return the problem of `document`: its mentions, scored pairs and constraints, and its key if it has one."""
        [problem] = self.problems([document])
        return problem

    def problems(self, documents: Iterable[Document]) -> Iterator[Problem]:
        """Yield each document's problem without holding them all."""
        return problems_of(self, self._prepared(checked(documents)))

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
    """Return a `Model` that has learnt from the documents which mentions corefer.

    A model of true mentions also learns to detect mentions, if the documents have syntax.

    Args:
        documents: Annotated documents, as `read_corpus` yields them. Their order makes no difference.
        setup: The scorer and the other flags, which the model remembers. By default `Setup()`.
    """
    corpus = sorted(checked(documents), key=lambda document: document.id)
    require_coreference(corpus)
    model = Model(**vars(fit(corpus, setup or Setup())))
    parsed = [document for document in corpus if document.has_syntax]
    if model.setup.mentions != "true" or not any(document.entities for document in parsed):
        return model
    detected = replace(model.setup, mentions="detected", anaphoric_only=False)
    try:
        return replace(model, for_detected=fit(parsed, detected))
    except InputError as error:
        warn(f"the model will take true mentions only; for detected ones, {error.cause}")
        return model
