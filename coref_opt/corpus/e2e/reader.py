"""Reading jsonlines files, one document in memory at a time."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from coref_opt.corpus.document import Document, Label, Sentence, Source, Token
from coref_opt.corpus.e2e.subtokens import Subtokens, align, read_map
from coref_opt.corpus.entities import Listed, gather_entities
from coref_opt.corpus.naming import default_id, is_name
from coref_opt.errors import InputError, warn
from coref_opt.jsonlines import read_objects
from coref_opt.textfile import AnyPath

FORMAT = "jsonlines"

_NO_SPEAKER = ("-", "_", "[SPL]")


def read_e2e(path: AnyPath, *, predicted: bool) -> Iterator[Document]:
    """Yield the file's documents, with `predicted_clusters` as their entities if asked and present."""
    for position, (line, fields) in enumerate(read_objects(path)):
        if position == 0:
            _warn_of_other_clusters(fields, predicted, path, line)
        try:
            yield _document(fields, predicted, path, line, position)
        except InputError as error:
            raise InputError(error.cause, path, line) from None


def _warn_of_other_clusters(fields: dict[str, Any], predicted: bool, path: AnyPath, line: int) -> None:
    """A system that names its output otherwise often copies the key to `clusters`, and would score 1."""
    has_key = fields.get("clusters") is not None
    if fields.get("predicted_clusters") is not None or (has_key and not predicted):
        return
    others = [name for name in fields if "cluster" in name.lower() and name != "clusters" and fields[name]]
    if others:
        warn(f"only clusters and predicted_clusters are read, not {', '.join(others)}", path, line)


def _document(fields: dict[str, Any], predicted: bool, path: AnyPath, line: int, position: int) -> Document:
    if not _is_table_of(fields.get("sentences"), str):
        raise InputError("sentences must be a list of lists of words")
    name = _name(fields)
    document_id = name or default_id(path, position)
    subtokens = align(fields)
    tokens = tuple(map(Token, _forms(fields, subtokens)))
    field = "clusters"
    if fields.get("predicted_clusters") is not None and (predicted or fields.get("clusters") is None):
        field = "predicted_clusters"
    elif fields.get("predicted_clusters") and not fields["clusters"]:
        warn(f"document {document_id} is read by its clusters, which are empty, not its predicted_clusters", path, line)
    return Document(
        document_id,
        tokens,
        _sentences(fields, subtokens),
        gather_entities(_mentions(fields, field, subtokens, line), tokens, document_id, path),
        _named_entities(fields, subtokens),
        source=Source(str(path), line, FORMAT, (_as_text(fields),), bool(name)),
    )


def _is_table_of(value: object, *kinds: type) -> bool:
    return isinstance(value, list) and all(
        isinstance(row, list) and all(type(item) in kinds for item in row) for row in value
    )


def _name(fields: dict[str, Any]) -> str:
    name = next((fields[key] for key in ("doc_key", "doc_id", "id") if fields.get(key) is not None), "")
    if type(name) not in (str, int):
        raise InputError("doc_key must be text")
    return str(name) if is_name(str(name)) else ""


def _as_text(fields: dict[str, Any]) -> str:
    text = json.dumps(fields, ensure_ascii=False)
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{text[error.start]!a} is half of a surrogate pair, not a character") from None
    return text


def _forms(fields: dict[str, Any], subtokens: Subtokens) -> list[str]:
    # Some systems keep the words as they were before the tokeniser, which is better than joining pieces.
    words = fields.get("tokens")
    if "subtoken_map" in fields and _is_table_of([words], str) and len(fields["tokens"]) == len(subtokens.spelling):
        return list(fields["tokens"])
    return [subtokens.form(word) for word in range(len(subtokens.spelling))]


def _sentences(fields: dict[str, Any], subtokens: Subtokens) -> tuple[Sentence, ...]:
    if fields.get("sentence_map") is None:
        sentence_of = [number for number, segment in enumerate(fields["sentences"]) for _ in segment]
    else:
        sentence_of = read_map(fields, "sentence_map", len(subtokens.texts))
    speakers = _speakers(fields, len(subtokens.texts))
    initials = [items[0] for items in subtokens.spelling if items]
    openers = [next(items) for _, items in groupby(initials, sentence_of.__getitem__)]
    if not openers:
        return (Sentence(0, len(subtokens.spelling)),) if subtokens.spelling else ()
    starts = [0] + [subtokens.word_of[item] for item in openers[1:]]
    stops = [*starts[1:], len(subtokens.spelling)]
    return tuple(map(Sentence, starts, stops, (speakers[item] for item in openers)))


def _speakers(fields: dict[str, Any], items: int) -> list[str]:
    rows = fields.get("speakers") or []
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        raise InputError("speakers must be a list of lists, like sentences")
    speakers = ["" if name is None or name in _NO_SPEAKER else str(name) for row in rows for name in row]
    if speakers and len(speakers) != items:
        raise InputError(f"speakers has {len(speakers)} entries for the {items} tokens of sentences")
    return speakers or [""] * items


def _mentions(fields: dict[str, Any], field: str, subtokens: Subtokens, line: int) -> Iterator[Listed]:
    clusters = [] if fields.get(field) is None else fields[field]
    if not isinstance(clusters, list) or not all(_is_table_of(cluster, int, float) for cluster in clusters):
        raise InputError(f"{field} must be a list of lists of [first, last] in whole numbers")
    for entity, cluster in enumerate(clusters):
        for span in cluster:
            yield Listed(str(entity), (_word_span(span, field, subtokens),), line)


def _word_span(span: list[float], field: str, subtokens: Subtokens) -> tuple[int, int]:
    items = len(subtokens.texts)
    if len(span) != 2 or not 0 <= span[0] <= span[1] < items or span[0] % 1 or span[1] % 1:
        raise InputError(f"{field}: {span!s:.40} is not [first, last], inclusive, among {items} tokens counted from 0")
    return subtokens.word_of[int(span[0])], subtokens.word_of[int(span[1])]


def _named_entities(fields: dict[str, Any], subtokens: Subtokens) -> tuple[Label, ...]:
    """Read `ner` if it has e2e-coref's own shape, `[[first, last, type], ...]`."""
    entries = fields.get("ner")
    if not isinstance(entries, list) or not all(
        isinstance(entry, list) and list(map(type, entry)) == [int, int, str] for entry in entries
    ):
        return ()
    return tuple(Label(*_word_span(entry[:2], "ner", subtokens), entry[2]) for entry in entries)
