"""Reading CoNLL-2012 files, one document in memory at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate, chain, repeat
from typing import NamedTuple

from coref_opt.corpus.conll2012 import columns
from coref_opt.corpus.conll2012.brackets import BLANKS, has_bracket, is_coreference, read_mentions
from coref_opt.corpus.conll2012.comments import may_be_comment, without_comments
from coref_opt.corpus.conll2012.headers import BEGIN, header_id
from coref_opt.corpus.conll2012.layout import Lines
from coref_opt.corpus.conll2012.table import Table, read_tables
from coref_opt.corpus.document import Document, Sentence, Source, Token
from coref_opt.corpus.entities import gather_entities
from coref_opt.corpus.limits import MAX_DOCUMENT_LINES
from coref_opt.corpus.naming import default_id
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath, read_lines

FORMAT = "conll"

_IMPLIED_HEADER = "(none)"  # stands for the #begin document that a file leaves out

_END = re.compile(r"#\s*end\s+document\b", re.IGNORECASE)
_NUMBERS_THAT_ARE_NO_TEXT = 10


class _Part(NamedTuple):
    """A document's lines, before they are cut into cells."""

    first_line: int
    header: str
    sentences: list[Lines]
    has_comments: bool
    end_line: int | None  # that of #end document


def read_conll2012(path: AnyPath) -> Iterator[Document]:
    for position, part in enumerate(_parts(path)):
        yield _document(path, position, part)


def _parts(path: AnyPath) -> Iterator[_Part]:
    first_line, header = 0, ""
    sentences: list[Lines] = []
    sentence: Lines = []
    has_comments = False
    for entry in read_lines(path):
        number, line = entry
        if line[:1] in "# \t" or line.startswith("null"):
            if not (text := line.lstrip(" \t")):
                sentence = []
                continue
            if (begins := BEGIN.match(text)) or _END.match(text):
                if header:
                    if begins:
                        warn("the document before this one lacks #end document", path, number)
                    yield _Part(first_line, header, sentences, has_comments, None if begins else number)
                first_line, header = number, text if begins else ""
                sentences, sentence, has_comments = [], [], False
                continue
            if may_be_comment(text):
                if not header:
                    continue
                has_comments = True
        if not sentence:
            if not first_line:
                first_line, header = number, _IMPLIED_HEADER
            if not header:
                cause = f"this row is in no document: #begin document must come before {line[:30]!r}"
                raise InputError(cause, path, number)
            sentences.append(sentence)
        if number - first_line > MAX_DOCUMENT_LINES:
            raise InputError(f"the document has more than {MAX_DOCUMENT_LINES:,} lines", path, first_line)
        sentence.append(entry)
    if header:
        if header != _IMPLIED_HEADER:
            warn("the document lacks #end document; the file may be cut short", path, first_line)
        yield _Part(first_line, header, sentences, has_comments, None)


def _document(path: AnyPath, position: int, part: _Part) -> Document:
    header = part.header
    sentences = without_comments(part.sentences, path) if part.has_comments else part.sentences
    word, tables = read_tables(sentences, path)
    if header == _IMPLIED_HEADER:
        _refuse_several_documents(tables, word, path)
    _warn_of_missing_words(tables, word, path)
    word, tables = columns.aligned(tables, word)
    starts = list(accumulate((len(table.numbers) for table in tables), initial=0))
    placed = list(zip(tables, starts, strict=False))
    is_full = word == columns.WORD
    tokens = columns.read_tokens(tables, path) if is_full else _bare_tokens(tables, word)
    speakers = [columns.read_speaker(table) if is_full else "" for table in tables]
    mentions = read_mentions(list(_coreference(placed)), path)
    if not mentions:
        _warn_of_brackets_elsewhere(tables, word, path)
    name = header_id(header)
    document_id = name or default_id(path, position)
    return Document(
        document_id,
        tuple(tokens),
        tuple(map(Sentence, starts, starts[1:], speakers)),
        gather_entities(mentions, tokens, document_id, path),
        tuple(label for table, start in placed if is_full for label in columns.read_names(table, start, path)),
        tuple(label for table, start in placed if is_full for label in columns.read_roles(table, start, path)),
        source=_source(path, part, tables, is_named=bool(name)),
        header=header if name else "",
    )


def _refuse_several_documents(tables: list[Table], word: int, path: AnyPath) -> None:
    """Taken for one, two documents would share their entity numbers."""
    names = max(word - 1, 0)
    rows = [row for table in tables for row in zip(table.numbers, *table.columns[:names], strict=True)]
    for line, *name in rows:
        if tuple(name) != rows[0][1:]:
            raise InputError("this row names another document or part: #begin document must come first", path, line)


def _warn_of_missing_words(tables: list[Table], word: int, path: AnyPath) -> None:
    if all(cell.isdigit() for table in tables for cell in table.columns[word]):
        numbers = {cell for table in tables for cell in table.columns[word]}
        if len(numbers) >= _NUMBERS_THAT_ARE_NO_TEXT:
            warn(
                f"no column reads like text; the numbers in column {word + 1} stand in for the words",
                path,
                tables[0].numbers[0],
            )


def _warn_of_brackets_elsewhere(tables: list[Table], word: int, path: AnyPath) -> None:
    for table in tables:
        for column, cells in enumerate(table.columns[word + 1 :], word + 2):
            # Unlike a lemma, coreference fills its whole column.
            if any(map(has_bracket, cells)) and all(map(is_coreference, cells)):
                line = table.numbers[list(map(has_bracket, cells)).index(True)]
                warn(
                    f"column {column} looks like coreference, but only the last column is read, and that has none",
                    path,
                    line,
                )
                return


def _bare_tokens(tables: list[Table], word: int) -> list[Token]:
    return [Token(form) for table in tables for form in table.columns[word]]


def _coreference(placed: list[tuple[Table, int]]) -> Iterator[tuple[int, int, str]]:
    for table, start in placed:
        cells = enumerate(table.coreference)
        yield from [(start + at, table.numbers[at], cell) for at, cell in cells if cell not in BLANKS]


def _source(path: AnyPath, part: _Part, tables: list[Table], is_named: bool) -> Source:
    """Keep the lines between #begin document and #end document, and note which of them are rows."""
    start = part.first_line if part.header == _IMPLIED_HEADER else part.first_line + 1
    text_of = dict(chain.from_iterable(part.sentences))
    stop = part.end_line or max(text_of, default=start - 2) + 2  # Without an end, one empty line follows the last.
    lines = tuple(map(text_of.get, range(start, stop), repeat("")))
    rows = tuple(number - start for table in tables for number in table.numbers)
    return Source(str(path), part.first_line, FORMAT, lines, is_named, rows=rows)
