"""Finding the input files, and telling from its content what each one is.

A file that the user *names* is meant as input, so a likeness will do, and its reader says what is wrong with it. A file
that is *found* in a folder may be anything, so its kind must be evident.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable
from enum import Enum
from pathlib import Path

from coref_opt.answers.label_table import is_label_table
from coref_opt.corpus.files import corpus_format
from coref_opt.corpus.folders import files_below, is_named_like_a_corpus, warn_of_passed_over
from coref_opt.corpus.json.layouts import USUAL
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.jsonlines import first_object, has_near_start, starts_json
from coref_opt.plumbing.textfile import AnyPath, first_line
from coref_opt.problem.cplib import has_weights, is_cplib
from coref_opt.problem.pace import is_pace
from coref_opt.score_tables.advice import is_wide_enough, unknown_header
from coref_opt.score_tables.header import is_bare_edge_list, is_score_table, names_mentions
from coref_opt.tabular.columns import Columns
from coref_opt.tabular.frames import is_parquet
from coref_opt.tabular.header import likeliest_header

_EXPECTED = "a problem file, a CP-Lib file, a PACE graph, a corpus or a table of scores"
_PROBLEM_FIELD = r'"(pairs|weights)"\s*:|"mentions"\s*:\s*\d'


class Kind(Enum):
    PROBLEMS = "problems"
    CORPUS = "corpus"
    SCORES = "scores"


def find_inputs(
    paths: Iterable[AnyPath], is_no_input: Callable[[Path], bool], columns: Columns | None = None
) -> dict[Path, Kind]:
    """Return each input file, once, with its kind. Other files in a folder are passed over and named."""
    kinds = {}
    seen = set()
    for path in map(Path, paths):
        found = _search(path, is_no_input, columns) if path.is_dir() else {path: _kind_of_named(path, columns)}
        for file, kind in found.items():
            if file.resolve() in seen:
                warn("is given twice, and read once", file)
            else:
                seen.add(file.resolve())
                kinds[file] = kind
    return kinds


def is_table_of_scores(file: Path, columns: Columns | None = None) -> bool:
    """Tell a table of scores from a file of problems, where the user names one or the other."""
    return (is_parquet(file) or not _is_json(file)) and _kind_of_named(file, columns) is Kind.SCORES


def scored_files(path: Path, columns: Columns | None = None) -> dict[Path, Kind]:
    """Return the problem files and tables of one system, or nothing if `path` is its output."""
    if path.is_dir():
        files = (file for file in files_below(path) if file.is_file() and kind_of_found(file, columns))
        kinds = {file: _kind_in_system(file, columns) for file in files}
    else:
        kinds = {path: _kind_in_system(path, columns)} if path.is_file() else {}
    if Kind.CORPUS not in kinds.values():
        return kinds
    if set(kinds.values()) != {Kind.CORPUS}:
        raise InputError("this folder holds both scores and a corpus, but each input is one system", path)
    return {}


def _kind_in_system(file: Path, columns: Columns | None) -> Kind:
    """Tell a system's scores from its output. Any output counts as a corpus here, even clusters without their text."""
    if is_label_table(file, columns):
        return Kind.CORPUS
    kind = _evident_kind(file, columns)
    if is_parquet(file) or not _is_json(file):
        return kind or (Kind.SCORES if is_score_table(file, columns) else Kind.CORPUS)
    if kind is not Kind.PROBLEMS:
        return Kind.CORPUS
    is_given_back_with_clusters = any(field in USUAL for field in first_object(file))
    return Kind.CORPUS if is_given_back_with_clusters else Kind.PROBLEMS


def _search(folder: Path, is_no_input: Callable[[Path], bool], columns: Columns | None) -> dict[Path, Kind]:
    kinds = {file: kind_of_found(file, columns) for file in files_below(folder) if not is_no_input(file)}
    if not any(kinds.values()):
        raise InputError(f"no file in this folder is {_EXPECTED}", folder)
    warn_of_passed_over([file for file, kind in kinds.items() if not kind], folder)
    return {file: kind for file, kind in kinds.items() if kind}


def kind_of_found(file: Path, columns: Columns | None = None) -> Kind | None:
    """Tell the kind of a file in a folder. A broken input is refused: without it the figures would change."""
    if is_named_like_a_corpus(file):
        return _kind_of_named(file, columns)
    try:
        return _evident_kind(file, columns) if file.is_file() else None
    except InputError as error:
        if isinstance(error.__context__, EOFError | zlib.error | OSError):  # damaged gzip, or unreadable
            raise
        return None


def _kind_of_named(file: Path, columns: Columns | None) -> Kind:
    """Tell the kind of a file that is meant as input, or refuse it."""
    if file.exists() and not file.is_file():
        raise InputError("is a pipe or a device, but inputs are read more than once: save it to a file", file)
    if kind := _evident_kind(file, columns):
        return kind
    if is_label_table(file, columns):
        raise InputError(
            (
                "this table has clusters, and no scores: "
                "give it with --gold if it is the key, or with compare's --answers if it is a system's output"
            ),
            file,
        )
    if is_parquet(file):
        return Kind.SCORES
    number, start = first_line(file)
    if not starts_json(start) and is_bare_edge_list(file):
        cause = "a list of edges needs a header that says what its numbers are, as in i,j,weight or i,j,probability"
        raise InputError(cause, file, number)
    if starts_json(start) or is_cplib(file):
        return Kind.PROBLEMS
    if is_score_table(file, columns):
        return Kind.SCORES
    header = likeliest_header(file)
    if header is not None and is_wide_enough(header):
        raise unknown_header(header, columns or {})
    has_cells = any(delimiter in start[:200] for delimiter in ",;\t")
    advice = "; a table's header is like id1,id2,probability or i,j,logit" if has_cells else ""
    raise InputError(f"expected {_EXPECTED}, found {start[:30]!r}{advice}", file, number)


def _evident_kind(file: Path, columns: Columns | None) -> Kind | None:
    """Return None for what only looks a little like an input, as a file of statistics or of metadata does."""
    if is_parquet(file):
        return Kind.SCORES if names_mentions(file, columns) else None
    if is_pace(file) or _is_evidently_cplib(file) or _starts_with_problem(file):
        return Kind.PROBLEMS
    if corpus_format(file):
        return Kind.CORPUS
    return Kind.SCORES if names_mentions(file, columns) else None


def _is_evidently_cplib(file: Path) -> bool:
    return is_cplib(file) and has_weights(file) and not is_bare_edge_list(file)


def _is_json(file: Path) -> bool:
    _, start = first_line(file)
    return starts_json(start)


def _starts_with_problem(file: Path) -> bool:
    """Tell whether the first object has pairs or weights, or else a number of mentions beside any list."""
    if not _is_json(file):
        return False
    try:
        fields = first_object(file)
    except InputError:
        return has_near_start(file, _PROBLEM_FIELD)
    if "doc_key" in fields:  # Only corpora have it.
        return False
    lists = {name for name, value in fields.items() if isinstance(value, list)}
    if isinstance(fields.get("mentions"), int):
        return bool(lists)
    return "pairs" in lists or "weights" in lists
