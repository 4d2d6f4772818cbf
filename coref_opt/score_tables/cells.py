"""Cutting a score table's lines into cells, so that no row gets lost, and reading one cell."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import TypeAlias

from coref_opt.corpus.document import Spans
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath, read_lines
from coref_opt.problem.validation import MAX_MENTIONS
from coref_opt.score_tables.header import Layout

Name: TypeAlias = int | Spans | str
"""How a table names a mention: by number, by its tokens or by an id."""

_NUMBER = re.compile(r"([0-9]+)(?:[.,]0+)?")
_RANGE = re.compile(r"[\[(]?([0-9]{1,9}) *[-–:,] *([0-9]{1,9})[\])]?")
_NUMPY_FLOAT = re.compile(r"-?[0-9]\.[0-9]{18}e\+[0-9]{2}")
_DATE = "[0-9]{1,2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"  # what a spreadsheet makes of the span 3-5
_ROUNDED = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]{2}")
_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
FOR_IDS = "for ids of your own, name the columns id1 and id2"


class Rows:
    """Iterate over it for each row that has content, with the line on which it starts."""

    def __init__(self, path: AnyPath, layout: Layout) -> None:
        self.path = path
        self.layout = layout

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        layout = self.layout
        numbered = read_lines(self.path)
        for line, text in islice(numbered, layout.first_line - 1):
            if self._is_row(text):
                warn("this looks like a row, but stands above the header and is not read", self.path, line)
        lines = pairwise(chain(numbered, [(0, "")]))
        for (line, text), following in lines:
            try:
                row = self._quoted(text, following, lines) if '"' in text else self._split(text)
            except csv.Error as error:
                raise InputError(f"a quotation mark is left open ({error})", self.path, line) from None
            cells = [cell.strip() for cell in row]
            if "e+" in text:  # numpy.savetxt writes even whole numbers so.
                cells = [str(float(cell)) if _NUMPY_FLOAT.fullmatch(cell) else cell for cell in cells]
            # Tables joined with `cat` repeat their header.
            if any(cells) and cells != layout.header:
                yield line, cells

    def _split(self, text: str) -> list[str]:
        return text.split() if self.layout.delimiter == " " else text.split(self.layout.delimiter)

    def _quoted(
        self, text: str, following: tuple[int, str], lines: Iterator[tuple[tuple[int, str], tuple[int, str]]]
    ) -> list[str]:
        """Read a row with quotation marks. A cell may go on in later lines, but not in one that is a row itself."""
        taken = [text]
        is_open = False
        plain = self._split(text)
        # The end of a cell may look like a row. It is none if this line still lacks cells.
        is_short = len(plain) <= max(self.layout.columns)

        def continued() -> Iterator[str]:
            nonlocal following, is_open
            yield text.strip(" ") + "\n"
            while following[0] and ((is_short and '"' in following[1]) or not self._is_row(following[1])):
                (_, more), following = next(lines)
                taken.append(more)
                yield more + "\n"
            is_open = True

        row = next(csv.reader(continued(), delimiter=self.layout.delimiter, skipinitialspace=True))
        # Tabs are often written with no quoting at all, and then a quotation mark is text.
        is_one_line = not "".join(taken[1:]).strip()
        if self.layout.delimiter == "\t" and is_one_line and (is_open or len(row) < self.layout.width <= len(plain)):
            return [cell[1:-1] if re.fullmatch('".+"', cell) else cell for cell in plain]
        if is_open:
            raise csv.Error(f"it would swallow the row on line {following[0]}" if following[0] else "to the end")
        return row

    def _is_row(self, text: str) -> bool:
        layout = self.layout
        quoted = next(csv.reader([text[: csv.field_size_limit()]], delimiter=layout.delimiter, skipinitialspace=True))
        for cells in (self._split(text), quoted):
            if len(cells) > max(layout.score, *layout.mentions) and _number(cells[layout.score].strip()) is not None:
                return True
        return False


class ScoreColumn:
    """Reads scores, and remembers what tells how the table writes its numbers."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._has_spare_column = layout.width > len(layout.columns)
        self._marks: set[str] = set()
        self._has_sure_decimals = False
        self._maybe_thousands: tuple[int, str] | None = None
        self._is_followed_by_numbers = False
        self._maybe_split: tuple[int, str] | None = None

    def read(self, cells: list[str], column: int, line: int) -> float:
        kind, cell = self.layout.kind, cells[column]
        score = _number(cell)
        if score is None:
            advice = "; write it without thousands separators" if re.fullmatch(r"[-+−]?\d[\d\s.,']+", cell) else ""
            raise InputError(f"expected a {kind}, found {cell[:40]!r}{advice}")
        self._note(cell, "".join(cells[column + 1 : column + 2]), line)
        if len(self._marks) > 1 and kind != "probability":
            raise InputError(f"{cell!r} is ambiguous, as scores here have both points and commas: use one mark")
        if math.isnan(score) or (kind == "weight" and math.isinf(score)):
            raise InputError(f"the score {cell!r} is not a {kind}")
        if kind == "probability" and not 0 <= score <= 1:
            raise InputError(f"the score {cell!r} is not a probability from 0 to 1; or name its column logit or weight")
        return score * math.log(2) if kind == "match weight" else score

    def check(self, path: AnyPath) -> None:
        """Speak of what only all the rows together show."""
        layout = self.layout
        may_group = "," in self._marks or layout.delimiter == ";"
        if self._maybe_thousands and layout.kind == "weight" and may_group and not self._has_sure_decimals:
            line, cell = self._maybe_thousands
            cause = f"{cell!r} is ambiguous: leave out a thousands separator, or add a 0 to the decimals"
            raise InputError(cause, path, line)
        if self._maybe_split and layout.delimiter == "," and not self._is_followed_by_numbers:
            line, cell = self._maybe_split
            cause = f"the {layout.kind} is read as {cell.partition(',')[0]}, but {cell} may be one number"
            warn(f"{cause}: a decimal comma needs quotes, or semicolons between cells", path, line)

    def _note(self, cell: str, next_cell: str, line: int) -> None:
        if "." in cell or "," in cell:
            self._marks.add("." if "." in cell else ",")
            self._is_followed_by_numbers |= next_cell.isdecimal()
            if not self._has_sure_decimals:
                self._has_sure_decimals = not _THOUSANDS.fullmatch(cell)
                self._maybe_thousands = self._maybe_thousands or (line, cell)
        elif next_cell.isdecimal() and self._has_spare_column:
            self._maybe_split = self._maybe_split or (line, f"{cell},{next_cell}")


