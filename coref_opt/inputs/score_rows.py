"""Reading the rows of a score table."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

import numpy as np

from coref_opt.corpus.document import Spans
from coref_opt.errors import InputError, warn
from coref_opt.inputs.score_header import Layout, read_layout
from coref_opt.linguistics.discourse import text_order
from coref_opt.problem.problem import Problem
from coref_opt.problem.validation import MAX_MENTIONS
from coref_opt.textfile import AnyPath, read_lines, stem

Name: TypeAlias = int | Spans
"""How a table names a mention."""

_FIELDS = {"probability": "pairs", "logit": "logits", "weight": "weights"}
_NUMBER = re.compile(r"([0-9]{1,12})(?:[.,]0+)?")
_RANGE = re.compile(r"[\[(]?([0-9]{1,9}) *[-–:,] *([0-9]{1,9})[\])]?")


class Table(NamedTuple):
    """One document's rows. Its mentions are all numbers or all spans, and each pair has the earlier first."""

    id: str
    path: AnyPath
    kind: str
    scores: dict[tuple[Name, Name], float]
    line_of: dict[Name, int]  # where each mention is first named

    @property
    def line(self) -> int:
        return next(iter(self.line_of.values()))

    @property
    def spans(self) -> list[Spans]:
        """The mentions in text order if they are spans, and otherwise nothing."""
        return sorted((name for name in self.line_of if isinstance(name, tuple)), key=text_order)

    def laid_over(self, problem: Problem) -> Problem:
        """Return the problem with these scores."""
        number_of: dict[Name, int] = {spans: number for number, spans in enumerate(problem.spans or ())}
        for name, line in self.line_of.items():
            if isinstance(name, int) and number_of.setdefault(name, name) >= problem.mentions:
                cause = f"mention {name} is out of range: document {self.id} has {problem.mentions}, from 0"
                raise InputError(cause, self.path, line)
        rows = np.array([(number_of[i], number_of[j], score) for (i, j), score in self.scores.items()])
        try:
            return problem.replace(**{_FIELDS[self.kind]: rows})
        except InputError as error:
            raise InputError(f"document {self.id}: {error.cause}", self.path, self.line) from None


def read_tables(path: AnyPath) -> list[Table]:
    """Return a table for each document, in order of first appearance."""
    reader = _Reader(path, read_layout(path))
    for line, cells in reader.rows():
        try:
            reader.add(cells, line)
        except InputError as error:
            raise InputError(error.cause, path, line) from None
    if not reader.tables:
        raise InputError("the table has a header but no rows", path)
    _warn_of_like_names(reader.tables.values())
    return list(reader.tables.values())


def _warn_of_like_names(tables: Iterable[Table]) -> None:
    first_like: dict[str, str] = {}
    for table in tables:
        like = first_like.setdefault(normalize("NFKC", table.id).casefold().rstrip("."), table.id)
        if like != table.id:
            warn(f"{table.id!r} and {like!r} are read as two documents", table.path, table.line)


