"""Writing jsonlines."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from coref_opt.corpus.document import Document
from coref_opt.corpus.e2e.reader import FORMAT
from coref_opt.corpus.e2e.subtokens import align
from coref_opt.corpus.losses import Losses, flatten

_FIELDS_READ = ("doc_key", "sentences", "speakers", "clusters", "ner")


def e2e_lines(documents: Iterable[Document], losses: Losses) -> Iterator[str]:
    for document in documents:
        yield json.dumps(_fields(flatten(document, losses), losses), ensure_ascii=False)


def fields_not_read(document: Document) -> list[str]:
    """Return the fields of a document from jsonlines that no other format has a place for."""
    if not document.source or document.source.format != FORMAT:
        return []
    return [name for name, value in json.loads(document.source.lines[0]).items() if value and name not in _FIELDS_READ]


def _fields(document: Document, losses: Losses) -> dict[str, Any]:
    source = document.source
    fields = json.loads(source.lines[0]) if source and source.format == FORMAT else _new_fields(document, losses)
    subtokens = align(fields)
    # The marks that open and close a segment carry a word's number too, but belong to no mention.
    items = {word: [item] for item, word in enumerate(subtokens.word_of)}
    items.update((word, spelling) for word, spelling in enumerate(subtokens.spelling) if spelling)
    clusters = [
        [[items[first][0], items[last][-1]] for mention in entity.mentions for first, last in mention.spans]
        for entity in document.entities
    ]
    if "predicted_clusters" in fields and not _are_same(clusters, fields.get("clusters")):
        # A response is read by its predicted clusters, so old ones would hide the new.
        fields["predicted_clusters"] = clusters
    return {**fields, "doc_key": document.id, "clusters": clusters}


def _are_same(clusters: list[list[list[int]]], others: Any) -> bool:
    try:
        return sorted(map(sorted, clusters)) == sorted(map(sorted, others))
    except TypeError:
        return False


def _new_fields(document: Document, losses: Losses) -> dict[str, Any]:
    losses.leave_out(
        {
            "syntax": document.has_syntax,
            "lemmas, tags and features": any(t.lemma or t.upos or t.xpos or t.feats for t in document.tokens),
            "semantic roles": document.roles,
        }
    )
    sentences = document.sentences
    fields = {
        "doc_key": document.id,
        "sentences": [[token.form for token in document.tokens[s.start : s.stop]] for s in sentences],
        "speakers": [[s.speaker or "-"] * (s.stop - s.start) for s in sentences],
    }
    names = [[name.first, name.last, name.name] for name in document.named_entities]
    return {**fields, "ner": names} if names else fields
