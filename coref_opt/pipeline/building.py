"""From a corpus to problems, by a trained model or by cross-validation over its documents."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from coref_opt.corpus.document import Document
from coref_opt.errors import InputError, warn
from coref_opt.pipeline.assembly import prepare
from coref_opt.pipeline.checks import checked, require_coreference
from coref_opt.pipeline.learners import Learners, fit, fit_classes, prepare_each, problems_of
from coref_opt.pipeline.model import Model
from coref_opt.pipeline.setup import Setup
from coref_opt.problem.problem import Problem
from coref_opt.scorers.registry import SCORERS

FOLDS = 5


def build_problems(
    documents: Iterable[Document], setup: Setup | None = None, *, model: Model | None = None
) -> Iterator[Problem]:
    """Yield each document's problem, in the order of the documents.

    Args:
        documents: As `read_corpus` yields them. Without a model they must be annotated, and two or more.
        setup: The scorer and the other flags. By default the model's, or else `Setup()`. With a model it may
            change only what training did not fix: `dataclasses.replace(model.setup, constraints="II")`.
        model: Scores the documents, which then stream through. Without one, each document is scored by a
            model trained on the other four of five folds.
    """
    if model is None:
        return _cross_validate(documents, setup or Setup())
    return (model if setup is None else model.with_setup(setup)).problems(documents)


def assign_folds(documents: Sequence[Document]) -> dict[str, int]:
    """Deal the documents out in the order of their ids. Copies of a text go to the fold of the first."""
    first_with: dict[str, str] = {}
    original_of = {}
    for document in sorted(documents, key=lambda document: document.id):
        # Without spaces, so that another tokenisation does not hide a copy.
        text = "".join(token.form for token in document.tokens if not token.is_empty)
        original = original_of[document.id] = first_with.setdefault(text, document.id)
        if original != document.id:
            warn(f"documents {original!r} and {document.id!r} have the same text, which so counts twice")
    if len(first_with) == 1:
        warn("all documents have the same text, so each is scored by a model that has seen it")
        original_of = {name: name for name in original_of}
    fold_of = {name: number % FOLDS for number, name in enumerate(dict.fromkeys(original_of.values()))}
    return {name: fold_of[original] for name, original in original_of.items()}


def _cross_validate(documents: Iterable[Document], setup: Setup) -> Iterator[Problem]:
    corpus = list(checked(documents))
    require_coreference(corpus)
    if len(corpus) == 1:
        raise InputError(
            f"{corpus[0].id!r} is a single document, and cross-validation needs two or more: "
            "give --model, which `coref-opt train` writes"
        )
    fold_of = assign_folds(corpus)
    streams = [
        problems_of(model, prepare_each(model, [document for document in corpus if fold_of[document.id] == fold]))
        for fold, model in enumerate(_fold_models(corpus, fold_of, setup))
    ]
    for document in corpus:
        yield next(streams[fold_of[document.id]])


def _fold_models(corpus: Sequence[Document], fold_of: dict[str, int], setup: Setup) -> list[Learners]:
    by_id = sorted(corpus, key=lambda document: document.id)
    training_sets = [[d for d in by_id if fold_of[d.id] != fold] for fold in sorted(set(fold_of.values()))]
    if setup.mentions == "detected":
        # Each fold's detector finds other mentions, so the folds can share nothing.
        return [fit(training, setup) for training in training_sets]
    scorer = SCORERS[setup.scorer].scorer_class()
    instances = {d.id: scorer.instances(prepare(d, setup).example(), setup) for d in by_id}
    return [
        Learners(setup, scorer.fit([instances[d.id] for d in training], setup), classes=fit_classes(training, setup))
        for training in training_sets
    ]