def is_numeric(cell: str) -> bool:
    """Tell whether the cell is meant as a number or a span, be it a faulty one."""
    return bool(
        re.fullmatch(rf"[-+]?[0-9]+([.,][0-9]+)?|{_DATE}", cell) or _RANGE.fullmatch(cell.split("+")[0].strip())
    )


def own_id(cell: str, source: str | None) -> str:
    """Return a record's name. Its id need be unique only within its source."""
    if not cell:
        raise InputError("an id is missing")
    if _ROUNDED.fullmatch(cell):
        raise InputError(f"the id {cell!r} was rounded by a spreadsheet: import its column as text")
    if source is not None and ":" in source:
        raise InputError(f"the source {source[:40]!r} has a colon, which stands between source and id in a name")
    return cell if source is None else f"{source}:{cell}"


def token_span(first: str, last: str) -> int | Spans:
    for cell in (first, last):
        if not _NUMBER.fullmatch(cell):
            raise InputError(f"expected a token's number, found {cell[:40]!r}")
    return number_or_span("-".join(_NUMBER.sub(r"\1", cell) for cell in (first, last)))


@lru_cache(maxsize=2**16)
def number_or_span(cell: str) -> int | Spans:
    if number := _NUMBER.fullmatch(cell):
        if float(number[1]) >= MAX_MENTIONS:
            raise InputError(f"mention {number[1][:40]} is past the limit of {MAX_MENTIONS:,} mentions; {FOR_IDS}")
        return int(float(number[1]))
    ranges = [_RANGE.fullmatch(part.strip()) for part in cell.split("+")]
    if not all(ranges):
        cause = f"expected a mention's number or its tokens, such as 7 or 3-5, found {cell[:40]!r}"
        raise InputError(f"{cause}; {FOR_IDS}")
    spans = tuple(sorted((int(ends[1]), int(ends[2])) for ends in ranges if ends))
    if any(first > last for first, last in spans):
        raise InputError(f"the span {cell[:40]!r} ends before it starts")
    if any(earlier[1] >= later[0] for earlier, later in pairwise(spans)):
        raise InputError(f"the parts of the span {cell[:40]!r} overlap")
    return spans


def _number(cell: str) -> float | None:
    try:
        number = float(cell.removesuffix("%").replace(",", ".").replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return number / 100 if cell.endswith("%") else number
