"""Searching a folder, for corpora and for every other kind of input."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from coref_opt.plumbing.errors import InputError, warn

_NAMES_A_WARNING = 10
# The CoNLL-2012 release has a document with gold and with automatic syntax, and each also without its words.
_VERSIONS = ("gold_conll", "auto_conll", "gold_skel", "auto_skel")
_VERSIONED = re.compile(rf"(.+)\.(?:v[0-9]+_)?({'|'.join(_VERSIONS)})(?:\.gz)?")


def files_below(folder: Path) -> list[Path]:
    """Return all files but hidden ones, and of a CoNLL-2012 document's versions only the best."""
    files = list(_walk(folder, frozenset()))
    versions = {
        file: (file.with_name(match[1]), _VERSIONS.index(match[2]))
        for file in files
        if (match := _VERSIONED.fullmatch(file.name))
    }
    best = dict(sorted(versions.values(), reverse=True))
    lesser = {file for file, (document, rank) in versions.items() if rank > best[document]}
    if lesser:
        cause = "gold_conll is read before auto_conll, and both before skel; to read other versions, name their files"
        warn(
            (
                "passed over other versions of the same documents, "
                f"such as {min(lesser).name} ({len(lesser):,} in all): {cause}"
            ),
            folder,
        )
    return [file for file in files if file not in lesser]


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    """Follow links, except in a circle."""
    real = folder.resolve()
    if real in ancestors:
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", folder) from None
    for entry in entries:
        if not entry.name.startswith("."):
            yield from _walk(entry, ancestors | {real}) if entry.is_dir() else [entry]


def is_named_like_a_corpus(file: Path) -> bool:
    """Such a file is broken if it is no corpus, and to pass it over would change the scores."""
    return file.name.lower().removesuffix(".gz").endswith(("conllu", "conll"))


def warn_of_passed_over(files: Sequence[Path], folder: Path) -> None:
    """Name every one of the files."""
    names = [str(file.relative_to(folder)) for file in files]
    for start in range(0, len(names), _NAMES_A_WARNING):
        warn(f"passed over {', '.join(names[start : start + _NAMES_A_WARNING])}", folder)
