"""Reading CoNLL-2012 files, one document in memory at a time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from coref_opt.corpus.conll2012 import columns
from coref_opt.corpus.conll2012.brackets import is_coreference, read_mentions
from coref_opt.corpus.conll2012.columns import Row
from coref_opt.corpus.document import Document, Label, Sentence, Source, Token
from coref_opt.corpus.entities import gather_entities
from coref_opt.corpus.limits import MAX_DOCUMENT_LINES
from coref_opt.corpus.naming import default_id, is_name
from coref_opt.errors import InputError, warn
from coref_opt.textfile import AnyPath, read_lines

FORMAT = "conll"

BEGIN = re.compile(r"#\s*begin\s+document\b(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end\s+document\b", re.IGNORECASE)
_PART = re.compile(r"part\s*([0-9]{1,9})", re.IGNORECASE)
_ROWS_THAT_DECIDE_THE_LAYOUT = 25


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


def _parts(path: AnyPath) -> Iterator[tuple[int, str, list[list[Row]]]]:
    """Yield each document's first line number, that line, and its rows by sentence."""
    first_line, header = 0, ""
    sentences: list[list[Row]] = []
    for number, raw in read_lines(path):
        line = raw.strip(" \t")
        if not line:
            if sentences and sentences[-1]:
                sentences.append([])
        elif line[0] != "#" or _is_row(line):
            if not header:
                raise InputError("this row is in no document: #begin document must come first", path, number)
            if number - first_line > MAX_DOCUMENT_LINES:
                raise InputError(f"the document has more than {MAX_DOCUMENT_LINES:,} lines", path, first_line)
            sentences[-1].append((number, _split(line)))
        elif (begins := BEGIN.match(line)) or _END.match(line):
            if header:
                if begins:
                    warn("the document before this one lacks #end document", path, number)
                yield first_line, header, [rows for rows in sentences if rows]
            first_line, header, sentences = number, line if begins else "", [[]]
    if header:
        warn("the document lacks #end document; the file may be cut short", path, first_line)
        yield first_line, header, [rows for rows in sentences if rows]


def _is_row(line: str) -> bool:
    """Tell a row whose first cell starts with `#` from a comment."""
    return "\t" in line and not line.startswith("# ") and is_coreference(line.rpartition("\t")[2])


def _split(line: str) -> list[str]:
    """Split at tabs, so that words may hold blanks, unless the row shows that blanks divide it too."""
    cells = line.split("\t")
    if " " not in line:
        return cells
    cells = [cell.strip(" ") for cell in cells]
    if " " in cells[0] or " " in cells[-1]:
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    return cells


def _document(path: AnyPath, position: int, line: int, header: str, sentences: list[list[Row]]) -> Document:
    word = _word_column(sentences)
    coreference = [cell for rows in sentences for cell in _pop_coreference(rows, word, path)]
    is_full = word == columns.WORD
    if is_full:
        tokens = columns.read_tokens(sentences, path)
    else:
        tokens = [Token(cells[word] if cells else "_") for rows in sentences for _, cells in rows]
    bounds: list[Sentence] = []
    names: list[Label] = []
    roles: list[Label] = []
    lines = [header]
    for rows in sentences:
        start = bounds[-1].stop if bounds else 0
        bounds.append(Sentence(start, start + len(rows), columns.read_speaker(rows) if is_full else ""))
        if is_full:
            names += columns.read_names(rows, start, path)
            roles += columns.read_roles(rows, start, path)
        lines += ["\t".join(cells) or "_" for _, cells in rows]
        lines.append("")
    name = header_id(header)
    document_id = name or default_id(path, position)
    entities = gather_entities(read_mentions(coreference, path), tokens, document_id, path)
    source = Source(str(path), line, FORMAT, tuple(lines), bool(name))
    return Document(
        document_id, tuple(tokens), tuple(bounds), entities, tuple(names), tuple(roles), source=source
    )


def _word_column(sentences: list[list[Row]]) -> int:
    """Return the column of the words: the one after the counters, as most of the first rows have it."""
    sample = [cells for rows in sentences[:_ROWS_THAT_DECIDE_THE_LAYOUT] for _, cells in rows]
    votes = Counter(map(_word_column_of, sample[:_ROWS_THAT_DECIDE_THE_LAYOUT]))
    return max(votes, key=votes.__getitem__, default=0)


def _word_column_of(cells: list[str]) -> int:
    if len(cells) > 3 and cells[2].isdigit() and (cells[1].isdigit() or not cells[0].isdigit()):
        return 3 if len(cells) > 4 or not is_coreference(cells[3]) else 2
    if len(cells) > 1 and cells[0].isdigit():
        return 1 if len(cells) > 2 or not is_coreference(cells[1]) else 0
    return 2 if len(cells) > 3 and cells[1].isdigit() else 0


def _pop_coreference(rows: list[Row], word: int, path: AnyPath) -> list[tuple[int, str]]:
    """Take the last cell off each row of a sentence. Where a corpus leaves it empty, the row is short."""
    width = max(len(cells) for _, cells in rows)
    popped = []
    for number, cells in rows:
        if len(cells) <= word:
            raise InputError(f"the row ends before column {word + 1}, which holds the words", path, number)
        is_complete = len(cells) > word + 1 or word == 0 == width - 1
        if is_complete and is_coreference(cells[-1]) and (len(cells) == width or cells[-1][-1] not in "-_"):
            popped.append((number, cells.pop()))
        elif len(cells) == width - 1 or not is_complete:
            popped.append((number, ""))
        else:
            cause = f"the last column must hold coreference, such as (1, 1) or -; found {cells[-1][:40]!r}"
            raise InputError(cause, path, number)
    return popped
