"""Small compiled pieces that every search uses: arrays, union–find, grouping, and the agreement test.

Kernels make arrays with `filled` and `identity`, and copy with loops: each NumPy function and each
assignment to a slice would add to the time that compilation takes.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import ANY, Agreement, Flags, Ints

NONE = -1


@inner
def filled(size: int, value: int) -> Ints:
    array = np.empty(size, np.int64)
    for k in range(size):
        array[k] = value
    return array


@inner
def identity(size: int) -> Ints:
    array = np.empty(size, np.int64)
    for k in range(size):
        array[k] = k
    return array


@inner
def copied(source: Ints) -> Ints:
    array = np.empty(len(source), np.int64)
    for k in range(len(source)):
        array[k] = source[k]
    return array


@in_place
def find(parent: Ints, node: int) -> int:
    """Return the root of `node` in a union–find forest."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@in_place
def unite(parent: Ints, first: int, second: int) -> None:
    """Join two sets. The smallest member stays the root."""
    first, second = find(parent, first), find(parent, second)
    parent[max(first, second)] = min(first, second)


@inner
def flatten(parent: Ints) -> Ints:
    """Point every node of a union–find forest at its root, which makes the forest a labelling."""
    for node in range(len(parent)):
        parent[node] = find(parent, node)
    return parent


@inner
def group_by(keys: Ints, groups: int) -> tuple[Ints, Ints]:
    """Sort by counting: the places with key g are `places[starts[g]:starts[g + 1]]`, in order."""
    starts = filled(groups + 2, 0)
    for key in keys:
        starts[key + 2] += 1
    for group in range(groups):
        starts[group + 2] += starts[group + 1]
    places = np.empty(len(keys), np.int64)
    for place in range(len(keys)):
        places[starts[keys[place] + 1]] = place
        starts[keys[place] + 1] += 1
    return starts[: groups + 1], places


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
    """Tell whether, in some attribute, both mentions have values and share none, or share a distinct one."""
    value_set, starts, values = agreement
    for attribute in range(len(value_set)):
        one, other = value_set[attribute, first], value_set[attribute, second]
        if one == other < ANY:
            return True
        if one == other or min(one, other) <= ANY:
            continue
        a, b = starts[one], starts[other]
        while a < starts[one + 1] and b < starts[other + 1] and values[a] != values[b]:
            if values[a] < values[b]:
                a += 1
            else:
                b += 1
        if a == starts[one + 1] or b == starts[other + 1]:
            return True
    return False
