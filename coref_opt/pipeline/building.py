"""From a corpus to problems, by a trained model or by cross-validation over its documents."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from coref_opt.corpus.document import Document
from coref_opt.pipeline.assembly import prepare
from coref_opt.pipeline.checks import checked, require_coreference
from coref_opt.pipeline.learners import Learners, fit, fit_classes, prepare_each, problems_of
from coref_opt.pipeline.model import Model
from coref_opt.pipeline.setup import Setup
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.problem.problem import Problem
from coref_opt.scorers.registry import SCORERS

FOLDS = 5


class Jobs(Protocol):
    """Workers that can share out the training."""

    @property
    def are_local(self) -> bool: ...

    def map(self, function: Callable[[Any], Any], arguments: Sequence[Any]) -> Iterable[Any]: ...


class _Fold(NamedTuple):
    training: list[Document]  # empty where their instances are enough, since documents are slow to send
    instances: list[Any]
    held_out: list[Document]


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
    return build_with(None, documents, setup, model)


def build_with(
    jobs: Jobs | None, documents: Iterable[Document], setup: Setup | None, model: Model | None
) -> Iterator[Problem]:
    """Like `build_problems`, with the same problems, but the jobs share the work of a cross-validation."""
    if model is None:
        return _cross_validate(documents, setup or Setup(), jobs)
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
            warn(f"documents {original!r} and {document.id!r} have the same text, so it counts twice")
    if len(first_with) == 1:
        warn("all documents have the same text, so each is scored by a model that has seen it")
        original_of = {name: name for name in original_of}
    fold_of = {name: number % FOLDS for number, name in enumerate(dict.fromkeys(original_of.values()))}
    return {name: fold_of[original] for name, original in original_of.items()}


def _cross_validate(documents: Iterable[Document], setup: Setup, jobs: Jobs | None) -> Iterator[Problem]:
    corpus = list(checked(documents))
    require_coreference(corpus)
    if len(corpus) == 1:
        raise InputError(
            f"{corpus[0].id!r} is a single document, and cross-validation needs two or more: "
            "give --model, which `coref-opt train` writes"
        )
    fold_of = assign_folds(corpus)
    # Another machine may lack the file or the program, or have another by its name.
    needs_this_machine = bool(setup.gender_file) or setup.scorer == "timbl"
    spread: Callable[..., Iterable[Any]] = jobs.map if jobs and (jobs.are_local or not needs_this_machine) else map
    by_id = sorted(corpus, key=lambda document: document.id)
    # Each fold's detector finds other mentions, so then the folds can share nothing.
    is_detected = setup.mentions == "detected"
    instances = [None] * len(by_id) if is_detected else list(spread(partial(_instances, setup), by_id))
    folds = [
        _Fold(
            training=[d for d in by_id if fold_of[d.id] != number] if is_detected or setup.semantic else [],
            instances=[own for own, d in zip(instances, by_id, strict=True) if fold_of[d.id] != number],
            held_out=[document for document in corpus if fold_of[document.id] == number],
        )
        for number in sorted(set(fold_of.values()))
    ]
    problems = [deque(of_fold) for of_fold in spread(partial(_problems_of_fold, setup), folds)]
    for document in corpus:
        yield problems[fold_of[document.id]].popleft()


def _instances(setup: Setup, document: Document) -> Any:
    return SCORERS[setup.scorer].scorer_class().instances(prepare(document, setup).example(), setup)


def _problems_of_fold(setup: Setup, fold: _Fold) -> list[Problem]:
    if setup.mentions == "detected":
        learners = fit(fold.training, setup)
    else:
        scorer = SCORERS[setup.scorer].scorer_class().fit(fold.instances, setup)
        learners = Learners(setup, scorer, classes=fit_classes(fold.training, setup))
    return list(problems_of(learners, prepare_each(learners, fold.held_out)))
