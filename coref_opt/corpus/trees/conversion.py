"""The walk over a phrase structure tree that a grammar's rules turn into dependencies."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from coref_opt.corpus.document import NO_HEAD, Token
from coref_opt.corpus.trees import dutch, english
from coref_opt.corpus.trees.nodes import Grammar, Node

_SHARE_OF_KNOWN_TAGS = 0.8


class Phrase(NamedTuple):
    """A labelled range of a sentence's words, inclusive."""

    first: int
    last: int
    label: str


def grammar_for(tags: Sequence[str]) -> Grammar | None:
    """Return the grammar that knows nearly all of a document's tags."""
    if any(tags):
        for grammar in (english.GRAMMAR, dutch.GRAMMAR):
            if sum(map(grammar.knows, tags)) >= _SHARE_OF_KNOWN_TAGS * sum(map(bool, tags)):
                return grammar
    return None


def to_dependencies(words: list[Token], phrases: list[Phrase], start: int, grammar: Grammar) -> list[Token]:
    """Attach a sentence's words, numbered from `start`. Phrases come in the order in which they close."""
    if not phrases:
        return words
    leaves = [Node.leaf(word, index) for index, word in enumerate(words)]
    for left, right in pairwise(leaves):
        right.word.previous = left.word
    finished: list[Node] = []
    reached = 0
    for phrase in [*phrases, Phrase(0, len(words) - 1, "TOP")]:
        finished += leaves[reached : phrase.last + 1]
        reached = phrase.last + 1
        children = []
        while finished and finished[-1].first >= phrase.first:
            children.append(finished.pop())
        children.reverse()
        # Function tags and indices, as in NP-SBJ-1, are not in the CoNLL files and so in no rule.
        label = phrase.label.partition("-")[0].partition("=")[0]
        finished.append(Node(label, phrase.first, grammar.join(label, children).word, children))
    return [
        replace(
            word,
            upos=leaf.word.upos,
            feats=leaf.word.feats,
            head=NO_HEAD if leaf.word.head is None else start + leaf.word.head.index,
            deprel=leaf.word.deprel,
        )
        for word, leaf in zip(words, leaves, strict=True)
    ]
