"""Reading documents from JSON, one in memory at a time."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from coref_opt.corpus.conll2012.headers import HEADER_KEY
from coref_opt.corpus.document import Document, Label, Source, Token
from coref_opt.corpus.entities import Listed, gather_entities
from coref_opt.corpus.json.corenlp import in_e2e_layout, is_corenlp
from coref_opt.corpus.json.layouts import (
    E2E,
    NAME_FIELDS,
    Layout,
    Shape,
    Span,
    find_layout,
    shape_of,
    unread_coreference,
)
from coref_opt.corpus.json.records import split_into_parts
from coref_opt.corpus.json.texts import Text, is_table_of, read_text
from coref_opt.corpus.naming import default_id, is_name
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.jsonlines import read_objects
from coref_opt.plumbing.textfile import AnyPath

FORMAT = "jsonlines"

# To predict, e2e-coref asks for nothing but one of these as `doc_key`.
_GENRES = ("bc", "bn", "mz", "nw", "pt", "tc", "wb")


def read_json(path: AnyPath, *, predicted: bool) -> Iterator[Document]:
    """Yield the file's documents. Where it has a key's and a system's clusters, `predicted` chooses."""
    reader = _Reader(path, predicted)
    for line, fields in read_objects(path):
        try:
            for part in _documents_in(fields):
                yield reader.document(part, line)
        except InputError as error:
            raise InputError(error.cause, path, line) from None


def _documents_in(fields: dict[str, Any]) -> Iterable[dict[str, Any]]:
    """Return the object's documents, each in one of the `LAYOUTS`."""
    if is_corenlp(fields):
        return [in_e2e_layout(fields)]
    if shape_of(fields.get("sentences")) is Shape.RECORDS:
        return split_into_parts(fields)
    return [fields]


class _Reader:
    def __init__(self, path: AnyPath, predicted: bool) -> None:
        self._path, self._predicted = path, predicted
        self._position = 0
        self._warned: set[str] = set()

    def document(self, fields: dict[str, Any], line: int) -> Document:
        found = find_layout(fields, predicted=self._predicted)
        if found is None:
            if "sentences" in fields:
                raise InputError(f"sentences must be {Shape.SENTENCES.value}")
            raise InputError(f"expected a text with its clusters, found the fields {', '.join(fields):.200}")
        layout, field = found
        document_id, is_named = self._identify(fields)
        clusters = _clusters(fields, field, layout)
        text = read_text(fields, layout, (int(end) for cluster in clusters for span in cluster for end in span))
        tokens = tuple(_token(form, layout.empty_mark) for form in text.forms)
        mentions = [
            Listed(str(entity), (_word_span(span, field, layout.span, text),), line)
            for entity, cluster in enumerate(clusters)
            for span in cluster
        ]
        for doubt in (*self._unread(fields, layout, field), *_doubts(fields, layout, field, clusters, text)):
            if doubt not in self._warned:
                self._warned.add(doubt)
                warn(doubt, self._path, line)
        is_string = layout.shape is Shape.STRING
        return Document(
            document_id,
            tokens,
            text.sentences,
            gather_entities(mentions, tokens, document_id, self._path),
            _named_entities(fields, text) if layout is E2E else (),
            source=Source(str(self._path), line, FORMAT, (_as_text(fields),), is_named, is_cut_here=is_string),
            header=str(fields.get(HEADER_KEY, "")),
        )

    def _identify(self, fields: dict[str, Any]) -> tuple[str, bool]:
        """Return the document's id, and whether the file gives it."""
        default = default_id(self._path, self._position)
        self._position += 1
        field = next((name for name in NAME_FIELDS if fields.get(name) is not None), None)
        if field and type(fields[field]) not in (str, int):
            raise InputError(f"{field} must be text")
        name = str(fields[field]) if field else ""
        if name in _GENRES:
            return f"{name}/{default}", False
        if not is_name(name):
            return default, False
        part = str(fields.get("part_id") or "").lstrip("0") if field == "document_id" else ""
        return f"{name}_{part}" if part else name, True

    def _unread(self, fields: dict[str, Any], layout: Layout, field: str) -> Iterator[str]:
        """A system that names its output otherwise often copies the key to `clusters`, and would score 1."""
        others = ", ".join(unread_coreference(fields, (field, layout.wording)))
        if others and field == "clusters" and fields.get(field) == []:
            yield f"coreference is read from the field clusters, which is empty, and not from {others}"
        elif others and (fields.get(field) is None or (field == "clusters" and self._predicted)):
            yield f"coreference is read from {' or '.join(layout.clusters)}, not {others}"


