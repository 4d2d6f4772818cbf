"""Writing jsonlines, always in the layout of e2e-coref."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from coref_opt.corpus.conll2012.headers import HEADER_KEY, header_of, new_header
from coref_opt.corpus.document import Document
from coref_opt.corpus.json.layouts import E2E, NAME_FIELDS, find_layout
from coref_opt.corpus.json.reader import FORMAT
from coref_opt.corpus.json.subtokens import align
from coref_opt.corpus.losses import Losses, flatten

_FIELDS_READ = (*NAME_FIELDS, "part_id", "speakers", "speaker", "sent_id", HEADER_KEY)


def e2e_lines(documents: Iterable[Document], losses: Losses) -> Iterator[str]:
    for document in documents:
        yield json.dumps(_fields(flatten(document, losses), losses), ensure_ascii=False)


def note_fields_not_read(document: Document, losses: Losses) -> None:
    """Note the fields of a document from JSON that no other layout or format has a place for."""
    if document.source and document.source.format == FORMAT:
        fields = json.loads(document.source.lines[0])
        layout, clusters = find_layout(fields) or (E2E, "")
        read = {*_FIELDS_READ, layout.text, layout.wording, clusters, "ner" if layout is E2E else ""}
        losses.leave_out({f"the field {name}": value for name, value in fields.items() if name not in read})


def _fields(document: Document, losses: Losses) -> dict[str, Any]:
    source = document.source
    fields = json.loads(source.lines[0]) if source and source.format == FORMAT else {}
    if not (found := find_layout(fields, predicted=True)) or found[0] is not E2E:
        note_fields_not_read(document, losses)
        fields = _new_fields(document, losses)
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
    if document.header and header_of(document) != new_header(document.id, FORMAT):
        fields[HEADER_KEY] = header_of(document)
    names = [[name.first, name.last, name.name] for name in document.named_entities]
    return {**fields, "ner": names} if names else fields
