"""CP-Lib instances (Sørensen and Letchford 2024): n, then the upper triangle of weights, row by row."""

from __future__ import annotations

import math
from array import array
from itertools import islice

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath, filled_lines, first_line, stem
from coref_opt.problem.arrays import Floats
from coref_opt.problem.problem import Problem

MAX_NODES = 10_000


def is_cplib(path: AnyPath) -> bool:
    """Tell whether the file starts as a CP-Lib instance does, and not as a table of four numbers a row."""
    _, line = first_line(path)
    words = line.split()
    if not words[0].isdecimal() or not all(map(_is_number, words)):
        return False
    widths = [len(line.split()) for line in _first_two_lines(path)]
    return widths != [4, 4]


def has_weights(path: AnyPath) -> bool:
    """Tell an instance from a file that only starts with a number, such as a version or a year."""
    words = [word for line in _first_two_lines(path) for word in line.split(maxsplit=2)]
    has_pairs = _number(words[0]) > 1
    return has_pairs and len(words) > 1 and _is_number(words[1])


def read_cplib(path: AnyPath) -> Problem:
    """Read an instance. Its published value is the sum of the positive weights less our cost."""
    nodes, weights = _nodes_and_weights(path)
    left, right = np.triu_indices(nodes, 1)
    rows = np.column_stack([left, right, weights])
    try:
        return Problem(nodes, weights=rows[weights != 0], id=stem(path))
    except InputError as error:
        raise InputError(error.cause, path) from None


def _nodes_and_weights(path: AnyPath) -> tuple[int, Floats]:
    """Return the first number, and the others, which must be one for each pair. Lines may break anywhere."""
    numbers = array("d")
    nodes = 0
    pairs = 0
    line_number = 0
    for line_number, line in filled_lines(path):
        for word in line.split():
            number = _number(word)
            if not math.isfinite(number):
                raise InputError(f"expected a weight, found {word[:30]!r}", path, line_number)
            numbers.append(number)
        # These are checked after each line, so that a file that is too large is refused before it is read.
        nodes = int(numbers[0])
        pairs = nodes * (nodes - 1) // 2
        if nodes > MAX_NODES:
            raise InputError(f"a CP-Lib instance may have {MAX_NODES:,} nodes, not {nodes:,}", path, line_number)
        if len(numbers) - 1 > pairs:
            raise InputError(f"{nodes} nodes have {pairs} weights, but more follow", path, line_number)
    weights = np.asarray(numbers)[1:]
    if len(weights) < pairs:
        raise InputError(f"{nodes} nodes have {pairs} weights, but only {len(weights)} follow", path, line_number)
    return nodes, weights


def _first_two_lines(path: AnyPath) -> list[str]:
    return [line for _, line in islice(filled_lines(path, quiet=True), 2)]


def _is_number(word: str) -> bool:
    return math.isfinite(_number(word))


def _number(word: str) -> float:
    """Return the word's value, or NaN if it is no number."""
    try:
        return float(word)
    except ValueError:
        return math.nan
