"""Features as named columns. A column of `CATEGORY` holds categories; any other, numbers or flags."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Column: TypeAlias = NDArray[Any]
Columns: TypeAlias = dict[str, Column]

CATEGORY = np.uint32
NO_CATEGORY = 0  # the code of the empty string


@lru_cache(maxsize=2**16)
def code(word: str) -> int:
    """Return a number for the word that is the same in every document, so that folds can share features."""
    return zlib.crc32(word.encode("utf-8", "replace"))


def categories(words: Iterable[str]) -> Column:
    return np.fromiter(map(code, words), CATEGORY)


def from_rows(rows: Sequence[Mapping[str, str | float]]) -> Columns:
    """Turn one or more rows with the same keys into columns. Strings become categories."""
    columns: Columns = {}
    for name, first in rows[0].items():
        values: list[Any] = [row[name] for row in rows]
        kind = np.bool_ if isinstance(first, bool) else np.float32
        columns[name] = categories(values) if isinstance(first, str) else np.array(values, kind)
    return columns


def take(columns: Columns, rows: Column, prefix: str = "") -> Columns:
    return {prefix + name: column[rows] for name, column in columns.items()}


def positions(column: Column, known: Column) -> Column:
    """Return where each value stands among the sorted `known` ones, or -1."""
    if not len(known):
        return np.full(len(column), -1)
    position = np.searchsorted(known, column).clip(max=len(known) - 1)
    return np.where(known[position] == column, position, -1)
