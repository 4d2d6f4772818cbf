"""Graphs of the PACE 2021 challenge on cluster editing: a line `p cep NODES EDGES`, then one edge on each line."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath, filled_lines, stem
from coref_opt.problem.problem import Problem

MAX_NODES = 3000  # Every pair gets a weight, however few edges the file has.

_HEADER = ["p", "cep"]
_MOST_DIGITS = 18


def is_pace(path: AnyPath) -> bool:
    return next((line.lower().split(None, 2)[:2] == _HEADER for _, line in _uncommented_lines(path)), False)


def read_pace(path: AnyPath) -> Problem:
    """Read a graph. An edge weighs 1 and a missing pair −1, so that the cost is the number of edits."""
    lines = _uncommented_lines(path)
    number, line = next(lines)
    nodes, edges = _two_numbers(line, len(_HEADER), "'p cep NODES EDGES'", path, number)
    if nodes > MAX_NODES:
        raise InputError(f"a PACE graph may have {MAX_NODES:,} nodes, not {nodes:,}", path, number)
    line_of = np.zeros((nodes, nodes), np.int64)
    for number, line in lines:
        u, v = sorted(_two_numbers(line, 0, "the two nodes of an edge", path, number))
        if not 1 <= u < v <= nodes:
            raise InputError(f"an edge joins two different nodes from 1 to {nodes}, not {u} and {v}", path, number)
        if earlier := line_of[u - 1, v - 1]:
            raise InputError(f"the edge between {u} and {v} was given on line {earlier}", path, number)
        line_of[u - 1, v - 1] = number
    if (found := np.count_nonzero(line_of)) != edges:
        raise InputError(f"the header announces {edges} edges, but {found} follow", path, number)
    pairs = np.triu_indices(nodes, 1)
    return Problem(nodes, weights=np.column_stack([*pairs, np.where(line_of[pairs], 1.0, -1.0)]), id=stem(path))


def _uncommented_lines(path: AnyPath) -> Iterator[tuple[int, str]]:
    # Quiet, as only comments hold words.
    return ((number, line) for number, line in filled_lines(path, quiet=True) if not line.startswith(("c", "C")))


def _two_numbers(line: str, skipped: int, expected: str, path: AnyPath, number: int) -> list[int]:
    words = line.split()[skipped:]
    if len(words) != 2 or not all(word.isdecimal() and len(word) <= _MOST_DIGITS for word in words):
        raise InputError(f"expected {expected}, found {line[:30]!r}", path, number)
    return [int(word) for word in words]
