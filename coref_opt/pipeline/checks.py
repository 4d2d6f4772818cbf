"""What a corpus is checked for before it is trained on or scored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from coref_opt.corpus.document import Document
from coref_opt.plumbing.errors import InputError, warn


def checked(documents: Iterable[Document]) -> Iterator[Document]:
    """Pass the documents on. Refuse an id that comes twice, and warn once of missing syntax."""
    ids: set[str] = set()
    has_warned = False
    for document in documents:
        if not isinstance(document, Document):
            raise InputError(f"expected documents, as read_corpus yields them, not {type(document).__name__}")
        if document.id in ids:
            raise InputError(f"duplicate id {document.id!r}: two documents have it")
        ids.add(document.id)
        if document.tokens and not document.has_syntax and not has_warned:
            has_warned = True
            warn(
                f"document {document.id!r} has no syntax. In every such document, the binding constraints are off "
                "and heads are guessed. The features of grammatical function, parallelism, apposition and copula "
                "are off too. If part-of-speech tags are missing as well, agreement is checked only among English "
                "and German pronouns."
            )
        yield document


def require_coreference(documents: Sequence[Document]) -> None:
    if not documents:
        raise InputError("there is no document to learn from")
    if not any(document.entities for document in documents):
        raise InputError("the corpus has no coreference to learn from: score it with --model")
