"""Where tokens and mentions stand, in terms that two files share even if their empty nodes differ."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Container, Iterable, Sequence
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from coref_opt.corpus.document import Document, Mention, Spans

Place: TypeAlias = int
"""A step for each word before the token, and an offset for its kind. Empty nodes count up from theirs."""

_STEP = 2**32
_EMPTY_AFTER_WORD, _EMPTY_OPENING_SENTENCE, _WORD = 0, _STEP // 2, _STEP - 1


class Site(Struct, frozen=True, cache_hash=True, gc=False):
    """A mention. A zero, whose head is an empty node, has `dependencies`: sentence, parent and relation."""

    nodes: tuple[Place, ...]
    head: Place
    dependencies: frozenset[tuple[int, str, str]] = frozenset()


def token_places(is_empty: Sequence[bool], sentence_starts: Container[int]) -> Sequence[Place]:
    """Return the place of each token. Places sort in text order."""
    if not any(is_empty):
        return range(_WORD, len(is_empty) * _STEP, _STEP)
    places = []
    words, offset = 0, _EMPTY_AFTER_WORD
    for token, empty in enumerate(is_empty):
        if token in sentence_starts:
            offset = max(offset, _EMPTY_OPENING_SENTENCE)
        places.append(words * _STEP + (offset if empty else _WORD))
        words, offset = (words, offset + 1) if empty else (words + 1, _EMPTY_AFTER_WORD)
    return places


def span_places(spans: Spans, places: Sequence[Place]) -> tuple[Place, ...]:
    nodes: list[Place] = []
    for first, last in spans:
        nodes += places[first : last + 1]
    return tuple(nodes)


def words_only(nodes: Iterable[Place]) -> tuple[Place, ...]:
    return tuple(place for place in nodes if place % _STEP == _WORD)


def word_place(word: int) -> Place:
    return word * _STEP + _WORD


def word_number(place: Place) -> int:
    """Return how many words stand before this place."""
    return place // _STEP


def moved_after(place: Place, words: int) -> Place:
    """Return the place of the same kind that has so many words before it."""
    return words * _STEP + place % _STEP


def document_places(document: Document) -> Sequence[Place]:
    starts = {sentence.start for sentence in document.sentences}
    return token_places([token.is_empty for token in document.tokens], starts)


def entity_sites(document: Document) -> list[list[Site]]:
    """Return the document's mentions, by entity."""
    tokens, starts = document.tokens, [sentence.start for sentence in document.sentences]
    places = document_places(document)

    def site(mention: Mention) -> Site:
        nodes, head = span_places(mention.spans, places), mention.head
        if not tokens[head].deps:
            return Site(nodes, places[head])
        sentence = bisect(starts, head)
        return Site(nodes, places[head], frozenset((sentence, *link) for link in tokens[head].deps))

    return [[site(mention) for mention in entity.mentions] for entity in document.entities]


def without_empty_nodes(entities: list[list[Site]]) -> list[list[Site]]:
    """Cut each mention down to its words, unless that leaves nothing, or another mention."""
    taken = {(), *(site.nodes for entity in entities for site in entity)}

    def cut(site: Site) -> Site:
        if (words := words_only(site.nodes)) in taken:
            return site
        taken.add(words)
        return replace(site, nodes=words)

    return [[cut(site) for site in entity] for entity in entities]
