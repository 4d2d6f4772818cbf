"""Writing CoNLL-U. Of a document that was read from CoNLL-U, only the coreference is written anew."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from msgspec.structs import replace

from coref_opt.corpus.conll2012.headers import HEADER_KEY, header_of, new_header
from coref_opt.corpus.conllu.brackets import COREFERENCE_ATTRIBUTES, DEFAULT_FIELDS, id_field
from coref_opt.corpus.conllu.notation import coreference_attributes
from coref_opt.corpus.conllu.reader import FORMAT, split_comment
from coref_opt.corpus.conllu.sentences import with_placeholders
from coref_opt.corpus.document import NO_HEAD, Document, Sentence
from coref_opt.corpus.losses import Losses

_CONTROL = re.compile(r"[\t\n\r\0]")
_PLAIN_ID = re.compile(r"[\w.]+")


def conllu_lines(documents: Iterable[Document], losses: Losses) -> Iterator[str]:
    """Yield the file's lines. Other tools take one `global.Entity` a file: it is the first document's."""
    fields: tuple[str, ...] = ()
    taken: set[str] = set()
    numbers = count(1)
    for document in documents:
        fields = fields or document.entity_fields or DEFAULT_FIELDS
        if id_field(fields) == "GRP":
            taken, numbers = set(), count(1)
        ids = _entity_ids(document, "e" if id_field(fields) == "eid" else "", taken, numbers)
        source = document.source
        lines = source.lines if source and source.format == FORMAT else _new_lines(document, losses)
        losses.change("tabs and line breaks in ids; they become blanks", _CONTROL.search(document.id) is not None)
        header = [f"# newdoc id = {_one_line(document.id)}", f"# global.Entity = {'-'.join(fields)}"]
        yield from _with_coreference(lines, header, coreference_attributes(document, fields, ids, losses))


def with_named_heads(document: Document) -> Document:
    """Return the document so that it is written with every mention's head."""
    fields = document.entity_fields if "head" in document.entity_fields else ()
    source = document.source and replace(document.source, withholds_heads=False)
    return replace(document, entity_fields=fields, source=source)


def _entity_ids(document: Document, prefix: str, taken: set[str], numbers: Iterator[int]) -> dict[str, str]:
    """Keep the ids that the file has not used yet: an `eid` names one entity across all its documents."""
    ids = {
        entity.id: entity.id
        for entity in document.entities
        if entity.id not in taken and _PLAIN_ID.fullmatch(entity.id) and not (prefix and entity.id.isdigit())
    }
    taken.update(ids)
    unused = (name for number in numbers if (name := f"{prefix}{number}") not in taken)
    ids.update({entity.id: next(unused) for entity in document.entities if entity.id not in ids})
    taken.update(ids.values())
    return ids


def _with_coreference(lines: Iterable[str], header: list[str], attributes: Mapping[int, list[str]]) -> Iterator[str]:
    tokens = count()
    for line in lines:
        key = split_comment(line)[0] if line.startswith("#") else None
        # CoNLL-U Plus wants its declaration on the first line.
        if key != "global.columns":
            yield from header
            header = []
        if key in ("newdoc", "global.Entity"):
            continue
        if key is None and line and "-" not in line.partition("\t")[0]:
            columns, _, misc = line.rpartition("\t")
            line = f"{columns}\t{_merged(misc, attributes.get(next(tokens), []))}"
        yield line
    yield from header


def _merged(misc: str, coreference: list[str]) -> str:
    """Replace the coreference in a MISC column. A new attribute goes to its place in the alphabet."""
    pending = {text.partition("=")[0]: text for text in coreference}
    merged = []
    for text in misc.split("|"):
        if not text.startswith(COREFERENCE_ATTRIBUTES):
            merged += [] if text == "_" else [text]
        elif replacement := pending.pop(text.partition("=")[0], None):
            merged.append(replacement)
    for text in pending.values():
        merged.insert(next((at for at, other in enumerate(merged) if other > text), len(merged)), text)
    return "|".join(merged) or "_"


def _new_lines(document: Document, losses: Losses) -> Iterator[str]:
    losses.leave_out(
        {
            "phrase structure (dependencies are made from it)": document.source and document.has_syntax,
            "named entities": document.named_entities,
            "semantic roles": document.roles,
        }
    )
    if header_of(document) != new_header(document.id, FORMAT):
        yield f'# {HEADER_KEY} = "{header_of(document)}"'
    # A slash in `sent_id` would set off the id of a translation.
    prefix = re.sub(r"[\s/\0]", "_", document.id)
    for number, sentence in enumerate(document.sentences, 1):
        words = [token.form for token in document.tokens[sentence.start : sentence.stop] if not token.is_empty]
        losses.change("tabs and line breaks in words; they become blanks", sum(map(bool, map(_CONTROL.search, words))))
        yield f"# sent_id = {prefix}-{number}"
        for key, value in (("speaker", sentence.speaker), ("addressee", sentence.addressee)):
            if value:
                yield f"# {key} = {_one_line(value)}"
        yield f"# text = {' '.join(map(_one_line, words))}"
        yield from _new_rows(document, sentence)
        yield ""


def _new_rows(document: Document, sentence: Sentence) -> Iterator[str]:
    nodes = {NO_HEAD: "0"}
    word = empty = 0
    for index in range(sentence.start, sentence.stop):
        word, empty = (word, empty + 1) if document.tokens[index].is_empty else (word + 1, 0)
        nodes[index] = f"{word}.{empty}" if empty else str(word)
    tokens = with_placeholders(document.tokens[sentence.start : sentence.stop], sentence.start)
    for index, token in enumerate(tokens, sentence.start):
        feats = "|".join(f"{name}={token.feats[name]}" for name in sorted(token.feats, key=str.lower))
        syntax = (nodes[token.head], token.deprel, "")
        if token.is_empty:
            syntax = ("", "", f"{nodes[token.head]}:{token.deprel}" if token.deprel else "")
        yield "\t".join(
            map(_one_line, (nodes[index], token.form, token.lemma, token.upos, token.xpos, feats, *syntax, ""))
        )


def _one_line(text: str) -> str:
    return _CONTROL.sub(" ", text).strip(" ") or "_"
