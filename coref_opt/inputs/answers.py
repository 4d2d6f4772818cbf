"""An outside system's clusters, in a problem's mention numbers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from coref_opt.corpus.document import Document, Spans
from coref_opt.corpus.files import read_corpus
from coref_opt.errors import InputError, warn
from coref_opt.evaluation.pairing import ById, location, name_documents
from coref_opt.inputs.answer_spans import Numbered, match_document, match_spans
from coref_opt.jsonlines import read_objects, starts_json
from coref_opt.problem import validation
from coref_opt.problem.problem import Problem
from coref_opt.textfile import AnyPath, first_line

_MAX_NUMBER = 2**31


class Answer(NamedTuple):
    """The `clusters` to price, of the problem's mentions alone, and the whole `response` to score."""

    clusters: list[list[int]]
    response: list[list[int]]


class _Listing(NamedTuple):
    """Clusters without their text: either of mention numbers or of token spans."""

    id: str
    line: int
    numbers: Sequence[Sequence[int]]
    spans: list[list[Spans]]


class Answers:
    """What one system made of each document."""

    def __init__(self, path: AnyPath, documents: Iterable[Document | _Listing]) -> None:
        self._path = path
        self._documents = ById((document.id, document) for document in documents)
        # A document that is named after its file can only be known by its words.
        self._unnamed = {
            tuple(token.form for token in document.tokens): document.id
            for document in self._documents.values()
            if isinstance(document, Document) and document.source and not document.source.is_named
        }
        self._used: set[str] = set()
        self._lacking_tokens: list[str] = []

    def for_problem(self, problem: Problem) -> Answer | None:
        """Return the answer to `problem` or, with a warning, None."""
        name = self._documents.resolve(problem.id)
        if name is None and problem.sentences:
            name = self._unnamed.get(tuple(chain.from_iterable(problem.sentences)))
        if name is None:
            warn(f"no answer for document {problem.id}, which counts against recall", self._path)
            return None
        self._used.add(name)
        document = self._documents[name]
        path, line = location(document) if isinstance(document, Document) else (self._path, document.line)
        try:
            numbered, doubts = self._numbered(document, problem)
        except InputError as error:
            raise InputError(f"document {name}: {error.cause}", path, line) from None
        for doubt in doubts:
            warn(f"document {name}: {doubt}", path, line)
        return _completed(numbered, problem)

    def warn_of_unused(self, problem_ids: Iterable[str]) -> None:
        """Once all problems are answered, warn of documents that were not used, or lacked tokens."""
        used = self._used | {self._documents.resolve(name) for name in problem_ids}
        if unused := [name for name in self._documents if name not in used]:
            warn(f"not scored, as no problem has the id: {name_documents(unused)}", self._path)
        if self._lacking_tokens:
            documents = name_documents(self._lacking_tokens)
            warn(f"tokens that the answer lacks were taken for empty nodes in {documents}", self._path)

    def _numbered(self, document: Document | _Listing, problem: Problem) -> tuple[Numbered, list[str]]:
        """Return the clusters in mention numbers, and what is doubtful about them."""
        doubts = []
        if isinstance(document, Document):
            numbered, difference, lacks_tokens = match_document(document, problem)
            doubts += [f"{difference}; spans are compared by position"] if difference else []
            self._lacking_tokens += [document.id] if lacks_tokens else []
        elif document.spans:
            numbered = match_spans(document.spans, problem)
        else:
            numbered = document.numbers
            known = {*range(problem.mentions), *chain.from_iterable(problem.gold or ())}
            if extra := set(chain.from_iterable(document.numbers)) - known:
                doubts.append(f"mention {min(extra)} is neither the problem's nor the key's, so not priced")
        if numbered and problem.mentions and not any(_priced(numbered, problem)):
            doubts.append("no mention is one of the problem's; numbers start at 0, and spans include their end")
        return numbered, doubts


def read_answers(path: AnyPath) -> Answers:
    """Read a corpus, or JSON Lines of `id` and `clusters` over mention numbers or token spans."""
    return Answers(path, _read_listings(path) if _lists_clusters(path) else read_corpus(path, predicted=True))


def _completed(numbered: Numbered, problem: Problem) -> Answer:
    """Give the mentions that the problem does not know new numbers, and those left out a cluster each."""
    listed = {mention for cluster in numbered for mention in cluster if mention is not None}
    unused = count(max([problem.mentions, *listed, *chain.from_iterable(problem.gold or ())]) + 1)
    response = [[next(unused) if mention is None else mention for mention in cluster] for cluster in numbered]
    response += [[mention] for mention in range(problem.mentions) if mention not in listed]
    return Answer([cluster for cluster in _priced(response, problem) if cluster], response)


def _priced(clusters: Numbered, problem: Problem) -> list[list[int]]:
    return [[m for m in cluster if m is not None and m < problem.mentions] for cluster in clusters]


def _lists_clusters(path: AnyPath) -> bool:
    """Tell JSON without a text from a corpus."""
    if Path(path).is_dir() or not starts_json(first_line(path)[1]):
        return False
    _, fields = next(read_objects(path), (0, {}))
    # A problem that is given back with clusters has sentences too.
    return "sentences" not in fields or isinstance(fields.get("mentions"), int)


def _read_listings(path: AnyPath) -> Iterator[_Listing]:
    line_of: dict[str, int] = {}
    for line, fields in read_objects(path):
        try:
            listing = _listing(fields, line)
        except InputError as error:
            raise InputError(error.cause, path, line) from None
        if line_of.setdefault(listing.id, line) != line:
            raise InputError(f"duplicate id {listing.id!r}, first used on line {line_of[listing.id]}", path, line)
        yield listing


def _listing(fields: dict[str, Any], line: int) -> _Listing:
    name = fields.get("id", fields.get("doc_key"))
    given = fields.get("predicted_clusters", fields.get("clusters"))
    if name is None or given is None:
        raise InputError(f"the field {'id' if name is None else 'clusters'!r} is missing")
    name = str(name) if type(name) is int else validation.string("id", name)
    clusters = [
        cluster for entry in validation.items("clusters", given) if (cluster := validation.items("clusters", entry))
    ]
    if not clusters or not isinstance(clusters[0][0], list):
        return _Listing(name, line, validation.disjoint_clusters("clusters", clusters, _MAX_NUMBER), [])
    spans = [list(validation.token_ranges("clusters", [[span] for span in c], _MAX_NUMBER)) for c in clusters]
    seen: set[Spans] = set()
    for mention in chain.from_iterable(spans):
        if mention in seen:
            raise InputError(f"clusters: mention {list(mention[0])} is listed twice")
        seen.add(mention)
    return _Listing(name, line, [], spans)
