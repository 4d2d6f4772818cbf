"""Reading a file of JSON objects."""

from __future__ import annotations

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from coref_opt.errors import InputError
from coref_opt.textfile import MAX_LINE_CHARACTERS, AnyPath, first_line, read_lines

_TOKEN = re.compile(r"\S")


def starts_json(line: str) -> bool:
    """Tell from a file's first line that is not blank whether it is meant as an object or a list of them."""
    return re.match(r"\{|\[\s*(\{|$)", line.strip()) is not None


def read_objects(path: AnyPath) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object of JSON Lines, or of one JSON list, with the number of its first line."""
    _, start = first_line(path)
    return _read_list(path) if start.startswith("[") else _read_one_by_one(path)


def _read_one_by_one(path: AnyPath) -> Iterator[tuple[int, dict[str, Any]]]:
    """An object may run over several lines, as long as only its own `{` stands in the first column."""
    pending: list[str] = []
    first = size = 0
    for number, line in read_lines(path):
        if pending and line.startswith("{"):
            yield first, _parse(pending, path, first)
            pending = []
        if pending:
            pending.append(line)
            size += len(line) + 1
            if size > MAX_LINE_CHARACTERS:
                raise InputError(f"the object is longer than {MAX_LINE_CHARACTERS:,} characters", path, first)
        elif not line.strip():
            continue
        elif not line.lstrip().startswith("{"):
            raise InputError(f"expected a JSON object, found {line.strip()[:30]!r}", path, number)
        elif line.rstrip().endswith("}"):
            yield number, _parse([line], path, number)
        else:
            pending, first, size = [line], number, len(line)
    if pending:
        yield first, _parse(pending, path, first)


def _read_list(path: AnyPath) -> Iterator[tuple[int, dict[str, Any]]]:
    """Read what `json.dump` makes of a list of objects."""
    text = _whole_text(path)
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    line, counted = 1, 0
    at = _next_token(text, text.index("[") + 1)
    while not text.startswith("]", at):
        line, counted = line + text.count("\n", counted, at), at
        if not text.startswith("{", at):
            raise InputError(f"expected a JSON object, found {text[at : at + 30]!r}", path, line)
        with _naming_faults(path, 1, line):
            fields, at = decoder.raw_decode(text, at)
            at = _next_token(text, at)
            if not text.startswith((",", "]"), at):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
        yield line, fields
        at = _next_token(text, at + text.startswith(",", at))
    if (at := _next_token(text, at + 1)) < len(text):
        raise InputError("not valid JSON: more follows the list", path, text.count("\n", 0, at) + 1)


def _whole_text(path: AnyPath) -> str:
    text = io.StringIO()
    for number, line in read_lines(path):
        text.write(f"{line}\n")
        if text.tell() > MAX_LINE_CHARACTERS:
            cause = f"the list is longer than {MAX_LINE_CHARACTERS:,} characters: write one object a line"
            raise InputError(cause, path, number)
    return text.getvalue().rstrip()


def _next_token(text: str, start: int) -> int:
    token = _TOKEN.search(text, start)
    return token.start() if token else len(text)


def _parse(lines: list[str], path: AnyPath, first: int) -> dict[str, Any]:
    with _naming_faults(path, first, first):
        parsed: dict[str, Any] = json.loads("\n".join(lines).rstrip(), object_pairs_hook=_without_repeats)
    return parsed


@contextmanager
def _naming_faults(path: AnyPath, text_line: int, object_line: int) -> Iterator[None]:
    """Place a fault in the file, given the lines on which the parsed text and the object begin."""
    try:
        yield
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(cause, path, text_line + error.lineno - 1) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path, object_line) from None
    except ValueError as error:
        raise InputError(str(error), path, object_line) from None


def _without_repeats(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    unique = dict(fields)
    if len(unique) < len(fields):
        [(name, _)] = Counter(name for name, _ in fields).most_common(1)
        raise ValueError(f"the field {name!r} is given twice")
    return unique
