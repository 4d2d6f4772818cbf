"""Recognising an input by its content."""

from __future__ import annotations

import hashlib
from pathlib import Path

from coref_opt.corpus.folders import files_below
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath


def digest(path: AnyPath) -> str:
    """Return the SHA-256 of a file, or of the digests of the files below a folder that are not hidden."""
    if Path(path).is_dir():
        parts = [digest(file) for file in files_below(Path(path)) if file.is_file()]
        return hashlib.sha256("".join(parts).encode()).hexdigest()
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", path) from None
