"""Reading CoNLL-2012 files, one document in memory at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate

from coref_opt.corpus.conll2012 import columns
from coref_opt.corpus.conll2012.brackets import BLANKS, is_coreference, read_mentions
from coref_opt.corpus.conll2012.table import Lines, Table, read_tables, split_row
from coref_opt.corpus.document import Document, Sentence, Source, Token
from coref_opt.corpus.entities import gather_entities
from coref_opt.corpus.limits import MAX_DOCUMENT_LINES
from coref_opt.corpus.naming import default_id, is_name
from coref_opt.errors import InputError, warn
from coref_opt.textfile import AnyPath, read_lines

FORMAT = "conll"

BEGIN = re.compile(r"#\s*begin\s+document\b(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end\s+document\b", re.IGNORECASE)
_PART = re.compile(r"part\s*([0-9]{1,9})", re.IGNORECASE)


def header_id(header: str) -> str:
    """Return `name` for `#begin document (name); part 000`, `name_1` for part 1, and nothing for no name."""
    match = BEGIN.match(header)
    title = match[1].strip() if match else ""
    name, semicolon, rest = title.rpartition(";")
    if not semicolon or ")" in rest:
        name, rest = title, ""
    name = name.strip()
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1]
    if not is_name(name):
        return ""
    part = _PART.search(rest)
    return f"{name}_{int(part[1])}" if part and int(part[1]) else name


def read_conll2012(path: AnyPath) -> Iterator[Document]:
    for position, (first_line, header, sentences) in enumerate(_parts(path)):
        yield _document(path, position, first_line, header, sentences)


def _parts(path: AnyPath) -> Iterator[tuple[int, str, list[Lines]]]:
    """Yield each document's first line number, that line, and its sentences."""
    first_line, header, latest_row = 0, "", ""
    sentences: list[Lines] = []
    sentence = None
    for number, raw in read_lines(path):
        line = raw.strip(" \t")
        if not line:
            sentence = None
        elif line[0] != "#" or _is_row(line, latest_row):
            if not header:
                raise InputError("this row is in no document: #begin document must come first", path, number)
            if number - first_line > MAX_DOCUMENT_LINES:
                raise InputError(f"the document has more than {MAX_DOCUMENT_LINES:,} lines", path, first_line)
            if sentence is None:
                sentences.append(sentence := Lines([], []))
            sentence.numbers.append(number)
            sentence.texts.append(latest_row := line)
        elif (begins := BEGIN.match(line)) or _END.match(line):
            if header:
                if begins:
                    warn("the document before this one lacks #end document", path, number)
                yield first_line, header, sentences
            first_line, header, latest_row = number, line if begins else "", ""
            sentences, sentence = [], None
    if header:
        warn("the document lacks #end document; the file may be cut short", path, first_line)
        yield first_line, header, sentences


def _is_row(line: str, latest_row: str) -> bool:
    """Tell a row whose first cell starts with `#` from a comment."""
    cells = split_row(line)
    if latest_row and len(split_row(latest_row)) <= 2 and cells[0] == "#" and len(cells) <= 2:
        return len(cells) == 1 or is_coreference(cells[1])
    return "\t" in line and not line.startswith("# ") and is_coreference(cells[-1])


def _document(path: AnyPath, position: int, line: int, header: str, sentences: list[Lines]) -> Document:
    word, tables = read_tables(sentences, path)
    starts = list(accumulate((len(table.rows) for table in tables), initial=0))
    placed = list(zip(tables, starts, strict=False))
    is_full = word == columns.WORD
    tokens = columns.read_tokens(tables, path) if is_full else _bare_tokens(tables, word)
    speakers = [columns.read_speaker(table) if is_full else "" for table in tables]
    name = header_id(header)
    document_id = name or default_id(path, position)
    return Document(
        document_id,
        tuple(tokens),
        tuple(map(Sentence, starts, starts[1:], speakers)),
        gather_entities(read_mentions(_coreference(placed), path), tokens, document_id, path),
        tuple(
            label for table, start in placed if is_full for label in columns.read_names(table, start, path)
        ),
        tuple(
            label for table, start in placed if is_full for label in columns.read_roles(table, start, path)
        ),
        source=Source(str(path), line, FORMAT, _kept_lines(header, tables), bool(name)),
    )


def _bare_tokens(tables: list[Table], word: int) -> list[Token]:
    return [Token(cells[word] if cells else "_") for table in tables for cells in table.rows]


def _coreference(placed: list[tuple[Table, int]]) -> Iterator[tuple[int, int, str]]:
    for table, start in placed:
        for position, cell in enumerate(table.coreference):
            if cell not in BLANKS:
                yield start + position, table.numbers[position], cell


def _kept_lines(header: str, tables: list[Table]) -> tuple[str, ...]:
    """Return the header, the rows without their coreference, and an empty line after each sentence."""
    lines = [header]
    for table in tables:
        lines += [row or "_" for row in map("\t".join, table.rows)]
        lines.append("")
    return tuple(lines)
