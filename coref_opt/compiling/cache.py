"""The folders in which numba keeps machine code.

numba notices a change to a kernel's own file, but not to a function or a constant in another. So each kernel's folder
is named by a digest of all the source files that go into it.
"""

from __future__ import annotations

import getpass
import glob
import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[1]
_COMPILER = Path(__file__).with_name("machine_code.py")
_IMPORT = re.compile(r"^from coref_opt\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_INDEX_FILES = "*.nbi"
_INDEX_AND_CODE_FILES = "*.nb[ic]"


class KernelCache:
    """One kernel's files. A user writes only to a folder of their own, but reads those that others have filled."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__name__}-{source_digest(Path(function.__code__.co_filename))}"
        _, writable = roots()
        self._own = None if writable is None else writable / f"{self._name}-{_user()}"

    def is_filled(self) -> bool:
        return bool(self._filled_folders())

    def open(self) -> Path | None:
        """Return the folder for numba to use. A new one starts with copies of what is already compiled elsewhere."""
        filled = self._filled_folders()
        if self._own is None:
            return filled[0] if filled else None
        if filled and self._own not in filled:
            with suppress(OSError), self.locked():
                for file in filled[0].glob(_INDEX_AND_CODE_FILES):
                    shutil.copyfile(file, self._own / file.name)
        return self._own

    def locked(self) -> AbstractContextManager[Any]:
        """Let one process compile the kernel, while others that need it wait."""
        from filelock import FileLock

        return nullcontext() if self._own is None else FileLock(self._own / "lock")

    def discard(self) -> None:
        if self._own is not None:
            for file in self._own.glob(_INDEX_AND_CODE_FILES):
                file.unlink()

    def _filled_folders(self) -> list[Path]:
        read_only, writable = roots()
        folders = []
        for root in filter(None, [*read_only, writable]):
            # Unlike `Path.glob`, this passes over every folder that may not be read.
            for index in glob.glob(f"{self._name}-*/{_INDEX_FILES}", root_dir=root):  # noqa: PTH207
                if os.access(root / index, os.R_OK):
                    folders.append((root / index).parent)
        return folders


@cache
def source_digest(file: Path) -> str:
    """Digest a source file and, in turn, each of our modules that it imports at its top."""
    source = file.read_text(encoding="utf-8")
    imported = [source_digest(module) for module in _imported_by(source)]
    parts = [sys.implementation.cache_tag, _COMPILER.read_text(encoding="utf-8"), source, *imported]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _imported_by(source: str) -> Iterator[Path]:
    """`from a.b import c` reads the file a/b.py or, if a/b is a package, a/b/c.py."""
    for module, names in _IMPORT.findall(source):
        path = _PACKAGE.joinpath(*module.split("."))
        if path.is_dir():
            files = [path / f"{name}.py" for name in re.findall(r"\w+", names)]
        else:
            files = [path.with_suffix(".py")]
        yield from filter(Path.is_file, files)


@cache
def roots() -> tuple[list[Path], Path | None]:
    """Return the folders that an image may have filled but that cannot be written, and the first one that can."""
    read_only: list[Path] = []
    for place in _places():
        root = place / "coref-opt-kernels"
        with suppress(OSError):
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()
            return read_only, root
        read_only.append(root)
    return read_only, None


def _places() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield _PACKAGE / "__pycache__"
    with suppress(RuntimeError):  # No home folder.
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "coref-opt"
    with suppress(OSError, KeyError):
        # Not `gettempdir`, which workers point at a folder that goes when they do.
        temporary = Path(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp")
        private = temporary / f"coref-opt-{_user()}"
        private.mkdir(mode=0o700, exist_ok=True)
        # The cache is code: never load it from a folder that someone else has prepared.
        if not hasattr(os, "getuid") or private.lstat().st_uid == _user():
            yield private


def _user() -> int | str:
    return os.getuid() if hasattr(os, "getuid") else getpass.getuser()
