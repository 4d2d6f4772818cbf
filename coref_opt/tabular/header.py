"""Finding the row that names a table's columns, and so what stands between its cells."""

from __future__ import annotations

import csv
import os
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from coref_opt.plumbing.errors import CountedInRows
from coref_opt.plumbing.jsonlines import starts_json
from coref_opt.plumbing.textfile import AnyPath, read_lines
from coref_opt.tabular.frames import Source, column_names, is_parquet

MAX_LINES_ABOVE_HEADER = 50
MAX_HEADER_CHARACTERS = 100_000

_USUAL_DELIMITERS = ("\t", ";", ",")
_DELIMITERS_OF_PROSE = ("|", " ")
_DELIMITERS = (*_USUAL_DELIMITERS, *_DELIMITERS_OF_PROSE)


class Header(NamedTuple):
    """The names of a table's columns. Report a fault in them as `InputError(cause, header.path, header.line)`."""

    source: Source
    path: AnyPath  # how messages name the source
    names: list[str]
    line: int | None = None  # None in Parquet and in a data frame
    delimiter: str = ""  # empty there too
    is_at_top: bool = True  # no line above it has content

    @property
    def may_be_prose(self) -> bool:
        """Whether the cells are parted by what any text has, so that a few known names prove nothing."""
        return self.delimiter in _DELIMITERS_OF_PROSE


def find_header(source: Source, is_header: Callable[[Header], bool]) -> Header | None:
    """Return the first row that `is_header` accepts. A title may stand above it."""
    return next(filter(is_header, _candidates(source)), None)


def likeliest_header(source: Source) -> Header | None:
    """Return the first of the widest rows, for a message about a table whose names we do not know."""
    rows = (row for row in _candidates(source) if not row.may_be_prose)
    widest = max(rows, key=_filled_cells, default=None)
    is_one_cell_of_text = widest is not None and widest.delimiter and _filled_cells(widest) < 2
    return None if is_one_cell_of_text else widest


def _filled_cells(row: Header) -> int:
    return sum(map(bool, row.names))


def _candidates(source: Source) -> Iterator[Header]:
    if not isinstance(source, str | os.PathLike):
        yield Header(source, CountedInRows("the data frame"), column_names(source))
    elif is_parquet(source):
        yield Header(source, CountedInRows(os.fspath(source)), column_names(source))
    else:
        yield from _first_lines(source)


def _first_lines(path: AnyPath) -> Iterator[Header]:
    """Yield each of the first lines, cut at each delimiter in turn."""
    is_at_top = True
    for number, line in islice(read_lines(path, quiet=True), MAX_LINES_ABOVE_HEADER + 1):
        if len(line) > MAX_HEADER_CHARACTERS or (is_at_top and starts_json(line)):
            return
        text = line.strip(" ").removeprefix("# ")  # as numpy.savetxt marks its header
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            yield Header(path, path, [cell.strip() for cell in cells], number, delimiter, is_at_top)
        if line.strip("".join(_DELIMITERS)).strip() not in ("", "sep="):  # Excel names its delimiter so.
            is_at_top = False
