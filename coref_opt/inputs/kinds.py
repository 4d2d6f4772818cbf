"""Finding the input files, and telling from its content what each one is."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable
from enum import Enum
from itertools import filterfalse
from pathlib import Path

from coref_opt.corpus.files import corpus_format
from coref_opt.corpus.folders import files_below, is_named_like_a_corpus, warn_of_passed_over
from coref_opt.corpus.json.layouts import USUAL
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.jsonlines import first_object, has_near_start, starts_json
from coref_opt.plumbing.textfile import AnyPath, first_line
from coref_opt.problem.cplib import has_weights, is_cplib
from coref_opt.problem.pace import is_pace
from coref_opt.score_tables.header import is_bare_edge_list, is_score_table, names_mentions

_EXPECTED = "a problem file, a CP-Lib file, a PACE graph, a corpus or a table of scores"
_PROBLEM_FIELD = r'"(pairs|weights)"\s*:|"mentions"\s*:\s*\d'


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


def scored_files(path: Path) -> dict[Path, Kind]:
    """Return the problem files and tables of one system, or nothing if `path` is its output."""
    files = [file for file in (files_below(path) if path.is_dir() else [path]) if file.is_file()]
    kinds = {file: kind for file in files if (kind := _kind_in_system(file, is_named=file == path))}
    if Kind.CORPUS not in kinds.values():
        return kinds
    if set(kinds.values()) != {Kind.CORPUS}:
        raise InputError("this folder holds both scores and a corpus, but each input is one system", path)
    return {}


def _kind_in_system(file: Path, is_named: bool) -> Kind | None:
    """Clusters without their text count as a corpus here, also where they stand in a problem that is given back."""
    if not is_named and not kind_of_found(file):
        return None
    kind = _evident_kind(file)
    if not starts_json(first_line(file)[1]):
        return kind or (Kind.SCORES if is_score_table(file) else Kind.CORPUS)
    is_problem = kind is Kind.PROBLEMS and not set(USUAL) & first_object(file).keys()
    return kind if is_problem else Kind.CORPUS


def _search(folder: Path, is_no_input: Callable[[Path], bool]) -> list[tuple[Path, Kind]]:
    kinds = {file: kind_of_found(file) for file in filterfalse(is_no_input, files_below(folder))}
    if not any(kinds.values()):
        raise InputError(f"no file in this folder is {_EXPECTED}", folder)
    warn_of_passed_over([file for file, kind in kinds.items() if not kind], folder)
    return [(file, kind) for file, kind in kinds.items() if kind]


def kind_of_found(file: Path) -> Kind | None:
    """Tell the kind of a file in a folder. A broken input is refused: without it the figures would change."""
    if is_named_like_a_corpus(file):
        return _kind_of_named(file)
    try:
        return _evident_kind(file) if file.is_file() else None
    except InputError as error:
        if isinstance(error.__context__, EOFError | zlib.error | OSError):  # damaged gzip, or unreadable
            raise
        return None


def _kind_of_named(file: Path) -> Kind:
    """Tell the kind of a file that is meant as input. A likeness will do: its reader says what is wrong."""
    if file.exists() and not file.is_file():
        raise InputError("is a pipe or a device, but inputs are read more than once: save it to a file", file)
    if kind := _evident_kind(file):
        return kind
    number, start = first_line(file)
    if not starts_json(start) and is_bare_edge_list(file):
        cause = "a list of edges needs a header that says what its numbers are, as in i,j,weight or i,j,probability"
        raise InputError(cause, file, number)
    if starts_json(start) or is_cplib(file):
        return Kind.PROBLEMS
    if is_score_table(file):
        return Kind.SCORES
    advice = "; a table's header is like id1,id2,probability or i,j,logit" if set(start[:200]) & set(",;\t") else ""
    raise InputError(f"expected {_EXPECTED}, found {start[:30]!r}{advice}", file, number)


def _evident_kind(file: Path) -> Kind | None:
    """Return None for what only looks a little like an input, as a file of statistics or of metadata does."""
    is_instance = is_pace(file) or (is_cplib(file) and has_weights(file) and not is_bare_edge_list(file))
    if is_instance or _starts_with_problem(file):
        return Kind.PROBLEMS
    if corpus_format(file):
        return Kind.CORPUS
    return Kind.SCORES if names_mentions(file) else None


def _starts_with_problem(file: Path) -> bool:
    if not starts_json(first_line(file)[1]):
        return False
    try:
        fields = first_object(file)
    except InputError:
        return has_near_start(file, _PROBLEM_FIELD)
    lists = {name for name, value in fields.items() if isinstance(value, list)}
    has_size = isinstance(fields.get("mentions"), int)
    return "doc_key" not in fields and bool(lists if has_size else lists & {"pairs", "weights"})
