"""CP-Lib instances (Sørensen and Letchford 2024): n, then the upper triangle of weights, row by row."""

from __future__ import annotations

import math
from array import array
from itertools import islice

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath, filled_lines, first_line, stem
from coref_opt.problem.problem import Problem

MAX_NODES = 10_000


def is_cplib(path: AnyPath) -> bool:
    """Tell whether the file starts as a CP-Lib instance does, and not as a table of four numbers a row."""
    words = first_line(path)[1].split()
    if not words[0].isdecimal() or not all(math.isfinite(_number(word)) for word in words):
        return False
    return [len(line.split()) for _, line in islice(filled_lines(path, quiet=True), 2)] != [4, 4]


def has_weights(path: AnyPath) -> bool:
    """Tell an instance from a file that only starts with a number, such as a version or a year."""
    words = [word for _, line in islice(filled_lines(path, quiet=True), 2) for word in line.split(None, 2)]
    return _number(words[0]) > 1 and len(words) > 1 and math.isfinite(_number(words[1]))


def read_cplib(path: AnyPath) -> Problem:
    """Read an instance. Its published value is the sum of the positive weights less our cost."""
    numbers = array("d")
    nodes = expected = last = 0
    for last, line in filled_lines(path):
        for word in line.split():
            numbers.append(_number(word))
            if not math.isfinite(numbers[-1]):
                raise InputError(f"expected a weight, found {word[:30]!r}", path, last)
        nodes = int(numbers[0])
        expected = nodes * (nodes - 1) // 2
        if nodes > MAX_NODES:
            raise InputError(f"a CP-Lib instance may have {MAX_NODES:,} nodes, not {nodes:,}", path, last)
        if len(numbers) - 1 > expected:
            raise InputError(f"{nodes} nodes have {expected} weights, but more follow", path, last)
    if len(numbers) - 1 < expected:
        raise InputError(f"{nodes} nodes have {expected} weights, but only {len(numbers) - 1} follow", path, last)
    rows = np.column_stack([*np.triu_indices(nodes, 1), numbers[1:]])
    try:
        return Problem(nodes, weights=rows[rows[:, 2] != 0], id=stem(path))
    except InputError as error:
        raise InputError(error.cause, path) from None


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return math.nan
