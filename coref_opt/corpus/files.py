"""Reading and writing corpora, whatever their format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from coref_opt.corpus.conll2012.reader import read_conll2012
from coref_opt.corpus.conll2012.writer import conll2012_lines
from coref_opt.corpus.conllu.reader import read_conllu
from coref_opt.corpus.conllu.writer import conllu_lines
from coref_opt.corpus.detection import detect_format
from coref_opt.corpus.document import Document
from coref_opt.corpus.e2e.reader import read_e2e
from coref_opt.corpus.e2e.writer import e2e_lines, fields_not_read
from coref_opt.corpus.losses import Losses
from coref_opt.errors import InputError, warn
from coref_opt.textfile import AnyPath, read_lines, write_whole

_MAX_FILES_NAMED = 20
_TITLES = {"conllu": "CoNLL-U", "conll": "CoNLL-2012", "jsonlines": "jsonlines"}
_WRITERS = {"conllu": conllu_lines, "conll": conll2012_lines, "jsonlines": e2e_lines}
_FORMAT_OF_ENDING = {
    "conllu": "conllu",
    "conll": "conll",
    ".jsonlines": "jsonlines",
    ".jsonl": "jsonlines",
    ".json": "jsonlines",
}


def read_corpus(*paths: AnyPath, predicted: bool = False) -> Iterator[Document]:
    """Yield the documents of CoNLL-U, CoNLL-2012 and jsonlines files, and of folders of such files.

    With `predicted`, a jsonlines document's entities are its `predicted_clusters`, if it has them.
    """
    places: dict[str, str] = {}
    for path in paths:
        for document in _read_folder(path, predicted) if Path(path).is_dir() else _read_file(path, predicted):
            source = document.source
            assert source is not None
            if document.id in places:
                cause = f"duplicate document id {document.id!r}, first seen in {places[document.id]}"
                raise InputError(cause, source.path, source.line)
            places[document.id] = f"{source.path}, line {source.line}"
            yield document


def write_corpus(documents: Iterable[Document], path: AnyPath, *, format: str | None = None) -> None:
    """Write the documents to one file, and warn of whatever its format cannot hold.

    `format` is `conllu`, `conll` or `jsonlines`. By default the file's extension tells it, or else the format
    that the first document was read from.
    """
    if format is not None and format not in _WRITERS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(_WRITERS)}")
    remaining = iter(documents)
    first = next(remaining, None)
    if first is None:
        raise InputError("there is no document to write", path)
    chosen = format or _format_of_name(path) or (first.source.format if first.source else "conllu")
    losses = Losses()

    def noting_unread_fields() -> Iterator[Document]:
        for document in chain([first], remaining):
            if chosen != "jsonlines":
                losses.leave_out({f"the field {name}": True for name in fields_not_read(document)})
            yield document

    with write_whole(path) as file:
        file.writelines(f"{line}\n" for line in _WRITERS[chosen](noting_unread_fields(), losses))
    losses.report(_TITLES[chosen], path)


def corpus_format(path: AnyPath) -> str | None:
    """Tell from its content whether a file is `conllu`, `conll` or `jsonlines`. Anything else gives None."""
    try:
        return detect_format(path) if Path(path).is_file() else None
    except InputError:
        return None


def _format_of_name(path: AnyPath) -> str | None:
    name = Path(path).name.lower().removesuffix(".gz")
    return next((format for ending, format in _FORMAT_OF_ENDING.items() if name.endswith(ending)), None)


def _read_file(path: AnyPath, predicted: bool) -> Iterator[Document]:
    if Path(path).exists() and not Path(path).is_file():
        raise InputError("not a regular file; save the corpus to a file first", path)
    match detect_format(path):
        case "conllu":
            documents = read_conllu(path)
        case "conll":
            documents = read_conll2012(path)
        case "jsonlines":
            documents = read_e2e(path, predicted=predicted)
        case _:
            raise _not_a_corpus(path)
    first = next(documents, None)
    if first is None:
        raise InputError("the file holds no document", path)
    yield first
    yield from documents


def _not_a_corpus(path: AnyPath) -> InputError:
    for number, line in read_lines(path):
        if line.strip():
            expected = "CoNLL-U, CoNLL-2012 after #begin document, or jsonlines with sentences"
            return InputError(f"not a corpus file: expected {expected}", path, number)
    return InputError("the file is empty", path)


def _read_folder(folder: AnyPath, predicted: bool) -> Iterator[Document]:
    files = list(files_below(Path(folder), frozenset()))
    # A file that is named like a corpus and is none is broken: to pass it over would change the scores.
    others = [file for file in files if not is_named_like_a_corpus(file) and not corpus_format(file)]
    if len(others) == len(files):
        raise InputError("the folder holds no corpus file", folder)
    if others:
        names = ", ".join(str(file.relative_to(folder)) for file in others[:_MAX_FILES_NAMED])
        rest = f" and {len(others) - _MAX_FILES_NAMED:,} more" if len(others) > _MAX_FILES_NAMED else ""
        warn(f"passed over what is not a corpus file: {names}{rest}", folder)
    for file in sorted(set(files) - set(others)):
        yield from _read_file(file, predicted)


def is_named_like_a_corpus(file: Path) -> bool:
    return file.name.lower().removesuffix(".gz").endswith(("conllu", "conll"))


def files_below(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    """Yield all files but hidden ones, following links except in a circle."""
    real = folder.resolve()
    if real in ancestors:
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", folder) from None
    for entry in entries:
        if not entry.name.startswith("."):
            yield from files_below(entry, ancestors | {real}) if entry.is_dir() else [entry]
