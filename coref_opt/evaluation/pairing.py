"""Which document of the response belongs to which of the key, and whether both hold the same words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar
from unicodedata import normalize

from coref_opt.corpus.document import canonical_id
from coref_opt.corpus.naming import is_name
from coref_opt.evaluation.alignment import LEAST_SIMILARITY, letters
from coref_opt.evaluation.annotation import Annotation
from coref_opt.evaluation.responses import Listing
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath

Item = TypeVar("Item")
Located = TypeVar("Located", bound=Annotation | Listing)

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


class ByText:
    """The documents that their file does not name, which can only be known by their text."""

    def __init__(self, documents: Iterable[Annotation]) -> None:
        self._unused = ById((document.id, letters(document.words)) for document in documents)
        self._with_letters: dict[str, dict[str, None]] = {}
        for name, text in self._unused.items():
            self._with_letters.setdefault(text, {})[name] = None

    def take_equal(self, document_id: str, words: Iterable[str]) -> str | None:
        """Return the id of a document with this text. Several are taken in order, and the last serves again."""
        names = self._with_letters.get(letters(words)) if self._with_letters else None
        if not names:
            return None
        name = document_id if document_id in names else next(iter(names))
        if len(names) > 1:
            del names[name]
        self._unused.pop(name, None)
        return name

    def take_similar(self, document_id: str, words: Iterable[str]) -> str | None:
        """Return the id of the unused document with the most similar text, or else of one named after such a file."""
        if not self._unused:
            return None
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import extractOne

        similarity = Levenshtein.normalized_similarity
        best = extractOne(letters(words), self._unused, scorer=similarity, score_cutoff=LEAST_SIMILARITY)
        name = best[2] if best else self._unused.resolve(document_id)
        if name is not None:
            del self._unused[name]
        return name


def pair_documents(key: Sequence[Annotation], response: Sequence[Annotation]) -> dict[str, Annotation]:
    """Return the response to each document of the key that has one, by the key's id."""
    keys, responses = by_id("key", key), by_id("response", response)
    partners = ById((name, document) for name, document in responses.items() if document.is_named).take(keys)
    if unnamed := [document for document in response if not document.is_named]:
        by_text = ByText(unnamed)
        for take in (by_text.take_equal, by_text.take_similar):
            found = {name: take(name, document.words) for name, document in keys.items() if name not in partners}
            partners |= {name: responses[theirs] for name, theirs in found.items() if theirs is not None}
    return _pair_by_text(key, response) if key and response and not partners else partners


def warn_of_unpaired(
    key: Iterable[str], response: Iterable[str], paired: Mapping[str, str], path: AnyPath | None
) -> None:
    """`paired` has the response's id for each of the key's."""
    if missing := [name for name in key if name not in paired]:
        warn(f"the response lacks {name_documents(missing)}, which counts against recall", path)
    used = set(paired.values())
    if extra := [name for name in response if name not in used]:
        warn(f"the key lacks {name_documents(extra)}, which is not scored", path)


def check_words(key: Annotation, response: Annotation) -> None:
    """Refuse a response whose spans cannot be compared with the key's, and warn of one spelled otherwise."""
    if key.text == response.text:
        return
    ours, theirs = key.words, response.words
    difference = first_difference(ours, theirs, "key")
    if len(ours) != len(theirs):
        cause = f"document {key.id} has {len(theirs)} words, but {len(ours)} in the key"
        raise InputError(f"{cause}; {difference}" if difference else cause, *response.location)
    if difference:
        warn(f"document {key.id}: {difference}; spans are compared by position", *response.location)


def first_difference(expected: Sequence[str], found: Sequence[str], side: str) -> str | None:
    """Describe the first word that differs. Placeholders, which stand for withheld text, equal any word."""
    for number, (ours, theirs) in enumerate(zip(expected, found, strict=False)):
        if ours != theirs and is_name(ours) and is_name(theirs):
            return f"word {number} is {theirs[:40]!r}, but {ours[:40]!r} in the {side}"
    return None


def name_documents(ids: Sequence[str]) -> str:
    """Name the documents in a message, or the first few of many."""
    named = ", ".join(f"document {name}" for name in ids[:_MOST_NAMED])
    return named if len(ids) <= _MOST_NAMED else f"{named} and {len(ids) - _MOST_NAMED} more"


def by_id(side: str, documents: Iterable[Located]) -> ById[Located]:
    found: ById[Located] = ById()
    for document in documents:
        if document.id in found:
            raise InputError(f"the {side} has document {document.id} twice", *document.location)
        found[document.id] = document
    return found


def no_common_id(key: Annotation | Listing, response: Annotation | Listing) -> InputError:
    cause = f"no document id in common: the key begins with {key.id!r}, the response with {response.id!r}"
    if isinstance(key, Annotation) and isinstance(response, Annotation) and not response.is_named:
        cause += ", and no text of the response is one of the key's"
    return InputError(cause, *response.location)


def _pair_by_text(key: Sequence[Annotation], response: Sequence[Annotation]) -> dict[str, Annotation]:
    """Pair documents without a common id, where their texts are the same."""
    error = no_common_id(key[0], response[0])
    by_text, responses = ByText(response), by_id("response", response)
    found = {ours.id: responses[name] for ours in key if (name := by_text.take_equal(ours.id, ours.words)) is not None}
    if not found:
        raise error
    warn(f"{error.cause}; documents with the same words are paired in order", error.path)
    return found
