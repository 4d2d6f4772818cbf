"""A document as every corpus format is read into it. Tokens are numbered from 0 over the document."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from msgspec import Struct

Spans: TypeAlias = tuple[tuple[int, int], ...]
"""Token ranges, inclusive and in order; several if the mention is discontinuous."""

NO_HEAD = -1


class Token(Struct, frozen=True, gc=False):
    """A syntactic word or an empty node, in Universal Dependencies terms. What a file lacks is empty."""

    form: str
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    feats: Mapping[str, str] = {}
    head: int = NO_HEAD
    deprel: str = ""
    is_empty: bool = False


class Sentence(Struct, frozen=True):
    """The tokens from `start` up to, and not including, `stop`."""

    start: int
    stop: int
    speaker: str = ""
    addressee: str = ""


class Mention(Struct, frozen=True, order=True):
    """Where a mention stands, and the token that heads it."""

    spans: Spans
    head: int


class Entity(Struct, frozen=True):
    """The mentions that corefer, in text order."""

    id: str
    mentions: tuple[Mention, ...]


class Label(Struct, frozen=True):
    """A named entity's type or, with the token of its `predicate`, a semantic role."""

    first: int
    last: int
    name: str
    predicate: int = NO_HEAD


class Document(Struct, frozen=True):
    """A text with its syntax and, in `entities` alone, its coreference."""

    id: str
    tokens: tuple[Token, ...]
    sentences: tuple[Sentence, ...]
    entities: tuple[Entity, ...] = ()
    named_entities: tuple[Label, ...] = ()
    roles: tuple[Label, ...] = ()

    @property
    def has_syntax(self) -> bool:
        return any(token.deprel for token in self.tokens)

    def text(self, mention: Mention) -> str:
        """Return the mention's words."""
        return " ".join(
            token.form for first, last in mention.spans for token in self.tokens[first : last + 1]
        )
