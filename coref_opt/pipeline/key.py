"""The only reader of a document's answer: the key, and which of the system's mentions are in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import dropwhile
from typing import TypeAlias

import networkx as nx

from coref_opt.corpus.document import Document, Mention, Spans
from coref_opt.corpus.heads import find_head
from coref_opt.linguistics.animacy import shows_a_person
from coref_opt.linguistics.discourse import Discourse, describe, text_order
from coref_opt.linguistics.mentions import is_expletive
from coref_opt.linguistics.phrase import Phrase
from coref_opt.linguistics.tree import tokens_of
from coref_opt.pipeline.setup import Setup

Key: TypeAlias = list[list[Mention]]

_PERSON = ("person", "per")  # as entity types


def key_of(document: Document, setup: Setup) -> Key:
    """Return the entities to learn from and to be scored against, singletons too, in text order."""
    key = _in_text_order([list(entity.mentions) for entity in document.entities])
    if setup.key == "full" and not setup.anaphoric_only:
        return key
    discourse = describe(document, (mention for entity in key for mention in entity), setup.language)
    phrase_at = {phrase.mention.spans: phrase for phrase in discourse.phrases}
    chains = [[phrase_at[mention.spans] for mention in entity] for entity in key]
    if setup.key == "matching":
        chains = [part for chain in chains for part in _matching_parts(_referring(chain, discourse))]
    if setup.anaphoric_only:
        chains = [list(dropwhile(lambda phrase: phrase.is_personal, chain)) for chain in chains]
    return _in_text_order([[phrase.mention for phrase in chain] for chain in chains])


def align(key: Key, discourse: Discourse, match: str) -> dict[Spans, int]:
    """Return the system's mention for each key mention that has one: equal in spans, or else in head."""
    in_key = {mention.spans for entity in key for mention in entity}
    number_at = {phrase.mention.spans: number for number, phrase in enumerate(discourse.phrases)}
    aligned = {spans: number for spans, number in number_at.items() if spans in in_key}
    if match == "exact":
        return aligned
    free = defaultdict(list)
    for phrase in discourse.phrases:
        if phrase.mention.spans not in in_key:
            free[phrase.head].append(phrase.mention.spans)
    for spans in sorted(in_key - aligned.keys(), key=text_order):
        if rivals := free[find_head(discourse.document.tokens, spans)]:
            rivals.remove(closest := _most_alike(spans, rivals))
            aligned[spans] = number_at[closest]
    return aligned


def coreferent(document: Document, discourse: Discourse, setup: Setup) -> list[bool]:
    """Tell for each of the system's mentions whether the key has it in an entity of two or more."""
    chains = [entity for entity in key_of(document, setup) if len(entity) > 1]
    found = set(align(chains, discourse, setup.match).values())
    return [number in found for number in range(len(discourse.phrases))]


def persons(document: Document, setup: Setup) -> tuple[Discourse, list[bool | None]]:
    """Describe all the key's mentions, and tell for each whether its entity is a person, if that is known.

    It is known from the entity's type or, where it has none, from those of its mentions whose form shows it.
    """
    discourse = describe(document, (m for entity in document.entities for m in entity.mentions), setup.language)
    shown = {phrase.mention.spans: shows_a_person(phrase, discourse) for phrase in discourse.phrases}
    is_person: dict[Spans, bool | None] = {}
    for entity in document.entities:
        types = {kind.casefold() for attributes in entity.attributes if (kind := attributes.get("etype"))}
        signs = {kind in _PERSON for kind in types} or {shown[mention.spans] for mention in entity.mentions} - {None}
        is_person |= dict.fromkeys((m.spans for m in entity.mentions), signs.pop() if len(signs) == 1 else None)
    return discourse, [is_person[phrase.mention.spans] for phrase in discourse.phrases]


def _most_alike(spans: Spans, rivals: list[Spans]) -> Spans:
    return min(rivals, key=lambda rival: len(set(tokens_of(spans)) ^ set(tokens_of(rival))))


def _in_text_order(entities: Key) -> Key:
    """Sort mentions and entities. A span that two entities claim stays with the first."""
    seen: set[Spans] = set()
    kept = []
    for entity in entities:
        own = {mention.spans: mention for mention in entity if mention.spans not in seen}
        seen.update(own)
        if own:
            kept.append([own[spans] for spans in sorted(own, key=text_order)])
    return sorted(kept, key=lambda entity: text_order(entity[0].spans))


def _referring(chain: Sequence[Phrase], discourse: Discourse) -> list[Phrase]:
    tokens = discourse.document.tokens
    return [phrase for phrase in chain if not is_expletive(tokens[phrase.head], discourse.language)]


def _matching_parts(chain: Sequence[Phrase]) -> list[list[Phrase]]:
    """Cut an entity where only a nominal anaphor that matches nothing holds it together.

    A pronoun stays with the mention before it; those that open the entity, with its first other phrase.
    """
    parts = nx.utils.UnionFind(range(len(chain)))
    first_with: dict[str, int] = {}
    for position, phrase in enumerate(chain):
        if position and (phrase.is_pronoun or not first_with):
            parts.union(position - 1, position)
        for word in phrase.match_words:
            parts.union(first_with.setdefault(word, position), position)
    return [[chain[position] for position in sorted(part)] for part in parts.to_sets()]
