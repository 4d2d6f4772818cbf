"""Finding the input files, and telling from its content what each one is."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Iterable
from enum import Enum
from itertools import filterfalse
from pathlib import Path

from coref_opt.corpus.files import corpus_format, files_below, is_named_like_a_corpus
from coref_opt.errors import InputError, warn
from coref_opt.inputs.score_tables import is_score_table
from coref_opt.jsonlines import read_objects
from coref_opt.problem.cplib import is_cplib
from coref_opt.textfile import AnyPath, read_lines

_EXPECTED = "a problem file, a CP-Lib file, a corpus or a table of scores"
_PROBLEM_FIELD = re.compile(r'"(pairs|weights)"\s*:|"mentions"\s*:\s*\d')
_NAMES_SHOWN = 10


class Kind(Enum):
    PROBLEMS = "problems"
    CORPUS = "corpus"
    SCORES = "scores"


def find_inputs(paths: Iterable[AnyPath], is_no_input: Callable[[Path], bool]) -> dict[Path, Kind]:
    """Return each input file, once, with its kind. Other files in a folder are passed over and named."""
    found: dict[Path, tuple[Path, Kind]] = {}
    for path in map(Path, paths):
        for file, kind in _search(path, is_no_input) if path.is_dir() else [(path, _kind_of_named(path))]:
            if file.resolve() in found:
                warn("is given twice, and read once", file)
            found.setdefault(file.resolve(), (file, kind))
    return dict(found.values())


def _search(folder: Path, is_no_input: Callable[[Path], bool]) -> list[tuple[Path, Kind]]:
    inputs, passed_over = [], []
    for file in filterfalse(is_no_input, files_below(folder, frozenset())):
        if kind := _kind_of_found(file):
            inputs.append((file, kind))
        else:
            passed_over.append(str(file.relative_to(folder)))
    if not inputs:
        raise InputError(f"no file in this folder is {_EXPECTED}", folder)
    for start in range(0, len(passed_over), _NAMES_SHOWN):
        warn(f"passed over {', '.join(passed_over[start : start + _NAMES_SHOWN])}", folder)
    return inputs


def _kind_of_found(file: Path) -> Kind | None:
    """Tell the kind of a file in a folder. A broken input is refused: without it the figures would change."""
    if is_named_like_a_corpus(file):
        return _kind_of_named(file)
    try:
        return _kind_of(file) if file.is_file() else None
    except InputError as error:
        if isinstance(error.__context__, EOFError | zlib.error | OSError):  # damaged gzip, or unreadable
            raise
        return None


def _kind_of_named(file: Path) -> Kind:
    if file.exists() and not file.is_file():
        raise InputError("is a pipe or a device, but inputs are read more than once: save it to a file", file)
    if kind := _kind_of(file):
        return kind
    number, first_line = _first_line(file)
    if not first_line:
        raise InputError("the file is empty", file)
    if first_line.startswith("{"):
        return Kind.PROBLEMS  # whose reader will say what is wrong
    raise InputError(f"expected {_EXPECTED}, found {first_line[:30]!r}", file, number)


def _kind_of(file: Path) -> Kind | None:
    _, first_line = _first_line(file)
    if is_cplib(first_line) or (first_line.startswith("{") and _starts_with_problem(file, first_line)):
        return Kind.PROBLEMS
    if corpus_format(file):
        return Kind.CORPUS
    return Kind.SCORES if is_score_table(file) else None


def _starts_with_problem(file: Path, first_line: str) -> bool:
    try:
        _, fields = next(read_objects(file))
    except InputError:
        return _PROBLEM_FIELD.search(first_line) is not None
    if "doc_key" in fields:
        return False
    return "pairs" in fields or "weights" in fields or isinstance(fields.get("mentions"), int)


def _first_line(file: Path) -> tuple[int, str]:
    return next(((number, line.strip()) for number, line in read_lines(file) if line.strip()), (0, ""))
