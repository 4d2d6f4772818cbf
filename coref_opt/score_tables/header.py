"""Finding a score table's header, and what its columns mean."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.jsonlines import starts_json
from coref_opt.plumbing.textfile import AnyPath, filled_lines, read_lines

MAX_LINES_ABOVE_HEADER = 50
_MAX_HEADER_CHARACTERS = 100_000

_DELIMITERS = "\t;,| "
_SIDES = (
    "(?:mention|span|m)?(?:1|a|i)|antecedent|ante|left|source",
    "(?:mention|span|m)?(?:2|b|j)|anaphor|ana|right|target",
)
_EDGES = {"start": "start|begin|first", "end": "end|last"}
_OF_A_RECORD = {"id": "(?:unique|record|rec)?_?id|record", "source": "source(?:_?dataset)?|dataset", "key": ".+_id"}
# Names are compared in lower case and, but for those of `_RECORD_ROLES`, without blanks and punctuation.
_ROLES = {
    "document": "(?:document|doc)(?:id|key|name)?|id|file",
    "part": "part(?:id|no|num|number)?",
    "probability": "p|probs?|proba|probability|scores?",
    "logit": "logits?|logodds",
    "weight": "w|weights?",
    "match weight": "matchweight",
    "match probability": "matchprobability",
    "dummy": "(?:dummy|null)(?:score|logit|prob|probability)",
    "mention": "mention(?:id|index|idx)?",
    **{f"mention{side}": f"(?:{names})(?:id|index|idx)?" for side, names in enumerate(_SIDES, 1)},
    **{
        f"{edge}{side}": f"(?:{names})(?:{words})|(?:{words})(?:{names})"
        for side, names in enumerate(_SIDES, 1)
        for edge, words in _EDGES.items()
    },
    **{edge: f"mention(?:{words})" for edge, words in _EDGES.items()},
    "node1": "u|node[1a]|from|src",
    "node2": "v|node[2b]|to|dst",
    # Other columns may be the document under a name that we do not know; these cannot.
    "aside": "label|gold|distance|unnamed0|(?:mention|antecedent|anaphor)text|text[12]",
}
_RECORD_ROLES = {
    f"{role}{side}": f"(?:{names})_?(?:{marks})|(?:{marks})_(?:{names})"
    for role, names in _OF_A_RECORD.items()
    for side, marks in enumerate(("1|a|l|left", "2|b|r|right"), 1)
}
_KINDS = ("probability", "logit", "weight")
# Splink writes both. Its probability saturates, so the weight goes first.
_SPLINK_KINDS = {"match weight": "match weight", "match probability": "probability"}
# The ways to name a pair. Of several, the first counts.
_NAMINGS = (
    ("start1", "end1", "start2", "end2"),
    *((f"{role}1", f"{role}2") for role in ("mention", "id", "node", "key")),
)
_SIGN_OF_SCORES = re.compile(r"(?i)(?:\b|_)(?:scores?|probs?|proba|probability|logits?|weights?|confidence)(?:\b|_|\d)")
_SCORE = r"[-+]?[0-9.,]+([eE][-+]?[0-9]+)?"
_PLAIN_ROW = re.compile(rf"[^\n]+(\n[0-9]+(-[0-9]+|[.,]0)?){{2}}\n{_SCORE}\n*")
_EDGE_ROW = re.compile(rf"([^\s;,]+[\s;]+){{2}}{_SCORE}|([^,]+, *+){{2}}(?!.*,){_SCORE}")
_MULTICUT = "MULTICUT"
_EXPECTED = "expected the columns document, mention1 and mention2, or id1 and id2, and probability, logit or weight"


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
    sources: tuple[int, ...] = ()
    dummy: int | None = None  # the score of no antecedent
    part: int | None = None  # of a document of OntoNotes, where each counts its tokens from 0
    has_ids: bool = False  # then even a number is a name
    is_directed: bool = False  # the first mention is an antecedent of the second
    has_other_columns: bool = False

    @property
    def columns(self) -> list[int]:
        """Those that are read."""
        optional = (self.document, self.part, self.dummy)
        return [*self.mentions, self.score, *self.sources, *(at for at in optional if at is not None)]

    @property
    def is_multicut(self) -> bool:
        return self.header == [_MULTICUT]

    def name_of(self, column: int) -> str:
        return f"column {self.header[column]!r}" if column < len(self.header) else f"column {column + 1}"


def is_score_table(path: AnyPath) -> bool:
    """Tell whether the file is meant as a score table, even if its header lacks a column."""
    return _find_start(path) is not None


def names_mentions(path: AnyPath) -> bool:
    """Tell whether the file is a table with two mentions a row, and not just any with an id and a score."""
    start = _find_start(path)
    if start is None:
        return False
    roles = _roles(start[2])
    # Two columns of ids alone may as well be a list of labelled pairs.
    is_evident = _naming(roles) in _NAMINGS[:2] or (_naming(roles) and _has_score(roles))
    return bool(is_evident) or _is_plain_row(start[2]) or start[2] == [_MULTICUT]


def is_bare_edge_list(path: AnyPath) -> bool:
    """Tell whether the file starts with rows of two nodes and a number. No CP-Lib file has only lines of three."""
    lines = islice(filled_lines(path, quiet=True), MAX_LINES_ABOVE_HEADER)
    return all(len(line) <= _MAX_HEADER_CHARACTERS and _EDGE_ROW.fullmatch(line) for _, line in lines)


def read_layout(path: AnyPath) -> Layout:
    start = _find_start(path)
    if start is None:
        raise InputError(f"not a score table: {_EXPECTED}", path)
    line, delimiter, cells = start
    if cells == [_MULTICUT]:
        return Layout(line + 1, " ", cells, 3, None, (0, 1), 2, "weight")
    if _is_plain_row(cells):
        return Layout(line, delimiter, [], 4, 0, (1, 2), 3, "probability")
    try:
        layout = _from_header(cells, delimiter, line + 1)
    except InputError as error:
        raise InputError(error.cause, path, line) from None
    for cell, role in zip(cells, _roles(cells), strict=True):
        # The fields of Splink's two records end in _l and _r.
        if not role and _SIGN_OF_SCORES.search(cell) and not cell.endswith(("_l", "_r")):
            warn(f"the scores are those of {layout.name_of(layout.score)}; column {cell!r} is not read", path, line)
    return layout


def _from_header(cells: list[str], delimiter: str, first_line: int) -> Layout:
    roles = _roles(cells)
    kinds = [role for role in roles if role in _KINDS] or [role for role in _SPLINK_KINDS if role in roles][:1]
    if len(kinds) > 1:
        names = " and ".join(repr(cell) for cell, role in zip(cells, roles, strict=True) if role in _KINDS)
        raise InputError(f"the columns {names} all hold scores: keep one")
    mentions = _naming(roles)
    if not kinds or not mentions:
        raise InputError(f"the header has no {'mention columns' if kinds else 'score'}: {_EXPECTED}")
    sources = ("source1", "source2") if {"source1", "source2"} <= set(roles) else ()
    for role in ("document", "dummy", *mentions, *sources):
        if roles.count(role) > 1:
            raise InputError(f"{roles.count(role)} columns stand for {role}: keep one")
    column_of = {role: column for column, role in enumerate(roles)}
    has_ids = mentions[0] in ("id1", "key1")
    if has_ids and "document" in roles and _squeezed(cells[column_of["document"]]) == "id":
        del column_of["document"]  # Beside the ids of two records, `id` is the row's.
    return Layout(
        first_line,
        delimiter,
        cells,
        len(cells),
        column_of.get("document"),
        tuple(column_of[role] for role in mentions),
        column_of[kinds[0]],
        _SPLINK_KINDS.get(kinds[0], kinds[0]),
        sources=tuple(column_of[role] for role in sources),
        dummy=column_of.get("dummy"),
        part=None if has_ids else column_of.get("part"),
        has_ids=has_ids,
        is_directed="ante" in _squeezed(cells[column_of[mentions[0]]]),
        has_other_columns=any(cell and not role for cell, role in zip(cells, roles, strict=True)),
    )


def _find_start(path: AnyPath) -> tuple[int, str, list[str]] | None:
    """Return number, delimiter and cells of the header or, in a table without one, of the first row."""
    is_first = True
    for number, line in islice(read_lines(path, quiet=True), MAX_LINES_ABOVE_HEADER + 1):
        if len(line) > _MAX_HEADER_CHARACTERS or (is_first and starts_json(line)):
            return None
        if line.strip() == _MULTICUT:
            return number, " ", [_MULTICUT]
        text = line.strip(" ").removeprefix("# ")  # as numpy.savetxt marks its header
        for delimiter in _DELIMITERS:
            cells = [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
            if _is_header(cells, delimiter) or (is_first and delimiter != "|" and _is_plain_row(cells)):
                return number, delimiter, cells
        is_first = is_first and line.strip(_DELIMITERS).strip() in ("", "sep=")
    return None


def _is_header(cells: list[str], delimiter: str) -> bool:
    roles = set(_roles(cells))
    has_mentions, has_score = bool(_naming(roles)), _has_score(roles)
    if delimiter in "| ":
        # Prose has blanks and bars too.
        return has_mentions and has_score and "" not in roles
    return has_mentions + has_score + ("document" in roles) >= 2 and len(cells) >= 3


def _naming(roles: Iterable[str]) -> tuple[str, ...]:
    return next(filter(set(roles).issuperset, _NAMINGS), ())


def _has_score(roles: Iterable[str]) -> bool:
    return not {*_KINDS, *_SPLINK_KINDS}.isdisjoint(roles)


def _is_plain_row(cells: list[str]) -> bool:
    return _PLAIN_ROW.fullmatch("\n".join(cells)) is not None


def _squeezed(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _role(cell: str) -> str:
    for roles, name in ((_ROLES, _squeezed(cell)), (_RECORD_ROLES, re.sub(r"[\W_]+", "_", cell.lower()).strip("_"))):
        for role, known in roles.items():
            if re.fullmatch(known, name):
                return role
    return ""


def _roles(cells: list[str]) -> list[str]:
    roles = list(map(_role, cells))
    if roles.count("document") > 1:
        # Beside a document's name, `id` is the row's.
        roles = ["" if _squeezed(cell) == "id" else role for cell, role in zip(cells, roles, strict=True)]
    for role in ("mention", *_EDGES):
        # A plain `mention` is the side that no other column names, as in `mention, antecedent`.
        for side in (f"{role}1", f"{role}2"):
            if role in roles and side not in roles:
                roles[roles.index(role)] = side
    return roles
