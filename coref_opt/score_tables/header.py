"""Finding a score table's header, and what its columns mean.

Each column's name gives it a *role*, such as "document", "mention1" or "logit", or "" if we do not know it.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterable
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
_MENTION_NAMINGS = (("start1", "end1", "start2", "end2"), ("mention1", "mention2"))
_NAMINGS = (*_MENTION_NAMINGS, ("id1", "id2"), ("node1", "node2"), ("key1", "key2"))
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


class _Start(NamedTuple):
    """The header or, in a table without one, the first row."""

    line: int
    delimiter: str
    cells: list[str]


def is_score_table(path: AnyPath) -> bool:
    """Tell whether the file is meant as a score table, even if its header lacks a column."""
    return _find_start(path) is not None


def names_mentions(path: AnyPath) -> bool:
    """Tell whether the file is a table with two mentions a row, and not just any with an id and a score."""
    start = _find_start(path)
    if start is None:
        return False
    if start.cells == [_MULTICUT] or _is_plain_row(start.cells):
        return True
    roles = _roles(start.cells)
    naming = _naming(roles)
    if naming in _MENTION_NAMINGS:
        return True
    # Two columns of ids alone may as well be a list of labelled pairs.
    return bool(naming) and _has_score(roles)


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
        return Layout(line + 1, " ", header=cells, width=3, document=None, mentions=(0, 1), score=2, kind="weight")
    if _is_plain_row(cells):
        return Layout(line, delimiter, header=[], width=4, document=0, mentions=(1, 2), score=3, kind="probability")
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
    score = _score_role(cells, roles)
    mentions = _naming(roles)
    if not mentions:
        raise InputError(f"the header has no mention columns: {_EXPECTED}")
    sources = ("source1", "source2") if {"source1", "source2"} <= set(roles) else ()
    for role in ("document", "dummy", *mentions, *sources):
        if roles.count(role) > 1:
            raise InputError(f"{roles.count(role)} columns stand for {role}: keep one")
    column_of = {role: column for column, role in enumerate(roles)}
    has_ids = mentions[0] in ("id1", "key1")
    if has_ids and "document" in roles and _squeezed(cells[column_of["document"]]) == "id":
        del column_of["document"]  # Beside the ids of two records, `id` is the row's.
    return Layout(
        first_line=first_line,
        delimiter=delimiter,
        header=cells,
        width=len(cells),
        document=column_of.get("document"),
        mentions=tuple(column_of[role] for role in mentions),
        score=column_of[score],
        kind=_SPLINK_KINDS.get(score, score),
        sources=tuple(column_of[role] for role in sources),
        dummy=column_of.get("dummy"),
        part=None if has_ids else column_of.get("part"),
        has_ids=has_ids,
        is_directed="ante" in _squeezed(cells[column_of[mentions[0]]]),
        has_other_columns=any(cell and not role for cell, role in zip(cells, roles, strict=True)),
    )


def _score_role(cells: list[str], roles: list[str]) -> str:
    """Return the role of the one column that holds the scores."""
    names = [cell for cell, role in zip(cells, roles, strict=True) if role in _KINDS]
    if len(names) > 1:
        raise InputError(f"the columns {' and '.join(map(repr, names))} all hold scores: keep one")
    for role in (*_KINDS, *_SPLINK_KINDS):
        if role in roles:
            return role
    raise InputError(f"the header has no score: {_EXPECTED}")


def _find_start(path: AnyPath) -> _Start | None:
    """Try each delimiter on each of the first lines, since a title may stand above the header."""
    is_first = True  # No line so far has content.
    for number, line in islice(read_lines(path, quiet=True), MAX_LINES_ABOVE_HEADER + 1):
        if len(line) > _MAX_HEADER_CHARACTERS or (is_first and starts_json(line)):
            return None
        if line.strip() == _MULTICUT:
            return _Start(number, " ", [_MULTICUT])
        text = line.strip(" ").removeprefix("# ")  # as numpy.savetxt marks its header
        for delimiter in _DELIMITERS:
            cells = _cells(text, delimiter)
            may_lack_header = is_first and delimiter != "|"
            if _is_header(cells, delimiter) or (may_lack_header and _is_plain_row(cells)):
                return _Start(number, delimiter, cells)
        if line.strip(_DELIMITERS).strip() not in ("", "sep="):  # Excel names its delimiter so.
            is_first = False
    return None


def _cells(text: str, delimiter: str) -> list[str]:
    row = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _is_header(cells: list[str], delimiter: str) -> bool:
    """Tell whether the cells are meant as a header: two of mentions, score and document will do."""
    roles = set(_roles(cells))
    has_mentions = bool(_naming(roles))
    has_score = _has_score(roles)
    if delimiter in "| ":
        # Prose has blanks and bars too, so every column must be known.
        return has_mentions and has_score and "" not in roles
    signs = [has_mentions, has_score, "document" in roles]
    return sum(signs) >= 2 and len(cells) >= 3


def _naming(roles: Collection[str]) -> tuple[str, ...]:
    """Return the roles of the columns that name a pair, or nothing."""
    for naming in _NAMINGS:
        if all(role in roles for role in naming):
            return naming
    return ()


def _has_score(roles: Iterable[str]) -> bool:
    return any(role in _KINDS or role in _SPLINK_KINDS for role in roles)


def _is_plain_row(cells: list[str]) -> bool:
    """Tell whether the cells are a document, two mentions and a score, which need no header."""
    return _PLAIN_ROW.fullmatch("\n".join(cells)) is not None


def _squeezed(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _role(cell: str) -> str:
    squeezed = _squeezed(cell)
    for role, pattern in _ROLES.items():
        if re.fullmatch(pattern, squeezed):
            return role
    snake_case = re.sub(r"[\W_]+", "_", cell.lower()).strip("_")
    for role, pattern in _RECORD_ROLES.items():
        if re.fullmatch(pattern, snake_case):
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
