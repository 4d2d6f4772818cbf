"""Reading the rows of a score table."""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from unicodedata import normalize

from coref_opt.corpus.document import Spans
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath, stem
from coref_opt.problem.matrices import MASKED_LOGIT
from coref_opt.score_tables.cells import Name, Rows, ScoreColumn, is_numeric, number_or_span, own_id, token_span
from coref_opt.score_tables.header import Layout, read_layout

_NO_ANTECEDENT = re.compile(r"(?i)|-1([.,]0+)?|-|<?(dummy|none|null|new|nan?|eps|epsilon|ε)>?|-1 ?[-,:] ?-1")


@dataclass(frozen=True)
class Table:
    """One document's rows. Its mentions are all numbers, all spans or all ids."""

    id: str
    path: AnyPath
    layout: Layout
    scores: dict[tuple[Name, Name], float] = field(default_factory=dict)  # each pair in the order of its row
    dummies: dict[Name, float] = field(default_factory=dict)  # each mention's score for no antecedent
    source_of: dict[Name, str] = field(default_factory=dict)
    line_of: dict[Name, int] = field(default_factory=dict)  # where each mention is first named

    @property
    def line(self) -> int:
        return next(iter(self.line_of.values()))

    @property
    def is_named(self) -> bool:
        return self.layout.document is not None

    @property
    def spans(self) -> list[Spans]:
        return [name for name in self.line_of if isinstance(name, tuple)]

    @property
    def naming(self) -> type[Name]:
        return type(next(iter(self.line_of)))


def read_tables(path: AnyPath) -> list[Table]:
    """Return a table for each document, in order of first appearance."""
    reader = _Reader(path, read_layout(path))
    for line, cells in Rows(path, reader.layout):
        try:
            reader.add(cells, line)
        except InputError as error:
            raise InputError(error.cause, path, error.line or line) from None
    if not reader.tables:
        raise InputError("the table has a header but no rows", path)
    reader.scores.check(path)
    _doubt_spellings(reader.tables.values(), path)
    _doubt_documents(reader.tables.values(), reader.layout)
    return list(reader.tables.values())


def has_spans(path: AnyPath) -> bool:
    """Tell from its first row whether the table brings its own mentions. Its faults are left for the reading."""
    with warnings.catch_warnings(action="ignore"), suppress(InputError, StopIteration):
        reader = _Reader(path, read_layout(path))
        line, cells = next(iter(Rows(path, reader.layout)))
        reader.add(cells, line)
        return any(table.spans for table in reader.tables.values())
    return False


def _doubt_spellings(tables: Collection[Table], path: AnyPath) -> None:
    _doubt_like("documents", ((table.id, table.line) for table in tables), path)
    for table in tables:
        _doubt_like("sources", ((source, table.line_of[name]) for name, source in table.source_of.items()), path)
        _doubt_like("records", ((name, line) for name, line in table.line_of.items() if isinstance(name, str)), path)


def _doubt_like(things: str, names: Iterable[tuple[str, int]], path: AnyPath) -> None:
    """Name the first two that differ only in case, in the coding of their letters, or as 7.0 does from 7."""
    first_like: dict[str, str] = {}
    for name, line in names:
        like = first_like.setdefault(normalize("NFKC", name).casefold().removesuffix(".0").rstrip("."), name)
        if like != name:
            warn(f"{name!r} and {like!r} are read as two {things}", path, line)
            return


def _doubt_documents(tables: Collection[Table], layout: Layout) -> None:
    if layout.document is not None and len(tables) > 1 and all(len(table.scores) <= 1 for table in tables):
        column = layout.name_of(layout.document)
        first = next(iter(tables))
        if "doc" not in column.lower() or first.id.isdecimal():
            warn(f"{column} makes a document of each pair: if it numbers the rows, delete it", first.path, first.line)


