"""The clock that times solvers, and that their deadlines refer to.

It stands still while machine code is compiled or loaded, so that neither counts as solving. Each thread has its own.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Clock(threading.local):
    left_out = 0.0  # seconds by which it is behind real time
    cutoff = math.inf  # From this time on, every deadline counts as past.


_clock = _Clock()


def now() -> float:
    return time.perf_counter() - _clock.left_out


def is_past(deadline: float) -> bool:
    """Tell whether the deadline has come.

    Kernels may call this too. Machine code then calls back into Python, which lets Ctrl-C and other threads through.
    """
    return now() >= min(deadline, _clock.cutoff)


def seconds_left(deadline: float) -> float:
    return min(deadline, _clock.cutoff) - now()


@contextmanager
def cutoff_in(seconds: float) -> Iterator[None]:
    """If the block takes longer than this, every deadline counts as past from then on, until `lift_cutoff`."""
    _clock.cutoff = min(_clock.cutoff, now() + seconds)
    try:
        yield
    finally:
        if now() < _clock.cutoff:
            _clock.cutoff = math.inf


def lift_cutoff() -> bool:
    """Let deadlines count again. Tell whether they were cut off."""
    was_cut_off = _clock.cutoff < math.inf
    _clock.cutoff = math.inf
    return was_cut_off


def set_back_to(moment: float) -> None:
    """Leave out all the time since `moment`."""
    _clock.left_out += now() - moment


@contextmanager
def paused() -> Iterator[None]:
    start = now()
    try:
        yield
    finally:
        set_back_to(start)
