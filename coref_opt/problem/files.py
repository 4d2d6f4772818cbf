"""Problem files: JSON Lines of our own, CP-Lib instances and PACE graphs."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np

from coref_opt.plumbing.collector import collector_paused
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.jsonlines import read_objects
from coref_opt.plumbing.textfile import AnyPath, stem
from coref_opt.plumbing.writing import write_whole
from coref_opt.problem.arrays import Floats
from coref_opt.problem.cplib import is_cplib, read_cplib
from coref_opt.problem.pace import is_pace, read_pace
from coref_opt.problem.problem import KEYWORDS, Problem, check_pricing, check_version
from coref_opt.problem.scores import Scores

FIELDS = tuple(name for name in KEYWORDS if name not in ("objective", "threshold"))

_ROWS_AT_A_TIME = 2**13
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def read_problems(path: AnyPath, *, objective: str | None = None, threshold: float = 0.5) -> Iterator[Problem]:
    """Yield the problems of a problem file, a CP-Lib file or a PACE graph, one in memory at a time.

    `path` may be gzipped. Each problem is priced by `objective` and `threshold`, as in `Problem`; without an
    objective, by its own default. A bad line raises `InputError` when it is reached.
    """
    check_pricing(objective, threshold)
    if is_cplib(path):
        return iter([read_cplib(path).with_objective(objective, threshold)])
    if is_pace(path):
        return iter([read_pace(path).with_objective(objective, threshold)])
    return _read_json_problems(path, objective, threshold)


def write_problems(problems: Iterable[Problem], path: AnyPath) -> None:
    """Write `problems` as a problem file, gzipped if `path` ends in `.gz`. Objective and threshold are not stored."""
    seen: set[str] = set()
    with write_whole(path) as file:
        for problem in problems:
            if problem.id and problem.id in seen:
                raise InputError(f"duplicate id {problem.id!r}: the file could not be read back", path)
            seen.add(problem.id)
            file.write(problem_line(problem))


def problem_line(problem: Problem) -> str:
    """Return the problem as a line of a problem file."""
    rows = _encoded_rows(problem.scores)
    fields = {name: value if value is rows else _encoded(value) for name, value in problem.fields_with(rows).items()}
    return msgspec.json.encode(fields).decode() + "\n"


def _encoded(value: object) -> msgspec.Raw:
    return msgspec.Raw(_ENCODER.encode(value))


def _encoded_rows(scores: Scores) -> msgspec.Raw:
    """Return the very text that `json` gives, since digests of it are stored, but several times as fast."""
    pieces = []
    with collector_paused():
        for start in range(0, len(scores.values), _ROWS_AT_A_TIME):
            some = slice(start, start + _ROWS_AT_A_TIME)
            columns = (scores.left[some].tolist(), scores.right[some].tolist(), _as_in_json(scores.values[some]))
            without_brackets = msgspec.json.encode(list(zip(*columns, strict=True)))[1:-1]
            pieces.append(without_brackets)
    return msgspec.Raw(b"[%b]" % b",".join(pieces))


def _as_in_json(numbers: Floats) -> list[Any]:
    """Spell out what msgspec would write otherwise: infinity, and numbers with an exponent."""
    values: list[Any] = numbers.tolist()
    sizes = np.abs(numbers)
    is_tiny = (sizes > 0) & (sizes < 1e-4)
    for at in np.flatnonzero(is_tiny | (sizes >= 1e16)).tolist():
        values[at] = msgspec.Raw(repr(values[at]).replace("inf", "Infinity"))
    return values


def first_default_objective(path: AnyPath) -> str | None:
    """Return the objective that suits the file's first problem, passing over weights, without making the problem."""
    if is_cplib(path) or is_pace(path):
        return None
    for _, fields in read_objects(path, quiet=True):
        if fields.get("weights") is None:
            return str(fields.get("default_objective") or "positive")
    return None


def _read_json_problems(path: AnyPath, objective: str | None, threshold: float) -> Iterator[Problem]:
    """Yield a problem for each JSON object. Those without an id are named "file", "file-2" and so on by position."""
    line_of: dict[str, int] = {}  # by id
    for line, fields in read_objects(path):
        default_id = f"{stem(path)}-{len(line_of) + 1}" if line_of else stem(path)
        try:
            problem = Problem(**_keywords(fields, default_id), objective=objective, threshold=threshold)
        except InputError as error:
            raise InputError(error.cause, path, line) from None
        first_line = line_of.setdefault(problem.id, line)
        if first_line != line:
            raise InputError(f"duplicate id {problem.id!r}, first used on line {first_line}", path, line)
        yield problem
    if not line_of:
        raise InputError("the list is empty", path)


def _keywords(fields: dict[str, Any], default_id: str) -> dict[str, Any]:
    """Return an object's fields as keywords of `Problem`. A field that is null counts as left out."""
    keywords = {name: value for name, value in fields.items() if value is not None}
    # In a file of another version, the version is the cause to name, not its new fields.
    check_version(keywords.get("version", 1))
    for name in fields:
        if name not in FIELDS:
            raise InputError(f"unknown field {name!r}: the fields are {', '.join(FIELDS)}")
    if "mentions" not in keywords:
        raise InputError("the field 'mentions' is missing")

    given_id = keywords.get("id", "")
    if given_id == "":
        keywords["id"] = default_id
    elif type(given_id) is int:
        keywords["id"] = str(given_id)
    return keywords
