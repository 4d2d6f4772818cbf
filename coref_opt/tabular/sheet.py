"""A table's cells, column by column."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.tabular import frames
from coref_opt.tabular.header import Header
from coref_opt.tabular.rows import Rows, RowTest

if TYPE_CHECKING:
    import pyarrow as pa

_GUARDED = re.compile(r"'(?:'|\s*[-=+@]|[\t\r\n])")
_ROUNDED = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]{2}|[0-9]\.[0-9]{1,16}e\+[0-9]{2}")


class Distinct(NamedTuple):
    """The different cells of some columns, so that work on a cell is done once however often it stands."""

    values: list[str]
    codes: NDArray[np.intp]  # for each row and column, the cell's place in `values`


@dataclass(frozen=True)
class Sheet:
    """The rows that have content. A cell is text without blanks around it, and a missing value is an empty one."""

    header: Header
    lines: NDArray[np.int64]  # where each row starts. Parquet and data frames count their rows from 1.
    _columns: dict[int, pa.ChunkedArray]

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def path(self) -> AnyPath:
        return self.header.path

    def line(self, row: int) -> int:
        return int(self.lines[row])

    def error(self, cause: str, row: int) -> InputError:
        return InputError(cause, self.path, self.line(row))

    def cell(self, column: int, row: int) -> str:
        return str(self._columns[column][int(row)].as_py())

    def texts(self, column: int) -> list[str]:
        return list(self._columns[column].to_pylist())

    def ids(self, column: int) -> list[str]:
        """Return the cells as `plain_id` reads them."""
        ids = []
        for row, cell in enumerate(self.texts(column)):
            try:
                ids.append(plain_id(cell))
            except InputError as error:
                raise self.error(error.cause, row) from None
        return ids

    def distinct(self, *columns: int) -> Distinct:
        import pyarrow as pa

        from coref_opt.tabular.delimited import as_numpy

        if not len(self):
            return Distinct([], np.empty((0, len(columns)), np.intp))
        chunks = [chunk for column in columns for chunk in self._columns[column].chunks]
        encoded = pa.chunked_array(chunks).dictionary_encode()
        codes = np.concatenate([as_numpy(chunk.indices) for chunk in encoded.chunks], dtype=np.intp)
        return Distinct(encoded.chunks[-1].dictionary.to_pylist(), codes.reshape(len(columns), -1).T)

    def numbers(self, column: int) -> NDArray[np.float64] | None:
        """Return the column's numbers, or None unless all are written as a program writes them."""
        import pyarrow as pa

        from coref_opt.tabular.delimited import as_numpy

        if not len(self):
            return np.empty(0)
        try:
            return as_numpy(self._columns[column].cast(pa.float64())).astype(np.float64)
        except pa.ArrowInvalid:
            return None

    def matches(self, column: int, pattern: str) -> NDArray[np.bool_]:
        """Tell for each row whether its whole cell matches a regular expression, in the syntax of RE2."""
        import pyarrow as pa
        import pyarrow.compute as pc

        from coref_opt.tabular.delimited import as_numpy

        if not len(self):
            return np.empty(0, np.bool_)
        is_match = pc.match_substring_regex(self._columns[column], f"^(?:{pattern})$")
        return as_numpy(is_match.cast(pa.uint8())).astype(np.bool_)


def read_sheet(
    header: Header, wanted: Iterable[int], *, may_lack: Iterable[int] = (), is_row: RowTest | None = None
) -> Sheet:
    """Read the wanted columns of the rows below the header.

    A row that ends before a wanted column is refused, unless that column is among those that it `may_lack`.
    `is_row` tells a row that an open quotation mark would swallow. By default that is any line as wide as the header.
    """
    columns = sorted(set(wanted))
    if not header.delimiter:
        return _from_frame(header, columns)
    from coref_opt.tabular import delimited

    needed = max(set(columns) - set(may_lack), default=-1) + 1
    rows = Rows(header, needed, is_row)
    rows.doubt_title()
    cells, lines = delimited.text_columns(header, columns, rows)
    return Sheet(header, lines, cells)


def _from_frame(header: Header, columns: list[int]) -> Sheet:
    cells = frames.text_columns(header.source, columns)
    sheet = Sheet(header, 1 + np.arange(len(cells[columns[0]])), cells)
    for column in columns:
        has_nul = sheet.matches(column, r"(?s).*\x00.*")
        if has_nul.any():
            raise sheet.error(f"column {header.names[column]!r} is not text: it holds a NUL", int(has_nul.argmax()))
    return sheet


def plain_id(cell: str) -> str:
    """Return an id without the `'` that we write before a formula. Refuse one that has lost digits."""
    if "+" in cell and _ROUNDED.fullmatch(cell):
        raise InputError(f"the id {cell!r} was rounded by a spreadsheet or a data frame: import its column as text")
    return cell[1:] if cell.startswith("'") and _GUARDED.match(cell) else cell
