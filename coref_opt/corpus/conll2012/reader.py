"""Reading CoNLL-2012 files, one document in memory at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate
from operator import itemgetter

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

_IMPLIED_HEADER = "(none)"  # stands for the #begin document that a file leaves out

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
    first_line, header = 0, ""
    sentences: list[Lines] = []
    sentence: Lines = []
    for entry in read_lines(path):
        number, line = entry
        if line[:1] not in "# \t" or _is_row(line, sentences):
            if not sentence:
                if not first_line:
                    first_line, header = number, _IMPLIED_HEADER
                if not header:
                    raise InputError("this row is in no document: #begin document must come first", path, number)
                sentences.append(sentence)
            if number - first_line > MAX_DOCUMENT_LINES:
                raise InputError(f"the document has more than {MAX_DOCUMENT_LINES:,} lines", path, first_line)
            sentence.append(entry)
        elif not (line := line.strip(" \t")):
            sentence = []
        elif (begins := BEGIN.match(line)) or _END.match(line):
            if header:
                if begins:
                    warn("the document before this one lacks #end document", path, number)
                yield first_line, header, sentences
            first_line, header = number, line if begins else ""
            sentences, sentence = [], []
    if header:
        if header != _IMPLIED_HEADER:
            warn("the document lacks #end document; the file may be cut short", path, first_line)
        yield first_line, header, sentences


def _is_row(line: str, earlier: list[Lines]) -> bool:
    """Tell a row from an empty line and from a comment, even if its first cell starts with `#`."""
    line = line.strip(" \t")
    if not line.startswith("#"):
        return bool(line)
    cells = split_row(line)
    if earlier and cells[0] == "#" and len(cells) <= 2 and len(split_row(earlier[-1][-1][1])) <= 2:
        return len(cells) == 1 or is_coreference(cells[1])
    return "\t" in line and not line.startswith("# ") and is_coreference(cells[-1])


def _document(path: AnyPath, position: int, line: int, header: str, sentences: list[Lines]) -> Document:
    word, tables = read_tables(sentences, path)
    if header == _IMPLIED_HEADER:
        _refuse_several_documents(tables, word, path)
    starts = list(accumulate((len(table.numbers) for table in tables), initial=0))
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
        tuple(label for table, start in placed if is_full for label in columns.read_names(table, start, path)),
        tuple(label for table, start in placed if is_full for label in columns.read_roles(table, start, path)),
        source=Source(str(path), line, FORMAT, _kept_lines(header, sentences), bool(name)),
    )


def _refuse_several_documents(tables: list[Table], word: int, path: AnyPath) -> None:
    """Taken for one, two documents would share their entity numbers."""
    names = max(word - 1, 0)
    rows = [row for table in tables for row in zip(table.numbers, *table.columns[:names], strict=True)]
    for line, *name in rows:
        if tuple(name) != rows[0][1:]:
            raise InputError("this row names another document or part: #begin document must come first", path, line)


def _bare_tokens(tables: list[Table], word: int) -> list[Token]:
    return [Token(form) for table in tables for form in table.columns[word]]


def _coreference(placed: list[tuple[Table, int]]) -> Iterator[tuple[int, int, str]]:
    for table, start in placed:
        cells = enumerate(table.coreference)
        yield from [(start + at, table.numbers[at], cell) for at, cell in cells if cell not in BLANKS]


def _kept_lines(header: str, sentences: list[Lines]) -> tuple[str, ...]:
    """Return the header and the rows, with an empty line after each sentence."""
    kept = [header]
    for lines in sentences:
        kept += map(itemgetter(1), lines)
        kept.append("")
    return tuple(kept)
