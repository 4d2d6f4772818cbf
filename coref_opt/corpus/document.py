"""A document as every corpus format is read into it. Tokens are numbered from 0 over the document."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from operator import index
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from coref_opt.corpus.heads import find_head
from coref_opt.corpus.tokens import NO_HEAD as NO_HEAD
from coref_opt.corpus.tokens import Spans as Spans
from coref_opt.corpus.tokens import Token as Token
from coref_opt.plumbing.errors import InputError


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
    rows: tuple[int, ...] = ()  # In CoNLL-2012, each token's place in `lines`.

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

    def with_entities(self, clusters: Iterable[Iterable[Any]], spans: Sequence[Spans] | None = None) -> Document:
        """Return a copy whose only coreference is `clusters`: for each entity, its mentions.

        A mention is one of those in `entities`, or its token ranges: `[[first, last], ...]` or just `[first, last]`.
        With `spans`, it is a place in that list, so `document.with_entities(result.clusters, problem.spans)` puts a
        solution into its text. Where a model pads that list with copies of a span, the first counts.

        The entities are numbered in text order, and empty ones are dropped.
        """
        finder = _MentionFinder(self, spans)
        found = [finder.mentions(cluster) for cluster in clusters]
        ordered = sorted(mentions for mentions in found if mentions)
        entities = tuple(Entity(f"e{number}", mentions) for number, mentions in enumerate(ordered, 1))
        return replace(self, entities=entities, links=(), entity_fields=())


class _MentionFinder:
    """Makes a document's mentions of token ranges. One that the document already has keeps its head."""

    def __init__(self, document: Document, spans: Sequence[Spans] | None) -> None:
        self._document = document
        self._spans = spans
        self._known = {mention.spans: mention for entity in document.entities for mention in entity.mentions}
        self._taken: set[Mention] = set()  # of those given by number

    def mentions(self, cluster: Iterable[Any]) -> tuple[Mention, ...]:
        """Return the cluster's mentions in text order."""
        found = []
        for given in cluster:
            if not isinstance(given, Integral):
                found.append(self._mention(given))
                continue
            mention = self._mention(self._numbered(int(given)))
            if mention not in self._taken:
                self._taken.add(mention)
                found.append(mention)
        return tuple(sorted(found))

    def _mention(self, given: Any) -> Mention:
        if isinstance(given, Mention):
            return given
        ranges = self._ranges(given)
        return self._known.get(ranges) or Mention(ranges, find_head(self._document.tokens, ranges))

    def _ranges(self, given: Any) -> Spans:
        try:
            parts = [given] if isinstance(given[0], Integral) else given
            ranges = tuple(sorted((index(first), index(last)) for first, last in parts))
        except (TypeError, ValueError, LookupError):
            raise InputError(f"expected a mention, or token ranges such as [3, 5], but found {given!r}") from None
        tokens = len(self._document.tokens)
        if not all(0 <= first <= last < tokens for first, last in ranges):
            raise InputError(f"{given!r} is no range of tokens: document {self._document.id} has {tokens}, from 0")
        return ranges

    def _numbered(self, number: int) -> Spans:
        if self._spans is None:
            raise InputError("mention numbers need their spans, as in with_entities(result.clusters, problem.spans)")
        if not 0 <= number < len(self._spans):
            raise InputError(f"mention {number} is out of range: there are {len(self._spans)} spans, from 0")
        return self._spans[number]


def canonical_id(document_id: str) -> str:
    """Return the id by which files are matched: part 0 of `name` is `name_0` in jsonlines only."""
    return document_id.removesuffix("_0")


def is_named(document: Document) -> bool:
    """Tell whether its id was given, and not made from its file's name."""
    return document.source is None or document.source.is_named
