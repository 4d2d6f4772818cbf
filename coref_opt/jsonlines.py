"""Reading a file of JSON objects."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from coref_opt.errors import InputError
from coref_opt.textfile import MAX_LINE_CHARACTERS, AnyPath, read_lines


def read_objects(path: AnyPath) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object with the number of its first line.

    An object may run over several lines, as long as only its own `{` stands in the first column.
    """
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


def _parse(lines: list[str], path: AnyPath, first: int) -> dict[str, Any]:
    try:
        parsed: dict[str, Any] = json.loads("\n".join(lines).rstrip(), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(cause, path, first + error.lineno - 1) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path, first) from None
    except ValueError as error:
        raise InputError(str(error), path, first) from None
    return parsed


def _without_repeats(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    unique = dict(fields)
    if len(unique) < len(fields):
        [(name, _)] = Counter(name for name, _ in fields).most_common(1)
        raise ValueError(f"the field {name!r} is given twice")
    return unique
