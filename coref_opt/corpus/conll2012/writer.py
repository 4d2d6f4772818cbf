"""Writing CoNLL-2012."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from coref_opt.corpus.conll2012.headers import BLANK, header_id, header_of, name_and_part
from coref_opt.corpus.conll2012.reader import FORMAT
from coref_opt.corpus.conll2012.table import read_tables
from coref_opt.corpus.document import Document, Entity, Sentence, Source
from coref_opt.corpus.limits import is_number
from coref_opt.corpus.losses import Losses, flatten


def conll2012_lines(documents: Iterable[Document], losses: Losses) -> Iterator[str]:
    for document in documents:
        yield from _document_lines(flatten(document, losses), losses)


def _document_lines(document: Document, losses: Losses) -> Iterator[str]:
    source = document.source
    header = header_of(document)
    losses.change("blanks in ids; they become _", bool(BLANK.search(document.id)) and header_id(header) != document.id)
    cells = _coreference_cells(document, losses)
    yield header
    if source and source.format == FORMAT:
        yield from _old_lines(source, document.sentences, cells)
    else:
        remaining = iter(cells)
        yield from (f"{row}\t{next(remaining) or '-'}" if row else "" for row in _new_rows(document, header, losses))
    yield "#end document"


def _old_lines(source: Source, sentences: Iterable[Sentence], cells: list[str]) -> Iterator[str]:
    """Yield the document's own lines with new cells of coreference, and with the file's own mark for an empty one."""
    lines = list(source.lines)
    numbered = [[(row, lines[row]) for row in source.rows[sentence.start : sentence.stop]] for sentence in sentences]
    _, tables = read_tables(numbered, source.path)
    old_cells = [cell for table in tables for cell in table.coreference]
    other_cells = [row for table in tables for row in zip(*table.columns, strict=True)]
    blank = "_" if "_" in old_cells and "-" not in old_cells else "-"
    for row, others, old, new in zip(source.rows, other_cells, old_cells, cells, strict=True):
        start = lines[row].rstrip(" \t").removesuffix(old) if old else "\t".join(others) + "\t"
        lines[row] = start + (new or blank)
    return (line for line in lines if line.strip() != "null")


def _new_rows(document: Document, header: str, losses: Losses) -> Iterator[str]:
    """Yield the eleven columns before the coreference, and an empty line after each sentence."""
    losses.leave_out(
        {
            "dependency trees": document.has_syntax,
            "lemmas, universal tags and features": any(t.lemma or t.upos or t.feats for t in document.tokens),
            "semantic roles": document.roles,
        }
    )
    name, part = name_and_part(header)
    # A row that starts with # would pass for a comment.
    name = BLANK.sub("_", name).lstrip("#") or "-"
    names = _name_cells(document)
    for sentence in document.sentences:
        speaker = _cell(sentence.speaker)
        for position, index in enumerate(range(sentence.start, sentence.stop)):
            token = document.tokens[index]
            form = BLANK.sub("_", token.form) or "_"
            losses.change("blanks in words; they become _", form != token.form)
            tag = _cell(token.xpos)
            yield f"{name}\t{part}\t{position}\t{form}\t{tag}\t-\t-\t-\t-\t{speaker}\t{names[index]}"
        yield ""


def _cell(text: str) -> str:
    return BLANK.sub("_", text) or "-"


def _name_cells(document: Document) -> list[str]:
    cells = ["*"] * len(document.tokens)
    for name in sorted(document.named_entities, key=lambda name: name.last - name.first):
        cells[name.first] = f"({_cell(name.name)}{cells[name.first]}"
        cells[name.last] += ")"
    return cells


def _coreference_cells(document: Document, losses: Losses) -> list[str]:
    keeps_ids = all(is_number(entity.id) for entity in document.entities)
    spans = [
        (first, last, entity.id if keeps_ids else str(number))
        for number, entity in enumerate(document.entities)
        for first, last in _nested_spans(entity, losses)
    ]
    brackets: defaultdict[int, list[str]] = defaultdict(list)
    spans.sort(key=lambda span: (span[0], -span[1]))
    for first, last, entity in spans:
        brackets[first].append(f"({entity})" if first == last else f"({entity}")
    for first, last, entity in reversed(spans):
        if first < last:
            brackets[last].append(f"{entity})")
    return ["|".join(brackets.get(token, ())) for token in range(len(document.tokens))]


def _nested_spans(entity: Entity, losses: Losses) -> Iterator[tuple[int, int]]:
    """Yield the spans that brackets can tell apart: a closing bracket ends the entity's latest mention."""
    ends: list[int] = []
    for first, last in sorted((mention.spans[0] for mention in entity.mentions), key=lambda s: (s[0], -s[1])):
        while ends and ends[-1] < first:
            ends.pop()
        if ends and ends[-1] < last:
            losses.change("crossing mentions of one entity; the later is left out")
        else:
            ends.append(last)
            yield first, last
