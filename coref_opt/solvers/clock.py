"""The time limit, as kernels see it."""

from __future__ import annotations

import time
from typing import Any

import numba
from numba.core import cgutils


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def is_past(typing_context: Any, deadline: Any) -> Any:
    """In a kernel, `is_past(deadline)` tells whether `time.perf_counter` has reached the deadline.

    It calls into Python, which also lets Ctrl-C and other threads through. `numba.objmode` would do the
    same, but compiles its block anew in each process, in the middle of a timed solve.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        function = python.unserialize(python.serialize_object(_now))
        answer = python.call_function_objargs(function, [])
        python.decref(function)
        with builder.if_then(cgutils.is_null(builder, answer), likely=False):
            context.call_conv.return_exc(builder)
        now = python.float_as_double(answer)
        python.decref(answer)
        return builder.fcmp_ordered(">=", now, arguments[0])

    return numba.boolean(numba.float64), generate


def _now() -> float:
    return time.perf_counter()
