"""Reading CoNLL-U files, one document in memory at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator

from coref_opt.corpus.conll2012.headers import HEADER_KEY
from coref_opt.corpus.conllu.brackets import DEFAULT_FIELDS, BracketReader
from coref_opt.corpus.conllu.sentences import (
    COLUMNS,
    ID,
    MISC,
    Row,
    read_tokens,
    split_on_blanks,
    with_empty_nodes_in_place,
    without_placeholders,
)
from coref_opt.corpus.document import Document, Sentence, Source, Token
from coref_opt.corpus.entities import gather_entities
from coref_opt.corpus.limits import MAX_DOCUMENT_LINES
from coref_opt.corpus.naming import default_id, is_name
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath, read_lines

FORMAT = "conllu"

_STANDARD_COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
_MULTIWORD_ID = re.compile(r"[0-9]+-[0-9]+")
# An attribute named like coreference, or CoNLL-2012's brackets in the place of attributes.
_OTHER_NOTATION = re.compile(r"(?i)(?:coref|cluster|chain|mention|markable|entity)\w{,20}=[^|_]|^\(\d")


def split_comment(line: str) -> tuple[str, str]:
    """Return the key and value of `# key = value`. All spellings of a new document give the key `newdoc`."""
    key, _, value = line[1:].partition("=")
    key = key.strip()
    return "newdoc" if key.startswith("newdoc") and key[6:].lstrip(" \t_") in ("", "id") else key, value.strip()


def read_conllu(path: AnyPath) -> Iterator[Document]:
    """Yield the file's documents. A `global.Entity` layout holds until the next one."""
    draft = _Draft(path, position=0, fields=())
    for block in _blocks(path):
        comments = dict(split_comment(line) for _, line in block if line[0] == "#")
        if "newdoc" in comments and (draft.tokens or draft.name is not None):
            yield draft.finish()
            draft = _Draft(path, draft.position + 1, draft.fields)
        draft.add(block, comments)
    if draft.tokens or draft.name is not None:
        yield draft.finish()


def _blocks(path: AnyPath) -> Iterator[list[tuple[int, str]]]:
    """Yield the numbered lines of each sentence. A `newdoc` comment also ends the sentence before it."""
    block: list[tuple[int, str]] = []
    has_body = False
    for number, raw in read_lines(path):
        line = raw.strip(" \t")
        if not line:
            if block:
                yield block
                block, has_body = [], False
            continue
        if line[0] != "#":
            has_body = True
        elif "newdoc" in line and split_comment(line)[0] == "newdoc":
            if has_body:
                yield block
                block = []
            has_body = True
        block.append((number, line))
        if len(block) > MAX_DOCUMENT_LINES:
            raise InputError(f"the sentence has more than {MAX_DOCUMENT_LINES:,} lines", path, block[0][0])
    if block:
        yield block


class _Draft:
    """A document that is being read."""

    def __init__(self, path: AnyPath, position: int, fields: tuple[str, ...]) -> None:
        self.path, self.position, self.fields = path, position, fields
        self.name: str | None = None
        self.tokens: list[Token] = []
        self._sentences: list[Sentence] = []
        self._lines: list[str] = []
        self._first_line = 0
        self._header = ""
        self._other_notation: tuple[int, str] | None = None
        self._brackets = BracketReader(fields, path)

    def add(self, block: list[tuple[int, str]], comments: dict[str, str]) -> None:
        self._first_line = self._first_line or block[0][0]
        self.name = comments.get("newdoc", self.name)
        self._header = comments.get(HEADER_KEY, self._header)
        self._read_declarations(comments, block[0][0])
        kept = len(self._lines)
        rows = self._read_rows(block)
        if any("." in columns[ID] for _, columns in rows):
            del self._lines[kept:]
            rows = self._read_rows(with_empty_nodes_in_place(block))
        if rows:
            start = len(self.tokens)
            self.tokens += read_tokens(rows, start, self.path)
            speaker, addressee = comments.get("speaker", ""), comments.get("addressee", "")
            self._sentences.append(Sentence(start, len(self.tokens), speaker, addressee))
            self._lines.append("")
            for token, (number, columns) in enumerate(rows, start):
                if "=" in columns[MISC]:
                    self._brackets.read(columns[MISC], token, number)
            if not self._brackets.mentions and not self._other_notation:
                found = ((number, row[MISC]) for number, row in rows if _OTHER_NOTATION.search(row[MISC]))
                self._other_notation = next(found, None)
        if len(self._lines) > MAX_DOCUMENT_LINES:
            cause = f"the document has more than {MAX_DOCUMENT_LINES:,} lines; divide it with # newdoc"
            raise InputError(cause, self.path, self._first_line)

    def finish(self) -> Document:
        self._brackets.finish()
        mentions = self._brackets.mentions
        if self._other_notation and not mentions:
            line, misc = self._other_notation
            cause = f"{misc[:60]!r} looks like coreference, but only Entity= and Stanza's chains are read"
            warn(cause, self.path, line)
        name = self.name if self.name and is_name(self.name) else ""
        document_id = name or default_id(self.path, self.position)
        tokens = without_placeholders(self.tokens)
        source = Source(str(self.path), self._first_line, FORMAT, tuple(self._lines), bool(name), self._lacks_heads())
        return Document(
            document_id,
            tuple(tokens),
            tuple(self._sentences),
            gather_entities(mentions, tokens, document_id, self.path),
            links=tuple(self._brackets.links),
            entity_fields=self.fields,
            source=source,
            header=self._header.removeprefix('"').removesuffix('"'),
        )

    def _lacks_heads(self) -> bool:
        in_brackets = [mention for mention in self._brackets.mentions if mention.attributes]
        if in_brackets:
            return all(mention.head is None for mention in in_brackets)
        return "head" not in (self.fields or DEFAULT_FIELDS)

    def _read_declarations(self, comments: dict[str, str], line: int) -> None:
        if comments.get("global.columns", _STANDARD_COLUMNS).split() != _STANDARD_COLUMNS.split():
            raise InputError(f"global.columns must be {_STANDARD_COLUMNS}", self.path, line)
        if "global.Entity" not in comments:
            return
        fields = tuple(comments["global.Entity"].split("-"))
        if "eid" not in fields and "GRP" not in fields:
            raise InputError("global.Entity names neither eid nor GRP", self.path, line)
        if not self._brackets.mentions and not self._brackets.links:
            self._brackets = BracketReader(fields, self.path)
        elif fields != (self.fields or DEFAULT_FIELDS):
            raise InputError("global.Entity changes inside a document", self.path, line)
        self.fields = fields

    def _read_rows(self, block: list[tuple[int, str]]) -> list[Row]:
        """Keep the block's lines, and return the rows of its words and empty nodes."""
        rows = []
        for number, line in block:
            if line[0] != "#":
                columns = line.split("\t")
                if len(columns) != COLUMNS or " \t" in line or "\t " in line:
                    columns = split_on_blanks(line, self.path, number)
                    line = "\t".join(columns)
                if "-" not in columns[ID] or not _MULTIWORD_ID.fullmatch(columns[ID]):
                    rows.append((number, columns))
                elif "Entity=" in columns[MISC]:
                    cause = "Entity stands on a multiword token; it belongs on the token's words"
                    raise InputError(cause, self.path, number)
            self._lines.append(line)
        return rows
