"""Telling a corpus file's format from its content."""

from __future__ import annotations

import re
from itertools import islice

from coref_opt.corpus import booknlp, marked_text
from coref_opt.corpus.conll2012.brackets import is_coreference
from coref_opt.corpus.conll2012.headers import BEGIN
from coref_opt.corpus.json.layouts import E2E, LAYOUTS, find_layout
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.jsonlines import first_object, has_near_start, starts_json
from coref_opt.plumbing.textfile import AnyPath, filled_lines

_MAX_LINES_SEARCHED = 10_000
_CONLLU_COMMENT = re.compile(r"#\s*(newdoc\b|(sent_id|text|global\.Entity|global\.columns)\s*=)")
_CONLLU_ROW = re.compile(r"(1|1-[0-9]+|0\.1)(\t[^\t]+){5}\t([0-9]+|_)(\t[^\t]+){3}")


def detect_format(path: AnyPath) -> str | None:
    """Return the name of the file's format, or None. A file that is not text raises `InputError`."""
    _, start = next(filled_lines(path, quiet=True), (0, ""))
    if booknlp.is_entities_header(start):
        return booknlp.FORMAT
    found = _common_format(path)
    return marked_text.FORMAT if not found and not starts_json(start) and marked_text.is_marked_text(path) else found


def _common_format(path: AnyPath) -> str | None:
    has_conllu_comment = False
    for _, line in islice(filled_lines(path, quiet=True), _MAX_LINES_SEARCHED):
        if BEGIN.match(line):
            return "conll"
        if line.startswith("#"):
            has_conllu_comment |= _CONLLU_COMMENT.match(line) is not None
        elif starts_json(line):
            return "jsonlines" if _holds_documents(path) else None
        else:
            row = line if "\t" in line else "\t".join(line.split(None, 9))
            if has_conllu_comment or _is_conllu_row(row):
                return "conllu"
            return "conll" if _has_coreference_column(path) else None
    return "conllu" if has_conllu_comment else None


def _is_conllu_row(row: str) -> bool:
    # A row of ten numbers is a matrix.
    return _CONLLU_ROW.fullmatch(row) is not None and not row.split("\t")[7].lstrip("-")[:1].isdigit()


def _has_coreference_column(path: AnyPath) -> bool:
    """Recognise CoNLL-2012 without `#begin document`: numbered tokens with coreference, as far as the first mention."""
    for _, line in islice(filled_lines(path, quiet=True), _MAX_LINES_SEARCHED):
        if line.startswith("#"):
            continue
        cells = line.split()
        if len(cells) < 3 or not any(map(str.isdigit, cells[:3])) or not is_coreference(cells[-1]):
            return False
        if ")" in cells[-1]:
            return True
    return False


def _holds_documents(path: AnyPath) -> bool:
    try:
        fields = first_object(path)
    except InputError:
        # The reader will say what is wrong with it.
        texts = "|".join({layout.text for layout in LAYOUTS.values()})
        return has_near_start(path, rf'"doc_key"|"({texts})"\s*:\s*\[|"clusters_strings"')
    # Problem files may have `sentences` too.
    if fields.keys() & {"pairs", "weights"} or isinstance(fields.get("mentions"), int):
        return False
    if isinstance(fields.get(E2E.text), list) or fields.keys() >= {"doc_key", E2E.text}:
        return True
    found = find_layout(fields, predicted=True)
    match found and fields.get(found[1]):
        case [[int() | str(), *_], *_]:  # The text is only for show beside clusters of mention numbers or names.
            return False
    return found is not None
