"""Where machine code is kept, also if the package is read-only."""

from __future__ import annotations

import getpass
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from coref_opt.kernels.source import fingerprint

_PACKAGE = Path(__file__).parents[1]


class MissingError(Exception):
    """No machine code for arguments of these types is in memory."""

    def __init__(self, signature: Any) -> None:
        self.signature = signature


def folder_for(function: Callable[..., Any]) -> Path | None:
    """Name a kernel's folder after its source alone, so that installations can share it. It may not exist yet."""
    place = root()
    digest = hashlib.sha256((fingerprint(function) + _compiler()).encode()).hexdigest()
    return None if place is None else place / f"{function.__name__}-{digest[:16]}"


@cache
def _compiler() -> str:
    return sys.implementation.cache_tag + Path(__file__).with_name("machine_code.py").read_text(encoding="utf-8")


@cache
def root() -> Path | None:
    """Return the folder for all kernels, in the first place that can be written."""
    for place in _places():
        folder = place / "coref-opt-kernels"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def _places() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield _PACKAGE / "__pycache__"
    with suppress(RuntimeError):  # No home folder.
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "coref-opt"
    with suppress(OSError, KeyError):
        user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
        # Not `gettempdir`, which workers point at a folder that goes when they do.
        private = Path(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp") / f"coref-opt-{user}"
        private.mkdir(mode=0o700, exist_ok=True)
        # The cache is code: never load it from a folder that someone else has prepared.
        if not hasattr(os, "getuid") or private.lstat().st_uid == user:
            yield private
