"""Reading a model's output as arrays: lists, NumPy arrays, masked arrays, data frames and PyTorch tensors."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Floats, Ints

_Masked: TypeAlias = np.ma.MaskedArray[Any, np.dtype[np.float64]]


class PaddedRows(NamedTuple):
    """Rows of any lengths, padded to the longest."""

    cells: Floats
    lengths: Ints  # without the padding

    @property
    def is_ragged(self) -> bool:
        return bool((self.lengths < self.cells.shape[1]).any())


def as_table(name: str, values: Any) -> _Masked:
    """Return `values` as an array of two dimensions. A batch of one document is taken as that document."""
    table = _as_array(name, values)
    if table.ndim == 3 and len(table) == 1:
        table = table[0]
    if table.shape == (0,):
        table = table.reshape(0, 0)
    if table.ndim != 2:
        raise InputError(f"{name}: expected the rows and columns of one document, found shape {table.shape}")
    return table


def as_padded_rows(name: str, values: Any, padding: float) -> PaddedRows:
    """Return `values`, whose rows may differ in length, with `padding` for the masked and the missing cells."""
    is_list = isinstance(values, list | tuple) or getattr(values, "dtype", None) == np.dtype(object)
    may_be_ragged = is_list and len(values) >= 2
    if not may_be_ragged:
        table = as_table(name, values)
        height, width = table.shape
        return PaddedRows(table.filled(padding), np.full(height, width))

    rows = [_as_array(name, row) for row in values]
    for number, row in enumerate(rows):
        if row.ndim != 1:
            raise InputError(f"{name}: expected a list of numbers as row {number}, found shape {row.shape}")
    lengths = np.array([len(row) for row in rows])
    width = lengths.max()
    is_given = np.arange(width) < lengths[:, np.newaxis]
    cells = np.full((len(rows), width), padding, np.float64)
    cells[is_given] = np.concatenate([row.filled(padding) for row in rows])
    return PaddedRows(cells, lengths)


def _as_array(name: str, values: Any) -> _Masked:
    if hasattr(values, "detach"):
        # NumPy refuses a PyTorch tensor that has a gradient, lives on a GPU or holds bfloat16.
        values = values.detach().cpu().double()
    try:
        return np.ma.masked_array(np.asarray(values, dtype=np.float64), np.ma.getmask(values))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: expected rows of numbers, all of one length ({error})") from None
