"""The `#begin document` line. scorer.pl finds a document by all of it, down to a blank at its end."""

from __future__ import annotations

import re

from coref_opt.corpus.document import Document, canonical_id
from coref_opt.corpus.naming import is_name

HEADER_KEY = "conll_header"  # the comment or field that keeps the line in other formats
BEGIN = re.compile(r"#\s*begin\s+document\b(.*)", re.IGNORECASE)
BLANK = re.compile(r"[\s\0]")

_PART = re.compile(r"part\s*([0-9]{1,9})", re.IGNORECASE)
_KEY_WITH_PART = re.compile(r"(.+)_(0|[1-9][0-9]{0,2})", re.DOTALL)


def name_and_part(header: str) -> tuple[str, int]:
    """Take `#begin document (name); part 001` apart. The name is empty where there is none."""
    match = BEGIN.match(header)
    title = match[1].strip() if match else ""
    name, semicolon, rest = title.rpartition(";")
    if not semicolon or ")" in rest:
        name, rest = title, ""
    name = name.strip()
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1]
    part = _PART.search(rest)
    return (name, int(part[1]) if part else 0) if is_name(name) else ("", 0)


def header_id(header: str) -> str:
    """Return `name` for part 0, `name_1` for part 1, and nothing for no name."""
    name, part = name_and_part(header)
    return f"{name}_{part}" if part else name


def header_of(document: Document) -> str:
    """Return the line that the document once had, if that still names it, or else a new one."""
    name = header_id(document.header)
    if name and name in (document.id, canonical_id(document.id)) and not re.search(r"[\n\r\0]", document.header):
        return document.header
    return new_header(document.id, document.source.format if document.source else "")


def new_header(document_id: str, format: str) -> str:
    """Of an id from jsonlines, undo how e2e-coref makes `doc_key`, so that the line is that of the original key."""
    name = BLANK.sub("_", document_id)
    match = _KEY_WITH_PART.fullmatch(name) if format == "jsonlines" else None
    name, part = (match[1], int(match[2])) if match else (name, 0)
    return f"#begin document ({name}); part {part:03}"
