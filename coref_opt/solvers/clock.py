"""The time limit, as kernels see it."""

from __future__ import annotations

import time

from coref_opt.compiled import in_place, in_python


@in_place
def is_past(deadline: float) -> bool:
    """Tell whether the deadline has come. The call into Python also lets Ctrl-C and other threads through."""
    return _now() >= deadline


@in_python
def _now() -> float:
    return time.perf_counter()
