"""The clock that times solvers, and that their deadlines refer to."""

from __future__ import annotations

import time

from coref_opt.compiling.kernels import in_place, in_python


@in_python
def now() -> float:
    return time.perf_counter()


@in_place
def is_past(deadline: float) -> bool:
    """Tell whether the deadline has come. The call into Python also lets Ctrl-C and other threads through."""
    return now() >= deadline


def seconds_left(deadline: float) -> float:
    return deadline - now()
