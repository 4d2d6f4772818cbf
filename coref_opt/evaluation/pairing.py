"""Which document of the response belongs to which of the key, and whether both hold the same words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar
from unicodedata import normalize

from coref_opt.corpus.document import Document, canonical_id
from coref_opt.corpus.naming import is_name
from coref_opt.errors import InputError, warn
from coref_opt.evaluation.annotation import Annotation

Item = TypeVar("Item")

_MOST_NAMED = 10


class ById(dict[str, Item]):
    """Things by their document's id."""

    def resolve(self, document_id: str) -> str | None:
        """Return the id under which the document is held, which may be that of another format."""
        name = canonical_id(document_id)
        # An id that was a file's name on macOS has its accents decomposed.
        spellings = [normalize(form, name + part) for form in ("NFC", "NFD") for part in ("", "_0")]
        return next((spelling for spelling in (document_id, *spellings) if spelling in self), None)

    def take(self, ids: Iterable[str]) -> dict[str, Item]:
        """Remove and return what belongs to these documents. An equal id goes before another format's."""
        wanted = list(ids)
        taken = {name: self.pop(name) for name in wanted if name in self}
        for name in wanted:
            if name not in taken and (spelling := self.resolve(name)) is not None:
                taken[name] = self.pop(spelling)
        return taken


def pair_documents(key: list[Annotation], response: list[Annotation]) -> list[tuple[Annotation, Annotation | None]]:
    """Return each key document with its response, having warned of every document without a partner."""
    keys, responses = _by_id("key", key), _by_id("response", response)
    partners = responses.take(keys)
    if key and response and not partners:
        return _pair_in_order(key, response)
    if missing := [name for name in keys if name not in partners]:
        warn(f"the response lacks {name_documents(missing)}, which counts against recall")
    if responses:
        warn(f"the key lacks {name_documents(list(responses))}, which is not scored")
    return [(document, partners.get(document.id)) for document in key]


def check_words(key: Annotation, response: Annotation) -> None:
    """Refuse a response whose spans cannot be compared with the key's, and warn of one spelled otherwise."""
    if key.text == response.text:
        return
    ours, theirs = key.words, response.words
    difference = first_difference(ours, theirs, "key")
    if len(ours) != len(theirs):
        cause = f"document {key.id} has {len(theirs)} words, but {len(ours)} in the key"
        raise InputError(f"{cause}; {difference}" if difference else cause, *location(response))
    if difference:
        warn(f"document {key.id}: {difference}; spans are compared by position", *location(response))


def first_difference(expected: Sequence[str], found: Sequence[str], side: str) -> str | None:
    """Describe the first word that differs. Placeholders, which stand for withheld text, equal any word."""
    for number, (ours, theirs) in enumerate(zip(expected, found, strict=False)):
        if ours != theirs and is_name(ours) and is_name(theirs):
            return f"word {number} is {theirs[:40]!r}, but {ours[:40]!r} in the {side}"
    return None


def location(document: Annotation | Document) -> tuple[str | None, int | None]:
    """Return the file and line of the document, for a message."""
    return (document.source.path, document.source.line) if document.source else (None, None)


def name_documents(ids: Sequence[str]) -> str:
    """Name the documents in a message, or the first few of many."""
    named = ", ".join(f"document {name}" for name in ids[:_MOST_NAMED])
    return named if len(ids) <= _MOST_NAMED else f"{named} and {len(ids) - _MOST_NAMED} more"


def _by_id(side: str, documents: Iterable[Annotation]) -> ById[Annotation]:
    found: ById[Annotation] = ById()
    for document in documents:
        if document.id in found:
            raise InputError(f"the {side} has document {document.id} twice", *location(document))
        found[document.id] = document
    return found


def _pair_in_order(key: list[Annotation], response: list[Annotation]) -> list[tuple[Annotation, Annotation | None]]:
    """Pair documents without a common id, as are those that are named after their files."""
    cause = f"no document id in common: the key begins with {key[0].id!r}, the response with {response[0].id!r}"
    if [document.text for document in key] != [document.text for document in response]:
        raise InputError(cause, *location(response[0]))
    if any(document.source is None or document.source.is_named for document in key + response):
        warn(f"{cause}; as their words are the same, documents are paired in order")
    return list(zip(key, response, strict=True))
