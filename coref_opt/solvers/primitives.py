"""Small compiled pieces that every search uses: arrays, union–find, grouping, and the agreement test.

Kernels make arrays with `filled` and `identity`, and copy with loops: each NumPy function and each
assignment to a slice would add to the time that compilation takes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import ANY, Agreement, Flags, Ints

NONE = -1
"""Stands where an index is missing."""


class Incidence(NamedTuple):
    """The pairs at each mention."""

    starts: Ints  # mention m has the entries from starts[m] up to starts[m + 1]
    pairs: Ints  # by entry: the number of the pair
    others: Ints  # by entry: the pair's other mention


@inner
def filled(size: int, value: int) -> Ints:
    """Return an array that holds `value` throughout."""
    array = np.empty(size, np.int64)
    for k in range(size):
        array[k] = value
    return array


@inner
def identity(size: int) -> Ints:
    """Return 0, 1, 2, …. As a union–find forest, that has each node in a set of its own."""
    array = np.empty(size, np.int64)
    for k in range(size):
        array[k] = k
    return array


@inner
def copied(source: Ints) -> Ints:
    """Return a new array with the same values."""
    array = np.empty(len(source), np.int64)
    for k in range(len(source)):
        array[k] = source[k]
    return array


@in_place
def add_row(total: Ints, row: Ints, sign: int) -> None:
    """Add `row` to `total`, or take it away if `sign` is negative."""
    for node in range(len(total)):
        total[node] += row[node] if sign > 0 else -row[node]


@in_place
def find(parent: Ints, node: int) -> int:
    """Return the root of `node` in a union–find forest, and halve the path to it on the way."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@in_place
def unite(parent: Ints, first: int, second: int) -> None:
    """Join the sets of two nodes in a union–find forest. The smaller root stays a root."""
    first_root = find(parent, first)
    second_root = find(parent, second)
    parent[max(first_root, second_root)] = min(first_root, second_root)


@inner
def flatten(parent: Ints) -> Ints:
    """Point every node of a union–find forest at its root, which makes the forest a labelling."""
    for node in range(len(parent)):
        parent[node] = find(parent, node)
    return parent


@inner
def group_by(keys: Ints, groups: int) -> tuple[Ints, Ints]:
    """Sort by counting: the places with key g are `places[starts[g]:starts[g + 1]]`, in order."""
    # Counting two cells further on, and summing up, leaves the start of group g in starts[g + 1].
    starts = filled(groups + 2, 0)
    for key in keys:
        starts[key + 2] += 1
    for group in range(groups):
        starts[group + 2] += starts[group + 1]

    # Filling a group moves that cell on to the group's end, which is the start of group g + 1.
    places = np.empty(len(keys), np.int64)
    for place in range(len(keys)):
        cell = keys[place] + 1
        places[starts[cell]] = place
        starts[cell] += 1
    return starts[: groups + 1], places


@inner
def incidence(mentions: int, left: Ints, right: Ints) -> Incidence:
    """List each pair (left[k], right[k]) at both of its mentions."""
    ends = filled(2 * len(left), 0)
    for pair in range(len(left)):
        ends[2 * pair] = left[pair]
        ends[2 * pair + 1] = right[pair]
    return incidence_of_ends(mentions, ends)


@inner
def incidence_of_ends(mentions: int, ends: Ints) -> Incidence:
    """List each pair (ends[2k], ends[2k + 1]) at both of its mentions."""
    starts, places = group_by(ends, mentions)
    others = np.empty(len(ends), np.int64)
    pairs = places  # Each place is read once, and then gives way to its pair.
    for entry in range(len(ends)):
        place = places[entry]
        others[entry] = ends[place ^ 1]  # The places of a pair's ends differ in the last bit.
        pairs[entry] = place // 2
    return Incidence(starts, pairs, others)


@kernel
def components(size: int, left: Ints, right: Ints, is_used: Flags) -> Ints:
    """Label each node with the first node that the used pairs connect it to."""
    parent = identity(size)
    for pair in range(len(left)):
        if is_used[pair]:
            unite(parent, left[pair], right[pair])
    return flatten(parent)


@in_place
def disagree(agreement: Agreement, first: int, second: int) -> bool:
    """Tell whether an attribute keeps two mentions apart.

    One of `agree` does if both have sets of values (numbered above ANY) and these do not overlap.
    One of `distinct` does if both have the same value (numbered below ANY).
    """
    value_set = agreement.value_set
    for attribute in range(len(value_set)):
        one = value_set[attribute, first]
        other = value_set[attribute, second]
        if one == other:
            if one < ANY:
                return True
        elif one > ANY and other > ANY and not _overlap(agreement.starts, agreement.values, one, other):
            return True
    return False


@in_place
def _overlap(starts: Ints, values: Ints, one: int, other: int) -> bool:
    """Tell whether two sets share a value. Both are sorted, so the lesser of their next values can be passed over."""
    in_one = starts[one]
    in_other = starts[other]
    while in_one < starts[one + 1] and in_other < starts[other + 1]:
        if values[in_one] == values[in_other]:
            return True
        if values[in_one] < values[in_other]:
            in_one += 1
        else:
            in_other += 1
    return False
