"""Numbering equal things in arrays, so that each is looked at once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from coref_opt.problem.arrays import Ints

_Value = TypeVar("_Value", bound=Hashable)


class Groups(NamedTuple):
    """Groups of equal entries, numbered in the order in which they first appear."""

    group_of: Ints  # for each entry
    first: Ints  # each group's first entry


def grouped(*codes: Ints) -> Groups:
    """Group the entries that are equal in all these flat arrays. Unlike `np.unique`, this hashes and does not sort."""
    import pyarrow as pa

    group_of = np.zeros(len(codes[0]), np.int64)
    for more in codes:
        keys = group_of * (int(more.max(initial=0)) + 1) + more
        encoded = pa.Array.from_buffers(pa.int64(), len(keys), [None, pa.py_buffer(keys)]).dictionary_encode()
        group_of = np.from_dlpack(encoded.indices).astype(np.int64)
    # A group's first entry is the first to have so high a number.
    is_first = np.diff(np.maximum.accumulate(group_of), prepend=-1) > 0
    return Groups(group_of, np.flatnonzero(is_first))


def numbered(values: Iterable[_Value]) -> tuple[list[_Value], Ints]:
    """Return the different values in the order in which they first appear, and each value's place among them."""
    place_of: dict[_Value, int] = {}
    places = [place_of.setdefault(value, len(place_of)) for value in values]
    return list(place_of), np.array(places, np.int64)
