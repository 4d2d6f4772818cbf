"""Tables that come in columns already: data frames and Parquet files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath

if TYPE_CHECKING:
    import pyarrow as pa


class DataFrame(Protocol):
    """One of pandas or Polars, or a table of Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source: TypeAlias = AnyPath | DataFrame

_PARQUET_MAGIC = b"PAR1\x15"


def is_frame(source: object) -> bool:
    return hasattr(source, "__arrow_c_stream__")


def is_parquet(source: Source) -> bool:
    if not isinstance(source, str | os.PathLike) or not Path(source).is_file():
        return False
    with suppress(OSError), Path(source).open("rb") as file:  # The reader of text says why a file cannot be read.
        return file.read(len(_PARQUET_MAGIC)) == _PARQUET_MAGIC
    return False


def column_names(source: Source) -> list[str]:
    if isinstance(source, str | os.PathLike):
        with _open_parquet(source) as file:
            return list(file.schema_arrow.names)
    return [name for name, _ in _frame_columns(source)]


def text_columns(source: Source, wanted: Iterable[int]) -> dict[int, pa.ChunkedArray]:
    """Return the wanted columns as text, with a missing value as an empty cell."""
    if isinstance(source, str | os.PathLike):
        with _open_parquet(source) as file:
            names = file.schema_arrow.names
            return {at: _as_text(file.read([names[at]]).column(0)) for at in wanted}
    columns = [values for _, values in _frame_columns(source)]
    return {at: _as_text(_as_arrow(columns[at])) for at in wanted}


@contextmanager
def _open_parquet(path: AnyPath) -> Iterator[Any]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with Path(path).open("rb") as raw:
            yield ParquetFile(raw)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"the Parquet data is damaged or cut short ({error})", path) from None


def _frame_columns(frame: Any) -> list[tuple[str, Any]]:
    """Return each column's name and values. In pandas, an index that has a name counts as a column."""
    import pyarrow as pa

    if not hasattr(frame, "reset_index"):
        table = pa.table(frame)
        return list(zip(table.column_names, table.columns, strict=True))
    if frame.ndim != 2:
        frame = frame.to_frame()
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(level=levels)
    return [(str(name), values) for name, values in frame.items()]


def _as_arrow(values: Any) -> pa.ChunkedArray:
    import pyarrow as pa

    try:
        return pa.chunked_array(values)
    except (pa.ArrowException, OverflowError):  # pandas lets a column mix types
        return pa.chunked_array(values.map(str, na_action="ignore").astype("string"))


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_float64(column.type) and (pc.max(pc.abs(column)).as_py() or 0) < 2**53:
        # One missing value makes floats of whole numbers, and a long one would be written with an exponent.
        with suppress(pa.ArrowInvalid):
            column = column.cast(pa.int64())
    try:
        text = column.cast(pa.string())
    except pa.ArrowException:  # such as spans, which are lists
        cells = [None if value is None else str(value) for value in column.to_pylist()]
        text = pa.chunked_array([cells], pa.string())
    return pc.utf8_trim_whitespace(text.fill_null("") if text.null_count else text)
