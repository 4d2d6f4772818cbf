"""Numbering equal things in arrays, so that each is looked at once."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple, TypeVar

import numpy as np

from coref_opt.problem.arrays import Ints

_Value = TypeVar("_Value", bound=Hashable)


class Groups(NamedTuple):
    """Groups of equal entries, numbered in the order in which they first appear."""

    group_of: Ints  # for each entry
    first: Ints  # each group's first entry


def grouped(codes: Ints, *more_codes: Ints) -> Groups:
    """Group the entries that are equal in all these flat arrays of numbers from 0."""
    for more in more_codes:
        codes = _compact(codes) * (int(more.max(initial=0)) + 1) + more
    codes = _compact(codes)
    entries = len(codes)
    first_with_code = np.full(int(codes.max(initial=0)) + 1, entries)
    np.minimum.at(first_with_code, codes, np.arange(entries))
    first = np.sort(first_with_code[first_with_code < entries])
    group_of_code = np.empty_like(first_with_code)
    group_of_code[codes[first]] = np.arange(len(first))
    return Groups(group_of_code[codes], first)


def numbered(values: list[_Value]) -> tuple[list[_Value], Ints]:
    """Return the different values in the order in which they first appear, and each value's place among them."""
    if len(set(values)) == len(values):
        return values, np.arange(len(values))
    place_of: dict[_Value, int] = {}
    places = [place_of.setdefault(value, len(place_of)) for value in values]
    return list(place_of), np.array(places, np.int64)


def _compact(codes: Ints) -> Ints:
    """Return codes that are small enough to index an array. That takes a sort, unless they are so already."""
    return codes if codes.max(initial=0) <= 2 * len(codes) else np.unique(codes, return_inverse=True)[1]
