"""Cutting text into cells line by line, so that no row gets lost and each fault has its line."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice, pairwise
from typing import TypeAlias

from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import read_lines
from coref_opt.tabular.header import Header

RowTest: TypeAlias = Callable[[list[str]], bool]
"""Tells whether the cells of a line are a row of the table, and not a title or a piece of a long cell."""

_Line: TypeAlias = tuple[int, str]


class Rows:
    """Iterate over it for each row that has content, with the line on which it starts."""

    def __init__(self, header: Header, needed: int, is_row: RowTest | None) -> None:
        self._header = header
        self._width = len(header.names)
        self._needed = needed  # the number of cells that every row must have
        self._is_row = is_row or self._is_as_wide_as_header

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        header = self._header
        numbered = islice(read_lines(header.path), header.line, None)
        lines = pairwise(chain(numbered, [(0, "")]))
        for (line, text), following in lines:
            try:
                row = self._quoted(text, following, lines) if '"' in text else self._split(text)
            except csv.Error as error:
                raise InputError(f"a quotation mark is left open ({error})", header.path, line) from None
            cells = [cell.strip() for cell in row]
            # Tables joined with `cat` repeat their header.
            if any(cells) and cells != header.names:
                self._check_width(cells, line)
                yield line, cells

    def doubt_title(self) -> None:
        """Warn of each line above the header that looks like a row."""
        header = self._header
        for line, text in islice(read_lines(header.path, quiet=True), max((header.line or 0) - 1, 0)):
            if self._looks_like_row(text):
                warn("this looks like a row, but stands above the header and is not read", header.path, line)

    def _check_width(self, cells: list[str], line: int) -> None:
        if len(cells) >= self._needed and not any(cells[self._width :]):
            return
        cause = f"expected {self._width} cells, found {len(cells)}"
        if self._header.delimiter == "," and len(cells) > self._width:
            cause += "; a decimal comma needs quotes, or semicolons between cells"
        raise InputError(cause, self._header.path, line)

    def _split(self, text: str) -> list[str]:
        return text.split() if self._header.delimiter == " " else text.split(self._header.delimiter)

    def _quoted(self, text: str, following: _Line, lines: Iterator[tuple[_Line, _Line]]) -> list[str]:
        """Read a row with quotation marks. A cell may go on in later lines, but not in one that is a row itself."""
        delimiter = self._header.delimiter
        taken = [text]
        is_open = False
        plain = self._split(text)
        # The end of a cell may look like a row. It is none if this line still lacks cells.
        is_short = len(plain) < self._needed

        def continued() -> Iterator[str]:
            nonlocal following, is_open
            yield text.strip(" ") + "\n"
            while following[0] and ((is_short and '"' in following[1]) or not self._looks_like_row(following[1])):
                (_, more), following = next(lines)
                taken.append(more)
                yield more + "\n"
            is_open = True

        row = next(csv.reader(continued(), delimiter=delimiter, skipinitialspace=True))
        # Tabs are often written with no quoting at all, and then a quotation mark is text.
        is_one_line = not "".join(taken[1:]).strip()
        if delimiter == "\t" and is_one_line and (is_open or len(row) < self._width <= len(plain)):
            return [cell[1:-1] if re.fullmatch('".+"', cell) else cell for cell in plain]
        if is_open:
            raise csv.Error(f"it would swallow the row on line {following[0]}" if following[0] else "to the end")
        return row

    def _looks_like_row(self, text: str) -> bool:
        start = text[: csv.field_size_limit()]
        quoted = next(csv.reader([start], delimiter=self._header.delimiter, skipinitialspace=True))
        return self._is_row(self._split(text)) or self._is_row(quoted)

    def _is_as_wide_as_header(self, cells: list[str]) -> bool:
        # A spreadsheet pads a title with empty cells.
        return len(cells) >= self._width and sum(bool(cell.strip()) for cell in cells) > 1
