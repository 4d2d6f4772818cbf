"""CP-Lib instances (Sørensen and Letchford 2024): n, then the upper triangle of weights, row by row."""

from __future__ import annotations

import math
from array import array

import numpy as np

from coref_opt.errors import InputError
from coref_opt.problem.problem import Problem
from coref_opt.textfile import AnyPath, read_lines, stem

MAX_NODES = 10_000


def is_cplib(first_line: str) -> bool:
    """Tell from a file's first line that is not blank whether the file is a CP-Lib instance."""
    words = first_line.split()
    return bool(words) and words[0].isdecimal() and all(math.isfinite(_number(word)) for word in words)


def read_cplib(path: AnyPath) -> Problem:
    """Read an instance. Its published value is the sum of the positive weights less our cost."""
    numbers = array("d")
    nodes = expected = last = 0
    for last, line in read_lines(path):
        for word in line.split():
            numbers.append(_number(word))
            if not math.isfinite(numbers[-1]):
                raise InputError(f"expected a weight, found {word[:30]!r}", path, last)
        if not numbers:
            continue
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
