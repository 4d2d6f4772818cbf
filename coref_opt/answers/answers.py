"""An outside system's clusters, in a problem's mention numbers."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain, count
from os import PathLike
from typing import NamedTuple

from coref_opt.answers.matching import Numbered, match_document, match_listing, unmatched_in
from coref_opt.corpus.digests import digest
from coref_opt.corpus.document import Document, Spans, is_named
from coref_opt.evaluation.alignment import Aligner
from coref_opt.evaluation.annotation import Annotation
from coref_opt.evaluation.pairing import ById, ByText, name_documents
from coref_opt.evaluation.responses import Listing, Response, read_response
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.plumbing.textfile import AnyPath, stem
from coref_opt.problem.miscounting import miscounting
from coref_opt.problem.problem import Problem


class Answer(NamedTuple):
    """The `clusters` to price, of the problem's mentions alone, and the whole `response` to score."""

    clusters: list[list[int]]
    response: list[list[int]]
    unpriced: list[list[int | Spans]]  # as in a row


class Answers:
    """What one system made of each document."""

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
        self._name_for: dict[str, str | None] = {}
        self._lacking_tokens: list[str] = []
        self._lone: str | None = None

    def __len__(self) -> int:
        return len(self._documents)

    @property
    def given_ids(self) -> list[str]:
        """Those that are not merely made from a file's name."""
        return list(self._named)

    def pair_lone(self, problem_ids: Collection[str], files: Iterable[AnyPath] = ()) -> None:
        """Let the only document answer the only problem, if it has no id or the problem is named after its file."""
        if len(problem_ids) == len(self) == 1 and (not self._named or set(problem_ids) & set(map(stem, files))):
            [self._lone] = self._documents

    def digest(self) -> str:
        """Return what tells these answers from others."""
        if self.path is not None:
            return digest(self.path)
        content = [d if isinstance(d, Listing) else (d.id, d.tokens, d.entities) for d in self._documents.values()]
        return hashlib.sha256(repr(content).encode()).hexdigest()

    def document_for(self, problem: Problem) -> Document | Listing | None:
        name = self._name_for[problem.id] = self._name_for.get(problem.id) or self._find(problem)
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
        name = document.id
        location = (Annotation.of(document) if isinstance(document, Document) else document).location
        with naming_document(name, *location):
            numbered, unmatched, doubts = self._numbered(document, problem)
        for doubt in doubts:
            warn(f"document {name}: {doubt}", *location)
        return _completed(numbered, unmatched, problem)

    def warn_of_unused(self, problem_ids: Iterable[str]) -> None:
        """Once all problems are answered, warn of documents that were not used, or had other tokens."""
        if unused := self.unused(problem_ids):
            warn(f"not scored, as no problem has the id: {name_documents(unused)}", self.path)
        if self._lacking_tokens:
            documents = name_documents(self._lacking_tokens)
            warn(
                f"tokens that the answer lacks were taken for empty nodes in {documents}; zeros match by position",
                self.path,
            )
        self._aligner.warn()

    def _find(self, problem: Problem) -> str | None:
        if problem.sentences is None:
            name = self._documents.resolve(problem.id)
            if name is None and (name := self._lone) in self._named:
                warn(f"no answer has the id {problem.id}; document {name} is the only one, and is taken", self.path)
            return name
        words = list(chain.from_iterable(problem.sentences))
        name = (
            self._named.resolve(problem.id)
            or self._unnamed.take_equal(problem.id, words)
            or self._unnamed.take_similar(problem.id, words)
        )
        if name is None and (name := self._named_by_text.take_equal(problem.id, words)):
            warn(f"no answer has the id {problem.id}; document {name} has its words, and is taken", self.path)
        return name

    @cached_property
    def _named_by_text(self) -> ByText:
        return ByText(Annotation.of(document) for document in self._named.values() if isinstance(document, Document))

    def _numbered(self, document: Document | Listing, problem: Problem) -> tuple[Numbered, list[Spans], list[str]]:
        """Return the clusters in mention numbers, the spans of the mentions without one, and what is doubtful."""
        doubts = []
        if isinstance(document, Document):
            numbered, difference, lacks_tokens, unmatched = match_document(document, problem, self._aligner)
            doubts += [f"{difference}; spans are compared by position"] if difference else []
            self._lacking_tokens += [document.id] if lacks_tokens else []
            if problem.sentences is None and document.source and document.source.is_cut_here:
                doubts.append("its words are cut from a string, and may not be the problem's: give that its sentences")
        else:
            numbered = match_listing(document, problem)
            known = {*range(problem.mentions), *chain.from_iterable(problem.gold or ())}
            pairs = zip(chain(*document.clusters), chain(*numbered), strict=True)
            unmatched = unmatched_in(document, numbered)
            if document.unit != "spans" and (extra := [given for given, number in pairs if number not in known]):
                doubts.append(f"mention {min(extra)!r} is neither the problem's nor the key's, so not priced")
            if document.unit == "numbers" and _look_like_names(set(chain(*document.clusters)), problem.names or ()):
                doubts.append(
                    "its mentions are read as numbers from 0, though they look like ids; write ids as strings"
                )
        known_spans = (*(problem.spans or ()), *(problem.missed_spans or ()))
        matched = [known_spans[m] for m in chain(*numbered) if m is not None and m < len(known_spans)]
        if doubt := miscounting([(known_spans, chain(matched, filter(None, unmatched)))]):
            doubts.append(doubt)
        elif numbered and problem.mentions and not any(_priced(numbered, problem)):
            doubts.append("no mention is one of the problem's; numbers start at 0, and spans include their end")
        return numbered, unmatched, doubts


def read_answers(source: Response) -> Answers:
    """Read whatever `score` takes as a response."""
    return Answers(source if isinstance(source, str | PathLike) else None, read_response(source))


def _look_like_names(numbers: set[int], names: Sequence[str]) -> bool:
    place_of = {name: place for place, name in enumerate(names)}
    places = {number: place_of.get(str(number)) for number in numbers}
    return None not in places.values() and any(number != place for number, place in places.items())


def _completed(numbered: Numbered, unmatched: list[Spans], problem: Problem) -> Answer:
    """Give the mentions that the problem does not know new numbers, and those left out a cluster each."""
    listed = {mention for cluster in numbered for mention in cluster if mention is not None}
    unused = count(max([problem.mentions, *listed, *chain.from_iterable(problem.gold or ())]) + 1)
    response = [[next(unused) if mention is None else mention for mention in cluster] for cluster in numbered]
    response += [[mention] for mention in range(problem.mentions) if mention not in listed]
    spans = iter(unmatched)
    unpriced: list[list[int | Spans]] = [
        [next(spans) if mention is None else mention for mention in cluster]
        for cluster in numbered
        if any(mention is None or mention >= problem.mentions for mention in cluster)
    ]
    return Answer([cluster for cluster in _priced(response, problem) if cluster], response, unpriced)


def _priced(clusters: Numbered, problem: Problem) -> list[list[int]]:
    return [[m for m in cluster if m is not None and m < problem.mentions] for cluster in clusters]
