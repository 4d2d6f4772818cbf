"""Where tokens and mentions stand, in terms that two files share even if their empty nodes differ."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

from coref_opt.corpus.document import Document, Mention, Spans

Place: TypeAlias = tuple[int, int, int]
"""The number of words before a token, its kind, and its rank among the empty nodes of that kind there."""

_EMPTY_AFTER_WORD, _EMPTY_OPENING_SENTENCE, _WORD = range(3)


class Site(NamedTuple):
    """A mention. A zero, whose head is an empty node, has `dependencies`: sentence, parent and relation."""

    nodes: tuple[Place, ...]
    head: Place
    dependencies: frozenset[tuple[int, str, str]]


def token_places(is_empty: Iterable[bool], sentence_starts: Container[int]) -> list[Place]:
    """Return the place of each token. Places sort in text order."""
    places = []
    words, kind, rank = 0, _EMPTY_OPENING_SENTENCE, 0
    for token, empty in enumerate(is_empty):
        if not empty:
            places.append((words, _WORD, 0))
            words, kind, rank = words + 1, _EMPTY_AFTER_WORD, 0
            continue
        if token in sentence_starts and kind == _EMPTY_AFTER_WORD:
            kind, rank = _EMPTY_OPENING_SENTENCE, 0
        places.append((words, kind, rank))
        rank += 1
    return places


def span_places(spans: Spans, places: Sequence[Place]) -> tuple[Place, ...]:
    return tuple(chain.from_iterable(places[first : last + 1] for first, last in spans))


def words_only(nodes: Iterable[Place]) -> tuple[Place, ...]:
    return tuple(place for place in nodes if place[1] == _WORD)


def entity_sites(document: Document) -> list[list[Site]]:
    """Return the document's mentions, by entity."""
    tokens = document.tokens
    places = token_places((token.is_empty for token in tokens), {s.start for s in document.sentences})
    sentence_of = [number for number, s in enumerate(document.sentences) for _ in range(s.start, s.stop)]

    def site(mention: Mention) -> Site:
        head = mention.head
        dependencies = frozenset((sentence_of[head], *dependency) for dependency in tokens[head].deps)
        return Site(span_places(mention.spans, places), places[head], dependencies)

    return [[site(mention) for mention in entity.mentions] for entity in document.entities]
