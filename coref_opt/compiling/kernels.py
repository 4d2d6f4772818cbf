"""Kernels: functions that run as plain Python until compiling them pays, and as machine code from then on."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, update_wrapper
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from coref_opt.compiling.source import Role, mark, rebuilt
from coref_opt.compiling.store import MissingError, Store
from coref_opt.plumbing.errors import check_choice

if TYPE_CHECKING:
    from coref_opt.compiling.machine_code import MachineCode

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")

SWITCH = "COREF_OPT_COMPILE"

_PATIENCE = 3.0  # seconds of CPU that a process spends in plain kernels before it compiles
_MOST_CELLS = 1_000_000  # Arguments with more would use up that patience anyway.
_LOOPS_BETWEEN_CLOCK_READS = 500
_TOLERATED_SHARE = 0.1  # of a time limit that is reached, spent in plain kernels
_IS_JIT_DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


def kernel(function: Function) -> Function:
    """Mark a function that Python calls. It may change nothing but the arrays in its arguments."""
    return cast(Function, Kernel(inner(function)))


def inner(function: Function) -> Function:
    """Mark a function that only kernels call. Without an entry from Python it compiles faster."""
    return mark(function, Role.INNER)


def in_place(function: Function) -> Function:
    """Like `inner`, for a function that neither makes nor returns an array.

    It needs no reference counts, which would otherwise take most of the time of a short call.
    """
    return mark(function, Role.IN_PLACE)


def in_python(function: Function) -> Function:
    """Mark a function of no arguments that returns a float, and that machine code calls back into Python for."""
    return mark(function, Role.IN_PYTHON)


@dataclass
class Timing:
    """The times of one attempt."""

    may_repeat: bool
    seconds: float = 0.0
    left_out: float = 0.0  # seconds of loading and compiling
    plain: float = 0.0  # seconds in plain kernels
    uncompiled: bool = False


class _Thread(threading.local):
    mode: str | None = None  # overrides the switch
    timing: Timing | None = None
    give_up_at = 0.0
    loops = 0


class _TooSlowError(Exception):
    """A plain kernel has used up the patience."""


class _Restart(BaseException):
    """Compiling has spoilt the timing of an attempt. No solver's handler may catch this."""


_thread = _Thread()


def is_switched_off() -> bool:
    return _mode() == "never"


@contextmanager
def compiling(mode: str) -> Iterator[None]:
    """Override the switch in this thread.

    There are two more modes: "stored" never compiles, and "shared" leaves a kernel to a process that is compiling it.
    """
    before, _thread.mode = _thread.mode, "never" if is_switched_off() else mode
    try:
        yield
    finally:
        _thread.mode = before


def timed(attempt: Callable[[float], Value], time_limit: float, *, may_repeat: bool) -> tuple[Value, Timing]:
    """Call `attempt` with a deadline. Repeat it if it had to compile, or if plain kernels made it miss the deadline."""
    outer, first_start = _thread.timing, time.perf_counter()
    while True:
        timing = _thread.timing = Timing(may_repeat)
        start = time.perf_counter()
        try:
            value = attempt(start + time_limit)
        except _Restart:
            continue
        except SystemError as error:  # This is how numba reports a Ctrl-C that comes while a kernel returns.
            if _was_interrupted(error):
                raise KeyboardInterrupt from None
            raise
        finally:
            _thread.timing = outer
        end = time.perf_counter()
        is_late = may_repeat and end - start >= time_limit
        if not (is_late and timing.plain > _TOLERATED_SHARE * time_limit > 0 and _mode() == "auto"):
            break
        Kernel.patience = 0
    timing.seconds = max(end - start - timing.left_out, time_limit if is_late else 0.0)
    if outer is not None:  # A user's solver has called one of ours.
        outer.left_out += end - first_start - timing.seconds
        outer.uncompiled |= timing.uncompiled
    return value, timing


