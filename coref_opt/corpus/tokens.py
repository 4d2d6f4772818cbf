"""Tokens, and the ranges of them that a mention covers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from msgspec import Struct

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
