"""The columns of a text file, by Arrow's parser.

Arrow counts no lines, and takes no rows of unequal length. So it gets a file as it stands only if each line is one
full row. Any other file goes through `Rows` first, which also names what is wrong with it.

Arrow imports pandas as soon as it converts a Python or NumPy value, which takes longer than reading most tables. So
values reach it only as buffers and options here, and leave it through DLPack.
"""

from __future__ import annotations

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import utf8_blocks
from coref_opt.tabular.header import Header
from coref_opt.tabular.rows import Rows

_ROWS_IN_A_BLOCK = 2**14


class _Block(NamedTuple):
    cells: pa.Table
    lines: NDArray[np.int64]


class _IrregularError(Exception):
    pass


def text_columns(
    header: Header, wanted: Collection[int], rows: Rows
) -> tuple[dict[int, pa.ChunkedArray], NDArray[np.int64]]:
    """Return the wanted columns, and the line of each row."""
    try:
        blocks = list(_regular_blocks(header, wanted))
    except (_IrregularError, InputError, pa.ArrowInvalid):
        blocks = list(_rewritten_blocks(rows, wanted))
    columns = {}
    for place, at in enumerate(wanted):
        chunks = [chunk for block in blocks for chunk in block.cells.column(place).chunks]
        columns[at] = pa.chunked_array(chunks, pa.string())
    return columns, np.concatenate([np.empty(0, np.int64), *(block.lines for block in blocks)])


def as_numpy(numbers: pa.ChunkedArray | pa.Array) -> NDArray[np.generic]:
    whole = pa.concat_arrays(numbers.chunks) if isinstance(numbers, pa.ChunkedArray) else numbers
    return np.from_dlpack(whole)


def _regular_blocks(header: Header, wanted: Collection[int]) -> Iterator[_Block]:
    if header.delimiter == " ":
        raise _IrregularError
    last_line = header.line or 0
    for text in utf8_blocks(header.path, skipped_lines=last_line):
        if _has_doubtful_quotes(text, header.delimiter):
            raise _IrregularError
        cells = _parsed(text, header.delimiter, len(header.names))
        if len(cells) != text.count(b"\n"):
            raise _IrregularError
        block = _Block(cells, last_line + 1 + np.arange(len(cells)))
        last_line += len(cells)
        block = _without_rows_like(block, [""] * len(header.names))
        block = _without_rows_like(block, header.names)
        yield _Block(block.cells.select(list(wanted)), block.lines)


def _has_doubtful_quotes(text: bytes, delimiter: str) -> bool:
    """Tell whether a quotation mark follows a blank, which Arrow takes for text, or is left open in the last line."""
    if b'"' not in text:
        return False
    if text.startswith(b" ") or b"\n " in text or (b' "' in text and f"{delimiter} ".encode() in text):
        return True
    last_line = text[text.rfind(b"\n", 0, -1) + 1 :].decode()
    try:
        cells = next(csv.reader([last_line], delimiter=delimiter))
    except csv.Error:
        return True
    return any("\n" in cell for cell in cells)


def _rewritten_blocks(rows: Rows, wanted: Collection[int]) -> Iterator[_Block]:
    remaining = iter(rows)
    while some := list(islice(remaining, _ROWS_IN_A_BLOCK)):
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_ALL)
        writer.writerows([cells[at] if at < len(cells) else "" for at in wanted] for _, cells in some)
        yield _Block(_parsed(text.getvalue().encode(), ",", len(wanted)), np.array([line for line, _ in some]))


def _parsed(text: bytes, delimiter: str, width: int) -> pa.Table:
    """Return the cells as text, without blanks around them."""
    names = [str(at) for at in range(width)]
    cells = pyarrow.csv.read_csv(
        pa.py_buffer(text),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return pa.Table.from_arrays([pc.utf8_trim_whitespace(column) for column in cells.columns], names)


def _without_rows_like(block: _Block, unwanted: list[str]) -> _Block:
    is_like = None
    for column, cell in zip(block.cells.columns, unwanted, strict=True):
        is_equal = pc.equal(column, _scalar(cell))
        is_like = is_equal if is_like is None else pc.and_(is_like, is_equal)
        if not pc.any(is_like).as_py():
            return block
    is_kept = pc.invert(is_like)
    return _Block(block.cells.filter(is_kept), block.lines[as_numpy(is_kept.cast(pa.uint8())).astype(bool)])


def _scalar(text: str) -> pa.Scalar:
    data = text.encode()
    offsets = np.array([0, len(data)], np.int32)
    return pa.StringArray.from_buffers(1, pa.py_buffer(offsets), pa.py_buffer(data))[0]
