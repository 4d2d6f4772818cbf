"""BookNLP's output: the mentions in `NAME.entities`, and the words in `NAME.tokens` beside it."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from coref_opt.corpus.document import Document, Sentence, Source, Token
from coref_opt.corpus.entities import Listed, gather_entities
from coref_opt.corpus.limits import MAX_DOCUMENT_LINES, is_number
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath, read_lines, stem

FORMAT = "BookNLP"
OTHER_ENDINGS = (".quotes", ".supersense", ".book", ".book.html")

_MENTION_COLUMNS = ("coref", "start_token", "end_token", "text")
_TOKEN_COLUMNS = ("sentence_id", "token_id_within_document", "word")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def is_entities_header(line: str) -> bool:
    return len(line) < 1_000 and set(_MENTION_COLUMNS) <= set(re.findall(r"\w+", line.lower()))


def tokens_file(path: AnyPath) -> Path:
    """Return the file that holds the words for this file of entities."""
    head, found, tail = Path(path).name.rpartition(".entities")
    return Path(path).with_name(f"{head}.tokens{tail}" if found else f"{stem(path)}.tokens")


def read_booknlp(path: AnyPath) -> Iterator[Document]:
    """Yield the one document. Its trees are not used, as they are not in Universal Dependencies terms."""
    words = tokens_file(path)
    if not words.is_file():
        raise InputError(f"BookNLP's entities need their words: put {words.name} beside this file", path)
    tokens, sentences = _read_tokens(words)
    mentions, misspelled = [], []
    for line, (*numbers, text) in _rows(path, _MENTION_COLUMNS):
        entity, first, last = map(_without_point, numbers)
        if not all(map(is_number, (entity, first, last))) or not int(first) <= int(last) < len(tokens):
            cause = f"expected an entity's number, and a first and last token among the {len(tokens)} of {words.name}"
            raise InputError(f"{cause}, found {entity[:20]!r}, {first[:20]!r} and {last[:20]!r}", path, line)
        mentions.append(Listed(entity, ((int(first), int(last)),), line))
        spelled = "".join(token.form for token in tokens[int(first) : int(last) + 1])
        misspelled += [line] if re.sub(r'[\s"]', "", spelled) != re.sub(r'[\s"]', "", text) else []
    if misspelled:
        warn(f"text is not what {words.name} has at these tokens ({len(misspelled):,} in all)", path, misspelled[0])
    name = stem(words).removesuffix(".tokens")
    entities = gather_entities(mentions, tokens, name, path)
    yield Document(name, tokens, sentences, entities, source=Source(str(path), 1, FORMAT, (), is_named=False))


def _read_tokens(path: Path) -> tuple[tuple[Token, ...], tuple[Sentence, ...]]:
    tokens: list[Token] = []
    sentences = []
    for _, rows in groupby(_rows(path, _TOKEN_COLUMNS), lambda row: row[1][0]):
        start = len(tokens)
        for line, (_, number, word) in rows:
            if _without_point(number) != str(len(tokens)) or not word:
                cause = f"expected token {len(tokens)} and its word, found {number[:20]!r} and {word[:20]!r}"
                raise InputError(cause, path, line)
            tokens.append(Token(word))
        sentences.append(Sentence(start, len(tokens)))
    return tuple(tokens), tuple(sentences)


def _without_point(number: str) -> str:
    """pandas saves a column of whole numbers as `7.0` once it has held a gap."""
    return number.removesuffix(".0")


def _rows(path: AnyPath, names: tuple[str, ...]) -> Iterator[tuple[int, list[str]]]:
    """Yield the cells of these columns, for each row below the header."""
    columns: list[int] = []
    for number, line in read_lines(path):
        if number > MAX_DOCUMENT_LINES:
            raise InputError(f"the document has more than {MAX_DOCUMENT_LINES:,} lines", path, number)
        if not line.strip("\t;, "):
            continue
        if not columns:
            delimiter = max("\t;,", key=line.count)
            header = [cell.lower() for cell in _cells(line, delimiter, path, number)]
            if missing := [name for name in names if name not in header]:
                raise InputError(f"the header has no column {missing[0]}", path, number)
            columns = [header.index(name) for name in names]
        elif len(cells := _cells(line, delimiter, path, number)) <= max(columns):
            raise InputError(f"the row has {len(cells)} cells, but the header {len(header)}", path, number)
        else:
            yield number, [cells[column] for column in columns]


def _cells(line: str, delimiter: str, path: AnyPath, number: int) -> list[str]:
    if delimiter == "\t":
        # BookNLP quotes nothing, so a lone quotation mark is a word. A spreadsheet quotes whole cells.
        cells = (cell.strip() for cell in line.split("\t"))
        return [match[1].replace('""', '"') if (match := _QUOTED.fullmatch(cell)) else cell for cell in cells]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(str(error), path, number) from None