class _Reader:
    def __init__(self, path: AnyPath, layout: Layout) -> None:
        self.path, self.layout = path, layout
        self.tables: dict[str, Table] = {}
        self.decimal_marks: set[str] = set()

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row that has content, with the line on which it starts."""
        layout = self.layout
        lines = islice(read_lines(self.path), layout.first_line - 1, None)
        rows = csv.reader(
            (text.strip(" ") + "\n" for _, text in lines), delimiter=layout.delimiter, skipinitialspace=True
        )
        line = layout.first_line
        try:
            for row in rows:
                cells = [cell.strip() for cell in row]
                # Tables joined with `cat` repeat their header.
                if any(cells) and cells != layout.header:
                    yield line, cells
                line = layout.first_line + rows.line_num
        except csv.Error as error:
            raise InputError(f"not a table row; is a quotation mark left open? ({error})", self.path, line) from None

    def add(self, cells: list[str], line: int) -> None:
        layout = self.layout
        self._check_width(cells)
        name = stem(self.path) if layout.document is None else cells[layout.document]
        if not name:
            raise InputError("the document is missing")
        if name not in self.tables:
            self.tables[name] = Table(name, self.path, layout.kind, {}, {})
        table = self.tables[name]
        pair, score = _pair([cells[column] for column in layout.mentions]), self._score(cells[layout.score])
        if type(pair[0]) is not type(next(iter(table.line_of), pair[0])):
            raise InputError(f"document {name} names some mentions by number and others by span")
        if table.scores.setdefault(pair, score) != score:
            raise InputError(f"this pair has two different scores, {table.scores[pair]} and {score}")
        for mention in pair:
            table.line_of.setdefault(mention, line)

    def _check_width(self, cells: list[str]) -> None:
        layout = self.layout
        needed = max(layout.score, layout.document or 0, *layout.mentions) + 1
        if len(cells) < needed or any(cells[layout.width :]):
            advice = "; a decimal comma needs quotes, or semicolons between cells"
            is_split = layout.delimiter == "," and len(cells) > layout.width
            raise InputError(f"expected {layout.width} cells, found {len(cells)}{advice if is_split else ''}")

    def _score(self, cell: str) -> float:
        kind = self.layout.kind
        try:
            score = float(cell.removesuffix("%").replace(",", ".").replace("−", "-").replace("_", "?"))
        except ValueError:
            raise InputError(f"expected a {kind}, found {cell[:40]!r}") from None
        if cell.endswith("%"):
            score /= 100
        self.decimal_marks.update(mark for mark in ".," if mark in cell)
        if len(self.decimal_marks) > 1 and kind != "probability":
            raise InputError(f"{cell!r} is ambiguous, as scores here have both points and commas: use one mark")
        if math.isnan(score) or (kind == "weight" and math.isinf(score)):
            raise InputError(f"the score {cell!r} is not a {kind}")
        if kind == "probability" and not 0 <= score <= 1:
            raise InputError(f"the score {cell!r} is not a probability from 0 to 1; or name its column logit or weight")
        return score


def _pair(cells: list[str]) -> tuple[Name, Name]:
    if len(cells) == 4:
        cells = [f"{_token(first)}-{_token(last)}" for first, last in (cells[:2], cells[2:])]
    one, other = map(_mention, cells)
    if one == other:
        raise InputError(f"mention {cells[0]} is paired with itself")
    if isinstance(one, int) and isinstance(other, int):
        return min(one, other), max(one, other)
    if isinstance(one, tuple) and isinstance(other, tuple):
        return min(one, other), max(one, other)
    raise InputError(f"one mention is a number and one a span; write a span of one token as {'7-7'!r}")


def _token(cell: str) -> str:
    if number := _NUMBER.fullmatch(cell):
        return number[1]
    raise InputError(f"expected a token's number, found {cell[:40]!r}")


@lru_cache(maxsize=2**16)
def _mention(cell: str) -> Name:
    if number := _NUMBER.fullmatch(cell):
        if int(number[1]) >= MAX_MENTIONS:
            raise InputError(f"mention {number[1]} is past the limit of {MAX_MENTIONS:,} mentions")
        return int(number[1])
    ranges = [_RANGE.fullmatch(part.strip()) for part in cell.split("+")]
    if not all(ranges):
        raise InputError(f"expected a mention's number or its tokens, such as 7 or 3-5, found {cell[:40]!r}")
    spans = tuple(sorted((int(ends[1]), int(ends[2])) for ends in ranges if ends))
    if any(first > last for first, last in spans):
        raise InputError(f"the span {cell[:40]!r} ends before it starts")
    if any(earlier[1] >= later[0] for earlier, later in pairwise(spans)):
        raise InputError(f"the parts of the span {cell[:40]!r} overlap")
    return spans