class Kernel:
    """Runs machine code if there is some in memory or on disk, else plain Python while the patience lasts."""

    patience = _PATIENCE  # what is left of it, for all kernels together

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._function = function
        self.machine_code: MachineCode | None = None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        mode, start = _mode(), time.perf_counter()
        if mode != "never" and (self.machine_code is not None or self._store.exists()):
            machine_code = self._with_numba()
            try:
                return machine_code.run(*arguments, **keywords)
            except MissingError as missing:
                is_loaded = machine_code.load(missing.signature)
            _leave_out_since(start)
            if is_loaded:
                return machine_code.run(*arguments, **keywords)
        if mode == "shared":
            with suppress(TimeoutError), self._store.locked(waits=False):
                return self._compile_and_run(arguments, keywords)
        if mode in ("never", "stored", "shared"):
            return self._run_plain(arguments, keywords, np.inf)
        arrays = list(_arrays_in((*arguments, *keywords.values())))
        if mode == "auto" and Kernel.patience > 0 and sum(array.size for array in arrays) <= _MOST_CELLS:
            originals = [(array, array.copy()) for array in arrays if array.flags.writeable]
            try:
                return self._run_plain(arguments, keywords, Kernel.patience)
            except _TooSlowError:
                for array, original in originals:
                    array[...] = original
        Kernel.patience = 0  # From here on, times can be compared.
        return self._compile_and_run(arguments, keywords)

    def _compile_and_run(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        start, machine_code = time.perf_counter(), self._with_numba()
        try:
            return machine_code.run(*arguments, **keywords)
        except MissingError as missing:
            signature = missing.signature
        machine_code.build(signature)
        if _thread.timing is not None and _thread.timing.may_repeat:
            raise _Restart
        _leave_out_since(start)
        return machine_code.run(*arguments, **keywords)

    def _run_plain(self, arguments: tuple[Any, ...], keywords: dict[str, Any], patience: float) -> Any:
        start, cpu_start = time.perf_counter(), time.thread_time()
        _thread.give_up_at = cpu_start + patience
        try:
            with np.errstate(over="ignore"):  # Machine code wraps around in silence, too.
                return _unboxed(self._plain(*arguments, **keywords))
        finally:
            if patience < np.inf:
                Kernel.patience -= time.thread_time() - cpu_start
            if _thread.timing is not None:
                _thread.timing.plain += time.perf_counter() - start
                _thread.timing.uncompiled = True

    @cached_property
    def _plain(self) -> Callable[..., Any]:
        return _watched(self._function)

    @cached_property
    def _store(self) -> Store:
        return Store(self._function)

    def _with_numba(self) -> MachineCode:
        if self.machine_code is None:
            from coref_opt.compiling.machine_code import MachineCode

            self.machine_code = MachineCode(self._function, self._store)
        return self.machine_code


def _was_interrupted(error: BaseException | None) -> bool:
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)


def _mode() -> str:
    if _thread.mode is not None:
        return _thread.mode
    mode = os.environ.get(SWITCH) or "auto"
    check_choice(f"value of {SWITCH}", mode, ("auto", "always", "never"))
    return "never" if _IS_JIT_DISABLED else mode


def _leave_out_since(start: float) -> None:
    if _thread.timing is not None:
        _thread.timing.left_out += time.perf_counter() - start


def _watched(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a copy of `function` and its callees that looks at the patience as its loops begin."""
    return rebuilt(function, _watched, range=_watched_range)


def _watched_range(*limits: int) -> range:
    _thread.loops += 1
    if _thread.loops % _LOOPS_BETWEEN_CLOCK_READS == 0 and time.thread_time() > _thread.give_up_at:
        raise _TooSlowError
    return range(*limits)


def _arrays_in(value: Any) -> Iterator[np.ndarray[Any, Any]]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _arrays_in(item)


def _unboxed(value: Any) -> Any:
    """Turn NumPy's scalars into Python's, which is what machine code returns."""
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))(map(_unboxed, value))
    return value.item() if isinstance(value, np.generic) else value
