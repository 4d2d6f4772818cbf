"""Reading and writing corpora, whatever their format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from coref_opt.corpus import booknlp, marked_text
from coref_opt.corpus.conll2012.reader import read_conll2012
from coref_opt.corpus.conll2012.writer import conll2012_lines
from coref_opt.corpus.conllu.reader import read_conllu
from coref_opt.corpus.conllu.writer import conllu_lines
from coref_opt.corpus.detection import detect_format
from coref_opt.corpus.document import Document
from coref_opt.corpus.folders import files_below, is_named_like_a_corpus, warn_of_passed_over
from coref_opt.corpus.json.reader import read_json
from coref_opt.corpus.json.writer import e2e_lines, note_fields_not_read
from coref_opt.corpus.losses import Losses
from coref_opt.plumbing.errors import InputError, check_choice
from coref_opt.plumbing.textfile import AnyPath, first_line
from coref_opt.plumbing.writing import write_whole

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
    """Yield the documents of CoNLL-U, CoNLL-2012 and JSON files, of other systems' output, and of folders of these.

    `paths` are read in turn, one `Document` at a time, and folders are searched downward. Format, encoding and gzip
    are told from the content. With `predicted`, a jsonlines document's entities are its `predicted_clusters`, if it
    has them. A broken file or a repeated document id raises `InputError` once the reading gets there.
    """
    places: dict[str, str] = {}
    for path in paths:
        for document in _read_folder(Path(path), predicted) if Path(path).is_dir() else _read_file(path, predicted):
            source = document.source
            assert source is not None
            if predicted and document.id in places and not source.is_named:
                # A system may give each text a folder, with files that are all called the same.
                document = replace(document, id=f"{Path(source.path).parent.name}/{document.id}")
            if document.id in places:
                cause = f"duplicate document id {document.id!r}, first seen in {places[document.id]}"
                raise InputError(cause, source.path, source.line)
            places[document.id] = f"{source.path}, line {source.line}"
            yield document


def write_corpus(documents: Iterable[Document], path: AnyPath, *, format: str | None = None) -> None:
    """Write `documents` to the one file `path`, and warn of whatever its format cannot hold.

    The file is UTF-8, and gzipped if it is named `.gz`. An earlier one stays until all is written.

    `format` is `conllu`, `conll` or `jsonlines`. By default the file's extension tells it, or else the format
    that the first document was read from.
    """
    if format is not None:
        check_choice("format", format, _WRITERS)
    remaining = iter(documents)
    first = next(remaining, None)
    if first is None:
        raise InputError("there is no document to write", path)
    own = first.source.format if first.source and first.source.format in _WRITERS else "conllu"
    chosen = format or _format_of_name(path) or own
    losses = Losses()

    def noting_unread_fields() -> Iterator[Document]:
        for document in chain([first], remaining):
            if chosen != "jsonlines":
                note_fields_not_read(document, losses)
            yield document

    with write_whole(path) as file:
        file.writelines(f"{line}\n" for line in _WRITERS[chosen](noting_unread_fields(), losses))
    losses.report(_TITLES[chosen], path)


def corpus_format(path: AnyPath) -> str | None:
    """Tell a corpus file's format from its content. Anything else gives None."""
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
            documents = read_json(path, predicted=predicted)
        case booknlp.FORMAT:
            documents = booknlp.read_booknlp(path)
        case marked_text.FORMAT:
            documents = marked_text.read_marked_text(path)
        case _:
            expected = "CoNLL-U, CoNLL-2012, JSON with a text and clusters, BookNLP's entities, or text with marks"
            number, start = first_line(path)
            raise InputError(f"not a corpus file: expected {expected}, found {start[:40]!r}", path, number)
    first = next(documents, None)
    if first is None:
        raise InputError("the file holds no document", path)
    yield first
    yield from documents


def _read_folder(folder: Path, predicted: bool) -> Iterator[Document]:
    is_corpus = {file: is_named_like_a_corpus(file) or corpus_format(file) for file in files_below(folder)}
    if not any(is_corpus.values()):
        raise InputError("the folder holds no corpus file", folder)
    books = [booknlp.tokens_file(file) for file, format in is_corpus.items() if format == booknlp.FORMAT]
    beside = {*books, *(book.with_suffix(ending) for book in books for ending in booknlp.OTHER_ENDINGS)}
    warn_of_passed_over([file for file in is_corpus if not is_corpus[file] and file not in beside], folder)
    for file in filter(is_corpus.get, is_corpus):
        yield from _read_file(file, predicted)
