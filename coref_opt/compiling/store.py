"""Where machine code is kept, also if the package is read-only."""

from __future__ import annotations

import getpass
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

from coref_opt.compiling.source import fingerprint

_PACKAGE = Path(__file__).parents[1]


class MissingError(Exception):
    """No machine code for arguments of these types is in memory."""

    def __init__(self, signature: Any) -> None:
        self.signature = signature


class Store:
    """A kernel's files, in a folder that is named after its source alone, so that installations can share it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        digest = hashlib.sha256((fingerprint(function) + _compiler()).encode()).hexdigest()
        name, (read_only, writable) = f"{function.__name__}-{digest[:16]}", roots()
        self._own = None if writable is None else writable / name
        self._folders = [root / name for root in (*read_only, writable) if root is not None]

    def exists(self) -> bool:
        return any(map(os.path.isdir, self._folders))

    def read(self, name: str) -> bytes | None:
        for folder in self._folders:
            with suppress(OSError):
                return (folder / name).read_bytes()
        return None

    def locked(self, *, waits: bool = True) -> AbstractContextManager[Any]:
        """Keep other processes from compiling the kernel. Raise `TimeoutError` if one does, and this will not wait."""
        from filelock import FileLock

        if self._own is None:
            return nullcontext()
        return FileLock(self._own.with_suffix(".lock"), is_singleton=True).acquire(blocking=waits)

    def write(self, name: str, content: bytes) -> None:
        """Call this under the lock."""
        if self._own is not None:
            with suppress(OSError):  # A full disk only costs the next process its time.
                self._own.mkdir(exist_ok=True)
                (self._own / "unfinished").write_bytes(content)
                (self._own / "unfinished").replace(self._own / name)


@cache
def roots() -> tuple[list[Path], Path | None]:
    """Return the folders that an image may have filled but that cannot be written, and the first one that can."""
    read_only: list[Path] = []
    for root in (place / "coref-opt-kernels" for place in _places()):
        with suppress(OSError):
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()
            return read_only, root
        read_only.append(root)
    return read_only, None


@cache
def _compiler() -> str:
    return sys.implementation.cache_tag + Path(__file__).with_name("machine_code.py").read_text(encoding="utf-8")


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