def _clusters(fields: dict[str, Any], field: str, layout: Layout) -> list[list[list[float]]]:
    clusters = [] if fields.get(field) is None else fields[field]
    if layout.wording and is_table_of(clusters, list, type(None)):
        # fastcoref writes null for a mention that lies on no word.
        clusters = [[span for span in cluster if span is not None] for cluster in clusters]
    if not isinstance(clusters, list) or not all(is_table_of(cluster, int, float) for cluster in clusters):
        raise InputError(f"{field} must be a list of lists of {layout.span.value}, in whole numbers")
    for span in (span for cluster in clusters for span in cluster):
        if len(span) != 2 + (layout.span is Span.IN_SENTENCE) or any(number % 1 != 0 for number in span):
            raise InputError(f"{field}: {span!s:.40} is not {layout.span.value}, in whole numbers")
    return clusters


def _item_range(span: list[float], kind: Span, text: Text) -> range:
    """Return the items of a span, or none if it does not fit the text."""
    *sentence, start, end = map(int, span)
    rows = text.row_starts[sentence[0] : sentence[0] + 2] if sentence and sentence[0] >= 0 else ()
    if sentence and len(rows) < 2:
        return range(0)
    offset, limit = rows or (0, len(text.items))
    items = range(offset + start, offset + end + (kind is Span.INCLUSIVE))
    return items if start >= 0 and items.stop <= limit else range(0)


def _word_span(span: list[float], field: str, kind: Span, text: Text) -> tuple[int, int]:
    items = _item_range(span, kind, text)
    if not items:
        unit = "characters" if isinstance(text.items, str) else "tokens"
        scope = "within a sentence" if kind is Span.IN_SENTENCE else f"among {len(text.items)} {unit}"
        raise InputError(f"{field}: {span!s:.40} is not {kind.value}, {scope} counted from 0")
    words = [word for word in text.word_of[items.start : items.stop] if word is not None]
    if not words:
        raise InputError(f"{field}: {span!s:.40} holds nothing but blanks")
    return words[0], words[-1]


def _doubts(
    fields: dict[str, Any], layout: Layout, field: str, clusters: list[list[list[float]]], text: Text
) -> Iterator[str]:
    """Yield the signs that the spans are counted otherwise than in this layout."""
    if not layout.wording or not clusters:
        return
    if clusters != fields[field]:
        yield f"{field} has null for a mention; each such one is left out"
    ranges = [_item_range(span, layout.span, text) for cluster in clusters for span in cluster]
    counting = f"{field} are read as {layout.span.value}"
    if field != "predicted_clusters" and is_table_of(fields.get(layout.wording), str, list):
        given = [_letters(words) for cluster in fields[layout.wording] for words in cluster]
        if given != [_letters(text.items[items.start : items.stop]) for items in ranges]:
            yield f"{counting}, but then they do not spell {layout.wording}"
    elif isinstance(text.items, str):
        joints = [text.items[items.stop - 1 : items.stop + 1] for items in ranges]
        if 2 * sum(len(joint) == 2 and joint.isascii() and joint.isalpha() for joint in joints) > len(joints):
            yield f"{counting}, in characters, but then most of them end inside a word"


def _letters(words: Any) -> str:
    return "".join("".join(map(str, words)).split())


def _token(form: str, empty_mark: str) -> Token:
    if empty_mark and form.startswith(empty_mark):
        return Token(form.removeprefix(empty_mark) or "_", is_empty=True)
    return Token(form)


def _as_text(fields: dict[str, Any]) -> str:
    text = json.dumps(fields, ensure_ascii=False)
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{text[error.start]!a} is half of a surrogate pair, not a character") from None
    return text


def _named_entities(fields: dict[str, Any], text: Text) -> tuple[Label, ...]:
    """Read `ner` if it has e2e-coref's own shape, `[[first, last, type], ...]`."""
    entries = fields.get("ner")
    if not isinstance(entries, list) or not all(
        isinstance(entry, list) and list(map(type, entry)) == [int, int, str] for entry in entries
    ):
        return ()
    return tuple(Label(*_word_span(entry[:2], "ner", Span.INCLUSIVE, text), entry[2]) for entry in entries)
