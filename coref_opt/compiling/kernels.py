"""The decorators of kernels, and the choice between plain Python and machine code.

The choice is made once for each call from Python. A kernel runs as machine code if that is cached. Otherwise it runs
as plain Python, until the process has spent its budget of seconds that way. From then on the process compiles.
"""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, update_wrapper
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from coref_opt.compiling import clock
from coref_opt.compiling.cache import KernelCache
from coref_opt.plumbing.errors import check_choice

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")

SWITCH = "COREF_OPT_COMPILE"

_PLAIN_BUDGET = 6.0  # seconds of CPU
_MOST_PLAIN_CELLS = 300_000  # A single call on larger arrays could use up the budget.
_TOLERATED_SHARE = 0.1  # of a time limit that is reached, spent in plain Python
_IS_JIT_DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


class _Callee(NamedTuple):
    name: Callable[..., Any]  # what a kernel's source calls
    body: Callable[..., Any]
    makes_arrays: bool


_callees: list[_Callee] = []


def kernel(function: Function) -> Function:
    """Mark a function that Python calls. Other kernels may call it too."""
    marked = Kernel(function)
    _callees.append(_Callee(marked, function, makes_arrays=True))
    return cast(Function, marked)


def inner(function: Function) -> Function:
    """Mark a function that only kernels call."""
    _callees.append(_Callee(function, function, makes_arrays=True))
    return function


def in_place(function: Function) -> Function:
    """Like `inner`, for a function that neither makes nor returns an array.

    It needs no reference counts, which would otherwise take most of the time of a short call.
    """
    _callees.append(_Callee(function, function, makes_arrays=False))
    return function


class _Thread(threading.local):
    mode: str | None = None  # overrides the switch
    may_repeat = False  # whether the work at hand can be given up and done again
    is_in_plain_kernel = False
    plain_seconds = 0.0


_thread = _Thread()


class Kernel:
    """A function that runs as machine code or as plain Python, with the same result."""

    plain_budget = _PLAIN_BUDGET  # what is left of it, for all kernels together

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._function = function
        self.machine_code: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if _thread.is_in_plain_kernel:
            return self._function(*arguments, **keywords)
        mode = _mode()
        if mode == "never":
            return self._run_plain(arguments, keywords, math.inf)
        if self.machine_code is None:
            if mode == "auto" and not self._is_cached and _is_worth_running_plain(arguments):
                return self._run_on_budget(arguments, keywords)
            self.machine_code = self._hand_to_numba()
        return self.machine_code(*arguments, **keywords)

    def _run_on_budget(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        start = time.thread_time()
        value = self._run_plain(arguments, keywords, Kernel.plain_budget if _thread.may_repeat else math.inf)
        Kernel.plain_budget -= time.thread_time() - start
        return value

    def _run_plain(self, arguments: tuple[Any, ...], keywords: dict[str, Any], most_seconds: float) -> Any:
        """A kernel that outlasts `most_seconds` finds its deadline past, and so does the rest of the attempt."""
        start = clock.now()
        _thread.is_in_plain_kernel = True
        try:
            # Machine code wraps around in silence, too.
            with clock.cutoff_in(most_seconds), np.errstate(over="ignore"):
                return _unboxed(self._function(*arguments, **keywords))
        finally:
            _thread.is_in_plain_kernel = False
            _thread.plain_seconds += clock.now() - start

    @cached_property
    def _is_cached(self) -> bool:
        with clock.paused():
            return KernelCache(self._function).is_filled()

    def _hand_to_numba(self) -> Callable[..., Any]:
        with clock.paused():
            from coref_opt.compiling.machine_code import allow_calls, machine_code

            for callee in _callees:
                allow_calls(*callee)
            return machine_code(self._function, KernelCache(self._function))


def _is_worth_running_plain(arguments: tuple[Any, ...]) -> bool:
    if _cells_in(arguments) > _MOST_PLAIN_CELLS:
        Kernel.plain_budget = 0
    return Kernel.plain_budget > 0


def _cells_in(value: Any) -> int:
    if isinstance(value, tuple | list):
        return sum(map(_cells_in, value))
    return value.size if isinstance(value, np.ndarray) else 0


def _unboxed(value: Any) -> Any:
    """Turn NumPy's scalars into Python's, which is what machine code returns."""
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "_make"):  # a named tuple
        return value._make(map(_unboxed, value))
    if isinstance(value, tuple | list):
        return type(value)(map(_unboxed, value))
    return value


def is_switched_off() -> bool:
    return _mode() == "never"


@contextmanager
def compiling(mode: str) -> Iterator[None]:
    """Override the switch in this thread, unless it is switched off."""
    before = _thread.mode
    _thread.mode = "never" if is_switched_off() else mode
    try:
        yield
    finally:
        _thread.mode = before


def _mode() -> str:
    if _thread.mode is not None:
        return _thread.mode
    mode = os.environ.get(SWITCH) or "auto"
    check_choice(f"value of {SWITCH}", mode, ("auto", "always", "never"))
    return "never" if _IS_JIT_DISABLED else mode


class Timing(NamedTuple):
    seconds: float
    plain_seconds: float  # those of them that kernels spent as plain Python

    @property
    def uncompiled(self) -> bool:
        return self.plain_seconds > 0


def timed(attempt: Callable[[float], Value], time_limit: float, *, may_repeat: bool) -> tuple[Value, Timing]:
    """Call `attempt` with a deadline. If plain Python was too slow for it, call it again with machine code."""
    start = clock.now()
    plain_before = _thread.plain_seconds
    value, timing, was_cut_off = _attempt_once(attempt, time_limit, may_repeat)
    lost_to_plain = timing.seconds >= time_limit and timing.plain_seconds > _TOLERATED_SHARE * time_limit > 0
    if may_repeat and _mode() == "auto" and (was_cut_off or lost_to_plain):
        Kernel.plain_budget = 0
        # The first attempt does not count, also for a user's solver that has called one of ours.
        clock.set_back_to(start)
        _thread.plain_seconds = plain_before
        value, timing, _ = _attempt_once(attempt, time_limit, may_repeat)
    return value, timing


def _attempt_once(attempt: Callable[[float], Value], time_limit: float, may_repeat: bool) -> tuple[Value, Timing, bool]:
    """Return the attempt's value, its times, and whether it was cut off because the budget ran out."""
    start = clock.now()
    plain_before = _thread.plain_seconds
    outer_may_repeat = _thread.may_repeat
    _thread.may_repeat = may_repeat
    try:
        value = attempt(start + time_limit)
    except SystemError as error:  # This is how numba reports a Ctrl-C that comes while a kernel returns.
        if _was_interrupted(error):
            raise KeyboardInterrupt from None
        raise
    finally:
        _thread.may_repeat = outer_may_repeat
        was_cut_off = clock.lift_cutoff()
    return value, Timing(clock.now() - start, _thread.plain_seconds - plain_before), was_cut_off


def _was_interrupted(error: BaseException | None) -> bool:
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)