class _Reader:
    def __init__(self, path: AnyPath, layout: Layout) -> None:
        self.path = path
        self.layout = layout
        self.tables: dict[str, Table] = {}
        self.scores = ScoreColumn(layout)
        self._file_name = stem(path)
        self._needed = max(layout.columns) + 1
        self._has_ids = layout.has_ids
        self._part_of: dict[str, str] = {}

    def add(self, cells: list[str], line: int) -> None:
        layout = self.layout
        self._check_width(cells)
        if not self.tables and not layout.has_ids:
            self._choose_naming(cells, line)
        table = self._table(cells)
        mention = self._mention(table, cells, 1, line)
        antecedent = mention if self._is_dummy(cells) else self._mention(table, cells, 0, line)
        score = self.scores.read(cells, layout.score, line)
        if layout.dummy is not None:
            self._add_dummy(table, mention, self.scores.read(cells, layout.dummy, line))
        if type(antecedent) is not type(mention):
            raise InputError(f"one mention is a number and one a span; write a span of one token as {'7-7'!r}")
        if type(mention) is not table.naming:
            raise InputError(f"document {table.id} names some mentions by number and others by span")
        if antecedent != mention:
            self._add_pair(table, antecedent, mention, score)
        elif layout.is_directed:
            self._add_dummy(table, mention, score)
        else:
            raise InputError(f"mention {cells[layout.mentions[0]]} is paired with itself")

    def _check_width(self, cells: list[str]) -> None:
        layout = self.layout
        if len(cells) < self._needed or any(cells[layout.width :]):
            advice = "; a decimal comma needs quotes, or semicolons between cells"
            is_split = layout.delimiter == "," and len(cells) > layout.width
            raise InputError(f"expected {layout.width} cells, found {len(cells)}{advice if is_split else ''}")

    def _choose_naming(self, cells: list[str], line: int) -> None:
        """The first row decides, so that a slip among numbers is refused and does not make ids of them all."""
        layout = self.layout
        columns = layout.mentions[1:] if self._is_dummy(cells) else layout.mentions
        given = [cells[column] for column in columns]
        self._has_ids = len(layout.mentions) == 2 and not any(map(is_numeric, given))
        is_of_text = re.search(r"(?i)mention|span|ana", layout.name_of(layout.mentions[1]))
        if (is_of_text or not self._has_ids) and layout.document is None and layout.has_other_columns:
            cause = "the header has no document, and a column of unknown meaning that may be it"
            raise InputError(f"{cause}: name that column document, or delete it", self.path, layout.first_line - 1)
        if self._has_ids and is_of_text and not re.search(r"\d", "".join(given)):
            warn(f"{given[-1][:40]!r} is read as an id, so mentions with the same words are one", self.path, line)

    def _table(self, cells: list[str]) -> Table:
        name = self._file_name if self.layout.document is None else cells[self.layout.document]
        if not name:
            raise InputError("the document is missing")
        part = "" if self.layout.part is None else cells[self.layout.part].removesuffix(".0").lstrip("0")
        # Beside a document, a part in words is one such as train or test.
        is_part_of_name = part.isdecimal() or self.layout.document is None
        if part and is_part_of_name and not name.endswith(f"_{part}"):
            name += f"_{part}"
        if self._part_of.setdefault(name, part) != part:
            raise InputError(f"document {name} stands in two parts: give each its own name")
        if name not in self.tables:
            self.tables[name] = Table(name, self.path, self.layout)
        return self.tables[name]

    def _is_dummy(self, cells: list[str]) -> bool:
        return self.layout.is_directed and _NO_ANTECEDENT.fullmatch(cells[self.layout.mentions[0]]) is not None

    def _mention(self, table: Table, cells: list[str], side: int, line: int) -> Name:
        columns = self.layout.mentions
        source = cells[self.layout.sources[side]] if self.layout.sources else None
        name: Name
        if len(columns) == 4:
            name = token_span(cells[columns[2 * side]], cells[columns[2 * side + 1]])
        else:
            name = own_id(cells[columns[side]], source) if self._has_ids else number_or_span(cells[columns[side]])
        if source and table.source_of.setdefault(name, source) != source:
            cause = f"this mention is from {source!r} here, and from {table.source_of[name]!r} above"
            raise InputError(f"{cause}; if each source counts for itself, name the columns id1 and id2")
        table.line_of.setdefault(name, line)
        return name

    def _add_pair(self, table: Table, one: Name, other: Name, score: float) -> None:
        earlier = table.scores.get((one, other), table.scores.get((other, one)))
        if earlier is None:
            table.scores[one, other] = score
        elif earlier != score:
            raise InputError(f"this pair has two different scores, {earlier} and {score}")
        elif self.layout.is_multicut:
            raise InputError("this edge is listed twice: give it once, with the sum of its costs")

    def _add_dummy(self, table: Table, mention: Name, score: float) -> None:
        if self.layout.kind == "weight":
            raise InputError("a score for no antecedent needs a column named logit or probability, not weight")
        if not MASKED_LOGIT < score < -MASKED_LOGIT:
            raise InputError(f"the score for no antecedent is {score}: leave out the rows of masked cells")
        if table.dummies.setdefault(mention, score) != score:
            raise InputError(f"this mention has two scores for no antecedent, {table.dummies[mention]} and {score}")
