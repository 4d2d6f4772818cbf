"""From the mentions that a file lists to a document's entities, by the same rules in every format."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from types import MappingProxyType

from msgspec import Struct

from coref_opt.corpus.document import Entity, Mention, Spans, Token
from coref_opt.corpus.heads import find_head
from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.textfile import AnyPath


class Listed(Struct, gc=False):
    """A mention as its file lists it."""

    entity: str
    spans: Spans
    line: int
    head: int | None = None
    attributes: Mapping[str, str] = MappingProxyType({})


def gather_entities(
    listed: Iterable[Listed], tokens: Sequence[Token], document_id: str, path: AnyPath
) -> tuple[Entity, ...]:
    """Group mentions by entity. As in scorer.pl, a repeated span counts once, in the entity listed first."""
    by_entity: dict[str, list[Listed]] = {}
    for mention in listed:
        by_entity.setdefault(mention.entity, []).append(mention)
    owners: dict[Spans, str] = {}
    entities = []
    for entity, mentions in by_entity.items():
        kept = []
        for mention in mentions:
            if mention.spans in owners:
                warn(f"document {document_id}: {_repeat(mention, owners[mention.spans])}", path, mention.line)
            else:
                owners[mention.spans] = entity
                kept.append(mention)
        if kept:
            entities.append(_entity(entity, sorted(kept, key=attrgetter("spans")), tokens))
    return tuple(entities)


def _entity(name: str, listed: list[Listed], tokens: Sequence[Token]) -> Entity:
    mentions = [
        Mention(item.spans, find_head(tokens, item.spans) if item.head is None else item.head) for item in listed
    ]
    attributes = tuple([item.attributes for item in listed]) if listed[0].attributes else ()
    return Entity(name, tuple(mentions), attributes)


def _repeat(mention: Listed, owner: str) -> str:
    first, last = mention.spans[0][0], mention.spans[-1][1]
    subject = f"the mention at token {first}" if first == last else f"the mention from token {first} to {last}"
    if owner == mention.entity:
        return f"{subject} is repeated in entity {owner}; it counts once"
    return f"{subject} is in entities {owner} and {mention.entity}; it stays in {owner}"
