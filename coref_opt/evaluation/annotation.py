"""What scoring needs of a document. It is small enough to hold for two whole corpora."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from coref_opt.corpus.document import Document, Source
from coref_opt.evaluation.places import Site, entity_sites

# No text file holds it, so it cannot be part of a word.
_BETWEEN_WORDS = "\0"


class Annotation(Struct, frozen=True):
    id: str
    text: str
    entities: list[list[Site]]
    source: Source | None
    has_empty_nodes: bool
    names_heads: bool

    @classmethod
    def of(cls, document: Document) -> Annotation:
        words = words_of(document)
        return cls(
            document.id,
            _BETWEEN_WORDS.join(words),
            entity_sites(document),
            document.source and replace(document.source, lines=()),
            len(words) < len(document.tokens),
            _names_heads(document),
        )

    @property
    def words(self) -> list[str]:
        return self.text.split(_BETWEEN_WORDS) if self.text else []

    def with_words(self, words: Sequence[str], entities: list[list[Site]]) -> Annotation:
        return replace(self, text=_BETWEEN_WORDS.join(words), entities=entities)

    @property
    def location(self) -> tuple[str | None, int | None]:
        """The file and line, for a message."""
        return (self.source.path, self.source.line) if self.source else (None, None)

    @property
    def is_named(self) -> bool:
        return self.source is None or self.source.is_named

    @property
    def has_columns(self) -> bool:
        """Whether it is in a format of the official scorers, which has room for syntax."""
        return self.source is None or self.source.format in ("conllu", "conll")

    @property
    def may_have_own_words(self) -> bool:
        """A CoNLL file with the key's ids was made from the key, so other words in it are a mistake."""
        return not (self.has_columns and self.is_named)

    @property
    def can_have_empty_nodes(self) -> bool:
        return self.source is None or self.source.format == "conllu"


def words_of(document: Document) -> list[str]:
    """Return the forms of the tokens that are not empty nodes."""
    return [token.form for token in document.tokens if not token.is_empty]


def _names_heads(document: Document) -> bool:
    if document.source and document.source.format != "conllu":
        return False
    attributes = [fields for entity in document.entities for fields in entity.attributes]
    # Mentions without any attribute were made in Python, where each is given its head.
    return any(fields.get("head") for fields in attributes) if attributes else bool(document.entities)
