"""Compiling kernels with numba: once per installation, with a notice, also where the package is read-only."""

from __future__ import annotations

import getpass
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_OWN_IMPORT = re.compile(r"^from (coref_opt[\w.]*) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code on disk."""
    folder = _cache_folder(function.__module__)
    # numba reads this setting while it decorates, so users' own kernels are not affected.
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(Function, numba.njit(cache=folder is not None, no_cfunc_wrapper=True)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. Without an entry from Python it compiles faster."""
    return cast(Function, numba.extending.register_jitable(no_cfunc_wrapper=True, _nrt=True)(function))


def inlined(function: Function) -> Function:
    """Like `inner`, for a function with one caller and many callees, which each level would compile again."""
    return cast(Function, numba.njit(inline="always")(function))


def in_place(function: Function) -> Function:
    """Like `inner`, for a function that neither makes nor returns an array.

    It needs no reference counts, which would otherwise take most of the time of a short call.
    """
    return cast(Function, numba.extending.register_jitable(no_cfunc_wrapper=True, _nrt=False)(function))


@contextmanager
def first_use(module: str, name: str) -> Iterator[None]:
    """Wrap a first call into `module`. Of processes that start together, one compiles and the others wait."""
    folder = _cache_folder(module)
    if folder is None or (folder / f"{name}.ready").exists():
        yield
        return
    from filelock import FileLock

    with FileLock(folder / "lock"):
        yield
    (folder / f"{name}.ready").touch()


@cache
def _cache_folder(module: str) -> Path | None:
    """Name the folder after the source, as numba itself misses a change to a callee in another file."""
    modules, digest = [module], hashlib.sha256()
    for name in modules:
        source = Path(sys.modules[name].__file__ or "").read_text(encoding="utf-8")
        digest.update(source.encode())
        imported = dict.fromkeys(_OWN_IMPORT.findall(source))
        modules += [name for name in imported if name not in modules]
    for root in _cache_roots():
        with suppress(OSError):
            folder = root / f"kernels-{digest.hexdigest()[:12]}"
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def _cache_roots() -> Iterator[Path]:
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR)
    yield Path(__file__).parent / "__pycache__"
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


class _Notice(event.Listener):  # type: ignore[misc]
    """Tells the user why the first run pauses."""

    is_given = False

    def on_start(self, started: Any) -> None:
        function = getattr(started.data["dispatcher"], "py_func", None)
        if not self.is_given and getattr(function, "__module__", "").startswith("coref_opt."):
            self.is_given = True
            print("Compiling kernels for this installation, once; up to a minute.", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        """The notice needs no end."""


event.register("numba:compile", _Notice())
