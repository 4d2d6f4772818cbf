"""Compiling a kernel with numba, into numba's own cache. No other module imports numba."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.extending import overload

from coref_opt.compiling import clock
from coref_opt.compiling.cache import KernelCache
from coref_opt.plumbing.collector import collector_paused

_folder_of: dict[Callable[..., Any], Path] = {}


def machine_code(function: Callable[..., Any], files: KernelCache) -> Callable[..., Any]:
    """Return the function as numba runs it. For each new mix of argument types, it loads or compiles first."""
    dispatcher = _dispatcher(function, files.open())
    load_or_compile = dispatcher.compile

    def compile_with_care(signature: Any) -> Any:
        with (
            clock.paused(),
            files.locked(),
            collector_paused(),
            event.install_listener("numba:compile", _Notice()),
            heeding_lost_interrupts(),
        ):
            # A damaged file may raise anything. A fault in the kernel itself is raised again below.
            with suppress(Exception):
                return load_or_compile(signature)
            files.discard()
            # If the code was compiled but could not be saved, numba now returns it from memory.
            return load_or_compile(signature)

    dispatcher.compile = compile_with_care
    return dispatcher  # type: ignore[no-any-return]


@cache
def allow_calls(name: Callable[..., Any], body: Callable[..., Any], makes_arrays: bool) -> None:
    """Let machine code call `name`, by compiling `body` into the caller. The options are `register_jitable`'s."""
    # A call hands over each field of each array one by one, which would outweigh the work of a short function.
    options = {"_nrt": makes_arrays, "forceinline": not makes_arrays}
    overload(name, jit_options=options, strict=False)(lambda *arguments, **keywords: body)


@contextmanager
def heeding_lost_interrupts() -> Iterator[None]:
    """LLVM calls back into Python, where a Ctrl-C cannot be raised and would only be printed. Raise it afterwards."""
    usual_hook = sys.unraisablehook
    interrupts = []

    def note_interrupt(unraisable: Any) -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            interrupts.append(unraisable)
        else:
            usual_hook(unraisable)

    if threading.current_thread() is not threading.main_thread():  # Only that one gets signals.
        yield
        return
    sys.unraisablehook = note_interrupt
    try:
        yield
    finally:
        sys.unraisablehook = usual_hook
        if interrupts:
            raise KeyboardInterrupt


def _dispatcher(function: Callable[..., Any], folder: Path | None) -> Any:
    if folder is None:
        return numba.njit(function, no_cfunc_wrapper=True)
    _folder_of[function] = folder
    # numba reads this setting only here, so the user's own numba functions stay where they are.
    before = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{Locator.__name__}"
    try:
        return numba.njit(function, no_cfunc_wrapper=True, cache=True)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = before


class Locator:
    """Tells numba a kernel's folder, by the protocol of NUMBA_CACHE_LOCATOR_CLASSES."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_file: str) -> Locator:
        return cls(_folder_of[function])

    def get_cache_path(self) -> str:
        return str(self._folder)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(exist_ok=True)

    def get_source_stamp(self) -> str:
        """The folder's name already stands for the source."""
        return ""

    def get_disambiguator(self) -> str:
        return "checked" if numba.config.BOUNDSCHECK else "unchecked"


class _Notice(event.Listener):  # type: ignore[misc]
    """numba tells its listeners when it compiles, but not when it loads."""

    def on_start(self, started: Any) -> None:
        _give_notice()

    def on_end(self, ended: Any) -> None:
        pass


@cache
def _give_notice() -> None:
    print("Compiling kernels for this installation, once; this can take a minute or two.", file=sys.stderr, flush=True)


def _ask_python_if_past(deadline: float) -> bool:
    with numba.objmode(answer="boolean"):
        answer = bool(clock.is_past(deadline))
    return answer  # noqa: RET504 (numba allows no return within the block)


class _PauseClock(event.Listener, threading.local):  # type: ignore[misc]
    """numba compiles the `objmode` block above in each process, when a running kernel first reaches it."""

    def __init__(self) -> None:
        self._starts: list[float] = []

    def on_start(self, started: Any) -> None:
        self._starts.append(clock.now())

    def on_end(self, ended: Any) -> None:
        if self._starts:
            clock.set_back_to(self._starts.pop())


event.register("numba:compiler_lock", _PauseClock())
allow_calls(clock.is_past, _ask_python_if_past, makes_arrays=False)
