"""Reading a file of JSON objects."""

from __future__ import annotations

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeAlias

import msgspec

from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import MAX_LINE_CHARACTERS, AnyPath, first_line, read_lines

_Lines: TypeAlias = Iterator[tuple[int, str]]

_MAX_LINES_SEARCHED = 10_000
_FILLED = re.compile(r"\S")


def starts_json(line: str) -> bool:
    """Tell from a file's first line that is not blank whether it is meant as an object or a list of them."""
    return re.match(r"\{|\[\s*(\{|$)", line.strip()) is not None


def has_near_start(path: AnyPath, pattern: str) -> bool:
    """Search the first lines for a regular expression, to tell what JSON that does not parse was meant as."""
    return any(re.search(pattern, line) for _, line in islice(read_lines(path, quiet=True), _MAX_LINES_SEARCHED))


def read_objects(path: AnyPath, *, quiet: bool = False) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object of JSON Lines, or of one JSON list, with the number of its first line."""
    _, start = first_line(path)
    read = _read_list if start.startswith("[") else _read_one_by_one
    return read(read_lines(path, quiet=quiet), path)


def first_object(path: AnyPath) -> dict[str, Any]:
    """Return the fields of the first object, quietly, to tell what kind of file this is. An empty list has none."""
    _, fields = next(read_objects(path, quiet=True), (0, {}))
    return fields


def _read_one_by_one(lines: _Lines, path: AnyPath) -> Iterator[tuple[int, dict[str, Any]]]:
    """An object may run over several lines, as long as only its own `{` stands in the first column."""
    pending: list[str] = []
    first = size = 0
    for number, line in lines:
        if pending and line.startswith("{"):
            yield from _parse_all("\n".join(pending), path, first)
            pending = []
        if pending:
            pending.append(line)
            size += len(line) + 1
            if size > MAX_LINE_CHARACTERS:
                raise InputError(f"the object is longer than {MAX_LINE_CHARACTERS:,} characters", path, first)
        elif not line.strip():
            continue
        elif line.rstrip().endswith("}") or not line.lstrip().startswith("{"):
            yield from _parse_all(line, path, number)
        else:
            pending, first, size = [line], number, len(line)
    if pending:
        yield from _parse_all("\n".join(pending), path, first)


def _read_list(lines: _Lines, path: AnyPath) -> Iterator[tuple[int, dict[str, Any]]]:
    """Read what `json.dump` makes of a list of objects."""
    text = _whole_text(lines, path)
    # msgspec only finds the items. What it refuses of Python's JSON is masked by text of the same length.
    plain = text.replace(b"NaN", b"0.0").replace(b"Infinity", b"0.000000").replace(rb"\ud", rb"\u0")
    try:
        items = msgspec.json.decode(plain, type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        with _naming_faults(path, 1):
            json.loads(text.rstrip())  # Unlike msgspec, this names line and column.
        raise InputError(f"not valid JSON: {error}", path) from None
    line, start, stop = 1, 0, plain.index(b"[") + 1
    for item in items:
        previous, start = start, plain.index(item, stop)
        line, stop = line + plain.count(b"\n", previous, start), start + len(item)
        yield from _parse_all(text[start:stop].decode(), path, line)


def _whole_text(lines: _Lines, path: AnyPath) -> bytes:
    text, size = io.BytesIO(), 0
    for number, line in lines:
        text.write(f"{line}\n".encode())
        if (size := size + len(line) + 1) > MAX_LINE_CHARACTERS:
            cause = f"the list is longer than {MAX_LINE_CHARACTERS:,} characters: write one object a line"
            raise InputError(cause, path, number)
    return text.getvalue()


def _parse_all(text: str, path: AnyPath, first: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """Parse a text that begins on the line `first`. A loop of `json.dump` puts nothing between its objects."""
    decoder, text = json.JSONDecoder(object_pairs_hook=_without_repeats), text.rstrip()
    line, start, stop = first, 0, 0
    while found := _FILLED.search(text, stop):
        line, start = line + text.count("\n", start, found.start()), found.start()
        if found[0] != "{":
            fault = "not valid JSON: Extra data, " if stop else ""
            raise InputError(f"{fault}expected a JSON object, found {text[start : start + 30]!r}", path, line)
        with _naming_faults(path, first):
            fields, stop = decoder.raw_decode(text, start)
        yield line, fields


@contextmanager
def _naming_faults(path: AnyPath, line: int) -> Iterator[None]:
    """Report the faults of a JSON text that begins on this line of the file."""
    try:
        yield
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(cause, path, line + error.lineno - 1) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path, line) from None
    except ValueError as error:
        raise InputError(str(error), path, line) from None


def _without_repeats(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    unique = dict(fields)
    if len(unique) < len(fields):
        [(name, _)] = Counter(name for name, _ in fields).most_common(1)
        raise ValueError(f"the field {name!r} is given twice")
    return unique
