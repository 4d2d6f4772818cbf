"""Searching a folder, for corpora and for every other kind of input."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from coref_opt.errors import InputError, warn

_NAMES_A_WARNING = 10


def files_below(folder: Path, ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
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


def is_named_like_a_corpus(file: Path) -> bool:
    """Such a file is broken if it is no corpus, and to pass it over would change the scores."""
    return file.name.lower().removesuffix(".gz").endswith(("conllu", "conll"))


def warn_of_passed_over(files: Sequence[Path], folder: Path) -> None:
    """Name every one of the files."""
    names = [str(file.relative_to(folder)) for file in files]
    for start in range(0, len(names), _NAMES_A_WARNING):
        warn(f"passed over {', '.join(names[start : start + _NAMES_A_WARNING])}", folder)
