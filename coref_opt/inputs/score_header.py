"""Finding a score table's header, and what its columns mean."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from coref_opt.errors import InputError
from coref_opt.jsonlines import starts_json
from coref_opt.textfile import AnyPath, read_lines

MAX_LINES_ABOVE_HEADER = 50
_MAX_HEADER_CHARACTERS = 100_000

_DELIMITERS = "\t;,| "
_SIDES = (
    "(?:mention|span|m)?(?:1|a|i)|antecedent|ante|left|source",
    "(?:mention|span|m)?(?:2|b|j)|anaphor|ana|right|target",
)
_EDGES = {"start": "start|begin|first", "end": "end|last"}
# Names are compared in lower case, without blanks and punctuation.
_ROLES = {
    "document": "(?:document|doc)(?:id|key|name)?|id|file",
    "probability": "p|probs?|proba|probability|scores?",
    "logit": "logits?|logodds",
    "weight": "w|weights?",
    "mention": "mention(?:id|index|idx)?",
    **{f"mention{side}": f"(?:{names})(?:id|index|idx)?" for side, names in enumerate(_SIDES, 1)},
    **{
        f"{edge}{side}": f"(?:{names})(?:{words})|(?:{words})(?:{names})"
        for side, names in enumerate(_SIDES, 1)
        for edge, words in _EDGES.items()
    },
    **{edge: f"mention(?:{words})" for edge, words in _EDGES.items()},
}
_KINDS = ("probability", "logit", "weight")
_SPAN_ROLES = ("start1", "end1", "start2", "end2")
_PLAIN_ROW = re.compile(r"[^\n]+(\n[0-9]+(-[0-9]+)?){2}\n[-+]?[0-9.,]+([eE][-+]?[0-9]+)?")


class Layout(NamedTuple):
    """Where a table's rows begin, and which cell holds what."""

    first_line: int
    delimiter: str
    header: list[str]
    width: int
    document: int | None
    mentions: tuple[int, ...]  # two columns, or four with the first and last token of each mention
    score: int
    kind: str


def is_score_table(path: AnyPath) -> bool:
    """Tell whether the file is meant as a score table, even if its header lacks a column."""
    return _find_start(path) is not None


def names_mentions(path: AnyPath) -> bool:
    """Tell whether the file is a table with two mentions a row, and not just any with an id and a score."""
    start = _find_start(path)
    return start is not None and (_is_plain_row(start[2]) or _has_mentions(_roles(start[2])))


def read_layout(path: AnyPath) -> Layout:
    expected = "expected the columns document, mention1, mention2, and probability, logit or weight"
    start = _find_start(path)
    if start is None:
        raise InputError(f"not a score table: {expected}", path)
    line, delimiter, cells = start
    if _is_plain_row(cells):
        return Layout(line, delimiter, [], 4, 0, (1, 2), 3, "probability")
    roles = _roles(cells)
    kinds = [role for role in roles if role in _KINDS]
    mentions = _SPAN_ROLES if set(_SPAN_ROLES) <= set(roles) else ("mention1", "mention2")
    if len(kinds) > 1:
        names = " and ".join(repr(cell) for cell, role in zip(cells, roles, strict=True) if role in _KINDS)
        raise InputError(f"the columns {names} all hold scores: keep one", path, line)
    if not kinds or not set(mentions) <= set(roles):
        raise InputError(f"the header has no {'mention columns' if kinds else 'score'}: {expected}", path, line)
    for role in ("document", *mentions):
        if roles.count(role) > 1:
            raise InputError(f"{roles.count(role)} columns stand for {role}: keep one", path, line)
    if "document" not in roles and any(cell and not role for cell, role in zip(cells, roles, strict=True)):
        raise InputError(f"the header has no document, and a column of unknown meaning: {expected}", path, line)
    document = roles.index("document") if "document" in roles else None
    columns = tuple(map(roles.index, mentions))
    return Layout(line + 1, delimiter, cells, len(cells), document, columns, roles.index(kinds[0]), kinds[0])


def _find_start(path: AnyPath) -> tuple[int, str, list[str]] | None:
    """Return number, delimiter and cells of the header or, in a table without one, of the first row."""
    is_first = True
    for number, line in islice(read_lines(path), MAX_LINES_ABOVE_HEADER + 1):
        if len(line) > _MAX_HEADER_CHARACTERS or (is_first and starts_json(line)):
            return None
        for delimiter in _DELIMITERS:
            cells = [
                cell.strip() for cell in next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))
            ]
            if _is_header(cells, delimiter) or (is_first and delimiter != "|" and _is_plain_row(cells)):
                return number, delimiter, cells
        is_first = is_first and not line.strip(_DELIMITERS).strip()
    return None


def _is_header(cells: list[str], delimiter: str) -> bool:
    roles = set(_roles(cells))
    has_mentions = _has_mentions(roles)
    has_score = not roles.isdisjoint(_KINDS)
    if delimiter in "| ":
        # Prose has blanks and bars too.
        return has_mentions and has_score and "" not in roles
    return has_mentions + has_score + ("document" in roles) >= 2 and len(cells) >= 3


def _has_mentions(roles: Iterable[str]) -> bool:
    found = set(roles)
    return found >= {"mention1", "mention2"} or found >= set(_SPAN_ROLES)


def _is_plain_row(cells: list[str]) -> bool:
    return _PLAIN_ROW.fullmatch("\n".join(cells)) is not None


def _roles(cells: list[str]) -> list[str]:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    roles = [next((role for role, known in _ROLES.items() if re.fullmatch(known, name)), "") for name in names]
    if roles.count("document") > 1:
        # Beside a document's name, `id` is the row's.
        roles = ["" if name == "id" else role for name, role in zip(names, roles, strict=True)]
    for role in ("mention", *_EDGES):
        # A plain `mention` is the side that no other column names, as in `mention, antecedent`.
        for side in (f"{role}1", f"{role}2"):
            if role in roles and side not in roles:
                roles[roles.index(role)] = side
    return roles
