"""An outside system's clusters, in a problem's mention numbers."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

from coref_opt.answers.doubts import doubts_about_counting, doubts_about_listing, doubts_about_text
from coref_opt.answers.matching import Numbered, match_document, match_listing, unmatched_in
from coref_opt.corpus.digests import digest
from coref_opt.corpus.document import Document, Spans, is_named
from coref_opt.evaluation.alignment import Aligner
from coref_opt.evaluation.annotation import Annotation
from coref_opt.evaluation.pairing import ById, ByText, name_documents
from coref_opt.evaluation.responses import Listing
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.plumbing.textfile import AnyPath, stem
from coref_opt.problem.problem import Problem


class Answer(NamedTuple):
    """The `clusters` to price, of the problem's mentions alone, and the whole `response` to score."""

    clusters: list[list[int]]
    response: list[list[int]]
    unpriced: list[list[int | Spans]]  # the clusters with mentions that the problem lacks
    given: int  # how many of the response's clusters are the system's. The rest are the mentions that it left out.


class Answers:
    """What one system made of each document.

    A problem finds its document by id or, where the file names none, by its text.
    """

    def __init__(self, path: AnyPath | None, documents: Iterable[Document | Listing]) -> None:
        self.path = path
        self._documents: ById[Document | Listing] = ById()
        for document in documents:
            if self._documents.setdefault(document.id, document) is not document:
                raise InputError(f"the answers have document {document.id} twice", path)
        unnamed = {
            name: Annotation.of(document)
            for name, document in self._documents.items()
            if isinstance(document, Document) and not is_named(document)
        }
        self._named = ById((name, document) for name, document in self._documents.items() if name not in unnamed)
        self._unnamed = ByText(unnamed.values())
        self._aligner = Aligner("problem")
        self._name_for: dict[str, str | None] = {}  # the document found for each problem so far
        self._lacking_tokens: list[str] = []  # the documents that lack some of their problem's tokens
        self._lone: str | None = None  # the only document, if it may answer a problem of any id

    def __len__(self) -> int:
        return len(self._documents)

    @property
    def given_ids(self) -> list[str]:
        """The ids that are not merely made from a file's name."""
        return list(self._named)

    def pair_lone(self, problem_ids: Collection[str], files: Iterable[AnyPath] = ()) -> None:
        """Let the only document answer the only problem, if it has no id or the problem is named after its file."""
        if len(problem_ids) != 1 or len(self) != 1:
            return
        is_named_after_file = any(stem(file) in problem_ids for file in files)
        if is_named_after_file or not self._named:
            [self._lone] = self._documents

    def digest(self) -> str:
        """Return what tells these answers from others."""
        if self.path is not None:
            return digest(self.path)
        content = [
            document if isinstance(document, Listing) else (document.id, document.tokens, document.entities)
            for document in self._documents.values()
        ]
        return hashlib.sha256(repr(content).encode()).hexdigest()

    def document_for(self, problem: Problem) -> Document | Listing | None:
        """Return the document that answers `problem`, which from now on counts as used."""
        name = self._name_for.get(problem.id) or self._find(problem)
        self._name_for[problem.id] = name
        return None if name is None else self._documents[name]

    def unused(self, problem_ids: Iterable[str] = ()) -> list[str]:
        """Return the ids of the documents that belong to no problem so far, nor to one of these."""
        used = {*self._name_for.values(), *map(self._named.resolve, problem_ids)}
        return [name for name in self._documents if name not in used]

    def for_problem(self, problem: Problem) -> Answer | None:
        """Return the answer to `problem` or, with a warning, None."""
        document = self.document_for(problem)
        if document is None:
            warn(f"no answer for document {problem.id}, which counts against recall", self.path)
            return None
        location = Annotation.of(document).location if isinstance(document, Document) else document.location
        with naming_document(document.id, *location):
            if isinstance(document, Document):
                match = match_document(document, problem, self._aligner)
                numbered = match.clusters
                unmatched = match.unmatched
                doubts = list(doubts_about_text(document, match, problem))
                if match.lacks_tokens:
                    self._lacking_tokens.append(document.id)
            else:
                numbered = match_listing(document, problem)
                unmatched = unmatched_in(document, numbered)
                doubts = list(doubts_about_listing(document, numbered, problem))
        for doubt in chain(doubts, doubts_about_counting(numbered, unmatched, problem)):
            warn(f"document {document.id}: {doubt}", *location)
        return _completed(numbered, unmatched, problem)

    def warn_of_unused(self, problem_ids: Iterable[str]) -> None:
        """Once all problems are answered, warn of documents that were not used, or had other tokens."""
        if unused := self.unused(problem_ids):
            warn(f"not scored, as no problem has the id: {name_documents(unused)}", self.path)
        if self._lacking_tokens:
            documents = name_documents(self._lacking_tokens)
            warn(
                (
                    f"tokens that the answer lacks were taken for empty nodes in {documents}; "
                    "zero mentions are matched by position"
                ),
                self.path,
            )
        self._aligner.warn()

    def _find(self, problem: Problem) -> str | None:
        """Return the id of the problem's document."""
        if problem.sentences is None:
            return self._find_without_text(problem.id)
        return self._find_with_text(problem.id, list(chain.from_iterable(problem.sentences)))

    def _find_without_text(self, problem_id: str) -> str | None:
        name = self._documents.resolve(problem_id)
        if name is not None:
            return name
        if self._lone in self._named:
            warn(
                f"no answer has the id {problem_id}; document {self._lone} is the only one, and is taken instead",
                self.path,
            )
        return self._lone

    def _find_with_text(self, problem_id: str, words: list[str]) -> str | None:
        name = (
            self._named.resolve(problem_id)
            or self._unnamed.take_equal(problem_id, words)
            or self._unnamed.take_similar(problem_id, words)
        )
        if name is not None:
            return name
        name = self._named_by_text.take_equal(problem_id, words)
        if name:
            warn(f"no answer has the id {problem_id}; document {name} has its words, and is taken instead", self.path)
        return name

    @cached_property
    def _named_by_text(self) -> ByText:
        return ByText(Annotation.of(document) for document in self._named.values() if isinstance(document, Document))


def _completed(numbered: Numbered, unmatched: list[Spans], problem: Problem) -> Answer:
    """Give the mentions that the problem does not know new numbers, and those left out a cluster each."""
    listed = {mention for mention in chain(*numbered) if mention is not None}
    highest = max([problem.mentions, *listed, *chain.from_iterable(problem.gold or ())])
    new_numbers = count(highest + 1)
    response = [[next(new_numbers) if mention is None else mention for mention in cluster] for cluster in numbered]
    response += [[mention] for mention in range(problem.mentions) if mention not in listed]
    own_parts = [[mention for mention in cluster if mention < problem.mentions] for cluster in response]
    clusters = [part for part in own_parts if part]
    return Answer(clusters, response, _unpriced(numbered, unmatched, problem), len(numbered))


def _unpriced(numbered: Numbered, unmatched: list[Spans], problem: Problem) -> list[list[int | Spans]]:
    """Return the clusters with mentions that the problem lacks. A mention without a number stands as its spans."""
    spans = iter(unmatched)
    return [
        [next(spans) if mention is None else mention for mention in cluster]
        for cluster in numbered
        if any(mention is None or mention >= problem.mentions for mention in cluster)
    ]
