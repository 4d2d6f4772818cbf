"""New clusters in an annotated document, with what CoNLL-U said of its mentions and entities carried over."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from coref_opt.corpus.document import Document, Entity, Link, Spans

_OF_THE_ENTITY = ("etype", "identity")  # CorefUD wants these to be the same in all mentions of an entity.


def with_annotation_of(old: Document, new: Document) -> Document:
    """Return `new` with the attributes, `Bridge` and `SplitAnte` of those mentions that `old` has too."""
    attributes_at = {
        mention.spans: attributes
        for entity in old.entities
        for mention, attributes in zip(entity.mentions, entity.attributes, strict=False)
    }
    entities = tuple(_with_attributes(entity, attributes_at) for entity in new.entities)
    return replace(new, entities=entities, links=_moved_links(old, new), entity_fields=old.entity_fields)


def _with_attributes(entity: Entity, attributes_at: Mapping[Spans, Mapping[str, str]]) -> Entity:
    """Give each mention its own attributes. Where the mentions differ about their entity, the majority decides."""
    own = [attributes_at.get(mention.spans, {}) for mention in entity.mentions]
    shared = {}
    for name in _OF_THE_ENTITY:
        values = Counter(attributes[name] for attributes in own if attributes.get(name))
        if values:
            [(shared[name], _)] = values.most_common(1)
    return replace(entity, attributes=tuple({**attributes, **shared} for attributes in own))


def _moved_links(old: Document, new: Document) -> tuple[Link, ...]:
    """Return the links that still join two entities.

    A link's anaphor follows the mention on which it is noted, and its antecedent the first mention that is left.
    """
    entity_at = {mention.spans: entity.id for entity in new.entities for mention in entity.mentions}
    left_of = {
        entity.id: [mention.spans for mention in entity.mentions if mention.spans in entity_at]
        for entity in old.entities
    }
    moved = []
    for link in old.links:
        antecedents = left_of.get(link.antecedent)
        anaphors = [spans for spans in left_of.get(link.anaphor, ()) if spans[0][0] <= link.token <= spans[-1][1]]
        if not antecedents or not anaphors:
            continue
        antecedent = entity_at[antecedents[0]]
        anaphor = entity_at[anaphors[-1]]
        if antecedent != anaphor:
            moved.append(replace(link, antecedent=antecedent, anaphor=anaphor))
    return tuple(dict.fromkeys(moved))
