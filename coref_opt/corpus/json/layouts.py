"""Where each system or corpus keeps its text and its clusters, and how it counts."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from enum import Enum
from typing import Any, NamedTuple


class Shape(Enum):
    """What the field with the text holds."""

    SENTENCES = "a list of lists of words"
    RECORDS = "a list of objects with words"
    WORDS = "a list of words"
    STRING = "a string"


class Span(Enum):
    """What a mention's numbers mean. They count words, subtokens or, in a string, characters."""

    INCLUSIVE = "[first, last], inclusive"
    HALF_OPEN = "[start, stop], without stop"
    IN_SENTENCE = "[sentence, start, stop], without stop"


class Layout(NamedTuple):
    text: str
    shape: Shape
    clusters: tuple[str, ...]
    span: Span
    wording: str = ""  # the field that spells out each mention
    empty_mark: str = ""  # what begins an empty node
    needs: str = ""  # a field that tells this layout from the next


USUAL = ("predicted_clusters", "clusters")
E2E = Layout("sentences", Shape.SENTENCES, USUAL, Span.INCLUSIVE)
LAYOUTS = {
    "e2e-coref": E2E,
    "PreCo": Layout("sentences", Shape.SENTENCES, ("mention_clusters",), Span.IN_SENTENCE),
    "wl-coref": Layout("cased_words", Shape.WORDS, ("span_clusters", "clusters"), Span.HALF_OPEN),
    "CRAC": Layout("tokens", Shape.WORDS, ("clusters_token_offsets",), Span.INCLUSIVE, empty_mark="##", needs="doc_id"),
    "maverick": Layout("tokens", Shape.WORDS, ("clusters_token_offsets",), Span.INCLUSIVE, "clusters_token_text"),
    "fastcoref's training data": Layout("tokens", Shape.WORDS, USUAL, Span.INCLUSIVE, "clusters_strings"),
    "AllenNLP": Layout("document", Shape.WORDS, USUAL, Span.INCLUSIVE),
    "fastcoref, given words": Layout("text", Shape.WORDS, USUAL, Span.HALF_OPEN, "clusters_strings"),
    "fastcoref": Layout("text", Shape.STRING, USUAL, Span.HALF_OPEN, "clusters_strings"),
}
NAME_FIELDS = ("doc_key", "doc_id", "id", "document_id")

_SIGN_OF_COREFERENCE = re.compile("cluster|coref|chain", re.IGNORECASE)


def find_layout(fields: Mapping[str, Any], *, predicted: bool = False) -> tuple[Layout, str] | None:
    """Return the object's layout, and the field to take its clusters from.

    Systems often copy the key to `clusters`, so a key is read by that field, and a response by any other.
    """
    options = [
        (layout, name)
        for layout in LAYOUTS.values()
        if shape_of(fields.get(layout.text)) is layout.shape or fields.get(layout.text) == []
        for name in layout.clusters
        if (name in fields or layout is E2E) and (not layout.needs or layout.needs in fields)
    ]
    return min(
        options, key=lambda pair: (fields.get(pair[1]) is None, (pair[1] == "clusters") == predicted), default=None
    )


def shape_of(text: object) -> Shape | None:
    """Tell a text's shape from its first item."""
    match text:
        case str():
            return Shape.STRING
        case [list(), *_]:
            return Shape.SENTENCES
        case [dict(), *_]:
            return Shape.RECORDS
        case [str(), *_]:
            return Shape.WORDS
    return None


def unread_coreference(fields: Mapping[str, Any], read: Container[str]) -> list[str]:
    """Return the other fields that look, by their name or their shape, as if they held coreference."""
    return [name for name, value in fields.items() if name not in read and _may_be_coreference(name, value)]


def _may_be_coreference(name: str, value: object) -> bool:
    match value:
        case [[[int(), int()], *_], *_]:
            return True
    return bool(value) and isinstance(value, list | dict) and _SIGN_OF_COREFERENCE.search(name) is not None
