"""Graphs of the PACE 2021 challenge on cluster editing: a line `p cep NODES EDGES`, then one edge on each line."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath, filled_lines, stem
from coref_opt.problem.problem import Problem

MAX_NODES = 3000  # Every pair gets a weight, however few edges the file has.

_HEADER = ["p", "cep"]
_MOST_DIGITS = 18  # Longer numbers are no node's, and very long ones make `int` fail.


def is_pace(path: AnyPath) -> bool:
    """Tell whether the first line that is no comment starts as a PACE header does."""
    _, header = next(_uncommented_lines(path), (0, ""))
    first_words = header.lower().split(maxsplit=len(_HEADER))[: len(_HEADER)]
    return first_words == _HEADER


def read_pace(path: AnyPath) -> Problem:
    """Read a graph. An edge weighs 1 and a missing pair −1, so that the cost is the number of edits."""
    lines = _uncommented_lines(path)
    number, header = next(lines)
    nodes, edges = _two_numbers(header, path, number, expected="'p cep NODES EDGES'", after_words=len(_HEADER))
    if nodes > MAX_NODES:
        raise InputError(f"a PACE graph may have {MAX_NODES:,} nodes, not {nodes:,}", path, number)

    line_of = np.zeros((nodes, nodes), np.int64)  # of each edge, by its nodes counted from 0; 0 where there is none
    for number, line in lines:
        u, v = sorted(_two_numbers(line, path, number, expected="the two nodes of an edge"))
        if not 1 <= u < v <= nodes:
            raise InputError(f"an edge joins two different nodes from 1 to {nodes}, not {u} and {v}", path, number)
        if earlier := line_of[u - 1, v - 1]:
            raise InputError(f"the edge between {u} and {v} was given on line {earlier}", path, number)
        line_of[u - 1, v - 1] = number
    found = np.count_nonzero(line_of)
    if found != edges:
        raise InputError(f"the header announces {edges} edges, but {found} follow", path, number)

    left, right = np.triu_indices(nodes, 1)
    weights = np.where(line_of[left, right] > 0, 1.0, -1.0)
    return Problem(nodes, weights=np.column_stack([left, right, weights]), id=stem(path))


def _uncommented_lines(path: AnyPath) -> Iterator[tuple[int, str]]:
    # Quiet, as only comments hold words.
    return ((number, line) for number, line in filled_lines(path, quiet=True) if not line.startswith(("c", "C")))


def _two_numbers(line: str, path: AnyPath, number: int, *, expected: str, after_words: int = 0) -> list[int]:
    """Return the two whole numbers that end the line. `expected` describes them for the error."""
    words = line.split()[after_words:]
    are_numbers = all(word.isdecimal() and len(word) <= _MOST_DIGITS for word in words)
    if len(words) != 2 or not are_numbers:
        raise InputError(f"expected {expected}, found {line[:30]!r}", path, number)
    return [int(word) for word in words]
