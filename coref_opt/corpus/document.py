"""A document as every corpus format is read into it. Tokens are numbered from 0 over the document."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

Spans: TypeAlias = tuple[tuple[int, int], ...]
"""Token ranges, inclusive and in order; several if the mention is discontinuous."""

NO_HEAD = -1


class Token(Struct, frozen=True, gc=False):
    """A syntactic word or an empty node, in Universal Dependencies terms. What a file lacks is empty.

    `node_id` is CoNLL-U's ID. Only empty nodes have `deps`: each parent's `node_id`, and the relation to it.
    """

    form: str
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    feats: Mapping[str, str] = {}
    head: int = NO_HEAD
    deprel: str = ""
    is_empty: bool = False
    node_id: str = ""
    deps: tuple[tuple[str, str], ...] = ()


class Sentence(Struct, frozen=True):
    """The tokens from `start` up to, and not including, `stop`."""

    start: int
    stop: int
    speaker: str = ""
    addressee: str = ""


class Mention(Struct, frozen=True, order=True, gc=False):
    """Where a mention stands, and the token that heads it."""

    spans: Spans
    head: int


class Entity(Struct, frozen=True):
    """The mentions that corefer, in text order, and for each the `attributes` that CoNLL-U gives it."""

    id: str
    mentions: tuple[Mention, ...]
    attributes: tuple[Mapping[str, str], ...] = ()


class Link(Struct, frozen=True):
    """A `Bridge` or `SplitAnte` between two entities, noted on a token."""

    kind: str
    token: int
    antecedent: str
    anaphor: str
    relation: str = ""


class Label(Struct, frozen=True):
    """A named entity's type or, with the token of its `predicate`, a semantic role."""

    first: int
    last: int
    name: str
    predicate: int = NO_HEAD


class Source(Struct, frozen=True):
    """Where a document was read. A writer of the same format puts new coreference into its `lines`."""

    path: str
    line: int
    format: str
    lines: tuple[str, ...]
    is_named: bool = True
    withholds_heads: bool = False  # Its CorefUD mentions name no heads.
    is_cut_here: bool = False  # Its text is a string, so its words are no system's tokens.

    def __repr__(self) -> str:
        return f"<{self.format} at {self.path}, line {self.line}>"


class Document(Struct, frozen=True):
    """A text with its syntax and coreference. It is immutable: `read_corpus` makes one, `with_entities` another.

    - `id`: its name in the file, or else the file's stem.
    - `tokens`: words and empty nodes, each with a `form`, numbered from 0 over the document.
    - `sentences`: each holds the tokens from its `start` up to, and not including, its `stop`.
    - `entities`: each has an `id` and `mentions`. A mention has `spans`, which are inclusive token ranges, and the
      number of its `head` token.

    The other fields are internal, and keep what is needed to write the document again.
    """

    id: str
    tokens: tuple[Token, ...]
    sentences: tuple[Sentence, ...]
    entities: tuple[Entity, ...] = ()
    named_entities: tuple[Label, ...] = ()
    roles: tuple[Label, ...] = ()
    links: tuple[Link, ...] = ()
    entity_fields: tuple[str, ...] = ()
    source: Source | None = None
    header: str = ""  # Its line `#begin document`, if it was ever in CoNLL-2012.

    def __repr__(self) -> str:
        return f"<Document {self.id!r}: {len(self.tokens)} tokens, {len(self.entities)} entities>"

    @property
    def has_syntax(self) -> bool:
        return any(token.deprel for token in self.tokens)

    def text(self, mention: Mention) -> str:
        """Return the words of `mention`, one of this document's, joined by spaces."""
        return " ".join(token.form for first, last in mention.spans for token in self.tokens[first : last + 1])

    def with_entities(self, clusters: Iterable[Iterable[Mention]]) -> Document:
        """Return a copy whose only coreference is `clusters`: for each entity, its mentions, as in `entities`.

        The entities are numbered in text order, and empty ones are dropped.
        """
        ordered = sorted(filter(None, (tuple(sorted(cluster)) for cluster in clusters)))
        entities = tuple(Entity(f"e{number}", mentions) for number, mentions in enumerate(ordered, 1))
        return replace(self, entities=entities, links=(), entity_fields=())


def canonical_id(document_id: str) -> str:
    """Return the id by which files are matched: part 0 of `name` is `name_0` in jsonlines only."""
    return document_id.removesuffix("_0")


def is_named(document: Document) -> bool:
    """Tell whether its id was given, and not made from its file's name."""
    return document.source is None or document.source.is_named
